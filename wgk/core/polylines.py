"""Polylines, stored as arrays of shape (vertex_count, dim)."""

import numpy as np

from wgk.core.validation import FloatArray


def make_unit_circle(segment_count: int) -> FloatArray:
    """Return a closed polyline on the unit circle, of shape (segment_count + 1, 2)."""
    angles = np.linspace(0, 2 * np.pi, segment_count + 1)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def compute_arc_lengths(vertices: FloatArray) -> FloatArray:
    """Return the cumulative length of the polyline at each vertex, of shape (vertex_count,)."""
    return np.append(0, np.linalg.norm(np.diff(vertices, axis=0), axis=1).cumsum())


def resample_polyline(vertices: FloatArray, sample_count: int) -> FloatArray:
    """Return positions at equal arc-length intervals, of shape (sample_count, dim)."""
    arc_lengths = compute_arc_lengths(vertices)
    sample_lengths = np.linspace(0, arc_lengths[-1], sample_count)
    return np.column_stack(
        [np.interp(sample_lengths, arc_lengths, column) for column in vertices.T]
    )
