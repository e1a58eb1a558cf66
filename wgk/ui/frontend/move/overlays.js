// Traces that the editor builds itself: the path of a drag, and the cluster labels of an export.
import { getThemeColor } from "../runtime/theme.js";
import { escapePlotlyText } from "../runtime/traces.js";

/** @import {Camera} from "../canvas/camera.js" */
/** @import {ClusterHandle} from "../types.js" */

const CIRCLE_SEGMENTS = 48;
const CROSS_HALF_SIZE_PX = 7;

/**
 * Return dotted traces for a centroid's path and for the cluster's outline at its start.
 * @param {ClusterHandle} cluster
 * @param {number[][]} path In figure coordinates.
 */
export function buildTrailTraces({ color, radius }, path) {
  const [start] = path;
  if (path.every((point) => point.every((value, axis) => value === start[axis]))) return [];
  const [startX, startY, ...startZ] = start;
  const outline = Array.from({ length: CIRCLE_SEGMENTS + 1 }, (_, index) => {
    const angle = (2 * Math.PI * index) / CIRCLE_SEGMENTS;
    return [startX + radius * Math.cos(angle), startY + radius * Math.sin(angle), ...startZ];
  });
  return [path, outline].map((points) => {
    const [x, y, z] = start.map((_, axis) => points.map((point) => point[axis]));
    const line = { color, width: 1.4, dash: "dot" };
    return { x, y, z, mode: "lines", line, opacity: 0.7, meta: { under: true, role: "trail" } };
  });
}

/**
 * Return traces in pixels that replace the handles in an export: a name on each cluster's rim, and
 * a cross on the selected centroid.
 * @param {ClusterHandle[]} clusters
 * @param {number[][]} centroids In figure coordinates.
 * @param {number} selectedCode
 * @param {Camera} camera
 */
export function buildLabelTraces(clusters, centroids, selectedCode, camera) {
  if (!centroids.length) return [];
  const color = getThemeColor("foreground");
  const [crossX, crossY] = camera.toScreen(centroids[selectedCode]);
  const cross = {
    mode: "lines",
    x: [crossX - CROSS_HALF_SIZE_PX, crossX + CROSS_HALF_SIZE_PX, NaN, crossX, crossX],
    y: [crossY, crossY, NaN, crossY - CROSS_HALF_SIZE_PX, crossY + CROSS_HALF_SIZE_PX],
    line: { color, width: 1.5 },
  };
  const names = clusters.map(({ name, radius }, code) => {
    const [x, y] = camera.toScreen(centroids[code]);
    const rimOffset = Math.SQRT1_2 * radius * camera.scale + 3;
    return {
      mode: "text",
      x: [x - rimOffset],
      y: [y - rimOffset],
      text: [escapePlotlyText(name)],
      textposition: "top left",
      textfont: { size: 16, color, weight: "bold" },
    };
  });
  return [cross, ...names];
}
