"""The description of every proof method, collected from the criteria and the bound methods."""

from wgk.certification.answer import TRIVIAL_METHOD
from wgk.certification.bounds.interface import MethodDescription
from wgk.certification.bounds.solver import BOUND_METHODS
from wgk.certification.criteria import OPTIMALITY_CRITERIA
from wgk.core.registry import Registry

METHODS: Registry[MethodDescription] = Registry(
    {
        **{
            name: MethodDescription(criterion.title, criterion.meaning, criterion.source)
            for name, criterion in OPTIMALITY_CRITERIA.items()
        },
        TRIVIAL_METHOD: MethodDescription(
            "Trivial case",
            "There is only one way to form one cluster, and no clustering has inertia below 0.",
            "The definition of k-means",
        ),
        **{
            name: description
            for method in BOUND_METHODS
            for name, description in method.descriptions.items()
        },
    }
)
METHODS.__doc__ = """Every method that can prove optimality, by the key that `report.proof` returns.

The criteria that guarantee optimality come first, then "trivial", and then the bound methods:
"search" (branch and bound), "one_column" (dynamic programming), "subspace" (subspace bound),
"prices" (Lagrangian bound), "shortlist" (reduced-cost enumeration) and "matrix" (SDP bound). Each
entry has these attributes.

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
>>> wgk.METHODS["matrix"].source
'Peng and Wei, 2007'
"""
