import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { gate, gatewayOn, onEachStore } from "../support/gateway.ts";
import { mailServer, upstreamServer } from "../support/providers.ts";
import { longTest } from "../support/quick-run.ts";
import { manualWorker, runWorker, untilReady } from "../support/workers.ts";

/** A server that says `opening` and then `piece` for ever. `open` counts its connections. */
async function endless(opening, piece) {
  const sockets = new Set();
  const server = createServer((socket) => {
    const dripping = setInterval(() => socket.write(piece), 10);
    sockets.add(socket.resume());
    socket.write(opening);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket) && clearInterval(dripping));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { port: server.address().port, open: () => sockets.size };
}

test("an endpoint that drips or never ends is cut off, with an honest outcome", async () => {
  const gateway = await gatewayOn("sqlite", { flags: ["--delivery-timeout", "2s"] });
  const cases = {
    headers: [(socket) => socket.write("HTTP/1.1 200 OK\r\nx-slow: "), "x", "unknown"],
    interim: [() => {}, "HTTP/1.1 102 Processing\r\n\r\n", "unknown"],
    body: [(socket) => socket.write("HTTP/1.1 200 OK\r\n\r\n"), "x", "sent"],
    refusal: [(socket) => socket.write("HTTP/1.1 500 Oops\r\n\r\n"), "x", "unconfirmed"],
    torrent: [(socket) => socket.write("HTTP/1.1 200 OK\r\n\r\n"), "x".repeat(2 ** 18), "sent"],
    rubbish: [() => {}, "\0\xff", "unknown"],
  };
  await Promise.all(
    Object.entries(cases).map(async ([name, [begin, piece, outcome]]) => {
      const closed = gate();
      const { requests } = await gateway.httpAction(name, (_request, { socket }) => {
        begin(socket);
        const dripping = setInterval(() => socket.write(piece), 10);
        socket.on("close", () => clearInterval(dripping)).on("close", closed.open);
      });
      expect((await gateway.invoke(name)).body, name).toMatchObject({ status: "failed", outcome });
      expect(requests).toHaveLength(1);
      await closed.opened;
    }),
  );
});

test("so is a mail server or an MCP server", async () => {
  const gateway = await gatewayOn("sqlite", { flags: ["--delivery-timeout", "2s"] });
  const mail = await endless("", "220-still greeting\r\n");
  const credentials = { ...(await mailServer()).credentials(), port: mail.port };
  await gateway.post("/v1/accounts", { provider: "email", name: "Mail", credentials });
  let stalls = false;
  const upstream = await upstreamServer({ onRequest: () => new Promise((resolve) => stalls || resolve()) });
  await gateway.post("/v1/accounts", {
    provider: "mcp",
    name: "CRM",
    prefix: "crm",
    credentials: upstream.credentials,
  });
  stalls = true;

  const answers = await Promise.all([
    gateway.invoke("email.send", { to: "owner@example.test", subject: "Hello", text: "Hello" }),
    gateway.invoke("crm.addNote", { text: "Hello" }),
  ]);
  expect(answers.map(({ body }) => body.outcome)).toEqual(["not_sent", "not_sent"]);
  await expect.poll(mail.open).toBe(0);
});

longTest("a stalled endpoint behind many actions leaves room for the others", async () => {
  const gateway = await gatewayOn("sqlite", { flags: ["--delivery-timeout", "1h", "--node-lease", "1m"] });
  const { url, requests } = await gateway.httpAction("stalled", () => {});
  await gateway.httpAction("quick");
  const calls = [];
  for (let action = 0; action < 9; action++) {
    const { name } = await gateway.post("/v1/actions", { name: `stalled_${action}`, endpoint_url: url });
    for (let call = 0; call < 130; call++) calls.push(gateway.invoke(name, {}, undefined, { timeout_seconds: 1 }));
    await expect.poll(() => requests.length).toBeGreaterThanOrEqual(Math.min(1024, (action + 1) * 128));
  }
  expect(new Set((await Promise.all(calls)).map(({ status }) => status))).toEqual(new Set([202]));

  expect((await gateway.invoke("quick")).body.status).toBe("completed");
  expect(requests.length).toBeLessThanOrEqual(1024 + 4);
});

