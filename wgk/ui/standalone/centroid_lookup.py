"""The k-means run from every position of one initial centroid, evaluated ahead of time."""

import numpy as np

from wgk.core.validation import ProgressCallback
from wgk.ui.features.kmeans.edits import apply_explicit_initialization
from wgk.ui.features.kmeans.handlers import PlaygroundHandlers
from wgk.ui.features.kmeans.props import InitializationRequest
from wgk.ui.standalone import sampling
from wgk.ui.standalone.budget import SampleBudget
from wgk.ui.standalone.props import CentroidLookup, JsonObject
from wgk.ui.standalone.views import record_session
from wgk.ui.state.recording import Recording

_MAX_POSITIONS = 900
_MIN_POSITIONS = 40


def build_centroid_lookup(
    recording: Recording,
    props: JsonObject,
    index: int,
    budget: SampleBudget,
    progress: ProgressCallback,
) -> CentroidLookup:
    """Record the page for as many positions of centroid `index` as `budget` allows.

    `props` are those of the playground in `recording`.
    """
    session = recording.session
    scene = session.scene
    handlers = recording.handlers[props["token"]]
    resolver = PlaygroundHandlers(scene.clustering)
    start = np.array(props["centroids"][index])

    def evaluate_position(position: list[float]) -> JsonObject:
        centroids = [
            {"position": position if code == index else other, "source_index": code}
            for code, other in enumerate(props["centroids"])
        ]
        fields = {"initialization": props["resolved_initialization"], "centroids": centroids}
        new_props = props
        if position != start.tolist():
            edited = resolver.resolve_initialization(InitializationRequest.model_validate(fields))
            session.set_scene(apply_explicit_initialization(scene, edited).reuse_cache_from(scene))
            new_props = record_session(session).find_component(props["module"]) or props
        return {
            "props": {name: value for name, value in new_props.items() if value != props[name]},
            "run_preview": sampling.call_handler(
                handlers["run_preview"], show_end=props["show_end"], **fields
            ),
            "run_verdict": sampling.call_handler(
                handlers["run_verdict"], initialization=new_props["initialization"]
            ),
        }

    grid, cells = sampling.evaluate_canvas_grid(
        evaluate_position,
        props["figure"],
        start,
        budget,
        (_MIN_POSITIONS, _MAX_POSITIONS),
        progress,
    )
    return CentroidLookup(kind="centroid", index=index, grid=grid, cells=cells)
