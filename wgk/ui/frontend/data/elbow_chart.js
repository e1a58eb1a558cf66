// The elbow plot of Your data. A click on a bar or a point selects its k.
import Chart from "../components/chart.js";

/** @import {ElbowSelectEvent} from "../types.js" */

export default class ElbowChart extends Chart {
  /** @param {HTMLElement} parent @param {string} _key @param {(event: ElbowSelectEvent) => void} send */
  constructor(parent, _key, send) {
    super(parent);
    this.onPointClick(({ x }) => send({ k: x }));
  }
}
