// Finds the point that a press is nearest to.

/** @import {Trace} from "../runtime/traces.js" */

/**
 * Return the point nearest to pixel (x, y): its cluster's code, its index in that cluster's trace, and
 * its distance.
 * @param {Trace[]} traces The rendered traces, in pixels.
 * @param {number[]} codes The candidate clusters; at least one.
 * @param {number} x
 * @param {number} y
 */
export function findNearestPoint(traces, codes, x, y) {
  let nearest = { cluster: codes[0], index: 0, distance: Infinity };
  for (const trace of traces) {
    const code = trace.meta?.cluster;
    if (trace.mode !== "markers" || !codes.includes(code)) continue;
    for (let index = 0; index < trace.x.length; index++) {
      const distance = Math.hypot(trace.x[index] - x, trace.y[index] - y);
      if (distance < nearest.distance) nearest = { cluster: code, index, distance };
    }
  }
  return nearest;
}
