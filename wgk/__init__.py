"""Wide-gap k-means: when is a clustering guaranteed to be the one that k-means finds?"""

from typing import TYPE_CHECKING

from wgk.analysis.seeding import Rate, exact_success, seeding_bound, seeding_floor, seeding_success
from wgk.analysis.sweep import sweep_separation
from wgk.certification.answer import Answer, LowerBound
from wgk.certification.bounds.interface import MethodDescription
from wgk.certification.criteria import CRITERIA
from wgk.certification.methods import METHODS
from wgk.certification.model_selection import KChoice, choose_k
from wgk.certification.optimum import IdealKMeansResult, best_clustering, ideal_kmeans
from wgk.certification.range_clustering import distances_for, find_clustering
from wgk.certification.report import Report, certify
from wgk.certification.verdict import Criterion, Verdict
from wgk.certification.verification.certificate import verify_certificate
from wgk.core.clustering import Clustering
from wgk.core.embedding import Embedding, embed
from wgk.core.errors import InputError, LimitError
from wgk.datasets.derivation import Derivation, derive
from wgk.datasets.generators import make_clusters
from wgk.datasets.overlapping import make_overlapping, shuffled
from wgk.kmeans.incremental import StreamResult, incremental_kmeans
from wgk.kmeans.lloyd import HalfStep, Lloyd, Run
from wgk.kmeans.restarts import best_kmeans
from wgk.motion.constraints import path_margin
from wgk.motion.poses import move
from wgk.motion.zones import Zone, zone
from wgk.transforms.comparison import Breach, Comparison, Pair, compare
from wgk.transforms.consistency import TRANSFORMS, Transform, transform
from wgk.transforms.push import shrink_and_push, spread, spread_needed
from wgk.transforms.scaling import scale_cluster
from wgk.ui.standalone.notebook import InteractiveView, explore_clustering

if TYPE_CHECKING:
    from wgk.certification.estimator import CertifiedKMeans

__version__ = "0.3.0"

__all__ = [
    "CRITERIA",
    "METHODS",
    "TRANSFORMS",
    "Answer",
    "Breach",
    "CertifiedKMeans",
    "Clustering",
    "Comparison",
    "Criterion",
    "Derivation",
    "Embedding",
    "HalfStep",
    "IdealKMeansResult",
    "InputError",
    "InteractiveView",
    "KChoice",
    "LimitError",
    "Lloyd",
    "LowerBound",
    "MethodDescription",
    "Pair",
    "Rate",
    "Report",
    "Run",
    "StreamResult",
    "Transform",
    "Verdict",
    "Zone",
    "best_clustering",
    "best_kmeans",
    "certify",
    "choose_k",
    "compare",
    "derive",
    "distances_for",
    "embed",
    "exact_success",
    "explore_clustering",
    "find_clustering",
    "ideal_kmeans",
    "incremental_kmeans",
    "make_clusters",
    "make_overlapping",
    "move",
    "path_margin",
    "scale_cluster",
    "seeding_bound",
    "seeding_floor",
    "seeding_success",
    "shrink_and_push",
    "shuffled",
    "spread",
    "spread_needed",
    "sweep_separation",
    "transform",
    "verify_certificate",
    "zone",
]


if not TYPE_CHECKING:  # A type checker that saw __getattr__ would accept any attribute.

    def __getattr__(name):
        """Import `CertifiedKMeans` on first access, because scikit-learn is slow to import."""
        if name != "CertifiedKMeans":
            raise AttributeError(f"module 'wgk' has no attribute {name!r}")
        from wgk.certification.estimator import CertifiedKMeans

        return CertifiedKMeans

    def __dir__():
        return sorted({*globals(), *__all__})
