import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test } from "vitest";
import { HttpClient } from "../../src/net/http-client.ts";
import { serve } from "../support/servers.ts";

const SLOW_HOST = `
  const { parentPort, workerData } = require("node:worker_threads");
  const server = require("node:http").createServer((_request, response) => response.end("slow"));
  server.listen({ port: 0, host: "127.0.0.1", backlog: 1 }, () => {
    parentPort.postMessage(server.address().port);
    Atomics.wait(workerData, 0, 0);
  });
`;

/** A server whose backlog is full, so that handshakes with it hang until `wake` is called. */
async function stalledHost() {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(SLOW_HOST, { eval: true, workerData: gate });
  onTestFinished(() => worker.terminate());
  const [port] = await once(worker, "message");
  const fillers = Array.from({ length: 4 }, () => connect(port, "127.0.0.1").on("error", () => {}));
  await once(fillers[0], "connect");
  const wake = () => {
    for (const filler of fillers) filler.destroy();
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
  };
  return { port, wake };
}

function clientOf(...addresses) {
  const resolve = async () => addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
  const client = new HttpClient({ allows: () => true, resolve });
  onTestFinished(() => client.close());
  return (port, extra = {}) => {
    const url = new URL(`http://site.test:${port}/`);
    return client.request({ method: "GET", url, headers: {}, maxBytes: 100, timeoutMs: 20_000, ...extra });
  };
}

test("a host with a slow handshake is reached, though its other address is dead", async () => {
  const { port, wake } = await stalledHost();
  const answer = clientOf("127.0.0.1", "::1")(port);
  await sleep(800);
  wake();
  expect(String((await answer).body)).toBe("slow");
});

test("a dead first address gives way to the next, and a host with no live address is not sent to", async () => {
  const server = await serve();
  const get = clientOf("::1", "127.0.0.1");
  expect(await get(server.port, { freshConnection: true })).toMatchObject({ status: 200 });
  server.close();
  expect(await get(server.port)).toMatchObject({ kind: "not_sent", reason: expect.stringContaining("ECONNREFUSED") });
});

test("a request for a fresh connection leaves an idle one alone", async () => {
  const server = await serve();
  const get = clientOf("127.0.0.1");
  await get(server.port);
  await sleep(50);
  await get(server.port, { freshConnection: true });
  await get(server.port, { freshConnection: true });
  expect(server.connections()).toBe(3);
  await get(server.port);
  expect(server.connections()).toBe(3);
});
