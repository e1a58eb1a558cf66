// The frames of Move's GIFs. Each is the whole view: the canvas, the verdict and the charts.
import { listSweepValues } from "../runtime/gif_export.js";
import { waitForResponses } from "../runtime/rpc_client.js";
import { registerAnimation } from "../runtime/slide_export.js";
import { decodeArrays } from "../runtime/traces.js";
import { buildFrameContent, isMapValid, planMotion } from "./drag_animation.js";
import { PreviewFigure } from "./posed_figure.js";

/** @import {AnimationFrame} from "../runtime/slide_export.js" */
/** @import {EditOperation, Evaluation} from "../types.js" */
/** @import {SliderKind, ValueSlider} from "./cluster_inspector.js" */
/** @import {Keyframe} from "./drag_animation.js" */
/** @import DragEditor from "./drag_editor.js" */

/** @typedef {Keyframe & {operation?: EditOperation, title?: string}} GifKeyframe */

const DRAG_FRAME_DURATION_MS = 120;
const SLIDER_FRAME_DURATION_MS = 200;

/**
 * Offer a GIF of the drags, and one for each slider of the selected cluster, in the Save menus.
 * @param {DragEditor} editor
 * @returns A function that withdraws them.
 */
export function registerGifs(editor) {
  const unregisterCallbacks = [
    registerAnimation({
      root: editor.root,
      getName: () => planMotion(editor)?.name ?? "",
      frameDurationMs: DRAG_FRAME_DURATION_MS,
      generateFrames: () => generateFrames(editor, planMotion(editor)?.keyframes ?? []),
    }),
    ...Object.entries(editor.tools.sliders).map(([kind, slider]) =>
      registerAnimation({
        root: slider.root,
        getName: () => (slider.state?.is_disabled === false ? `${slider.label} sweep` : ""),
        frameDurationMs: SLIDER_FRAME_DURATION_MS,
        generateFrames: () =>
          generateFrames(editor, planSliderSweep(editor, /** @type {SliderKind} */ (kind), slider)),
      }),
    ),
  ];
  return () => {
    for (const unregister of unregisterCallbacks) unregister();
  };
}

/** @param {DragEditor} editor @param {SliderKind} kind @param {ValueSlider} slider @returns {GifKeyframe[]} */
function planSliderSweep({ poses, selectedCode: cluster, figure }, kind, { state, label }) {
  if (!state) return [];
  return listSweepValues(state.min, state.max, state.step).map((value) => ({
    poses,
    cluster,
    is_released: false,
    operation: { kind, cluster, value },
    title: `Cluster ${figure.clusters[cluster].name}, ${label}: ${Number(value.toPrecision(3))}`,
  }));
}

/**
 * Return the response for `keyframe`, or throw its error.
 * @template {"evaluate_poses" | "seeding_probability" | "distance_profile" | "check_optimality"} Name
 * @param {DragEditor} editor
 * @param {Name} endpoint
 * @param {GifKeyframe} keyframe
 * @returns {Promise<import("../types.js").Endpoints[Name]["response"]>}
 */
async function fetchResult({ rpc, props }, endpoint, { poses, cluster, operation }, fields = {}) {
  const params = { token: props.token, poses, cluster, operation, ...fields };
  const response = await rpc.fetchResponse(endpoint, params);
  if ("error" in response) throw new Error(response.error);
  return response;
}

/**
 * Fill the panel with the results of `keyframe`, as a drag through it would.
 * @param {DragEditor} editor
 * @param {GifKeyframe} keyframe
 * @param {Evaluation} evaluation
 */
async function showResults(editor, keyframe, evaluation) {
  const { panel } = editor;
  panel.showEvaluation(evaluation);
  if (keyframe.is_released) panel.showOptimality(await fetchResult(editor, "check_optimality", keyframe));
  if (panel.isTableVisible) return;
  panel.charts.showSeeding(await fetchResult(editor, "seeding_probability", keyframe));
  // As on screen, the curves stay while a drag keeps its nearest cluster.
  const needsCurves = panel.charts.isStale || keyframe.is_released || keyframe.operation;
  if (evaluation.nearest && needsCurves)
    await panel.charts.showProfile(await fetchResult(editor, "distance_profile", keyframe));
}

/** @param {DragEditor} editor @param {GifKeyframe[]} keyframes @returns {AsyncGenerator<AnimationFrame>} */
async function* generateFrames(editor, keyframes) {
  const { canvasView, panel, props, regionMap } = editor;
  const baselineTraces = decodeArrays(props.baseline?.traces ?? []);
  const frames = [];
  for (const keyframe of keyframes) {
    const fields = { includes_table: panel.isTableVisible };
    const evaluation = await fetchResult(editor, "evaluate_poses", keyframe, fields);
    const figure = evaluation.preview ? new PreviewFigure(evaluation.preview) : editor.figure;
    const poses = evaluation.preview?.poses ?? keyframe.poses;
    const content = buildFrameContent(figure, poses, keyframe.cluster, evaluation.traces, baselineTraces);
    frames.push({ keyframe, evaluation, content, bounds: figure.getBounds(poses, props.camera_padding) });
    yield { progress: 0, isPreparing: true };
  }
  // All frames share one camera and one map, whose labels avoid the whole path.
  const bounds = [...frames.flatMap((frame) => frame.bounds), ...(props.baseline?.bounds ?? [])];
  const hasMap = !keyframes[0]?.operation && isMapValid(editor, keyframes);
  const path = keyframes.map(({ poses }) => poses[editor.selectedCode]);
  const sharedContent = {
    getBounds: () => bounds,
    /** @param {import("../canvas/camera.js").Camera} camera */
    fetchSlideBackground: async (camera) => (hasMap ? regionMap.fetchTraces(camera, path) : []),
  };
  const text = hasMap ? {} : { title: "The clusters, and the gap between them", caption: props.caption };
  // The panel describes each frame in turn, and not the canvas on screen.
  panel.root.classList.add("wgk-recording");
  try {
    for (const [index, { keyframe, evaluation, content }] of frames.entries()) {
      await showResults(editor, keyframe, evaluation);
      yield {
        progress: (index + 1) / frames.length,
        // The scene's caption counts the points, which a slider can change.
        slide: keyframe.title ? { title: keyframe.title, caption: "" } : text,
        replacedPart: {
          root: canvasView.canvas,
          getFigure: (width, height) =>
            canvasView.exportFigure(width, height, { ...content, ...sharedContent }),
        },
      };
    }
  } finally {
    panel.charts.clear();
    editor.evaluation.invalidate();
    waitForResponses().then(() => panel.root.classList.remove("wgk-recording"));
  }
}
