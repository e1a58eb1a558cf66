// The drags that led to the current poses. They are kept in session storage, so they survive a
// reload and a visit to another page.
import { arePosesEqual } from "./poses.js";

/** @import {Pose} from "./poses.js" */

/**
 * @typedef {object} Drag
 * @property {number} cluster The code of the dragged cluster.
 * @property {Pose[]} startPoses The pose of every cluster before the drag.
 * @property {Pose[]} path The successive poses of the dragged cluster.
 */

const STORAGE_KEY = "wgk-drag-history";
// Limits that keep the history well within the storage quota.
const MAX_DRAGS = 12;
const MAX_COORDINATES_PER_DRAG = 6000;
const MIN_POSES_PER_DRAG = 60;

/**
 * Return the result of `operation`, or null if storage is full or denied to an embedded page.
 * @param {(storage: Storage) => any} operation
 */
function tryStorage(operation) {
  try {
    return operation(sessionStorage);
  } catch {
    return null;
  }
}

/**
 * Return about `count` evenly spaced items, including the first and the last.
 * @template T
 * @param {T[]} items
 * @param {number} count
 */
function subsample(items, count) {
  const stride = Math.ceil(items.length / count);
  return items.filter((_, index) => index % stride === 0 || index === items.length - 1);
}

/** Return every cluster's pose when the dragged one is at `pose`. @param {Drag} drag @param {Pose} pose */
function getPosesAt({ cluster, startPoses }, pose) {
  return startPoses.map((startPose, code) => (code === cluster ? pose : startPose));
}

export class DragHistory {
  /** @type {Drag[]} */
  #drags = [];
  /** The drags from this index on have been undone. */
  #appliedCount = 0;
  #frameId = 0;

  get lastDrag() {
    return this.#appliedCount ? this.#drags[this.#appliedCount - 1] : null;
  }

  /**
   * Follow a change of poses that no drag made, such as Undo.
   * @param {number} frameId Identifies the unposed points.
   * @param {Pose[]} poses
   */
  synchronize(frameId, poses) {
    if (frameId !== this.#frameId) {
      const stored = tryStorage((storage) => JSON.parse(storage.getItem(STORAGE_KEY) ?? "null"));
      this.#frameId = frameId;
      this.#drags = stored?.frameId === frameId ? stored.drags : [];
    }
    const endsAtPoses = (/** @type {Drag} */ drag) =>
      arePosesEqual(getPosesAt(drag, drag.path[drag.path.length - 1]), poses);
    this.#appliedCount = this.#drags.findLastIndex(endsAtPoses) + 1;
  }

  /** Append a drag, and discard those that were undone. @param {Drag} drag */
  add({ cluster, startPoses, path }) {
    const poseCount = Math.max(MIN_POSES_PER_DRAG, MAX_COORDINATES_PER_DRAG / path[0].offset.length);
    const drag = { cluster, startPoses, path: subsample(path, poseCount) };
    this.#drags = [...this.#drags.slice(0, this.#appliedCount), drag].slice(-MAX_DRAGS);
    this.#appliedCount = this.#drags.length;
    const stored = { frameId: this.#frameId, drags: this.#drags };
    tryStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify(stored)));
  }

  /** Return about `count` keyframes that span the drags and include each release. @param {number} count */
  getKeyframes(count) {
    const drags = this.#drags.slice(0, this.#appliedCount);
    const keyframes = drags.flatMap((drag) =>
      subsample(drag.path, Math.ceil(count / drags.length)).map((pose, index, poses) => ({
        poses: getPosesAt(drag, pose),
        cluster: drag.cluster,
        is_released: index === poses.length - 1,
      })),
    );
    return [{ poses: drags[0].startPoses, cluster: drags[0].cluster, is_released: true }, ...keyframes];
  }
}
