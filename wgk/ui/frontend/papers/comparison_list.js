// Pairs of numbers as bars, each under the relation that holds or fails between them.
import { createElement, setText } from "../runtime/dom.js";

/** @import {FigureComparison} from "../types.js" */

function createNumberRow() {
  const label = createElement("span");
  const value = createElement("b");
  const fill = createElement("i");
  const root = createElement("div", {}, label, value, createElement("div", { class: "wgk-meter" }, fill));
  return { root, label, value, fill };
}

/** @param {FigureComparison} comparison */
function createSection({ numbers }) {
  const title = createElement("p");
  const rows = numbers.map(createNumberRow);
  const root = createElement("section", { class: "wgk-comparison" }, title, ...rows.map((row) => row.root));
  return { root, title, rows };
}

export class ComparisonList {
  root = createElement("div");
  /** @type {ReturnType<typeof createSection>[]} */
  #sections = [];
  #renderedKey = "";

  /** Elements are reused while their number is unchanged. @param {FigureComparison[]} comparisons */
  show(comparisons) {
    const key = comparisons.map(({ numbers }) => numbers.length).join();
    if (key !== this.#renderedKey) {
      this.#renderedKey = key;
      this.#sections = comparisons.map(createSection);
      this.root.replaceChildren(...this.#sections.map(({ root }) => root));
    }
    for (const [index, { title, holds, numbers }] of comparisons.entries()) {
      const section = this.#sections[index];
      setText(section.title, holds ? `✓ ${title}: yes` : `✗ ${title}: no`);
      if (section.root.dataset.holds !== String(holds)) section.root.dataset.holds = String(holds);
      for (const [rowIndex, number] of numbers.entries()) {
        const row = section.rows[rowIndex];
        setText(row.label, number.label);
        setText(row.value, number.text);
        row.value.dataset.value = String(number.value ?? Infinity);
        row.fill.style.transform = `scaleX(${number.fill})`;
      }
    }
  }

  /** Return a heading and one line for each comparison, for a slide. */
  getText() {
    const lines = this.#sections.flatMap(({ title, rows }) => {
      const numbers = rows.map(({ label, value }) => `${label.textContent}: ${value.textContent}`);
      return [title.textContent ?? "", ...numbers];
    });
    return lines.length ? ["In numbers", ...lines] : [];
  }
}
