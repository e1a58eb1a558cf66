// The rim of the selected cluster's ball, which resizes the cluster when it is dragged.
import { createElement, onDrag } from "../runtime/dom.js";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
// The ring stays at least this far from the centroid, so that a small cluster can still be dragged.
const MIN_RING_RADIUS_PX = 26;

export class RimHandle {
  #root = createElement("div", { class: "wgk-rim", "aria-hidden": "true", hidden: "" });
  #ring = document.createElementNS(SVG_NAMESPACE, "circle");
  #grip = document.createElementNS(SVG_NAMESPACE, "circle");
  #ball = { x: 0, y: 0, radius: 0 };
  #camera;

  /**
   * @param {import("../canvas/canvas_view.js").CanvasView} canvasView
   * @param {(radius: number) => void} onResize Receives the radius in scene units.
   * @param {() => void} onResizeEnd
   */
  constructor({ camera, viewport }, onResize, onResizeEnd) {
    this.#camera = camera;
    this.#grip.setAttribute("r", "5");
    this.#grip.dataset.resize = "";
    this.#root.appendChild(document.createElementNS(SVG_NAMESPACE, "svg")).append(this.#ring, this.#grip);
    onDrag(this.#root, viewport, (startX, startY) => {
      const { x: centerX, y: centerY, radius } = this.#ball;
      const startDistance = Math.hypot(startX - centerX, startY - centerY);
      return {
        move: (x, y) =>
          onResize(radius + (Math.hypot(x - centerX, y - centerY) - startDistance) / camera.scale),
        end: onResizeEnd,
      };
    });
    viewport.append(this.#root);
  }

  /**
   * Put the handle on a ball, or hide it if there is none.
   * @param {{x: number, y: number, radius: number} | undefined} ball Its center is in pixels, and its
   *   radius in scene units.
   */
  setPosition(ball) {
    if (this.#root.hidden !== !ball) this.#root.hidden = !ball;
    if (!ball) return;
    this.#ball = ball;
    const radius = String(Math.max(ball.radius * this.#camera.scale, MIN_RING_RADIUS_PX));
    this.#root.style.transform = `translate(${ball.x}px, ${ball.y}px)`;
    if (this.#ring.getAttribute("r") === radius) return;
    this.#ring.setAttribute("r", radius);
    this.#grip.setAttribute("cx", radius);
  }
}
