// The transport of a page with no server: a function in the page supplies each response.

const MISSING_RESPONSE = { error: "This file holds no result for that." };

/** Counts over all transports, from which an image export knows when the view is complete. */
export const requestCounts = { started: 0, finished: 0 };

export class LocalTransport {
  isOpen = true;
  #getResponse;

  /** @param {(endpoint: string, params: any) => unknown} getResponse It may return a promise. */
  constructor(getResponse) {
    this.#getResponse = getResponse;
  }

  /** @param {(isOpen: boolean) => void} onConnectionChange */
  connect(onConnectionChange) {
    setTimeout(() => onConnectionChange(true));
  }

  /** @param {string} endpoint @param {object} params */
  async send(endpoint, params) {
    requestCounts.started++;
    try {
      return structuredClone((await this.#getResponse(endpoint, params)) ?? MISSING_RESPONSE);
    } finally {
      requestCounts.finished++;
    }
  }

  close() {}
}
