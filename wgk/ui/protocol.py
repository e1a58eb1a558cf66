"""Typed declarations of what Python and JavaScript send each other.

A module named ``props.py`` or ``*_props.py`` declares the components and endpoints of a feature.
mypy checks the Python side against them. `tools.generate_types` translates them to TypeScript, so
that tsc checks the JavaScript side.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypedDict, get_args

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, TypeAdapter

from wgk.core.validation import ProgressCallback

# An array of shape (n,). It is sent as {dtype, bdata}, Plotly's Base64 encoding.
type PackedArray = NDArray[Any]
# An array of shape (n, m). It is sent as nested lists.
type Matrix = NDArray[Any]

# Where a request runs, and what cancels it:
#   inline          On the event loop, as it is faster than a thread switch. Cancels "idle" work.
#   inline_passive  On the event loop. Cancels nothing, as it is also sent between drags.
#   interactive     In a worker thread, during a drag. Cancels "idle" work.
#   idle            In a worker thread, until an "inline" or "interactive" request arrives.
#   background      In a worker thread, until it finishes or the WebSocket closes.
type SchedulingPolicy = Literal["inline", "inline_passive", "interactive", "idle", "background"]


class Message(BaseModel):
    """Base class of the requests and events that the browser sends."""

    model_config = ConfigDict(allow_inf_nan=False)


class MountInfo(TypedDict):
    """The fields that every component receives in addition to its props."""

    module: str
    key: str
    acknowledged_event_ids: list[str]


class _Declaration:
    @property
    def type_arguments(self) -> tuple[Any, ...]:
        """The types in brackets, which `typing` stores on an instance of a generic class."""
        return get_args(vars(self)["__orig_class__"])


class Component[PropsT: Mapping[str, object], EventT](_Declaration):
    """A JavaScript component, with the types of its props and of its events.

    Parameters
    ----------
    module : str
        Path under ``wgk/ui/frontend``, without ``.js``, of the module whose default export is the
        component's class.

    Examples
    --------
    >>> class CounterProps(TypedDict):
    ...     count: int
    >>> class IncrementEvent(Message):
    ...     step: int
    >>> counter = Component[CounterProps, IncrementEvent]("components/counter")
    >>> counter.parse_event({"step": 2})
    IncrementEvent(step=2)
    """

    def __init__(self, module: str) -> None:
        self.module = module

    @cached_property
    def _event_adapter(self) -> TypeAdapter[EventT]:
        return TypeAdapter(self.type_arguments[1])

    def parse_event(self, payload: object) -> EventT:
        """Validate the JSON value of an event, or raise `pydantic.ValidationError`."""
        return self._event_adapter.validate_python(payload)


class Endpoint[RequestT: Message, ResponseT: Mapping[str, object]](_Declaration):
    """One kind of WebSocket request, with the types of the request and of its response.

    Parameters
    ----------
    name : str
        Identifies the endpoint in the browser. It must be unique in the app.
    scheduling_policy : SchedulingPolicy, default="interactive"
        Where the handler runs, and what cancels it.

    Examples
    --------
    >>> class SquareRequest(Message):
    ...     value: float
    >>> class SquareResponse(TypedDict):
    ...     square: float
    >>> square = Endpoint[SquareRequest, SquareResponse]("square", "inline")
    >>> handler = square.bind(lambda request, progress: {"square": request.value**2})
    >>> handler.function(SquareRequest(value=3), print)
    {'square': 9.0}
    """

    def __init__(self, name: str, scheduling_policy: SchedulingPolicy = "interactive") -> None:
        self.name = name
        self.scheduling_policy: SchedulingPolicy = scheduling_policy

    def bind(self, function: Callable[[RequestT, ProgressCallback], ResponseT]) -> RequestHandler:
        """Pair the endpoint with the function that computes its responses.

        `function` runs outside any Streamlit session. Its `progress` argument raises an exception
        once the request is cancelled, so slow functions should call it regularly.
        """
        return RequestHandler(self.name, self.type_arguments[0], function, self.scheduling_policy)


@dataclass(frozen=True)
class RequestHandler:
    """An endpoint and its function, as `Endpoint.bind` returns them."""

    name: str
    request_type: type[Message]
    function: Callable[[Any, ProgressCallback], Mapping[str, object]]
    scheduling_policy: SchedulingPolicy
