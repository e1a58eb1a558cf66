// A canvas that renders traces through a camera, which the pointer and keyboard pan, orbit and zoom.
import { createButton, createElement, onArrowKeys, onDrag, setText } from "../runtime/dom.js";
import { createSaveMenu, registerSlidePart } from "../runtime/slide_export.js";
import { onThemeChange } from "../runtime/theme.js";
import { escapePlotlyText } from "../runtime/traces.js";
import { browserParams } from "../runtime/url_sync.js";
import { createAxisTraces } from "./axes.js";
import { BackgroundLayer } from "./background_layer.js";
import { Camera } from "./camera.js";
import { projectTraces } from "./projection.js";
import { getLegendGlyph, parsePlotlyText, renderTrace } from "./renderer.js";
import { Tween } from "./tween.js";

/** @import {Gesture} from "../runtime/dom.js" */
/** @import {SlideText} from "../runtime/slide_export.js" */
/** @import {Trace} from "../runtime/traces.js" */
/** @import {Placement} from "./projection.js" */

/**
 * @typedef {object} CanvasDelegate The owner of a canvas view, which supplies its content.
 * @property {() => Trace[]} getTraces
 * @property {() => Trace[]} [getBackgroundTraces] Cached for as long as it returns the same array.
 * @property {(camera: Camera) => Promise<Trace[]>} [fetchSlideBackground] Replaces the background in exports.
 * @property {() => number[][]} getBounds The balls that `fitCamera` makes visible.
 * @property {() => SlideText} getSlideText
 * @property {(code: number) => Placement | undefined} [getPlacement] How a cluster has been moved.
 * @property {(camera: Camera) => Trace[]} [getSlideLabels] Projected traces that replace handles in exports.
 * @property {() => void} [onRender]
 * @property {() => void} [onCameraChange]
 */

const ZOOM_BUTTON_FACTOR = 1.3;
const WHEEL_DELTA_PER_E_FOLD = 600;
const REFIT_THRESHOLD = 40; // Pixels. A smaller resize keeps the camera, so that the view stays steady.
const MAX_LEGEND_ENTRIES = 16; // The 12 clusters that Generate offers, and the overlays.
const CROP_ZOOM_STEP = 1.02;
const NARROW_EXPORT_WIDTH = 480; // Pixels. In a narrower export, the legend wraps and needs more height.
const WRAPPED_LEGEND_HEIGHT = 26; // Pixels.
const MIN_LABEL_SCALE = 0.75; // Keeps exported labels legible.

export class CanvasView {
  camera = new Camera();
  canvas = createElement("canvas", { tabindex: "0", role: "img" });
  title = createElement("div", { class: "wgk-title" });
  legend = createElement("div", { class: "wgk-legend" });
  note = createElement("p", { class: "wgk-note" });
  /** Handles a drag on the background instead of the camera. @type {((x: number, y: number) => Gesture) | null} */
  pointerTool = null;
  tween = new Tween();
  /** The figure's `layout.meta`. @type {any} */
  meta = { dim: 2 };
  /** @type {Trace[]} */
  renderedTraces = [];
  cameraFrameId = 0; // The `meta.frame` of the points that the camera was set for.
  isInitialized = false; // Whether the camera has been fitted or restored.
  isTitleExported = true;
  #isCameraUserSet = false;
  #isRenderRequested = false;
  #backgroundLayer = new BackgroundLayer();
  #context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  #resizeObserver = new ResizeObserver(() => this.#resize());
  #fontFamily = "";
  #legendKey = "";
  #delegate;
  #urlParameter;
  #unsubscribers;

