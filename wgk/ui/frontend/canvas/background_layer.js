// An offscreen cache of the static traces under the clusters, rendered again only when the view changes.
import { createElement } from "../runtime/dom.js";
import { projectTraces } from "./projection.js";
import { renderTrace } from "./renderer.js";

/** @import {Trace} from "../runtime/traces.js" */
/** @import {Camera} from "./camera.js" */

export class BackgroundLayer {
  #canvas = createElement("canvas");
  /** @type {Trace[] | null} */
  #cachedTraces = null;
  #cachedViewKey = "";

  /**
   * Replace the contents of `context` with the traces.
   * @param {CanvasRenderingContext2D} context
   * @param {Trace[]} traces Compared with the cached traces by identity.
   * @param {Camera} camera
   * @param {string} fontFamily
   */
  render(context, traces, camera, fontFamily) {
    if (!traces.length) return;
    const viewKey = JSON.stringify([camera, devicePixelRatio, document.documentElement.dataset.theme]);
    if (traces !== this.#cachedTraces || viewKey !== this.#cachedViewKey) {
      this.#cachedTraces = traces;
      this.#cachedViewKey = viewKey;
      Object.assign(this.#canvas, { width: context.canvas.width, height: context.canvas.height });
      const cacheContext = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
      cacheContext.scale(devicePixelRatio, devicePixelRatio);
      for (const trace of projectTraces(traces, camera)) renderTrace(cacheContext, trace, fontFamily);
    }
    context.save();
    context.resetTransform();
    context.globalCompositeOperation = "copy";
    context.drawImage(this.#canvas, 0, 0);
    context.restore();
  }
}
