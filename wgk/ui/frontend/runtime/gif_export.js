// Draws each frame of an animation as a slide, and has Python encode the frames as a GIF.
import { createButton, createElement, setText } from "./dom.js";
import { RpcClient } from "./rpc_client.js";
import { rasterizeSlide, renderSlide, SLIDE_WIDTH } from "./slide_render.js";

/** @import {AnimationFrame, AnimationSource} from "./slide_export.js" */
/** @import {Slide} from "./slide_render.js" */

export const MAX_GIF_FRAMES = 64; // `MAX_FRAME_COUNT` in wgk/ui/server/gif_props.py.
const MAX_SWEEP_INTERVAL_COUNT = 20;

/** Return evenly spaced values of a slider, from `low` to its last step. @param {number} low @param {number} high @param {number} step */
export function listSweepValues(low, high, step) {
  const stepCount = Math.floor((high - low) / step + 1e-9);
  const intervalCount = Math.max(1, Math.min(stepCount, MAX_SWEEP_INTERVAL_COUNT));
  return Array.from({ length: intervalCount + 1 }, (_, index) =>
    Math.min(high, low + step * Math.round((index / intervalCount) * stepCount)),
  );
}

/**
 * Record `source` behind a modal dialog, which shows the progress and keeps input from changing the view.
 * @param {AnimationSource} source
 * @param {(frame: AnimationFrame) => Slide} getSlide
 * @returns {Promise<Blob | null>} Null if the user cancels, or if the dialog shows an error.
 */
export async function recordGif(source, getSlide) {
  const message = createElement("p", { role: "status" }, "Drawing the frames…");
  const progressBar = createElement("progress", { value: "0", "aria-label": "Frames drawn" });
  const button = createButton("Cancel", "Cancel", () => dialog.close());
  button.className = "wgk-action";
  const dialog = createElement(
    "dialog",
    { class: "wgk-gif-dialog", "aria-label": "Save as GIF" },
    message,
    progressBar,
    button,
  );
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // No shortcut may edit the scene.
  document.body.appendChild(dialog).showModal();
  const rpc = new RpcClient();
  try {
    const frames = [];
    const textHeights = new Map();
    for await (const frame of source.generateFrames()) {
      if (!dialog.open) return null;
      if (frame.isPreparing) continue;
      const svg = await renderSlide(getSlide(frame), textHeights);
      frames.push(await encodeBase64(await rasterizeSlide(svg, SLIDE_WIDTH)));
      progressBar.value = frame.progress;
    }
    setText(message, "Encoding the GIF…");
    const response = await rpc.fetchResponse("encode_gif", {
      token: "",
      frames,
      frame_duration_ms: source.frameDurationMs,
    });
    if ("error" in response) throw new Error(response.error);
    if (!dialog.open) return null;
    dialog.close();
    return new Blob([Uint8Array.from(atob(response.gif), (byte) => byte.charCodeAt(0))], {
      type: "image/gif",
    });
  } catch (error) {
    setText(message, `No GIF was saved. ${/** @type {Error} */ (error).message}`);
    dialog.dataset.failed = "";
    progressBar.remove();
    button.replaceWith(
      Object.assign(
        createButton("Close", "Close", () => dialog.close()),
        { className: "wgk-action" },
      ),
    );
    return null;
  } finally {
    rpc.dispose();
  }
}

/** @param {Blob} blob @returns {Promise<string>} */
function encodeBase64(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.readAsDataURL(blob);
  });
}
