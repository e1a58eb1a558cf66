// Stands in for the server by looking up what Python evaluated ahead of time.
import { snapToGrid } from "./grid.js";

/** @import {CentroidLookup, ClusterLookup, HandleLookup, Lookup, SliderLookup} from "../types.js" */

/**
 * @typedef {object} Responder
 * @property {(endpoint: string, params: any) => unknown} getResponse
 * @property {(key: string, event: any) => Record<string, object>} handleEvent Returns the props that
 *   differ from the initial ones after an event of the component `key`, by component key.
 */

// A map for a larger canvas counts as this much farther, because its labels would overlap.
const LARGER_MAP_PENALTY = 3;

/** @template T @param {T[]} items @param {(item: T) => number} getDistance */
function findNearestIndex(items, getDistance) {
  const distances = items.map(getDistance);
  return distances.indexOf(Math.min(...distances));
}

/** @param {ClusterLookup} lookup @returns {Responder} */
function createClusterResponder({ index, grid, cells, profiles, profile_indices: profileIndices, maps }) {
  const getCellIndex = (/** @type {any[]} */ poses) => snapToGrid(grid, poses[index].offset).cellIndex;
  return {
    getResponse(endpoint, { poses, size }) {
      const cellIndex = getCellIndex(poses);
      const cell = cells[cellIndex];
      if (endpoint === "distance_profile") return profiles[profileIndices[cellIndex]];
      if (endpoint === "region_map") {
        const getDistance = (/** @type {{size: number[]}} */ map) =>
          map.size
            .map((length, axis) => Math.log(length / size[axis]))
            .reduce((sum, excess) => sum + Math.max(-excess, LARGER_MAP_PENALTY * excess), 0);
        return maps[findNearestIndex(maps, getDistance)].response;
      }
      if (endpoint !== "check_optimality") return cell[endpoint];
      const { headline } = cell.evaluate_poses;
      return cell.check_optimality ?? { headline, membership_note: "", criteria_csv: "" };
    },
    handleEvent: (key, { poses }) => ({
      [key]: { poses, evaluation: cells[getCellIndex(poses)].evaluate_poses },
    }),
  };
}

/** @param {CentroidLookup} lookup @returns {Responder} */
function createCentroidResponder({ index, grid, cells }) {
  const getCell = (/** @type {number[]} */ position) => cells[snapToGrid(grid, position).cellIndex];
  let committedCell = getCell(grid.origin);
  return {
    getResponse(endpoint, { centroids }) {
      if (endpoint === "run_preview") return getCell(centroids[index].position).run_preview;
      return ["run_verdict", "run_proof"].includes(endpoint) ? committedCell.run_verdict : undefined;
    },
    handleEvent(key, { centroids }) {
      if (centroids) committedCell = getCell(centroids[index].position);
      return { [key]: committedCell.props };
    },
  };
}

/** @param {HandleLookup} lookup @returns {Responder} */
function createHandleResponder({ grid, cells }) {
  const getCell = (/** @type {number[]} */ position) => cells[snapToGrid(grid, position).cellIndex];
  return {
    getResponse: (_endpoint, { position }) => getCell(position),
    handleEvent: (_key, { position }) => getCell(position).views,
  };
}

/** @param {SliderLookup} lookup @param {any[]} components @returns {Responder} */
function createSliderResponder({ name, values, responses }, components) {
  const getIndex = (/** @type {number} */ target) =>
    findNearestIndex(values, (value) => Math.abs(value - target));
  return {
    getResponse: (endpoint, params) =>
      endpoint === "slide" ? responses[getIndex(params.values[name])] : undefined,
    handleEvent(key, event) {
      const [slider] = components.find((props) => props.key === key).sliders ?? [];
      const index = slider ? getIndex(event.values[name]) : -1;
      const views = responses[index]?.views;
      // The initial props also have the solver's verdict, which a preview lacks.
      if (!views || values[index] === slider.value) return {};
      return { ...views, [key]: { sliders: [{ ...slider, value: values[index] }] } };
    },
  };
}

/** @param {Lookup | null} lookup @param {any[]} components @returns {Responder} */
export function createResponder(lookup, components) {
  if (lookup?.kind === "cluster") return createClusterResponder(lookup);
  if (lookup?.kind === "centroid") return createCentroidResponder(lookup);
  if (lookup?.kind === "handle") return createHandleResponder(lookup);
  if (lookup?.kind === "slider") return createSliderResponder(lookup, components);
  // An image export exposes Python's handlers as this function.
  const { wgkHandleRequest } = /** @type {any} */ (window);
  return {
    getResponse: (endpoint, params) => wgkHandleRequest?.(params.token, endpoint, JSON.stringify(params)),
    handleEvent: () => ({}),
  };
}
