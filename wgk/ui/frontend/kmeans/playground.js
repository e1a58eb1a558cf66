// The k-means playground: editable initial centroids, and a player for the run. Python runs k-means.
import { CanvasView } from "../canvas/canvas_view.js";
import { Player } from "../canvas/player.js";
import { createElement, setText } from "../runtime/dom.js";
import { EventQueue } from "../runtime/event_queue.js";
import { RpcClient } from "../runtime/rpc_client.js";
import { decodeArrays } from "../runtime/traces.js";
import { BasinMap } from "./basin_map.js";
import { CentroidEditor } from "./centroid_editor.js";
import { RunPanel } from "./run_panel.js";
import { ToolPalette } from "./tool_palette.js";

/** @import {Camera} from "../canvas/camera.js" */
/** @import {Trace} from "../runtime/traces.js" */
/** @import {ClusteringCard, EditedCentroid, Initialization, MountInfo, PlaygroundProps} from "../types.js" */

const IDLE_HINT = "Drag a centroid. Click to add one, or to remove one.";

/** @param {string} role @returns {(trace: Trace) => boolean} */
const hasRole = (role) => (trace) => trace.meta?.role === role;

/** @param {Trace[]} traces @param {string[]} roles */
const omitRoles = (traces, roles) => traces.filter((trace) => !roles.includes(trace.meta?.role));

export default class Playground {
  /** Null until the first update. */
  props = /** @type {PlaygroundProps} */ (/** @type {unknown} */ (null));
  /** The initial centroids, including edits that the server has not acknowledged. @type {EditedCentroid[]} */
  centroids = [];
  /** Identifies the points and the initialisation of the run in the player. Empty before the first. */
  runKey = "";
  /**
   * Replaces the player's traces: the preview of an edit, or (with a title) the clustering of a card.
   * @type {{traces: Trace[], title?: string} | null}
   */
  override = null;
  /** The initialisation to which each centroid's `source_index` refers. @type {Initialization} */
  #baseInitialization = {};
  /** The Voronoi cells of the centroids while they are between two frames. @type {Trace[] | null} */
  #interpolatedCells = null;
  /** The seeds, as JSON, of a requested replay that has not been loaded yet. */
  #replayRowsJson = "";

  /** @param {HTMLElement} parent @param {string} key @param {(event: object) => void} sendEvent */
  constructor(parent, key, sendEvent) {
    this.eventQueue = new EventQueue(sendEvent, () => ({ token: this.props.token }));
    this.root = parent.appendChild(createElement("div", { class: "wgk-editor wgk-playground" }));
    /** @type {BasinMap} */
    this.basinMap = new BasinMap(this);
    /** @type {CanvasView} */
    this.canvasView = new CanvasView(this.root, key, {
      getTraces: () => this.#getTraces(),
      getBounds: () => this.#figureMeta.bounds,
      getSlideText: () => this.#getSlideText(),
      getSlideLabels: (camera) => this.#getSlideLabels(camera),
      onRender: () => this.editor.handles.setPositions(this.centroids.map(({ position }) => position)),
      onCameraChange: () => this.basinMap.update(),
    });
    this.canvasView.pointerTool = (x, y) => this.palette.beginStroke(x, y) ?? this.editor.beginGesture(x, y);
    /** @type {Player} */
    this.player = new Player(this.canvasView.root, key, () => this.#onPlayerChange());
    /** @type {ToolPalette} */
    this.palette = new ToolPalette(
      this.canvasView,
      (event) => this.eventQueue.enqueue(event),
      () => this.#updateFigureMeta(),
    );
    /** @type {RunPanel} */
    this.panel = new RunPanel(this);
    /** @type {CentroidEditor} */
    this.editor = new CentroidEditor(this);
    /** @type {RpcClient} */
    this.rpc = new RpcClient({ onConnectionChange: (isOpen) => isOpen && this.requestIdleResults() });
  }

  /** Whether the centroids on screen are ahead of the props: dragged, or committed but unacknowledged. */
  get isEditing() {
    // An edit of points that have since been replaced will be ignored by the server.
    const isCurrentEdit = (/** @type {any} */ event) =>
      event.type === "set_initialization" && event.token === this.props.token;
    return this.editor.isDragging || this.eventQueue.events.some(isCurrentEdit);
  }

  get #figureMeta() {
    return this.palette.blankFigureMeta ?? this.props.figure.layout.meta;
  }

