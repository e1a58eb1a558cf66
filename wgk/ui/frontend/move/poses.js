// A pose is a rotation about a cluster's centroid, then a translation in the dimensions of the data.
import { dot } from "../canvas/camera.js";

/** @typedef {import("../types.js").PoseProps} Pose */

// A rotation is stored as an angle or a rotation vector, so its matrix comes back slightly rounded.
const ROTATION_TOLERANCE = 1e-9;

/** Return the product of a row vector and a matrix. @param {number[]} row @param {number[][]} matrix */
export function multiplyRow(row, matrix) {
  const getColumn = (/** @type {number} */ index) => matrix.map((matrixRow) => matrixRow[index]);
  return matrix[0].map((_, index) => dot(row, getColumn(index)));
}

/** Return the nine entries of a pose's rotation, padded with the 3D identity. @param {Pose} pose */
function flattenRotation({ rotation }) {
  const indices = [0, 1, 2];
  return indices.flatMap((row) =>
    indices.map((column) => rotation?.[row]?.[column] ?? Number(row === column)),
  );
}

/** @param {Pose} first @param {Pose} second */
export function haveEqualOffsets(first, second) {
  return first.offset.every((value, axis) => value === second.offset[axis]);
}

/** @param {Pose} first @param {Pose} second */
export function haveEqualRotations(first, second) {
  const secondEntries = flattenRotation(second);
  return flattenRotation(first).every(
    (entry, index) => Math.abs(entry - secondEntries[index]) < ROTATION_TOLERANCE,
  );
}

/** @param {Pose[]} first @param {Pose[]} second */
export function arePosesEqual(first, second) {
  return (
    first.length === second.length &&
    first.every(
      (pose, code) => haveEqualOffsets(pose, second[code]) && haveEqualRotations(pose, second[code]),
    )
  );
}
