"""The controls of the Axioms page: for the change to the data, and for the method."""

from functools import partial

import numpy as np
import streamlit as st

from wgk.analysis.axioms.experiment import AxiomExperiment
from wgk.analysis.axioms.methods import METHOD_DESCRIPTIONS
from wgk.analysis.axioms.richness import POINT_NAMES
from wgk.analysis.axioms.settings import RANGES, Settings, is_valid_setting
from wgk.ui.features.axioms.handlers import apply_slider_values, preview_experiment
from wgk.ui.features.axioms.props import SLIDER_PLAYER, SliderPlayerProps
from wgk.ui.features.axioms.state import pop_autoplay_id
from wgk.ui.state import params, store
from wgk.ui.widgets import controls
from wgk.ui.widgets.component import mount_component
from wgk.ui.widgets.sliders import Slider, SliderValues, render_live_sliders

_PROOF_SLIDER_LABELS = {1: "Find the two sets", 2: "Scale the second", 3: "Stretch the first"}
# The value of each slider at which its change has not begun.
_START_VALUES = {"factor": 1.0, "apart": 1.0, "tighten": 0.0, "moved": 0.0, "along": 0.0}


def render_change_controls(experiment: AxiomExperiment, settings: Settings) -> None:
    """Render the sliders that change the data with a Play button, or the partition's text box."""
    if settings.shows_richness:
        _render_partition_input(settings)
        return
    sliders = _build_change_sliders(experiment, settings)
    # Play replays the first slider that has been moved, or else runs the first over its range.
    moved_sliders = [slider for slider in sliders if slider.value != _START_VALUES[slider.name]]
    slider = (moved_sliders or sliders)[0]
    props = SliderPlayerProps(
        slider_name=slider.name,
        start=_START_VALUES[slider.name],
        end=slider.value if moved_sliders else slider.high,
        autoplay_id=pop_autoplay_id(),
    )
    mount_component(SLIDER_PLAYER, "slider-player", props)
    _render_sliders("axiom-change", sliders, experiment, settings)


def render_method_controls(experiment: AxiomExperiment, settings: Settings) -> None:
    """Render the parameters of the selected method."""
    slider = _build_method_slider(experiment, settings)
    _render_sliders("axiom-method", [slider], experiment, settings)
    if settings.selected_claim.rule == "range" and not settings.required_criterion:
        titles = {"variational": "Variational gaps", "residual": "Residual gaps"}
        controls.render_segments("Separation criterion", params.RANGE_CRITERION, titles)


def _render_sliders(
    key: str, sliders: list[Slider], experiment: AxiomExperiment, settings: Settings
) -> None:
    def commit_values(values: SliderValues) -> None:
        new_values = vars(apply_slider_values(experiment, settings, values))
        changed_names = [name for name in values if new_values[name] != getattr(settings, name)]
        store.set_params(**{name: f"{new_values[name]:.12g}" for name in changed_names})

    preview = partial(preview_experiment, experiment, settings)
    render_live_sliders(key, sliders, preview, commit_values, always=True)


def _build_slider(settings: Settings, name: str, label: str, unit: str, hint: str = "") -> Slider:
    value = getattr(settings, name)
    step = 1 if isinstance(value, int) else 0.01
    return Slider(name, label, value, *RANGES[name], step, unit, hint)


def _build_change_sliders(experiment: AxiomExperiment, settings: Settings) -> list[Slider]:
    if settings.shows_proof:
        return [_build_slider(settings, "along", _PROOF_SLIDER_LABELS[settings.proof], "%")]
    if settings.selected_claim.axiom == "scale":
        return [_build_slider(settings, "factor", "Scale", "×", "Multiplies every distance")]
    sliders = [
        _build_slider(settings, "tighten", "Tighten", "%", "Shrinks each cluster"),
        _build_slider(settings, "apart", "Separate", "×", "Moves the clusters apart"),
    ]
    if counterexample := experiment.get_counterexample(settings):
        hint = "The change that this scene is about"
        sliders.insert(0, _build_slider(settings, "moved", counterexample.change_title, "%", hint))
    return sliders


def _build_method_slider(experiment: AxiomExperiment, settings: Settings) -> Slider:
    rule = settings.selected_claim.rule
    hint = METHOD_DESCRIPTIONS[rule]
    if rule == "distance":
        step = 10 ** np.floor(np.log10(experiment.diameter / 100))
        low, high = (fraction * experiment.diameter for fraction in RANGES["reach"])
        # A range input counts its steps from its minimum, so that must be a multiple of the step.
        low = np.ceil(low / step) * step
        value = settings.reach * experiment.diameter
        return Slider("reach", "Threshold", value, low, high, step, "", hint)
    if rule == "share":
        return _build_slider(settings, "share", "Relative threshold", "%", hint)
    if rule == "range":
        return _build_slider(settings, "most", "Maximum k", "", hint)
    return _build_slider(settings, "clusters", "Clusters, k", "", hint)


def _render_partition_input(settings: Settings) -> None:
    """Render the keyboard alternative to painting a partition."""

    def set_partition(text: str) -> None:
        digits = "".join(text.split())
        if is_valid_setting("groups", digits):
            store.set_params(groups=digits)
        else:
            store.add_notice(
                "error",
                "Type eight digits from 1 to 8: the cluster of each point, such as 11223344.",
            )

    label = f"Or type the clusters of {POINT_NAMES[0]} to {POINT_NAMES[-1]}"
    controls.render_bound_widget(
        st.text_input, label, "groups", settings.groups, set_partition, width=210
    )