  /** @param {PlaygroundProps & MountInfo} props */
  update(props) {
    const previous = this.props;
    this.props = props;
    const acknowledged = this.eventQueue.acknowledge(props.acknowledged_event_ids);
    const isStrokeApplied = acknowledged?.type === "brush";
    if (props.token !== previous?.token) this.editor.cancelDrag();
    this.palette.update(props.tools, props.is_blank || this.hasPendingEvent("clear_canvas"), isStrokeApplied);
    // New points normally refit the camera, but painted points must stay under the pointer.
    if (isStrokeApplied) this.canvasView.cameraFrameId = props.figure.layout.meta.frame;
    const runKey = props.token + JSON.stringify(props.initialization);
    // A rejected edit leaves the key unchanged, and reloading then restores the centroids.
    const needsLoad = runKey !== this.runKey || acknowledged?.type === "set_initialization";
    if (needsLoad && !this.isEditing) this.#loadRun(runKey, !previous);
    else if (props.show_end !== previous.show_end)
      this.player.seek(props.show_end ? this.player.lastFrame : 0);
    this.panel.update(props);
    this.#updateFigureMeta();
    this.requestIdleResults();
  }

  /** @param {string} type */
  hasPendingEvent(type) {
    return this.eventQueue.events.some((event) => event.type === type);
  }

  /** The fields of an `InitializationRequest` for the centroids on screen. */
  getEditedInitialization() {
    return { token: this.props.token, initialization: this.#baseInitialization, centroids: this.centroids };
  }

  /** The centroids' positions at the player's current time. */
  getPlayerCentroids() {
    const { x, y, z } = this.player.getTraces().findLast(hasRole("centroid")) ?? { x: [] };
    return Array.from(x, (_, index) => (z ? [x[index], y[index], z[index]] : [x[index], y[index]]));
  }

  /** Send the edited centroids to the server as one undo step. */
  commitCentroids() {
    this.#replayRowsJson = "";
    this.eventQueue.enqueue({
      type: "set_initialization",
      ...structuredClone(this.getEditedInitialization()),
    });
    this.#updateHandles();
    this.previewCentroids();
    this.basinMap.update();
  }

  /** Show the first or last frame of the run from the edited centroids. */
  previewCentroids() {
    const { player } = this;
    if (player.position !== player.targetFrame) player.seek(Math.round(player.position));
    this.root.toggleAttribute("data-editing", true);
    this.root.toggleAttribute("data-ended", false);
    this.panel.invalidate();
    this.canvasView.requestRender();
    this.rpc.request("run_preview", {
      getKey: () => (this.isEditing ? this.props.token : null),
      getParams: () => ({ ...this.getEditedInitialization(), show_end: this.props.show_end }),
      onResponse: (response) => {
        if ("error" in response) return;
        this.override = { traces: this.#restorePointCoordinates(response.traces) };
        this.panel.headline.show(response.headline);
        this.renderCanvas();
      },
    });
  }

  /** Play the run whose seeds are these points. @param {number[]} rows */
  replayRun(rows) {
    this.#replayRowsJson = JSON.stringify(rows);
    this.eventQueue.enqueue({
      type: "set_initialization",
      token: this.props.token,
      initialization: { rows },
    });
  }

  /** Show a card's clustering on the canvas, or the run if it has none. @param {ClusteringCard | null} card */
  showCard(card) {
    this.override = card?.traces
      ? { traces: this.#restorePointCoordinates(card.traces), title: `${card.title}: ${card.detail}` }
      : null;
    this.renderCanvas();
  }

  /** Update the canvas with its title and hint. */
  renderCanvas() {
    const title = this.override?.title ?? this.basinMap.title ?? "";
    setText(this.canvasView.title, title);
    this.palette.setHint(!title && this.player.position === 0 ? IDLE_HINT : "");
    this.canvasView.requestRender();
  }

  /** Request the results that are too slow to compute during an edit. */
  requestIdleResults() {
    if (!this.runKey || this.isEditing) return;
    this.basinMap.update();
    this.panel.requestResults();
  }

  dispose() {
    for (const part of [this.eventQueue, this.rpc, this.panel, this.basinMap, this.player, this.canvasView])
      part.dispose();
  }

  /** @param {string} runKey @param {boolean} isInitialLoad */
  #loadRun(runKey, isInitialLoad) {
    const { props } = this;
    // Overlapping reruns can acknowledge a replay before the props describe it, so match its seeds.
    const autoplay = JSON.stringify(props.initialization.rows) === this.#replayRowsJson;
    if (autoplay) this.#replayRowsJson = "";
    this.runKey = runKey;
    this.override = null;
    this.#baseInitialization = props.resolved_initialization;
    this.centroids = props.centroids.map((position, index) => ({ position, source_index: index }));
    this.root.toggleAttribute("data-editing", false);
    this.#updateHandles();
    this.panel.setRun(props);
    const startAtEnd = props.show_end && !autoplay;
    this.player.load(decodeArrays(props.figure), { startAtEnd, autoplay }, isInitialLoad);
  }

  #updateFigureMeta() {
    this.canvasView.setFigureMeta(this.#figureMeta, "keep");
  }

  #updateHandles() {
    const { colors } = this.props;
    this.editor.handles.setHandles(
      this.centroids.map((_, index) => ({ name: `${index + 1}`, color: colors[index], radius: 0 })),
    );
  }

  /** @returns {Trace[]} */
  #getTraces() {
    const strokes = this.palette.paintTool.getTraces();
    if (this.palette.blankFigureMeta) return strokes;
    const traces = this.override?.traces ?? this.player.getTraces();
    const basins = this.basinMap.traces;
    if (basins && !this.override?.title) {
      const regions = basins.filter((trace) => trace.meta?.under);
      const labels = basins.filter((trace) => !trace.meta?.under);
      return [...regions, ...omitRoles(traces, ["cell", "assignment"]), ...labels, ...strokes];
    }
    if (this.#interpolatedCells)
      return [...this.#interpolatedCells, ...omitRoles(traces, ["cell"]), ...strokes];
    return [...traces, ...strokes];
  }

  #getSlideText() {
    const cardTitle = this.override?.title;
    const isBlank = Boolean(this.palette.blankFigureMeta);
    const { stepText, captionSentence } = this.player;
    const caption = `${cardTitle ? "" : captionSentence} ${this.props.caption} ${this.canvasView.meta.note}`;
    return {
      title: cardTitle ?? [`k-means with k = ${this.centroids.length}`, stepText].filter(Boolean).join(", "),
      verdict: cardTitle ? "" : this.panel.headline.getText().join(". "),
      caption: isBlank ? "A blank canvas." : caption.trim(),
    };
  }

  /** Rings that stand in for the centroid handles in an export. @param {Camera} camera */
  #getSlideLabels(camera) {
    return this.centroids.map(({ position }, index) => {
      const [x, y] = camera.toScreen(position);
      const marker = { color: this.props.colors[index], symbol: "circle-open", size: 30 };
      return { x: [x], y: [y], mode: "markers", marker };
    });
  }

