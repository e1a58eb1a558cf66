"""The scene: a source of points and the edits applied to it. Undo, links and files hold scenes."""

import operator
from dataclasses import dataclass, field, replace
from itertools import starmap, takewhile
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from wgk.core.assignment import relabel_with_derived_names
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.formatting import format_list
from wgk.core.limits import check_limit
from wgk.core.validation import check_choice
from wgk.datasets.distributions import GeneratorSettings
from wgk.datasets.generators import make_clusters
from wgk.kmeans.initialization import Initialization
from wgk.motion.poses import Pose, apply_poses, get_rotation_parameters, make_pose
from wgk.scenes.cluster_edit import MAX_GENERATED_NUMBERS, ClusterEdit
from wgk.scenes.presets.registry import PRESETS
from wgk.scenes.presets.transforms import TRANSFORM_CASES
from wgk.scenes.records import BoundedFloat, BoundedInt
from wgk.scenes.records import StoredModel as StoredModel
from wgk.transforms.consistency import TRANSFORMS, transform

if TYPE_CHECKING:  # The table reader is slow to import, and most scenes do not need it.
    from wgk.io.dataset import Dataset

MAX_EDITS = 1000
MAX_FORMAT_2_EDITS = 16
# Edits × points × dimensions in a longer scene. It bounds the work and memory of opening a link.
_MAX_EDITED_NUMBERS = MAX_FORMAT_2_EDITS * MAX_GENERATED_NUMBERS
MAX_RECIPE_DIM = 100
MAX_RECIPE_CLUSTERS = 12
MAX_RECIPE_POINTS = 1_000_000
# Scene files mark a drawing by this title alone, so it is part of the file format.
DRAWING_TITLE = "Drawn by hand"


class Recipe(StoredModel):
    """A source that generates its points. The fields are arguments of `wgk.make_clusters`."""

    kind: Literal["recipe"] = "recipe"
    sizes: tuple[BoundedInt, ...] = (12, 12, 12)
    dim: Annotated[int, Field(ge=2, le=MAX_RECIPE_DIM)] = 2
    separation: str = "variational"
    margin: BoundedFloat = 0.2
    seed: BoundedInt = 0
    radii: tuple[BoundedFloat, ...] = (1.0,)
    shapes: tuple[str, ...] = ("ball",)

    @property
    def title(self) -> str:
        """The name of the source on screen."""
        return "Generated clusters"

    def build(self) -> Clustering:
        """Generate the clustering."""
        check_limit(len(self.sizes), MAX_RECIPE_CLUSTERS, "clusters in a generated scene")
        check_limit(sum(self.sizes), MAX_RECIPE_POINTS, "points in a generated scene")
        number_count = sum(self.sizes) * self.dim
        check_limit(number_count, MAX_GENERATED_NUMBERS, "generated numbers (points × dimensions)")
        # Singleton clusters satisfy every criterion, so they cannot have a negative margin.
        has_only_singletons = max(self.sizes, default=0) <= 1
        margin = max(self.margin, 0) if has_only_singletons else self.margin
        return make_clusters(
            self.sizes,
            self.dim,
            self.separation,
            margin,
            self.seed,
            radii=self.radii,
            shapes=self.shapes,
        )


class PresetSource(StoredModel):
    """A source that names a preset."""

    kind: Literal["preset"] = "preset"
    name: str

    @property
    def title(self) -> str:
        """The name of the source on screen."""
        return PRESETS[self.name].title

    def build(self) -> Clustering:
        """Build the clustering. For a preset about one change, it is the state before it."""
        check_choice(self.name, PRESETS, "preset")
        case = TRANSFORM_CASES.get(self.name)
        if case and case.build_initial:
            return case.build_initial()
        return PRESETS[self.name].build()


