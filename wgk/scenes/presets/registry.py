"""Every preset, by the name that links and lessons use."""

from wgk.core.clustering import Clustering
from wgk.scenes.presets import algorithms, axioms, shapes, transforms
from wgk.scenes.presets.base import Preset


def _load_iris_clustering() -> Clustering:
    from sklearn.datasets import load_iris

    iris = load_iris()
    return Clustering(iris.data, iris.target_names[iris.target])


PRESETS: dict[str, Preset] = {
    **shapes.PRESETS,
    shapes.UNITS_PRESET_NAME: shapes.UNITS_PRESET,
    **algorithms.PRESETS,
    **transforms.PRESETS,
    **axioms.PRESETS,
    "iris": Preset(
        "Iris, by species",
        "Four measurements of 150 flowers (Anderson, 1935; Fisher, 1936), labelled by species.",
        _load_iris_clustering,
    ),
}
