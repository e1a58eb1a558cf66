// The keyframes of drags, and their export as an HTML animation. Python supplies each frame's verdict and overlays.
import { downloadAnimation } from "../canvas/animation_export.js";
import { addScaled } from "../canvas/camera.js";
import { projectTraces } from "../canvas/projection.js";
import { decodeArrays } from "../runtime/traces.js";
import { buildLabelTraces } from "./overlays.js";
import { arePosesEqual, haveEqualRotations } from "./poses.js";

/** @import {Camera} from "../canvas/camera.js" */
/** @import DragEditor from "./drag_editor.js" */
/** @import {PosedFigure} from "./posed_figure.js" */
/** @import {Pose} from "./poses.js" */
/** @typedef {{poses: Pose[], cluster: number, is_released: boolean}} Keyframe */

const HTML_KEYFRAME_COUNT = 60;
const GIF_KEYFRAME_COUNT = 30; // Twelve drags round this up to at most 49 frames.
const APPROACH_FRACTION = 0.85; // Of the distance to the nearest centroid.

/** @param {DragEditor} editor */
export function exportDragAnimation(editor) {
  const { camera } = editor.canvasView;
  const keyframes = editor.history.getKeyframes(HTML_KEYFRAME_COUNT);
  editor.rpc.request("drag_animation", {
    getKey: () => editor.props.token,
    getParams: () => ({ token: editor.props.token, keyframes }),
    onResponse: (response) => {
      if ("error" in response) return editor.evaluation.showError(response.error);
      const mapTraces = isMapValid(editor, keyframes) ? editor.regionMap.traces : [];
      const frames = keyframes.map(({ poses, cluster }, index) => {
        const { title, traces } = response.frames[index];
        const content = buildFrameContent(editor.figure, poses, cluster, traces);
        const sceneTraces = projectTraces(
          [...mapTraces, ...content.getTraces()],
          camera,
          content.getPlacement,
        );
        return { title, traces: [...sceneTraces, ...content.getSlideLabels(camera)] };
      });
      downloadAnimation(frames, camera, response.layout);
    },
  });
}

/**
 * Choose the motion of a GIF: the drags of this tab or, because a link holds no path, a straight line.
 * @param {DragEditor} editor
 * @returns {{name: string, keyframes: Keyframe[]} | null}
 */
export function planMotion({ history, poses, figure, selectedCode, panel }) {
  if (history.lastDrag) return { name: "Your drags", keyframes: history.getKeyframes(GIF_KEYFRAME_COUNT) };
  /** @param {(progress: number) => Pose[]} getPoses */
  const sampleKeyframes = (getPoses) =>
    Array.from({ length: GIF_KEYFRAME_COUNT + 1 }, (_, index) => ({
      poses: getPoses(index / GIF_KEYFRAME_COUNT),
      cluster: selectedCode,
      is_released: index % GIF_KEYFRAME_COUNT === 0,
    }));
  if (poses.some(({ offset }) => offset.some(Boolean))) {
    const keyframes = sampleKeyframes((progress) =>
      poses.map((pose) => ({ ...pose, offset: pose.offset.map((value) => progress * value) })),
    );
    return { name: "The move to here", keyframes };
  }
  const { neighborCode } = panel.charts;
  if (neighborCode === null || !poses.length) return null;
  const centroids = figure.getCentroids(poses);
  const direction = figure.toDataOffset(addScaled(centroids[neighborCode], centroids[selectedCode], -1));
  const pose = poses[selectedCode];
  const keyframes = sampleKeyframes((progress) =>
    poses.with(selectedCode, {
      ...pose,
      offset: addScaled(pose.offset, direction, APPROACH_FRACTION * progress),
    }),
  );
  return { name: "Toward the nearest cluster", keyframes };
}

/**
 * Return whether the keyframes translate the selected cluster and change nothing else.
 * @param {DragEditor} editor
 * @param {Keyframe[]} keyframes
 */
export function isMapValid(editor, keyframes) {
  return keyframes.every(
    ({ cluster, poses }) =>
      cluster === editor.selectedCode &&
      haveEqualRotations(poses[cluster], editor.poses[cluster]) &&
      arePosesEqual(poses.with(cluster, editor.poses[cluster]), editor.poses),
  );
}

/**
 * Return what the canvas shows in one frame, as methods of a `CanvasDelegate`.
 * @param {PosedFigure} figure
 * @param {Pose[]} poses
 * @param {number} selectedCode
 * @param {any[]} overlayTraces With their arrays still encoded.
 * @param {import("../runtime/traces.js").Trace[]} [baselineTraces]
 */
export function buildFrameContent(figure, poses, selectedCode, overlayTraces, baselineTraces = []) {
  return {
    getTraces: () => [...baselineTraces, ...figure.getTraces(poses), ...decodeArrays(overlayTraces)],
    getPlacement: (/** @type {number} */ code) => figure.getPlacement(code, poses),
    getSlideLabels: (/** @type {Camera} */ camera) =>
      buildLabelTraces(figure.clusters, figure.getCentroids(poses), selectedCode, camera),
  };
}
