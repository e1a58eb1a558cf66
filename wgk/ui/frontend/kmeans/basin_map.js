// Colors the canvas by the local minimum that k-means reaches from each position of one centroid.
import { decodeArrays } from "../runtime/traces.js";

/** @import {Trace} from "../runtime/traces.js" */
/** @import Playground from "./playground.js" */

const CAMERA_DEBOUNCE_MS = 120;
// A position loses its last digits in the round trip through the server's coordinates.
const POSITION_DIGITS = 12;
const LOADING_TITLE = "Computing the basins of attraction…";
const READY_TITLE = "Start the ringed centroid here, and k-means converges to…";

export class BasinMap {
  /** @type {Trace[] | null} */
  traces = null;
  /** @type {string | null} */
  title = null;
  #playground;
  #centroidIndex = 0;
  /** Identifies everything that the basins depend on. Empty while the map is off. */
  #basinKey = "";
  /** `#basinKey` with the visible rectangle. */
  #requestKey = "";
  #debounceTimer = 0;

  /** @param {Playground} playground */
  constructor(playground) {
    this.#playground = playground;
  }

  /** Map the initial position of this centroid. @param {number} index */
  selectCentroid(index) {
    if (index === this.#centroidIndex) return;
    this.#centroidIndex = index;
    this.update();
  }

  /** Request the map if the points, the other centroids or the camera have changed. */
  update() {
    const { props, centroids, canvasView, editor, runKey } = this.#playground;
    if (!runKey || !canvasView.isInitialized) return;
    this.#centroidIndex = Math.min(this.#centroidIndex, centroids.length - 1);
    editor.handles.select(props.show_basin_map ? this.#centroidIndex : -1);
    const fixedPositions = centroids.map(({ position }, index) =>
      index === this.#centroidIndex ? "" : position.map((value) => value.toPrecision(POSITION_DIGITS)),
    );
    const basinKey = props.show_basin_map ? `${props.token} ${fixedPositions.join(";")}` : "";
    if (basinKey !== this.#basinKey) this.#show(null, basinKey ? LOADING_TITLE : null);
    this.#basinKey = basinKey;
    const { camera } = canvasView;
    /** @type {[number[], number[]]} */
    const corners = [camera.toScene(0, 0), camera.toScene(camera.width, camera.height)];
    const requestKey = `${basinKey} ${corners}`;
    if (requestKey === this.#requestKey) return;
    this.#requestKey = requestKey;
    clearTimeout(this.#debounceTimer);
    const delay = this.traces ? CAMERA_DEBOUNCE_MS : 0;
    if (basinKey) this.#debounceTimer = setTimeout(() => this.#request(corners), delay);
  }

  dispose() {
    clearTimeout(this.#debounceTimer);
  }

  /** @param {[number[], number[]]} corners */
  #request(corners) {
    const playground = this.#playground;
    playground.rpc.request("basin_map", {
      getKey: () => this.#requestKey,
      getParams: () => ({
        ...playground.getEditedInitialization(),
        centroid_index: this.#centroidIndex,
        corners,
      }),
      onResponse: (response) => {
        if ("error" in response) this.#show(null, response.error);
        else this.#show(decodeArrays(response.traces), READY_TITLE);
      },
    });
  }

  /** @param {Trace[] | null} traces @param {string | null} title */
  #show(traces, title) {
    this.traces = traces;
    this.title = title;
    this.#playground.renderCanvas();
  }
}
