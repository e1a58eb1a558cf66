// Renders projected Plotly traces on a 2D canvas, because Plotly.js cannot redraw them at 60 frames a second.
import { getThemeColor, resolveColor } from "../runtime/theme.js";

/** @import {Trace} from "../runtime/traces.js" */

/** @type {Record<string, number[]>} */
const DASH_PATTERNS = { dash: [7, 6], dot: [2, 4] };

/** The vertices of each marker symbol, in units of the marker radius. @type {Record<string, number[][]>} */
// biome-ignore format: one polygon per line
const MARKER_POLYGONS = {
  square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  diamond: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
  cross: [
    [-0.4, -1.2], [0.4, -1.2], [0.4, -0.4], [1.2, -0.4], [1.2, 0.4], [0.4, 0.4],
    [0.4, 1.2], [-0.4, 1.2], [-0.4, 0.4], [-1.2, 0.4], [-1.2, -0.4], [-0.4, -0.4],
  ],
};

/** By marker symbol or line dash. @type {Record<string, string>} */
const LEGEND_GLYPHS = {
  circle: "●",
  square: "■",
  diamond: "◆",
  cross: "✚",
  "circle-open": "○",
  "square-open": "□",
  "diamond-open": "◇",
  solid: "—",
  dash: "– –",
  dot: "···",
};

// Up to this radius in pixels a symbol is indistinguishable from a square, which is much faster to draw.
const MAX_SHAPELESS_RADIUS = 1.6;
const LINE_HEIGHT = 1.25;
const MAX_CACHED_TEXTS = 500;

/** @type {Map<string, string[]>} */
const parsedTextCache = new Map();

/** Convert Plotly text, with its entities and <br> tags, to lines of plain text. @param {string} text */
export function parsePlotlyText(text) {
  if (!/[&<]/.test(text)) return [text];
  if (parsedTextCache.size > MAX_CACHED_TEXTS) parsedTextCache.clear();
  const parseLine = (/** @type {string} */ line) =>
    new DOMParser().parseFromString(line, "text/html").body.textContent ?? "";
  if (!parsedTextCache.has(text)) parsedTextCache.set(text, text.split("<br>").map(parseLine));
  return parsedTextCache.get(text) ?? [];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Trace} trace In pixels, with mode "lines" (optionally filled), "text" or "markers".
 * @param {string} fontFamily
 */
export function renderTrace(context, trace, fontFamily) {
  context.globalAlpha = trace.opacity ?? 1;
  if (trace.mode === "lines") renderLines(context, trace);
  else if (trace.mode === "text") renderText(context, trace, fontFamily);
  else renderMarkers(context, trace);
}

/** The character and color that represent a trace in the legend. @param {Trace} trace */
export function getLegendGlyph({ mode, line, marker, fill, meta }) {
  const color = mode === "lines" ? (meta?.sphere?.edge ?? line.color) : marker.color;
  const text = fill || meta?.sphere ? "▨" : LEGEND_GLYPHS[mode === "lines" ? line.dash : marker.symbol];
  return { text, color: typeof color === "string" ? resolveColor(color) : "inherit" };
}

/** @param {CanvasRenderingContext2D} context @param {Trace} trace NaN separates its polylines. */
function renderLines(context, { x, y, line, fill, fillcolor, fillgradient }) {
  context.beginPath();
  for (let i = 0; i < x.length; i++) {
    if (Number.isNaN(x[i])) continue;
    if (i === 0 || Number.isNaN(x[i - 1])) context.moveTo(x[i], y[i]);
    else context.lineTo(x[i], y[i]);
  }
  if (fill) {
    context.fillStyle = fillgradient
      ? createSphereGradient(context, x, y, fillgradient.colorscale)
      : resolveColor(fillcolor);
    context.fill();
  }
  if (!line.width) return;
  context.setLineDash(DASH_PATTERNS[line.dash] ?? []);
  context.strokeStyle = resolveColor(line.color);
  context.lineWidth = line.width;
  context.stroke();
}

/**
 * The shading of a sphere lit from the upper left.
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} x The circular outline, starting at its rightmost point.
 * @param {number[]} y
 * @param {[number, string][]} colorStops
 */
function createSphereGradient(context, x, y, colorStops) {
  const radius = Math.abs(x[0] - x[x.length >> 1]) / 2;
  const centerX = x[0] - radius;
  const centerY = y[0];
  const highlightX = centerX - 0.4 * radius;
  const highlightY = centerY - 0.45 * radius;
  const gradient = context.createRadialGradient(highlightX, highlightY, 0, centerX, centerY, radius);
  for (const [offset, color] of colorStops) gradient.addColorStop(offset, resolveColor(color));
  return gradient;
}

/** @param {CanvasRenderingContext2D} context @param {Trace} trace @param {string} fontFamily */
function renderText(context, { x, y, text, textfont, textposition = "middle center" }, fontFamily) {
  const { size, color, weight = "normal" } = textfont;
  const [vertical, horizontal] = textposition.split(" ");
  context.font = `${weight} ${size}px ${fontFamily}`;
  // Plotly names the side of the anchor that the text is on; the canvas names the aligned edge.
  context.textAlign = horizontal === "center" ? "center" : horizontal === "left" ? "right" : "left";
  context.textBaseline = "middle";
  context.fillStyle = resolveColor(color);
  // A translucent halo keeps the text legible over other traces.
  context.strokeStyle = `${resolveColor(getThemeColor("background"))}aa`;
  context.lineJoin = "round";
  context.lineWidth = 3;
  context.setLineDash([]);
  for (let i = 0; i < x.length; i++) {
    const lines = parsePlotlyText(text[i]);
    const anchorRow = { top: lines.length - 0.4, bottom: -0.6 }[String(vertical)] ?? (lines.length - 1) / 2;
    for (const [row, line] of lines.entries()) {
      const lineY = y[i] + LINE_HEIGHT * size * (row - anchorRow);
      context.strokeText(line, x[i], lineY);
      context.fillText(line, x[i], lineY);
    }
  }
}

/** @param {CanvasRenderingContext2D} context @param {Trace} trace */
function renderMarkers(context, { x, y, marker, opacity = 1 }) {
  const [shape, variant] = marker.symbol.split("-");
  const vertices = MARKER_POLYGONS[shape];
  let currentColor = "";
  context.setLineDash([]);
  context.lineWidth = 1.6;
  for (let i = 0; i < x.length; i++) {
    const radius = (marker.size[i] ?? marker.size) / 2;
    const color = typeof marker.color === "string" ? marker.color : marker.colorscale[marker.color[i]][1];
    if (color !== currentColor) {
      currentColor = color;
      context.fillStyle = resolveColor(color);
      context.strokeStyle = resolveColor(color);
    }
    if (marker.opacity?.length) context.globalAlpha = opacity * marker.opacity[i];
    if (radius <= MAX_SHAPELESS_RADIUS) {
      context.fillRect(x[i] - radius * 0.8, y[i] - radius * 0.8, radius * 1.6, radius * 1.6);
      continue;
    }
    context.beginPath();
    if (vertices) for (const [dx, dy] of vertices) context.lineTo(x[i] + dx * radius, y[i] + dy * radius);
    else context.arc(x[i], y[i], radius, 0, 2 * Math.PI);
    context.closePath();
    if (variant === "open") context.stroke();
    else context.fill();
  }
}
