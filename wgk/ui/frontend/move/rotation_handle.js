// The handle that rotates the selected cluster about the viewing direction.
import { onKeyboardDrag } from "../canvas/handles.js";
import { createElement, onDrag } from "../runtime/dom.js";

/**
 * @typedef {object} RotationDelegate
 * @property {(code?: number) => void} onDragStart Receives the code of a focused cluster, if any.
 * @property {(matrix: number[][]) => void} onRotate Receives the rotation since the drag started.
 * @property {() => void} onDragEnd
 */

const IDLE_ANGLE = Math.PI / 4;
const HANDLE_RADIUS_PX = 12;
const RIM_DISTANCE_PX = 10;
const MIN_ORBIT_RADIUS_PX = 28;
// Keyboard drags are measured in pixels, of which an arrow key makes 12.
const PIXELS_PER_RADIAN = 60;
/** @type {Record<string, number>} */
const SHORTCUT_STEPS_PX = { r: -12, R: 12 };

export class RotationHandle {
  #angle = IDLE_ANGLE;
  #pivot = { x: 0, y: 0 };
  #camera;
  #button = createElement(
    "button",
    {
      type: "button",
      class: "wgk-rotate-handle",
      "data-rotate": "",
      "aria-label": "Rotate the selected cluster, by dragging or with the arrow keys. R rotates any cluster.",
    },
    "↻",
  );

  /**
   * @param {import("../canvas/canvas_view.js").CanvasView} canvasView
   * @param {RotationDelegate} delegate
   */
  constructor({ camera, viewport }, delegate) {
    this.#camera = camera;
    const rotateBy = (/** @type {number} */ angle) => delegate.onRotate(camera.getRotationMatrix(angle));
    const endDrag = () => {
      this.#angle = IDLE_ANGLE;
      delegate.onDragEnd();
    };
    onDrag(this.#button, viewport, (startX, startY) => {
      const startAngle = this.#getPointerAngle(startX, startY);
      delegate.onDragStart();
      return {
        move: (x, y) => {
          this.#angle = this.#getPointerAngle(x, y);
          rotateBy(this.#angle - startAngle);
        },
        end: endDrag,
      };
    });

    const startKeyboardDrag = () => {
      const focusedCode = /** @type {HTMLElement} */ (document.activeElement).dataset.cluster;
      delegate.onDragStart(focusedCode ? Number(focusedCode) : undefined);
      return (/** @type {number} */ dx, /** @type {number} */ dy) => rotateBy(-(dx + dy) / PIXELS_PER_RADIAN);
    };
    onKeyboardDrag(this.#button, startKeyboardDrag, endDrag);
    onKeyboardDrag(viewport, startKeyboardDrag, endDrag, (target, onStep) =>
      target.addEventListener("keydown", (event) => {
        const step = SHORTCUT_STEPS_PX[event.key];
        const isOnCluster = "cluster" in /** @type {HTMLElement} */ (event.target).dataset;
        const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
        if (step && isOnCluster && !hasModifier && !this.#button.hidden) onStep(step, 0);
      }),
    );
    viewport.append(this.#button);
  }

  /**
   * Position the handle just outside a ball, or hide it if there is none.
   * @param {{x: number, y: number, radius: number} | undefined} ball Its center is in pixels, and its
   *   radius in figure units.
   */
  setPosition(ball) {
    this.#button.hidden = !ball;
    if (!ball) return;
    this.#pivot = ball;
    const orbitRadius = Math.max(ball.radius * this.#camera.scale + RIM_DISTANCE_PX, MIN_ORBIT_RADIUS_PX);
    const left = ball.x + orbitRadius * Math.cos(this.#angle) - HANDLE_RADIUS_PX;
    const top = ball.y - orbitRadius * Math.sin(this.#angle) - HANDLE_RADIUS_PX;
    this.#button.style.transform = `translate(${left}px, ${top}px)`;
  }

  /** Return the counterclockwise angle of a pixel about the pivot. @param {number} x @param {number} y */
  #getPointerAngle(x, y) {
    return Math.atan2(this.#pivot.y - y, x - this.#pivot.x);
  }
}
