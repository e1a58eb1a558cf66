"""The interface that every bound method implements."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from wgk.certification.bounds.state import SolverState


class MethodDescription(NamedTuple):
    """The description of one proof method, as listed in `METHODS`.

    Attributes
    ----------
    title : str
        The display name.
    meaning : str
        How the method works, in a sentence or two.
    source : str
        Its source in the literature.

    Examples
    --------
    >>> import wgk
    >>> wgk.METHODS["prices"].title
    'Lagrangian bound'
    """

    title: str
    meaning: str
    source: str


@dataclass(frozen=True, kw_only=True)
class BoundMethod:
    """One step of the solver. To add a method, define one and list it in `solver.BOUND_METHODS`.

    Attributes
    ----------
    allocate_work : callable
        Returns the work limit for this method, or None if it does not apply to the state.
    run : callable
        Called as ``run(state, work_limit)``. It reports only through `SolverState.charge_work`,
        `SolverState.update_bound` and `SolverState.update_incumbent`.
    can_prove : callable
        Returns whether the method could raise the bound all the way to the optimum, given a state
        whose budget is unspent.
    descriptions : mapping from str to MethodDescription
        The `LowerBound.method` keys that the method introduces. They are added to `wgk.METHODS`.
    """

    allocate_work: Callable[[SolverState], float | None]
    run: Callable[[SolverState, float], None]
    can_prove: Callable[[SolverState], bool] = lambda state: False
    descriptions: Mapping[str, MethodDescription] = field(default_factory=dict)
