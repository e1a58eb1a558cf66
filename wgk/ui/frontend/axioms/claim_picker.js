// A grid or list of claims to select from, above the text of the selected one.

import { setTextWithTerms } from "../components/glossary.js";
import { createElement, setText } from "../runtime/dom.js";

/** @import {ClaimGridLabels, ClaimItem, ClaimPickerProps, ClaimSelectEvent} from "../types.js" */

export default class ClaimPicker {
  /** @type {Map<string, HTMLElement>} */
  #buttons = new Map();
  #title = createElement("b");
  #statement = createElement("p");
  #evidence = createElement("p", { class: "wgk-small" });
  #actionButton = createElement("button", { type: "button", class: "wgk-link-button" });
  #details = createElement(
    "div",
    { class: "wgk-claim-details" },
    this.#title,
    this.#actionButton,
    this.#statement,
    this.#evidence,
  );
  #selectedName = "";
  #sendEvent;

  /**
   * The heading, items and grid are fixed for the lifetime of an instance.
   * @param {HTMLElement} parent
   * @param {string} _key
   * @param {(event: ClaimSelectEvent) => void} sendEvent
   * @param {ClaimPickerProps} props
   */
  constructor(parent, _key, sendEvent, { heading, items, grid }) {
    this.#sendEvent = sendEvent;
    for (const item of items) this.#buttons.set(item.name, this.#createItemButton(item, grid !== null));
    this.#actionButton.onclick = () => this.#selectClaim(this.#selectedName);
    const buttons = [...this.#buttons.values()];
    const choices = grid ? createGrid(grid, buttons) : createElement("div", {}, ...buttons);
    const title = createElement("h2", {}, heading);
    parent.append(createElement("div", { class: "wgk-claim-picker" }, title, choices, this.#details));
  }

  /** @param {ClaimPickerProps} props */
  update({ selected, details }) {
    this.#selectedName = selected;
    for (const [name, button] of this.#buttons)
      button.setAttribute("aria-pressed", String(name === selected));
    setText(this.#title, details.title);
    setTextWithTerms(this.#statement, details.statement);
    setTextWithTerms(this.#evidence, details.evidence);
    setText(this.#actionButton, details.action_label);
    this.#details.dataset.severity = details.severity ?? "";
  }

  dispose() {}

  /** @param {ClaimItem} item @param {boolean} isInGrid */
  #createItemButton({ name, mark, label, severity }, isInGrid) {
    // In a grid, the headers already show the label.
    const labelElement = createElement("span", isInGrid ? { class: "wgk-visually-hidden" } : {}, label);
    const attributes = { type: "button", "data-claim": name };
    const button = createElement("button", attributes, createElement("b", {}, mark), labelElement);
    if (severity) button.dataset.severity = severity;
    button.onclick = () => this.#selectClaim(name);
    return button;
  }

  /** @param {string} name */
  #selectClaim(name) {
    this.#sendEvent({ name });
    // On a phone, the canvases are a screen above this panel.
    document.querySelector(".wgk-banner")?.scrollIntoView({ block: "nearest" });
  }
}

/** @param {ClaimGridLabels} labels @param {HTMLElement[]} cells In row-major order. */
function createGrid({ rows, columns }, cells) {
  const columnHeaders = columns.map((title) => createElement("th", { scope: "col" }, title));
  const bodyRows = rows.map((title, rowIndex) => {
    const rowCells = cells.slice(rowIndex * columns.length, (rowIndex + 1) * columns.length);
    const header = createElement("th", { scope: "row" }, title);
    return createElement("tr", {}, header, ...rowCells.map((cell) => createElement("td", {}, cell)));
  });
  return createElement(
    "table",
    {},
    createElement("tr", {}, createElement("td"), ...columnHeaders),
    ...bodyRows,
  );
}
