// A figure of the Papers page: a canvas with drag handles, beside its headline and comparisons.
// Python constrains the handles and draws every frame, so a handle is shown where Python puts it.
import { CanvasView } from "../canvas/canvas_view.js";
import { Handles } from "../canvas/handles.js";
import { Headline } from "../components/headline.js";
import { createElement, setText } from "../runtime/dom.js";
import { createEventId, EventQueue } from "../runtime/event_queue.js";
import { applyPreviews } from "../runtime/registry.js";
import { RpcClient } from "../runtime/rpc_client.js";
import { registerSlidePart } from "../runtime/slide_export.js";
import { decodeArrays } from "../runtime/traces.js";
import { ComparisonList } from "./comparison_list.js";

/** @import {PreviewInfo} from "../runtime/registry.js" */
/** @import {Trace} from "../runtime/traces.js" */
/** @import {MountInfo, PaperFigureProps} from "../types.js" */

/** @typedef {{handle: number, start: number[], position: [number, number] | null, eventId: string}} HandleDrag */

export default class PaperFigure {
  /** Set by the first `update`. @type {PaperFigureProps} */
  props = /** @type {any} */ (null);
  /** @type {Trace[]} */
  #traces = [];
  /** @type {HandleDrag | null} */
  #drag = null;
  #headline = new Headline();
  #comparisons = new ComparisonList();
  #errorText = createElement("p", { class: "wgk-text wgk-no", role: "status" });
  #unregisterSlidePart;

  /** @param {HTMLElement} parent @param {string} key @param {(event: object) => void} send */
  constructor(parent, key, send) {
    this.root = parent.appendChild(createElement("div", { class: "wgk-editor wgk-paper-figure" }));
    this.eventQueue = new EventQueue(send);
    this.rpc = new RpcClient({
      onConnectionChange: (isOpen) => setText(this.#errorText, isOpen ? "" : "The server cannot be reached."),
    });
    /** @type {CanvasView} */
    this.canvasView = new CanvasView(this.root, key, {
      getTraces: () => this.#traces,
      getBounds: () => this.props.figure.layout.meta.bounds,
      getSlideText: () => {
        const [title, caption] = this.#headline.getText();
        return { title, caption };
      },
      onRender: () => this.handles.setPositions(this.props.handles.map(({ position }) => position)),
    });
    /** @type {Handles} */
    this.handles = new Handles(this.canvasView, "point", {
      onDragStart: (handle) => {
        const start = this.props.handles[handle].position;
        this.#drag = { handle, start, position: null, eventId: createEventId() };
      },
      onDrag: (_handle, offset) => this.#requestPreview(offset),
      onDragEnd: () => this.#commit(),
    });
    const panel = createElement("div", { class: "wgk-panel wgk-narrow-panel" });
    this.#headline.root.setAttribute("role", "status");
    panel.append(this.#headline.root, this.#comparisons.root, this.#errorText);
    this.root.append(panel);
    this.#unregisterSlidePart = registerSlidePart({
      root: panel,
      getText: () => this.#comparisons.getText(),
    });
  }

  /** @param {PaperFigureProps & MountInfo & PreviewInfo} props */
  update(props) {
    this.props = props;
    this.eventQueue.acknowledge(props.acknowledged_event_ids);
    this.#traces = decodeArrays(props.figure).data;
    this.handles.setHandles(props.handles);
    this.#headline.show(props.headline);
    this.#comparisons.show(props.comparisons);
    // A diagram has fixed bounds, so only a figure without handles has to follow its content.
    const previewMode = props.handles.length ? "keep" : "follow";
    this.canvasView.setFigureMeta(props.figure.layout.meta, props.isPreview ? previewMode : "keep");
  }

  dispose() {
    this.rpc.dispose();
    this.eventQueue.dispose();
    this.canvasView.dispose();
    this.#unregisterSlidePart();
  }

  /** @param {number[]} offset In scene units, since the drag started. */
  #requestPreview(offset) {
    if (!this.#drag) return;
    const { handle, start, eventId } = this.#drag;
    /** @type {[number, number]} */
    const position = [start[0] + offset[0], start[1] + offset[1]];
    this.#drag.position = position;
    this.rpc.request("drag_handle", {
      getKey: () => this.#drag?.eventId ?? this.eventQueue.pending?.event_id ?? null,
      getParams: () => ({ token: this.props.token, state: this.props.state, handle, position }),
      onResponse: (response) => {
        setText(this.#errorText, "error" in response ? `No preview. ${response.error}` : "");
        if (!("error" in response)) applyPreviews(response.views, eventId);
      },
    });
  }

  #commit() {
    const drag = this.#drag;
    this.#drag = null;
    if (!drag?.position) return;
    const { handle, position, eventId } = drag;
    this.eventQueue.post({ state: this.props.state, handle, position }, eventId);
  }
}
