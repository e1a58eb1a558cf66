// Exports frames of projected traces as one HTML file that embeds Plotly.js and plays offline.
import { downloadFile } from "../runtime/dom.js";
import { EXPORT_FONT_FAMILY, PLOTLY_URL } from "../runtime/plotly.js";
import { getThemeColor } from "../runtime/theme.js";
import { indexTracesByRole } from "./tween.js";

/** @import {Trace} from "../runtime/traces.js" */

/**
 * @param {{traces: Trace[], title: object}[]} snapshots Traces in pixels, and a Plotly title, per frame.
 * @param {{width: number, height: number}} canvasSize
 * @param {object} playerLayout The Plotly layout of the buttons and the slider.
 */
export async function downloadAnimation(snapshots, { width, height }, playerLayout) {
  // Plotly matches traces between frames by index, so every frame needs a trace for every role.
  const tracesByFrame = snapshots.map(({ traces }) =>
    indexTracesByRole(traces.map((trace) => ({ ...trace, showlegend: false }))),
  );
  const templatesByRole = new Map(tracesByFrame.flatMap((traces) => [...traces]));
  const frames = tracesByFrame.map((traces, i) => ({
    name: String(i),
    data: [...templatesByRole].map(([role, template]) => traces.get(role) ?? { ...template, x: [], y: [] }),
    layout: { title: { ...snapshots[i].title, x: 0.02, font: { size: 22 } } },
  }));
  const hiddenAxis = { visible: false, constrain: "domain" };
  const layout = {
    ...playerLayout,
    ...frames[0].layout,
    xaxis: { ...hiddenAxis, range: [0, width] },
    yaxis: { ...hiddenAxis, range: [height, 0], scaleanchor: "x" },
    margin: { l: 10, r: 10, t: 80, b: 70 },
    font: { color: getThemeColor("foreground"), family: EXPORT_FONT_FAMILY },
  };
  const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
  const figureJson = JSON.stringify({ data: frames[0].data, layout, frames, config }, (_, value) =>
    value instanceof Float64Array ? Array.from(value, (pixels) => Number(pixels.toFixed(2))) : value,
  );
  const htmlChunks = [
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>wgk: a motion</title>',
    '<body style="margin: 0"><div id="animation" style="height: 100vh"></div><script>',
    await (await fetch(PLOTLY_URL)).text(),
    `</script><script>Plotly.newPlot("animation", ${figureJson.replaceAll("<", "\\u003c")})</script></html>`,
  ];
  downloadFile("motion.html", new Blob(htmlChunks, { type: "text/html" }));
}
