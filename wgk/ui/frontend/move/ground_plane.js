// In 3D, the ground plane is lowered so that it stays below a cluster that is dragged down.

/** @import {ClusterHandle} from "../types.js" */
/** @import {Trace} from "../runtime/traces.js" */

/**
 * Return how far the lowest ball is below the lowest unposed ball, or 0 in 2D.
 * @param {ClusterHandle[]} clusters
 * @param {number[][]} centroids The posed centroids, in figure coordinates.
 */
export function computeGroundDrop(clusters, centroids) {
  if (centroids[0]?.length !== 3) return 0;
  const findLowestZ = (/** @type {number[][]} */ centers) =>
    Math.min(...centers.map((center, code) => center[2] - clusters[code].radius));
  return Math.max(0, findLowestZ(clusters.map(({ center }) => center)) - findLowestZ(centroids));
}

/** Return `traces` with the ground grid and the shadows lowered. @param {Trace[]} traces @param {number} drop */
export function lowerGroundPlane(traces, drop) {
  if (!drop) return traces;
  return traces.map((trace) => {
    const { role, sphere } = trace.meta ?? {};
    if (role === "ground_plane") return { ...trace, z: trace.z.map((/** @type {number} */ z) => z - drop) };
    if (sphere?.ground_height === undefined) return trace;
    return {
      ...trace,
      meta: { ...trace.meta, sphere: { ...sphere, ground_height: sphere.ground_height - drop } },
    };
  });
}
