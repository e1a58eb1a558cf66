"""Request handlers of the k-means playground. They run outside any Streamlit session."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from wgk.analysis.local_minima import (
    RESTART_COUNT,
    RestartResults,
    compute_basin_map,
    run_restarts,
)
from wgk.certification.answer import Answer, compute_excess
from wgk.certification.model_selection import choose_k
from wgk.certification.optimum import OptimumCache
from wgk.certification.report import QUICK_EFFORT
from wgk.certification.wording import format_best_label
from wgk.core.assignment import align_codes, find_changed_points
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import FloatArray, IntArray, ProgressCallback
from wgk.kmeans.initialization import Initialization, InitializedRun, run_kmeans
from wgk.kmeans.spaces import assign_to_nearest
from wgk.plots.canvas.projection import Projection
from wgk.plots.canvas.runs import (
    RunFrame,
    build_clustering_traces,
    build_final_traces,
    build_points_trace,
    build_run_frames,
    build_voronoi_traces,
)
from wgk.plots.charts.bounds import build_elbow_figure
from wgk.plots.charts.inertia import build_inertia_figure
from wgk.plots.charts.local_minima import (
    build_basin_traces,
    build_restarts_figure,
    group_basin_minima,
    group_restart_minima,
)
from wgk.plots.thumbnails import render_thumbnail
from wgk.ui.features.kmeans import props
from wgk.ui.features.kmeans.messages import build_frame_headline, build_result_headline
from wgk.ui.features.kmeans.props import ClusteringCard, InitializationRequest
from wgk.ui.protocol import RequestHandler
from wgk.ui.state.cache import Cache

# Efforts as in `certify`, where 1 is about ten seconds at worst.
_PROOF_EFFORT = 1.0  # Spent in the background, once a run has been played to its end.
_SHEET_EFFORT = 0.3  # Spent while the user waits for a tab of the side panel.


class PlaygroundHandlers:
    """The handlers for one data set, with results cached across changes of initialisation."""

    def __init__(self, clustering: Clustering) -> None:
        self.clustering = clustering
        self._optima = OptimumCache(clustering)
        self._cache = Cache(max_size=2)  # The restarts for the latest k, and the elbow plot.

    @cached_property
    def projection(self) -> Projection:
        """The displayed points."""
        return Projection(self.clustering)

    def bind_endpoints(self) -> list[RequestHandler]:
        """Return a handler for each endpoint of the playground."""
        return [
            props.VORONOI_CELLS.bind(self._handle_voronoi_cells),
            props.RUN_PREVIEW.bind(self._handle_preview),
            props.RUN_VERDICT.bind(partial(self._handle_verdict, QUICK_EFFORT)),
            props.RUN_PROOF.bind(partial(self._handle_verdict, _PROOF_EFFORT)),
            props.BASIN_MAP.bind(self._handle_basin_map),
            props.RESTARTS.bind(self._handle_restarts),
            props.ELBOW.bind(self._handle_elbow),
        ]

    def run_kmeans(
        self, initialization: Initialization, progress: ProgressCallback | None = None
    ) -> InitializedRun:
        """Run k-means, recording the labels of the displayed points at each step."""
        return run_kmeans(
            self.clustering,
            initialization,
            recorded_indices=self.projection.rows,
            progress=progress,
        )

    def project_centroids(self, initialization: Initialization) -> FloatArray:
        """Return the positions, of shape (k, projection.dim), of an explicit initialisation."""
        if self.clustering.dim:
            return self.projection.project(np.array(initialization.centres))
        return self.projection.get_positions(np.array(initialization.rows, dtype=np.intp))

    def resolve_initialization(self, request: InitializationRequest) -> Initialization:
        """Convert the edited positions on the canvas to an initialisation.

        A moved centroid keeps its component outside the projection, and a new one takes that of
        the nearest point. For a distance matrix, a moved or new centroid is the nearest point.
        """
        clustering = self.clustering
        initialization = request.initialization
        if not request.centroids:
            return initialization
        initialization.check_compatible(clustering)
        positions = self._validate_positions([centroid.position for centroid in request.centroids])
        nearest_rows = self.projection.rows[assign_to_nearest(positions, self.projection.points)[0]]
        # Coordinates of shape (k, dim), or row indices of shape (k,) for a distance matrix.
        sources = initialization.centres if clustering.dim else initialization.rows
        origins: np.ndarray = nearest_rows.copy()
        if clustering.dim:
            origins = clustering.coordinates[nearest_rows]
        for index, centroid in enumerate(request.centroids):
            if centroid.source_index is None:
                continue
            if centroid.source_index >= len(sources):
                raise InputError(
                    f"source_index is {centroid.source_index}, but the initialisation has"
                    f" {len(sources)} centroids."
                )
            origins[index] = sources[centroid.source_index]
        if clustering.dim:
            offsets = (positions - self.projection.project(origins)) @ self.projection.axes.T
            edited = Initialization().replace_fields(centres=(origins + offsets).tolist())
        else:
            is_unmoved = (self.projection.get_positions(origins) == positions).all(axis=1)
            rows = np.where(is_unmoved, origins, nearest_rows)
            edited = Initialization().replace_fields(rows=rows.tolist())
        edited.check_compatible(clustering)
        return edited

    def _validate_positions(self, positions: Sequence[list[float]]) -> FloatArray:
        dim = self.projection.dim
        for position in positions:
            if len(position) != dim:
                raise InputError(f"A position must have {dim} coordinates, got {len(position)}.")
        return np.array(positions)

    def _solve_optimum(self, k: int, effort: float, progress: ProgressCallback) -> Answer:
        return self._optima.compute_answer(k, effort, lambda interim: progress(interim.progress))

    def _get_restarts(self, k: int, progress: ProgressCallback) -> RestartResults:
        """Return the restarts, cached because every basin map takes its colours from them."""
        return self._cache.get_or_compute(
            "restarts", lambda: run_restarts(self.clustering, k, progress), dependency=k
        )

    def _build_card(self, title: str, codes: IntArray, inertia: float) -> ClusteringCard:
        displayed = Clustering(self.projection.points, codes[self.projection.rows])
        detail = f"inertia {inertia:.6g}"
        return ClusteringCard(title=title, detail=detail, image=render_thumbnail(displayed))

    def _build_best_card(self, answer: Answer, codes: IntArray) -> ClusteringCard:
        """Return the card of `answer.best`, coloured by `codes`, a renumbering of its labels."""
        card = self._build_card(format_best_label(answer), codes, answer.best.cost)
        card["traces"] = build_clustering_traces(self.projection, codes)
        return card

    def _handle_voronoi_cells(
        self, request: props.VoronoiCellsRequest, _progress: ProgressCallback
    ) -> props.RunTracesResponse:
        """Return the cells of centroids that the player has interpolated between two frames."""
        positions = self._validate_positions(request.positions)
        return {"traces": build_voronoi_traces(self.projection, positions)}

    def _handle_preview(
        self, request: props.RunPreviewRequest, progress: ProgressCallback
    ) -> props.RunPreviewResponse:
        """Return the first or last frame of the run, while a centroid is being dragged."""
        initialization = self.resolve_initialization(request)
        if request.show_end:
            run = self.run_kmeans(initialization, progress)
            k = initialization.count_centroids(self.clustering)
            frames = build_run_frames(self.projection, run)
            answer = self._optima.get_cached_answer(k)
            headline = build_result_headline(self.clustering, run, k, answer)
        else:
            frames = [RunFrame(0, "", None, self.project_centroids(initialization), None)]
            headline = build_frame_headline(self.clustering, frames[0])
        return {"traces": build_final_traces(self.projection, frames), "headline": headline}

    def _handle_verdict(
        self, effort: float, request: InitializationRequest, progress: ProgressCallback
    ) -> props.RunVerdictResponse:
        """Compare the run's result with the optimum for its k, and with the scene's clusters."""
        clustering = self.clustering
        initialization = self.resolve_initialization(request)
        run = self.run_kmeans(initialization, progress)
        k = initialization.count_centroids(clustering)
        answer = self._solve_optimum(k, effort, progress)
        cards = [self._build_card("This run", run.codes, run.cost)]
        if compute_excess(run.cost, answer.best.cost):
            best_codes = align_codes(clustering.relabel(run.codes), answer.best.codes)
            cards.append(self._build_best_card(answer, best_codes))
        if clustering.k > 1 and all(
            find_changed_points(clustering, codes).size for codes in (run.codes, answer.best.codes)
        ):
            clusters = "clusters" if clustering.k == k else f"{clustering.k} clusters"
            card = self._build_card(f"The scene's {clusters}", clustering.codes, clustering.cost)
            card["traces"] = [build_points_trace(self.projection, self.projection.codes)]
            cards.append(card)
        reference = (format_best_label(answer), min(answer.best.cost, run.cost))
        is_final = effort >= _PROOF_EFFORT or answer.is_best_proven
        return {
            "headline": build_result_headline(clustering, run, k, answer),
            "chart": build_inertia_figure(build_run_frames(self.projection, run), reference),
            "cards": cards if len(cards) > 1 else [],
            "note": "" if is_final else "Still working on a proof…",
            "is_final": is_final,
        }

    def _handle_basin_map(
        self, request: props.BasinMapRequest, progress: ProgressCallback
    ) -> props.RunTracesResponse:
        """Return the basins of attraction of one centroid, over the visible rectangle."""
        centroids = np.array(self.resolve_initialization(request).centres)
        k = len(centroids)
        # Without coordinates there are no centroids, and `compute_basin_map` gives that reason.
        if self.clustering.dim and request.centroid_index >= k:
            raise InputError(f"centroid_index is {request.centroid_index}, but k is {k}.")
        basin_map = compute_basin_map(
            self.clustering,
            centroids,
            request.centroid_index,
            self.projection.axes,
            self._validate_positions(request.corners),
            progress,
        )
        answer = self._solve_optimum(k, QUICK_EFFORT, progress)
        restarts = self._get_restarts(k, progress)
        inertias = (minimum.inertia for minimum in basin_map.minima + restarts.minima)
        lowest_inertia = min(answer.best.cost, *inertias)
        groups = group_basin_minima(basin_map, restarts, lowest_inertia, format_best_label(answer))
        return {"traces": build_basin_traces(basin_map, groups, self.projection.points)}

    def _handle_restarts(
        self, request: InitializationRequest, progress: ProgressCallback
    ) -> props.SheetResponse:
        """Return the chart of the restarts, with a card for each colour in it."""
        k = self.resolve_initialization(request).count_centroids(self.clustering)
        restarts = self._get_restarts(k, progress)
        answer = self._solve_optimum(k, _SHEET_EFFORT, progress)
        lowest_inertia = min(answer.best.cost, *(minimum.inertia for minimum in restarts.minima))
        groups = group_restart_minima(restarts, lowest_inertia, format_best_label(answer))
        minimum_indices = np.concatenate(list(restarts.minimum_indices.values()))
        seeds = np.concatenate(list(restarts.seeds.values()))
        note = f"Each marker is one of {RESTART_COUNT} runs."
        cards = []
        if groups[0].kind != "lowest":  # No restart reached the best clustering.
            cards.append(self._build_best_card(answer, answer.best.codes))
        for group in groups:
            if group.kind == "others":
                note += " Grey ones end in rarer local minima."
                continue
            minimum = restarts.minima[group.indices[0]]
            codes = align_codes(answer.best, minimum.codes)
            card = self._build_card(group.label, codes, minimum.inertia)
            card["color"] = group.color
            card["seed_rows"] = seeds[minimum_indices == group.indices[0]][0].tolist()
            cards.append(card)
        return {
            "chart": build_restarts_figure(restarts, groups),
            "cards": cards,
            "note": note,
            "prompt": "Click a marker to replay that run.",
        }

    def _handle_elbow(
        self, request: InitializationRequest, progress: ProgressCallback
    ) -> props.SheetResponse:
        """Return the elbow plot, with the current k marked."""
        choice = self._cache.get_or_compute(
            "elbow", lambda: choose_k(self.clustering, effort=_SHEET_EFFORT, progress=progress)
        )
        k = self.resolve_initialization(request).count_centroids(self.clustering)
        return {
            "chart": build_elbow_figure(choice, k if k in choice.answers else None),
            "cards": [],
            "note": choice.sentence(),
            "prompt": "Click a point to try its k.",
        }
