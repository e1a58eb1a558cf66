"""Move's responses for every position of one cluster, evaluated ahead of time."""

import math
from collections.abc import Mapping

import numpy as np

from wgk.core.validation import FloatArray, ProgressCallback
from wgk.ui.protocol import RequestHandler
from wgk.ui.standalone import sampling
from wgk.ui.standalone.budget import SampleBudget
from wgk.ui.standalone.camera import FittedCamera
from wgk.ui.standalone.props import ClusterLookup, JsonObject, PositionGrid, SizedResponse

_MAX_POSITIONS = 6000
_MIN_POSITIONS = 200
# One profile costs about as much as a dozen positions.
_POSITIONS_PER_PROFILE = 50
_MIN_SECTOR_COUNT = 6
# Canvases in pixels: from a wide window to a phone. Each places the labels for its own size.
_MAP_SIZES = ((820, 480), (820, 640), (620, 480), (520, 560), (520, 450), (576, 315), (366, 315))
_GRID_PROGRESS = 0.8  # The fraction of the progress bar that the positions take.


class ClusterSampler:
    """Evaluates the drag editor's `handlers` for translations of the cluster `code`."""

    def __init__(
        self, props: JsonObject, handlers: Mapping[str, RequestHandler], code: int
    ) -> None:
        self._props = props
        self._handlers = handlers
        self._code = code
        self._axes = np.array(props["projection_axes"])
        self._offsets = np.array([pose["offset"] for pose in props["poses"]])
        centers = np.array([cluster["center"] for cluster in props["clusters"]])
        self._centroids = centers + self._offsets @ self._axes
        self._radii = np.array([cluster["radius"] for cluster in props["clusters"]])
        padded_balls = np.column_stack([self._centroids, props["camera_padding"] * self._radii])
        self._box = sampling.compute_bounding_box(padded_balls)

    def build_lookup(
        self, criterion: str | None, budget: SampleBudget, progress: ProgressCallback
    ) -> ClusterLookup:
        """Evaluate as many positions as `budget` allows, and map `criterion`."""
        finest_offsets = sampling.list_positions(self._build_grid(_MAX_POSITIONS))
        position_count = budget.choose_count(
            self._evaluate_offset, finest_offsets, _MIN_POSITIONS, "positions"
        )
        grid = self._build_grid(position_count)
        offsets = sampling.list_positions(grid)
        cells = sampling.evaluate_samples(
            self._evaluate_offset, offsets, lambda fraction: progress(_GRID_PROGRESS * fraction)
        )
        initial_index = offsets.index(grid["origin"])
        cells[initial_index]["check_optimality"] = self._call("check_optimality", grid["origin"])

        sources = self._choose_profile_sources(offsets, cells, initial_index)
        distinct_sources, profile_indices = np.unique(sources, return_inverse=True)
        profiles = sampling.evaluate_samples(
            lambda index: self._call("distance_profile", offsets[index]),
            distinct_sources.tolist(),
            lambda fraction: progress(_GRID_PROGRESS + (1 - _GRID_PROGRESS) * fraction),
        )
        return ClusterLookup(
            kind="cluster",
            index=self._code,
            grid=grid,
            cells=cells,
            profiles=profiles,
            profile_indices=profile_indices.tolist(),
            maps=[self._build_map(np.array(size, float), criterion) for size in _MAP_SIZES],
        )

    def _build_grid(self, count: int) -> PositionGrid:
        code = self._code
        return sampling.build_grid(
            self._box, self._centroids[code], self._offsets[code], self._axes, count
        )

    def _call(self, endpoint: str, offset: list[float], **fields: object) -> JsonObject:
        poses = list(self._props["poses"])
        poses[self._code] = poses[self._code] | {"offset": offset}
        handler = self._handlers[endpoint]
        return sampling.call_handler(handler, poses=poses, cluster=self._code, **fields)

    def _evaluate_offset(self, offset: list[float]) -> JsonObject:
        return {
            "evaluate_poses": self._call("evaluate_poses", offset, includes_table=False),
            "seeding_probability": self._call("seeding_probability", offset),
        }

    def _choose_profile_sources(
        self, offsets: list[list[float]], cells: list[JsonObject], initial_index: int
    ) -> list[int]:
        """Return, for each cell, the index of the cell whose curves it shows.

        Curves depend on the nearest cluster and the direction from it, so the cells of a sector
        share those of its farthest cell, whose axis covers them all.
        """
        profile_count = len(cells) // _POSITIONS_PER_PROFILE
        sector_count = max(_MIN_SECTOR_COUNT, profile_count // (len(self._centroids) - 1))
        translations = (np.array(offsets) - self._offsets[self._code]) @ self._axes
        readings = [cell["evaluate_poses"]["nearest"] for cell in cells]
        neighbors = [reading["neighbor"] for reading in readings]
        directions = self._centroids[self._code] + translations - self._centroids[neighbors]
        turns = np.arctan2(directions[:, 1], directions[:, 0]) / math.tau
        sectors = np.rint(turns * sector_count).astype(int) % sector_count
        keys = list(zip(neighbors, sectors.tolist(), strict=True))
        by_distance = sorted(range(len(cells)), key=lambda index: readings[index]["distance"])
        farthest_cells = {keys[index]: index for index in by_distance}
        sources = [farthest_cells[key] for key in keys]
        sources[initial_index] = initial_index
        return sources

    def _build_map(self, size: FloatArray, criterion: str | None) -> SizedResponse:
        """Request the map as a camera of `size` pixels that is fitted to the scene would."""
        # In 3D the bounds end with the clusters' shadows, which stay on the ground plane.
        bounds = np.array(self._props["figure"]["layout"]["meta"]["bounds"], float)
        shifts = self._offsets @ self._axes
        cluster_count = len(shifts)
        bounds[:cluster_count, :-1] += shifts
        bounds[:cluster_count, -1] *= self._props["camera_padding"]
        bounds[cluster_count:, :2] += shifts[: len(bounds) - cluster_count, :2]
        camera = FittedCamera(bounds, size)
        basis = camera.drag_basis
        pixels = camera.to_screen(self._centroids)
        response = self._call(
            "region_map",
            self._offsets[self._code].tolist(),
            constraint=criterion,
            origin=(-pixels[self._code] @ basis).tolist(),
            basis=basis.tolist(),
            size=size.tolist(),
            cluster_discs=np.column_stack([pixels, self._radii * camera.scale]).tolist(),
        )
        return SizedResponse(size=size.tolist(), response=response)
