"""The spectral bound: the SDP bound with all multipliers at 0, which needs only the PCA."""

from wgk.certification.answer import LowerBound
from wgk.certification.bounds.interface import BoundMethod
from wgk.certification.bounds.sdp.bound import SDP_KEY
from wgk.certification.bounds.state import SolverState


def run_spectral_bound(state: SolverState, work_limit: float) -> None:
    """Bound the inertia by the scatter off the k − 1 dimensions that the centroids can span.

    The work is negligible beside that of the projection, so `work_limit` is not used.
    """
    projection = state.projection
    assert projection is not None
    residual_scatter = projection.bound_residual_scatter(state.incumbent.k - 1)
    state.update_bound(LowerBound(projection.convert_bound(residual_scatter), SDP_KEY))


SPECTRAL_BOUND = BoundMethod(
    allocate_work=lambda state: state.remaining_work if state.projection else None,
    run=run_spectral_bound,
)
