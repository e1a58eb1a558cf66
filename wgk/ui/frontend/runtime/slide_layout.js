// The arrangement of a view's parts on a slide. It depends on the parts alone, not on the window.

/** @import {SlidePart} from "./slide_export.js" */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {(part: SlidePart, width: number) => number} MeasureText Returns a text part's height. */

const GAP = 10; // Pixels.
const MAIN_FIGURE_FRACTION = 0.56; // Of the width, beside a column of charts.
const MAIN_FIGURE_FRACTION_BESIDE_TEXT = 0.64;
const MAX_STACKED_FIGURES = 3;
const MAX_TEXT_FRACTION = 0.45; // Of the height of a column that also holds a figure.

/**
 * Banners span the top. Several canvases stand side by side, each above its summary. Otherwise the
 * first figure is on the left, and the text and the other figures are stacked on its right.
 * @param {SlidePart[]} parts In document order.
 * @param {Box} box
 * @param {MeasureText} measureText
 * @returns {[SlidePart, Box][]}
 */
export function arrangeParts(parts, box, measureText) {
  const figures = parts.filter(({ getFigure }) => getFigure);
  const texts = parts.filter(({ getFigure, isBanner }) => !getFigure && !isBanner);
  const isComparison = figures.filter(({ isCanvas }) => isCanvas).length > 1;
  const hasSummaries = isComparison && texts.length === figures.length;
  const banners = [
    ...parts.filter(({ isBanner }) => isBanner),
    ...(isComparison && !hasSummaries ? texts : []),
  ];
  /** @type {[SlidePart, Box][]} */
  const placements = [];
  let remainingBox = box;
  for (const banner of banners) {
    const [bannerBox, lowerBox] = splitTop(remainingBox, measureText(banner, box.width));
    placements.push([banner, bannerBox]);
    remainingBox = lowerBox;
  }
  if (isComparison)
    placements.push(...arrangeComparison(figures, hasSummaries ? texts : [], remainingBox, measureText));
  else placements.push(...arrangeBesideMainFigure(figures, texts, remainingBox, measureText));
  return placements;
}

/**
 * @param {SlidePart[]} figures
 * @param {SlidePart[]} summaries One for each figure, or none.
 * @param {Box} box
 * @param {MeasureText} measureText
 * @returns {[SlidePart, Box][]}
 */
function arrangeComparison(figures, summaries, box, measureText) {
  const cells = splitGrid(
    box,
    figures.length,
    figures.length > 3 ? Math.ceil(figures.length / 2) : figures.length,
  );
  if (!summaries.length) return figures.map((figure, index) => [figure, cells[index]]);
  const { width, height } = cells[0];
  const textHeight = Math.max(...summaries.map((summary) => measureText(summary, width)));
  const figureHeight = height - GAP - Math.min(textHeight, MAX_TEXT_FRACTION * height);
  return cells.flatMap((cell, index) => {
    const [figureBox, textBox] = splitTop(cell, figureHeight);
    return /** @type {[SlidePart, Box][]} */ ([
      [figures[index], figureBox],
      [summaries[index], textBox],
    ]);
  });
}

/**
 * @param {SlidePart[]} figures
 * @param {SlidePart[]} texts
 * @param {Box} box
 * @param {MeasureText} measureText
 * @returns {[SlidePart, Box][]}
 */
function arrangeBesideMainFigure([mainFigure, ...sideFigures], texts, box, measureText) {
  if (!sideFigures.length && !texts.length) return [[mainFigure, box]];
  const mainWidth =
    box.width * (sideFigures.length ? MAIN_FIGURE_FRACTION : MAIN_FIGURE_FRACTION_BESIDE_TEXT);
  /** @type {[SlidePart, Box][]} */
  const placements = [[mainFigure, { ...box, width: mainWidth }]];
  let column = { ...box, x: box.x + mainWidth + GAP, width: box.width - mainWidth - GAP };
  if (!sideFigures.length && texts.length === 1) return [...placements, [texts[0], column]];
  for (const text of texts) {
    const maxHeight = (sideFigures.length ? MAX_TEXT_FRACTION : 1) * column.height;
    const [textBox, lowerBox] = splitTop(column, Math.min(measureText(text, column.width), maxHeight));
    placements.push([text, textBox]);
    column = lowerBox;
  }
  if (sideFigures.length > MAX_STACKED_FIGURES) {
    const cells = splitGrid(column, sideFigures.length, 2);
    for (const [index, figure] of sideFigures.entries()) placements.push([figure, cells[index]]);
    return placements;
  }
  const totalWeight = sideFigures.reduce((sum, { weight = 1 }) => sum + weight, 0);
  let { y } = column;
  for (const figure of sideFigures) {
    const height = (column.height * (figure.weight ?? 1)) / totalWeight;
    placements.push([figure, { ...column, y, height }]);
    y += height;
  }
  return placements;
}

/** Return the top `height` pixels of `box`, and the rest below a gap. @param {Box} box @param {number} height */
function splitTop(box, height) {
  return [
    { ...box, height },
    { ...box, y: box.y + height + GAP, height: box.height - height - GAP },
  ];
}

/** Return equal cells, row by row. @param {Box} box @param {number} cellCount @param {number} columnCount */
function splitGrid(box, cellCount, columnCount) {
  const strideX = (box.width + GAP) / columnCount;
  const strideY = (box.height + GAP) / Math.ceil(cellCount / columnCount);
  return Array.from({ length: cellCount }, (_, index) => ({
    x: box.x + (index % columnCount) * strideX,
    y: box.y + Math.floor(index / columnCount) * strideY,
    width: strideX - GAP,
    height: strideY - GAP,
  }));
}
