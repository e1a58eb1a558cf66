// Reveals a curve in step with a player. Plotly is too slow to redraw it on every animation frame, so it
// draws up to the player's target frame, and a CSS clip path hides the part not yet reached.
import { getScaledMargins } from "../runtime/plotly.js";

/** @import {Player} from "../canvas/player.js" */

// The x range starts at this length and triples when exceeded, so it does not reveal the run's length.
const INITIAL_X_RANGE = 16;
const MIN_FINAL_X_RANGE = 8;
const X_RANGE_PADDING = 1.02;
const MARKER_RADIUS = 3; // Pixels.
// Fixed margins, in pixels, determine the plot area without inspecting Plotly's output.
const AXIS_MARGINS = { l: 62, b: 44 };

/**
 * The x coordinate that the curve has reached, and the upper limit of the x axis.
 * @param {any} figure
 * @param {number} position A fractional frame index.
 */
function getCurveExtent({ data: [{ x }] }, position) {
  const previousX = x[Math.floor(position)];
  const nextX = x[Math.ceil(position)];
  let range = INITIAL_X_RANGE;
  while (range < nextX) range *= 3;
  if (position === x.length - 1) range = Math.max(nextX, MIN_FINAL_X_RANGE);
  return { currentX: previousX + (nextX - previousX) * (position % 1), maxX: X_RANGE_PADDING * range };
}

/**
 * The figure with its curve cut off at the player's target frame.
 * @param {any} figure Its first trace has one point per frame.
 * @param {Player} player
 */
export function truncateCurve(figure, { position, targetFrame }) {
  const {
    data: [curve],
    layout,
  } = figure;
  const { maxX } = getCurveExtent(figure, position);
  return {
    data: [{ ...curve, x: curve.x.slice(0, Math.max(targetFrame, Math.ceil(position)) + 1) }],
    layout: {
      ...layout,
      margin: { ...layout.margin, ...AXIS_MARGINS },
      xaxis: { ...layout.xaxis, range: [0, maxX], automargin: false },
      yaxis: { ...layout.yaxis, automargin: false },
    },
  };
}

/**
 * A `clip-path` for the plot of `truncateCurve` that shows the axes and the curve up to the player's position.
 * @param {any} figure
 * @param {Player} player
 */
export function getCurveClipPath(figure, player) {
  const margins = getScaledMargins(truncateCurve(figure, player));
  const { currentX, maxX } = getCurveExtent(figure, player.position);
  const plotWidth = `(100% - ${margins.l + margins.r}px)`;
  const x = `calc(${margins.l + MARKER_RADIUS}px + ${plotWidth} * ${currentX / maxX})`;
  const y = `calc(100% - ${margins.b}px)`;
  return `polygon(0 0, ${x} 0, ${x} ${y}, 100% ${y}, 100% 100%, 0 100%)`;
}
