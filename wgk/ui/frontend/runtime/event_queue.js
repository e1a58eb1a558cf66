// Reliable delivery of events to Streamlit: each is resent until a rerun acknowledges its id.

const RESEND_INTERVAL_MS = 2000;

export const createEventId = () => Math.random().toString(36);

const isScriptRunning = () => Boolean(document.querySelector('.stApp[data-test-script-state="running"]'));

export class EventQueue {
  /** The unacknowledged events, oldest first. Only the first has been sent. @type {any[]} */
  events = [];
  /** The first event as it was sent, with its id. @type {any} */
  pending = null;
  #send;
  #getDefaults;
  #resendTimer;

  /**
   * @param {(event: object) => void} send
   * @param {() => object} [getDefaults] Fields added to each event when it is first sent.
   */
  constructor(send, getDefaults = () => ({})) {
    this.#send = send;
    this.#getDefaults = getDefaults;
    this.#resendTimer = setInterval(() => {
      // A running script is probably handling this event, and resending would restart it.
      if (this.pending && !isScriptRunning()) send(this.pending);
    }, RESEND_INTERVAL_MS);
  }

  /** Send an event that replaces all unacknowledged ones. @param {object} event */
  post(event, eventId = createEventId()) {
    this.events = [event];
    this.#sendFirst(eventId);
  }

  /** Send an event once all earlier ones are acknowledged. @param {object} event */
  enqueue(event) {
    this.events.push(event);
    if (!this.pending) this.#sendFirst();
  }

  /**
   * @param {string[]} eventIds The ids that the server has handled.
   * @returns {any} The event that this call acknowledged, or null.
   */
  acknowledge(eventIds) {
    if (!this.pending || !eventIds.includes(this.pending.event_id)) return null;
    const event = this.events.shift();
    if (this.events.length) this.#sendFirst();
    else this.clear();
    return event;
  }

  clear() {
    if (document.body.dataset.unsaved === this.pending?.event_id) delete document.body.dataset.unsaved;
    this.pending = null;
    this.events = [];
  }

  dispose() {
    this.clear();
    clearInterval(this.#resendTimer);
  }

  #sendFirst(eventId = createEventId()) {
    this.pending = { ...this.#getDefaults(), ...this.events[0], event_id: eventId };
    document.body.dataset.unsaved = eventId;
    this.#send(this.pending);
  }
}
