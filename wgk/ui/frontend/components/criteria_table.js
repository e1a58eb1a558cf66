// The table of criteria: for each, its value and threshold, and a bar for its separation ratio.
import { createElement, downloadFile, setText } from "../runtime/dom.js";

/** @import {CriteriaResults, CriterionGroup, CriterionLabel, CriterionState} from "../types.js" */

export const CRITERIA_TABLE_TITLE = "All criteria";
const BYTE_ORDER_MARK = "\ufeff"; // Tells a spreadsheet that the file is UTF-8.
const HINT =
  "A criterion holds if its separation ratio, value ÷ threshold, is above 1×. Select one to learn more.";

/** @param {CriterionLabel} criterion @param {boolean} isPrimary */
function createRow({ name, title }, isPrimary) {
  const fraction = createElement("small");
  const ratio = createElement("b");
  const baseline = createElement("em");
  const bar = createElement("i");
  const root = createElement(
    "button",
    { type: "button", class: "wgk-row" },
    createElement("span", {}, title),
    fraction,
    ratio,
    createElement("span", { class: "wgk-bar" }, bar),
    baseline,
  );
  if (isPrimary) root.dataset.criterion = name;
  return { root, title, fraction, ratio, baseline, bar };
}

export class CriteriaTable {
  root = createElement("div", { class: "wgk-criteria" });
  description = createElement("p", { class: "wgk-criterion-description" });
  /** @type {string | null} */
  selectedName = null;
  /** @type {CriteriaResults | null} */
  #results = null;
  #csv = "";
  #saveButton = createElement("button", { type: "button", class: "wgk-link-button" }, "Save table");
  /** @type {Map<string, HTMLElement>} */
  #groupStatuses = new Map();
  /** @type {Map<string, ReturnType<typeof createRow>>} */
  #rows = new Map();

  /**
   * @param {CriterionGroup[]} groups
   * @param {(name: string | null) => void} onSelect Receives null if the selected row is clicked.
   * @param {boolean} isPrimary Whether the rows have `data-criterion`, which is unique on a page.
   */
  constructor(groups, onSelect, isPrimary = true) {
    for (const group of groups) {
      const status = createElement("span");
      this.#groupStatuses.set(group.name, status);
      this.root.append(createElement("div", { class: "wgk-criterion-group" }, `${group.title}: `, status));
      for (const criterion of group.criteria) {
        const row = createRow(criterion, isPrimary);
        row.root.onclick = () => onSelect(criterion.name === this.selectedName ? null : criterion.name);
        this.#rows.set(criterion.name, row);
        this.root.append(row.root);
      }
    }
    this.#saveButton.onclick = () =>
      downloadFile("criteria.csv", new Blob([BYTE_ORDER_MARK, this.#csv], { type: "text/csv" }));
    this.root.append(this.description, this.#saveButton);
  }

  /** Set the file that Save table downloads. The button is disabled while it is "". @param {string} csv */
  setCsv(csv) {
    this.#csv = csv;
    if (this.#saveButton.disabled !== !csv) this.#saveButton.disabled = !csv;
  }

  /** @param {CriteriaResults} results */
  show(results) {
    this.#results = results;
    this.showStates(results.rows);
    for (const [name, status] of this.#groupStatuses) {
      setText(status, results.groups[name].text);
      status.className = results.groups[name].holds ? "wgk-yes" : "wgk-muted";
    }
    for (const [name, row] of this.#rows) {
      const result = results.rows[name];
      setText(row.fraction, result.fraction_text);
      setText(row.ratio, result.ratio_text);
      setText(row.baseline, result.baseline_text);
      row.bar.style.transform = `scaleX(${result.bar_length})`;
    }
    this.#updateDescription();
  }

  /** Update only the machine-readable verdicts. @param {Record<string, CriterionState>} states */
  showStates(states) {
    for (const [name, { root }] of this.#rows)
      Object.assign(root.dataset, { holds: String(states[name].holds), value: states[name].value });
  }

  /** @param {string | null} name */
  select(name) {
    this.selectedName = name;
    for (const [rowName, { root }] of this.#rows) root.setAttribute("aria-pressed", String(rowName === name));
    this.#updateDescription();
  }

  /** Remove the machine-readable verdicts, which no longer describe the canvas. */
  invalidate() {
    for (const { root } of this.#rows.values()) {
      delete root.dataset.holds;
      delete root.dataset.value;
    }
  }

  /** Return the table as lines of text, for a slide. */
  getText() {
    const lines = [...this.#rows.values()].map(({ title, fraction, ratio, baseline }) =>
      `${title}  ${fraction.textContent}  ${ratio.textContent}  ${baseline.textContent}`.trimEnd(),
    );
    return [CRITERIA_TABLE_TITLE, ...lines];
  }

  #updateDescription() {
    const row = this.selectedName === null ? undefined : this.#results?.rows[this.selectedName];
    setText(this.description, row?.description ?? HINT);
  }
}
