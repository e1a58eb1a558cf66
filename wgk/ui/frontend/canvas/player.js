// Playback controls for a figure's frames, with interpolation between consecutive frames.
import { clamp, createButton, createElement, prefersReducedMotion, setText } from "../runtime/dom.js";
import { MAX_GIF_FRAMES } from "../runtime/gif_export.js";
import { waitForResponses } from "../runtime/rpc_client.js";
import { registerAnimation } from "../runtime/slide_export.js";
import { easeInOut, interpolateTrace } from "../runtime/traces.js";
import { browserParams } from "../runtime/url_sync.js";

/** @import {Trace} from "../runtime/traces.js" */

// Playback aims for this total duration, within the limits on the duration of one frame.
const TARGET_DURATION_MS = 9000;
const MIN_FRAME_DURATION_MS = 110;
const MAX_FRAME_DURATION_MS = 800;
const GIF_FRAME_DURATION_MS = 600;
const MOVING_FRACTION = 0.8; // Of a frame's duration; the picture is still for the rest.
const MAX_INLINE_CAPTION_LENGTH = 7; // Longer captions get a line of their own.

// After a reload, the server first renders the URL alone and then restores the previous session, so a
// player loads twice. The frame in the URL therefore applies to every load before the first input.
let hasUserInput = false;
for (const type of ["pointerdown", "keydown", "input", "drop", "popstate"]) {
  const recordInput = () => {
    hasUserInput = true;
  };
  addEventListener(type, recordInput, { capture: true, once: true });
}

export class Player {
  /** @type {any} */
  figure = { data: [], frames: [] };
  position = 0; // A frame index; fractional during playback.
  targetFrame = 0;
  isPlaying = false;
  caption = createElement("output");
  #isStepping = false;
  #playButton = createButton("Play", "Play or pause", () => this.#togglePlayback());
  #slider = createElement("input", { type: "range", min: "0", step: "1", "aria-label": "Step" });
  #urlParameter;
  #onChange;

