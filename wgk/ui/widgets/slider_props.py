"""Props and the request handler of a row of sliders."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from wgk.ui.protocol import Component, Endpoint, Message, RequestHandler

SliderValues = dict[str, float]
PreviewFunction = Callable[[SliderValues], Mapping[str, Mapping[str, Any]]]


@dataclass(frozen=True)
class Slider:
    """One range input.

    Attributes
    ----------
    name : str
        Its key in `SliderValues`.
    label : str
    value, low, high, step : float
        The range is widened to include `value`, since a link can hold any.
    unit : {"", "%", "×"}
    hint : str
        Shown under the input.
    """

    name: str
    label: str
    value: float
    low: float
    high: float
    step: float
    unit: str = ""
    hint: str = ""


class SliderProps(TypedDict):
    name: str
    label: str
    value: float
    low: float
    high: float
    step: float
    resolution: NotRequired[float]  # Sets the decimals shown, if it differs from `step`.
    unit: str
    hint: str


class SlidersProps(TypedDict):
    token: str
    sliders: list[SliderProps]


class SliderValuesMessage(Message):
    """The values of the sliders that have moved, by name."""

    values: SliderValues


class SlideResponse(TypedDict):
    """Props that override those of other components during the drag, by component key."""

    views: dict[str, Mapping[str, Any]]


SLIDERS = Component[SlidersProps, SliderValuesMessage]("components/sliders")
SLIDE = Endpoint[SliderValuesMessage, SlideResponse]("slide")


def _compute_range(slider: Slider) -> tuple[float, float]:
    return min(slider.low, slider.value), max(slider.high, slider.value)


def build_sliders_props(sliders: Sequence[Slider], token: str) -> SlidersProps:
    """Build the props of a row of sliders whose requests carry `token`."""
    slider_props = []
    for slider in sliders:
        low, high = _compute_range(slider)
        slider_props.append(
            SliderProps(
                name=slider.name,
                label=slider.label,
                value=slider.value,
                low=low,
                high=high,
                step=slider.step,
                unit=slider.unit,
                hint=slider.hint,
            )
        )
    return SlidersProps(token=token, sliders=slider_props)


def clamp_slider_values(sliders: Sequence[Slider], values: SliderValues) -> SliderValues:
    """Return the value of every slider: the one in `values`, within its range, or else its own.

    Examples
    --------
    >>> sliders = [Slider("a", "A", 0.5, 0, 1, 0.1), Slider("b", "B", 0.5, 0, 1, 0.1)]
    >>> clamp_slider_values(sliders, {"a": 7})
    {'a': 1, 'b': 0.5}
    """
    clamped_values = {}
    for slider in sliders:
        low, high = _compute_range(slider)
        clamped_values[slider.name] = min(max(values.get(slider.name, slider.value), low), high)
    return clamped_values


def build_slide_handler(sliders: Sequence[Slider], preview: PreviewFunction) -> RequestHandler:
    """Build the handler that calls `preview` while one of `sliders` is dragged."""

    def compute_preview(request: SliderValuesMessage, _progress: object) -> SlideResponse:
        return SlideResponse(views=dict(preview(clamp_slider_values(sliders, request.values))))

    return SLIDE.bind(compute_preview)
