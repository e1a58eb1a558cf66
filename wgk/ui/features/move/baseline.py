"""The comparison with a pinned scene: its ghost, its dashed curves, and its readings."""

from functools import cached_property

import numpy as np

from wgk.analysis.distance_profile import (
    DistanceProfile,
    compute_distance_profile,
    get_separation_ratio,
)
from wgk.analysis.guarantees import choose_initial_cluster
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import Report
from wgk.core.clustering import Clustering
from wgk.core.formatting import format_count, format_ratio
from wgk.core.validation import ProgressCallback
from wgk.plots.canvas.ghost import build_ghost
from wgk.plots.canvas.projection import Projection
from wgk.plots.charts.distance_profile import add_baseline_curves
from wgk.plots.style import Figure
from wgk.ui.features.move.edit_props import BaselineProps
from wgk.ui.features.move.props import Evaluation
from wgk.ui.messages.headline import Headline
from wgk.ui.messages.readings import Reading, build_membership_reading, build_seeding_reading
from wgk.ui.messages.verdicts import build_headline


class BaselineComparison:
    """Adds the results of a pinned clustering to those of the scene. Each is computed once."""

    def __init__(self, clustering: Clustering) -> None:
        self.clustering = clustering
        self._report = Report(clustering)
        self._profiles: dict[int, DistanceProfile] = {}

    @cached_property
    def _title(self) -> str:
        return build_headline(self._report)["title"]

    @cached_property
    def _ratio_texts(self) -> dict[str, str]:
        return {
            name: "n/a" if verdict.holds is None else format_ratio(get_separation_ratio(verdict))
            for name, verdict in self._report.items()
        }

    @cached_property
    def _holding_count(self) -> int:
        return sum(bool(verdict.holds) for verdict in self._report.values())

    @cached_property
    def _membership_text(self) -> str:
        return build_membership_reading(self._report)["text"]

    @cached_property
    def _seeding_text(self) -> str:
        return build_seeding_reading(self._report)["text"]

    def build_props(self, projection: Projection) -> BaselineProps:
        """Draw the ghost in the coordinates of `projection`, if it has the same dimensions."""
        clustering = self.clustering
        points = format_count(clustering.n, "point")
        summary = f"{points} in {format_count(clustering.k, 'cluster')}"
        if (ratio := self._ratio_texts["variational"]) != "n/a":
            summary += f", {CRITERIA['variational'].title.lower()} {ratio}"
        if clustering.dim is None or clustering.dim != projection.clustering.dim:
            caption = f"Before, in other dimensions and so not drawn: {summary}."
            return BaselineProps(traces=[], bounds=[], caption=caption)
        traces, bounds = build_ghost(clustering, projection)
        return BaselineProps(
            traces=traces, bounds=bounds.tolist(), caption=f"Before, dashed: {summary}."
        )

    def annotate_evaluation(self, evaluation: Evaluation, ratio_names: list[str]) -> None:
        """Put the baseline's value beside each reading. `ratio_names` match its `ratios`."""
        self.annotate_headline(evaluation["headline"])
        # The tally is shortened, so that it still fits on one line.
        count = sum(bool(state["holds"]) for state in evaluation["criterion_states"].values())
        tally = f"{count} of {len(CRITERIA)} criteria hold"
        evaluation["criteria_tally"] = f"{tally} (was {self._holding_count})"
        evaluation["membership"]["text"] += f" (was {self._membership_text})"
        for name, reading in zip(ratio_names, evaluation["ratios"], strict=True):
            reading["text"] += f" (was {self._ratio_texts[name]})"
        if "criteria" in evaluation:
            for name, row in evaluation["criteria"]["rows"].items():
                row["baseline_text"] = f"was {self._ratio_texts[name]}"

    def annotate_headline(self, headline: Headline) -> None:
        """Append the baseline's verdict to the detail of `headline`."""
        headline["detail"] += f" Baseline: {self._title[0].lower()}{self._title[1:]}."

    def annotate_seeding(self, reading: Reading) -> None:
        """Put the baseline's seeding probability beside `reading`."""
        reading["text"] += f" (was {self._seeding_text})"

    def add_curves(
        self, figures: dict[str, Figure], cluster_name: object, progress: ProgressCallback
    ) -> None:
        """Add the curves of the baseline's cluster of this name, or else of its closest pair."""
        clustering = self.clustering
        if clustering.dim is None or clustering.k == 1:
            return
        name = cluster_name.tolist() if isinstance(cluster_name, np.generic) else cluster_name
        has_cluster = name in clustering.names.tolist()
        code = clustering.get_code(name) if has_cluster else choose_initial_cluster(clustering)
        if code not in self._profiles:
            self._profiles[code] = compute_distance_profile(clustering, code, progress)
        add_baseline_curves(figures, self._profiles[code])
