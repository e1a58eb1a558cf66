// Loading Plotly.js from the installed Python package, and rendering figures with it.
import { createElement, getTextScale } from "./dom.js";
import { getThemeColor, resolveColor } from "./theme.js";
import { decodeArrays } from "./traces.js";

/** @typedef {import("../types.js").Figure} Figure */

/** Empty in a standalone file, which embeds Plotly.js and defines `wgkLoadPlotly`. */
export const PLOTLY_URL = URL.parse("../../plotly/plotly.min.js", import.meta.url)?.href ?? "";
/** The font of downloaded files, which cannot use the page's web font. */
export const EXPORT_FONT_FAMILY = "Helvetica, Arial, sans-serif";

/** @type {Promise<any> | undefined} */
let plotlyPromise;

function loadPlotly() {
  plotlyPromise ??= new Promise((resolve, reject) => {
    if (!PLOTLY_URL) return resolve(/** @type {any} */ (window).wgkLoadPlotly());
    const script = createElement("script", { src: PLOTLY_URL });
    script.onload = () => resolve(/** @type {any} */ (window).Plotly);
    script.onerror = () => {
      plotlyPromise = undefined; // The next render retries.
      script.remove();
      reject(new Error(`Failed to load Plotly.js from ${PLOTLY_URL}.`));
    };
    document.head.append(script);
  });
  return plotlyPromise;
}

/** The figure's margins in pixels, scaled with the text that they contain. @param {Figure} figure */
export function getScaledMargins({ layout }) {
  const scale = getTextScale();
  return Object.fromEntries(
    Object.entries(layout.margin ?? {}).map(([side, size]) => [side, Math.round(size * scale)]),
  );
}

/**
 * Render a figure in the current theme, at the size of `container`.
 * @param {HTMLElement} container
 * @param {Figure} figure With its arrays still encoded.
 * @param {boolean} isStatic Whether to disable hover and click events.
 */
export async function renderPlot(container, figure, isStatic = false) {
  const Plotly = await loadPlotly();
  if (!container.isConnected || !container.clientWidth) return;
  const themedJson = JSON.stringify(figure).replace(/#[0-9a-f]{6}(?=")/g, resolveColor);
  const { data, layout } = decodeArrays(JSON.parse(themedJson));
  Object.assign(layout, { width: container.clientWidth, height: container.clientHeight, dragmode: false });
  layout.margin = getScaledMargins(figure);
  layout.font.family = getComputedStyle(container).fontFamily;
  layout.font.size *= getTextScale();
  const config = { displayModeBar: false, showSendToCloud: false, staticPlot: isStatic };
  await Plotly.react(container, data, layout, config);
}

/** Release Plotly's listeners and state for this element. @param {HTMLElement} container */
export function purgePlot(container) {
  plotlyPromise?.then((Plotly) => Plotly.purge(container));
}

/**
 * Export a figure as an SVG element, in the light theme.
 * @param {Figure} figure With its arrays decoded.
 * @param {number} width
 * @param {number} height
 */
export async function renderSvg({ data, layout }, width, height) {
  const Plotly = await loadPlotly();
  const font = { size: 13, color: getThemeColor("foreground"), ...layout.font, family: EXPORT_FONT_FAMILY };
  const markup = await Plotly.toImage(
    { data, layout: { ...layout, paper_bgcolor: "transparent", plot_bgcolor: "transparent", font } },
    { format: "svg", imageDataOnly: true, width, height },
  );
  return new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
}
