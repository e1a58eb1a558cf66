// The entry point of a standalone file. It mounts the app's own components, and plays the server's part.
import { Handles } from "../canvas/handles.js";
import { createElement } from "../runtime/dom.js";
import mount from "../runtime/mount.js";
import { setDefaultTransport } from "../runtime/rpc_client.js";
import { browserParams } from "../runtime/url_sync.js";
import { readCompressedText } from "./data.js";
import { LocalTransport, requestCounts } from "./local_transport.js";
import { createResponder } from "./lookups.js";

const IDLE_INTERVAL_MS = 400; // Longer than any debounce before a request.
// The area of the page for each module. Any other module is a figure.
const AREAS = /** @type {Record<string, string>} */ ({
  "components/banner": "banner",
  "components/sliders": "controls",
  "components/slider_player": "controls",
  "components/summary": "summaries",
});
const EDITOR_HANDLES = ".wgk-handle, .wgk-drag-area";

/** @param {string[]} modules @returns The parent element for each module. */
function createLayout(modules) {
  const root = /** @type {HTMLElement} */ (document.getElementById("wgk-components"));
  const areas = Object.fromEntries(
    ["banner", "controls", "figures", "summaries"].map((name) => [
      name,
      root.appendChild(createElement("div", { "data-area": name })),
    ]),
  );
  const parents = modules.map((module) =>
    areas[AREAS[module] ?? "figures"].appendChild(createElement("div")),
  );
  const hasSidePanel = areas.figures.children.length === 1 && areas.summaries.children.length === 1;
  root.classList.toggle("wgk-side-panel", hasSidePanel);
  return parents;
}

/** Make every handle inert except that at `movableIndex`. Each is a drag area, then a button. @param {number} movableIndex */
function disableFixedHandles(movableIndex) {
  for (const [index, element] of [...document.querySelectorAll(EDITOR_HANDLES)].entries())
    element.toggleAttribute("inert", Math.floor(index / 2) !== movableIndex);
}

function followColorScheme() {
  const query = matchMedia("(prefers-color-scheme: dark)");
  const applyScheme = () => document.body.classList.toggle("wgk-dark", query.matches);
  query.addEventListener("change", applyScheme);
  applyScheme();
}

async function loadEmbeddedPlotly() {
  document.head.append(createElement("script", {}, await readCompressedText("wgk-plotly")));
  return /** @type {any} */ (window).Plotly;
}

async function mountView() {
  followColorScheme();
  Object.assign(window, { wgkLoadPlotly: loadEmbeddedPlotly });
  /** @type {import("../types.js").StandaloneData} */
  const { components, query, lookup } = JSON.parse(await readCompressedText("wgk-data"));
  for (const [name, value] of Object.entries(query)) browserParams.set(name, value);
  if (lookup && "grid" in lookup) Handles.minKeyStep = Math.hypot(...lookup.grid.steps[0]);
  const responder = createResponder(lookup, components);
  setDefaultTransport(() => new LocalTransport(responder.getResponse));
  const parents = createLayout(components.map(({ module }) => module));

  /** @param {Record<string, object>} changedProps @param {string[]} eventIds */
  async function render(changedProps, eventIds) {
    const mounts = components.map((props, index) =>
      mount({
        parentElement: parents[index],
        data: { ...props, ...changedProps[props.key], lookup, acknowledged_event_ids: eventIds },
        setTriggerValue: (_, /** @type {any} */ event) =>
          setTimeout(() => render(responder.handleEvent(props.key, event), [event.event_id])),
      }),
    );
    await Promise.all(mounts);
    disableFixedHandles(lookup && "index" in lookup ? lookup.index : -1);
  }
  await render({}, []);
  document.body.dataset.ready = "";
}

const mounted = mountView();

/** Resolve once the view is mounted, and no request has been in flight for a while. */
export async function waitUntilIdle() {
  await mounted;
  let finishedCount;
  do {
    finishedCount = requestCounts.finished;
    await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), IDLE_INTERVAL_MS));
  } while (requestCounts.started !== finishedCount);
}
