// The strip of controls for the selected cluster: sliders, its shape, Duplicate and Delete.
import { clamp, createButton, createElement, KEYBOARD_COMMIT_DELAY_MS, setText } from "../runtime/dom.js";

/** @import {ClusterControls, ClusterHandle, SliderState} from "../types.js" */
/** @typedef {"size" | "radius" | "stretch"} SliderKind */

/**
 * @typedef {object} InspectorDelegate
 * @property {(kind: SliderKind, value: number) => void} onSlide
 * @property {() => void} onSlideEnd
 * @property {(shape: string) => void} onShape
 * @property {() => void} onDuplicate
 * @property {() => void} onDelete
 * @property {() => void} onClose
 */

/** A range input, with a number input that shows its value and accepts one beyond its range. */
export class ValueSlider {
  /** @type {SliderState | null} */
  state = null;
  #range;
  #number;
  #commitTimer = 0;

  /** @param {SliderKind} kind @param {string} label @param {string} hint @param {InspectorDelegate} delegate */
  constructor(kind, label, hint, delegate) {
    const range = createElement("input", { type: "range", "aria-label": label, title: hint });
    const number = createElement("input", { type: "number", step: "any", "aria-label": `Exact ${kind}` });
    this.label = label;
    this.#range = range;
    this.#number = number;
    const heading = createElement("div", {}, createElement("span", { "aria-hidden": "true" }, label), number);
    this.root = createElement("div", { class: "wgk-slider" }, heading, range);

    let isKeyboardInput = false;
    const commit = () => {
      clearTimeout(this.#commitTimer);
      delegate.onSlideEnd();
    };
    range.addEventListener("keydown", () => (isKeyboardInput = true));
    range.addEventListener("pointerdown", () => {
      isKeyboardInput = false;
      commit();
    });
    range.addEventListener("input", () => {
      this.showValue(range.valueAsNumber);
      delegate.onSlide(kind, range.valueAsNumber);
    });
    range.addEventListener("change", () => {
      clearTimeout(this.#commitTimer);
      if (isKeyboardInput) this.#commitTimer = setTimeout(commit, KEYBOARD_COMMIT_DELAY_MS);
      else commit();
    });
    // A drag that returns to its start value fires no change event.
    for (const type of ["pointerup", "pointercancel", "blur"]) range.addEventListener(type, commit);
    number.addEventListener("change", () => {
      if (!this.state) return;
      const { value, min, input_max: max } = this.state;
      const typedValue = Number.isFinite(number.valueAsNumber)
        ? clamp(number.valueAsNumber, min, max)
        : value;
      this.showValue(typedValue);
      delegate.onSlide(kind, typedValue);
      commit();
    });
  }

  /** @param {SliderState} state */
  update(state) {
    this.state = state;
    const { min, max, step, is_disabled: disabled } = state;
    Object.assign(this.#range, { min, max, step, disabled });
    this.#number.disabled = disabled;
    this.showValue(state.value);
  }

  /** @param {number} value */
  showValue(value) {
    const text = String(Number.isInteger(value) ? value : Number(value.toPrecision(3)));
    if (this.#range.valueAsNumber !== value) this.#range.value = String(value);
    if (this.#number.value !== text) this.#number.value = text;
  }
}

export class ClusterInspector {
  #name = createElement("b");
  #shapeSelect = createElement("select", { "aria-label": "Shape" });
  #note = createElement("p");
  #deleteButton;

  /** @param {InspectorDelegate} delegate */
  constructor(delegate) {
    this.sliders = {
      size: new ValueSlider("size", "Points", "More points keep the existing ones", delegate),
      radius: new ValueSlider("radius", "Radius", "Scale about the centroid, or drag the rim", delegate),
      stretch: new ValueSlider("stretch", "Stretch", "Length ÷ width, at the same radius", delegate),
    };
    this.#shapeSelect.addEventListener("change", () => delegate.onShape(this.#shapeSelect.value));
    this.#deleteButton = createButton("Delete", "Delete cluster", delegate.onDelete);
    this.root = createElement(
      "div",
      { class: "wgk-inspector", role: "group", hidden: "" },
      this.#name,
      ...Object.values(this.sliders).map(({ root }) => root),
      this.#shapeSelect,
      createElement(
        "div",
        { class: "wgk-toolbar" },
        createButton("Duplicate", "Duplicate cluster", delegate.onDuplicate),
        this.#deleteButton,
        createButton("×", "Close the cluster's controls", delegate.onClose),
      ),
      this.#note,
    );
  }

  /** @param {ClusterHandle} cluster @param {ClusterControls} controls @param {boolean} canDelete */
  update({ name, color }, controls, canDelete) {
    this.root.setAttribute("aria-label", `Cluster ${name}`);
    this.root.style.setProperty("--color", color);
    setText(this.#name, name);
    for (const [kind, slider] of Object.entries(this.sliders)) slider.update(controls.sliders[kind]);
    const options = Object.entries(controls.shape_titles).map(([value, title]) =>
      createElement("option", { value }, title),
    );
    if (options.length !== this.#shapeSelect.length) this.#shapeSelect.replaceChildren(...options);
    this.#shapeSelect.value = controls.shape;
    this.#deleteButton.disabled = !canDelete;
    setText(this.#note, controls.note);
  }
}
