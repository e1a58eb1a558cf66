// Projects traces from scene coordinates to pixels, for both the canvas and exports.
import { getThemeColor } from "../runtime/theme.js";
import { addScaled, dot } from "./camera.js";

/** @import {Trace} from "../runtime/traces.js" */
/** @import {Camera} from "./camera.js" */

/** @typedef {{pivot: number[], shift: number[], rotation: number[][] | null}} Placement
 * A rigid motion: a rotation about `pivot`, followed by a translation. */

const ELLIPSE_ANGLES = Float64Array.from({ length: 65 }, (_, i) => (i * Math.PI) / 32);

/**
 * Project traces to 2D. In 3D, the result is in drawing order: traces with `meta.under`, then the
 * clusters from back to front, then the rest.
 * @param {Trace[]} traces
 * @param {Camera} camera
 * @param {(code: number) => Placement | undefined} [getPlacement] How a cluster has been moved.
 */
export function projectTraces(traces, camera, getPlacement) {
  /** @type {Map<number, number>} */
  const depthByCluster = new Map();
  const projected = traces.flatMap((trace) => {
    const { cluster, sphere } = trace.meta ?? {};
    const placement = getPlacement?.(cluster);
    if (!sphere) return [projectTrace(trace, camera, placement)];
    const center = addScaled(sphere.center, placement?.shift ?? []);
    depthByCluster.set(cluster, dot(center, camera.basis[2]));
    return projectSphere(trace, center, camera);
  });
  if (!depthByCluster.size) return projected;
  const getDepth = (/** @type {Trace} */ trace) => depthByCluster.get(trace.meta.cluster) ?? 0;
  const isClusterTrace = (/** @type {Trace} */ { meta }) => meta?.cluster !== undefined && !meta.under;
  return [
    ...projected.filter(({ meta }) => meta?.under),
    ...projected.filter(isClusterTrace).sort((a, b) => getDepth(a) - getDepth(b)),
    ...projected.filter((trace) => !trace.meta?.under && !isClusterTrace(trace)),
  ];
}

/** @param {Trace} trace @param {Camera} camera @param {Placement} [placement] @returns {Trace} */
function projectTrace(trace, camera, placement) {
  const pivot = placement?.pivot ?? camera.center;
  const rotation = placement?.rotation;
  const [pivotX, pivotY] = camera.toScreen(placement ? addScaled(pivot, placement.shift) : pivot);
  // The rotation and the scale are folded into the basis, so each point costs one matrix product.
  const getColumn = (/** @type {number} */ j) => rotation?.map((row) => row[j] ?? 0) ?? [];
  const [right, up, normal] = camera.basis.map((axis) =>
    [0, 1, 2].map((j) => camera.scale * (rotation ? dot(getColumn(j), axis) : axis[j])),
  );
  const hasDepthCue = trace.z && trace.mode === "markers" && trace.meta?.cluster !== undefined;
  const x = new Float64Array(trace.x.length);
  const y = new Float64Array(trace.x.length);
  const depths = new Float64Array(hasDepthCue ? x.length : 0);
  for (let i = 0; i < x.length; i++) {
    const dx = trace.x[i] - pivot[0];
    const dy = trace.y[i] - pivot[1];
    const dz = trace.z ? trace.z[i] - pivot[2] : 0;
    x[i] = pivotX + dx * right[0] + dy * right[1] + dz * right[2];
    y[i] = pivotY - (dx * up[0] + dy * up[1] + dz * up[2]);
    if (hasDepthCue) depths[i] = dx * normal[0] + dy * normal[1] + dz * normal[2];
  }
  const depthCue = hasDepthCue && { marker: applyDepthCue(trace.marker, depths) };
  return { ...trace, type: "scatter", x, y, z: undefined, ...depthCue };
}

/** Make distant markers smaller and paler. @param {any} marker @param {Float64Array} depths Larger is nearer. */
function applyDepthCue(marker, depths) {
  let min = Infinity;
  let max = -Infinity;
  for (const depth of depths) {
    min = Math.min(min, depth);
    max = Math.max(max, depth);
  }
  const proximities = depths.map((depth) => (max > min ? (depth - min) / (max - min) : 0.5));
  return {
    ...marker,
    size: proximities.map((proximity, i) => (marker.size[i] ?? marker.size) * (0.62 + 0.55 * proximity)),
    opacity: proximities.map((proximity) => 0.45 + 0.55 * proximity),
  };
}

/**
 * A sphere as a shaded disc. If it has a ground plane, also its shadow and a drop line.
 * @param {Trace} trace
 * @param {number[]} center
 * @param {Camera} camera
 * @returns {Trace[]}
 */
function projectSphere(trace, center, camera) {
  const { radius, highlight, fill, edge, ground_height: groundHeight } = trace.meta.sphere;
  const pixelRadius = radius * camera.scale;
  /** @param {number[]} pixel @param {number} aspectRatio */
  const createEllipse = ([x, y], aspectRatio) => ({
    x: ELLIPSE_ANGLES.map((angle) => x + pixelRadius * Math.cos(angle)),
    y: ELLIPSE_ANGLES.map((angle) => y + aspectRatio * pixelRadius * Math.sin(angle)),
    fill: "toself",
  });
  const baseTrace = { ...trace, type: "scatter", z: undefined };
  const centerPixel = camera.toScreen(center);
  const colorscale = [
    [0, highlight],
    [1, fill],
  ];
  const disc = {
    ...baseTrace,
    ...createEllipse(centerPixel, 1),
    line: { ...trace.line, color: edge, width: 1 },
    fillgradient: { type: "radial", colorscale },
  };
  if (groundHeight === undefined) return [disc];
  const groundPixel = camera.toScreen([center[0], center[1], groundHeight]);
  /** @param {string} role @param {number} opacity @param {number} width */
  const createGroundTrace = (role, opacity, width) => ({
    ...baseTrace,
    showlegend: false,
    opacity,
    line: { color: getThemeColor("neutral"), width },
    fillcolor: getThemeColor("neutral"),
    meta: { cluster: trace.meta.cluster, under: true, role },
  });
  const dropLine = { x: [centerPixel[0], groundPixel[0]], y: [centerPixel[1], groundPixel[1]] };
  return [
    { ...createGroundTrace("shadow", 0.2, 0), ...createEllipse(groundPixel, Math.sin(camera.pitch)) },
    { ...createGroundTrace("drop_line", 0.55, 1), ...dropLine },
    disc,
  ];
}
