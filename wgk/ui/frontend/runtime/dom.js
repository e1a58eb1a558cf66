// DOM utilities: creating elements, pointer and keyboard input, and downloads.

const BASE_FONT_SIZE = 15; // Pixels; `theme.baseFontSize` in .streamlit/config.toml.
const ARROW_STEP = 12; // Pixels.
const FINE_ARROW_STEP = 2; // Pixels, with Shift held.
const OBJECT_URL_LIFETIME_MS = 10_000; // Long enough for a download to start.

/** A sequence of key presses counts as one drag, which ends after this long without a key. */
export const KEYBOARD_COMMIT_DELAY_MS = 400;

/**
 * Create an element. String children become text nodes and are never parsed as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function createElement(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} text @param {string} label The accessible name and tooltip. @param {() => unknown} onClick */
export function createButton(text, label, onClick) {
  const button = createElement("button", { type: "button", title: label, "aria-label": label }, text);
  button.addEventListener("click", onClick);
  return button;
}

/**
 * Update text in place, and only if it differs: inserting a text node invalidates `:has()` styles.
 * @param {Node} node It must contain only text.
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent === text) return;
  if (text && node.firstChild) node.firstChild.nodeValue = text;
  else node.textContent = text;
}

/** The ratio of the root font size to its default. It exceeds 1 in presentation mode. */
export const getTextScale = () =>
  parseFloat(getComputedStyle(document.documentElement).fontSize) / BASE_FONT_SIZE;

export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** @param {number} value @param {number} min @param {number} max */
export const clamp = (value, min, max) => Math.max(min, Math.min(max, value));

/** @typedef {{move: (x: number, y: number) => void, end?: () => void}} Gesture */

/**
 * Handle primary-pointer drags that start on `target`.
 * @param {HTMLElement} target
 * @param {HTMLElement} origin Coordinates are pixels from this element's top-left corner.
 * @param {(x: number, y: number) => Gesture} startGesture
 */
export function onDrag(target, origin, startGesture) {
  target.onpointerdown = (downEvent) => {
    if (downEvent.button !== 0 || !downEvent.isPrimary) return;
    const { left, top } = origin.getBoundingClientRect();
    const gesture = startGesture(downEvent.clientX - left, downEvent.clientY - top);
    target.setPointerCapture(downEvent.pointerId);
    target.onpointermove = (event) => {
      if (event.isPrimary) gesture.move(event.clientX - left, event.clientY - top);
    };
    target.onlostpointercapture = () => {
      target.onpointermove = null;
      target.onlostpointercapture = null;
      gesture.end?.();
    };
  };
}

/** @type {Record<string, [number, number]>} */
const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Report arrow keys as pixel offsets. @param {HTMLElement} target @param {(dx: number, dy: number) => void} onStep */
export function onArrowKeys(target, onStep) {
  target.addEventListener("keydown", (event) => {
    const direction = ARROW_DIRECTIONS[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    const step = event.shiftKey ? FINE_ARROW_STEP : ARROW_STEP;
    onStep(direction[0] * step, direction[1] * step);
  });
}

/** Download `content` as "wgk-<name>", with unsafe characters replaced. @param {string} name @param {Blob} content */
export function downloadFile(name, content) {
  const fileName = `wgk-${name.toLowerCase().replace(/[^\w.]+/g, "-")}`;
  const link = createElement("a", { href: URL.createObjectURL(content), download: fileName });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), OBJECT_URL_LIFETIME_MS);
}

/** Return a function whose calls are merged into one call of `callback` after the next paint.
 * @param {() => unknown} callback */
export function debounceUntilPaint(callback) {
  let isScheduled = false;
  const runCallback = () => {
    isScheduled = false;
    callback();
  };
  return () => {
    if (!isScheduled) requestAnimationFrame(() => setTimeout(runCallback));
    isScheduled = true;
  };
}