  /**
   * @param {HTMLElement} parent
   * @param {string} key Names the camera's URL parameter.
   * @param {CanvasDelegate} delegate
   * @param {boolean} zoomsWithoutCtrl Whether the wheel alone zooms, instead of scrolling the page.
   */
  constructor(parent, key, delegate, zoomsWithoutCtrl = false) {
    this.#delegate = delegate;
    this.#urlParameter = key === "board" ? "camera" : `camera-${key}`;
    const slidePart = { root: this.canvas, isCanvas: true, getFigure: this.exportFigure.bind(this) };
    this.saveMenu = createSaveMenu(slidePart, delegate.getSlideText);
    this.toolbar = createElement(
      "div",
      { class: "wgk-toolbar" },
      createButton("+", "Zoom in", () => this.moveCamera(() => this.camera.zoom(ZOOM_BUTTON_FACTOR))),
      createButton("−", "Zoom out", () => this.moveCamera(() => this.camera.zoom(1 / ZOOM_BUTTON_FACTOR))),
      createButton("Fit", "Fit all clusters in view", () => this.fitCamera()),
      this.saveMenu.menu,
    );
    this.viewport = createElement("div", { class: "wgk-viewport" });
    this.viewport.append(this.canvas, this.title, this.legend, this.toolbar);
    this.root = createElement("div", { class: "wgk-canvas-view" }, this.viewport, this.note);
    parent.append(this.root);
    this.#addInputListeners(zoomsWithoutCtrl);
    this.#resizeObserver.observe(this.viewport);
    this.#unsubscribers = [onThemeChange(() => this.#resize()), registerSlidePart(slidePart)];
  }

