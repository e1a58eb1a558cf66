"""The session state of the Axioms page."""

from dataclasses import dataclass

from wgk.analysis.axioms.experiment import AxiomExperiment
from wgk.analysis.axioms.settings import Settings
from wgk.scenes.point_names import get_point_names
from wgk.ui.state import store


@dataclass
class AxiomsState:
    """The session state of the Axioms page.

    Attributes
    ----------
    autoplay_count : int
        The number of autoplay requests so far.
    is_autoplay_pending : bool
        Whether the latest request has yet to be rendered.
    demo_groups : str
        The partition that a claim last loaded. Any other was painted by the user.
    """

    autoplay_count: int = 0
    is_autoplay_pending: bool = False
    demo_groups: str = ""


def get_experiment() -> AxiomExperiment:
    """Return the experiment on the scene on screen."""
    scene = store.get_scene()
    return store.get_cached(
        "experiment", lambda: AxiomExperiment(scene.clustering, get_point_names(scene))
    )


def get_settings() -> Settings:
    """Return the settings in the URL, with defaults that suit the scene."""
    return get_experiment().default_settings.with_values(store.get_raw_params())


def request_autoplay() -> None:
    """Make the next render play the change, as if the user had pressed Play."""
    state = store.get_feature_state(AxiomsState)
    state.autoplay_count += 1
    state.is_autoplay_pending = True


def pop_autoplay_id() -> int:
    """Return the id of the pending request once, and otherwise 0, so that it never plays twice."""
    state = store.get_feature_state(AxiomsState)
    autoplay_id = state.autoplay_count if state.is_autoplay_pending else 0
    state.is_autoplay_pending = False
    return autoplay_id