@dataclass(frozen=True, eq=False)
class UserData:
    """A source that holds the user's own data. It never goes into a link.

    Attributes
    ----------
    clustering : Clustering
    title : str
        The name of the source on screen.
    columns : tuple of str
        The names of the features.
    dataset : Dataset or None
        The table that the data was read from, with its read options.
    is_drawing : bool
        Whether the points were drawn on Your data. `title` is then `DRAWING_TITLE`.
    """

    clustering: Clustering
    title: str
    columns: tuple[str, ...] = ()
    dataset: Dataset | None = None
    is_drawing: bool = False

    def build(self) -> Clustering:
        """Return the clustering."""
        return self.clustering


class Placement(StoredModel):
    """The pose of one cluster. `turn` is an angle in 2D and a rotation vector in 3D."""

    cluster: BoundedInt
    offset: tuple[BoundedFloat, ...]
    turn: tuple[BoundedFloat, ...] = ()


class MotionEdit(StoredModel):
    """Any number of consecutive drags, merged into one placement per cluster."""

    kind: Literal["motion"] = "motion"
    placements: tuple[Placement, ...]

    @property
    def title(self) -> str:
        """The name of the edit on screen."""
        return "Clusters moved"

    def compute_poses(self, clustering: Clustering) -> dict[int, Pose]:
        """Validate the placements against `clustering`, and return their poses by cluster code."""
        poses = {}
        for placement in self.placements:
            if placement.cluster not in range(clustering.k):
                raise InputError(
                    f"placements: cluster must be between 0 and {clustering.k - 1},"
                    f" got {placement.cluster}."
                )
            poses[placement.cluster] = make_pose(clustering, placement.offset, placement.turn)
        return poses

    def apply(self, clustering: Clustering) -> Clustering:
        """Return `clustering` with its clusters moved and rotated."""
        return apply_poses(clustering, self.compute_poses(clustering))


class TransformEdit(StoredModel):
    """A change of distances. The fields are arguments of `wgk.transform`."""

    kind: Literal["change"] = "change"
    transform: str
    strength: BoundedFloat
    seed: BoundedInt = 0
    push: BoundedFloat = 1.0

    @property
    def title(self) -> str:
        """The name of the edit on screen."""
        return f"{TRANSFORMS[self.transform].title}, {self.strength:g}"

    def apply(self, clustering: Clustering) -> Clustering:
        """Return the transformed clustering."""
        return transform(clustering, self.transform, self.strength, rng=self.seed, push=self.push)


class PresetEdit(StoredModel):
    """The one change that the preset `name` demonstrates."""

    kind: Literal["outcome"] = "outcome"
    name: str

    @property
    def title(self) -> str:
        """The name of the edit on screen."""
        return "The change in this case"

    def apply(self, clustering: Clustering) -> Clustering:
        """Return the preset's clustering after the change, which does not depend on the input."""
        check_choice(self.name, TRANSFORM_CASES, "case")
        return PRESETS[self.name].build()


class RelabelEdit(StoredModel):
    """Another clustering of the same points. `codes` uses the codes of the current clusters."""

    kind: Literal["regroup"] = "regroup"
    codes: tuple[BoundedInt, ...]

    @property
    def title(self) -> str:
        """The name of the edit on screen."""
        return "Another clustering adopted"

    def apply(self, clustering: Clustering) -> Clustering:
        """Return the same points with the new labels."""
        if invalid_codes := set(self.codes) - set(range(clustering.k)):
            raise InputError(
                f"codes must be between 0 and {clustering.k - 1}, got {min(invalid_codes)}."
            )
        return relabel_with_derived_names(clustering, np.array(self.codes, dtype=np.intp))


# A new kind of edit needs `kind`, `title`, `apply`, an entry here and a new format version.
Edit = Annotated[
    MotionEdit | TransformEdit | PresetEdit | RelabelEdit | ClusterEdit, Field(discriminator="kind")
]


