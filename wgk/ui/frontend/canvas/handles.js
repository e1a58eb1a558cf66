// Focusable drag handles over a canvas view, moved with the pointer or the arrow keys.
import { clamp, createElement, KEYBOARD_COMMIT_DELAY_MS, onArrowKeys, onDrag } from "../runtime/dom.js";
import { getThemeColor } from "../runtime/theme.js";

/** @import {Gesture} from "../runtime/dom.js" */
/** @import {CanvasView} from "./canvas_view.js" */

/** @typedef {{name: string, color: string, radius: number}} HandleSpec `radius` is in scene units. */

/**
 * @typedef {object} HandleItem
 * @property {HTMLElement} button The focusable element at the handle's position.
 * @property {HTMLElement} label
 * @property {HTMLElement} dragArea The invisible disc that also starts a drag.
 * @property {number} radius In scene units.
 * @property {number} x In pixels; it may be outside the viewport.
 * @property {number} y
 */

/**
 * @typedef {object} HandleListener
 * @property {(index: number) => void} onDragStart
 * @property {(index: number, offset: number[]) => void} onDrag The scene offset since the drag started.
 * @property {(index: number) => void} onDragEnd
 * @property {(index: number) => void} [onActivate] Called on a click, Enter or Space.
 * @property {(indices: number[], x: number, y: number) => number} [chooseHandle] Chooses among the handles
 *   whose drag areas contain a press. Without it, the topmost is dragged.
 */

const EDGE_MARGIN = 14; // Pixels between a handle and the sides of the viewport.
const MIN_DRAG_DIAMETER = 40; // Pixels; a comfortable touch target.
const MAX_DRAG_DIAMETER = 4000; // Pixels; limits the size of the compositor layer.
// Label directions in order of preference. The upper right is reserved for the rotation handle.
const LABEL_DIRECTIONS = [
  [-1, -1],
  [-1, 1],
  [1, 1],
];

/** @param {number} coordinate @param {number} size The viewport's width or height. */
const clampToViewport = (coordinate, size) => clamp(coordinate, EDGE_MARGIN, size - EDGE_MARGIN);

/**
 * Limit a drag along one axis so that a visible handle stays visible. An off-screen handle is drawn at
 * the edge, so its offset includes the jump to that edge.
 * @param {number} start @param {number} offset @param {number} size
 */
function constrainOffset(start, offset, size) {
  const offsetToEdge = clampToViewport(start, size) - start;
  return offsetToEdge ? offset + offsetToEdge : clampToViewport(start + offset, size) - start;
}

/** @param {HTMLElement} element @param {number} x @param {number} y */
function centerElementAt(element, x, y) {
  element.style.transform = `translate(${x}px, ${y}px) translate(-50%, -50%)`;
}

export class Handles {
  /** The shortest move of one key press, in scene units. A handle that snaps to a grid needs its spacing. */
  static minKeyStep = 0;
  /** @type {HandleItem[]} */
  items = [];
  #renderedKey = "";

  /**
   * @param {CanvasView} canvasView
   * @param {string} kind "cluster" or "centroid". Each handle has its index in `data-<kind>`.
   * @param {HandleListener} listener
   */
  constructor(canvasView, kind, listener) {
    this.canvasView = canvasView;
    this.kind = kind;
    this.listener = listener;
  }

  /** Elements are reused if names and colors are unchanged, which preserves focus. @param {HandleSpec[]} specs */
  setHandles(specs) {
    const key = JSON.stringify(specs.map(({ name, color }) => [name, color]));
    if (key !== this.#renderedKey) {
      this.#renderedKey = key;
      for (const { button, dragArea } of this.items) {
        button.remove();
        dragArea.remove();
      }
      this.items = specs.map((spec, index) => this.#createItem(spec, index));
    }
    for (const [index, { radius }] of specs.entries()) this.items[index].radius = radius;
  }

  /** @param {number} selectedIndex */
  select(selectedIndex) {
    for (const [index, { button }] of this.items.entries())
      button.setAttribute("aria-current", String(index === selectedIndex));
  }

  /** An off-screen handle is drawn at the nearest edge. @param {number[][]} positions In scene coordinates. */
  setPositions(positions) {
    const { camera } = this.canvasView;
    for (const [index, item] of this.items.entries()) [item.x, item.y] = camera.toScreen(positions[index]);
    for (const item of this.items) {
      const x = clampToViewport(item.x, camera.width);
      const y = clampToViewport(item.y, camera.height);
      centerElementAt(item.button, x, y);
      centerElementAt(item.dragArea, item.x, item.y);
      this.#positionLabel(item, x, y);
      const size = `${Math.round(this.#getDragDiameter(item))}px`;
      if (item.dragArea.style.width !== size)
        Object.assign(item.dragArea.style, { width: size, height: size });
    }
  }

  /** @param {HandleItem} item */
  #getDragDiameter({ radius }) {
    return clamp(2 * radius * this.canvasView.camera.scale, MIN_DRAG_DIAMETER, MAX_DRAG_DIAMETER);
  }

