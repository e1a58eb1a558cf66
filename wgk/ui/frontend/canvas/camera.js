// An orthographic camera, which converts between scene coordinates and canvas pixels.
import { clamp } from "../runtime/dom.js";

/** @typedef {number[]} Vector Missing components count as 0, so 2D and 3D vectors can be mixed. */
/** @typedef {number[]} Ball The `dim` coordinates of the center, followed by the radius. */

const ORBIT_PIXELS_PER_RADIAN = 150;
const MAX_PITCH = 1.55; // Just under π/2, so that the view never flips.
const MIN_PLANE_FORESHORTENING = 0.2; // Below this, a drag plane counts as seen edge-on.
const FIT_MARGIN = { x: 50, y: 80 }; // Pixels left for the toolbar and the legend.
const MIN_FIT_SIZE = 50; // Pixels.

/** @param {Vector} a @param {Vector} b */
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * (b[i] ?? 0), 0);

/** Return a + factor × b, with the length of a. @param {Vector} a @param {Vector} b */
export const addScaled = (a, b, factor = 1) => a.map((value, i) => value + factor * (b[i] ?? 0));

export class Camera {
  center = [0, 0, 0];
  span = 1; // Scene units across the shorter side of the canvas.
  yaw = 0.45;
  pitch = 0.55;
  dragsVertically = false; // In 3D, whether drags use a vertical plane instead of the ground plane.
  dim = 2;
  width = 1;
  height = 1;

  /** Pixels per scene unit. */
  get scale() {
    return Math.min(this.width, this.height) / this.span;
  }

  /** The unit vectors that point right, up and toward the viewer. @returns {Vector[]} */
  get basis() {
    if (this.dim === 2)
      return [
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
      ];
    const cosYaw = Math.cos(this.yaw);
    const sinYaw = Math.sin(this.yaw);
    const cosPitch = Math.cos(this.pitch);
    const sinPitch = Math.sin(this.pitch);
    return [
      [cosYaw, sinYaw, 0],
      [-sinYaw * sinPitch, cosYaw * sinPitch, cosPitch],
      [sinYaw * cosPitch, -cosYaw * cosPitch, sinPitch],
    ];
  }

  /** Two vectors that span the drag plane. If the chosen plane is seen edge-on, the other is used.
   * @returns {[Vector, Vector]} */
  get dragPlane() {
    const [right, up] = this.basis;
    if (this.dim === 2) return [right.slice(0, 2), up.slice(0, 2)];
    const isVertical = this.dragsVertically
      ? Math.cos(this.pitch) > MIN_PLANE_FORESHORTENING
      : Math.abs(Math.sin(this.pitch)) < MIN_PLANE_FORESHORTENING;
    return [right, isVertical ? [0, 0, 1] : [-right[1], right[0], 0]];
  }

  /** @param {Vector} position @returns {[number, number]} */
  toScreen(position) {
    const [right, up] = this.basis;
    const offset = addScaled(position, this.center, -1);
    return [this.width / 2 + dot(offset, right) * this.scale, this.height / 2 - dot(offset, up) * this.scale];
  }

  /** The scene position at pixel (x, y), at the depth of `center`. @param {number} x @param {number} y */
  toScene(x, y) {
    return addScaled(this.toViewOffset(x - this.width / 2, y - this.height / 2), this.center);
  }

  /** Convert a pixel offset to a scene offset parallel to the screen. @param {number} dx @param {number} dy */
  toViewOffset(dx, dy) {
    const [right, up] = this.basis;
    return right.map((value, i) => (value * dx - up[i] * dy) / this.scale).slice(0, this.dim);
  }

  /** Convert a pixel offset to a scene offset in the drag plane. @param {number} dx @param {number} dy */
  toDragOffset(dx, dy) {
    const [right, forward] = this.dragPlane;
    const foreshortening = dot(forward, this.basis[1]);
    return right.map((value, i) => (value * dx - (forward[i] * dy) / foreshortening) / this.scale);
  }

