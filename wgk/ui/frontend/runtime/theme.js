// The light and dark themes. Colors are defined in wgk/plots/style.py and read here as CSS variables.

/** @type {Set<() => void>} */
const listeners = new Set();
/** @type {Map<string, string>} */
const variableCache = new Map();

/** @param {string} name Without the "--wgk-" prefix. */
function readVariable(name) {
  if (!variableCache.has(name)) {
    const style = getComputedStyle(document.documentElement);
    variableCache.set(name, style.getPropertyValue(`--wgk-${name}`).trim());
  }
  return variableCache.get(name) ?? "";
}

/** A theme color in its light variant, which is how figures store it. @param {string} name Such as "foreground". */
export const getThemeColor = (name) => readVariable(`${name}-light`);

/** Map a figure's color to the current theme. Other colors are returned unchanged. @param {string} color */
export const resolveColor = (color) => (color[0] === "#" && readVariable(color.slice(1))) || color;

/** @param {() => void} listener @returns A function that removes the listener. */
export function onThemeChange(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

const appElement = /** @type {HTMLElement} */ (document.querySelector(".stApp"));

function syncTheme() {
  document.documentElement.dataset.theme = getComputedStyle(appElement).colorScheme;
  variableCache.clear();
  for (const listener of listeners) listener();
}

// Streamlit switches themes by changing the app element's class.
new MutationObserver(syncTheme).observe(appElement, { attributeFilter: ["class"] });
syncTheme();
