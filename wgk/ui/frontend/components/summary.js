// A headline, readings as meters, a list of facts, and the collapsible table of criteria.
import { createElement, setText } from "../runtime/dom.js";
import { registerSlidePart } from "../runtime/slide_export.js";
import { CRITERIA_TABLE_TITLE, CriteriaTable } from "./criteria_table.js";
import { setTextWithTerms } from "./glossary.js";
import { Headline } from "./headline.js";

/** @import {Fact, Reading, SummaryProps} from "../types.js" */

class Meter {
  #label = createElement("span");
  #value = createElement("b");
  #fill = createElement("i");
  #threshold = createElement("u");
  #note = createElement("small");
  root = createElement(
    "div",
    {},
    this.#label,
    this.#value,
    createElement("div", { class: "wgk-meter" }, this.#fill, this.#threshold),
    this.#note,
  );

  /** @param {Reading} reading */
  show(reading) {
    setTextWithTerms(this.#label, reading.label);
    setText(this.#value, reading.text);
    setTextWithTerms(this.#note, reading.note);
    this.root.dataset.severity = reading.severity;
    this.#fill.style.transform = `scaleX(${reading.meter_fill})`;
    this.#threshold.hidden = reading.meter_threshold === null;
    this.#threshold.style.left = `${100 * (reading.meter_threshold ?? 0)}%`;
  }

  getText() {
    return `${this.#label.textContent}: ${this.#value.textContent} (${this.#note.textContent})`;
  }
}

/** Return the term and the definition of one entry in a description list. @param {Fact} fact */
function createFact({ label, text, holds }) {
  const term = createElement("dt", {}, label);
  if (holds !== null) {
    term.className = holds ? "wgk-yes" : "wgk-no";
    term.prepend(holds ? "✓ " : "✗ ");
  }
  return [term, createElement("dd", {}, text)];
}

export default class Summary {
  #headline = new Headline();
  /** @type {Meter[]} */
  #meters = [];
  #readings = createElement("div", { class: "wgk-readings" });
  #facts = createElement("dl", { class: "wgk-facts" });
  #renderedFactsKey = "";
  #note = createElement("p", { class: "wgk-text wgk-small" });
  /** @type {CriteriaTable} */
  #table;
  #unregisterSlidePart;

  /**
   * @param {HTMLElement} parent
   * @param {string} _key
   * @param {unknown} _sendEvent
   * @param {SummaryProps} props
   */
  constructor(parent, _key, _sendEvent, props) {
    this.#table = new CriteriaTable(
      props.criterion_groups,
      (name) => this.#table.select(name),
      props.is_primary,
    );
    const details = createElement(
      "details",
      {},
      createElement("summary", {}, CRITERIA_TABLE_TITLE),
      this.#table.root,
    );
    details.ontoggle = () => {
      // Summaries on one page are compared side by side, so they open and close together.
      for (const other of document.querySelectorAll(".wgk-summary details"))
        other.toggleAttribute("open", details.open);
      if (details.open) details.scrollIntoView({ block: "nearest" });
    };
    const footer = createElement("div", { class: "wgk-summary-footer" }, this.#note, details);
    this.root = parent.appendChild(
      createElement("div", { class: "wgk-summary" }, this.#headline.root, this.#readings, footer),
    );
    this.#unregisterSlidePart = registerSlidePart({
      root: this.root,
      getText: () => [...this.#headline.getText(), ...this.#meters.map((meter) => meter.getText())],
    });
  }

  /** @param {SummaryProps} props */
  update({
    headline,
    readings,
    facts,
    collapse_facts: collapseFacts,
    criteria,
    criteria_csv: csv,
    note,
    panels,
  }) {
    this.#headline.show(headline);
    this.#headline.root.hidden = !panels.includes("verdict");
    this.#updateMeters(readings, panels);
    this.#table.show(criteria);
    this.#table.setCsv(csv);
    setText(this.#note, note);
    this.#updateFacts(facts, collapseFacts);
  }

  /** @param {Reading[]} readings @param {string[]} panels */
  #updateMeters(readings, panels) {
    if (readings.length !== this.#meters.length) {
      this.#meters = readings.map(() => new Meter());
      this.#readings.replaceChildren(...this.#meters.map(({ root }) => root));
    }
    this.#readings.hidden = !readings.length;
    for (const [index, reading] of readings.entries()) {
      this.#meters[index].show(reading);
      this.#meters[index].root.hidden = !panels.includes(reading.panel);
    }
  }

  /** @param {Fact[]} facts @param {boolean} collapseFacts */
  #updateFacts(facts, collapseFacts) {
    const key = JSON.stringify([facts, collapseFacts]);
    if (key === this.#renderedFactsKey) return;
    this.#renderedFactsKey = key;
    this.#facts.replaceChildren(...facts.flatMap(createFact));
    if (collapseFacts) this.#table.description.before(this.#facts);
    else this.#readings.after(this.#facts);
  }

  dispose() {
    this.#unregisterSlidePart();
  }
}
