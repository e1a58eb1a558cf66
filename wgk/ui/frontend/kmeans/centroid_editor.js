// Editing of the initial centroids: a drag moves one, and a click adds or removes one.
import { addScaled } from "../canvas/camera.js";
import { Handles } from "../canvas/handles.js";

/** @import {Gesture} from "../runtime/dom.js" */
/** @import Playground from "./playground.js" */

const CLICK_TOLERANCE = 4; // Pixels that the pointer may move during a click.
const HIT_RADIUS = 14; // Pixels around a centroid in which a click removes it.

/** The index of the centroid whose handle is the event's target, or NaN. @param {Event} event */
const getTargetIndex = (event) => Number(/** @type {HTMLElement} */ (event.target).dataset.centroid);

export class CentroidEditor {
  #playground;
  /** @type {{origin: number[], hasMoved: boolean} | null} */
  #drag = null;
  // An arrow key can move less than CLICK_TOLERANCE, and must still count as a drag.
  #isKeyboardInput = false;

  /** @param {Playground} playground */
  constructor(playground) {
    this.#playground = playground;
    this.handles = new Handles(playground.canvasView, "centroid", {
      onDragStart: (index) => {
        this.#drag = { origin: playground.centroids[index].position, hasMoved: false };
      },
      onDrag: (index, offset) => this.#moveCentroid(index, offset),
      onDragEnd: (index) => this.#endDrag(index),
    });
    const { viewport } = playground.canvasView;
    viewport.addEventListener("pointerdown", () => (this.#isKeyboardInput = false), { capture: true });
    viewport.addEventListener("keydown", () => (this.#isKeyboardInput = true), { capture: true });
    viewport.addEventListener("keydown", (event) => {
      const index = getTargetIndex(event);
      if (index >= 0 && ["Delete", "Backspace"].includes(event.key)) this.#removeCentroid(index);
    });
    viewport.addEventListener("focusin", (event) => {
      const index = getTargetIndex(event);
      if (index >= 0) playground.basinMap.selectCentroid(index);
    });
  }

  get isDragging() {
    return this.#drag !== null;
  }

  cancelDrag() {
    this.#drag = null;
  }

  /**
   * Handle a press on the background at pixel (x, y). A drag moves the camera instead of clicking.
   * @param {number} x
   * @param {number} y
   * @returns {Gesture}
   */
  beginGesture(x, y) {
    const { canvasView, palette } = this.#playground;
    let hasMoved = false;
    return {
      move: (nextX, nextY) => {
        hasMoved ||= Math.hypot(nextX - x, nextY - y) > CLICK_TOLERANCE;
        if (!hasMoved) return;
        canvasView.moveCamera(() => canvasView.camera.panOrOrbit(nextX - x, nextY - y));
        x = nextX;
        y = nextY;
      },
      end: () => {
        if (!hasMoved && !palette.isPointerCancelled) this.#handleClick(x, y);
      },
    };
  }

  /** @param {number} x @param {number} y */
  #handleClick(x, y) {
    const playground = this.#playground;
    if (playground.override?.title) return playground.panel.selectCard(null);
    const { camera } = playground.canvasView;
    // During an edit, the player still holds the previous run, whose indices no longer apply.
    const hitIndex = (playground.isEditing ? [] : playground.getPlayerCentroids())
      .map((position) => camera.toScreen(position))
      .findIndex(([centroidX, centroidY]) => Math.hypot(centroidX - x, centroidY - y) < HIT_RADIUS);
    if (hitIndex >= 0) return this.#removeCentroid(hitIndex);
    const maxCount = playground.props.colors.length;
    if (playground.centroids.length >= maxCount)
      return playground.palette.setHint(`This scene takes at most ${maxCount} centroids.`);
    playground.centroids.push({ position: camera.toScene(x, y), source_index: null });
    playground.commitCentroids();
  }

  /** @param {number} index @param {number[]} offset In scene units, since the drag started. */
  #moveCentroid(index, offset) {
    const playground = this.#playground;
    const drag = this.#drag;
    if (!drag) return;
    const pixelDistance = Math.hypot(...offset) * playground.canvasView.camera.scale;
    drag.hasMoved ||= this.#isKeyboardInput || pixelDistance > CLICK_TOLERANCE;
    if (!drag.hasMoved) return;
    playground.centroids[index].position = addScaled(drag.origin, offset);
    playground.basinMap.selectCentroid(index);
    playground.previewCentroids();
  }

  /** @param {number} index */
  #endDrag(index) {
    const drag = this.#drag;
    this.#drag = null;
    if (drag?.hasMoved) this.#playground.commitCentroids();
    else if (drag) this.#removeCentroid(index);
  }

  /** @param {number} index */
  #removeCentroid(index) {
    const playground = this.#playground;
    if (playground.centroids.length > 1) {
      playground.centroids.splice(index, 1);
      playground.commitCentroids();
    } else {
      playground.requestIdleResults(); // A response that arrived during the press was dropped.
      playground.palette.setHint("k-means needs at least one centroid.");
    }
  }
}
