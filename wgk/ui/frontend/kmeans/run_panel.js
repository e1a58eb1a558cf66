// The playground's side panel: the headline above one sheet (inertia curve, restarts or elbow plot).
import Chart from "../components/chart.js";
import { Headline } from "../components/headline.js";
import { getCurveClipPath, truncateCurve } from "../components/progressive_curve.js";
import { createButton, createElement, debounceUntilPaint, setText } from "../runtime/dom.js";
import { registerSlidePart } from "../runtime/slide_export.js";

/** @import {ClusteringCard, PlaygroundProps, RunVerdictResponse} from "../types.js" */
/** @import Playground from "./playground.js" */

/** @typedef {"run_verdict" | "run_proof" | "restarts" | "elbow"} PanelEndpoint */
/** @typedef {Partial<RunVerdictResponse> & {error?: string}} SheetContent */

/**
 * By the value of the URL parameter `sheet`. A sheet with an `endpoint` depends on k alone, not on the run.
 * @type {Record<string, {caption: string, endpoint?: PanelEndpoint, loadingNote?: string}>}
 */
const SHEETS = {
  cost: { caption: "The inertia after each step of k-means" },
  starts: {
    caption: "The results of 100 restarts, by seeding method",
    endpoint: "restarts",
    loadingNote: "Running the restarts…",
  },
  elbow: {
    caption: "The lowest inertia for each k",
    endpoint: "elbow",
    loadingNote: "Searching for the optimal clustering for each k…",
  },
};
const INERTIA_SHEET = "cost";
const RUN_ENDPOINTS = ["run_verdict", "run_proof"];

