"""Branching on must-link and cannot-link pairs, for a gap that the SDP relaxation leaves.

Two points share a cluster or they do not, so the lower of the bounds for the two cases is a bound
for both. The branching rule is that of SOS-SDP (Piccialli, Sudoso and Wiegele, 2022).
"""

from collections.abc import Iterator
from typing import Any

from wgk.certification.bounds.sdp.relaxation import SdpRelaxation
from wgk.certification.bounds.sdp.steps import round_solution, run_iteration_batch
from wgk.certification.bounds.state import SolverState
from wgk.core.validation import RELATIVE_TOLERANCE

MAX_EVIDENCE_SIZE = 250_000  # Multipliers in a certificate, which is a few MB of JSON.
_MAX_OPEN_ENTRIES = 12_000_000  # Matrix entries of all open nodes, which take about 400 MB.
_MAX_DEPTH = 100  # Keeps the recursion over the tree within Python's limit.
_BATCH_LENGTH_FACTOR = 2
_STALL_BATCHES = 4  # A node stalls if this many batches close less than the following fraction.
_MIN_CLOSED_GAP_FRACTION = 0.1
_TRIAL_WORK_FRACTION = 0.15  # After this much, the tree stops unless it beats the other methods.
_BRANCHING_WORK_PER_ENTRY = 100  # For selecting the pair, and copying the matrices twice.


class BranchNode:
    """The clusterings that obey the branching decisions from the root to this node.

    Parameters
    ----------
    relaxation : SdpRelaxation
        It is dropped once the node is split or closed.
    inherited_bound : float
        The bound of the parent, which also holds here.
    includes_evidence : bool
        Whether to store the multipliers of the node's best bound.
    """

    def __init__(
        self,
        relaxation: SdpRelaxation,
        includes_evidence: bool,
        inherited_bound: float = 0.0,
        depth: int = 0,
    ) -> None:
        self.relaxation: SdpRelaxation | None = relaxation
        self.includes_evidence = includes_evidence
        self.bound = inherited_bound
        self.depth = depth
        self.bound_history: list[float] = []  # The highest own bound after each batch.
        self._evidence: dict[str, Any] = {}
        self._decision: dict[str, Any] = {}
        self._children: dict[str, BranchNode] = {}

    def record_bound(self, lower_bound: float) -> None:
        """Record the bound that the relaxation's current multipliers prove."""
        assert self.relaxation is not None
        self.bound_history.append(max([lower_bound, *self.bound_history[-1:]]))
        if lower_bound > self.bound:
            self.bound = lower_bound
            self._evidence = self.relaxation.build_evidence() if self.includes_evidence else {}

    def is_stalled(self, upper_bound: float) -> bool:
        """Return whether the recent batches closed too little of the gap to `upper_bound`."""
        recent_bounds = self.bound_history[-_STALL_BATCHES - 1 :]
        return len(recent_bounds) > _STALL_BATCHES and (
            recent_bounds[-1] - recent_bounds[0]
            < _MIN_CLOSED_GAP_FRACTION * (upper_bound - recent_bounds[0])
        )

    def split(self, includes_evidence: bool) -> list[BranchNode]:
        """Create and return the must-link child and the cannot-link child."""
        assert self.relaxation is not None
        pair = self.relaxation.select_branching_pair()
        separated, added_distance = self.relaxation.forbid_pair(*pair)
        relaxations = {"must_link": self.relaxation.merge_pair(*pair), "cannot_link": separated}
        self._decision = {"pair": list(pair), "added_squared": added_distance}
        self._children = {
            name: BranchNode(relaxation, includes_evidence, self.bound, self.depth + 1)
            for name, relaxation in relaxations.items()
        }
        self.relaxation = None
        return list(self._children.values())

    def build_evidence(self) -> dict[str, Any]:
        """Return the node's multipliers, if they raised the bound, and the subtree's evidence."""
        if not self._children:
            return self._evidence
        children = {name: child.build_evidence() for name, child in self._children.items()}
        return self._evidence | {"branch": self._decision | children}


def iter_tree_bounds(
    state: SolverState, root: BranchNode, stop_at_work: float
) -> Iterator[tuple[float, bool]]:
    """Work on the leaf with the lowest bound, and split it when it stalls.

    `root` must relax all the points. Each item is a higher bound for the whole tree, and whether
    `root.build_evidence` proves it.
    """
    assert root.relaxation is not None
    node_size = root.relaxation.n**2
    leaves = [root]
    tree_bound = root.bound
    has_evidence = root.includes_evidence
    bound_to_beat = state.bound.value
    trial_end_work = state.remaining_work - _TRIAL_WORK_FRACTION * (
        state.remaining_work - stop_at_work
    )
    while not state.is_converged and (
        state.remaining_work > trial_end_work or tree_bound > bound_to_beat
    ):
        node = min(leaves, key=lambda leaf: leaf.bound)
        if (relaxation := node.relaxation) is None:
            return  # Every leaf is closed.
        open_count = sum(leaf.relaxation is not None for leaf in leaves)
        if node.is_stalled(state.incumbent.cost):
            round_solution(state, relaxation, state.remaining_work - stop_at_work)
            if relaxation.n <= relaxation.k or node.depth >= _MAX_DEPTH:
                return
            node.bound_history.clear()
            if (open_count + 2) * node_size <= _MAX_OPEN_ENTRIES:
                state.charge_work(_BRANCHING_WORK_PER_ENTRY * node_size)
                has_evidence &= (2 * len(leaves) + 1) * node_size <= MAX_EVIDENCE_SIZE
                leaves.remove(node)
                leaves += node.split(has_evidence)
            continue

        lower_bound = run_iteration_batch(
            state, relaxation, stop_at_work, uses_cuts=True, length_factor=_BATCH_LENGTH_FACTOR
        )
        if lower_bound is None:
            return
        node.record_bound(lower_bound)
        if node.bound >= state.incumbent.cost * (1 - RELATIVE_TOLERANCE / 2):
            node.relaxation = None
        if (min_bound := min(leaf.bound for leaf in leaves)) > tree_bound:
            tree_bound = min_bound
            yield tree_bound, has_evidence
