// Ctrl+Z presses the header's Undo button and Ctrl+Shift+Z its Redo button; on macOS, with ⌘ too.

// These elements have an undo history of their own.
const TEXT_FIELD_SELECTOR =
  "textarea, [contenteditable], input:not([type=range], [type=checkbox], [type=radio], [role=combobox])";

document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.key.toLowerCase() !== "z") return;
  if (/** @type {Element} */ (event.target).closest(TEXT_FIELD_SELECTOR)) return;
  const button = document.querySelector(`.st-key-${event.shiftKey ? "redo" : "undo"} button`);
  if (!(button instanceof HTMLButtonElement)) return;
  event.preventDefault();
  button.click();
});
