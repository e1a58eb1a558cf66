// The request client: it limits requests to one in flight per endpoint and drops stale responses.
import { WebSocketTransport } from "./websocket_transport.js";

/** @import {Endpoints} from "../types.js" */
/** @typedef {{error: string, expired?: true}} ErrorResponse */

/**
 * @typedef {object} Transport Delivers requests to whatever evaluates them.
 * @property {boolean} isOpen Whether `send` may be called.
 * @property {(onConnectionChange: (isOpen: boolean) => void) => void} connect
 * @property {(endpoint: string, params: object) => Promise<any>} send Resolves to the response, or to
 *   null if the connection is lost first.
 * @property {() => void} close
 */

/**
 * @template Params, Response
 * @typedef {object} RequestOptions
 * @property {() => unknown} getKey Identifies the state that the response describes. Keys are compared
 *   as JSON. The request is stale when the key differs from its value at `request()`, or is null.
 * @property {() => Params} getParams Called at send time, so a queued request sends the latest values.
 * @property {(response: Response) => unknown} onResponse Never called for a stale request.
 * @property {boolean} [retryIfSuperseded] Whether to resend a request that the server abandoned in
 *   favor of another. The default is true.
 */

/** @typedef {RequestOptions<any, any> & {key: string, isCancelled: boolean}} PendingRequest */

/** @param {PendingRequest | undefined} request */
function isCurrent(request) {
  if (!request || request.isCancelled) return false;
  return request.key !== "null" && request.key === JSON.stringify(request.getKey());
}

/** @type {() => Transport} */
let createDefaultTransport = () => new WebSocketTransport();

/** Replace the WebSocket for every client that is created later. @param {() => Transport} createTransport */
export function setDefaultTransport(createTransport) {
  createDefaultTransport = createTransport;
}

const IDLE_POLL_INTERVAL_MS = 20;
let inFlightCount = 0; // Over all clients.

/** Resolve once no client has a request in flight. */
export async function waitForResponses() {
  while (inFlightCount) await new Promise((resolve) => setTimeout(resolve, IDLE_POLL_INTERVAL_MS));
}

export class RpcClient {
  /** By endpoint; undefined for a request of `fetchResponse`. @type {Map<string, PendingRequest | undefined>} */
  #inFlight = new Map();
  /** The newest unsent request, by endpoint. @type {Map<string, PendingRequest>} */
  #queued = new Map();
  #transport;

  /** @param {{transport?: Transport, onConnectionChange?: (isOpen: boolean) => unknown}} [options] */
  constructor({ transport = createDefaultTransport(), onConnectionChange } = {}) {
    this.#transport = transport;
    transport.connect((isOpen) => {
      onConnectionChange?.(isOpen);
      for (const endpoint of [...this.#queued.keys()]) this.#dispatch(endpoint);
    });
  }

  get isOpen() {
    return this.#transport.isOpen;
  }

  /**
   * Send a request as soon as the endpoint has none in flight. It replaces any queued request.
   * @template {keyof Endpoints} Name
   * @param {Name} endpoint
   * @param {RequestOptions<Endpoints[Name]["request"] & {token: string}, Endpoints[Name]["response"] | ErrorResponse>} options
   */
  request(endpoint, options) {
    this.#queued.set(endpoint, { ...options, key: JSON.stringify(options.getKey()), isCancelled: false });
    this.#dispatch(endpoint);
  }

  /**
   * Return the response to one request that cannot become stale. Other requests for `endpoint` wait for it.
   * @template {keyof Endpoints} Name
   * @param {Name} endpoint
   * @param {Endpoints[Name]["request"] & {token: string}} params
   * @returns {Promise<Endpoints[Name]["response"] | ErrorResponse>}
   */
  async fetchResponse(endpoint, params) {
    do await waitForResponses();
    while (this.#inFlight.has(endpoint));
    this.#inFlight.set(endpoint, undefined);
    inFlightCount++;
    try {
      while (this.isOpen) {
        const response = await this.#transport.send(endpoint, params);
        if (response && !response.superseded) return response;
      }
      return { error: "The server cannot be reached." };
    } finally {
      inFlightCount--;
      this.#inFlight.delete(endpoint);
      this.#dispatch(endpoint);
    }
  }

  /** Drop the endpoint's queued request and the response to the one in flight. @param {string} endpoint */
  cancel(endpoint) {
    this.#queued.delete(endpoint);
    const request = this.#inFlight.get(endpoint);
    if (request) request.isCancelled = true;
  }

  /** Whether a request that is not stale is queued or in flight. @param {string} endpoint */
  isPending(endpoint) {
    return isCurrent(this.#queued.get(endpoint)) || isCurrent(this.#inFlight.get(endpoint));
  }

  dispose() {
    for (const endpoint of [...this.#queued.keys(), ...this.#inFlight.keys()]) this.cancel(endpoint);
    this.#transport.close();
  }

  /** @param {string} endpoint */
  async #dispatch(endpoint) {
    const request = this.#queued.get(endpoint);
    if (!request || !this.isOpen || this.#inFlight.has(endpoint)) return;
    this.#queued.delete(endpoint);
    if (!isCurrent(request)) return;
    const params = request.getParams();
    this.#inFlight.set(endpoint, request);
    inFlightCount++;
    const response = await this.#transport.send(endpoint, params).finally(() => inFlightCount--);
    this.#inFlight.delete(endpoint);
    try {
      if (response && isCurrent(request)) this.#deliver(endpoint, request, response);
    } finally {
      this.#dispatch(endpoint);
    }
  }

  /** @param {string} endpoint @param {PendingRequest} request @param {any} response */
  #deliver(endpoint, request, response) {
    if (!response.superseded) request.onResponse(response);
    else if (request.retryIfSuperseded !== false && !isCurrent(this.#queued.get(endpoint)))
      this.#queued.set(endpoint, request);
  }
}
