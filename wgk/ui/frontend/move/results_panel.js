// The panel beside the canvas: the headline, and tabs for the charts, the criteria and the last drag.
import { CRITERIA_TABLE_TITLE, CriteriaTable } from "../components/criteria_table.js";
import { Headline } from "../components/headline.js";
import { createButton, createElement, setText } from "../runtime/dom.js";
import { purgePlot, renderPlot } from "../runtime/plotly.js";
import { createSaveMenu, registerSlidePart } from "../runtime/slide_export.js";
import { onThemeChange } from "../runtime/theme.js";
import { decodeArrays } from "../runtime/traces.js";
import { ProfileCharts } from "./profile_charts.js";

/** @import {CriterionGroup, DragPathResponse, Evaluation, OptimalityResponse} from "../types.js" */
/** @typedef {"charts" | "criteria" | "drag"} TabName */

// The panel is dimmed if an evaluation takes longer than this.
const PENDING_TIMEOUT_MS = 300;
const NO_DRAG_TEXT = "Drag a cluster to see how much slack it had along its path.";

export class ResultsPanel {
  headline = new Headline();
  #adoptButton;
  #liveRegion = createElement("div", { class: "wgk-visually-hidden", role: "status" });
  #dragText = createElement("p", { "data-line": "drag" });
  #dragPlot = createElement("div", { class: "wgk-plot", "aria-hidden": "true" });
  /** @type {any} */
  #dragFigure = null;
  #tabBar = createElement("div", { class: "wgk-tabs" });
  #tabs;
  /** @type {TabName} */
  #requestedTab = "charts";
  /** @type {string[]} */
  #visiblePanels = [];
  #isTableOutdated = false;
  #onTableNeeded;
  #pendingTimer = 0;
  #resizeObserver = new ResizeObserver(() => this.#renderDragPlot());
  #cleanups;