async function withWorkers(store) {
  const gateway = await gatewayOn(store);
  for (const name of ["weigh", "noisy"]) await gateway.post("/v1/actions", { name, endpoint_kind: "worker" });
  runWorker(gateway.url, gateway.key, { weigh: () => ({ grams: 5 }) });
  await untilReady(gateway, "weigh");
  const noisy = await manualWorker(gateway.url, (await gateway.member("Worker")).key, ["noisy"]);
  const othersAreServed = async () => expect((await gateway.invoke("weigh")).body.output).toEqual({ grams: 5 });
  return { gateway, noisy, othersAreServed };
}

onEachStore((store) => {
  test("a worker's flood of frames holds up no other worker", async () => {
    const { noisy, othersAreServed } = await withWorkers(store);
    let answered = 0;
    noisy.socket.on("message", () => answered++);
    const flood = 20_000;
    for (let n = 0; n < flood; n++) noisy.socket.send('{"type":"jobs.claim","available_slots":1000000}');
    await othersAreServed();
    expect(answered).toBeLessThan(flood);
  });

  test("a worker's unusable report ends its job, and an oversized one its socket", async () => {
    const { gateway, noisy, othersAreServed } = await withWorkers(store);
    const reported = async (fields) => {
      const answer = gateway.invoke("noisy");
      const { id, lease_token } = await noisy.take();
      noisy.socket.send(`{"type":"job.report","job_id":"${id}","lease_token":"${lease_token}",${fields}}`);
      return (await answer).body;
    };
    expect(await reported(`"result":${"[".repeat(200_000)}${"]".repeat(200_000)}`)).toMatchObject({
      outcome: "sent",
      error_type: "invalid_response",
    });
    const failure = await reported(
      `"status":"failed","error_type":"\\u0000","error_message":"${"\\ud800".repeat(9000)}"`,
    );
    expect([failure.outcome, failure.error.length < 3000]).toEqual(["unconfirmed", true]);

    noisy.socket.send(Buffer.alloc(2 ** 21));
    await new Promise((resolve) => noisy.socket.on("error", () => {}).on("close", resolve));
    await othersAreServed();
  });
});

test("the gateway keeps no pile of pongs for a worker that pings and does not read", async () => {
  const { gateway, noisy, othersAreServed } = await withWorkers("sqlite");
  const [pings, ping] = [300_000, Buffer.concat([Buffer.from([0x89, 0x80 + 125]), Buffer.alloc(4 + 125)])];
  let pongs = 0;
  noisy.socket.on("pong", () => pongs++).pause();
  noisy.socket._socket.write(Buffer.alloc(ping.length * pings, ping));
  noisy.socket.send('{"type":"worker.draining"}');
  await expect.poll(async () => (await gateway.get("/v1/workers")).items.some(({ draining }) => draining)).toBe(true);
  await othersAreServed();

  noisy.socket.resume();
  await noisy.next("worker.draining.ack");
  expect(pongs).toBeGreaterThan(0);
  expect(pongs).toBeLessThan(pings / 2);
});

test("our worker reconnects after rubbish from the other end", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  const rubbish = ["<html>", "null", '{"type":"jobs.claimed"}'];
  server.on("connection", (socket) => rubbish.length > 0 && socket.send(rubbish.pop()));
  await once(server, "listening");
  const onDisconnect = vi.fn();
  runWorker(`http://127.0.0.1:${server.address().port}`, "mbx_key", {}, { onDisconnect });
  await expect.poll(() => onDisconnect.mock.calls).toEqual(Array(3).fill([expect.stringContaining("unreadable")]));
});
