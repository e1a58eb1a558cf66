// A Play button that animates a slider through its input events, so that Python computes every frame.
import { createButton, prefersReducedMotion, setText } from "../runtime/dom.js";
import { easeInOut } from "../runtime/traces.js";

/** @import {SliderPlayerProps} from "../types.js" */

const DURATION_MS = 2600;
const AUTOPLAY_DELAY_MS = 120; // Lets the slider receive its props from the same rerun first.

export default class SliderPlayer {
  /** Set by the first `update`. @type {SliderPlayerProps} */
  props = /** @type {any} */ (null);
  /** The slider being animated. @type {HTMLInputElement | null} */
  #input = null;
  #animationFrame = 0;
  #autoplayTimer = 0;
  #button = createButton("Play", "Play the change", () => (this.#input ? this.#stop() : this.#play()));
  #abortController = new AbortController();

  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.#button.className = "wgk-action wgk-slider-player";
    parent.append(this.#button);
    const onUserInput = (/** @type {Event} */ { target }) => {
      if (target !== this.#button) this.#skipToEnd();
    };
    for (const type of ["pointerdown", "keydown"])
      document.addEventListener(type, onUserInput, { capture: true, signal: this.#abortController.signal });
  }

  /** Playback starts whenever `autoplay_id` changes to a non-empty value. @param {SliderPlayerProps} props */
  update(props) {
    if (props.autoplay_id && props.autoplay_id !== this.props?.autoplay_id)
      this.#autoplayTimer = setTimeout(() => this.#play(), AUTOPLAY_DELAY_MS);
    this.props = props;
  }

  dispose() {
    this.#stop();
    this.#abortController.abort();
  }

  #play() {
    const { slider_name: sliderName, start, end } = this.props;
    this.#input = document.querySelector(`.wgk-slider input[name="${CSS.escape(sliderName)}"]`);
    if (!this.#input) return;
    if (prefersReducedMotion()) return this.#skipToEnd();
    setText(this.#button, "Pause");
    const startTime = performance.now();
    const advance = () => {
      const progress = (performance.now() - startTime) / DURATION_MS;
      if (progress >= 1) return this.#skipToEnd();
      this.#setValue(start + (end - start) * easeInOut(progress));
      this.#animationFrame = requestAnimationFrame(advance);
    };
    advance();
  }

  /** @param {number} value */
  #setValue(value) {
    if (!this.#input) return;
    this.#input.valueAsNumber = value;
    this.#input.dispatchEvent(new Event("input"));
  }

  /** Commit the final value, which is the one that other controls assume. */
  #skipToEnd() {
    this.#setValue(this.props.end);
    this.#stop();
  }

  #stop() {
    clearTimeout(this.#autoplayTimer);
    cancelAnimationFrame(this.#animationFrame);
    this.#input?.dispatchEvent(new Event("change"));
    this.#input = null;
    setText(this.#button, "Play");
  }
}
