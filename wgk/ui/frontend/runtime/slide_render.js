// Draws figures and text as a 16:9 slide on a white background.
import { createElement } from "./dom.js";
import { EXPORT_FONT_FAMILY, renderSvg } from "./plotly.js";
import { arrangeParts } from "./slide_layout.js";
import { getThemeColor } from "./theme.js";

/** @import {SlidePart} from "./slide_export.js" */
/** @import {Box} from "./slide_layout.js" */

/**
 * @typedef {object} Slide
 * @property {SlidePart[]} parts At least one is a figure.
 * @property {string} title
 * @property {string} caption
 */

// All sizes are in pixels of this coordinate system.
export const SLIDE_WIDTH = 960;
const SLIDE_HEIGHT = 540;
const SLIDE_MARGIN = 14;
const FONT_SIZES = { title: 22, heading: 18, body: 14, caption: 13 };
const LINE_HEIGHT = 1.3;
const PARAGRAPH_GAP = 3;
const COLUMN_TEXT_SCALE = 1.25; // Tried first for text that has most of the slide's height.
const MIN_FRAME_TEXT_SCALE = 0.8;
const TEXT_SCALES = [1, 0.9, 0.8, 0.7]; // Tried in order, until a text part fits its box.

/**
 * @param {Slide} slide
 * @param {Map<unknown, number>} [textHeights] The largest height so far of the title, the caption and
 *   each text part. The frames of an animation share it, so that shorter text does not move the figures.
 * @returns {Promise<Blob>} The SVG file.
 */
export async function renderSlide({ parts, title, caption }, textHeights = new Map()) {
  const [width, height] = [SLIDE_WIDTH, SLIDE_HEIGHT];
  /** @param {unknown} key @param {number} textHeight */
  const reserveHeight = (key, textHeight) => {
    const reservedHeight = Math.max(textHeight, textHeights.get(key) ?? 0);
    textHeights.set(key, reservedHeight);
    return reservedHeight;
  };
  const svg = createSvgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  svg.append(createSvgElement("rect", { width, height, fill: getThemeColor("background") }));
  const box = {
    x: SLIDE_MARGIN,
    y: SLIDE_MARGIN,
    width: width - 2 * SLIDE_MARGIN,
    height: height - 2 * SLIDE_MARGIN,
  };
  if (title || caption) {
    const header = createParagraph(title, box, FONT_SIZES.title, true);
    const footer = createParagraph(caption, box, FONT_SIZES.caption);
    const headerHeight = reserveHeight("title", header.height) + 2 * PARAGRAPH_GAP;
    const footerHeight = reserveHeight("caption", footer.height) + 2 * PARAGRAPH_GAP;
    footer.element.setAttribute("transform", `translate(0 ${box.height - footer.height})`);
    svg.append(header.element, footer.element);
    box.y += headerHeight;
    box.height -= headerHeight + footerHeight;
  }
  const placements = arrangeParts(parts, box, (part, textWidth) => {
    // After the first frame, longer text shrinks to fit instead of moving the figures.
    const scale = textHeights.has(part) ? MIN_FRAME_TEXT_SCALE : 1;
    return reserveHeight(part, createTextBlock(part, { ...box, width: textWidth }, scale).height);
  });
  for (const [part, partBox] of placements) svg.append(...(await renderPart(part, partBox)));
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

/** Convert an SVG slide to a PNG that is `width` pixels wide. @param {Blob} svg @param {number} width @returns {Promise<Blob>} */
export async function rasterizeSlide(svg, width) {
  const image = createElement("img", { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = createElement("canvas");
  Object.assign(canvas, { width, height: (width * SLIDE_HEIGHT) / SLIDE_WIDTH });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob((blob) => resolve(/** @type {Blob} */ (blob))));
}

/** @param {SlidePart} part @param {Box} box @returns {Promise<Element[]>} */
async function renderPart(part, box) {
  if (part.getFigure) {
    const svg = await renderSvg(await part.getFigure(box.width, box.height), box.width, box.height);
    svg.setAttribute("x", String(box.x));
    svg.setAttribute("y", String(box.y));
    return [svg];
  }
  const scales = box.height > SLIDE_HEIGHT / 2 ? [COLUMN_TEXT_SCALE, ...TEXT_SCALES] : TEXT_SCALES;
  const blocks = scales.map((scale) => createTextBlock(part, box, scale));
  return (blocks.find(({ height }) => height <= box.height + 1) ?? blocks[blocks.length - 1]).elements;
}

/** @param {SlidePart} part @param {Box} box @param {number} scale Multiplies the font sizes. */
function createTextBlock({ getText }, box, scale) {
  let height = 0;
  const elements = (getText?.() ?? []).map((text, index) => {
    const isHeading = index === 0;
    const fontSize = scale * (isHeading ? FONT_SIZES.heading : FONT_SIZES.body);
    const paragraph = createParagraph(text, { ...box, y: box.y + height }, fontSize, isHeading);
    height += paragraph.height + PARAGRAPH_GAP;
    return paragraph.element;
  });
  return { elements, height };
}

/** Wrap `text` to the width of `box`, as an SVG element. @param {string} text @param {Box} box @param {number} fontSize */
function createParagraph(text, { x, y, width }, fontSize, isBold = false) {
  const context = /** @type {CanvasRenderingContext2D} */ (createElement("canvas").getContext("2d"));
  const font = `${isBold ? "bold " : ""}${fontSize}px ${EXPORT_FONT_FAMILY}`;
  context.font = font;
  /** @type {string[]} */
  const lines = [];
  // Control characters are dropped because XML cannot represent them.
  for (const word of text.match(/[^\s\p{C}]+/gu) ?? []) {
    const fitsOnLine = lines.length && context.measureText(`${lines.at(-1)} ${word}`).width <= width;
    lines.push(fitsOnLine ? `${lines.pop()} ${word}` : word);
  }
  const element = createSvgElement("text", { style: `font: ${font}`, fill: getThemeColor("foreground") });
  for (const [i, line] of lines.entries()) {
    const span = createSvgElement("tspan", { x, y: y + fontSize * (1 + LINE_HEIGHT * i) });
    span.textContent = `${line} `;
    element.append(span);
  }
  return { element, height: LINE_HEIGHT * fontSize * lines.length };
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function createSvgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