export class RunPanel {
  headline = new Headline();
  #playground;
  #tabs = createElement("div", { class: "wgk-tabs" });
  #sheetElement = createElement("div", { class: "wgk-sheet" });
  #note = createElement("p", { class: "wgk-text wgk-small" });
  #cards = createElement("div", { class: "wgk-cards" });
  #liveRegion = createElement("div", { class: "wgk-visually-hidden", role: "status" });
  #root = createElement(
    "div",
    { class: "wgk-panel" },
    this.headline.root,
    this.#tabs,
    this.#sheetElement,
    this.#liveRegion,
  );
  #chart;
  #sheet = INERTIA_SHEET;
  /** The headlines and chart of the run in the player, which do not reveal the verdict. @type {any} */
  #run = null;
  /** The latest response of each endpoint. @type {Map<string, {key: string, response: SheetContent}>} */
  #responses = new Map();
  #renderedPlayerState = "";
  /** The content whose cards are on screen. @type {SheetContent | null} */
  #cardSource = null;
  #unregisterSlidePart = registerSlidePart({
    root: this.headline.root,
    getText: () => this.headline.getText(),
  });
  // Wait until Plotly has drawn the truncated curve, or its later points would flash into view.
  #clearClipPath = debounceUntilPaint(() =>
    requestAnimationFrame(() => {
      if (!this.#playground.player.isPlaying) this.#chart.plot.style.clipPath = "";
    }),
  );

  /** @param {Playground} playground */
  constructor(playground) {
    this.#playground = playground;
    this.#chart = new Chart(this.#sheetElement);
    this.#sheetElement.append(this.#note, this.#cards);
    playground.root.append(this.#root);
    this.#chart.onPointClick((point) => this.#handleChartClick(point));
  }

  /** @param {PlaygroundProps} props */
  update(props) {
    const titles = Object.entries(props.sheet_titles);
    const hasSheets = titles.length > 0;
    if (this.#tabs.childElementCount !== titles.length)
      this.#tabs.replaceChildren(...titles.map(([sheet, title]) => this.#createTab(sheet, title)));
    if (!this.#playground.hasPendingEvent("select_sheet"))
      this.#sheet = hasSheets ? props.sheet : INERTIA_SHEET;
    this.headline.root.hidden = !props.show_headline;
    this.#tabs.hidden = !hasSheets;
    this.#sheetElement.hidden = !hasSheets;
    this.#root.hidden = !props.show_headline && !hasSheets;
    this.#render();
  }

  /** Describe the run in these props, which the player is about to load. @param {PlaygroundProps} props */
  setRun(props) {
    this.#run = { headlines: props.headlines, chart: props.inertia_chart };
    this.#renderedPlayerState = "";
    this.#cardSource = null;
  }

  /** Mark the verdict as out of date, because the centroids have been edited. */
  invalidate() {
    this.#root.toggleAttribute("data-settled", false);
  }

  /** Update the headline and the inertia curve to the player's position. */
  followPlayer() {
    const { player } = this.#playground;
    const playerState = `${Math.ceil(player.position)} ${player.targetFrame} ${this.#hasEnded}`;
    if (playerState !== this.#renderedPlayerState) this.#render();
    this.#renderedPlayerState = playerState;
    if (this.#sheet !== INERTIA_SHEET) return;
    if (player.position < player.targetFrame)
      this.#chart.plot.style.clipPath = getCurveClipPath(this.#run.chart, player);
    else this.#clearClipPath();
  }

  /** Prefetch the quick verdict. The slow proof waits until the run has been played to its end. */
  requestResults() {
    this.#requestOnce("run_verdict");
    if (this.#hasEnded && this.#getResponse("run_verdict")?.is_final === false)
      this.#requestOnce("run_proof");
    const { endpoint } = SHEETS[this.#sheet];
    if (endpoint) this.#requestOnce(endpoint);
  }

  /**
   * Show a card's clustering on the canvas, or the run if `card` is null.
   * @param {ClusteringCard | null} card
   * @param {Element} [cardButton]
   */
  selectCard(card, cardButton) {
    for (const button of this.#cards.children)
      button.setAttribute("aria-pressed", String(button === cardButton));
    this.#playground.showCard(card);
  }

  dispose() {
    this.#unregisterSlidePart();
    this.#chart.dispose();
  }

  get #hasEnded() {
    const { player } = this.#playground;
    return player.position === player.lastFrame;
  }

  /** Identify the state that an endpoint's response describes. @param {PanelEndpoint} endpoint */
  #getStateKey(endpoint) {
    const { runKey, props, centroids } = this.#playground;
    return RUN_ENDPOINTS.includes(endpoint) ? runKey : `${props.token} ${centroids.length}`;
  }

  /** The cached response for the current state, if any. @param {PanelEndpoint} endpoint */
  #getResponse(endpoint) {
    const entry = this.#responses.get(endpoint);
    return entry?.key === this.#getStateKey(endpoint) ? entry.response : undefined;
  }

  /** @param {PanelEndpoint} endpoint */
  #requestOnce(endpoint) {
    const playground = this.#playground;
    if (playground.isEditing || this.#getResponse(endpoint) || playground.rpc.isPending(endpoint)) return;
    playground.rpc.request(endpoint, {
      getKey: () => (playground.isEditing ? null : this.#getStateKey(endpoint)),
      getParams: () => ({ token: playground.props.token, initialization: playground.props.initialization }),
      onResponse: (response) => {
        if ("expired" in response) return; // The next props bring a new token, and a new request.
        this.#responses.set(endpoint, { key: this.#getStateKey(endpoint), response });
        this.requestResults();
        this.#render();
      },
    });
  }

  #render() {
    if (!this.#run || this.#playground.isEditing) return;
    const verdict = this.#hasEnded
      ? (this.#getResponse("run_proof") ?? this.#getResponse("run_verdict"))
      : undefined;
    this.#renderHeadline(verdict);
    const { endpoint, loadingNote } = SHEETS[this.#sheet];
    if (endpoint) this.#renderSheet(this.#getResponse(endpoint) ?? { note: loadingNote });
    else this.#renderSheet(verdict?.chart ? verdict : this.#run);
  }

  /** @param {SheetContent | undefined} verdict */
  #renderHeadline(verdict) {
    const frameHeadline = this.#run.headlines[Math.ceil(this.#playground.player.position)];
    if (verdict?.error) this.headline.show({ title: "No verdict", detail: verdict.error, severity: "open" });
    else this.headline.show(verdict?.headline ?? frameHeadline);
    setText(this.#liveRegion, verdict ? this.headline.getText().join(". ") : "");
    this.#root.toggleAttribute("data-settled", Boolean(verdict?.is_final));
  }

  /** @param {SheetContent} content */
  #renderSheet(content) {
    const { player, props } = this.#playground;
    const isInertiaSheet = this.#sheet === INERTIA_SHEET;
    for (const tab of this.#tabs.querySelectorAll("button"))
      tab.setAttribute("aria-pressed", String(tab.dataset.sheet === this.#sheet));
    this.#sheetElement.dataset.sheet = this.#sheet;
    setText(this.#note, content.error ?? [content.note, content.prompt].filter(Boolean).join(" "));
    this.#chart.root.hidden = !content.chart;
    if (!isInertiaSheet) this.#chart.plot.style.clipPath = "";
    if (content.chart) {
      this.#chart.update({
        figure: isInertiaSheet ? truncateCurve(content.chart, player) : content.chart,
        caption:
          SHEETS[this.#sheet].caption +
          (isInertiaSheet && player.stepText ? `, up to ${player.stepText}` : ""),
        description: isInertiaSheet ? props.caption : `${content.note} ${props.caption}`,
        height: "",
      });
    }
    if (content === this.#cardSource) return;
    this.#cardSource = content;
    this.#cards.replaceChildren(...(content.cards ?? []).map((card) => this.#createCard(card)));
  }

  /** @param {string} sheet @param {string} title */
  #createTab(sheet, title) {
    const tab = createButton(title, title, () => {
      this.#sheet = sheet;
      this.#playground.eventQueue.enqueue({ type: "select_sheet", sheet });
      this.selectCard(null);
      this.requestResults();
      this.#render();
    });
    tab.dataset.sheet = sheet;
    return tab;
  }

  /** @param {ClusteringCard} card */
  #createCard(card) {
    const button = createElement(
      "button",
      { type: "button", style: card.color ? `--color: ${card.color}` : "" },
      createElement("img", { src: card.image, alt: "" }),
      createElement("b", {}, card.title),
      createElement("span", {}, card.detail),
    );
    button.onclick = () =>
      card.seed_rows ? this.#playground.replayRun(card.seed_rows) : this.selectCard(card, button);
    return button;
  }

  /** @param {{x: number, customdata: number[], pointIndex: number}} point A point of a Plotly click event. */
  #handleChartClick(point) {
    const playground = this.#playground;
    if (this.#sheet === "starts") playground.replayRun(point.customdata);
    else if (this.#sheet === "elbow") playground.eventQueue.enqueue({ type: "set_k", k: point.x });
    else playground.player.seek(point.pointIndex);
  }
}
