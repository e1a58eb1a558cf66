"""The capture of a page's components and request handlers, for export with no app running."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from wgk.ui.protocol import RequestHandler
from wgk.ui.state.session import Session


@dataclass
class Recording:
    """What one run of a page would have sent to the browser.

    Attributes
    ----------
    session : Session
        Replaces the tab's session during the run.
    components : list of dict
        The JSON props of each component, with its `MountInfo`, in the order of mounting.
    handlers : dict
        The request handlers by token, then by endpoint name.
    """

    session: Session
    components: list[dict[str, Any]] = field(default_factory=list)
    handlers: dict[str, dict[str, RequestHandler]] = field(default_factory=dict)

    def find_component(self, module: str) -> dict[str, Any] | None:
        """Return the props of the first component of this JavaScript `module`, if there is one."""
        return next((props for props in self.components if props["module"] == module), None)


ACTIVE_RECORDING: ContextVar[Recording | None] = ContextVar("active_recording", default=None)
