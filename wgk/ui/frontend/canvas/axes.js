// Labeled axes as projected traces: a grid with ticks in 2D, and an orientation indicator in 3D.
import { getThemeColor } from "../runtime/theme.js";

/** @import {Trace} from "../runtime/traces.js" */
/** @import {Camera} from "./camera.js" */
/** @typedef {{x: number, y: number, text: string}} Label */

const TICK_SPACING = { x: 90, y: 70 }; // Minimum pixels between ticks.
const MAX_TICK_COUNT = 20;
const INDICATOR_LENGTH = 36; // Pixels.

/** @param {string[]} names The axis names, as Plotly text. @param {Camera} camera @returns {Trace[]} */
export function createAxisTraces(names, camera) {
  return camera.dim === 3 ? createOrientationIndicator(names, camera) : createGrid(names, camera);
}

/** @param {string[]} names @param {Camera} camera */
function createOrientationIndicator(names, { width, height, basis: [right, up] }) {
  const originX = width - 100;
  const originY = height - 50;
  const labels = names.map((text, i) => ({
    x: originX + INDICATOR_LENGTH * right[i],
    y: originY - INDICATOR_LENGTH * up[i],
    text,
  }));
  const x = labels.flatMap((label) => [originX, label.x, NaN]);
  const y = labels.flatMap((label) => [originY, label.y, NaN]);
  return [createLineTrace(x, y), createTextTrace(labels, "top center", 12, "foreground")];
}

/** @param {string[]} names The y name is empty for one-dimensional data. @param {Camera} camera */
function createGrid([xName, yName], camera) {
  const { width, height } = camera;
  // Ticks avoid the corners, which contain the axis names and the toolbar.
  const [minX, minY] = camera.toScene(50, height - 45);
  const [maxX, maxY] = camera.toScene(width - 20, 70);
  const xTicks = computeTicks(minX, maxX, width / TICK_SPACING.x);
  const yTicks = yName ? computeTicks(minY, maxY, height / TICK_SPACING.y) : [];
  const xLabels = xTicks.map((tick) => ({
    x: camera.toScreen([tick, 0])[0],
    y: height - 10,
    text: `${tick}`,
  }));
  const yLabels = yTicks.map((tick) => ({ x: 6, y: camera.toScreen([0, tick])[1], text: `${tick}` }));
  const gridX = [...xLabels.flatMap(({ x }) => [x, x, NaN]), ...yLabels.flatMap(() => [0, width, NaN])];
  const gridY = [...xLabels.flatMap(() => [0, height, NaN]), ...yLabels.flatMap(({ y }) => [y, y, NaN])];
  return [
    { ...createLineTrace(gridX, gridY), opacity: 0.12 },
    createTextTrace(xLabels, "middle center"),
    createTextTrace(yLabels, "middle right"),
    createTextTrace([{ x: width - 8, y: height - 28, text: `${xName} →` }], "middle left", 13, "foreground"),
    createTextTrace(yName ? [{ x: 8, y: 46, text: `↑ ${yName}` }] : [], "middle right", 13, "foreground"),
  ];
}

/** About `targetCount` multiples of 1, 2 or 5 × 10ⁿ. @param {number} min @param {number} max @param {number} targetCount */
function computeTicks(min, max, targetCount) {
  const minStep = (max - min) / Math.max(targetCount, 2);
  const magnitude = 10 ** Math.floor(Math.log10(minStep));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= minStep) ?? 10);
  const firstIndex = Math.ceil(min / step);
  const length = Math.min(Math.floor(max / step) - firstIndex + 1, MAX_TICK_COUNT) || 0;
  return Array.from({ length }, (_, i) => Number(((firstIndex + i) * step).toPrecision(12)));
}

/** @param {number[]} x @param {number[]} y NaN separates segments. @returns {Trace} */
function createLineTrace(x, y) {
  return { mode: "lines", x, y, line: { color: getThemeColor("neutral"), width: 1 } };
}

/** @param {Label[]} labels @param {string} textposition @returns {Trace} */
function createTextTrace(labels, textposition, size = 11, colorName = "neutral") {
  return {
    mode: "text",
    x: labels.map(({ x }) => x),
    y: labels.map(({ y }) => y),
    text: labels.map(({ text }) => text),
    textposition,
    textfont: { size, color: getThemeColor(colorName) },
  };
}
