// Records pointer strokes on a canvas view and draws them until the server has applied them.
import { getThemeColor } from "../runtime/theme.js";

/** @import {Gesture} from "../runtime/dom.js" */
/** @import {Trace} from "../runtime/traces.js" */
/** @import {CanvasView} from "./canvas_view.js" */

/** @typedef {{tool: string, stroke: number[][], radius: number}} StrokeEvent In scene units. */

const MAX_STROKE_VERTICES = 2000; // Bounds the size of an event.

export class PaintTool {
  radius = 22; // Pixels.
  /** Strokes that are not yet acknowledged, oldest first. @type {{tool: string, stroke: number[][]}[]} */
  pendingStrokes = [];

  /** @param {CanvasView} canvasView @param {(event: StrokeEvent) => void} onStroke Called on release. */
  constructor(canvasView, onStroke) {
    this.canvasView = canvasView;
    this.onStroke = onStroke;
  }

  /**
   * Start a stroke at pixel (x, y).
   * @param {number} x
   * @param {number} y
   * @param {string} [tool] Passed on in the event. "erase" is drawn in the background color.
   * @returns {Gesture}
   */
  beginStroke(x, y, tool = "paint") {
    const { camera } = this.canvasView;
    /** @type {number[][]} */
    const stroke = [];
    /** @type {Gesture["move"]} */
    const addVertex = (pointerX, pointerY) => {
      if (stroke.length < MAX_STROKE_VERTICES) stroke.push(camera.toScene(pointerX, pointerY));
      this.canvasView.requestRender();
    };
    this.pendingStrokes.push({ tool, stroke });
    addVertex(x, y);
    return {
      move: addVertex,
      end: () => this.onStroke({ tool, stroke, radius: this.radius / camera.scale }),
    };
  }

  /** Stop drawing the oldest pending stroke. */
  acknowledgeStroke() {
    this.pendingStrokes.shift();
    this.canvasView.requestRender();
  }

  /** Each pending stroke as a wide line, with a ring at its last vertex. @returns {Trace[]} */
  getTraces() {
    const diameter = 2 * this.radius;
    const marker = { color: getThemeColor("neutral"), symbol: "circle-open", size: diameter };
    return this.pendingStrokes.flatMap(({ tool, stroke }) => {
      const [x, y, z] = stroke[0].map((_, axis) => stroke.map((vertex) => vertex[axis]));
      const isEraser = tool === "erase";
      const line = { color: getThemeColor(isEraser ? "background" : "accent"), width: diameter };
      return [
        { x, y, z, mode: "lines", opacity: isEraser ? 0.85 : 0.2, line },
        { x: x.slice(-1), y: y.slice(-1), z: z?.slice(-1), mode: "markers", marker },
      ];
    });
  }
}