  /** The (dim, dim) counterclockwise rotation about the view direction. @param {number} angle Radians. */
  getRotationMatrix(angle) {
    const [right, up, normal] = this.basis;
    const cos = Math.cos(angle);
    const sin = Math.sin(angle);
    const axes = [0, 1, 2].slice(0, this.dim);
    return axes.map((i) =>
      axes.map(
        (j) =>
          cos * (right[i] * right[j] + up[i] * up[j]) +
          sin * (up[i] * right[j] - right[i] * up[j]) +
          normal[i] * normal[j],
      ),
    );
  }

  /** A camera of another size that shows all that this one does. @param {number} width @param {number} height */
  cloneWithSize(width, height) {
    const scale = this.scale * Math.min(width / this.width, height / this.height);
    return Object.assign(new Camera(), this, { width, height, span: Math.min(width, height) / scale });
  }

  /** Magnify by `factor`, keeping pixel (x, y) fixed. @param {number} factor */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const anchor = this.toScene(x, y);
    this.span /= factor;
    this.center = addScaled(this.center, addScaled(anchor, this.toScene(x, y), -1));
  }

  /** Pan in 2D or orbit in 3D, by a pixel offset. @param {number} dx @param {number} dy */
  panOrOrbit(dx, dy) {
    if (this.dim === 2) {
      this.center = addScaled(this.center, this.toViewOffset(dx, dy), -1);
    } else {
      this.yaw -= dx / ORBIT_PIXELS_PER_RADIAN;
      this.pitch = clamp(this.pitch + dy / ORBIT_PIXELS_PER_RADIAN, -MAX_PITCH, MAX_PITCH);
    }
  }

  /** Set `center` and `span` so that every ball is visible. @param {Ball[]} balls */
  fit(balls) {
    const ranges = this.basis.map((axis) => {
      const extremes = balls.flatMap((ball) =>
        [-1, 1].map((sign) => dot(ball.slice(0, -1), axis) + sign * ball[this.dim]),
      );
      return [Math.min(...extremes), Math.max(...extremes)];
    });
    this.center = this.basis.reduce(
      (sum, axis, i) => addScaled(sum, axis, (ranges[i][0] + ranges[i][1]) / 2),
      [0, 0, 0],
    );
    const [sceneWidth, sceneHeight] = ranges.map(([low, high]) => high - low);
    const unitsPerPixel = Math.max(
      sceneWidth / Math.max(this.width - FIT_MARGIN.x, MIN_FIT_SIZE),
      sceneHeight / Math.max(this.height - FIT_MARGIN.y, MIN_FIT_SIZE),
    );
    const padding = this.dim === 3 ? 1.2 : 1.04; // Orbiting changes the projected extent.
    this.span = unitsPerPixel * Math.min(this.width, this.height) * padding || 1;
  }

  /** Whether the whole ball is visible. @param {Ball | Vector} ball A position counts as radius 0. */
  containsBall(ball) {
    const [x, y] = this.toScreen(ball.slice(0, this.dim));
    const radius = (ball[this.dim] ?? 0) * this.scale;
    return x >= radius && x <= this.width - radius && y >= radius && y <= this.height - radius;
  }

  /**
   * Encode the camera as a URL parameter: "span_yaw_pitch_x_y_z_frameId".
   * @param {number} frameId The fingerprint of the points in view. With 0, only the angles apply later.
   */
  serialize(frameId) {
    const rounded = [this.span, this.yaw, this.pitch].map((value) => Number(value.toPrecision(5)));
    const resolution = 10 ** Math.floor(Math.log10(this.span) - 4);
    const center = this.center.map((value) =>
      Number((Math.round(value / resolution) * resolution).toPrecision(15)),
    );
    return [...rounded, ...center, frameId].join("_");
  }

  /**
   * Apply the output of `serialize`. Invalid text changes nothing.
   * @param {string | null} text
   * @param {number} frameId The fingerprint of the points now in view.
   * @returns Whether `center` and `span` were saved for these points. If not, call `fit`.
   */
  restore(text, frameId) {
    const values = (text ?? "").split("_").map(Number);
    if (values.length < 6 || !values.every(Number.isFinite) || values[0] <= 0) return false;
    [this.span, this.yaw, this.pitch, ...this.center] = values.slice(0, 6);
    return (values[6] ?? frameId) === frameId;
  }
}
