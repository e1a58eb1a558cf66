"""The headline and canvases of the Axioms page, as plain functions of the data and the settings."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wgk.analysis.axioms.claims import AXIOM_TITLES
from wgk.analysis.axioms.experiment import AxiomExperiment
from wgk.analysis.axioms.impossibility import (
    RICHNESS_STEP,
    SCALING_STEP,
    ProofState,
    compute_proof_state,
)
from wgk.analysis.axioms.methods import MethodResult
from wgk.analysis.axioms.settings import RANGES, Settings
from wgk.analysis.axioms.trials import TrialOutcome
from wgk.plots.canvas.axioms import build_trial_figures, sketch_consistent_change
from wgk.plots.canvas.impossibility import build_impossibility_figure
from wgk.plots.style import Figure
from wgk.ui.messages.headline import Headline, Severity
from wgk.ui.widgets.props import CanvasProps, build_canvas_props
from wgk.ui.widgets.slider_props import SliderValues

HEADLINE_KEY = "axiom-headline"
PARTITION_CANVAS_KEY = "partition"

_OUTCOME_SEVERITIES: dict[TrialOutcome, Severity] = {
    "satisfied": "holds",
    "violated": "fails",
    "inconclusive": "open",
}


@dataclass(frozen=True)
class ExperimentContent:
    """The headline, and the props of each canvas by its key, from left to right."""

    headline: Headline
    canvases: dict[str, CanvasProps]


def build_experiment_content(experiment: AxiomExperiment, settings: Settings) -> ExperimentContent:
    """Run the selected trial, or evaluate the selected step of the proof."""
    if settings.shows_proof:
        state = compute_proof_state(settings.proof, settings.along)
        headline = _build_proof_headline(state)
        props = build_canvas_props(
            build_impossibility_figure(state),
            headline["title"],
            None,
            description=headline["detail"],
        )
        return ExperimentContent(headline, {"proof": props})

    axiom = settings.selected_claim.axiom
    method = experiment.build_method(settings)
    trial, sketch_positions = experiment.run_trial(settings)
    # Without a sketch of its own, a counter-example's change can only be projected.
    is_projected = (
        settings.moved and not sketch_positions and experiment.get_counterexample(settings)
    )
    if axiom == "consistency" and not is_projected:
        sketch_positions = sketch_consistent_change(
            trial, sketch_positions, settings.tighten, settings.apart
        )
    note = ""
    if experiment.data.n < experiment.total_point_count:
        note = (
            f"The methods see only these {experiment.data.n} of"
            f" {experiment.total_point_count:,} points."
        )
    before_figure, after_figure = build_trial_figures(
        axiom, method, trial, sketch_positions, note, experiment.point_names
    )

    def build_props(
        label: str, figure: Figure, result: MethodResult, *, brush: bool = False
    ) -> CanvasProps:
        title = f"{label}: {result.description}"
        if not result.is_exact:
            title += ", not proven optimal"
        return build_canvas_props(
            figure,
            title,
            None,
            title=title,
            view_title=AXIOM_TITLES[axiom],
            description=f"{method.title}.",
            brush=brush,
        )

    if axiom == "richness":
        canvases = {
            PARTITION_CANVAS_KEY: build_props("You paint", before_figure, trial.before, brush=True),
            "after": build_props("The method finds", after_figure, trial.after),
        }
    else:
        canvases = {
            "before": build_props("Before", before_figure, trial.before),
            "after": build_props("After", after_figure, trial.after),
        }
    severity = _OUTCOME_SEVERITIES[trial.outcome]
    headline = Headline(title=trial.title, detail=trial.detail, severity=severity)
    if trial.is_prompt:
        headline["slide_text"] = ["Before any change", "Both sides show the same data."]
    return ExperimentContent(headline, canvases)


def apply_slider_values(
    experiment: AxiomExperiment, settings: Settings, values: SliderValues
) -> Settings:
    """Return `settings` with these slider values."""
    if "reach" in values:
        # The slider shows a distance, while the setting is a fraction of the data's diameter.
        fraction = np.clip(values["reach"] / experiment.diameter, *RANGES["reach"])
        values = values | {"reach": float(fraction)}
    return settings.with_values(values)


def preview_experiment(
    experiment: AxiomExperiment, settings: Settings, values: SliderValues
) -> dict[str, Any]:
    """Return the props of the headline and the canvases, by key, for these slider values."""
    content = build_experiment_content(
        experiment, apply_slider_values(experiment, settings, values)
    )
    return {HEADLINE_KEY: content.headline, **content.canvases}


def _build_proof_headline(state: ProofState) -> Headline:
    if state.step == RICHNESS_STEP:
        title = "Richness: both partitions must be possible"
        detail = "Some distances leave every point alone. Some others make two pairs."
    elif state.step == SCALING_STEP:
        count = "all 6" if state.is_pair_longer.all() else f"{state.longer_pair_count} of 6"
        title = "Scale-invariance: still two pairs"
        detail = (
            f"Scaled by {state.scale_factor:.1f}, the second is longer than the first in {count}"
            " distances."
        )
    elif state.is_contradiction:
        title = "The same distances, two partitions"
        detail = (
            "Consistency requires four clusters, and scale-invariance two. No method gives both."
        )
    else:
        title = "Consistency: still every point alone"
        detail = "Each distance in the first set is between clusters, so each may grow."
    return Headline(
        title=title, detail=detail, severity="fails" if state.is_contradiction else "open"
    )
