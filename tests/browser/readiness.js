// Injected into every test page before its own scripts. `getPendingWork()` lists the asynchronous work
// that has started and not finished, so tests can wait for an idle page without a fixed delay.
(() => {
  // Covers debouncing, in the app and in Streamlit. Longer timers are retries and clean-ups.
  const MAX_TRACKED_DELAY_MS = 500;
  // Field numbers in Streamlit's BackMsg and ForwardMsg. test_readiness.py checks their effect.
  const RERUN_SCRIPT_FIELD = 11;
  const NEW_SESSION_FIELD = 4;
  const SCRIPT_FINISHED_FIELD = 6;
  const FINISHED_EARLY_FOR_RERUN = 2;

  /** The description of each unfinished task, by timer id, socket or request. */
  const tasks = new Map();

  const { setTimeout, clearTimeout, WebSocket } = window;
  window.setTimeout = (callback, delay = 0, ...args) => {
    const timer = setTimeout(() => {
      tasks.delete(timer);
      callback(...args);
    }, delay);
    if (delay <= MAX_TRACKED_DELAY_MS) tasks.set(timer, `timer of ${delay} ms`);
    return timer;
  };
  window.clearTimeout = (timer) => {
    tasks.delete(timer);
    clearTimeout(timer);
  };

  const sendRequest = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    tasks.set(this, "upload");
    this.addEventListener("loadend", () => tasks.delete(this));
    sendRequest.call(this, body);
  };

  /** The top-level fields of a protobuf message: the value of a varint, or else the byte length. */
  function readFields(bytes) {
    const fields = new Map();
    let offset = 0;
    const readVarint = () => {
      let value = 0;
      for (let weight = 1; ; weight *= 128) {
        const byte = bytes[offset++];
        value += (byte & 127) * weight;
        if (!(byte & 128)) return value;
      }
    };
    while (offset < bytes.length) {
      const tag = readVarint();
      const value = readVarint();
      fields.set(tag >> 3, value);
      if ((tag & 7) === 2) offset += value;
    }
    return fields;
  }

  window.WebSocket = class extends WebSocket {
    #requestCount = 0;

    constructor(...args) {
      super(...args);
      tasks.set(this, "socket connecting");
      for (const type of ["open", "close"]) this.addEventListener(type, () => tasks.delete(this));
      this.addEventListener("message", ({ data }) => {
        if (typeof data !== "string") this.#trackScriptRun(readFields(new Uint8Array(data)));
        else if (--this.#requestCount === 0) tasks.delete(this);
      });
    }

    send(data) {
      if (typeof data === "string") tasks.set(this, `${++this.#requestCount} requests in flight`);
      else if (readFields(data).has(RERUN_SCRIPT_FIELD)) tasks.set(this, "rerun requested");
      super.send(data);
    }

    close(...args) {
      tasks.delete(this);
      super.close(...args);
    }

    #trackScriptRun(fields) {
      if (fields.has(NEW_SESSION_FIELD)) tasks.set(this, "script running");
      const status = fields.get(SCRIPT_FINISHED_FIELD) ?? FINISHED_EARLY_FOR_RERUN;
      if (status !== FINISHED_EARLY_FOR_RERUN && tasks.get(this) === "script running") tasks.delete(this);
    }
  };

  const BUSY_SELECTORS = {
    "event unacknowledged": "body[data-unsaved]",
    "script not finished": '.stApp:not([data-test-script-state="notRunning"])',
    "element loading": "[data-testid=stSkeleton], [data-testid=stBidiComponentRegular]:not([data-drawn])",
  };

  window.getPendingWork = () => {
    const pending = [...tasks.values()];
    if (!document.querySelector(".stApp")) pending.push("app loading");
    if (document.querySelector("script[src*=plotly]") && !window.Plotly) pending.push("Plotly loading");
    for (const [description, selector] of Object.entries(BUSY_SELECTORS))
      if (document.querySelector(selector)) pending.push(description);
    return pending;
  };

  // React renders and ResizeObserver fires between frames, and either may start more work.
  const REQUIRED_IDLE_FRAMES = 3;

  /** Resolves to an empty list once the page is idle, or to the pending work after `timeout` ms. */
  window.waitUntilIdle = async (timeout) => {
    const deadline = performance.now() + timeout;
    for (let idleFrames = 0; idleFrames < REQUIRED_IDLE_FRAMES; ) {
      await new Promise(requestAnimationFrame);
      // A frame can run before queued tasks, such as React's effects and the import of a component.
      await scheduler.postTask(() => {}, { priority: "background" });
      const pending = window.getPendingWork();
      if (pending.length && performance.now() > deadline) return pending;
      idleFrames = pending.length ? 0 : idleFrames + 1;
    }
    return [];
  };
})();
