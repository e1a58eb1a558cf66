// The general canvas component: it shows a figure, plays its frames, and optionally records strokes.
import { CanvasView } from "../canvas/canvas_view.js";
import { PaintTool } from "../canvas/paint_tool.js";
import { Player } from "../canvas/player.js";
import { setText } from "../runtime/dom.js";
import { EventQueue } from "../runtime/event_queue.js";
import { decodeArrays } from "../runtime/traces.js";

/** @import {PreviewInfo} from "../runtime/registry.js" */
/** @import {CanvasProps, MountInfo} from "../types.js" */

const BRUSH_RADIUS = 10; // Pixels.

export default class Viewer {
  /** Set by the first `update`. @type {CanvasProps & PreviewInfo} */
  props = /** @type {any} */ (null);
  #figureJson = "";

  /** @param {HTMLElement} parent @param {string} key @param {(event: object) => void} send */
  constructor(parent, key, send) {
    this.eventQueue = new EventQueue(send);
    /** @type {CanvasView} */
    this.canvasView = new CanvasView(parent, key, {
      getTraces: () => [...this.player.getTraces(), ...this.paintTool.getTraces()],
      getBounds: () => this.props.figure.layout.meta.bounds,
      getSlideText: () => this.#getSlideText(),
    });
    /** @type {Player} */
    this.player = new Player(this.canvasView.root, key, () => this.canvasView.requestRender());
    /** @type {PaintTool} */
    this.paintTool = new PaintTool(this.canvasView, (event) => this.eventQueue.enqueue(event));
    this.paintTool.radius = BRUSH_RADIUS;
  }

  /** @param {CanvasProps & MountInfo & PreviewInfo} props */
  update(props) {
    const { canvasView, paintTool } = this;
    const previousProps = this.props;
    const figureJson = JSON.stringify(props.figure);
    const hasNewFigure = figureJson !== this.#figureJson;
    this.props = props;
    this.#figureJson = figureJson;
    setText(canvasView.title, props.title || props.prompt);
    canvasView.isTitleExported = Boolean(props.title);
    canvasView.pointerTool = props.brush ? (x, y) => paintTool.beginStroke(x, y) : null;
    canvasView.canvas.classList.toggle("wgk-painting", props.brush);
    if (this.eventQueue.acknowledge(props.acknowledged_event_ids)) paintTool.acknowledgeStroke();
    if (hasNewFigure) {
      const options = { startAtEnd: props.start_at_end, autoplay: props.autoplay };
      this.player.load(decodeArrays(props.figure), options, !previousProps);
    }
    const { meta } = props.figure.layout;
    if (props.isPreview || props.brush) canvasView.setFigureMeta(meta, "follow");
    else canvasView.setFigureMeta(meta, hasNewFigure || previousProps?.isPreview ? "refit" : "keep");
  }

  dispose() {
    this.eventQueue.dispose();
    this.player.dispose();
    this.canvasView.dispose();
  }

  #getSlideText() {
    const { caption, description, figure, view_title: viewTitle } = this.props;
    const sentences = [this.player.captionSentence, description, figure.layout.meta.note];
    const title = [caption || this.props.title, this.player.stepText].filter(Boolean).join(", ");
    return { title, viewTitle, caption: sentences.filter(Boolean).join(" ") };
  }
}
