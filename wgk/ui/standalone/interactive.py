"""A view as one HTML file, in which one cluster, centroid or slider moves and the rest is fixed."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from wgk.certification.criteria import CRITERIA
from wgk.core.errors import InputError
from wgk.core.formatting import format_list
from wgk.core.validation import ProgressCallback
from wgk.lessons.loading import load_claims
from wgk.scenes.scene import UserData
from wgk.ui.features.axioms.props import CLAIM_PICKER, SLIDER_PLAYER
from wgk.ui.features.kmeans.props import PLAYGROUND
from wgk.ui.features.move.props import DRAG_EDITOR
from wgk.ui.features.papers.props import DRAG_HANDLE, PAPER_FIGURE
from wgk.ui.messages.claims import CITATIONS, format_statement_html
from wgk.ui.standalone import budget
from wgk.ui.standalone.centroid_lookup import build_centroid_lookup
from wgk.ui.standalone.cluster_lookup import ClusterSampler
from wgk.ui.standalone.document import build_document
from wgk.ui.standalone.handle_lookup import build_handle_lookup
from wgk.ui.standalone.props import JsonObject, Lookup, StandaloneData
from wgk.ui.standalone.slider_lookup import build_slider_lookup
from wgk.ui.standalone.views import View, record_view
from wgk.ui.state import params
from wgk.ui.state.recording import Recording
from wgk.ui.widgets.props import format_scene_caption
from wgk.ui.widgets.slider_props import SLIDE, SLIDERS
from wgk.ui.widgets.summary_props import SUMMARY

# Steering, the basin map and the other sheets depend on more than one position.
_SERVER_ONLY_PARAMS = (params.KEEP.name, params.SHOW_MAP.name, params.SHEET.name)
_PAGES_WITHOUT_SCENE = ("papers", "sweep")


@dataclass(frozen=True)
class ExportOptions:
    """What moves in the file, and how finely.

    Attributes
    ----------
    control : str, optional
        The name of a cluster, the number of a centroid from 1, or the label of a slider.
    sample_count : int, optional
        The maximum number of positions or values. By default, as many as fit the budgets.
    """

    control: str | None = None
    sample_count: int | None = None


class _Interaction(NamedTuple):
    title: str
    note: str
    lookup: Lookup | None


def holds_user_data(view: View) -> bool:
    """Return whether a file of `view` would contain the user's own points."""
    scenes = filter(None, (view.scene, view.scene.baseline))
    return view.page not in _PAGES_WITHOUT_SCENE and any(
        isinstance(scene.source, UserData) for scene in scenes
    )


def build_interactive_html(view: View, options: ExportOptions, progress: ProgressCallback) -> str:
    """Return the standalone document of `view`.

    Raises
    ------
    LimitError
        If the scene is too large to evaluate ahead of time.
    InputError
        If the view needs a server, or has no control named `options.control`.
    """
    if view.page == "sweep":
        raise InputError("Sweep needs a server, so it has no standalone file. Export an image.")
    query = {name: text for name, text in view.query.items() if name not in _SERVER_ONLY_PARAMS}
    recording = record_view(replace(view, query=query))
    if editor := recording.find_component(DRAG_EDITOR.module):
        query.pop("camera", None)  # The maps are sampled for a camera that fits the scene.
        query.pop("lift", None)
        interaction = _prepare_cluster(recording, editor, query, options, progress)
    elif playground := recording.find_component(PLAYGROUND.module):
        interaction = _prepare_centroid(recording, playground, options, progress)
    elif recording.find_component(SLIDERS.module):
        interaction = _prepare_slider(recording, options, progress)
    elif (figure := recording.find_component(PAPER_FIGURE.module)) and figure["handles"]:
        interaction = _prepare_handle(recording, figure, options, progress)
    else:
        interaction = _Interaction("Wide-gap k-means", "The data and all settings are fixed.", None)
    statement_html = ""
    if view.page == "papers":
        claim = load_claims()[params.RESULT.read(query)]
        citation = CITATIONS[claim.paper]
        interaction = interaction._replace(title=f"{citation.authors}, {citation.title}")
        statement_html = format_statement_html(claim)
    if picker := recording.find_component(CLAIM_PICKER.module):
        recording.components.remove(picker)
        interaction = _describe_selected_claim(interaction, picker)
    for props in recording.components:
        if "brush" in props:
            props["brush"] = False
    data = StandaloneData(components=recording.components, query=query, lookup=interaction.lookup)
    caption = "" if view.page in _PAGES_WITHOUT_SCENE else format_scene_caption(view.scene)
    note = f"{caption} {interaction.note} Made with wgk.".lstrip()
    return build_document(data, interaction.title, note, statement_html)


def _describe_selected_claim(interaction: _Interaction, picker: JsonObject) -> _Interaction:
    """State the claim of the Axioms page in text, since its picker needs a server."""
    labels = {item["name"]: item["label"] for item in picker["items"]}
    return interaction._replace(
        title=labels.get(picker["selected"], interaction.title),
        note=f"{picker['details']['statement']} {interaction.note}",
    )


def _choose_control(options: ExportOptions, kind: str, names: list[str], default: int) -> int:
    """Return the index in `names` of `options.control`, or `default` if that is None."""
    if options.control is None:
        return default
    if options.control not in names:
        raise InputError(
            f"This view has no {kind} {options.control!r}. Use one of: {', '.join(names)}."
        )
    return names.index(options.control)


