// The sweep explorer: the diagram, the scene at its marker with a verdict, and the choice of parameter.
import { CanvasView } from "../canvas/canvas_view.js";
import { Headline } from "../components/headline.js";
import { createElement, setText } from "../runtime/dom.js";
import { EventQueue } from "../runtime/event_queue.js";
import { RpcClient } from "../runtime/rpc_client.js";
import { registerAnimation, registerSlidePart } from "../runtime/slide_export.js";
import { decodeArrays } from "../runtime/traces.js";
import { Diagram } from "./diagram.js";

/** @import {Trace} from "../runtime/traces.js" */
/** @import {MountInfo, SweepChoice, SweepDiagram, SweepExplorerProps, SweepMarker, SweepPreview} from "../types.js" */

const GIF_FRAME_DURATION_MS = 400;

export default class SweepExplorer {
  /** Set by the first `update`. @type {SweepExplorerProps} */
  props = /** @type {any} */ (null);
  headline = new Headline();
  /** @type {Trace[]} */
  #traces = [];
  #isComplete = false;
  #sceneCaption = createElement("span");
  #openButton = createElement("button", { type: "button", class: "wgk-link-button" }, "Open in Move");
  #choices = createElement("div", { class: "wgk-sweep-choices", role: "group", "aria-label": "Vary" });
  #cleanups;

  /** @param {HTMLElement} parent @param {string} key @param {(event: object) => void} send */
  constructor(parent, key, send) {
    this.eventQueue = new EventQueue(send);
    /** @type {Diagram} */
    this.diagram = new Diagram({
      onMove: () => this.#requestPreview(),
      onRelease: () => this.eventQueue.post(this.diagram.marker),
      getSlideText: () => ({
        title: this.props.title,
        caption: `The large dot: ${this.#sceneCaption.textContent}. ${this.diagram.caption.textContent}`,
      }),
    });
    const panel = createElement("div", { class: "wgk-sweep-panel" }, this.headline.root);
    /** @type {CanvasView} */
    this.canvasView = new CanvasView(panel, `${key}-scene`, {
      getTraces: () => this.#traces,
      getBounds: () => this.canvasView.meta.bounds,
      getSlideText: () => ({
        title: this.headline.getText()[0],
        viewTitle: this.props.title,
        caption: `${this.#sceneCaption.textContent}.`,
      }),
    });
    panel.append(createElement("p", {}, this.#sceneCaption, this.#openButton), this.#choices);
    this.root = parent.appendChild(createElement("div", { class: "wgk-sweep" }, this.diagram.root, panel));
    this.#openButton.addEventListener("click", () =>
      this.eventQueue.post({ ...this.diagram.marker, opens_move: true }),
    );
    /** @param {() => string} getLabel @param {() => SweepMarker[]} listMarkers */
    const registerSweep = (getLabel, listMarkers) =>
      registerAnimation({
        root: this.root,
        getName: () => `${getLabel()} sweep`,
        frameDurationMs: GIF_FRAME_DURATION_MS,
        generateFrames: () => this.#generateGifFrames(listMarkers()),
      });
    this.#cleanups = [
      registerSlidePart({ root: this.headline.root, getText: () => this.headline.getText() }),
      registerSweep(
        () => this.props.parameter_label,
        () => this.props.values.map((at) => ({ ...this.diagram.marker, at })),
      ),
      registerSweep(
        () => "Distance",
        () => this.diagram.listDistances().map((distance) => ({ ...this.diagram.marker, distance })),
      ),
    ];
    this.rpc = new RpcClient({ onConnectionChange: (isOpen) => this.#handleConnectionChange(isOpen) });
  }

  /** @param {SweepExplorerProps & MountInfo} props */
  update(props) {
    const hasNewSweep = props.token !== this.props?.token;
    this.props = props;
    this.eventQueue.acknowledge(props.acknowledged_event_ids);
    this.#openButton.hidden = !props.can_open_move;
    this.diagram.values = props.values;
    this.rpc.cancel("sweep_advance");
    this.#showDiagram(props.diagram);
    // While the marker is ahead of the server, the props describe an earlier position.
    if (hasNewSweep || !this.#isMarkerUnsaved()) {
      this.rpc.cancel("sweep_preview");
      this.diagram.positionMarker({ at: props.at, distance: props.distance });
      this.#showPreview(props.preview);
    }
    this.#requestAdvance();
  }

  dispose() {
    for (const cleanup of this.#cleanups) cleanup();
    for (const part of [this.rpc, this.eventQueue, this.diagram, this.canvasView]) part.dispose();
  }

  /** Preview each of `markers`, and save none. @param {SweepMarker[]} markers */
  async *#generateGifFrames(markers) {
    const initialMarker = this.diagram.marker;
    try {
      for (const [index, marker] of markers.entries()) {
        const response = await this.rpc.fetchResponse("sweep_preview", {
          token: this.props.token,
          ...marker,
        });
        if ("error" in response) throw new Error(response.error);
        this.diagram.positionMarker(marker);
        this.#showPreview(response);
        yield { progress: (index + 1) / markers.length };
      }
    } finally {
      this.diagram.positionMarker(initialMarker);
      this.#requestPreview();
    }
  }

  #isMarkerUnsaved() {
    return this.diagram.isDragging || Boolean(this.eventQueue.pending);
  }

  /** @param {boolean} isOpen */
  #handleConnectionChange(isOpen) {
    if (!isOpen || !this.props) return;
    if (this.#isMarkerUnsaved()) this.#requestPreview();
    this.#requestAdvance();
  }

  #requestPreview() {
    if (!this.rpc.isOpen) this.#showError("The server is not connected.");
    this.rpc.request("sweep_preview", {
      getKey: () => this.props.token,
      getParams: () => ({ token: this.props.token, ...this.diagram.marker }),
      onResponse: (response) =>
        "error" in response ? this.#showError(response.error) : this.#showPreview(response),
    });
  }

