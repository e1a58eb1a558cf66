// Selects, drags, adds and deletes single points. A point moves parallel to the screen.
import { onKeyboardDrag } from "../canvas/handles.js";
import { createElement, onDrag } from "../runtime/dom.js";
import { findNearestPoint } from "./picking.js";

/** @import {CanvasView} from "../canvas/canvas_view.js" */
/** @import {Gesture} from "../runtime/dom.js" */
/** @typedef {{cluster: number, index: number}} PointRef `index` counts the cluster's displayed points. */

/**
 * @typedef {object} PointToolDelegate
 * @property {() => number[]} getCodes
 * @property {(code: number) => void} onSelectCluster
 * @property {(point: PointRef, x: number, y: number) => void} onMove
 * @property {() => void} onMoveEnd
 * @property {(x: number, y: number) => void} onAdd
 * @property {(point: PointRef) => void} onDelete
 */

const PICK_RADIUS_PX = 12;
const CLICK_TOLERANCE_PX = 3;
const OUTLIER_OFFSET_PX = 40; // From the selected point, for one that is added with the keyboard.
/** @type {Record<string, number>} */
const INDEX_STEPS = { PageDown: 1, PageUp: -1 };

export class PointTool {
  /** @type {PointRef | null} */
  selection = null;
  handle = createElement("button", {
    type: "button",
    class: "wgk-point-handle",
    hidden: "",
    "aria-label":
      "Selected point. Arrow keys move it, Page Down selects the next, + adds one, and Delete removes it.",
  });
  #canvasView;
  #delegate;

  /** @param {CanvasView} canvasView @param {PointToolDelegate} delegate */
  constructor(canvasView, delegate) {
    this.#canvasView = canvasView;
    this.#delegate = delegate;
    onDrag(this.handle, canvasView.viewport, (x, y) => this.beginGesture(x, y));
    onKeyboardDrag(this.handle, () => this.#startMove(), delegate.onMoveEnd);
    this.handle.addEventListener("keydown", (event) => {
      const { selection } = this;
      if (!selection || event.ctrlKey || event.metaKey) return;
      if (event.key === "Delete" || event.key === "Backspace") delegate.onDelete(selection);
      else if (event.key === "+") {
        const [x, y] = this.#getPixel(selection);
        delegate.onAdd(x + OUTLIER_OFFSET_PX, y);
      } else if (event.key in INDEX_STEPS) {
        const count = this.#getMarkers(selection.cluster)?.x.length ?? 1;
        this.select({ ...selection, index: (selection.index + INDEX_STEPS[event.key] + count) % count });
      } else return;
      event.preventDefault();
    });
    canvasView.viewport.append(this.handle);
  }

  /** @param {PointRef | null} point */
  select(point) {
    this.selection = point;
    this.updatePosition();
  }

  /** Follow the selected point. If its index no longer exists, select the cluster's last point. */
  updatePosition() {
    const markers = this.selection && this.#getMarkers(this.selection.cluster);
    if (this.handle.hidden !== !markers) this.handle.hidden = !markers;
    if (!markers || !this.selection) return;
    this.selection.index = Math.min(this.selection.index, markers.x.length - 1);
    const [x, y] = this.#getPixel(this.selection);
    this.handle.style.transform = `translate(${x}px, ${y}px) translate(-50%, -50%)`;
  }

  /**
   * A drag moves the point at pixel (x, y). Elsewhere, it moves the camera, and a click adds a point.
   * @param {number} startX
   * @param {number} startY
   * @returns {Gesture}
   */
  beginGesture(startX, startY) {
    const point = this.#findPoint(startX, startY);
    if (point) {
      this.#delegate.onSelectCluster(point.cluster);
      this.select(point);
      requestAnimationFrame(() => this.handle.focus({ preventScroll: true }));
    }
    const movePoint = this.#startMove();
    const cameraDrag = this.#canvasView.startCameraDrag(startX, startY);
    let isClick = true;
    return {
      move: (x, y) => {
        isClick &&= Math.hypot(x - startX, y - startY) < CLICK_TOLERANCE_PX;
        if (isClick) return;
        if (point) movePoint(x - startX, y - startY);
        else cameraDrag.move(x, y);
      },
      end: () => {
        if (point) this.#delegate.onMoveEnd();
        else if (isClick) this.#delegate.onAdd(startX, startY);
      },
    };
  }

  /** Return the receiver of the selected point's offset in pixels. */
  #startMove() {
    const point = this.selection;
    const [x, y] = point ? this.#getPixel(point) : [0, 0];
    return (/** @type {number} */ dx, /** @type {number} */ dy) => {
      if (point) this.#delegate.onMove(point, x + dx, y + dy);
    };
  }

  /** @param {number} code */
  #getMarkers(code) {
    return this.#canvasView.renderedTraces.find(
      ({ mode, meta }) => mode === "markers" && meta?.cluster === code,
    );
  }

  /** @param {PointRef} point */
  #getPixel({ cluster, index }) {
    const markers = this.#getMarkers(cluster);
    return markers ? [markers.x[index], markers.y[index]] : [0, 0];
  }

  /** @param {number} x @param {number} y @returns {PointRef | null} */
  #findPoint(x, y) {
    const { renderedTraces } = this.#canvasView;
    const { distance, ...point } = findNearestPoint(renderedTraces, this.#delegate.getCodes(), x, y);
    return distance <= PICK_RADIUS_PX ? point : null;
  }
}
