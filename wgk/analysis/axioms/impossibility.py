"""Kleinberg's proof that no method satisfies all three axioms, illustrated on four points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from wgk.analysis.axioms.counterexamples import interpolate_arrays
from wgk.core.validation import FloatArray

RICHNESS_STEP = 1
SCALING_STEP = 2
CONSISTENCY_STEP = 3

# Richness guarantees only that some distances give each partition. Any two sets would serve.
FIRST_POINTS = np.array([[-0.7, 0.85], [0.9, 0.6], [0.75, -0.8], [-0.95, -0.65]])
SECOND_POINTS = np.array([[-0.8, 0.35], [0.8, 0.4], [0.85, -0.3], [-0.85, -0.35]])
# The labels also select the colours.
SINGLETON_LABELS = np.array([0, 1, 2, 4])
PAIR_LABELS = np.array([0, 1, 1, 0])

# Every distance of the second set exceeds that of the first at a slightly smaller factor.
_MAX_SCALE_FACTOR = 2.8
_INITIAL_POINTS = 0.3 * np.array([[-1.0, 1], [1, 1], [1, -1], [-1, -1]])


@dataclass(frozen=True, eq=False)
class ProofState:
    """Two sets of four points, part of the way through a step of the proof.

    Attributes
    ----------
    step : {1, 2, 3}
        The step that uses richness, scale-invariance or consistency.
    first_points, second_points : ndarray of shape (4, 2)
        The axioms require `SINGLETON_LABELS` for the first and `PAIR_LABELS` for the second.
    scale_factor : float
        The factor by which the second set has been scaled.
    has_partitions : bool
        False while the sets are still moving to the positions that give those partitions.
    """

    step: int
    first_points: FloatArray
    second_points: FloatArray
    scale_factor: float = 1.0
    has_partitions: bool = True

    @property
    def is_pair_longer(self) -> NDArray[np.bool_]:
        """Whether each distance is longer in the second set than in `FIRST_POINTS`: shape (6,)."""
        return pdist(self.second_points) > pdist(FIRST_POINTS)

    @property
    def longer_pair_count(self) -> int:
        """The number of true entries in `is_pair_longer`."""
        return int(self.is_pair_longer.sum())

    @property
    def is_contradiction(self) -> bool:
        """Whether the same distances must now give two different partitions."""
        if self.step != CONSISTENCY_STEP:
            return False
        return np.array_equal(self.first_points, self.second_points)


def compute_proof_state(step: int, progress: float) -> ProofState:
    """Return the state of the proof at `progress`, from 0 to 1, through one of its three steps.

    Examples
    --------
    >>> [compute_proof_state(2, progress).longer_pair_count for progress in (0, 1)]
    [0, 6]
    >>> compute_proof_state(3, 1.0).is_contradiction
    True
    """
    if step == RICHNESS_STEP:
        first_points = interpolate_arrays(_INITIAL_POINTS, FIRST_POINTS, progress)
        second_points = interpolate_arrays(_INITIAL_POINTS, SECOND_POINTS, progress)
        return ProofState(step, first_points, second_points, has_partitions=progress == 1)
    if step == SCALING_STEP:
        scale_factor = 1 + progress * (_MAX_SCALE_FACTOR - 1)
        return ProofState(step, FIRST_POINTS, scale_factor * SECOND_POINTS, scale_factor)
    second_points = _MAX_SCALE_FACTOR * SECOND_POINTS
    first_points = interpolate_arrays(FIRST_POINTS, second_points, progress)
    return ProofState(step, first_points, second_points, _MAX_SCALE_FACTOR)