  /** @param {HTMLElement} parent @param {string} key @param {() => void} onChange Called when `position` is set. */
  constructor(parent, key, onChange) {
    this.#urlParameter = `step-${key}`;
    this.#onChange = onChange;
    this.#playButton.className = "wgk-play";
    this.#slider.addEventListener("input", () => this.seek(this.#slider.valueAsNumber));
    this.root = createElement(
      "div",
      { class: "wgk-player" },
      this.#playButton,
      createButton("‹", "Step back", () => this.#stepBy(-1)),
      createButton("›", "Step forward", () => this.#stepBy(1)),
      createButton("»", "To the end", () => this.seek(this.lastFrame)),
      this.#slider,
      this.caption,
    );
    parent.append(this.root);
    this.dispose = registerAnimation({
      root: this.root,
      getName: () => (this.lastFrame ? "Every step" : ""),
      frameDurationMs: GIF_FRAME_DURATION_MS,
      generateFrames: () => this.#generateGifFrames(),
    });
  }

  /** Such as "step 2 of 9", for a slide. Step 0 is the initial state. Empty if there are no steps. */
  get stepText() {
    return this.lastFrame ? `step ${Math.ceil(this.position)} of ${this.lastFrame}` : "";
  }

  /** The frame's name with a full stop, or an empty string. */
  get captionSentence() {
    return (this.caption.textContent ?? "").replace(/(?<=[^.])$/, ".");
  }

  get lastFrame() {
    return Math.max(this.figure.frames.length - 1, 0);
  }

  /**
   * @param {any} figure With its arrays decoded.
   * @param {{startAtEnd?: boolean, autoplay?: boolean}} options
   * @param {boolean} isInitialLoad If true, start at the frame in the URL and never autoplay.
   */
  load(figure, { startAtEnd, autoplay }, isInitialLoad) {
    this.figure = figure;
    this.root.hidden = !figure.frames.length;
    const hasShortCaptions = figure.frames.every(
      (/** @type {{name: string}} */ { name }) => name.length <= MAX_INLINE_CAPTION_LENGTH,
    );
    this.root.classList.toggle("wgk-inline-caption", hasShortCaptions);
    this.#slider.max = String(this.lastFrame);
    const usesUrlFrame = isInitialLoad || !hasUserInput;
    const urlFrame = usesUrlFrame ? parseInt(browserParams.get(this.#urlParameter) ?? "", 10) : NaN;
    const defaultFrame = startAtEnd ? this.lastFrame : 0;
    this.position = Number.isNaN(urlFrame) ? defaultFrame : clamp(urlFrame, 0, this.lastFrame);
    this.targetFrame = this.position;
    if (!usesUrlFrame) browserParams.set(this.#urlParameter, null);
    this.#updateControls();
    if (autoplay && !isInitialLoad && !prefersReducedMotion()) this.#playTo(this.lastFrame);
  }

  /** Show a frame immediately and stop playback. @param {number} frame */
  seek(frame) {
    this.#isStepping = false;
    this.position = frame;
    this.targetFrame = frame;
    browserParams.set(this.#urlParameter, String(frame));
    this.#updateControls();
  }

  /** The figure's traces at the current position. @returns {Trace[]} */
  getTraces() {
    const { data, frames } = this.figure;
    if (!frames.length) return data;
    const startFrame = frames[Math.floor(this.position)];
    const endFrame = frames[Math.ceil(this.position)];
    const progress = easeInOut((this.position % 1) / MOVING_FRACTION);
    // As in Plotly, a frame contains only the attributes that differ from the figure's.
    const animatedTraces = endFrame.traces.map(
      (/** @type {number} */ traceIndex, /** @type {number} */ i) => {
        const end = { ...data[traceIndex], ...endFrame.data[i] };
        if (startFrame === endFrame || !endFrame.data[i].x) return end;
        return interpolateTrace({ ...data[traceIndex], ...startFrame.data[i] }, end, progress);
      },
    );
    return [...data.slice(0, endFrame.traces[0]), ...animatedTraces];
  }

  /** Show each frame in turn, or evenly spaced ones if there are too many. */
  async *#generateGifFrames() {
    const initialFrame = Math.round(this.position);
    const intervalCount = Math.min(this.lastFrame, MAX_GIF_FRAMES - 1);
    try {
      for (let index = 0; index <= intervalCount; index++) {
        this.seek(Math.round((index * this.lastFrame) / intervalCount));
        await waitForResponses(); // The last frame requests its verdict.
        yield { progress: index / intervalCount };
      }
    } finally {
      this.seek(initialFrame);
    }
  }

  /** Rapid steps accumulate. During playback, a step starts from the nearest frame. @param {number} frameCount */
  #stepBy(frameCount) {
    if (this.#isStepping) this.position = this.targetFrame;
    this.#playTo(Math.round(this.position) + frameCount, true);
  }

  #togglePlayback() {
    if (this.targetFrame !== this.position) return this.seek(Math.round(this.position));
    if (this.position === this.lastFrame) this.position = 0;
    this.#playTo(this.lastFrame);
  }

  /** @param {number} frame */
  #playTo(frame, isStepping = false) {
    this.#isStepping = isStepping;
    this.targetFrame = clamp(frame, 0, this.lastFrame);
    if (this.isPlaying) return;
    this.isPlaying = true;
    let previousTime = performance.now();
    const advance = () => {
      const time = performance.now();
      const frameCount = this.lastFrame + 1;
      const frameDuration = clamp(
        TARGET_DURATION_MS / frameCount,
        MIN_FRAME_DURATION_MS,
        MAX_FRAME_DURATION_MS,
      );
      const step = (time - previousTime) / frameDuration;
      previousTime = time;
      this.isPlaying = Math.abs(this.targetFrame - this.position) > step && this.root.isConnected;
      if (!this.isPlaying) return this.seek(this.targetFrame);
      this.position += Math.sign(this.targetFrame - this.position) * step;
      this.#updateControls();
      requestAnimationFrame(advance);
    };
    requestAnimationFrame(advance);
  }

  #updateControls() {
    const frame = Math.ceil(this.position);
    setText(this.#playButton, this.targetFrame === this.position ? "Play" : "Pause");
    if (this.#slider.valueAsNumber !== frame) this.#slider.valueAsNumber = frame;
    setText(this.caption, this.figure.frames[frame]?.name ?? "");
    this.#onChange();
  }
}
