// The editor in which clusters are dragged. It owns the poses and the selection, and renders a pose
// at once. Python evaluates each pose, and a release commits the drag as one edit.
import { addScaled } from "../canvas/camera.js";
import { CanvasView } from "../canvas/canvas_view.js";
import { Handles } from "../canvas/handles.js";
import { createButton, createElement } from "../runtime/dom.js";
import { EventQueue } from "../runtime/event_queue.js";
import { RpcClient } from "../runtime/rpc_client.js";
import { decodeArrays } from "../runtime/traces.js";
import { browserParams } from "../runtime/url_sync.js";
import { ClusterTools } from "./cluster_tools.js";
import { exportDragAnimation } from "./drag_animation.js";
import { DragHistory } from "./drag_history.js";
import { EvaluationController } from "./evaluation_controller.js";
import { registerGifs } from "./gif_frames.js";
import { buildLabelTraces, buildTrailTraces } from "./overlays.js";
import { findNearestPoint } from "./picking.js";
import { PosedFigure, PreviewFigure } from "./posed_figure.js";
import { arePosesEqual, haveEqualOffsets, haveEqualRotations, multiplyRow } from "./poses.js";
import { RegionMap } from "./region_map.js";
import { ResultsPanel } from "./results_panel.js";
import { RotationHandle } from "./rotation_handle.js";

/** @import {ClusterHandle, DragEditorProps, EditorGeometry, MountInfo} from "../types.js" */
/** @import {Drag} from "./drag_history.js" */
/** @import {Pose} from "./poses.js" */

/**
 * A drag in progress. Under a constraint, `target` is the pose that the pointer requests, and the
 * cluster can still be sliding toward it after `isReleased` is set.
 * @typedef {Drag & {target: Pose | null, isReleased: boolean}} ActiveDrag
 */

