// The Save menu, which exports one figure or the whole view as a slide, or an animation as a GIF.
import { createButton, createElement, downloadFile } from "./dom.js";
import { recordGif } from "./gif_export.js";
import { rasterizeSlide, renderSlide } from "./slide_render.js";

/** @import {Figure} from "./plotly.js" */
/** @import {Slide} from "./slide_render.js" */

/**
 * @typedef {object} SlidePart A figure or a block of text that can be exported.
 * @property {HTMLElement} root The part is exported while this is visible, in document order.
 * @property {(width: number, height: number) => Figure | Promise<Figure>} [getFigure]
 * @property {() => string[]} [getText] Paragraphs, of which the first is a heading.
 * @property {boolean} [isCanvas] Whether the figure shows a scene. Several scenes get equal sizes.
 * @property {boolean} [isBanner] Whether the text describes all figures, and so spans the slide.
 * @property {number} [weight] The figure's relative height in a column of figures. The default is 1.
 */
/**
 * @typedef {object} SlideText Statements about a figure. None is an instruction to the user.
 * @property {string} title
 * @property {string} caption
 * @property {string} [viewTitle] Replaces `title` when the whole view is exported.
 * @property {string} [verdict] Precedes `caption` when the figure is exported alone.
 */
/**
 * @typedef {object} AnimationFrame
 * @property {number} progress The fraction of the animation that this frame completes.
 * @property {boolean} [isPreparing] If set, nothing is drawn. It lets the user cancel a slow preparation.
 * @property {Partial<Slide>} [slide] Overrides the slide of the whole view as it is on screen.
 * @property {SlidePart} [replacedPart] Replaces the part that has the same root.
 */
/**
 * @typedef {object} AnimationSource Something that can be saved as a GIF.
 * @property {HTMLElement} root The source is offered while this is visible.
 * @property {() => string} getName Empty while there is nothing to animate.
 * @property {number} frameDurationMs
 * @property {() => AsyncGenerator<AnimationFrame>} generateFrames It may put each frame on screen
 *   before it yields, and then restores the screen in a `finally` block.
 */

const PNG_WIDTH = 1920;
const MAX_FILE_TITLE_LENGTH = 60;

/** @type {Set<SlidePart>} */
const slideParts = new Set();
/** @type {WeakMap<SlidePart, () => SlideText>} */
const slideTextGetters = new WeakMap();
/** @type {Set<AnimationSource>} */
const animationSources = new Set();
let includesText = true; // Shared by all menus.

/** Include `part` in exports of the whole view. @param {SlidePart} part @returns A function that removes it. */
export function registerSlidePart(part) {
  slideParts.add(part);
  return () => slideParts.delete(part);
}

/** Offer `source` in every Save menu. @param {AnimationSource} source @returns A function that removes it. */
export function registerAnimation(source) {
  animationSources.add(source);
  return () => animationSources.delete(source);
}

/** @param {Node} node @param {Node} other */
const isAfter = (node, other) =>
  Boolean(node.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_PRECEDING);

/** @template {{root: HTMLElement}} T @param {Set<T>} items @returns {T[]} In document order. */
function selectVisible(items) {
  return [...items]
    .filter(({ root }) => root.offsetWidth && root.checkVisibility())
    .sort((a, b) => Number(isAfter(a.root, b.root)) - Number(isAfter(b.root, a.root)));
}

const getVisibleParts = () => selectVisible(slideParts);
const getAnimationSources = () => selectVisible(animationSources).filter((source) => source.getName());

