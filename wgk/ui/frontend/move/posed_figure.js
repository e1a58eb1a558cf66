// The unposed figure from Python, and its geometry once poses are applied, in figure coordinates.
import { addScaled, dot } from "../canvas/camera.js";
import { decodeArrays } from "../runtime/traces.js";
import { computeGroundDrop, lowerGroundPlane } from "./ground_plane.js";
import { multiplyRow } from "./poses.js";

/** @import {EditorGeometry} from "../types.js" */
/** @import {Pose} from "./poses.js" */

export class PosedFigure {
  /** @type {import("../runtime/traces.js").Trace[]} */
  #traces;
  #axes;
  #meta;

  /** @param {EditorGeometry} geometry */
  constructor({ figure, clusters, projection_axes: axes }) {
    this.clusters = clusters;
    this.#traces = decodeArrays(figure.data);
    this.#axes = axes;
    this.#meta = figure.layout.meta;
  }

  /** Convert a translation in the figure to one in the dimensions of the data. @param {number[]} shift */
  toDataOffset(shift) {
    return this.#axes.map((row) => dot(row, shift));
  }

  /** Return the transform that the canvas applies to a cluster's traces. @param {number} code @param {Pose[]} poses */
  getPlacement(code, poses) {
    const pose = poses[code];
    if (!pose) return undefined;
    const shift = multiplyRow(pose.offset, this.#axes);
    return { pivot: this.clusters[code].center, shift, rotation: pose.rotation };
  }

  /** @param {number} code @param {Pose} pose */
  getCentroid(code, pose) {
    return addScaled(this.clusters[code].center, multiplyRow(pose.offset, this.#axes));
  }

  /** @param {Pose[]} poses */
  getCentroids(poses) {
    return poses.map((pose, code) => this.getCentroid(code, pose));
  }

  /** Return the unposed traces, with the ground plane below every posed cluster. @param {Pose[]} poses */
  getTraces(poses) {
    return lowerGroundPlane(this.#traces, computeGroundDrop(this.clusters, this.getCentroids(poses)));
  }

  /**
   * Return the posed bounding balls as [...center, radius]: the clusters, then in 3D their shadows.
   * @param {Pose[]} poses
   * @param {number} padding The factor on the clusters' radii.
   * @returns {number[][]}
   */
  getBounds(poses, padding) {
    const { bounds, dim } = this.#meta;
    if (!poses.length) return bounds;
    const groundDrop = computeGroundDrop(this.clusters, this.getCentroids(poses));
    return bounds.map((/** @type {number[]} */ ball, /** @type {number} */ index) => {
      const shift = multiplyRow(poses[index % poses.length].offset, this.#axes);
      if (index >= poses.length) return addScaled(ball, [shift[0], shift[1], -groundDrop]);
      return [...addScaled(ball.slice(0, dim), shift), ball[dim] * padding];
    });
  }
}

/** The figure of an edit in progress. An edit can shift a pose, so it has poses of its own. */
export class PreviewFigure extends PosedFigure {
  #poses;

  /** @param {EditorGeometry} geometry */
  constructor(geometry) {
    super(geometry);
    this.#poses = geometry.poses;
  }

  /** @override @param {number} code */
  getPlacement(code) {
    return super.getPlacement(code, this.#poses);
  }

  /** @override @param {number} code */
  getCentroid(code) {
    return super.getCentroid(code, this.#poses[code]);
  }
}
