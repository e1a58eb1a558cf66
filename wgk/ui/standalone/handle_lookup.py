"""A figure of the Papers page for every position of one handle, evaluated ahead of time."""

import numpy as np

from wgk.core.validation import ProgressCallback
from wgk.ui.protocol import RequestHandler
from wgk.ui.standalone import sampling
from wgk.ui.standalone.budget import SampleBudget
from wgk.ui.standalone.props import HandleLookup, JsonObject

_MAX_POSITIONS = 3000
_MIN_POSITIONS = 40


def build_handle_lookup(
    props: JsonObject,
    handler: RequestHandler,
    index: int,
    budget: SampleBudget,
    progress: ProgressCallback,
) -> HandleLookup:
    """Evaluate as many positions of the handle `index` as `budget` allows."""

    def evaluate_position(position: list[float]) -> JsonObject:
        return sampling.call_handler(handler, state=props["state"], handle=index, position=position)

    start = np.array(props["handles"][index]["position"])
    grid, cells = sampling.evaluate_canvas_grid(
        evaluate_position,
        props["figure"],
        start,
        budget,
        (_MIN_POSITIONS, _MAX_POSITIONS),
        progress,
    )
    return HandleLookup(kind="handle", index=index, grid=grid, cells=cells)
