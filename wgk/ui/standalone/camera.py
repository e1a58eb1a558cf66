"""The camera that `canvas/camera.js` fits to a scene, for which a file's maps are laid out."""

import math

import numpy as np

from wgk.core.validation import FloatArray

# These equal the defaults of canvas/camera.js, which a test checks.
_YAW = 0.45
_PITCH = 0.55
_FIT_MARGIN = np.array([50.0, 80.0])  # Pixels.
_PADDING_BY_DIM = {2: 1.04, 3: 1.2}


class FittedCamera:
    """An orthographic camera of `size` pixels that shows `balls`, rows of (*center, radius).

    Attributes
    ----------
    scale : float
        Pixels per figure unit.
    drag_basis : ndarray of shape (2, figure dim)
        The translations in the ground plane that move a point one pixel right, and one down.
    """

    def __init__(self, balls: FloatArray, size: FloatArray) -> None:
        dim = balls.shape[1] - 1
        yaw, pitch = (_YAW, _PITCH) if dim == 3 else (0.0, math.pi / 2)
        right = np.array([math.cos(yaw), math.sin(yaw), 0])
        forward = np.array([-math.sin(yaw), math.cos(yaw), 0])
        up = math.sin(pitch) * forward + [0, 0, math.cos(pitch)]
        self._screen_axes = np.array([right, -up])[:, :dim]
        projected_centers = balls[:, :-1] @ self._screen_axes.T
        lower = (projected_centers - balls[:, -1:]).min(axis=0)
        upper = (projected_centers + balls[:, -1:]).max(axis=0)
        span = ((upper - lower) / (size - _FIT_MARGIN)).max() * size.min() * _PADDING_BY_DIM[dim]
        self.scale = float(size.min() / (span or 1))
        self.drag_basis = np.array([right, -forward / math.sin(pitch)])[:, :dim] / self.scale
        self._origin_pixel = size / 2 - self.scale * (lower + upper) / 2

    def to_screen(self, positions: FloatArray) -> FloatArray:
        """Convert figure coordinates of shape (n, figure dim) to pixels of shape (n, 2)."""
        return self._origin_pixel + self.scale * positions @ self._screen_axes.T
