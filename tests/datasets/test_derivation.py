import pytest
from scipy.spatial.distance import pdist

import wgk
from tests import reference


@pytest.mark.parametrize("criterion", wgk.CRITERIA)
@pytest.mark.parametrize("dim", [1, 2, 4])
def test_derived_sets_are_rigid_motions_that_satisfy_criterion(criterion, dim):
    sizes = [6, 9] if criterion == "two_cluster" else [6, 9, 5]
    source = wgk.Clustering(*reference.make_blobs(1, sizes, dim, 0.3))
    derivation = wgk.derive(source, 3, criterion)
    assert "first moved" in derivation.note
    derived_sets = list(derivation)
    assert len({derived.points.tobytes() for derived in derived_sets}) == 3
    for derived in derived_sets:
        value, threshold = reference.compute_criterion_terms(
            derived.points, derived.labels, criterion
        )
        assert value > threshold
        for rows in source.member_indices:
            assert pdist(derived.points[rows]) == pytest.approx(pdist(source.points[rows]))


def test_derive_rejects_distances():
    with pytest.raises(wgk.InputError, match="needs coordinates"):
        wgk.derive(wgk.distances_for([0, 0, 1, 1]))
