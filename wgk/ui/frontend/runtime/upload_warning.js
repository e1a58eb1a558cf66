// Explains an upload that fails because the browser withheld Streamlit's XSRF cookie, as it does in
// a cross-site iframe. Streamlit itself shows only the status code.
import { createButton, createElement } from "./dom.js";

const MESSAGE =
  "The upload was refused because this browser blocks wgk's cookie, as it does inside another" +
  " site's page. Open wgk in its own tab, or ask the host to set server.xsrfCookieSameSite. ";

/** @param {PerformanceEntry} entry */
function isForbiddenUpload(entry) {
  if (!entry.name.includes("/_stcore/upload_file/")) return false;
  const { responseStatus } = /** @type {PerformanceResourceTiming} */ (entry);
  // Safari does not report the status.
  return responseStatus ? responseStatus === 403 : !document.cookie.includes("_streamlit_xsrf");
}

/** @returns {void} */
function showWarning() {
  document.querySelector(".wgk-upload-warning")?.remove();
  /** @type {HTMLElement} */
  const warning = createElement(
    "div",
    { class: "wgk-upload-warning", role: "alert" },
    MESSAGE,
    createElement("a", { href: location.href, target: "_blank" }, "Open in a new tab"),
    createButton("×", "Dismiss", () => warning.remove()),
  );
  document.querySelector(".stApp")?.append(warning);
}

if (window.top !== window) {
  new PerformanceObserver((list) => {
    if (list.getEntries().some(isForbiddenUpload)) showWarning();
  }).observe({ type: "resource" });
}