  /**
   * @param {HTMLElement} parent
   * @param {CriterionGroup[]} criterionGroups
   * @param {object} delegate
   * @param {(name: string | null) => void} delegate.onSelectCriterion
   * @param {() => void} delegate.onAdopt
   * @param {() => void} delegate.onTableNeeded Called if the table of criteria opens with outdated text.
   * @param {() => string} delegate.getSceneCaption
   */
  constructor(parent, criterionGroups, { onSelectCriterion, onAdopt, onTableNeeded, getSceneCaption }) {
    this.charts = new ProfileCharts(getSceneCaption);
    this.#onTableNeeded = onTableNeeded;
    this.#adoptButton = createButton("Show it", "Show it: adopt the clustering with lower inertia", onAdopt);
    this.#adoptButton.className = "wgk-action";
    this.headline.root.append(this.#adoptButton);
    this.criteriaTable = new CriteriaTable(criterionGroups, onSelectCriterion);
    const dragPart = {
      root: this.#dragPlot,
      getFigure: () => decodeArrays(this.#dragFigure ?? { data: [], layout: {} }),
    };
    const { menu } = createSaveMenu(dragPart, () => ({
      title: "The slack along the last drag",
      caption: `${this.#dragText.textContent} ${getSceneCaption()}`,
    }));
    const dragToolbar = createElement("div", { class: "wgk-toolbar" }, menu);
    const lastDrag = createElement(
      "div",
      { class: "wgk-last-drag" },
      this.#dragText,
      this.#dragPlot,
      dragToolbar,
    );
    this.#tabs = [
      this.#createTab("charts", "By distance", this.charts.root, this.charts.names),
      this.#createTab("criteria", CRITERIA_TABLE_TITLE, this.criteriaTable.root, ["margins"]),
      this.#createTab("drag", "Last drag", lastDrag, ["drag"]),
    ];
    const contents = this.#tabs.map(({ content }) => content);
    this.root = parent.appendChild(
      createElement(
        "div",
        { class: "wgk-panel" },
        this.headline.root,
        this.#tabBar,
        ...contents,
        this.#liveRegion,
      ),
    );
    this.#resizeObserver.observe(this.#dragPlot);
    this.#cleanups = [
      onThemeChange(() => this.#renderDragPlot()),
      registerSlidePart({ root: this.headline.root, getText: () => this.headline.getText() }),
      registerSlidePart({ root: this.criteriaTable.root, getText: () => this.criteriaTable.getText() }),
      registerSlidePart(dragPart),
    ];
    this.showDragPath(null);
  }

  /** "current", "waiting" for a slow evaluation, or "stale" after an error. */
  get state() {
    return this.root.dataset.state;
  }

  get isTableVisible() {
    return !this.criteriaTable.root.hidden;
  }

  /** @param {string[]} panels The values of `data-panel` to show. */
  setVisiblePanels(panels) {
    this.#visiblePanels = panels;
    this.root.hidden = !panels.length;
    this.root.classList.toggle("wgk-narrow-panel", !panels.includes("margins"));
    for (const element of this.root.querySelectorAll("[data-panel]"))
      element.toggleAttribute("hidden", !panels.includes(element.getAttribute("data-panel") ?? ""));
    this.openTab(this.#requestedTab);
  }

  /** Open this tab, or the first available one if its panels are hidden. @param {TabName} name */
  openTab(name) {
    this.#requestedTab = name;
    const availableTabs = this.#tabs.filter(({ panels }) =>
      panels.some((panel) => this.#visiblePanels.includes(panel)),
    );
    const openTab = availableTabs.find((tab) => tab.name === name) ?? availableTabs[0];
    this.#tabBar.hidden = availableTabs.length < 2;
    for (const tab of this.#tabs) {
      tab.button.hidden = !availableTabs.includes(tab);
      tab.button.setAttribute("aria-pressed", String(tab === openTab));
      tab.content.hidden = tab !== openTab;
    }
    if (this.isTableVisible && this.#isTableOutdated) this.#onTableNeeded();
  }

  /** Record that an evaluation has been requested. */
  markPending() {
    delete this.root.dataset.settled;
    this.#pendingTimer ||= setTimeout(() => this.#setState("waiting"), PENDING_TIMEOUT_MS);
  }

  /** @param {Evaluation} evaluation */
  showEvaluation(evaluation) {
    this.#setState("current");
    this.#showHeadline(evaluation.headline);
    this.showCriteria(evaluation);
    this.criteriaTable.setCsv(""); // It arrives with the final verdict.
    this.charts.showEvaluation(evaluation);
  }

  /** Update the table of criteria, whose text an evaluation can omit. @param {Evaluation} evaluation */
  showCriteria({ criteria, criterion_states: states }) {
    this.#isTableOutdated = !criteria;
    if (criteria) this.criteriaTable.show(criteria);
    else this.criteriaTable.showStates(states);
    // The table was opened while this evaluation was in flight.
    if (!criteria && this.isTableVisible) this.#onTableNeeded();
  }

  /** Show and announce the final verdict. @param {OptimalityResponse | {error: string}} response */
  showOptimality(response) {
    if ("error" in response) this.charts.showMembershipNote(response.error);
    else {
      this.#showHeadline(response.headline);
      this.criteriaTable.setCsv(response.criteria_csv);
      this.charts.showMembershipNote(response.membership_note && `(${response.membership_note})`);
    }
    setText(this.#liveRegion, this.headline.getText().join(". "));
    this.root.dataset.settled = "";
  }

  /** @param {DragPathResponse | {error: string} | null} response Null if no drag led to the current poses. */
  showDragPath(response) {
    const result = response && "error" in response ? { text: response.error, figure: null } : response;
    setText(this.#dragText, result?.text ?? NO_DRAG_TEXT);
    this.#dragFigure = result?.figure;
    this.#dragPlot.hidden = !this.#dragFigure;
    this.#renderDragPlot();
  }

  /** Hide the results, which no longer describe the canvas, and show why. @param {string} message */
  showError(message) {
    this.#setState("stale");
    this.criteriaTable.invalidate();
    this.#showHeadline({ title: "No verdict", detail: message, severity: "open" });
  }

  /**
   * @param {TabName} name
   * @param {string} title
   * @param {HTMLElement} content
   * @param {string[]} panels The tab is available if any of these is visible.
   */
  #createTab(name, title, content, panels) {
    const button = this.#tabBar.appendChild(createButton(title, title, () => this.openTab(name)));
    return { name, button, content, panels };
  }

  /** @param {"current" | "waiting" | "stale"} state */
  #setState(state) {
    clearTimeout(this.#pendingTimer);
    this.#pendingTimer = 0;
    if (this.state !== state) this.root.dataset.state = state;
    delete this.root.dataset.settled;
  }

  /** @param {import("../types.js").Headline} headline */
  #showHeadline(headline) {
    this.headline.show(headline);
    this.#adoptButton.hidden = !headline.is_improvable;
  }

  #renderDragPlot() {
    if (this.#dragFigure) renderPlot(this.#dragPlot, this.#dragFigure, true);
  }

  dispose() {
    this.#resizeObserver.disconnect();
    for (const cleanup of this.#cleanups) cleanup();
    this.charts.dispose();
    purgePlot(this.#dragPlot);
  }
}
