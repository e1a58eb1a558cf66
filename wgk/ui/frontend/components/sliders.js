// Range inputs. During a drag, Python previews the values in other components; release commits them.
import { createElement, KEYBOARD_COMMIT_DELAY_MS, setText } from "../runtime/dom.js";
import { createEventId, EventQueue } from "../runtime/event_queue.js";
import { listSweepValues } from "../runtime/gif_export.js";
import { applyPreviews, clearPreviews } from "../runtime/registry.js";
import { RpcClient } from "../runtime/rpc_client.js";
import { registerAnimation } from "../runtime/slide_export.js";

/** @import {SlidersProps, SliderProps, MountInfo} from "../types.js" */

const GIF_FRAME_DURATION_MS = 200;

/** Format a value with as many decimals as the slider's step needs. @param {SliderProps} slider @param {number} value */
function formatValue({ unit, step, resolution = step }, value) {
  if (unit === "ratio") return `separation ratio ${(1 + value).toFixed(2)}×`; // The value is a margin.
  const factor = unit === "%" ? 100 : 1;
  const decimalCount = Math.max(0, Math.ceil(-Math.log10(factor * resolution) - 1e-9));
  return `${(factor * value).toFixed(decimalCount)}${unit}`.replace("-", "−");
}

export default class Sliders {
  /** Set by the first `update`. @type {SlidersProps} */
  props = /** @type {any} */ (null);
  /** @type {{input: HTMLInputElement, output: HTMLElement, unregisterAnimation: () => void}[]} */
  #rows = [];
  /** The uncommitted values, and the id of the event that will commit them.
   * @type {{values: Record<string, number>, eventId: string} | null} */
  #drag = null;
  #isKeyboardInput = false;
  #commitTimer = 0;
  #renderedKey = "";
  #errorText = createElement("p", { class: "wgk-text wgk-no", role: "status" });

  /** @param {HTMLElement} parent @param {string} _key @param {(event: object) => void} send */
  constructor(parent, _key, send) {
    this.root = parent.appendChild(createElement("div", { class: "wgk-sliders" }));
    this.eventQueue = new EventQueue(send);
    this.rpc = new RpcClient({
      onConnectionChange: (isOpen) => {
        if (!isOpen && this.#drag) this.#showError("The server cannot be reached.");
      },
    });
  }

  /** @param {SlidersProps & MountInfo} props */
  update(props) {
    this.props = props;
    this.eventQueue.acknowledge(props.acknowledged_event_ids);
    const key = JSON.stringify(props.sliders.map(({ name, label, hint }) => [name, label, hint]));
    if (key !== this.#renderedKey) {
      this.#renderedKey = key;
      this.#removeRows();
      this.#rows = props.sliders.map((slider, index) => this.#appendRow(slider, index));
      this.root.append(this.#errorText);
    }
    if (this.#drag || this.eventQueue.pending) return;
    setText(this.#errorText, "");
    for (const [index, { low, high, step, value }] of props.sliders.entries()) {
      Object.assign(this.#rows[index].input, { min: low, max: high, step, value });
      this.#showValue(index, value);
    }
  }

  dispose() {
    clearTimeout(this.#commitTimer);
    this.#removeRows();
    this.rpc.dispose();
    this.eventQueue.dispose();
  }

  #removeRows() {
    for (const row of this.#rows) row.unregisterAnimation();
    this.root.replaceChildren();
  }

  /** Preview evenly spaced values over the slider's range, and commit none. @param {number} index */
  async *#generateGifFrames(index) {
    const slider = this.props.sliders[index];
    const { name, label, low, high, step } = slider;
    const values = listSweepValues(low, high, step);
    const previewId = createEventId();
    const errors = [];
    try {
      for (const [frameIndex, value] of values.entries()) {
        const progress = (frameIndex + 1) / values.length;
        const response = await this.rpc.fetchResponse("slide", {
          token: this.props.token,
          values: { [name]: value },
        });
        if ("error" in response) {
          // A value that the scene does not admit is omitted.
          errors.push(response.error);
          if (!this.rpc.isOpen || errors.length >= values.length - 1) throw new Error(response.error);
          continue;
        }
        applyPreviews(response.views, previewId);
        // The view's own caption describes the committed value.
        yield { progress, slide: { caption: `${label}: ${formatValue(slider, value)}` } };
      }
    } finally {
      clearPreviews();
    }
  }

  /** @param {SliderProps} slider @param {number} index */
  #appendRow({ name, label, hint }, index) {
    const input = createElement("input", {
      type: "range",
      name,
      "aria-label": label,
      "aria-description": hint,
    });
    const output = createElement("span", { "aria-hidden": "true" });
    input.addEventListener("keydown", () => {
      this.#isKeyboardInput = true;
    });
    input.addEventListener("pointerdown", () => {
      this.#isKeyboardInput = false;
      clearTimeout(this.#commitTimer);
    });
    input.addEventListener("input", () => {
      this.#showValue(index, input.valueAsNumber);
      this.#requestPreview(name, input.valueAsNumber);
    });
    input.addEventListener("change", () => {
      clearTimeout(this.#commitTimer);
      this.#commitTimer = setTimeout(
        () => this.#commit(),
        this.#isKeyboardInput ? KEYBOARD_COMMIT_DELAY_MS : 0,
      );
    });
    // A slider that is released at its initial value fires no `change` event.
    for (const type of ["pointerup", "blur"])
      input.addEventListener(type, () => setTimeout(() => this.#commit()));
    const header = createElement("div", {}, createElement("b", {}, label), output);
    this.root.append(
      createElement("div", { class: "wgk-slider" }, header, input, createElement("small", {}, hint)),
    );
    const unregisterAnimation = registerAnimation({
      root: input,
      getName: () => `${label} sweep`,
      frameDurationMs: GIF_FRAME_DURATION_MS,
      generateFrames: () => this.#generateGifFrames(index),
    });
    return { input, output, unregisterAnimation };
  }

  /** @param {number} index @param {number} value */
  #showValue(index, value) {
    const text = formatValue(this.props.sliders[index], value);
    setText(this.#rows[index].output, text);
    this.#rows[index].input.setAttribute("aria-valuetext", text);
  }

  /** @param {string} name @param {number} value */
  #requestPreview(name, value) {
    // The next commit replaces an unacknowledged one, so it must include that one's values.
    this.#drag ??= { values: { ...this.eventQueue.pending?.values }, eventId: createEventId() };
    const { values, eventId } = this.#drag;
    values[name] = value;
    this.rpc.request("slide", {
      getKey: () => this.#drag?.eventId ?? this.eventQueue.pending?.event_id ?? null,
      getParams: () => ({ token: this.props.token, values }),
      onResponse: (response) => {
        if ("error" in response) return this.#showError(response.error);
        setText(this.#errorText, "");
        applyPreviews(response.views, eventId);
      },
    });
  }

  /** @param {string} message */
  #showError(message) {
    clearPreviews();
    setText(this.#errorText, `No preview. ${message}`);
  }

  #commit() {
    if (this.#drag) this.eventQueue.post({ values: this.#drag.values }, this.#drag.eventId);
    this.#drag = null;
  }
}