export default class DragEditor {
  /** The pose of each cluster, by code. @type {Pose[]} */
  poses = [];
  selectedCode = 0;
  /** @type {ActiveDrag | null} */
  drag = null;
  history = new DragHistory();
  /** @type {RegionMap} */
  regionMap = new RegionMap(this);
  /** @type {EvaluationController} */
  evaluation = new EvaluationController(this);
  #hasUpdated = false;
  /** @type {import("../runtime/traces.js").Trace[]} */
  #baselineTraces = [];
  #handles;
  #rotationHandle;
  #unregisterGifs;
  #liftButton = createButton("Lift", "Drag clusters up and down, not along the ground plane", () =>
    this.#toggleLift(),
  );
  #animationButton = createButton("Animation", "Animation of your drags, as one HTML file", () => {
    this.canvasView.saveMenu.menu.open = false;
    exportDragAnimation(this);
  });

  /**
   * @param {HTMLElement} parent
   * @param {string} key
   * @param {(event: object) => void} sendEvent
   * @param {DragEditorProps} props
   */
  constructor(parent, key, sendEvent, props) {
    this.props = props;
    this.figure = new PosedFigure(props);
    /** @type {EventQueue} */
    this.events = new EventQueue(sendEvent, () => ({ token: this.props.token }));
    this.root = parent.appendChild(createElement("div", { class: "wgk-editor" }));
    /** @type {CanvasView} */
    this.canvasView = this.#createCanvasView(key);
    /** @type {ResultsPanel} */
    this.panel = new ResultsPanel(this.root, props.criterion_groups, {
      onSelectCriterion: (name) => this.regionMap.setConstraint(name),
      onAdopt: () => this.events.enqueue({ action: "adopt_improvement" }),
      onTableNeeded: () => this.evaluation.requestEvaluation(),
      getSceneCaption: () => this.props.caption,
    });
    this.#handles = new Handles(this.canvasView, "cluster", {
      onDragStart: (code) => this.#startDrag(code),
      onDrag: (_, shift) => this.#translate(shift),
      onDragEnd: () => {
        this.#releaseDrag();
        this.tools.open();
      },
      onActivate: (code) => {
        this.selectCluster(code);
        this.tools.open();
      },
      chooseHandle: (codes, x, y) => findNearestPoint(this.canvasView.renderedTraces, codes, x, y).cluster,
    });
    this.#setLift(browserParams.get("lift") === "1");
    this.#rotationHandle = new RotationHandle(this.canvasView, {
      onDragStart: (code) => this.#startDrag(code ?? this.selectedCode),
      onRotate: (matrix) => this.#rotate(matrix),
      onDragEnd: () => this.#releaseDrag(),
    });
    /** @type {ClusterTools} */
    this.tools = new ClusterTools(this);
    this.#unregisterGifs = registerGifs(this);
    /** @type {RpcClient} */
    this.rpc = new RpcClient({
      onConnectionChange: (isOpen) => {
        this.evaluation.handleConnectionChange(isOpen);
        if (isOpen) this.regionMap.requestMap();
      },
    });
  }

  /** Whether the wheel alone zooms the canvas. */
  get zoomsWithoutCtrl() {
    return true;
  }

  /** Whether a drag or an edit is in progress. */
  get isInteracting() {
    return Boolean(this.drag || this.tools.operation);
  }

  /** @param {DragEditorProps & MountInfo} props */
  update(props) {
    const isNewScene = !this.#hasUpdated || props.token !== this.props.token;
    // An edit in place, or its Undo, keeps the camera, the selection and the open controls.
    const isEdit = isNewScene && this.#hasUpdated && props.base_id === this.props.base_id;
    const previousClusters = this.props.clusters;
    const hasCriterionChanged = props.criterion !== this.props.criterion;
    const { meta } = props.figure.layout;
    this.props = props;
    this.panel.setVisiblePanels(props.panels);
    if ((isNewScene && !isEdit) || hasCriterionChanged)
      this.panel.openTab(props.criterion || !props.poses.length ? "criteria" : "charts");
    this.#liftButton.hidden = meta.dim !== 3;
    const hasPreviewEnded = this.tools.acknowledge(this.events.acknowledge(props.acknowledged_event_ids));
    if (isEdit) this.#loadEdit(previousClusters);
    else if (isNewScene) this.#loadScene();
    if (isNewScene || hasPreviewEnded) this.#showFigure(new PosedFigure(props));
    if (isNewScene) this.#baselineTraces = decodeArrays(props.baseline?.traces ?? []);
    this.#hasUpdated = true;

    // The props lag behind a drag that is in progress or not yet acknowledged.
    const isIdle = !this.isInteracting && !this.events.pending;
    const previousPoses = isNewScene ? props.poses : this.poses;
    const havePosesChanged =
      isNewScene || hasPreviewEnded || (isIdle && !arePosesEqual(this.poses, props.poses));
    if (havePosesChanged) {
      this.poses = structuredClone(props.poses);
      // An edit can be acknowledged during the drag that follows it.
      if (this.drag) this.poses[this.drag.cluster] = this.drag.path[this.drag.path.length - 1];
      this.canvasView.tween.start(this.canvasView.renderedTraces);
      this.history.synchronize(meta.frame, this.poses);
    }
    this.canvasView.setFigureMeta(meta, "keep");
    if (havePosesChanged) {
      if (isEdit) this.#keepEditInView(previousClusters);
      else if (!hasPreviewEnded) this.#keepClustersInView(previousPoses);
      // A link without a camera is fitted to its poses, whereas this camera was fitted to earlier ones.
      if ((isEdit || !isNewScene) && this.canvasView.isInitialized) this.canvasView.saveCameraToUrl();
      this.regionMap.invalidate();
    }
    this.regionMap.update(props);
    if (isIdle) this.evaluation.update(props.evaluation, havePosesChanged);
    else if (havePosesChanged) this.evaluation.invalidate();
    this.tools.render();
    this.#animationButton.disabled = !this.history.lastDrag;
  }

  /** Return the fields of a `PosedRequest`. */
  getRequestParams() {
    const { operation } = this.tools;
    return { token: this.props.token, poses: this.poses, cluster: this.selectedCode, operation };
  }

  /** Draw the clusters of an edit in progress. @param {EditorGeometry} geometry */
  showPreview(geometry) {
    if (!this.tools.operation) return;
    this.canvasView.tween.stop();
    this.#showFigure(new PreviewFigure(geometry));
  }

  focusSelectedCluster() {
    this.#handles.items[this.selectedCode]?.button.focus({ preventScroll: true });
  }

  /** Move the dragged cluster through `path`, and return its displacement in pixels. @param {Pose[]} path */
  followPath(path) {
    const code = this.selectedCode;
    const [[startX, startY], [endX, endY]] = [this.poses[code], path[path.length - 1]].map((pose) =>
      this.canvasView.camera.toScreen(this.figure.getCentroid(code, pose)),
    );
    this.drag?.path.push(...path);
    this.poses[code] = path[path.length - 1];
    return Math.hypot(endX - startX, endY - startY);
  }

  /** End the drag, and send it to Streamlit as one edit if it changed the poses. */
  commitDrag() {
    const { drag } = this;
    this.drag = null;
    if (drag && !arePosesEqual(drag.startPoses, this.poses)) {
      // The poses include every earlier drag, so they may replace one that is pending, but not an edit.
      const event = { action: "commit_poses", poses: [...this.poses] };
      if (this.events.events.every(({ action }) => action === event.action)) this.events.post(event);
      else this.events.enqueue(event);
      this.history.add(drag);
      this.#animationButton.disabled = false;
      this.#keepClustersInView(drag.startPoses);
      this.canvasView.saveCameraToUrl();
      this.regionMap.handleDragEnd(!haveEqualRotations(drag.path[0], this.poses[drag.cluster]));
    }
    this.canvasView.requestRender();
    this.evaluation.requestIdleResults();
  }

  dispose() {
    this.#unregisterGifs();
    for (const part of [this.events, this.rpc, this.panel, this.canvasView]) part.dispose();
  }

  /** @param {string} key */
  #createCanvasView(key) {
    const canvasView = new CanvasView(
      this.root,
      key,
      {
        getTraces: () => [
          ...this.#baselineTraces,
          ...this.#getTrailTraces(),
          ...this.figure.getTraces(this.poses),
          ...this.evaluation.traces.filter(
            (trace) => this.props.show_map || trace.meta?.role !== "closest_pair",
          ),
          ...this.tools.traces,
        ],
        getBackgroundTraces: () => this.regionMap.traces,
        fetchSlideBackground: (camera) => this.regionMap.fetchTraces(camera),
        getPlacement: (code) => this.figure.getPlacement(code, this.poses),
        getBounds: () => [
          ...this.figure.getBounds(this.poses, this.props.camera_padding),
          ...(this.props.baseline?.bounds ?? []),
        ],
        getSlideText: () => this.#getSlideText(),
        getSlideLabels: (camera) =>
          buildLabelTraces(
            this.figure.clusters,
            this.figure.getCentroids(this.poses),
            this.selectedCode,
            camera,
          ),
        onRender: () => this.#positionHandles(),
        onCameraChange: () => this.regionMap.handleCameraChange(),
      },
      this.zoomsWithoutCtrl,
    );
    canvasView.root.append(this.regionMap.root);
    canvasView.toolbar.prepend(this.#liftButton);
    const { body } = canvasView.saveMenu;
    body.insertBefore(createElement("div", {}, this.#animationButton), body.lastChild);
    return canvasView;
  }

  /** Reset everything that belongs to the previous unposed clustering. */
  #loadScene() {
    const { clusters, initial_cluster: initialCode } = this.props;
    this.drag = null;
    this.tools.reset();
    this.events.clear();
    if (this.#hasUpdated) browserParams.set("cluster", null);
    const urlCode = parseInt(browserParams.get("cluster") ?? "", 10);
    this.selectedCode = urlCode in clusters ? urlCode : initialCode;
    this.panel.charts.clear();
  }

  /** Select the cluster that an edit added, or else keep the selection. @param {ClusterHandle[]} previousClusters */
  #loadEdit(previousClusters) {
    const { clusters, figure } = this.props;
    const names = clusters.map(({ name }) => name);
    const previousNames = previousClusters.map(({ name }) => name);
    const addedName = names.findLast((name) => !previousNames.includes(name));
    const code = names.indexOf(addedName ?? previousNames[this.selectedCode]);
    this.selectedCode = code < 0 ? Math.max(Math.min(this.selectedCode, names.length - 1), 0) : code;
    browserParams.set("cluster", String(this.selectedCode));
    if (names.length !== previousNames.length) this.drag = null;
    this.canvasView.cameraFrameId = figure.layout.meta.frame;
  }

  /** @param {PosedFigure} figure */
  #showFigure(figure) {
    this.figure = figure;
    this.#handles.setHandles(figure.clusters);
    this.#handles.select(this.selectedCode);
  }

  /** Fit the camera if an edit has taken the selected cluster out of view. @param {ClusterHandle[]} previousClusters */
  #keepEditInView(previousClusters) {
    const { canvasView, selectedCode: code } = this;
    const cluster = this.figure.clusters[code];
    if (!cluster || !canvasView.isInitialized) return;
    const centroid = this.figure.getCentroid(code, this.poses[code]);
    const isVisible = (/** @type {ClusterHandle} */ { radius }) =>
      canvasView.camera.containsBall([...centroid, radius]);
    const previous = previousClusters.find(({ name }) => name === cluster.name);
    if (!isVisible(cluster) && (!previous || isVisible(previous))) canvasView.fitCamera();
  }

  #positionHandles() {
    this.#handles.setPositions(this.figure.getCentroids(this.poses));
    const selectedBall = this.#handles.items[this.selectedCode];
    this.#rotationHandle.setPosition(this.props.is_rotatable ? selectedBall : undefined);
    this.tools.updatePositions(selectedBall);
  }

  #getTrailTraces() {
    const drag = this.drag ?? this.history.lastDrag;
    if (!drag) return [];
    const centroids = drag.path.map((pose) => this.figure.getCentroid(drag.cluster, pose));
    return buildTrailTraces(this.figure.clusters[drag.cluster], centroids);
  }

  #getSlideText() {
    const name = this.figure.clusters[this.selectedCode]?.name;
    const hasMap = name && this.regionMap.traces.length;
    const { baseline, figure } = this.props;
    const caption = baseline ? `${baseline.caption} After: ${this.props.caption}` : this.props.caption;
    const title = hasMap
      ? `${this.regionMap.title} for cluster ${name}`
      : "The clusters, and the gap between them";
    return {
      title: baseline ? "Before and after" : title,
      caption: `${this.regionMap.caption.textContent} ${caption} ${figure.layout.meta.note}`,
      verdict: this.panel.headline.getText().join(". "),
    };
  }

  /**
   * Fit the camera unless it shows every centroid, and the whole of each translated cluster.
   * @param {Pose[]} previousPoses
   */
  #keepClustersInView(previousPoses) {
    const { canvasView, figure, poses } = this;
    if (!canvasView.isInitialized) return;
    const translatedBalls = figure
      .getBounds(poses, 1)
      .filter((_, code) => code < poses.length && !haveEqualOffsets(previousPoses[code], poses[code]));
    const balls = [...figure.getCentroids(poses), ...translatedBalls];
    if (balls.every((ball) => canvasView.camera.containsBall(ball))) return;
    canvasView.tween.start(canvasView.renderedTraces);
    canvasView.fitCamera();
  }

  /** @param {number} code */
  selectCluster(code) {
    if (code === this.selectedCode) return;
    this.selectedCode = code;
    browserParams.set("cluster", code === this.props.initial_cluster ? null : String(code));
    this.#handles.select(code);
    this.tools.render();
    this.regionMap.invalidate();
    this.evaluation.invalidate();
  }

  /** @param {boolean} isLifting */
  #setLift(isLifting) {
    this.canvasView.camera.dragsVertically = isLifting;
    this.#liftButton.setAttribute("aria-pressed", String(isLifting));
  }

  #toggleLift() {
    const isLifting = !this.canvasView.camera.dragsVertically;
    this.#setLift(isLifting);
    browserParams.set("lift", isLifting ? "1" : null);
    this.regionMap.invalidate();
  }

  /** @param {number} code */
  #startDrag(code) {
    if (this.drag) this.commitDrag();
    this.drag = {
      cluster: code,
      startPoses: [...this.poses],
      path: [this.poses[code]],
      target: null,
      isReleased: false,
    };
    this.selectCluster(code);
  }

  /** @param {number[]} shift The translation since the drag started, in figure coordinates. */
  #translate(shift) {
    if (!this.drag) return;
    const [{ offset, rotation }] = this.drag.path;
    this.#requestPose(this.drag, { offset: addScaled(offset, this.figure.toDataOffset(shift)), rotation });
  }

  /** @param {number[][]} matrix The rotation since the drag started. */
  #rotate(matrix) {
    if (!this.drag) return;
    const [{ offset, rotation }] = this.drag.path;
    const combined = rotation ? matrix.map((row) => multiplyRow(row, rotation)) : matrix;
    this.#requestPose(this.drag, { offset, rotation: combined });
  }

  /**
   * Apply `pose` at once or, under a constraint, ask Python how far toward it the cluster may go.
   * @param {ActiveDrag} drag
   * @param {Pose} pose
   */
  #requestPose(drag, pose) {
    if (this.props.constraint !== null) {
      drag.target = pose;
      this.evaluation.requestEvaluation();
      return;
    }
    this.followPath([pose]);
    this.canvasView.requestRender();
    this.evaluation.invalidate();
  }

  #releaseDrag() {
    if (!this.drag) return;
    this.drag.isReleased = true;
    // A constrained cluster may still be sliding, so its last evaluation commits the drag.
    if (this.drag.target && this.rpc.isOpen) this.evaluation.requestEvaluation();
    else this.commitDrag();
  }
}
