// Editing in place, and the baseline. A gesture is previewed through the editor's evaluations, and its
// end commits one operation.
import { PaintTool } from "../canvas/paint_tool.js";
import { createButton, createElement, setText } from "../runtime/dom.js";
import { ClusterInspector } from "./cluster_inspector.js";
import { PointTool } from "./point_tool.js";
import { RimHandle } from "./rim_handle.js";

/** @import {EditOperation} from "../types.js" */
/** @import {SliderKind} from "./cluster_inspector.js" */

/** @type {Record<string, {title: string, hint: string}>} */
const TOOLS = {
  points: { title: "Edit points", hint: "Drag a point, or click elsewhere to add an outlier." },
  paint: { title: "Paint", hint: "Drag from a cluster to extend it, or elsewhere to paint a new one." },
  erase: { title: "Erase", hint: "Drag over points to erase them." },
};

export class ClusterTools {
  /** The operation that the canvas and the readings preview. @type {EditOperation | null} */
  operation = null;
  /** Whether `operation` still follows the pointer or the keyboard. */
  #isAdjusting = false;
  #isOpen = false;
  /** A key of `TOOLS`, or "" while the pointer drags whole clusters. */
  #tool = "";
  #toolButtons = new Map(
    Object.entries(TOOLS).map(([tool, { title }]) => [
      tool,
      createButton(title, title, () => this.#selectTool(tool === this.#tool ? "" : tool)),
    ]),
  );
  #addButton = createButton("Add cluster", "Add cluster", () => {
    this.#commit({ kind: "add_cluster", cluster: 0 });
    this.open();
  });
  #pinButton = createButton("Pin baseline", "Pin baseline", () => {
    this.#finishAdjusting();
    this.#editor.events.enqueue({ action: "set_baseline", is_pinned: !this.#editor.props.baseline });
  });
  #deletePointButton = createButton("Delete point", "Delete point", () => this.#deletePoint());
  #hint = createElement("p", { class: "wgk-tool-hint" });
  #toolbar = createElement(
    "div",
    { class: "wgk-toolbar wgk-edit-toolbar" },
    this.#addButton,
    this.#pinButton,
    ...this.#toolButtons.values(),
    this.#deletePointButton,
    this.#hint,
  );
  #editor;
  #inspector;
  #rimHandle;
  #pointTool;
  #paintTool;

  /** @param {import("./drag_editor.js").default} editor */
  constructor(editor) {
    this.#editor = editor;
    const { canvasView } = editor;
    const finishAdjusting = () => this.#finishAdjusting();
    this.#inspector = new ClusterInspector({
      onSlide: (kind, value) => this.#setValue(kind, value),
      onSlideEnd: finishAdjusting,
      onShape: (shape) => this.#commit({ kind: "shape", cluster: editor.selectedCode, shape }),
      onDuplicate: () => this.#commit({ kind: "duplicate_cluster", cluster: editor.selectedCode }),
      onDelete: () => this.#commit({ kind: "delete_cluster", cluster: editor.selectedCode }),
      onClose: () => this.#close(),
    });
    this.#rimHandle = new RimHandle(canvasView, (radius) => this.#resize(radius), finishAdjusting);
    this.#pointTool = new PointTool(canvasView, {
      getCodes: () => [...editor.poses.keys()],
      onSelectCluster: (code) => editor.selectCluster(code),
      onMove: (point, x, y) => this.#adjust({ kind: "move_point", ...point, ...this.#locate(x, y) }),
      onMoveEnd: finishAdjusting,
      onAdd: (x, y) => this.#addPoint(x, y),
      onDelete: () => this.#deletePoint(),
    });
    this.#paintTool = new PaintTool(canvasView, ({ tool, stroke, radius }) => {
      const kind = tool === "erase" ? "erase" : "paint";
      this.#commit({ kind, cluster: 0, stroke, radius, view: this.#getViewBasis() });
    });
    canvasView.pointerTool = (x, y) => {
      if (this.#tool === "points") return this.#pointTool.beginGesture(x, y);
      return this.#tool ? this.#paintTool.beginStroke(x, y, this.#tool) : canvasView.startCameraDrag(x, y);
    };
    canvasView.canvas.addEventListener("dblclick", ({ offsetX, offsetY }) => {
      if (this.#isOpen && !this.#tool) this.#addPoint(offsetX, offsetY);
    });
    canvasView.root.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || !this.#isOpen || canvasView.saveMenu.menu.contains(document.activeElement))
        return;
      if (this.#tool) this.#selectTool("");
      else this.#close();
    });
    canvasView.viewport.before(this.#toolbar);
    canvasView.viewport.after(this.#inspector.root);
  }

  /** Strokes that the server has not yet applied. */
  get traces() {
    return this.#paintTool.getTraces();
  }

  /** The selected cluster's sliders, by `SliderKind`. */
  get sliders() {
    return this.#inspector.sliders;
  }

  /** Offer the controls of the selected cluster. */
  open() {
    this.#isOpen = true;
    this.render();
  }

  /**
   * End the preview of an operation that the server has handled, whether or not it was applied.
   * @param {{operation?: EditOperation} | null} event
   * @returns Whether the canvas showed a preview until now.
   */
  acknowledge(event) {
    const operation = event?.operation;
    if (operation?.kind === "paint" || operation?.kind === "erase") this.#paintTool.acknowledgeStroke();
    if (!operation || operation !== this.operation || this.#isAdjusting) return false;
    this.operation = null;
    return true;
  }

  /** Discard everything that belongs to a scene that has been replaced. */
  reset() {
    this.operation = null;
    this.#isAdjusting = false;
    this.#paintTool.pendingStrokes = [];
    this.#isOpen = false;
    this.#tool = "";
  }

  /** Show the controls for the editor's props and selection. */
  render() {
    const { props, selectedCode, canvasView } = this.#editor;
    const { editing } = props;
    const isOpen = this.#isOpen && editing !== null;
    if (!isOpen || (this.#tool !== "points" && !editing?.can_paint)) this.#tool = "";
    const tool = this.#tool;
    this.#toolbar.hidden = !editing;
    this.#inspector.root.hidden = !isOpen;
    if (editing && !this.operation)
      this.#inspector.update(
        props.clusters[selectedCode],
        editing.clusters[selectedCode],
        props.clusters.length > 1,
      );
    for (const [name, button] of this.#toolButtons) {
      button.hidden = !isOpen || (name !== "points" && !editing?.can_paint);
      button.setAttribute("aria-pressed", String(name === tool));
    }
    const pinLabel = props.baseline ? "Unpin baseline" : "Pin baseline";
    setText(this.#pinButton, pinLabel);
    this.#pinButton.setAttribute("aria-label", pinLabel);
    this.#pinButton.title = props.baseline
      ? props.baseline.caption
      : "Keep this scene, to compare with later";
    this.#deletePointButton.hidden = tool !== "points";
    setText(this.#hint, TOOLS[tool]?.hint ?? "");
    canvasView.root.classList.toggle("wgk-has-tool", Boolean(tool));
    canvasView.canvas.classList.toggle("wgk-painting", Boolean(tool));
    if (tool !== "points") this.#pointTool.select(null);
    else if (this.#pointTool.selection?.cluster !== selectedCode)
      this.#pointTool.select({ cluster: selectedCode, index: 0 });
    canvasView.requestRender();
  }

  /** @param {{x: number, y: number, radius: number} | undefined} selectedBall */
  updatePositions(selectedBall) {
    const { editing } = this.#editor.props;
    const hasRim = this.#isOpen && !this.#tool && editing?.has_exact_balls && selectedBall?.radius;
    this.#rimHandle.setPosition(hasRim ? selectedBall : undefined);
    this.#pointTool.updatePosition();
  }

  #close() {
    this.#finishAdjusting();
    this.#isOpen = false;
    this.render();
    this.#editor.focusSelectedCluster();
  }

  /** @param {string} tool */
  #selectTool(tool) {
    this.#tool = tool;
    this.render();
    if (tool === "points") this.#pointTool.handle.focus({ preventScroll: true });
  }

  /** @param {SliderKind} kind @param {number} value */
  #setValue(kind, value) {
    this.#adjust({ kind, cluster: this.#editor.selectedCode, value });
  }

  /** @param {number} radius */
  #resize(radius) {
    const slider = this.#inspector.sliders.radius;
    const value = Math.max(radius, slider.state?.min ?? 0);
    slider.showValue(value);
    this.#setValue("radius", value);
  }

  /** @param {number} x @param {number} y */
  #addPoint(x, y) {
    this.#commit({ kind: "add_point", cluster: this.#editor.selectedCode, ...this.#locate(x, y) });
  }

  #deletePoint() {
    const point = this.#pointTool.selection;
    if (point) this.#commit({ kind: "delete_point", ...point, ...this.#locate(0, 0) });
  }

  #getViewBasis() {
    const { basis, dim } = this.#editor.canvasView.camera;
    return basis.slice(0, 2).map((axis) => axis.slice(0, dim));
  }

  /** @param {number} x @param {number} y In pixels. */
  #locate(x, y) {
    return { position: this.#editor.canvasView.camera.toScene(x, y), view: this.#getViewBasis() };
  }

  /** Preview `operation`. @param {EditOperation} operation */
  #adjust(operation) {
    const editor = this.#editor;
    if (editor.drag) editor.commitDrag();
    if (operation.kind !== this.operation?.kind) this.#finishAdjusting();
    this.operation = operation;
    this.#isAdjusting = true;
    editor.regionMap.clear();
    editor.evaluation.invalidate();
  }

  #finishAdjusting() {
    if (!this.#isAdjusting) return;
    this.#isAdjusting = false;
    this.#editor.events.enqueue({ action: "edit_cluster", operation: this.operation });
  }

  /** Apply an operation that has no preview. @param {EditOperation} operation */
  #commit(operation) {
    this.#finishAdjusting();
    if (this.#editor.drag) this.#editor.commitDrag();
    this.#editor.events.enqueue({ action: "edit_cluster", operation });
  }
}
