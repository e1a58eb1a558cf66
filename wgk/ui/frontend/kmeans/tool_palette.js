// Selects what a press on the playground's canvas does: edit centroids, paint points or erase them.
import { PaintTool } from "../canvas/paint_tool.js";
import { createButton, createElement, setText } from "../runtime/dom.js";

/** @import {CanvasView} from "../canvas/canvas_view.js" */

/** @type {Record<string, {title: string, hint: string}>} */
const TOOLS = {
  centroids: { title: "Centroids", hint: "" },
  paint: { title: "Paint", hint: "Drag to paint points. Click to add just one." },
  erase: { title: "Erase", hint: "Drag over points to erase them." },
  blank: { title: "Blank canvas", hint: "Drag to paint your first cluster." },
};
const DEFAULT_TOOL = "centroids";
const BLANK_FIGURE_META = {
  dim: 2,
  frame: 1,
  note: "",
  bounds: [
    [-6, -4, 0],
    [6, 4, 0],
  ],
};

export class ToolPalette {
  /** Whether the browser cancelled the last press, for example to scroll the page. */
  isPointerCancelled = false;
  #tool = DEFAULT_TOOL;
  #defaultHint = "";
  #hint = createElement("p", { class: "wgk-hint" });
  #buttons = new Map(
    Object.entries(TOOLS).map(([tool, { title }]) => [
      tool,
      createButton(title, title, () => this.#selectTool(tool)),
    ]),
  );
  #root = createElement("div", { class: "wgk-toolbar wgk-tool-palette" }, ...this.#buttons.values());
  #canvasView;
  #sendEvent;
  #onToolChange;

  /** @param {CanvasView} canvasView @param {(event: object) => void} sendEvent @param {() => void} onToolChange */
  constructor(canvasView, sendEvent, onToolChange) {
    this.#canvasView = canvasView;
    this.#sendEvent = sendEvent;
    this.#onToolChange = onToolChange;
    this.paintTool = new PaintTool(canvasView, (stroke) => sendEvent({ type: "brush", ...stroke }));
    canvasView.viewport.append(this.#root, this.#hint);
    canvasView.canvas.addEventListener("pointercancel", () => (this.isPointerCancelled = true), {
      capture: true,
    });
  }

  /** Replaces the figure's `layout.meta` while the canvas is blank; otherwise null. */
  get blankFigureMeta() {
    return this.#tool === "blank" ? BLANK_FIGURE_META : null;
  }

  /**
   * @param {string[]} brushTools The tools that are available besides the default.
   * @param {boolean} isBlank
   * @param {boolean} isStrokeApplied Whether the server has just acknowledged the oldest pending stroke.
   */
  update(brushTools, isBlank, isStrokeApplied) {
    if (isStrokeApplied) this.paintTool.acknowledgeStroke();
    if (isBlank) this.#tool = "blank";
    else if (this.#tool === "blank") this.#tool = isStrokeApplied ? "paint" : DEFAULT_TOOL;
    if (!brushTools.includes(this.#tool)) this.#tool = DEFAULT_TOOL;
    this.#root.hidden = !brushTools.length;
    for (const [tool, button] of this.#buttons)
      button.hidden = tool !== DEFAULT_TOOL && !brushTools.includes(tool);
    this.#render();
  }

  /** Set the hint that is shown while the selected tool has none of its own. @param {string} text */
  setHint(text) {
    this.#defaultHint = text;
    setText(this.#hint, TOOLS[this.#tool].hint || text);
  }

  /** Start a stroke at pixel (x, y), or return null if no brush is selected. @param {number} x @param {number} y */
  beginStroke(x, y) {
    this.isPointerCancelled = false;
    if (this.#tool === DEFAULT_TOOL) return null;
    // Only the first stroke on a blank canvas replaces the scene. Later ones add to it.
    const isSceneReplaced = this.paintTool.pendingStrokes.some(({ tool }) => tool === "blank");
    return this.paintTool.beginStroke(x, y, this.#tool === "blank" && isSceneReplaced ? "paint" : this.#tool);
  }

  /** @param {string} tool */
  #selectTool(tool) {
    if (tool === "blank") this.#sendEvent({ type: "clear_canvas" });
    this.#tool = tool;
    this.#render();
    this.#onToolChange();
  }

  #render() {
    for (const [tool, button] of this.#buttons) {
      button.setAttribute("aria-pressed", String(tool === this.#tool));
      button.disabled = this.#tool === "blank" && tool !== "blank"; // The other tools need points.
    }
    this.#canvasView.root.dataset.tool = this.#tool;
    this.#canvasView.canvas.classList.toggle("wgk-painting", this.#tool !== DEFAULT_TOOL);
    this.setHint(this.#defaultHint);
  }
}
