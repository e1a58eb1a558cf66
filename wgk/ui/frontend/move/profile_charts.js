// The charts that share one axis: the distance from the selected cluster to its nearest neighbor.
import { createElement, debounceUntilPaint, setText } from "../runtime/dom.js";
import { ProfileChart } from "./profile_chart.js";

/** @import {Evaluation, ProfileResponse, Reading} from "../types.js" */

const waitForPaint = () => new Promise((resolve) => debounceUntilPaint(() => resolve(null))());

const CAPTIONS = {
  margins: "Each curve is one criterion's separation ratio against the centroid distance. It holds above 1×.",
  seeding: "The probability of one seed in each cluster, against the centroid distance.",
  membership: "The points that are nearer another centroid than their own, against the centroid distance.",
};
const CURSOR_CAPTION = "The vertical line marks the current distance.";

export class ProfileCharts {
  /** The code of the selected cluster's nearest neighbor, if it has one. @type {number | null} */
  neighborCode = null;
  #getSceneCaption;
  #axisTitle = createElement("p", { class: "wgk-axis-title" });
  #charts = {
    margins: this.#createChart("margins", "Separation ratio:", { weight: 1.3 }),
    seeding: this.#createChart("seeding", "Seeding probability:", { weight: 0.9 }),
    membership: this.#createChart("membership", "Points that change cluster:", { weight: 0.9, isLast: true }),
  };
  root = createElement(
    "div",
    { class: "wgk-profile" },
    ...Object.values(this.#charts).map(({ root }) => root),
    this.#axisTitle,
  );
  /** The pair "cluster neighbor" that the curves describe, and the pair that the cursor describes. */
  #curvePair = "";
  #cursorPair = "";
  #distanceText = "";
  #activeRenderCount = 0;

  /** @param {() => string} getSceneCaption */
  constructor(getSceneCaption) {
    this.#getSceneCaption = getSceneCaption;
  }

  /** @param {keyof typeof CAPTIONS} name @param {string} title @param {{weight: number, isLast?: boolean}} options */
  #createChart(name, title, options) {
    return new ProfileChart(name, title, {
      ...options,
      getAxisTitle: () => this.#axisTitle.textContent ?? "",
      getCaption: () => `${CAPTIONS[name]} ${CURSOR_CAPTION} ${this.#getSceneCaption()}`,
    });
  }

  get names() {
    return Object.keys(this.#charts);
  }

  get isStale() {
    return this.#curvePair !== this.#cursorPair;
  }

  /** Update the headings and move the cursors. @param {Evaluation} evaluation */
  showEvaluation({ cluster, nearest, ratios, criteria_tally: criteriaTally, membership }) {
    this.neighborCode = nearest?.neighbor ?? null;
    this.#cursorPair = nearest ? `${cluster} ${nearest.neighbor}` : "";
    this.root.classList.toggle("wgk-headings-only", !nearest);
    this.#distanceText = nearest?.title ?? "";
    setText(this.#charts.margins.value, criteriaTally);
    this.#charts.margins.points = ratios;
    showReading(this.#charts.membership, membership);
    this.showMembershipNote("");
    for (const chart of Object.values(this.#charts)) {
      if (this.isStale) chart.root.classList.add("wgk-stale");
      else if (!this.#activeRenderCount) chart.root.classList.remove("wgk-stale");
      chart.distance = nearest?.distance ?? 0;
      chart.updateCursor();
    }
    this.#updateAxisTitle();
  }

  #updateAxisTitle() {
    const suffix = this.#charts.margins.isCursorOffAxis && this.#distanceText ? " (off the axis)" : "";
    setText(this.#axisTitle, this.#distanceText + suffix);
  }

  /** @param {string} note */
  showMembershipNote(note) {
    setText(this.#charts.membership.note, note);
  }

  /** @param {Reading | null} reading */
  showSeeding(reading) {
    const chart = this.#charts.seeding;
    showReading(chart, reading);
    // Without a curve on which to draw the seeding bound, the heading states it.
    setText(chart.note, reading && !this.#cursorPair ? `(${reading.note})` : "");
    chart.updateCursor();
  }

  /** Render one chart per frame, so that a drag never waits for all of them. @param {ProfileResponse} profile */
  async showProfile({ figures, cluster, neighbor }) {
    this.#curvePair = `${cluster} ${neighbor}`;
    this.#activeRenderCount++;
    for (const [name, chart] of Object.entries(this.#charts)) {
      chart.figure = figures[name];
      await chart.render();
      this.#updateAxisTitle();
      chart.root.classList.toggle("wgk-stale", this.isStale);
      await waitForPaint();
    }
    this.#activeRenderCount--;
  }

  /** Discard the curves of a scene that has been replaced. */
  clear() {
    this.#curvePair = "";
    for (const chart of Object.values(this.#charts)) chart.figure = null;
    this.showSeeding(null);
  }

  dispose() {
    for (const chart of Object.values(this.#charts)) chart.dispose();
  }
}

/** Put a reading in a chart's heading and on its cursor. @param {ProfileChart} chart @param {Reading | null} reading */
function showReading(chart, reading) {
  const value = reading?.value ?? null;
  setText(chart.value, reading?.text ?? "");
  chart.root.dataset.value = String(value ?? "");
  chart.points = value === null ? [] : [{ value }];
}
