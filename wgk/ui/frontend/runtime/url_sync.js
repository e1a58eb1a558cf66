// Writes the URL from the server's parameters and the browser's own (camera, zone, Lift, animation step).
/** @import {UrlSyncEvent, UrlSyncProps} from "../types.js" */

const BROWSER_PARAM_PATTERN = /^(camera|step-|zone$|cluster$|lift$)/;

// Safari refuses more than 100 history updates in 30 seconds. A burst of 15 is written at once and
// later updates are throttled, which allows 75 more.
const RATE_WINDOW_MS = 30_000;
const MAX_BURST_SIZE = 15;
const THROTTLE_MS = 400;
const RETRY_DELAY_MS = 2000;

const initialParams = [...new URLSearchParams(location.search)];
const embedParams = initialParams.filter(([name]) => name.startsWith("embed"));
const nativePushState = history.pushState.bind(history);

/** The browser's parameters, by page path. @type {Map<string, Map<string, string>>} */
const browserParamsByPath = new Map([
  [location.pathname, new Map(initialParams.filter(([name]) => BROWSER_PARAM_PATTERN.test(name)))],
]);
/** Null until the server has rendered the current route. @type {Record<string, string> | null} */
let serverParams = null;
let writeTimer = 0;
/** @type {number[]} */
let recentWriteTimes = [];
/** Stored in the history entry, which survives a reload and is never part of a link. */
let sessionId = history.state?.wgkSession ?? "";

function getBrowserParams() {
  const params = browserParamsByPath.get(location.pathname) ?? new Map();
  browserParamsByPath.set(location.pathname, params);
  return params;
}

/** @param {boolean} addsHistoryEntry whether Back should return to the current URL */
export function writeUrl(addsHistoryEntry = false) {
  clearTimeout(writeTimer);
  writeTimer = 0;
  if (!serverParams) return;
  const entries = [...Object.entries(serverParams), ...embedParams, ...getBrowserParams()];
  const search = entries.length ? `?${new URLSearchParams(entries)}` : "";
  if (search !== location.search || sessionId !== history.state?.wgkSession) {
    recentWriteTimes = [...recentWriteTimes, performance.now()].slice(-MAX_BURST_SIZE);
    const writeState = addsHistoryEntry ? nativePushState : history.replaceState.bind(history);
    try {
      writeState({ ...history.state, wgkSession: sessionId }, "", location.pathname + search);
    } catch (error) {
      if (/** @type {Error} */ (error).name !== "SecurityError") throw error;
      writeTimer = setTimeout(() => writeUrl(addsHistoryEntry), RETRY_DELAY_MS);
    }
  }
  document.dispatchEvent(new Event("wgk-url-change"));
}

function scheduleWrite() {
  writeTimer ||= setTimeout(() => writeUrl(), THROTTLE_MS);
}

function isRateLimited() {
  return (
    recentWriteTimes.length === MAX_BURST_SIZE && performance.now() - recentWriteTimes[0] < RATE_WINDOW_MS
  );
}

/** Discards the server's parameters, which describe the route that the user has just left. */
function invalidateServerParams() {
  clearTimeout(writeTimer);
  writeTimer = 0;
  serverParams = null;
}
addEventListener("popstate", invalidateServerParams);

// Before st.switch_page changes the page, it adds an entry with no query, on which Back would land.
history.pushState = (state, unused, url) => {
  if (url === location.pathname) return;
  writeUrl();
  invalidateServerParams();
  nativePushState(state, unused, url);
};

/** The URL parameters that the browser owns, for the current page. */
export const browserParams = {
  /** @param {string} name @returns {string | null} */
  get: (name) => getBrowserParams().get(name) ?? null,
  /** @param {string} name @param {string | null} value null removes the parameter */
  set(name, value) {
    if (value === null) getBrowserParams().delete(name);
    else getBrowserParams().set(name, value);
    scheduleWrite();
  },
};

/** The id of a session that the current one still has to be restored from, or "". */
let previousSessionId = "";
/** The props that were last applied. They outlive the component. @type {UrlSyncProps | null} */
let previousProps = null;

export default class UrlSync {
  /** @param {HTMLElement} _parent @param {string} _key @param {(event: UrlSyncEvent) => void} sendEvent */
  constructor(_parent, _key, sendEvent) {
    this.sendEvent = sendEvent;
    // Streamlit reconnects without a rerun, which would leave the page of an expired session on screen.
    const app = /** @type {HTMLElement} */ (document.querySelector(".stApp"));
    this.connectionObserver = new MutationObserver(() => {
      if (app.dataset.testConnectionState === "CONNECTED") sendEvent({});
    });
    this.connectionObserver.observe(app, { attributeFilter: ["data-test-connection-state"] });
  }

  /** @param {UrlSyncProps} props */
  update(props) {
    // After a server restart, the new session may have opened on an outdated URL. After a reload,
    // only the previous session has the undo history and the user's own data.
    if (sessionId && sessionId !== props.session_id) previousSessionId = sessionId;
    sessionId = props.session_id;
    if (previousSessionId && !props.is_restored) {
      const query = serverParams ?? Object.fromEntries(new URLSearchParams(location.search));
      this.sendEvent({ query, previous_session_id: previousSessionId });
      return;
    }

    const previous = previousProps?.session_id === sessionId ? previousProps : null;
    const isSamePage = previous?.page === props.page;
    const hasRouteChanged = props.route_change_count > (previous?.route_change_count ?? 0);
    const hasFollowedHistory = previous?.history_navigation_count !== props.history_navigation_count;
    // These props still describe the route that the user has left.
    if (!serverParams && isSamePage && !hasRouteChanged && !hasFollowedHistory) return;
    if (hasRouteChanged && isSamePage) writeUrl(); // Completes the entry that Back will return to.
    previousSessionId = "";
    previousProps = props;
    serverParams = props.query;
    if (hasRouteChanged) {
      writeUrl(true);
      document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
    } else if (isRateLimited()) {
      scheduleWrite();
    } else {
      writeUrl();
    }
  }

  dispose() {
    this.connectionObserver.disconnect();
  }
}
