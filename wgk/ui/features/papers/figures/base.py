"""The definition of an interactive figure, and builders for the parts of its content."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from wgk.analysis.papers.state import FigureState
from wgk.certification.criteria import CRITERIA
from wgk.certification.verdict import Verdict
from wgk.core.formatting import format_significant
from wgk.core.validation import FloatArray
from wgk.plots.style import get_cluster_color
from wgk.ui.features.papers.props import (
    ComparedNumber,
    FigureComparison,
    FigureContent,
    FigureHandle,
)
from wgk.ui.widgets.slider_props import Slider

type StateUpdate = Callable[[FigureState], FigureState]
type HandleUpdate = Callable[[FigureState, FloatArray], FigureState]

_format_number = partial(format_significant, digits=4)


@dataclass(frozen=True)
class PaperFigure:
    """An interactive figure.

    Attributes
    ----------
    instruction : str
        What to do with it.
    initial_state : FigureState
    build_content : callable
        Returns what the figure shows in a state whose slider values are within their ranges.
    sliders : sequence of Slider
        Each sets the state's value of the same name. Its own `value` is ignored.
    handle_updates : sequence of callable
        For each handle, returns the state after it has been dragged to a position.
    actions : mapping of str to callable
        For each button's label, returns the state after a click.
    """

    instruction: str
    initial_state: FigureState
    build_content: Callable[[FigureState], FigureContent]
    sliders: Sequence[Slider] = ()
    handle_updates: Sequence[HandleUpdate] = ()
    actions: Mapping[str, StateUpdate] = field(default_factory=dict)


def define_slider_figure(
    instruction: str, slider: Slider, build_content: Callable[[float], FigureContent]
) -> PaperFigure:
    """Define a figure whose content is a function of one slider's value."""
    return PaperFigure(
        instruction,
        FigureState({slider.name: slider.value}),
        lambda state: build_content(state[slider.name]),
        [slider],
    )


def build_handle(name: str, code: int, position: FloatArray, radius: float = 0) -> FigureHandle:
    """Build a handle in the color of the cluster with index `code`."""
    return FigureHandle(
        name=name, color=get_cluster_color(code), position=position.tolist(), radius=radius
    )


def build_comparison(
    title: str,
    holds: bool,
    values: Mapping[str, float],
    format_value: Callable[[float], str] = _format_number,
) -> FigureComparison:
    """Build a comparison of `values`, given by label, with bars on a common scale."""
    max_value = max(filter(math.isfinite, values.values()), default=0)
    scale = max(max_value, 0) * (2 if math.inf in values.values() else 1) or 1
    numbers = [
        ComparedNumber(
            label=label,
            value=float(value),
            text=format_value(value) if math.isfinite(value) else "∞",
            fill=float(min(max(value / scale, 0), 1)),
        )
        for label, value in values.items()
    ]
    return FigureComparison(title=title, holds=bool(holds), numbers=numbers)


_GAP_THRESHOLD_LABELS = {"variational": "√(2Q)", "residual": "√β"}
_CRITERION_LABELS = {
    **{name: ("Gap", label) for name, label in _GAP_THRESHOLD_LABELS.items()},
    "equal_ball": ("Centroid distance", "2 × larger radius"),
    "perfect_ball": ("Centroid distance", "4 × largest radius"),
    "stable": ("Other centroid ÷ own, worst point", "Required ratio"),
}


def build_verdict_comparison(criterion: str, verdict: Verdict, title: str = "") -> FigureComparison:
    """Compare the value and the threshold of a criterion. They are omitted if it does not apply."""
    title = title or CRITERIA[criterion].title
    if verdict.value is None or verdict.threshold is None:
        return build_comparison(f"{title}. {verdict.reason}", False, {})
    value_label, threshold_label = _CRITERION_LABELS[criterion]
    values = {value_label: verdict.value, threshold_label: verdict.threshold}
    return build_comparison(title, bool(verdict.holds), values)