  /** Decode a response's traces, and add the point coordinates that it omits. @param {any[]} traces */
  #restorePointCoordinates(traces) {
    const isPoints = hasRole("points");
    const points = this.player.figure.data.find(isPoints);
    return decodeArrays(traces).map((/** @type {Trace} */ trace) =>
      isPoints(trace) ? { ...points, ...trace } : trace,
    );
  }

  #onPlayerChange() {
    const { position, targetFrame, lastFrame } = this.player;
    if (!this.isEditing) this.override = null;
    // lessons.css withholds a step's conclusion until this is set.
    this.root.toggleAttribute("data-ended", position === lastFrame && !this.isEditing);
    this.panel.followPlayer();
    this.#updateInterpolatedCells();
    this.renderCanvas();
    if (position === targetFrame) this.requestIdleResults();
  }

  /** Interpolated polygons are not Voronoi cells, so request the cells of the interpolated centroids. */
  #updateInterpolatedCells() {
    const { position, figure } = this.player;
    const isBetweenFrames = () => this.player.position % 1 > 0 && !this.override;
    if (!isBetweenFrames()) {
      this.#interpolatedCells = null;
    } else if (figure.data.some(hasRole("cell")) && !this.basinMap.traces) {
      this.#interpolatedCells ??= figure.frames[Math.floor(position)].data.filter(hasRole("cell"));
      this.rpc.request("voronoi_cells", {
        getKey: () => (isBetweenFrames() ? this.runKey : null),
        getParams: () => ({ token: this.props.token, positions: this.getPlayerCentroids() }),
        onResponse: (response) => {
          if ("traces" in response) this.#interpolatedCells = decodeArrays(response.traces);
        },
      });
    }
  }
}
