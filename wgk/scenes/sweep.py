"""The axes of the Sweep page, and the scene that a position on its diagram denotes."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from wgk.analysis.sweep import DEFAULT_CLUSTER_SIZE, ClusterSample, SweepParameter
from wgk.scenes.scene import Recipe, Scene, StoredModel

_PERFECT_BALL_DISTANCE = 4  # In radii of the largest cluster.


@dataclass(frozen=True)
class SweepAxis:
    """One parameter as the page plots it.

    Attributes
    ----------
    title, short_title : str
    question : str
        Completes "How far apart must the clusters be".
    value_template : str
        Describes the clusters at one value.
    values, ticks : tuple of float
        The values that are computed, and those that are labelled.
    distance_range : tuple of (float, float)
        The limits of the vertical axis, in radii.
    """

    title: str
    short_title: str
    question: str
    value_template: str
    values: tuple[float, ...]
    ticks: tuple[float, ...]
    distance_range: tuple[float, float] = (1, 60)


SWEEP_AXES: dict[SweepParameter, SweepAxis] = {
    "cluster_size": SweepAxis(
        "Points per cluster",
        "Points",
        "as you add points",
        "{:,g} points per cluster",
        values=(4, 6, 10, 16, 25, 40, 64, 100, 160, 250, 500, 1000),
        ticks=(4, 16, 64, 250, 1000),
        distance_range=(1, 80),
    ),
    "cluster_count": SweepAxis(
        "Number of clusters, k",
        "Clusters",
        "as you add clusters",
        "{:g} clusters",
        values=(2, 3, 4, 5, 6, 8, 10, 12),
        ticks=(2, 3, 4, 6, 8, 12),
    ),
    "dim": SweepAxis(
        "Dimensions",
        "Dimensions",
        "as you add dimensions",
        "{:g} dimensions",
        values=(2, 3, 4, 6, 10, 16, 25, 50, 100),
        ticks=(2, 4, 10, 25, 100),
        distance_range=(0.2, 25),
    ),
    "size_ratio": SweepAxis(
        "Points in the first cluster ÷ points in each other",
        "Size ratio",
        "as one of them gains points",
        "a size ratio of {:g}",
        values=(1, 1.5, 2, 3, 4, 8, 16, 32, 64),
        ticks=(1, 2, 4, 16, 64),
    ),
    "radius_ratio": SweepAxis(
        "Radius of the first cluster ÷ radius of each other",
        "Radius ratio",
        "as all but one shrink",
        "a radius ratio of {:g}",
        values=(1, 1.5, 2, 3, 4, 6, 8, 12, 16),
        ticks=(1, 2, 4, 8, 16),
        distance_range=(0.7, 15),
    ),
}


class SweepSettings(StoredModel):
    """A sweep and its marker. The field names are URL parameters, and keys of a lesson's `view`.

    Attributes
    ----------
    vary : SweepParameter
    base_k : int
        The number of clusters, unless that is what varies.
    sample : int
        The random seed of the clusters.
    at, distance : float
        The marker's position as requested. An `at` of 0 denotes the middle of the axis.

    Examples
    --------
    >>> settings = SweepSettings.from_params({"at": "900", "distance": "1e3", "vary": "color"})
    >>> settings.vary, settings.marker_value, settings.marker_distance
    ('cluster_size', 1000, 80)
    """

    vary: SweepParameter = "cluster_size"
    base_k: Annotated[int, Field(ge=2, le=3)] = 3
    sample: Annotated[int, Field(ge=0, lt=2**31)] = 0
    at: Annotated[float, Field(ge=0)] = 0.0
    distance: Annotated[float, Field(gt=0)] = 5.0

    @classmethod
    def parse_field(cls, name: str, text: str) -> Any:
        """Convert the text of one URL parameter, or raise `ValueError`."""
        return getattr(cls.model_validate({name: text}), name)

    @classmethod
    def from_params(cls, params: Mapping[str, str]) -> SweepSettings:
        """Read URL parameters. A missing or invalid one takes its default."""
        values = {}
        for name in cls.model_fields.keys() & params.keys():
            with suppress(ValueError):
                values[name] = cls.parse_field(name, params[name])
        return cls(**values)

    @property
    def axis(self) -> SweepAxis:
        """The horizontal axis."""
        return SWEEP_AXES[self.vary]

    @property
    def marker_value(self) -> float:
        """The computed value nearest to `at`, where the curves are exact for the marker's scene."""
        values = self.axis.values
        if not self.at:
            return values[len(values) // 2]
        return min(values, key=lambda value: abs(math.log(value) - math.log(self.at)))

    @property
    def marker_distance(self) -> float:
        """`distance`, clipped to the vertical axis."""
        min_distance, max_distance = self.axis.distance_range
        return min(max(self.distance, min_distance), max_distance)

    def build_sample(self, value: float, draw_index: int = 0) -> ClusterSample:
        """Return the clusters at one value of the axis. Draw 0 is the one on screen."""
        sizes = (DEFAULT_CLUSTER_SIZE,) * self.base_k
        return ClusterSample(sizes, 2, self.sample + draw_index).with_parameter(self.vary, value)

    def build_marker_scene(self) -> Scene:
        """Return the scene at the marker."""
        sample = self.build_sample(self.marker_value)
        recipe = Recipe(
            sizes=sample.sizes,
            dim=sample.dim,
            separation="perfect_ball",
            margin=self.marker_distance / _PERFECT_BALL_DISTANCE - 1,
            seed=sample.seed,
            radii=sample.radii,
        )
        return Scene(recipe)