  /**
   * Apply a figure's `layout.meta`. If its points differ from the camera's, refit with a tween.
   * @param {any} meta
   * @param {"keep" | "refit" | "follow"} cameraMode "refit" also refits for the same points, unless the
   *   user has set the camera. "follow" is for live previews: it refits only to keep all points visible.
   */
  setFigureMeta(meta, cameraMode) {
    const hasNewDim = this.meta.dim !== meta.dim;
    this.meta = meta;
    this.camera.dim = meta.dim;
    this.root.dataset.dim = meta.dim;
    this.root.classList.toggle("wgk-has-axes", Boolean(meta.axes));
    setText(this.note, meta.note);
    if (!this.isInitialized) return;
    if (cameraMode === "follow") {
      this.tween.stop();
      const keepsCamera =
        this.#isCameraUserSet || this.#delegate.getBounds().every((ball) => this.camera.containsBall(ball));
      if (hasNewDim || !keepsCamera) this.fitCamera();
    } else if (
      hasNewDim ||
      meta.frame !== this.cameraFrameId ||
      (cameraMode === "refit" && !this.#isCameraUserSet)
    ) {
      this.tween.start(this.renderedTraces);
      this.fitCamera();
    }
    this.requestRender();
  }

  fitCamera() {
    const { camera } = this;
    camera.fit(this.#delegate.getBounds());
    this.#isCameraUserSet = false;
    this.cameraFrameId = this.meta.frame;
    const { yaw, pitch } = new Camera();
    const isOrbited = camera.dim === 3 && (camera.yaw !== yaw || camera.pitch !== pitch);
    browserParams.set(this.#urlParameter, isOrbited ? camera.serialize(0) : null);
    this.#delegate.onCameraChange?.();
    this.requestRender();
  }

  /** Apply a camera change that the user made. @param {() => void} changeCamera */
  moveCamera(changeCamera) {
    changeCamera();
    this.tween.stop();
    this.#isCameraUserSet = true;
    this.saveCameraToUrl();
    this.#delegate.onCameraChange?.();
    this.requestRender();
  }

  saveCameraToUrl() {
    browserParams.set(this.#urlParameter, this.camera.serialize(this.meta.frame));
  }

  /** Render once in the next animation frame. */
  requestRender() {
    if (this.#isRenderRequested) return;
    this.#isRenderRequested = true;
    requestAnimationFrame(() => {
      this.#isRenderRequested = false;
      if (this.isInitialized) this.#render();
    });
  }

  dispose() {
    this.#resizeObserver.disconnect();
    for (const unsubscribe of this.#unsubscribers) unsubscribe();
  }

  /** @param {boolean} zoomsWithoutCtrl */
  #addInputListeners(zoomsWithoutCtrl) {
    onDrag(this.canvas, this.viewport, (x, y) => this.pointerTool?.(x, y) ?? this.startCameraDrag(x, y));
    onArrowKeys(this.canvas, (dx, dy) => this.moveCamera(() => this.camera.panOrOrbit(2 * dx, 2 * dy)));
    const onWheel = (/** @type {WheelEvent} */ event) => {
      if (!zoomsWithoutCtrl && !event.ctrlKey) return;
      event.preventDefault();
      const { left, top } = this.viewport.getBoundingClientRect();
      const factor = Math.exp(-event.deltaY / WHEEL_DELTA_PER_E_FOLD);
      this.moveCamera(() => this.camera.zoom(factor, event.clientX - left, event.clientY - top));
    };
    this.viewport.addEventListener("wheel", onWheel, { passive: false });
  }

  /** Pan or orbit from pixel (lastX, lastY). @param {number} lastX @param {number} lastY @returns {Gesture} */
  startCameraDrag(lastX, lastY) {
    return {
      move: (x, y) => {
        this.moveCamera(() => this.camera.panOrOrbit(x - lastX, y - lastY));
        lastX = x;
        lastY = y;
      },
    };
  }

  #resize() {
    const { camera } = this;
    const { clientWidth: width, clientHeight: height } = this.viewport;
    if (!width || !height || !this.meta.frame) return;
    const sizeChange = Math.max(Math.abs(width - camera.width), Math.abs(height - camera.height));
    Object.assign(camera, { width, height });
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.#fontFamily = getComputedStyle(this.viewport).fontFamily;
    if (!this.isInitialized) {
      this.cameraFrameId = this.meta.frame;
      // A camera from the URL is kept only if it shows the center of at least one cluster.
      this.#isCameraUserSet =
        camera.restore(browserParams.get(this.#urlParameter), this.cameraFrameId) &&
        this.#delegate.getBounds().some((ball) => camera.containsBall(ball.slice(0, -1)));
      this.isInitialized = true;
    }
    if (sizeChange > REFIT_THRESHOLD && !this.#isCameraUserSet) this.fitCamera();
    else this.#delegate.onCameraChange?.();
    this.#legendKey = ""; // The theme may have changed the legend's colors.
    this.#render();
  }

  /** The axes and the delegate's traces, in pixels. @param {Camera} camera */
  #projectContent(camera, delegate = this.#delegate) {
    const axisTraces = this.meta.axes ? createAxisTraces(this.meta.axes, camera) : [];
    return [...axisTraces, ...projectTraces(delegate.getTraces(), camera, delegate.getPlacement)];
  }

  #render() {
    const context = this.#context;
    this.renderedTraces = this.tween.interpolate(this.#projectContent(this.camera));
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, this.camera.width, this.camera.height);
    context.globalAlpha = 1;
    const backgroundTraces = this.#delegate.getBackgroundTraces?.() ?? [];
    this.#backgroundLayer.render(context, backgroundTraces, this.camera, this.#fontFamily);
    for (const trace of this.renderedTraces) renderTrace(context, trace, this.#fontFamily);
    this.#updateLegend();
    this.#updateAccessibleName();
    this.#delegate.onRender?.();
    if (this.tween.isRunning) this.requestRender();
  }

  /** Called on every render, because the caption can change after the figure has arrived. */
  #updateAccessibleName() {
    const action = this.meta.dim === 3 ? "orbit" : "pan";
    const name = `${this.#delegate.getSlideText().caption} Arrow keys ${action}.`;
    if (name !== this.canvas.getAttribute("aria-label")) this.canvas.setAttribute("aria-label", name);
  }

  /** Movable clusters are omitted, because their handles show their names. @param {Trace} trace */
  #isInLegend({ showlegend, meta }) {
    return Boolean(showlegend) && !this.#delegate.getPlacement?.(meta?.cluster);
  }

  #updateLegend() {
    const traces = this.#delegate.getTraces().filter((trace) => this.#isInLegend(trace));
    const legendKey = traces.map((trace) => trace.name).join();
    if (legendKey === this.#legendKey) return;
    this.#legendKey = legendKey;
    const entries = traces.slice(-MAX_LEGEND_ENTRIES).map((trace) => {
      const { text, color } = getLegendGlyph(trace);
      const glyph = createElement("b", { style: `color: ${color}`, "aria-hidden": "true" }, text);
      return createElement("span", {}, glyph, parsePlotlyText(trace.name).join(" "));
    });
    const omittedCount = traces.length - entries.length;
    if (omittedCount) entries.push(createElement("span", {}, `and ${omittedCount} more`));
    this.legend.replaceChildren(...entries);
  }

  /** @param {number} width @param {number} height @param {number[][]} bounds */
  #createExportCamera(width, height, bounds) {
    if (!this.#isCameraUserSet) {
      const legendHeight = width < NARROW_EXPORT_WIDTH && !this.meta.axes ? WRAPPED_LEGEND_HEIGHT : 0;
      const fittedCamera = this.camera.cloneWithSize(width, height - legendHeight);
      fittedCamera.fit(bounds);
      return fittedCamera;
    }
    // A narrower box crops the sides of the view instead of shrinking it, as far as no cluster is cut.
    const camera = this.camera.cloneWithSize(width, height);
    const maxZoom = (this.camera.scale * height) / this.camera.height / camera.scale;
    for (let zoom = maxZoom; zoom > 1; zoom /= CROP_ZOOM_STEP) {
      const croppedCamera = this.camera.cloneWithSize(width, height);
      croppedCamera.zoom(zoom);
      if (bounds.every((ball) => croppedCamera.containsBall(ball))) return croppedCamera;
    }
    return camera;
  }

  /**
   * The current view as a 2D Plotly figure in pixels.
   * @param {number} width
   * @param {number} height
   * @param {Partial<CanvasDelegate>} [overrides] Content to draw in place of the delegate's.
   */
  async exportFigure(width, height, overrides = {}) {
    const delegate = { ...this.#delegate, ...overrides };
    const camera = this.#createExportCamera(width, height, delegate.getBounds());
    const titleText = this.isTitleExported ? escapePlotlyText(this.title.textContent ?? "") : "";
    const legendY = this.meta.axes ? 0.04 : 0;
    const titleFont = { size: 15, weight: "bold" };
    const layout = {
      xaxis: { visible: false, range: [0, width] },
      yaxis: { visible: false, range: [height, 0] },
      margin: { l: 0, r: 0, t: 0, b: 0 },
      legend: {
        orientation: "h",
        x: 0,
        y: legendY,
        yanchor: "bottom",
        bgcolor: "transparent",
        font: { size: 12 },
      },
      title: { text: titleText, x: 0.01, y: 1, yanchor: "top", pad: { t: 8 }, font: titleFont },
    };
    // Labels were positioned for the on-screen scale, so they shrink with the scene.
    const labelScale = Math.min(1, Math.max(camera.scale / this.camera.scale, MIN_LABEL_SCALE));
    const shrinkLabel = (/** @type {Trace} */ trace) =>
      trace.meta?.role && trace.textfont
        ? { ...trace, textfont: { ...trace.textfont, size: trace.textfont.size * labelScale } }
        : trace;
    const backgroundTraces =
      (await delegate.fetchSlideBackground?.(camera)) ??
      delegate.getBackgroundTraces?.().map(shrinkLabel) ??
      [];
    const contentTraces = [
      ...projectTraces(backgroundTraces, camera),
      ...this.#projectContent(camera, delegate).map(shrinkLabel),
    ];
    const data = [...contentTraces, ...(delegate.getSlideLabels?.(camera) ?? [])].map((trace) => ({
      ...trace,
      // Plotly omits a trace without points from the legend.
      ...(!trace.x.length && { x: [null], y: [null] }),
      showlegend: this.#isInLegend(trace),
    }));
    return { data, layout };
  }
}
