// One Plotly chart against centroid distance. The cursor is a separate element over the plot, so it
// can follow a drag at the frame rate without redrawing the curves.

import { setTextWithTerms } from "../components/glossary.js";
import { clamp, createElement, getTextScale, setText } from "../runtime/dom.js";
import { getScaledMargins, purgePlot, renderPlot } from "../runtime/plotly.js";
import { createSaveMenu, registerSlidePart } from "../runtime/slide_export.js";
import { getThemeColor, onThemeChange } from "../runtime/theme.js";
import { decodeArrays, escapePlotlyText } from "../runtime/traces.js";

/** @typedef {{value: number, text?: string, color?: string}} CursorPoint */
/**
 * @typedef {object} ChartSlideOptions
 * @property {() => string} getAxisTitle
 * @property {() => string} getCaption For a slide of this chart alone.
 * @property {number} weight Its relative height on a slide of the whole view.
 * @property {boolean} [isLast] Whether it shows the shared axis title on a slide of the whole view.
 */

const LABEL_HEIGHT_PX = 14;
const SLIDE_FONT_SIZE_PX = 12;
const SLIDE_NOTE_FONT_SIZE_PX = 11;
const SLIDE_LABEL_HEIGHT_PX = 15;
const SLIDE_LABEL_OFFSET_PX = 22;
const SLIDE_MARKER_RADIUS_PX = 4;
const FULL_SLIDE_FONT_SCALE = 1.4; // For a chart that is alone on its slide.
const EMPTY_FIGURE = { data: [], layout: { xaxis: { visible: false }, yaxis: { visible: false } } };

/**
 * Return the position of `value` on a Plotly axis: 0 at its start and 1 at its end.
 * @param {{type?: string, range: number[]}} axis
 * @param {number} value
 */
function toAxisFraction({ type, range: [min, max] }, value) {
  const scaledValue = type === "log" ? Math.log10(value) : value;
  return (scaledValue - min) / (max - min);
}

export class ProfileChart {
  /** @type {any} */
  figure = null;
  /** The cursor's position on the x axis. */
  distance = 0;
  /** @type {CursorPoint[]} */
  points = [];
  value = createElement("b");
  note = createElement("span", { class: "wgk-muted" });
  #heading;
  #plot = createElement("div", { class: "wgk-plot", "aria-hidden": "true" });
  #cursor = createElement("div", { class: "wgk-cursor", "aria-hidden": "true", hidden: "" });
  /** Measured when the chart is rendered, so that moving the cursor forces no layout. */
  #metrics = { width: 0, height: 0, labelHeight: LABEL_HEIGHT_PX };
  /** @type {Record<string, number>} */
  #margins = {};
  #resizeObserver = new ResizeObserver(() => this.render());
  #cleanups;
  #options;

