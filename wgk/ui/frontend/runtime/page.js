// Page-wide behavior that belongs to no component: the theme, keyboard shortcuts, and downloading tables as CSV.
import { downloadFile } from "./dom.js";
import "./shortcuts.js";
import "./theme.js";
import "./upload_warning.js";

const BYTE_ORDER_MARK = "\ufeff"; // Makes spreadsheets read the file as UTF-8.

document.addEventListener("click", ({ target }) => {
  const { csv, name } = /** @type {HTMLElement} */ (target).dataset ?? {};
  if (!csv) return;
  downloadFile(`${name}.csv`, new Blob([BYTE_ORDER_MARK, decodeURIComponent(csv)], { type: "text/csv" }));
});
