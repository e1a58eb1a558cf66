// Share's button for a standalone file. It sends the URL parameters that only the browser knows.
import { createButton } from "../runtime/dom.js";
import { writeUrl } from "../runtime/url_sync.js";

/** @import {ExportButtonProps, ExportEvent} from "../types.js" */

export default class ExportButton {
  /** @param {HTMLElement} parent @param {string} _key @param {(event: ExportEvent) => void} send @param {ExportButtonProps} props */
  constructor(parent, _key, send, { label }) {
    const button = createButton(label, label, () => {
      writeUrl();
      const params = new URLSearchParams(location.search);
      params.delete("s"); // The server has the scene.
      send({ query: Object.fromEntries(params) });
    });
    button.className = "wgk-action";
    parent.append(button);
  }

  /** @param {ExportButtonProps} _props */
  update(_props) {}

  dispose() {}
}
