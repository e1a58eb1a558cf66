"""The side panel of the Axioms page: the grid of claims, the proof's steps or the weaker axioms."""

from wgk.analysis.axioms.claims import AXIOM_TITLES, CLAIM_GRID, WEAKENED_CLAIMS, Claim
from wgk.analysis.axioms.counterexamples import COUNTEREXAMPLES
from wgk.analysis.axioms.methods import METHOD_TITLES
from wgk.analysis.axioms.settings import Settings
from wgk.scenes.scene import Scene
from wgk.ui.features.axioms.props import (
    CLAIM_PICKER,
    ClaimDetails,
    ClaimGridLabels,
    ClaimItem,
    ClaimPickerProps,
    ClaimSelectEvent,
)
from wgk.ui.features.axioms.state import AxiomsState, get_settings, request_autoplay
from wgk.ui.state import params, store
from wgk.ui.widgets.component import mount_component

_PROOF_STEPS = {
    "1": "By richness, one set of distances leaves every point alone, and another does not.",
    "2": "Scale the second until it exceeds the first everywhere. By scale-invariance, its"
    " partition stays.",
    "3": "Stretch the first until it matches. By consistency, its partition stays too.",
}


def render_claims_panel(settings: Settings) -> None:
    """Render the choices of the current view, above the text of the selected one."""
    scene = store.get_scene()
    if settings.shows_proof:
        mount_component(CLAIM_PICKER, "proof-steps", _build_proof_props(settings), _select_step)
    elif settings.view == "weakened":
        props = _build_weakened_props(settings, scene)
        mount_component(CLAIM_PICKER, "weakened-claims", props, _select_weakened_claim)
    else:
        props = _build_grid_props(settings, scene)
        mount_component(CLAIM_PICKER, "claim-grid", props, _select_grid_claim)


def _build_proof_props(settings: Settings) -> ClaimPickerProps:
    return ClaimPickerProps(
        heading="The proof, in three steps",
        items=[
            ClaimItem(name=step, mark=step, label=text, severity=None)
            for step, text in _PROOF_STEPS.items()
        ],
        grid=None,
        selected=str(settings.proof),
        details=ClaimDetails(
            title="Kleinberg's theorem (2002)",
            statement="On two or more points, no clustering method is scale-invariant, rich and"
            " consistent.",
            evidence="The steps assume nothing else about the method, so they apply to every one.",
            action_label="",
            severity=None,
        ),
    )


def _build_weakened_props(settings: Settings, scene: Scene) -> ClaimPickerProps:
    return ClaimPickerProps(
        heading="Weaker axioms, for the range clustering",
        items=[_build_item(name, claim, claim.title) for name, claim in WEAKENED_CLAIMS.items()],
        grid=None,
        selected=settings.claim,
        details=_build_details(settings.selected_claim, scene),
    )


def _build_grid_props(settings: Settings, scene: Scene) -> ClaimPickerProps:
    return ClaimPickerProps(
        heading="No row has three ticks. Click any mark.",
        items=[
            _build_item(name, claim, f"{METHOD_TITLES[claim.rule]}: {AXIOM_TITLES[claim.axiom]}")
            for name, claim in CLAIM_GRID.items()
        ],
        grid=ClaimGridLabels(
            rows=list(METHOD_TITLES.values()), columns=list(AXIOM_TITLES.values())
        ),
        selected=settings.selected_claim.grid_key,
        details=_build_details(settings.selected_claim, scene),
    )


def _build_item(name: str, claim: Claim, label: str) -> ClaimItem:
    if claim.holds:
        return ClaimItem(name=name, mark="✓", label=label, severity="holds")
    return ClaimItem(name=name, mark="✗", label=label, severity="fails")


def _build_details(claim: Claim, scene: Scene) -> ClaimDetails:
    if claim.holds:
        return ClaimDetails(
            title="✓ Theorem",
            statement=claim.statement,
            evidence=claim.evidence,
            action_label="Try it",
            severity="holds",
        )
    evidence = f"The counter-example: {claim.evidence}"
    if claim.preset_name and scene != Scene.from_preset(claim.preset_name):
        evidence = "The counter-example comes with a scene of its own."
    return ClaimDetails(
        title="✗ Does not hold",
        statement=claim.statement,
        evidence=evidence,
        action_label="Show the counter-example",
        severity="fails",
    )


def _select_step(event: ClaimSelectEvent) -> None:
    store.set_params(proof=event.name, along="")
    request_autoplay()


def _select_weakened_claim(event: ClaimSelectEvent) -> None:
    if claim := WEAKENED_CLAIMS.get(event.name):
        _demonstrate_claim(claim, {"claim": event.name})


def _select_grid_claim(event: ClaimSelectEvent) -> None:
    if claim := CLAIM_GRID.get(event.name):
        _demonstrate_claim(claim, {"view": claim.axiom, "rule": claim.rule})


def _demonstrate_claim(claim: Claim, selection_params: dict[str, str]) -> None:
    """Load the scene and the settings that demonstrate `claim`, as one undo step, and play them.

    A painted partition is kept, unless the user asks the selected claim for its own.
    """
    state = store.get_feature_state(AxiomsState)
    cleared_params = dict.fromkeys(params.UNDOABLE_NAMES, "")
    new_params = {**cleared_params, **claim.demo_settings, **selection_params}
    groups = store.get_raw_params().get("groups", "")
    settings = get_settings()
    is_reloading_groups = settings.shows_richness and claim is settings.selected_claim
    if groups not in ("", state.demo_groups) and not is_reloading_groups:
        new_params["groups"] = groups
    else:
        state.demo_groups = str(new_params["groups"])
    previous_scene = store.get_scene()
    store.update_scene(lambda: _choose_demo_scene(claim), **new_params)
    if claim.preset_name and previous_scene != Scene() and not _is_counterexample(previous_scene):
        store.add_notice(
            "info", "This counter-example has its own scene. Any ✓, or Undo, brings yours back."
        )
    if claim.axiom != "richness":
        request_autoplay()


def _is_counterexample(scene: Scene) -> bool:
    return any(scene == Scene.from_preset(name) for name in COUNTEREXAMPLES)


def _choose_demo_scene(claim: Claim) -> Scene:
    """Return the claim's own preset, or else the user's latest scene.

    Another claim's counter-example is too contrived to illustrate a theorem.
    """
    if claim.preset_name:
        return Scene.from_preset(claim.preset_name)
    session = store.get_session()
    scenes = [session.scene, *reversed(session.past_scenes)]
    return next((scene for scene in scenes if not _is_counterexample(scene)), Scene())
