// The map behind the clusters. Python samples it on the plane of the drag, for the current camera.
import { createButton, createElement, getTextScale, setText } from "../runtime/dom.js";
import { decodeArrays } from "../runtime/traces.js";
import { browserParams } from "../runtime/url_sync.js";

/** @import {Camera} from "../canvas/camera.js" */
/** @import {DragEditorProps} from "../types.js" */
/** @import {Pose} from "./poses.js" */

/** A criterion's name, a gap between the balls, or null for the guarantee levels.
 * @typedef {string | number | null} MapConstraint */

const CAMERA_DEBOUNCE_MS = 90;
// The approximate half size of a region's label.
const LABEL_HALF_WIDTH_PX = 65;
const LABEL_HALF_HEIGHT_PX = 20;
const SLIDE_TEXT_SCALE = 0.85; // A slide's canvas is smaller than a laptop's.
// The value of the URL parameter `zone` that selects the guarantee levels.
const GUARANTEES_PARAM = "map";
const RESET_LABEL = "Back to the map of guarantees";

export class RegionMap {
  /** @type {import("../runtime/traces.js").Trace[]} */
  traces = [];
  /** @type {MapConstraint} */
  constraint = null;
  caption = createElement("span");
  #resetButton = createButton(RESET_LABEL, RESET_LABEL, () => this.setConstraint(null));
  root = createElement("p", { class: "wgk-note wgk-map-caption" }, this.caption, " ", this.#resetButton);
  /** The constraint in the props; undefined before the first update. @type {MapConstraint | undefined} */
  #defaultConstraint = undefined;
  /** Incremented by each change that makes the traces obsolete. */
  #version = 0;
  #debounceTimer = 0;
  /** The latest result of `fetchTraces`, which the frames of a GIF share. */
  #slideMap = { key: "", traces: this.traces };
  #editor;

  /** @param {import("./drag_editor.js").default} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#resetButton.className = "wgk-link-button";
  }

  get title() {
    if (this.constraint === null) return "The map of guarantees";
    return typeof this.constraint === "string" ? "The map of one criterion" : "The map of the kept gap";
  }

  /**
   * Show the constraint of Keep the gap or of a lesson. On the first update, the URL overrides it.
   * @param {DragEditorProps} props
   */
  update({ constraint, criterion, evaluation, poses, show_map: showMap }) {
    const isHidden = !showMap || poses.length < 2;
    if (isHidden !== this.root.hidden) {
      this.root.hidden = isHidden;
      if (this.#defaultConstraint !== undefined) this.invalidate();
    }
    const defaultConstraint = constraint ?? criterion;
    if (defaultConstraint === this.#defaultConstraint) return;
    const urlValue = this.#defaultConstraint === undefined ? browserParams.get("zone") : null;
    this.#defaultConstraint = defaultConstraint;
    if (urlValue === GUARANTEES_PARAM) this.setConstraint(null);
    else if (urlValue && Object.hasOwn(evaluation.criterion_states, urlValue)) this.setConstraint(urlValue);
    else this.setConstraint(defaultConstraint);
  }

  /** @param {MapConstraint} constraint */
  setConstraint(constraint) {
    this.constraint = constraint;
    const isDefault = constraint === this.#defaultConstraint;
    browserParams.set("zone", isDefault ? null : String(constraint ?? GUARANTEES_PARAM));
    this.#resetButton.hidden = constraint === null;
    this.#editor.panel.criteriaTable.select(typeof constraint === "string" ? constraint : null);
    this.invalidate();
  }

  /** Clear the map and request a new one. Translating the selected cluster does not need this. */
  invalidate() {
    this.clear();
    this.requestMap();
  }

  clear() {
    this.#version++;
    this.traces = [];
    delete this.root.dataset.drawn;
    setText(this.caption, "");
    this.#editor.canvasView.requestRender();
  }

  /** Refresh the map if a drag has changed it, or has ended on a label. @param {boolean} hasRotated */
  handleDragEnd(hasRotated) {
    if (hasRotated || this.#isLabelCovered()) this.requestMap();
  }

  handleCameraChange() {
    clearTimeout(this.#debounceTimer);
    if (this.traces.length) this.#debounceTimer = setTimeout(() => this.requestMap(), CAMERA_DEBOUNCE_MS);
    else this.requestMap();
  }

  requestMap() {
    const editor = this.#editor;
    if (!editor.canvasView.isInitialized || editor.poses.length < 2 || this.root.hidden) return;
    editor.rpc.request("region_map", {
      getKey: () => this.#version,
      getParams: () => this.#getRequestParams(),
      onResponse: (response) => {
        const hasFailed = "error" in response;
        this.traces = hasFailed ? [] : decodeArrays(response.traces);
        this.root.dataset.drawn = String(this.traces.length);
        setText(this.caption, hasFailed ? `No map. ${response.error}` : response.caption);
        editor.canvasView.requestRender();
      },
    });
  }

  /**
   * Return the map on screen, sampled and labelled for the `camera` of a slide.
   * @param {Camera} camera
   * @param {Pose[]} [path] Further poses of the selected cluster, which the labels avoid.
   */
  async fetchTraces(camera, path = []) {
    if (!this.traces.length) return [];
    const params = { ...this.#getRequestParams(camera, path), text_scale: SLIDE_TEXT_SCALE };
    const key = JSON.stringify(params);
    if (key !== this.#slideMap.key) {
      const response = await this.#editor.rpc.fetchResponse("region_map", params);
      if ("error" in response) return this.traces;
      this.#slideMap = { key, traces: decodeArrays(response.traces) };
    }
    return this.#slideMap.traces;
  }

  /** @param {Camera} [camera] @param {Pose[]} [path] */
  #getRequestParams(camera = this.#editor.canvasView.camera, path = []) {
    const discs = this.#getClusterDiscs(camera, path);
    const [x, y] = discs[this.#editor.selectedCode];
    return {
      ...this.#editor.getRequestParams(),
      constraint: this.constraint,
      origin: camera.toDragOffset(-x, -y),
      basis: [camera.toDragOffset(1, 0), camera.toDragOffset(0, 1)],
      size: [camera.width, camera.height],
      cluster_discs: discs,
      text_scale: getTextScale(),
    };
  }

  /**
   * Return [x, y, radius] in pixels for each cluster, and then for the selected one at each pose of `path`.
   * @param {Camera} camera
   * @param {Pose[]} [path]
   */
  #getClusterDiscs(camera, path = []) {
    const { figure, poses, selectedCode } = this.#editor;
    /** @param {number} code @param {Pose} pose */
    const getDisc = (code, pose) => [
      ...camera.toScreen(figure.getCentroid(code, pose)),
      figure.clusters[code].radius * camera.scale,
    ];
    return [
      ...poses.map((pose, code) => getDisc(code, pose)),
      ...path.map((pose) => getDisc(selectedCode, pose)),
    ];
  }

  /** Return whether the selected cluster overlaps a region's label. */
  #isLabelCovered() {
    const { camera } = this.#editor.canvasView;
    const [x, y, radius] = this.#getClusterDiscs(camera)[this.#editor.selectedCode];
    const textScale = getTextScale();
    return this.traces.some((trace) => {
      if (trace.mode !== "text") return false;
      const [labelX, labelY] = camera.toScreen([trace.x[0], trace.y[0], trace.z?.[0] ?? 0]);
      return (
        Math.abs(labelX - x) < radius + LABEL_HALF_WIDTH_PX * textScale &&
        Math.abs(labelY - y) < radius + LABEL_HALF_HEIGHT_PX * textScale
      );
    });
  }
}
