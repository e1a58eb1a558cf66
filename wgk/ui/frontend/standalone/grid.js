// Snapping to the positions for which a standalone file holds responses.
import { addScaled, dot } from "../canvas/camera.js";
import { clamp } from "../runtime/dom.js";

/**
 * Return the node nearest to `target`, and its index among the cells, which are listed row by row.
 * @param {import("../types.js").PositionGrid} grid
 * @param {number[]} target
 */
export function snapToGrid({ origin, steps, columns, rows }, target) {
  const offset = addScaled(target, origin, -1);
  const [column, row] = [columns, rows].map(([min, max], axis) =>
    clamp(Math.round(dot(offset, steps[axis]) / dot(steps[axis], steps[axis])) || 0, min, max),
  );
  return {
    position: addScaled(addScaled(origin, steps[0], column), steps[1], row),
    cellIndex: (row - rows[0]) * (columns[1] - columns[0] + 1) + column - columns[0],
  };
}
