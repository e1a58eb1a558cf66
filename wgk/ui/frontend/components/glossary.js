// Shows the definition of a glossary term on hover, focus and tap.
import entries from "./glossary.json" with { type: "json" };

const VIEWPORT_MARGIN_PX = 8;

const entriesByAlias = new Map(
  entries.flatMap((entry) => [entry.term, ...entry.aliases].map((alias) => [alias.toLowerCase(), entry])),
);
// Longest first, so that an alias wins over any other that is a prefix of it.
const aliasPattern = [...entriesByAlias.keys()]
  .sort((first, second) => second.length - first.length)
  .map((alias) => alias.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"))
  .join("|");
const TERM_PATTERN = new RegExp(`(?<![\\w-])(${aliasPattern})(?![\\w-])`, "i");

const tooltip = Object.assign(document.createElement("div"), {
  id: "wgk-definition",
  role: "tooltip",
  hidden: true,
});
document.body.append(tooltip);
/** The term whose definition is on screen. @type {HTMLElement | null} */
let activeTerm = null;
// A rerun can remove the term without any pointer or focus event.
const removalObserver = new MutationObserver(() => activeTerm?.isConnected || hideDefinition());

/**
 * Sets the text of `target`, and marks the first occurrence of each glossary term in it.
 * @param {Element} target @param {string} text
 */
export function setTextWithTerms(target, text) {
  if (target.textContent === text) return;
  const markedEntries = new Set();
  // Plain text at even indices, and terms at odd ones.
  const fragments = [""];
  for (const [index, fragment] of text.split(TERM_PATTERN).entries()) {
    const entry = index % 2 ? entriesByAlias.get(fragment.toLowerCase()) : undefined;
    if (entry && !markedEntries.has(entry)) {
      markedEntries.add(entry);
      fragments.push(fragment, "");
    } else {
      fragments[fragments.length - 1] += fragment;
    }
  }

  // Replacing nodes restyles the page and drops the focus, so a drag only edits the text nodes.
  const nodes = [...target.childNodes];
  const hasSameTerms =
    nodes.length === fragments.length &&
    nodes.every((node, index) => (index % 2 ? node.textContent === fragments[index] : node instanceof Text));
  if (!hasSameTerms) {
    target.replaceChildren(
      ...fragments.map((fragment, index) => (index % 2 ? createTerm(fragment) : fragment)),
    );
    return;
  }
  for (const [index, node] of nodes.entries()) {
    if (node.textContent !== fragments[index]) node.nodeValue = fragments[index];
  }
}

/** @param {string} alias */
function createTerm(alias) {
  const term = document.createElement("span");
  term.className = "wgk-term";
  term.tabIndex = 0;
  term.dataset.term = entriesByAlias.get(alias.toLowerCase())?.term;
  term.textContent = alias;
  return term;
}

/** @param {HTMLElement} term */
function showDefinition(term) {
  hideDefinition();
  activeTerm = term;
  term.setAttribute("aria-describedby", tooltip.id);
  tooltip.textContent = entriesByAlias.get(term.dataset.term?.toLowerCase() ?? "")?.definition ?? "";
  tooltip.hidden = false;
  positionTooltip();
  removalObserver.observe(document.body, { childList: true, subtree: true });
}

/** Places the tooltip below the active term, or above it if the window ends first. */
function positionTooltip() {
  if (!activeTerm) return;
  const { left, top, bottom } = activeTerm.getBoundingClientRect();
  const maxLeft = innerWidth - tooltip.offsetWidth - VIEWPORT_MARGIN_PX;
  const fitsBelow = bottom + tooltip.offsetHeight + VIEWPORT_MARGIN_PX <= innerHeight;
  tooltip.style.left = `${Math.max(VIEWPORT_MARGIN_PX, Math.min(left, maxLeft))}px`;
  tooltip.style.top = `${fitsBelow ? bottom : top - tooltip.offsetHeight}px`;
}

function hideDefinition() {
  removalObserver.disconnect();
  activeTerm?.removeAttribute("aria-describedby");
  activeTerm = null;
  tooltip.hidden = true;
}

/** Shows the definition of the term that `event` is on, and hides it anywhere else. @param {Event} event */
function updateTooltip({ target }) {
  const term = target instanceof Element ? target.closest(".wgk-term") : null;
  if (term === activeTerm) return;
  if (term instanceof HTMLElement) showDefinition(term);
  else hideDefinition();
}

// A tap also fires pointerover. A drag that crosses a term must not open its definition.
document.addEventListener("pointerover", (event) => {
  if (event.pointerType !== "mouse" || !event.buttons) updateTooltip(event);
});
document.addEventListener("focusin", updateTooltip);
document.addEventListener("focusout", ({ target }) => target === activeTerm && hideDefinition());
document.addEventListener("keydown", ({ key }) => key === "Escape" && hideDefinition());
document.addEventListener("scroll", positionTooltip, { capture: true, passive: true });
