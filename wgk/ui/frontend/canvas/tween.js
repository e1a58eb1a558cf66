// Animates the transition from the previously rendered traces to the current ones.
import { prefersReducedMotion } from "../runtime/dom.js";
import { easeInOut, interpolateArrays } from "../runtime/traces.js";

/** @import {Trace} from "../runtime/traces.js" */

const DURATION_MS = 320;

/** Key each trace by a unique role that identifies it across figures. @param {Trace[]} traces */
export function indexTracesByRole(traces) {
  /** @type {Map<string, Trace>} */
  const tracesByRole = new Map();
  for (const trace of traces) {
    let role = `${trace.mode} ${trace.meta?.role} ${trace.meta?.cluster ?? trace.name}`;
    while (tracesByRole.has(role)) role += "'";
    tracesByRole.set(role, trace);
  }
  return tracesByRole;
}

export class Tween {
  /** @type {Map<string, Trace> | null} */
  #startTraces = null;
  #startTime = 0;

  get isRunning() {
    return this.#startTraces !== null;
  }

  /** @param {Trace[]} traces The projected traces as last rendered. */
  start(traces) {
    this.#startTraces = prefersReducedMotion() || !traces.length ? null : indexTracesByRole(traces);
    this.#startTime = performance.now();
  }

  stop() {
    this.#startTraces = null;
  }

  /** The traces to render now. Those with no counterpart at the start fade in. @param {Trace[]} endTraces */
  interpolate(endTraces) {
    const progress = easeInOut((performance.now() - this.#startTime) / DURATION_MS);
    if (progress >= 1) this.stop();
    if (!this.isRunning) return endTraces;
    return [...indexTracesByRole(endTraces)].map(([role, end]) => {
      const start = this.#startTraces?.get(role);
      if (!start?.x.length || (end.mode !== "markers" && start.x.length !== end.x.length))
        return { ...end, opacity: (end.opacity ?? 1) * progress };
      const x = interpolateArrays(start.x, end.x, progress);
      const y = interpolateArrays(start.y, end.y, progress);
      return { ...end, x, y };
    });
  }
}
