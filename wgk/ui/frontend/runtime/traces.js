// Decoding and interpolating Plotly traces.

/** @typedef {Record<string, any>} Trace */

/** Replace every `{dtype, bdata}` in `value` with a typed array. @param {any} value @returns {any} */
export function decodeArrays(value) {
  if (Array.isArray(value)) return value.map(decodeArrays);
  if (!value || typeof value !== "object") return value;
  if ("bdata" in value) {
    const binary = atob(value.bdata);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
    if (value.dtype === "f4") return new Float64Array(new Float32Array(bytes.buffer));
    return value.dtype === "u1" ? bytes : new Float64Array(bytes.buffer);
  }
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, decodeArrays(item)]));
}

/** Escape text so that Plotly parses it as neither HTML nor TeX. @param {string} text */
export const escapePlotlyText = (text) =>
  text.replace(/\p{C}/gu, " ").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("$", "&#36;");

/** The smoothstep function, capped at 1. @param {number} progress */
export const easeInOut = (progress) => (progress >= 1 ? 1 : progress * progress * (3 - 2 * progress));

/**
 * Interpolate linearly. If either argument is not a non-empty array, return `end`.
 * @param {any} start Repeated cyclically if it is shorter than `end`.
 * @param {any} end
 * @param {number} progress From 0 to 1.
 */
export function interpolateArrays(start, end, progress) {
  if (!start?.length || !end?.length) return end;
  const result = new Float64Array(end.length);
  for (let i = 0; i < end.length; i++)
    result[i] = start[i % start.length] * (1 - progress) + end[i] * progress;
  return result;
}

/** Interpolate positions, marker sizes and spheres. @param {Trace} start @param {Trace} end @param {number} progress */
export function interpolateTrace(start, end, progress) {
  // A centroid's path gains its next segment only when the centroid has arrived.
  if (end.mode === "lines" && start.x.length !== end.x.length) return start;
  /** @param {any} a @param {any} b */
  const interpolate = (a, b) => (a?.length === b?.length ? interpolateArrays(a, b, progress) : b);
  const startSphere = start.meta?.sphere;
  const endSphere = end.meta?.sphere;
  const sphere = startSphere &&
    endSphere && {
      ...endSphere,
      center: [...interpolate(startSphere.center, endSphere.center)],
      radius: interpolate([startSphere.radius], [endSphere.radius])[0],
    };
  const marker = end.marker && { ...end.marker, size: interpolate(start.marker?.size, end.marker.size) };
  const [x, y, z] = ["x", "y", "z"].map((axis) => interpolate(start[axis], end[axis]));
  return { ...end, x, y, z, marker, meta: { ...end.meta, sphere } };
}
