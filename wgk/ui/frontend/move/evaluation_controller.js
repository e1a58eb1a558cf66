// Schedules the editor's requests: an evaluation for every move, and slower results when there is time.
import { prefersReducedMotion } from "../runtime/dom.js";
import { decodeArrays } from "../runtime/traces.js";

/** @import {Evaluation} from "../types.js" */

// Minimum intervals between requests during a drag.
const MIN_SEEDING_INTERVAL_MS = 70;
const MIN_PROFILE_INTERVAL_MS = 500;
// The seeding interval is at least this many times its latency, which leaves the server to evaluations.
const SEEDING_INTERVAL_FACTOR = 6;
// A constrained cluster that moved less than this has stopped sliding.
const MIN_SLIDE_PX = 0.05;
// A constrained cluster travels along its path at this speed, in at most one step per frame.
const SLIDE_PX_PER_MS = 1.8;
const FRAME_INTERVAL_MS = 16;
const DISCONNECTED_MESSAGE = "The server cannot be reached. Trying again…";

export class EvaluationController {
  /** Voronoi boundaries, the gap and the misassigned points. @type {import("../runtime/traces.js").Trace[]} */
  traces = [];
  /** Incremented by each change of the poses or the selection. */
  #version = 0;
  /** The version that the panel describes. */
  #renderedVersion = 0;
  #seedingRequestTime = 0;
  #seedingInterval = MIN_SEEDING_INTERVAL_MS;
  #seedingTimer = 0;
  #profileRequestTime = 0;
  #evaluationRequestTime = 0;
  #evaluationLatency = 0;
  #slideTimer = 0;
  #editor;