@dataclass(frozen=True)
class Scene:
    """An immutable description of a clustering, which is computed on first use.

    Attributes
    ----------
    source : Recipe, PresetSource or UserData
    edits : tuple of Edit
        Applied to the source in order.
    kmeans : Initialization
        The number of centroids and their initialisation on the k-means page.
    baseline : Scene or None
        The pinned scene that Move compares with. If it holds user data, so does `source`.

    Examples
    --------
    >>> scene = Scene().with_edit(TransformEdit(transform="scale", strength=2))
    >>> round(scene.clustering.cost / scene.previous_clustering.cost, 6)
    4.0
    """

    source: Recipe | PresetSource | UserData = field(default_factory=Recipe)
    edits: tuple[Edit, ...] = ()
    kmeans: Initialization = field(default_factory=Initialization)
    baseline: Scene | None = None
    # The clusterings computed so far, by the number of edits applied.
    _cache: dict[int, Clustering] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        check_limit(len(self.edits), MAX_EDITS, "steps in one scene")

    @classmethod
    def from_preset(cls, name: str) -> Scene:
        """Create the scene of a preset, including the change that it demonstrates."""
        check_choice(name, PRESETS, "preset")
        scene = cls(PresetSource(name=name))
        case = TRANSFORM_CASES.get(name)
        if case and case.followup_transform:
            transform_name, strength = case.followup_transform
            return scene.with_edit(TransformEdit(transform=transform_name, strength=strength))
        if case and case.build_initial:
            return scene.with_edit(PresetEdit(name=name))
        return scene

    @property
    def clustering(self) -> Clustering:
        """The clustering after all edits. Raises `InputError` if the scene is invalid."""
        return self.get_clustering_after(len(self.edits))

    @property
    def previous_clustering(self) -> Clustering:
        """The clustering before the last edit."""
        return self.get_clustering_after(len(self.edits) - 1)

    @property
    def _last_motion(self) -> MotionEdit | None:
        return self.edits[-1] if self.edits and isinstance(self.edits[-1], MotionEdit) else None

    @property
    def last_transform(self) -> TransformEdit | PresetEdit | None:
        """The last edit, if it changes distances."""
        last_edit = self.edits[-1] if self.edits else None
        return last_edit if isinstance(last_edit, TransformEdit | PresetEdit) else None

    @property
    def unposed_clustering(self) -> Clustering:
        """The clustering that `poses` are relative to."""
        return self.previous_clustering if self._last_motion else self.clustering

    @property
    def poses(self) -> dict[int, Pose]:
        """The poses in the last edit, by cluster code. Empty unless that edit is a motion."""
        motion = self._last_motion
        return motion.compute_poses(self.unposed_clustering) if motion else {}

    @property
    def title(self) -> str:
        """The titles of the source and of the edits."""
        edit_titles = format_list([edit.title for edit in self.edits], 3, "; ")
        return f"{self.source.title} ({edit_titles})" if edit_titles else self.source.title

    @property
    def dataset(self) -> Dataset | None:
        """The user's table, if the source was read from one."""
        return self.source.dataset if isinstance(self.source, UserData) else None

    @property
    def has_original_points(self) -> bool:
        """Whether no edit has moved a point. The labels may have changed."""
        return all(isinstance(edit, RelabelEdit) for edit in self.edits)

    @property
    def axis_names(self) -> tuple[str, ...]:
        """The names of the user's features, or () once a transform has changed their meaning."""
        source = self.source
        if not isinstance(source, UserData) or len(source.columns) != self.clustering.dim:
            return ()
        if any(isinstance(edit, TransformEdit) for edit in self.edits):
            return ()
        return source.dataset.feature_names if source.dataset else source.columns

    def get_generator_settings(self, edit_count: int) -> GeneratorSettings | None:
        """Return the settings that generate the clustering after `edit_count` edits, if any do."""
        source = self.source
        if edit_count or not isinstance(source, Recipe):
            return None
        return GeneratorSettings(source.sizes, source.dim, source.seed, source.radii, source.shapes)

    def get_clustering_after(self, edit_count: int) -> Clustering:
        """Return the clustering after the first `edit_count` edits."""
        if 0 not in self._cache:
            self._cache[0] = self.source.build()
        for index, edit in enumerate(self.edits[:edit_count]):
            if index + 1 in self._cache:
                continue
            clustering = self._cache[index]
            if len(self.edits) > MAX_FORMAT_2_EDITS:
                number_count = len(self.edits) * clustering.n * (clustering.dim or clustering.n)
                check_limit(number_count, _MAX_EDITED_NUMBERS, "numbers in all steps of a scene")
            if isinstance(edit, ClusterEdit):
                self._cache[index + 1] = edit.apply(clustering, self.get_generator_settings(index))
            else:
                self._cache[index + 1] = edit.apply(clustering)
        return self._cache[edit_count]

    def validate(self) -> Scene:
        """Compute the clustering, so that an invalid scene raises `InputError`. Return `self`."""
        self.get_clustering_after(len(self.edits))
        return self

    def reuse_cache_from(self, other: Scene) -> Scene:
        """Take the clusterings that `other` has computed for a common prefix. Return `self`."""
        if self.source == other.source:
            edit_pairs = zip(self.edits, other.edits, strict=False)
            prefix_length = sum(takewhile(bool, starmap(operator.eq, edit_pairs)))
            for edit_count, clustering in list(other._cache.items()):
                if edit_count <= prefix_length:
                    self._cache.setdefault(edit_count, clustering)
        if self.baseline and self.baseline is not other.baseline:
            self.baseline.reuse_cache_from(other.baseline or other)
        return self

    def without_cache(self) -> Scene:
        """Return an equal scene that holds no computed clustering."""
        return replace(self, baseline=self.baseline and self.baseline.without_cache(), _cache={})

    def with_edits(self, edits: tuple[Edit, ...]) -> Scene:
        """Return the scene with other edits. It keeps k, but not explicitly placed centroids."""
        return Scene(self.source, edits, self.kmeans.to_random(), self.baseline).reuse_cache_from(
            self
        )

    def with_edit(self, edit: Edit) -> Scene:
        """Return the scene with `edit` appended."""
        return self.with_edits((*self.edits, edit))

    def with_last_edit(self, edit: Edit) -> Scene:
        """Return the scene with its last edit replaced by `edit`."""
        return self.with_edits((*self.edits[:-1], edit))

    def with_kmeans(self, initialization: Initialization) -> Scene:
        """Return the scene with another k-means initialisation."""
        return Scene(self.source, self.edits, initialization, self.baseline).reuse_cache_from(self)

    def with_baseline(self, baseline: Scene | None) -> Scene:
        """Return the scene with the points of `baseline` pinned, or with none.

        User data is pinned only beside the same source, so that it never enters another's file.
        """
        if baseline and (
            baseline.source == self.source or not isinstance(baseline.source, UserData)
        ):
            pinned = Scene(baseline.source, baseline.edits).reuse_cache_from(baseline)
        else:
            pinned = None
        return Scene(self.source, self.edits, self.kmeans, pinned).reuse_cache_from(self)

    def with_poses(self, poses: dict[int, Pose]) -> Scene:
        """Return the scene with `poses`, relative to `unposed_clustering`, as its last edit."""
        earlier_edits = self.edits[:-1] if self._last_motion else self.edits
        if not poses:
            return self.with_edits(earlier_edits)
        placements = tuple(
            Placement(
                cluster=code, offset=tuple(pose.offset), turn=get_rotation_parameters(pose.rotation)
            )
            for code, pose in sorted(poses.items())
        )
        return self.with_edits((*earlier_edits, MotionEdit(placements=placements)))

    def with_labels_from(self, other: Clustering) -> Scene:
        """Return the scene with the labels of `other`, whose codes must match the current ones."""
        return self.with_edit(RelabelEdit(codes=tuple(other.codes.tolist())))

    def without_user_edits(self) -> Scene:
        """Return the scene as it was created. A preset keeps the change that it demonstrates."""
        source = self.source
        scene = (
            Scene.from_preset(source.name) if isinstance(source, PresetSource) else Scene(source)
        )
        return scene.with_baseline(self.baseline).reuse_cache_from(self)
