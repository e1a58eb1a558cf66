// Shows the current URL as other machines reach it, with a button that copies it to the clipboard.
/** @import {CopyLinkProps} from "../types.js" */
import { createButton, createElement } from "../runtime/dom.js";
import { writeUrl } from "../runtime/url_sync.js";

export default class CopyLink {
  #urlField = createElement("input", { readonly: "", "aria-label": "Link to this scene and view" });
  #origin = location.origin;

  /** @param {HTMLElement} parent */
  constructor(parent) {
    const copyButton = createButton("Copy link", "Copy link", () => {
      writeUrl();
      this.#urlField.select();
      // Unlike navigator.clipboard, this also works over plain HTTP and in a cross-site iframe.
      copyButton.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    });
    copyButton.className = "wgk-action";
    parent.append(createElement("div", { class: "wgk-link" }, this.#urlField, copyButton));
    document.addEventListener("wgk-url-change", this.#renderUrl);
  }

  /** @param {CopyLinkProps} props */
  update(props) {
    this.#origin = new URL(props.public_url ?? location.href).origin;
    this.#renderUrl();
  }

  #renderUrl = () => {
    const url = this.#origin + location.pathname + location.search;
    if (this.#urlField.value !== url) this.#urlField.value = url;
  };

  dispose() {
    document.removeEventListener("wgk-url-change", this.#renderUrl);
  }
}