/** Create the menu of the figure `part`. @param {SlidePart} part @param {() => SlideText} getSlideText */
export function createSaveMenu(part, getSlideText) {
  slideTextGetters.set(part, getSlideText);
  const summary = createElement("summary", {}, "Save");
  const closeMenu = () => {
    menu.open = false;
    summary.focus({ preventScroll: true });
  };
  /** @param {string} label @param {() => SlidePart[]} getParts */
  const createRow = (label, getParts) => {
    const buttons = ["png", "svg"].map((format) =>
      createButton(format.toUpperCase(), `${label} as ${format.toUpperCase()}`, () => {
        closeMenu();
        return downloadSlide(describeSlide(getParts()), format);
      }),
    );
    return createElement("div", {}, createElement("span", {}, label), ...buttons);
  };
  const textCheckbox = createElement("input", { type: "checkbox" });
  const wholeViewRow = createRow("The whole view", getVisibleParts);
  const gifRows = createElement("div", { class: "wgk-gif-rows" });
  /** @param {AnimationSource} source */
  const createGifRow = (source) => {
    const name = source.getName();
    const button = createButton("GIF", `${name} as GIF`, () => {
      closeMenu();
      return downloadGif(source);
    });
    button.dataset.animation = name;
    return createElement("div", {}, createElement("span", {}, name), button);
  };
  const body = createElement(
    "div",
    {},
    createRow("This figure", () => [part]),
    wholeViewRow,
    gifRows,
    createElement("label", {}, textCheckbox, "With title and caption"),
  );
  const menu = createElement("details", { class: "wgk-save" }, summary, body);
  textCheckbox.addEventListener("change", () => {
    includesText = textCheckbox.checked;
  });
  menu.addEventListener("toggle", () => {
    textCheckbox.checked = includesText;
    wholeViewRow.hidden = getVisibleParts().length < 2;
    const sources = menu.open ? getAnimationSources() : [];
    gifRows.replaceChildren(...sources.map(createGifRow));
  });
  menu.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") closeMenu();
  });
  return { menu, body };
}

/** @param {Event} event */
function closeOtherMenus({ target }) {
  for (const menu of document.querySelectorAll(".wgk-save[open]"))
    if (!menu.contains(/** @type {Node} */ (target))) menu.removeAttribute("open");
}

document.addEventListener("pointerdown", closeOtherMenus);
// Not `focusin`: Safari focuses an ancestor of a clicked button, which would close the button's own menu.
document.addEventListener("keyup", closeOtherMenus);

/** The first figure supplies the title and the caption. @param {SlidePart[]} parts @returns {Slide} */
function describeSlide(parts) {
  const getSlideText = parts.map((part) => slideTextGetters.get(part)).find(Boolean);
  const { title, caption, viewTitle, verdict } = /** @type {() => SlideText} */ (getSlideText)();
  if (parts.length > 1) return { parts, title: viewTitle || title, caption };
  return { parts, title, caption: `${verdict ?? ""} ${caption}` };
}

/** @param {Slide} slide @returns {Slide} */
const applyTextOption = (slide) => (includesText ? slide : { ...slide, title: "", caption: "" });

/** The local time distinguishes files with equal titles, and sorts them. @param {string} title @param {string} format */
function buildFileName(title, format) {
  const words = title.slice(0, MAX_FILE_TITLE_LENGTH).match(/\w+/g) ?? [];
  const timestamp = new Date().toLocaleString("sv").replace(/[-:]/g, ""); // YYYYMMDD hhmmss
  return `${[...words, timestamp].join("-")}.${format}`;
}

/** @param {Slide} slide @param {string} format "png" or "svg". */
async function downloadSlide(slide, format) {
  const svg = await renderSlide(applyTextOption(slide));
  const fileName = buildFileName(`${slide.parts.length > 1 ? "view" : ""} ${slide.title}`, format);
  downloadFile(fileName, format === "svg" ? svg : await rasterizeSlide(svg, PNG_WIDTH));
}

/** @param {AnimationSource} source */
async function downloadGif(source) {
  const gif = await recordGif(source, ({ slide, replacedPart }) => {
    const view = describeSlide(getVisibleParts());
    const parts = view.parts.map((part) => (part.root === replacedPart?.root ? replacedPart : part));
    return applyTextOption({ ...view, parts, ...slide });
  });
  if (gif) downloadFile(buildFileName(source.getName(), "gif"), gif);
}
