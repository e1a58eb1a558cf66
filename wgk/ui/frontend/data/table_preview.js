// The first rows of a table, with a menu for each column's role and a button for each row.
import { createElement } from "../runtime/dom.js";

/** @import {ColumnRole, PreviewColumnProps, PreviewRowProps, TablePreviewProps} from "../types.js" */

/** @type {Record<ColumnRole, string>} */
const ROLE_TITLES = { feature: "Feature", label: "Label", id: "Id", ignored: "Ignored" };

export default class TablePreview {
  #propsJson = "";

  /** @param {HTMLElement} parent @param {string} _key @param {(event: object) => void} send */
  constructor(parent, _key, send) {
    this.send = send;
    this.root = parent.appendChild(
      createElement("div", { class: "wgk-table-preview", role: "group", "aria-label": "The first rows" }),
    );
  }

  /** @param {TablePreviewProps} props */
  update({ columns, rows, can_choose_header: canChooseHeader }) {
    const propsJson = JSON.stringify([columns, rows, canChooseHeader]);
    if (propsJson === this.#propsJson) return;
    this.#propsJson = propsJson;
    const focusedElement = /** @type {HTMLElement | null} */ (this.root.querySelector(":focus"));
    const roleCells = columns.map((column) => createElement("td", {}, this.#createRoleMenu(column)));
    this.root.replaceChildren(
      createElement(
        "table",
        {},
        createElement("tr", { "data-kind": "roles" }, createElement("td"), ...roleCells),
        ...rows.map((row) => this.#createRow(row, columns, canChooseHeader)),
      ),
    );
    const selector = `[data-control="${focusedElement?.dataset.control}"]`;
    /** @type {HTMLElement | null} */ (this.root.querySelector(selector))?.focus();
  }

  dispose() {}

  /** @param {PreviewColumnProps} column */
  #createRoleMenu({ index, name, role, is_numeric: isNumeric }) {
    if (role === null) return "";
    const options = Object.entries(ROLE_TITLES)
      .filter(([value]) => value !== "feature" || isNumeric || role === "feature")
      .map(([value, title]) => createElement("option", { value }, title));
    const attributes = {
      "aria-label": `Role of ${name}`,
      "data-role": role,
      "data-control": `column-${index}`,
    };
    const menu = createElement("select", attributes, ...options);
    menu.value = role;
    menu.addEventListener("change", () => this.#sendEvent({ column_index: index, role: menu.value }));
    return menu;
  }

  /** @param {PreviewRowProps} row @param {PreviewColumnProps[]} columns @param {boolean} canChooseHeader */
  #createRow({ number, kind, cells }, columns, canChooseHeader) {
    const isHeader = kind === "header";
    const button = createElement(
      "button",
      {
        type: "button",
        "aria-label": `Use row ${number} as the header`,
        "aria-pressed": String(isHeader),
        "data-control": `row-${number}`,
      },
      String(number),
    );
    button.disabled = !canChooseHeader;
    button.addEventListener("click", () => this.#sendEvent({ header_row: isHeader ? null : number }));
    const cellElements = cells.map((text, position) =>
      createElement(isHeader ? "th" : "td", { "data-role": columns[position].role ?? "" }, text),
    );
    return createElement("tr", { "data-kind": kind }, createElement("td", {}, button), ...cellElements);
  }

  /** @param {object} event */
  #sendEvent(event) {
    this.#propsJson = ""; // The next update resets a menu whose choice was not applied.
    this.send(event);
  }
}
