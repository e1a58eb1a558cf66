// The transport of the running app: JSON over a WebSocket that reconnects when it closes.

const RECONNECT_DELAY_MS = 700;

export class WebSocketTransport {
  /** @type {WebSocket | null} */
  #socket = null;
  /** Resolves the request in flight, by endpoint. @type {Map<string, (response: any) => void>} */
  #resolvers = new Map();
  #reconnectTimer = 0;

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** @param {(isOpen: boolean) => void} onConnectionChange */
  connect(onConnectionChange) {
    const url = new URL("../../live", import.meta.url);
    const socket = new WebSocket(url.href.replace(/^http/, "ws"));
    this.#socket = socket;
    socket.onopen = () => onConnectionChange(true);
    socket.onmessage = ({ data }) => {
      const response = JSON.parse(data);
      this.#resolvers.get(response.endpoint)?.(response);
      this.#resolvers.delete(response.endpoint);
    };
    socket.onclose = () => {
      for (const resolve of this.#resolvers.values()) resolve(null);
      this.#resolvers.clear();
      if (this.#socket !== socket) return; // Closed by `close()`.
      this.#reconnectTimer = setTimeout(() => this.connect(onConnectionChange), RECONNECT_DELAY_MS);
      onConnectionChange(false);
    };
  }

  /** @param {string} endpoint @param {object} params @returns {Promise<any>} */
  send(endpoint, params) {
    this.#socket?.send(JSON.stringify({ endpoint, ...params }));
    return new Promise((resolve) => this.#resolvers.set(endpoint, resolve));
  }

  close() {
    clearTimeout(this.#reconnectTimer);
    this.#socket?.close();
    this.#socket = null;
  }
}