  /** Return the handle that a press on a drag area moves. @param {number} pressedIndex @param {number} x @param {number} y */
  #chooseHandle(pressedIndex, x, y) {
    const indices = [...this.items.entries()]
      .filter(
        ([index, item]) =>
          index === pressedIndex || 2 * Math.hypot(item.x - x, item.y - y) <= this.#getDragDiameter(item),
      )
      .map(([index]) => index);
    return this.listener.chooseHandle?.(indices, x, y) ?? pressedIndex;
  }

  /** Return the receiver of the drag's cumulative offset in pixels. @param {number} index */
  #startDrag(index) {
    const { camera, tween } = this.canvasView;
    const { x, y } = this.items[index];
    tween.stop();
    this.listener.onDragStart(index);
    return (/** @type {number} */ dx, /** @type {number} */ dy) => {
      const offsetX = constrainOffset(x, dx, camera.width);
      const offsetY = constrainOffset(y, dy, camera.height);
      this.listener.onDrag(index, camera.toDragOffset(offsetX, offsetY));
    };
  }

  /** @param {number} index @param {number} startX @param {number} startY @returns {Gesture} */
  #startPointerDrag(index, startX, startY) {
    const { button } = this.items[index];
    requestAnimationFrame(() => button.focus({ preventScroll: true }));
    const moveBy = this.#startDrag(index);
    return { move: (x, y) => moveBy(x - startX, y - startY), end: () => this.listener.onDragEnd(index) };
  }

  /** Put the label on the ball's rim, outside other balls. @param {HandleItem} item @param {number} x @param {number} y */
  #positionLabel(item, x, y) {
    const { scale, width, height } = this.canvasView.camera;
    const rimOffset = Math.max(Math.SQRT1_2 * item.radius * scale + 6, 13);
    const isUnobstructed = (/** @type {number[]} */ [dx, dy]) =>
      this.items.every(
        (other) =>
          other === item ||
          Math.hypot(x + dx * rimOffset - other.x, y + dy * rimOffset - other.y) > other.radius * scale + 8,
      );
    const [dx, dy] = LABEL_DIRECTIONS.find(isUnobstructed) ?? LABEL_DIRECTIONS[0];
    const labelX = clampToViewport(x + dx * rimOffset, width);
    const labelY = clampToViewport(y + dy * rimOffset, height);
    centerElementAt(item.label, labelX - x, labelY - y);
  }

  /** @param {HandleSpec} spec @param {number} index @returns {HandleItem} */
  #createItem({ name, color, radius }, index) {
    const { viewport } = this.canvasView;
    const { listener } = this;
    const label = createElement("span", {}, name);
    const attributes = {
      type: "button",
      class: "wgk-handle",
      style: `--color: ${color === getThemeColor("foreground") ? "currentColor" : color}`,
      [`data-${this.kind}`]: String(index),
      "aria-label": `Move ${this.kind} ${name}, by dragging or with the arrow keys`,
    };
    const button = createElement("button", attributes, label);
    const dragArea = createElement("div", { class: "wgk-drag-area" });
    const item = { button, label, dragArea, radius, x: 0, y: 0 };
    onDrag(dragArea, viewport, (x, y) => this.#startPointerDrag(this.#chooseHandle(index, x, y), x, y));
    onDrag(button, viewport, (x, y) => this.#startPointerDrag(index, x, y));
    onKeyboardDrag(
      button,
      () => this.#startDrag(index),
      () => listener.onDragEnd(index),
      (target, onStep) =>
        onArrowKeys(target, (dx, dy) => {
          const factor = Math.max(
            1,
            (Handles.minKeyStep * this.canvasView.camera.scale) / Math.hypot(dx, dy),
          );
          onStep(factor * dx, factor * dy);
        }),
    );
    button.addEventListener("click", () => listener.onActivate?.(index));
    viewport.append(dragArea, button);
    return item;
  }
}

/**
 * Treat a sequence of key presses as one drag. It ends after a pause, on blur or on a pointer press.
 * @param {HTMLElement} target
 * @param {() => (dx: number, dy: number) => void} startDrag Returns the receiver of the cumulative offset.
 * @param {() => void} endDrag
 * @param {typeof onArrowKeys} addKeyListener Maps keys to offsets.
 */
export function onKeyboardDrag(target, startDrag, endDrag, addKeyListener = onArrowKeys) {
  /** @type {{moveBy: (dx: number, dy: number) => void, x: number, y: number, timer: number} | null} */
  let drag = null;
  const finishDrag = () => {
    if (!drag) return;
    clearTimeout(drag.timer);
    drag = null;
    endDrag();
  };
  addKeyListener(target, (dx, dy) => {
    drag ??= { moveBy: startDrag(), x: 0, y: 0, timer: 0 };
    clearTimeout(drag.timer);
    drag.x += dx;
    drag.y += dy;
    drag.moveBy(drag.x, drag.y);
    drag.timer = setTimeout(finishDrag, KEYBOARD_COMMIT_DELAY_MS);
  });
  target.addEventListener("focusout", finishDrag);
  target.addEventListener("pointerdown", finishDrag, true);
}
