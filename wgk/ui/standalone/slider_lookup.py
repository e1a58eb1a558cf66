"""The previews for every value of one slider, evaluated ahead of time."""

import math

from wgk.core.errors import InputError
from wgk.core.validation import ProgressCallback
from wgk.ui.protocol import RequestHandler
from wgk.ui.standalone import sampling
from wgk.ui.standalone.budget import SampleBudget
from wgk.ui.standalone.props import JsonObject, SliderLookup

_MIN_VALUES = 8
_VALUE_DIGITS = 12  # Removes the rounding error of low + index * step, as a range input does.


def build_slider_lookup(
    slider: JsonObject, handler: RequestHandler, budget: SampleBudget, progress: ProgressCallback
) -> tuple[SliderLookup, JsonObject]:
    """Evaluate as many values of `slider` as `budget` allows.

    Returns
    -------
    lookup : SliderLookup
    slider : dict
        The slider's props, with a range and a step that reach only the evaluated values.
    """

    def evaluate_value(value: float) -> JsonObject:
        try:
            return sampling.call_handler(handler, values={slider["name"]: value})
        except InputError as error:
            return {"error": str(error)}

    step = slider["step"]
    step_count = math.floor((slider["high"] - slider["low"]) / step + 1e-9)
    all_values = [
        float(f"{slider['low'] + index * step:.{_VALUE_DIGITS}g}")
        for index in range(step_count + 1)
    ]
    value_count = budget.choose_count(evaluate_value, all_values, _MIN_VALUES, "slider values")
    stride = math.ceil(len(all_values) / value_count)
    initial_index = min(round((slider["value"] - slider["low"]) / step), step_count)
    values = all_values[initial_index % stride :: stride]
    responses = sampling.evaluate_samples(evaluate_value, values, progress)
    lookup = SliderLookup(kind="slider", name=slider["name"], values=values, responses=responses)
    sampled_step = float(f"{stride * step:.{_VALUE_DIGITS}g}")
    sampled_range = {"low": values[0], "high": values[-1], "step": sampled_step, "resolution": step}
    return lookup, slider | sampled_range
