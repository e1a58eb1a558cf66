// The sweep diagram and its marker. The marker is a separate element over the Plotly chart, so it
// follows the pointer at the frame rate without redrawing the curves.
import {
  clamp,
  createElement,
  debounceUntilPaint,
  KEYBOARD_COMMIT_DELAY_MS,
  onArrowKeys,
  onDrag,
  setText,
} from "../runtime/dom.js";
import { listSweepValues } from "../runtime/gif_export.js";
import { getScaledMargins, purgePlot, renderPlot } from "../runtime/plotly.js";
import { createSaveMenu, registerSlidePart } from "../runtime/slide_export.js";
import { getThemeColor, onThemeChange } from "../runtime/theme.js";
import { decodeArrays } from "../runtime/traces.js";

/** @import {SlideText} from "../runtime/slide_export.js" */
/** @import {SweepMarker} from "../types.js" */

const DISTANCE_DIGITS = 3; // Significant digits of the marker's distance.
const NARROW_WIDTH = 560; // Pixels. A narrower chart gets a smaller font, so that its labels fit.
const NARROW_FONT_SIZE = 11;

/** The position of `value` on a logarithmic Plotly axis, from 0 to 1. @param {{range: number[]}} axis @param {number} value */
const toAxisFraction = ({ range: [min, max] }, value) => (Math.log10(value) - min) / (max - min);

export class Diagram {
  /** @type {any} */
  figure = null;
  /** The values of the parameter at which the marker can stand. @type {number[]} */
  values = [];
  /** @type {SweepMarker} */
  marker = { at: 1, distance: 1 };
  /** Whether a pointer drag or a sequence of key presses is in progress. */
  isDragging = false;
  caption = createElement("p", { class: "wgk-sweep-caption" });
  #plot = createElement("div", { class: "wgk-plot", role: "img" });
  #hint = createElement("span", { "aria-hidden": "true" }, "Drag me");
  #handle = createElement(
    "button",
    { type: "button", class: "wgk-sweep-marker", "aria-label": "Marker. Arrow keys move it." },
    this.#hint,
  );
  #dragArea = createElement("div", { class: "wgk-sweep-area" }, this.#handle);
  #figureJson = "";
  #commitTimer = 0;
  #requestRender = debounceUntilPaint(() => this.#render());
  #resizeObserver = new ResizeObserver(this.#requestRender);
  #unsubscribers;
  #callbacks;

  /**
   * @param {{onMove: () => void, onRelease: () => void, getSlideText: () => SlideText}} callbacks
   */
  constructor(callbacks) {
    this.#callbacks = callbacks;
    const slidePart = { root: this.#plot, getFigure: () => this.#exportFigure() };
    const { menu } = createSaveMenu(slidePart, callbacks.getSlideText);
    const toolbar = createElement("div", { class: "wgk-toolbar" }, menu);
    const chart = createElement("div", { class: "wgk-sweep-chart" }, this.#plot, this.#dragArea, toolbar);
    this.root = createElement("div", { class: "wgk-sweep-diagram" }, chart, this.caption);
    onDrag(this.#dragArea, this.#dragArea, (x, y) => this.#startDrag(x, y));
    onArrowKeys(this.#handle, (dx, dy) => this.#stepMarker(dx, dy));
    this.#resizeObserver.observe(this.#plot);
    this.#unsubscribers = [onThemeChange(this.#requestRender), registerSlidePart(slidePart)];
  }

  /** @param {any} figure @param {string} title @param {string} caption */
  showFigure(figure, title, caption) {
    this.figure = figure;
    this.#plot.setAttribute("aria-label", title);
    setText(this.caption, caption);
    const figureJson = JSON.stringify(figure);
    if (figureJson !== this.#figureJson) this.#requestRender();
    this.#figureJson = figureJson;
  }

  /** @param {SweepMarker} marker */
  positionMarker(marker) {
    this.marker = marker;
    const { xaxis, yaxis } = this.figure.layout;
    const x = toAxisFraction(xaxis, marker.at);
    this.#handle.style.left = `${100 * x}%`;
    this.#handle.style.top = `${100 * (1 - toAxisFraction(yaxis, marker.distance))}%`;
    this.#handle.classList.toggle("wgk-labels-left", x > 0.5);
  }

  /** Return distances that are evenly spaced on the vertical axis, from its top to its bottom. */
  listDistances() {
    return listSweepValues(0, 1, 0.01).map((fraction) => this.#getDistanceAt(1 - fraction));
  }

  dispose() {
    clearTimeout(this.#commitTimer);
    this.#resizeObserver.disconnect();
    for (const unsubscribe of this.#unsubscribers) unsubscribe();
    purgePlot(this.#plot);
  }

  #render() {
    if (!this.figure) return;
    const { t, r, b, l } = getScaledMargins(this.figure);
    const bottom = `calc(${b}px + (100% - ${t + b}px) * ${this.figure.layout.yaxis.domain[0]})`;
    this.#dragArea.style.inset = `${t}px ${r}px ${bottom} ${l}px`;
    const { data, layout } = this.figure;
    const size = this.#plot.clientWidth < NARROW_WIDTH ? NARROW_FONT_SIZE : layout.font.size;
    renderPlot(this.#plot, { data, layout: { ...layout, font: { ...layout.font, size } } }, true);
  }

  /** @param {number} startX @param {number} startY */
  #startDrag(startX, startY) {
    const { clientWidth: width, clientHeight: height } = this.#dragArea;
    const move = (/** @type {number} */ x, /** @type {number} */ y) => {
      const offsets = this.values.map((value) =>
        Math.abs(toAxisFraction(this.figure.layout.xaxis, value) - x / width),
      );
      this.#moveMarker(offsets.indexOf(Math.min(...offsets)), 1 - y / height);
    };
    move(startX, startY);
    return {
      move,
      end: () => {
        this.#handle.focus({ preventScroll: true });
        this.#release();
      },
    };
  }

  /** @param {number} dx @param {number} dy In pixels. */
  #stepMarker(dx, dy) {
    const index = clamp(this.values.indexOf(this.marker.at) + Math.sign(dx), 0, this.values.length - 1);
    const fraction = toAxisFraction(this.figure.layout.yaxis, this.marker.distance);
    this.#moveMarker(index, fraction - dy / this.#dragArea.clientHeight);
    this.#commitTimer = setTimeout(() => this.#release(), KEYBOARD_COMMIT_DELAY_MS);
  }

  /** @param {number} valueIndex @param {number} heightFraction From the bottom of the vertical axis. */
  #moveMarker(valueIndex, heightFraction) {
    clearTimeout(this.#commitTimer);
    this.isDragging = true;
    this.#hint.hidden = true;
    this.positionMarker({ at: this.values[valueIndex], distance: this.#getDistanceAt(heightFraction) });
    this.#callbacks.onMove();
  }

  /** @param {number} heightFraction From the bottom of the vertical axis. */
  #getDistanceAt(heightFraction) {
    const [min, max] = this.figure.layout.yaxis.range;
    const distance = 10 ** (min + clamp(heightFraction, 0, 1) * (max - min));
    return Number(distance.toPrecision(DISTANCE_DIGITS));
  }

  #release() {
    this.isDragging = false;
    this.#callbacks.onRelease();
  }

  #exportFigure() {
    const { data, layout } = decodeArrays(this.figure);
    const markerTrace = {
      type: "scatter",
      mode: "markers",
      x: [this.marker.at],
      y: [this.marker.distance],
      marker: { size: 14, color: getThemeColor("accent") },
      cliponaxis: false,
      showlegend: false,
    };
    return { data: [...data, markerTrace], layout };
  }
}
