// A headline as a component of its own, so that a slider can preview it.
import { registerSlidePart } from "../runtime/slide_export.js";
import { Headline } from "./headline.js";

export default class Banner {
  headline = new Headline();

  /** @param {HTMLElement} parent */
  constructor(parent) {
    parent.appendChild(this.headline.root).classList.add("wgk-banner");
    this.dispose = registerSlidePart({
      root: this.headline.root,
      isBanner: true,
      getText: () => this.headline.getText(),
    });
  }

  /** @param {import("../types.js").Headline} props */
  update(props) {
    this.headline.show(props);
  }
}
