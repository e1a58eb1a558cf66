// The k-means playground in a standalone file: one centroid moves, and only between evaluated positions.
import Playground from "../kmeans/playground.js";
import { snapToGrid } from "./grid.js";

export default class StandalonePlayground extends Playground {
  /** @returns {import("../types.js").CentroidLookup} */
  get #lookup() {
    return /** @type {any} */ (this.props).lookup;
  }

  /** @override */
  previewCentroids() {
    const { grid, index } = this.#lookup;
    const centroid = this.centroids[index];
    centroid.position = snapToGrid(grid, centroid.position).position;
    super.previewCentroids();
  }

  /** k is fixed, so this reverts a click that added or removed a centroid. @override */
  commitCentroids() {
    const { centroids } = this.props;
    if (this.centroids.length === centroids.length) return super.commitCentroids();
    this.centroids = centroids.map((position, index) => ({ position, source_index: index }));
    this.requestIdleResults();
  }

  /** @override */
  renderCanvas() {
    super.renderCanvas();
    this.palette.setHint("");
  }
}
