"""The unposed clustering to which the drag editor's requests refer."""

from collections.abc import Sequence
from functools import cached_property
from zlib import crc32

from wgk.analysis.guarantees import GuaranteeLevel, get_guarantee_level
from wgk.certification.report import Report
from wgk.core.clustering import Clustering
from wgk.core.embedding import compute_projection_axes
from wgk.motion.poses import Pose, apply_poses, make_pose
from wgk.plots.canvas.projection import Projection
from wgk.scenes.editing import ClusterEditor
from wgk.scenes.scene import Scene
from wgk.ui.features.move.baseline import BaselineComparison
from wgk.ui.features.move.edit_props import BaselineProps
from wgk.ui.features.move.operations import apply_operation
from wgk.ui.features.move.props import ClusterPose, PosedRequest
from wgk.ui.state.cache import Cache


class EditorContext:
    """An unposed clustering, and the derived values that stay constant while clusters move."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.clustering = scene.unposed_clustering
        # Edits in place keep the axes of the clustering before them, so the other clusters stay.
        self._base = ClusterEditor(scene).builder.base if self.clustering.dim else self.clustering
        axes = None if self._base is self.clustering else compute_projection_axes(self._base)[0]
        self.projection = Projection(self.clustering, axes=axes)
        self.baseline = BaselineComparison(scene.baseline.clustering) if scene.baseline else None
        self.steering_cache = Cache(max_size=2)  # The roadmaps of the latest constrained drags.

    @cached_property
    def initial_level(self) -> GuaranteeLevel:
        """The guarantee level before any cluster is moved or edited."""
        return get_guarantee_level(Report(self._base))

    @cached_property
    def base_id(self) -> int:
        """A fingerprint of the clustering before any edit in place."""
        base = self._base
        values = base.sizes if base.dim is None else base.centroids
        return crc32(values.tobytes() + repr(base.cost).encode())

    @cached_property
    def baseline_props(self) -> BaselineProps | None:
        """The ghost of the pinned scene, if there is one."""
        return self.baseline.build_props(self.projection) if self.baseline else None

    def parse_pose(self, pose: ClusterPose) -> Pose:
        """Validate one pose against the dimension of the data."""
        return make_pose(self.clustering, pose.offset, pose.rotation or 0.0)

    def parse_poses(self, poses: Sequence[ClusterPose]) -> dict[int, Pose]:
        """Validate `poses`, and return those that are not the identity, by cluster code."""
        return {
            code: self.parse_pose(pose)
            for code, pose in enumerate(poses[: self.clustering.k])
            if any(pose.offset) or pose.rotation
        }

    def resolve_request(self, request: PosedRequest) -> tuple[Clustering, int]:
        """Return the clustering after the request's poses and operation, and the selected code."""
        if request.operation:
            clustering = self.resolve_scene(request).clustering
        else:
            poses = self.parse_poses(request.poses)
            clustering = apply_poses(self.clustering, poses) if poses else self.clustering
        return clustering, min(request.cluster, clustering.k - 1)

    def resolve_scene(self, request: PosedRequest) -> Scene:
        """Return the scene after the request's poses and operation."""
        scene = self.scene.with_poses(self.parse_poses(request.poses))
        if request.operation:
            return apply_operation(scene, self.projection, request.operation)
        return scene