  /**
   * @param {string} name The value of `data-view` and of `data-panel`.
   * @param {string} title
   * @param {ChartSlideOptions} options
   */
  constructor(name, title, options) {
    this.#options = options;
    const titleElement = createElement("span");
    setTextWithTerms(titleElement, title);
    this.#heading = createElement("h2", {}, titleElement, " ", this.value, " ", this.note);
    const body = createElement("div", {}, this.#plot, this.#cursor);
    this.root = createElement("section", { "data-view": name, "data-panel": name }, this.#heading, body);
    const { root } = this;
    const { menu } = createSaveMenu(
      { root, getFigure: (_, height) => this.#buildSlideFigure(height, true) },
      () => ({
        title: this.#heading.textContent ?? "",
        caption: options.getCaption(),
      }),
    );
    root.append(createElement("div", { class: "wgk-toolbar" }, menu));
    this.#resizeObserver.observe(this.#plot);
    this.#cleanups = [
      onThemeChange(() => this.render()),
      registerSlidePart({
        root,
        weight: options.weight,
        getFigure: (_, height) => this.#buildSlideFigure(height, false),
      }),
    ];
  }

  /** Whether the distance is outside the x axis, so that the cursor is drawn at its end. */
  get isCursorOffAxis() {
    if (!this.figure) return false;
    const xFraction = toAxisFraction(this.figure.layout.xaxis, this.distance);
    return xFraction < 0 || xFraction > 1;
  }

  async render() {
    const { clientWidth: width, clientHeight: height } = this.#plot;
    this.#metrics = { width, height, labelHeight: LABEL_HEIGHT_PX * getTextScale() };
    if (this.figure) {
      this.#margins = getScaledMargins(this.figure);
      await renderPlot(this.#plot, this.figure, true);
    }
    this.updateCursor();
  }

  updateCursor() {
    this.#cursor.hidden = !this.figure;
    if (!this.figure) return;
    const margins = this.#margins;
    const plotWidth = this.#metrics.width - margins.l - margins.r;
    const plotHeight = this.#metrics.height - margins.t - margins.b;
    const xFraction = clamp(toAxisFraction(this.figure.layout.xaxis, this.distance), 0, 1);
    this.#cursor.classList.toggle("wgk-off-axis", this.isCursorOffAxis);
    this.#cursor.style.transform = `translate(${margins.l + xFraction * plotWidth}px, ${margins.t}px)`;
    this.#cursor.style.height = `${plotHeight}px`;
    this.#cursor.dataset.distance = String(this.distance);
    this.#cursor.classList.toggle("wgk-labels-left", xFraction > 0.5);
    this.#updateCursorPoints(plotHeight);
  }

  /**
   * Return the points from top to bottom, with the pixel offsets of their markers and of their labels,
   * which are shifted to avoid overlap.
   * @param {number} plotHeight
   * @param {number} labelHeight
   */
  #positionPoints(plotHeight, labelHeight) {
    let minLabelY = labelHeight / 2;
    return this.points
      .toSorted((first, second) => second.value - first.value)
      .map((point, index) => {
        const y = (1 - clamp(toAxisFraction(this.figure.layout.yaxis, point.value), 0, 1)) * plotHeight;
        // Leave room above the axis for this label and those below it.
        const maxLabelY = plotHeight - (this.points.length - index - 0.5) * labelHeight;
        const labelY = Math.min(Math.max(y, minLabelY), maxLabelY);
        minLabelY = labelY + labelHeight;
        return { ...point, y, labelY };
      });
  }

  /** @param {number} plotHeight */
  #updateCursorPoints(plotHeight) {
    const cursor = this.#cursor;
    while (cursor.children.length > this.points.length) cursor.lastChild?.remove();
    const positions = this.#positionPoints(plotHeight, this.#metrics.labelHeight);
    for (const [index, { text = "", color, y, labelY }] of positions.entries()) {
      const marker = /** @type {HTMLElement} */ (
        cursor.children[index] ?? cursor.appendChild(createElement("i", {}, createElement("span")))
      );
      const label = /** @type {HTMLElement} */ (marker.firstChild);
      marker.style.transform = `translateY(${y}px)`;
      marker.style.color = color ? `var(--wgk-${color.slice(1)}, ${color})` : "";
      label.style.transform = `translateY(${labelY - y}px)`;
      setText(label, text);
    }
  }

  /**
   * Return the figure with its cursor drawn in. Alone on a slide, its heading is the slide's title.
   * @param {number} height
   * @param {boolean} isAlone
   */
  #buildSlideFigure(height, isAlone) {
    const { data, layout } = decodeArrays(structuredClone(this.figure ?? EMPTY_FIGURE));
    const axisTitle = isAlone || this.#options.isLast ? this.#options.getAxisTitle() : "";
    const fontScale = isAlone ? FULL_SLIDE_FONT_SCALE : 1;
    const { l = 0, r = 0 } = layout.margin ?? {};
    const [t, b] = [isAlone ? 8 : 24, axisTitle ? 38 : 18];
    layout.margin = { l: l * fontScale, r: r * fontScale, t, b: b * fontScale, autoexpand: false };
    layout.font = { ...layout.font, size: SLIDE_FONT_SIZE_PX * fontScale };
    layout.xaxis.title = { text: escapePlotlyText(axisTitle), standoff: 4, font: { size: layout.font.size } };
    if (!isAlone) {
      // In a plot this low, a label's background would hide the curve.
      for (const label of layout.annotations ?? [])
        Object.assign(label, {
          bgcolor: "transparent",
          font: { ...label.font, size: SLIDE_NOTE_FONT_SIZE_PX },
        });
      const font = { size: 14, weight: "bold", color: getThemeColor("foreground") };
      layout.title = {
        text: escapePlotlyText(this.#heading.textContent ?? ""),
        x: 0,
        y: 1,
        yanchor: "top",
        pad: { t: 6 },
        font,
      };
    }
    if (this.figure) this.#drawSlideCursor(layout, height - t - layout.margin.b, fontScale);
    return { data, layout };
  }

  /** Add the cursor to `layout`. A line joins each reading to its marker. @param {any} layout @param {number} plotHeight @param {number} fontScale */
  #drawSlideCursor(layout, plotHeight, fontScale) {
    const accentColor = getThemeColor("accent");
    const x = clamp(toAxisFraction(layout.xaxis, this.distance), 0, 1);
    const paperAxes = { xref: "paper", yref: "paper" };
    const cursorLine = { color: accentColor, width: 2, dash: this.isCursorOffAxis ? "dot" : "solid" };
    layout.shapes = [
      ...(layout.shapes ?? []),
      { ...paperAxes, type: "line", x0: x, x1: x, y0: 0, y1: 1, line: cursorLine },
    ];
    layout.annotations ??= [];
    const radius = SLIDE_MARKER_RADIUS_PX * fontScale;
    const isLabelLeft = x > 0.5;
    for (const point of this.#positionPoints(plotHeight, SLIDE_LABEL_HEIGHT_PX * fontScale)) {
      const { text, color = accentColor } = point;
      const y = 1 - point.y / plotHeight;
      const anchor = { xsizemode: "pixel", ysizemode: "pixel", xanchor: x, yanchor: y };
      const extent = { x0: -radius, x1: radius, y0: -radius, y1: radius };
      layout.shapes.push({
        ...paperAxes,
        ...anchor,
        ...extent,
        type: "circle",
        fillcolor: color,
        line: { width: 0 },
      });
      if (!text) continue;
      layout.annotations.push({
        ...paperAxes,
        x,
        y,
        ax: (isLabelLeft ? -1 : 1) * SLIDE_LABEL_OFFSET_PX * fontScale,
        ay: point.labelY - point.y,
        xanchor: isLabelLeft ? "right" : "left",
        text: escapePlotlyText(text),
        font: { color, weight: "bold", size: SLIDE_FONT_SIZE_PX * fontScale },
        bgcolor: getThemeColor("background"),
        borderpad: 0,
        borderwidth: 0,
        showarrow: true,
        arrowhead: 0,
        arrowwidth: 1,
        arrowcolor: color,
      });
    }
  }

  dispose() {
    this.#resizeObserver.disconnect();
    for (const cleanup of this.#cleanups) cleanup();
    purgePlot(this.#plot);
  }
}
