import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { RpcClient } from "../../wgk/ui/frontend/runtime/rpc_client.js";

class FakeTransport {
  isOpen = true;
  requests = [];

  connect(onConnectionChange) {
    this.onConnectionChange = onConnectionChange;
  }

  send(endpoint, params) {
    return new Promise((resolve) => this.requests.push({ endpoint, params, resolve }));
  }

  close() {
    this.isOpen = false;
  }

  async respond(index, response) {
    this.requests[index].resolve(response);
    await setImmediate();
  }

  async setOpen(isOpen) {
    this.isOpen = isOpen;
    if (!isOpen) for (const { resolve } of this.requests) resolve(null);
    this.onConnectionChange(isOpen);
    await setImmediate();
  }
}

function createFixture(Client = RpcClient) {
  const transport = new FakeTransport();
  const connectionStates = [];
  const client = new Client({ transport, onConnectionChange: (isOpen) => connectionStates.push(isOpen) });
  const state = { key: "first", position: 0 };
  const responses = [];
  const request = (endpoint = "evaluate", options = {}) =>
    client.request(endpoint, {
      getKey: () => state.key,
      getParams: () => ({ position: state.position }),
      onResponse: (response) => responses.push(response),
      ...options,
    });
  const getSentPositions = () => transport.requests.map(({ params }) => params.position);
  return { transport, client, connectionStates, state, responses, request, getSentPositions };
}

test("coalesces queued requests and reads their parameters at send time", async () => {
  const { transport, state, responses, request, getSentPositions } = createFixture();
  for (state.position = 0; state.position < 5; state.position++) request();
  assert.deepEqual(getSentPositions(), [0]);
  await transport.respond(0, { value: "a" });
  await transport.respond(1, { value: "b" });
  assert.deepEqual(getSentPositions(), [0, 5]);
  assert.deepEqual(responses, [{ value: "a" }, { value: "b" }]);
});

test("does not block one endpoint behind another", async () => {
  const { transport, responses, request } = createFixture();
  request("map");
  request("evaluate");
  await transport.respond(1, { value: "evaluated" });
  assert.deepEqual(responses, [{ value: "evaluated" }]);
});

test("drops a response whose key has changed and delivers the next", async () => {
  const { transport, state, responses, request } = createFixture();
  request();
  state.key = "second";
  request();
  await transport.respond(0, { value: "stale" });
  await transport.respond(1, { value: "current" });
  assert.deepEqual(responses, [{ value: "current" }]);
});

test("does not send a queued request whose key has changed", async () => {
  const { transport, client, state, request } = createFixture();
  request();
  request();
  assert.equal(client.isPending("evaluate"), true);
  state.key = "second";
  assert.equal(client.isPending("evaluate"), false);
  await transport.respond(0, {});
  assert.equal(transport.requests.length, 1);
});

test("does not send a request whose key is null", () => {
  const { transport, state, request } = createFixture();
  state.key = null;
  request();
  assert.equal(transport.requests.length, 0);
});

test("compares keys by value and detects a key mutated in place", async () => {
  const { transport, responses, request } = createFixture();
  const selection = [1];
  request("map", { getKey: () => [...selection] });
  await transport.respond(0, { value: "equal copy" });
  request("map", { getKey: () => selection });
  selection.push(2);
  await transport.respond(1, { value: "mutated" });
  assert.deepEqual(responses, [{ value: "equal copy" }]);
});

test("resends a superseded request without delivering that response", async () => {
  const { transport, responses, request } = createFixture();
  request();
  await transport.respond(0, { superseded: true });
  await transport.respond(1, { value: "retried" });
  assert.deepEqual(responses, [{ value: "retried" }]);
});

test("prefers a newer request to resending a superseded one", async () => {
  const { transport, request, getSentPositions } = createFixture();
  request();
  request("evaluate", { getParams: () => ({ position: 7 }) });
  await transport.respond(0, { superseded: true });
  await transport.respond(1, {});
  assert.deepEqual(getSentPositions(), [0, 7]);
});

test("drops a superseded request if retryIfSuperseded is false", async () => {
  const { transport, responses, request } = createFixture();
  request("evaluate", { retryIfSuperseded: false });
  await transport.respond(0, { superseded: true });
  assert.equal(transport.requests.length, 1);
  assert.deepEqual(responses, []);
});

test("cancel drops earlier requests but keeps the in-flight limit", async () => {
  const { transport, client, responses, request } = createFixture();
  request();
  request();
  client.cancel("evaluate");
  assert.equal(client.isPending("evaluate"), false);
  request();
  assert.equal(transport.requests.length, 1);
  await transport.respond(0, { value: "cancelled" });
  await transport.respond(1, { value: "current" });
  assert.deepEqual(responses, [{ value: "current" }]);
});

test("sends the queued request after reconnecting and loses the one in flight", async () => {
  const { transport, connectionStates, state, responses, request, getSentPositions } = createFixture();
  request();
  await transport.setOpen(false);
  state.position = 1;
  request();
  assert.deepEqual(getSentPositions(), [0]);
  await transport.setOpen(true);
  await transport.respond(1, { value: "reconnected" });
  assert.deepEqual(getSentPositions(), [0, 1]);
  assert.deepEqual(responses, [{ value: "reconnected" }]);
  assert.deepEqual(connectionStates, [false, true]);
});

test("allows onResponse to request the same endpoint again", async () => {
  const { transport, responses, request } = createFixture();
  request("evaluate", { onResponse: () => request() });
  await transport.respond(0, {});
  await transport.respond(1, { value: "chained" });
  assert.equal(transport.requests.length, 2);
  assert.deepEqual(responses, [{ value: "chained" }]);
});

test("dispose closes the transport and drops the response in flight", async () => {
  const { transport, client, responses, request } = createFixture();
  request();
  client.dispose();
  await transport.respond(0, {});
  assert.equal(transport.isOpen, false);
  assert.deepEqual(responses, []);
});

test("accepts a transport that looks responses up in a table", async () => {
  const table = { "evaluate 3": { value: "stored" } };
  const send = async (endpoint, { position }) => table[`${endpoint} ${position}`];
  const client = new RpcClient({ transport: { isOpen: true, connect() {}, send, close() {} } });
  const response = await new Promise((onResponse) =>
    client.request("evaluate", { getKey: () => 0, getParams: () => ({ position: 3 }), onResponse }),
  );
  assert.deepEqual(response, { value: "stored" });
});

test("a request waits for fetchResponse on its endpoint", async () => {
  // A new instance of the module does not wait for the requests that other tests leave in flight.
  const module = await import("../../wgk/ui/frontend/runtime/rpc_client.js?isolated");
  const { transport, client, responses, request, getSentPositions } = createFixture(module.RpcClient);
  const fetched = client.fetchResponse("evaluate", { position: 7 });
  await setImmediate();
  request();
  assert.deepEqual(getSentPositions(), [7]);
  await transport.respond(0, { value: "fetched" });
  await transport.respond(1, { value: "requested" });
  assert.deepEqual([await fetched, ...responses], [{ value: "fetched" }, { value: "requested" }]);
});