  /** @param {import("./drag_editor.js").default} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  get #isCurrent() {
    return this.#renderedVersion === this.#version && this.#editor.panel.state === "current";
  }

  /**
   * Show the evaluation that came with a rerun.
   * @param {Evaluation} evaluation
   * @param {boolean} havePosesChanged Whether the rerun also changed the poses.
   */
  update(evaluation, havePosesChanged) {
    if (!havePosesChanged && this.#isCurrent) return;
    this.#editor.rpc.cancel("evaluate_poses");
    this.#show(evaluation, ++this.#version);
    if (evaluation.cluster === this.#editor.selectedCode) this.requestIdleResults();
    else this.invalidate();
  }

  /** Record that the poses or the selection have changed, and request an evaluation. */
  invalidate() {
    this.#version++;
    if (this.#editor.rpc.isOpen) this.#editor.panel.markPending();
    else if (this.#editor.isInteracting) this.showError(DISCONNECTED_MESSAGE);
    this.requestEvaluation();
  }

  /** @param {boolean} isOpen */
  handleConnectionChange(isOpen) {
    if (!isOpen) {
      if (this.#renderedVersion !== this.#version) this.showError(DISCONNECTED_MESSAGE);
    } else if (this.#isCurrent) this.requestIdleResults();
    else this.requestEvaluation();
  }

  /** Evaluate the poses. During a constrained drag, the response also moves the cluster. */
  requestEvaluation() {
    const editor = this.#editor;
    const getSnapshot = () => ({ version: this.#version, drag: editor.drag, target: editor.drag?.target });
    let sent = getSnapshot();
    clearTimeout(this.#slideTimer);
    editor.rpc.request("evaluate_poses", {
      // An evaluation of earlier poses is still shown, or a continuous drag would never get one.
      getKey: () => editor.props.token,
      getParams: () => {
        sent = getSnapshot();
        this.#evaluationRequestTime = performance.now();
        return {
          ...editor.getRequestParams(),
          constraint: editor.props.constraint,
          target: sent.target,
          plane: editor.canvasView.camera.dragPlane,
          max_step_length: this.#getMaxStepLength(),
          includes_table: editor.panel.isTableVisible,
        };
      },
      onResponse: (response) => {
        const { drag, version, target } = sent;
        this.#evaluationLatency = performance.now() - this.#evaluationRequestTime;
        if ("error" in response) this.showError(response.expired ? DISCONNECTED_MESSAGE : response.error);
        else if (!response.path) this.#handleEvaluation(response, version);
        else if (drag && drag === editor.drag) {
          const distance = editor.followPath(response.path);
          this.#show(response, ++this.#version);
          if (distance > MIN_SLIDE_PX) this.#scheduleSlideStep();
          else if (drag.isReleased && target === drag.target) editor.commitDrag();
        }
      },
    });
  }

  /** Request the results that are too slow to follow a drag. */
  requestIdleResults() {
    if (!this.#isCurrent) return;
    const editor = this.#editor;
    this.#requestProfile();
    this.#requestSeeding();
    editor.rpc.request("check_optimality", {
      getKey: () => this.#version,
      getParams: () => editor.getRequestParams(),
      onResponse: (response) => editor.panel.showOptimality(response),
    });

    editor.panel.showDragPath(null);
    const { lastDrag } = editor.history;
    if (!lastDrag || editor.poses.length < 2) return;
    editor.rpc.request("drag_path", {
      getKey: () => this.#version,
      getParams: () => ({
        ...editor.getRequestParams(),
        cluster: lastDrag.cluster,
        path: lastDrag.path.map(({ offset }) => offset),
        constraint: editor.regionMap.constraint,
      }),
      onResponse: (response) => editor.panel.showDragPath(response),
    });
  }

  /** Replace the verdict with `message`, and end a drag that is waiting for one. @param {string} message */
  showError(message) {
    this.traces = [];
    this.#editor.panel.showError(message);
    if (this.#editor.drag?.isReleased) this.#editor.commitDrag();
  }

  /** Return how far a constrained cluster may move in one response, in scene units; null is no limit. */
  #getMaxStepLength() {
    if (!this.#editor.drag?.target || prefersReducedMotion()) return null;
    const duration = Math.max(FRAME_INTERVAL_MS, this.#evaluationLatency);
    return (SLIDE_PX_PER_MS * duration) / this.#editor.canvasView.camera.scale;
  }

  #scheduleSlideStep() {
    clearTimeout(this.#slideTimer);
    const delay = FRAME_INTERVAL_MS - this.#evaluationLatency;
    if (delay > 0) this.#slideTimer = setTimeout(() => this.requestEvaluation(), delay);
    else this.requestEvaluation();
  }

  /** @param {Evaluation} evaluation @param {number} version */
  #handleEvaluation(evaluation, version) {
    if (this.#isCurrent && version === this.#renderedVersion) {
      this.#editor.panel.showCriteria(evaluation);
      return;
    }
    this.#show(evaluation, version);
    if (!this.#editor.isInteracting) this.requestIdleResults();
  }

  /** @param {Evaluation} evaluation @param {number} version */
  #show(evaluation, version) {
    const { panel, canvasView, isInteracting } = this.#editor;
    if (evaluation.preview) this.#editor.showPreview(evaluation.preview);
    this.#renderedVersion = version;
    this.traces = decodeArrays(evaluation.traces);
    panel.showEvaluation(evaluation);
    canvasView.requestRender();
    if (!isInteracting) return;

    const now = performance.now();
    clearTimeout(this.#seedingTimer);
    if (now - this.#seedingRequestTime > this.#seedingInterval) this.#requestSeeding();
    else this.#seedingTimer = setTimeout(() => this.#requestSeeding(), this.#seedingInterval);
    const haveCurvesChanged = panel.charts.isStale || evaluation.preview;
    if (haveCurvesChanged && now - this.#profileRequestTime > MIN_PROFILE_INTERVAL_MS) this.#requestProfile();
  }

  #requestSeeding() {
    const editor = this.#editor;
    this.#seedingRequestTime = performance.now();
    editor.rpc.request("seeding_probability", {
      getKey: () => editor.props.token,
      getParams: () => editor.getRequestParams(),
      onResponse: (response) => {
        const latency = performance.now() - this.#seedingRequestTime;
        this.#seedingInterval = Math.max(MIN_SEEDING_INTERVAL_MS, SEEDING_INTERVAL_FACTOR * latency);
        editor.panel.charts.showSeeding("error" in response ? null : response);
      },
    });
  }

  #requestProfile() {
    const editor = this.#editor;
    if (editor.poses.length < 2) return;
    this.#profileRequestTime = performance.now();
    editor.rpc.request("distance_profile", {
      getKey: () => editor.props.token,
      getParams: () => editor.getRequestParams(),
      onResponse: (response) => {
        if (!("error" in response)) editor.panel.charts.showProfile(response);
      },
      retryIfSuperseded: false,
    });
  }
}