  /** Ask for more results. A drag pauses this, and the rerun that saves the marker resumes it. */
  #requestAdvance() {
    if (this.#isComplete) return;
    this.rpc.request("sweep_advance", {
      getKey: () => (this.#isMarkerUnsaved() ? null : [this.props.token, this.diagram.marker]),
      getParams: () => ({ token: this.props.token, ...this.diagram.marker }),
      onResponse: (response) => {
        if ("error" in response) return setText(this.diagram.caption, response.error);
        this.#showDiagram(response);
        this.headline.show(response.headline);
        this.#requestAdvance();
      },
    });
  }

  /** Withdraw the verdict, which no longer describes the marker. @param {string} detail */
  #showError(detail) {
    this.headline.show({ title: "No verdict", detail, severity: "open" });
  }

  /** @param {SweepPreview} preview */
  #showPreview({ figure, caption, headline }) {
    const { canvasView } = this;
    this.headline.show(headline);
    this.#traces = decodeArrays(figure).data;
    canvasView.setFigureMeta(figure.layout.meta, "follow");
    if (canvasView.isInitialized && figure.layout.meta.frame !== canvasView.cameraFrameId)
      canvasView.fitCamera();
    setText(this.#sceneCaption, caption);
  }

  /** @param {SweepDiagram} diagram */
  #showDiagram({ figure, caption, choices, is_complete: isComplete }) {
    this.#isComplete = isComplete;
    this.root.toggleAttribute("data-complete", isComplete);
    this.diagram.showFigure(figure, this.props.title, caption);
    if (this.#choices.childElementCount !== choices.length)
      this.#choices.replaceChildren(...choices.map((choice) => this.#createChoiceButton(choice)));
    for (const [index, { name, thumbnail }] of choices.entries()) {
      const button = /** @type {HTMLElement} */ (this.#choices.children[index]);
      button.setAttribute("aria-pressed", String(name === this.props.vary));
      button.style.setProperty("--thumbnail", thumbnail && `url("${thumbnail}")`);
    }
  }

  /** @param {SweepChoice} choice */
  #createChoiceButton({ name, title }) {
    const button = createElement("button", { type: "button" }, createElement("i"), title);
    button.addEventListener("click", () => {
      if (name !== this.props.vary) this.eventQueue.enqueue({ vary: name });
    });
    return button;
  }
}
