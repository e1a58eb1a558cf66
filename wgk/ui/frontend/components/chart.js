// A Plotly chart with a Save menu. Its element persists across reruns.
import { createElement, debounceUntilPaint } from "../runtime/dom.js";
import { purgePlot, renderPlot } from "../runtime/plotly.js";
import { createSaveMenu, registerSlidePart } from "../runtime/slide_export.js";
import { onThemeChange } from "../runtime/theme.js";
import { decodeArrays } from "../runtime/traces.js";

/** @import {ChartProps} from "../types.js" */

export default class Chart {
  /** Set by the first `update`. @type {ChartProps} */
  props = /** @type {any} */ (null);
  plot = createElement("div", { class: "wgk-plot", role: "img" });
  #figureJson = "";
  // Plotly renders after the next paint, so that it never delays text updates.
  #requestRender = debounceUntilPaint(() => this.props && renderPlot(this.plot, this.props.figure));
  #resizeObserver = new ResizeObserver(this.#requestRender);
  #unsubscribers;

  /** @param {HTMLElement} parent */
  constructor(parent) {
    const slidePart = { root: this.plot, getFigure: () => this.#exportFigure() };
    const { menu } = createSaveMenu(slidePart, () => ({
      title: this.props.caption,
      caption: this.props.description,
    }));
    const toolbar = createElement("div", { class: "wgk-toolbar" }, menu);
    this.root = parent.appendChild(createElement("div", { class: "wgk-chart" }, this.plot, toolbar));
    this.#resizeObserver.observe(this.plot);
    this.#unsubscribers = [onThemeChange(this.#requestRender), registerSlidePart(slidePart)];
  }

  /** @param {ChartProps} props */
  update(props) {
    this.props = props;
    this.plot.setAttribute("aria-label", props.caption);
    const figureJson = JSON.stringify(props.figure);
    if (figureJson !== this.#figureJson) this.#requestRender();
    this.#figureJson = figureJson;
  }

  /** @param {(point: any) => void} handleClick Receives the first point of each Plotly click event. */
  onPointClick(handleClick) {
    // Plotly adds `on` to the element only once it has drawn, so subscribe when the pointer arrives.
    const plot = /** @type {any} */ (this.plot);
    const subscribeToClicks = () => {
      plot.removeAllListeners?.("plotly_click");
      plot.on?.("plotly_click", (/** @type {any} */ { points }) => handleClick(points[0]));
    };
    plot.addEventListener("pointerover", subscribeToClicks);
    plot.addEventListener("pointerdown", subscribeToClicks);
  }

  dispose() {
    this.#resizeObserver.disconnect();
    for (const unsubscribe of this.#unsubscribers) unsubscribe();
    purgePlot(this.plot);
  }

  /** `layout.meta.saved` holds layout overrides for exports, such as a legend that the page shows as HTML. */
  #exportFigure() {
    const { data, layout } = decodeArrays(this.props.figure);
    return { data, layout: { ...layout, ...layout.meta?.saved } };
  }
}
