// A result and one sentence of detail. All of the text comes from Python.
import { createElement, setText } from "../runtime/dom.js";
import { setTextWithTerms } from "./glossary.js";

/** @import {Headline as HeadlineProps} from "../types.js" */

export class Headline {
  title = createElement("b");
  detail = createElement("span");
  root = createElement(
    "div",
    { class: "wgk-headline", "data-panel": "verdict" },
    createElement("div", {}, this.title, this.detail),
  );

  /** @type {string[] | undefined} */
  #slideText;

  /** @param {HeadlineProps} headline */
  show({ title, detail, severity, guarantee, slide_text: slideText }) {
    this.#slideText = slideText;
    setText(this.title, title);
    setTextWithTerms(this.detail, detail);
    // Writing an attribute invalidates styles even if its value is unchanged.
    const { dataset } = this.root;
    if (dataset.severity !== severity) dataset.severity = severity;
    if (!guarantee) delete dataset.guarantee;
    else if (dataset.guarantee !== guarantee) dataset.guarantee = guarantee;
  }

  /** Return the title and the detail without any prompt, for a slide or an announcement. */
  getText() {
    return this.#slideText ?? [this.title.textContent ?? "", this.detail.textContent ?? ""];
  }
}
