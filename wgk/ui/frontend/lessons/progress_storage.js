// Stores a student's progress in localStorage. Python holds a copy, and sends its changes as props.

/** @import {ProgressReportEvent, ProgressStorageProps} from "../types.js" */

const KEY_PREFIX = "wgk-lessons/";

// This state is module-level because it must outlive the component, which only the Lessons page mounts.
/** The serial number of the last change applied, and the session that it came from. */
let lastApplied = { session_id: "", serial: 0 };
/** Entries that localStorage rejected. They last until the page closes. @type {Map<string, string>} */
const unstoredEntries = new Map();
/** Whether another tab has changed the entries since the last report. */
let isServerCopyStale = false;
/** @type {ProgressStorage | null} */
let mountedComponent = null;

addEventListener("storage", () => {
  isServerCopyStale = true;
  mountedComponent?.sendReport();
});

function readEntries() {
  try {
    const entries = Object.entries(localStorage).filter(([key]) => key.startsWith(KEY_PREFIX));
    return Object.fromEntries(entries.map(([key, text]) => [key.slice(KEY_PREFIX.length), text]));
  } catch {
    return {}; // Storage is disabled.
  }
}

/**
 * Set an entry, or remove it if `text` is null. Return whether that succeeded.
 * @param {string} key
 * @param {string | null} text
 */
function writeEntry(key, text) {
  unstoredEntries.delete(key);
  try {
    if (text === null) localStorage.removeItem(KEY_PREFIX + key);
    else localStorage.setItem(KEY_PREFIX + key, text);
    return true;
  } catch {
    if (text !== null) unstoredEntries.set(key, text);
    return false;
  }
}

export default class ProgressStorage {
  #sendEvent;

  /** @param {HTMLElement} _parent @param {string} _key @param {(event: ProgressReportEvent) => void} sendEvent */
  constructor(_parent, _key, sendEvent) {
    this.#sendEvent = sendEvent;
    mountedComponent = this;
  }

  sendReport() {
    isServerCopyStale = false;
    this.#sendEvent({
      ...lastApplied,
      entries: { ...readEntries(), ...Object.fromEntries(unstoredEntries) },
      has_write_errors: unstoredEntries.size > 0,
    });
  }

  /** @param {ProgressStorageProps} props */
  update(props) {
    if (lastApplied.session_id !== props.session_id)
      lastApplied = { session_id: props.session_id, serial: 0 };
    const previousSerial = lastApplied.serial;
    let hasWriteFailed = false;
    for (const [key, [serial, text]] of Object.entries(props.pending_changes)) {
      if (serial <= previousSerial) continue;
      if (!writeEntry(key, text)) hasWriteFailed = true;
      lastApplied.serial = Math.max(lastApplied.serial, serial);
    }
    if (props.report_request_time !== null || isServerCopyStale || hasWriteFailed) this.sendReport();
  }

  dispose() {
    if (mountedComponent === this) mountedComponent = null;
  }
}