def _create_budget(
    recording: Recording, options: ExportOptions, cost_model: budget.CostModel
) -> budget.SampleBudget:
    session = recording.session
    if session.page in _PAGES_WITHOUT_SCENE:
        return budget.SampleBudget(options.sample_count, budget.PAPER_SAMPLE_MS)
    sample_ms = cost_model.estimate_ms(session.scene.clustering)
    return budget.SampleBudget(options.sample_count, sample_ms)


def _prepare_cluster(
    recording: Recording,
    props: JsonObject,
    query: dict[str, str],
    options: ExportOptions,
    progress: ProgressCallback,
) -> _Interaction:
    names = [cluster["name"] for cluster in props["clusters"]]
    if len(names) < 2:
        raise InputError(
            "A standalone file of Move needs at least two clusters with coordinates, and this scene"
            " has nothing to drag. Export an image instead."
        )
    codes = {str(code): code for code in range(len(names))}
    selected_code = codes.get(query.get("cluster", ""), int(props["initial_cluster"]))
    code = _choose_control(options, "cluster", names, selected_code)
    query["cluster"] = str(code)
    criterion = query["zone"] if query.get("zone") in CRITERIA else None
    sampler = ClusterSampler(props, recording.handlers[props["token"]], code)
    lookup = sampler.build_lookup(
        criterion, _create_budget(recording, options, budget.CLUSTER_COST), progress
    )
    props.update(module="standalone/drag_editor", is_rotatable=False, editing=None)
    note = (
        f"The points and the other clusters are fixed. Cluster {names[code]} snaps to"
        f" {len(lookup['cells']):,} positions, and the verdict and the numbers are exact for each."
        " The curves are those of a nearby direction, and the search for a lower inertia ran only"
        " at the start."
    )
    title = f"How close can clusters get before k-means fails? Drag cluster {names[code]}."
    return _Interaction(title, note, lookup)


def _prepare_centroid(
    recording: Recording, props: JsonObject, options: ExportOptions, progress: ProgressCallback
) -> _Interaction:
    numbers = [str(index + 1) for index in range(len(props["centroids"]))]
    index = _choose_control(options, "centroid", numbers, 0)
    sample_budget = _create_budget(recording, options, budget.CENTROID_COST)
    lookup = build_centroid_lookup(recording, props, index, sample_budget, progress)
    sheet_titles = {
        name: title for name, title in props["sheet_titles"].items() if name == props["sheet"]
    }
    props.update(module="standalone/playground", sheet_titles=sheet_titles)
    note = (
        "The points, k and the other initial centroids are fixed. The ringed centroid snaps to"
        f" {len(lookup['cells']):,} positions, and the run is exact for each."
    )
    return _Interaction("Drag the ringed centroid, then step through k-means.", note, lookup)


def _prepare_handle(
    recording: Recording, props: JsonObject, options: ExportOptions, progress: ProgressCallback
) -> _Interaction:
    names = [handle["name"] for handle in props["handles"]]
    index = _choose_control(options, "handle", names, 0)
    handler = recording.handlers[props["token"]][DRAG_HANDLE.name]
    sample_budget = budget.SampleBudget(options.sample_count, budget.PAPER_SAMPLE_MS)
    lookup = build_handle_lookup(props, handler, index, sample_budget, progress)
    note = (
        f"Drag the handle “{names[index]}”. It snaps to evaluated positions, and the figure is"
        " exact for each. Everything else is fixed."
    )
    return _Interaction("Wide-gap k-means", note, lookup)


def _prepare_slider(
    recording: Recording, options: ExportOptions, progress: ProgressCallback
) -> _Interaction:
    rows = [props for props in recording.components if props["module"] == SLIDERS.module]
    candidates = [(row, slider) for row in rows for slider in row["sliders"]]
    labels = [slider["label"] for _, slider in candidates]
    names = [slider["name"] for _, slider in candidates]
    player = recording.find_component(SLIDER_PLAYER.module)
    played_index = names.index(player["slider_name"]) if player else 0
    index = _choose_control(options, "slider", labels, played_index)
    row, slider = candidates.pop(index)
    handler = recording.handlers[row["token"]][SLIDE.name]
    sample_budget = _create_budget(recording, options, budget.SLIDER_COST)
    lookup, sampled_slider = build_slider_lookup(slider, handler, sample_budget, progress)
    row["sliders"] = [sampled_slider]
    omitted = [other for other in rows if other is not row]
    if player and index != played_index:
        omitted.append(player)
    recording.components = [props for props in recording.components if props not in omitted]

    fixed_values = [_format_slider_value(other) for _, other in candidates]
    examples = f", with {format_list(fixed_values)}" if fixed_values else ""
    note = (
        f"{slider['label']} takes {len(lookup['values'])} values, and the view is exact for each."
        f" Everything else is fixed{examples}."
    )
    if recording.find_component(SUMMARY.module):
        note += " The search for a lower inertia ran only at the start."
    return _Interaction(f"Wide-gap k-means: move the slider “{slider['label']}”.", note, lookup)


def _format_slider_value(slider: JsonObject) -> str:
    value = slider["value"]
    text = f"{value:.0%}" if slider["unit"] == "%" else f"{value:.4g}{slider['unit']}"
    return f"“{slider['label']}” at {text}"
