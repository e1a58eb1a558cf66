// Groups of selectable thumbnails, with the description of the hovered or focused one.
import { createElement, setText } from "../runtime/dom.js";

/** @import {GalleryProps, GalleryCardProps, GalleryGroupProps} from "../types.js" */

export default class Gallery {
  #description = createElement("p", { class: "wgk-text wgk-small wgk-gallery-description" });
  /** @type {Map<string, HTMLElement>} */
  #buttonsByName = new Map();
  #groupsJson = "";

  /** @param {HTMLElement} parent @param {string} _key @param {(event: object) => void} send */
  constructor(parent, _key, send) {
    this.send = send;
    this.root = parent.appendChild(createElement("div", { class: "wgk-gallery" }));
  }

  /** @param {GalleryProps} props */
  update({ groups, selected, compact }) {
    const groupsJson = JSON.stringify(groups);
    if (groupsJson !== this.#groupsJson) {
      this.#groupsJson = groupsJson;
      this.#buttonsByName.clear();
      this.root.replaceChildren(...groups.map((group) => this.#createSection(group)), this.#description);
      setText(this.#description, "Point at a picture to read what it shows.");
    }
    this.root.classList.toggle("wgk-compact", compact);
    for (const [name, button] of this.#buttonsByName)
      button.setAttribute("aria-pressed", String(name === selected));
  }

  dispose() {}

  /** @param {GalleryGroupProps} group */
  #createSection({ title, cards }) {
    const buttons = createElement("div", {}, ...cards.map((card) => this.#createCard(card)));
    return createElement("section", {}, title ? createElement("h2", {}, title) : "", buttons);
  }

  /** @param {GalleryCardProps} card */
  #createCard({ name, title, image, description }) {
    const button = createElement(
      "button",
      { type: "button", "data-card": name, "aria-description": description },
      createElement("img", { src: image, alt: "" }),
      createElement("span", {}, title),
    );
    button.addEventListener("click", () => this.send({ name }));
    for (const type of ["pointerenter", "focus"])
      button.addEventListener(type, () => setText(this.#description, description));
    this.#buttonsByName.set(name, button);
    return button;
  }
}
