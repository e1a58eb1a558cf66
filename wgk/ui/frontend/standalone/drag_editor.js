// Move's editor in a standalone file: one cluster moves, and only between evaluated positions.
import DragEditor from "../move/drag_editor.js";
import { snapToGrid } from "./grid.js";

/** @import {Pose} from "../move/poses.js" */
/** @import {ClusterLookup} from "../types.js" */

export default class StandaloneDragEditor extends DragEditor {
  /** @returns {ClusterLookup} */
  get #lookup() {
    return /** @type {any} */ (this.props).lookup;
  }

  /** The wheel scrolls the page that embeds the file. @override */
  get zoomsWithoutCtrl() {
    return false;
  }

  /** @override @param {Pose[]} path */
  followPath(path) {
    const { grid } = this.#lookup;
    return super.followPath(
      path.map((pose) => ({ ...pose, offset: snapToGrid(grid, pose.offset).position })),
    );
  }

  /** The selection is fixed, so a press where two clusters overlap drags the selected one. @override */
  selectCluster() {
    const cluster = this.selectedCode;
    if (this.drag) Object.assign(this.drag, { cluster, path: [this.poses[cluster]] });
  }
}
