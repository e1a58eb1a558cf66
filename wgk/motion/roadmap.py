"""A graph on a grid of feasible positions, for finding paths around obstacles."""

import numpy as np
from scipy.sparse import coo_array

from wgk.core.validation import FloatArray, IntArray
from wgk.motion.feasible_region import FeasibleRegion

# Grid lines per axis, for a region that is fast to evaluate and for one that is not.
_FAST_LINE_COUNT = 80
_SLOW_LINE_COUNT = 16
# The grid extends this factor beyond each obstacle's radius, so that a path can go around it.
_PADDING_FACTOR = 1.12
# A position is linked to the visible ones among this many nearest nodes. In a narrow notch these
# can all be hidden, and the next count is tried.
_LINK_CANDIDATE_COUNTS = (8, 48, 300)
# The (row, column) steps to half of a node's eight neighbours; the graph is undirected.
_NEIGHBOR_STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))


class Roadmap:
    """The feasible nodes of a rectilinear grid over the obstacles, and the edges between them.

    A passage narrower than `cell_size` can be missed.

    Attributes
    ----------
    nodes : ndarray of shape (n_nodes, 2)
    cell_size : float
        The larger of the two grid spacings near an obstacle.
    """

    def __init__(self, region: FeasibleRegion) -> None:
        from scipy.ndimage import binary_dilation
        from scipy.sparse.csgraph import connected_components

        self._region = region
        line_count = _FAST_LINE_COUNT if region.is_fast else _SLOW_LINE_COUNT
        half_widths = _PADDING_FACTOR * region.obstacle_radii
        xs, ys = (
            _space_grid_lines(centers - half_widths, centers + half_widths, line_count)
            for centers in region.obstacle_centers.T
        )
        self.cell_size = float(max(np.median(np.diff(xs)), np.median(np.diff(ys))))
        grid = np.stack(np.meshgrid(xs, ys), axis=2)
        is_feasible = region.compute_slack(grid.reshape(-1, 2)).reshape(grid.shape[:2]) > 0
        self.nodes = grid[is_feasible]

        # Infeasible nodes and the padding have the index -1.
        indices = np.pad(is_feasible.cumsum().reshape(is_feasible.shape) * is_feasible, 1) - 1
        edges = np.concatenate(
            [
                np.stack([indices, np.roll(indices, step, axis=(0, 1))], axis=2).reshape(-1, 2)
                for step in _NEIGHBOR_STEPS
            ]
        )
        edges = edges[(edges >= 0).all(axis=1)]
        # Only an edge between two nodes at the boundary can cut through an obstacle.
        is_at_boundary = binary_dilation(~is_feasible, np.ones((3, 3)))[is_feasible]
        is_blocked = is_at_boundary[edges].all(axis=1)
        is_blocked[is_blocked] = ~region.contains_segments(*self.nodes[edges[is_blocked].T])
        edges = edges[~is_blocked]
        lengths = np.linalg.norm(np.subtract(*self.nodes[edges.T]), axis=1)
        self._graph = coo_array((lengths, edges.T), shape=(len(self.nodes),) * 2).tocsr()
        self._components = connected_components(self._graph, directed=False)[1]

    def find_visible_nodes(self, position: FloatArray) -> IntArray:
        """Return the indices of some nodes near `position` that a feasible segment joins to it."""
        order = np.linalg.norm(self.nodes - position, axis=1).argsort()
        visible = order[:0]
        for count in _LINK_CANDIDATE_COUNTS[: None if self._region.is_fast else 1]:
            candidates = order[:count]
            visible = candidates[self._region.contains_segments(position, self.nodes[candidates])]
            if visible.size:
                break
        return visible

    def find_reachable_nodes(self, start_indices: IntArray) -> FloatArray:
        """Return the nodes, shape (n, 2), that are connected to any of `start_indices`."""
        return self.nodes[np.isin(self._components, self._components[start_indices])]

    def find_path(self, start: FloatArray, end: FloatArray) -> FloatArray | None:
        """Return a short polyline from `start` to `end`, or None if they are not connected."""
        from scipy.sparse.csgraph import dijkstra

        start_indices = self.find_visible_nodes(start)
        end_indices = self.find_visible_nodes(end)
        if not start_indices.size or not end_indices.size:
            return None
        distances, predecessors, _ = dijkstra(
            self._graph,
            directed=False,
            indices=end_indices,
            return_predecessors=True,
            min_only=True,
        )
        link_lengths = np.linalg.norm(self.nodes[start_indices] - start, axis=1)
        indices = [start_indices[(distances[start_indices] + link_lengths).argmin()]]
        if np.isinf(distances[indices[0]]):
            return None
        while predecessors[indices[-1]] >= 0:
            indices.append(predecessors[indices[-1]])
        return self._shorten_path(np.vstack([start, self.nodes[indices], end]))

    def _shorten_path(self, vertices: FloatArray) -> FloatArray:
        """Replace runs of vertices by feasible segments, each found by bisection."""
        retained_indices = [0]
        while retained_indices[-1] < len(vertices) - 1:
            origin = vertices[retained_indices[-1]]
            visible_index = retained_indices[-1] + 1
            hidden_index = len(vertices)
            while hidden_index - visible_index > 1:
                middle_index = (visible_index + hidden_index) // 2
                if self._region.contains_segments(origin, vertices[middle_index])[0]:
                    visible_index = middle_index
                else:
                    hidden_index = middle_index
            retained_indices.append(visible_index)
        return vertices[retained_indices]


def _space_grid_lines(starts: FloatArray, ends: FloatArray, line_count: int) -> FloatArray:
    """Space coordinates evenly over the union of the intervals from `starts` to `ends`.

    The gaps between the intervals get no lines, so that small obstacles far apart are resolved.
    """
    breakpoints = np.unique([starts, ends])
    midpoints = (breakpoints[:-1, None] + breakpoints[1:, None]) / 2
    is_covered = ((starts < midpoints) & (midpoints < ends)).any(axis=1)
    covered_lengths = np.append(0, (np.diff(breakpoints) * is_covered).cumsum())
    return np.interp(np.linspace(0, covered_lengths[-1], line_count), covered_lengths, breakpoints)
