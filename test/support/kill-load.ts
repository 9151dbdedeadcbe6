import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { daysAfter, FRIDAY } from "./bookings.ts";
import { apiOf, inDatabase, json } from "./gateway.ts";
import { postJson } from "./inbox.ts";
import { mailServer, upstreamServer } from "./providers.ts";
import { serve } from "./servers.ts";
import { runWorker } from "./workers.ts";

// The kill test's load, one sort of call for each way that a job can run. Each is set up on the nodes, and gives:
// - `call(node, n)`, which makes call number n under its own key. It gives the result, or nothing if that is not known yet.
// - `effects()`, the number of each call that had an effect, once for each time that it did.
// - `afterRestart()`, if it has something to do when a node is back.

const SEATS = 5;
const CALLS_PER_SLOT = 4;

const briefly = () => sleep(Math.random() * 10);
const numberIn = ({ body }) => JSON.parse(body).parameters.n;

function slowEcho({ body }, response) {
  return briefly().then(() => json(response, JSON.parse(body)));
}

function invoking(name, inputOf: (n: number) => object = (n) => ({ n })) {
  return async (node, n) => {
    const { status, body } = await node.invoke(name, inputOf(n), `k${n}`);
    // A repeat of a call that was not sent tries again.
    return status === 200 && body.outcome !== "not_sent" ? body : undefined;
  };
}

async function http([node]) {
  const { requests } = await node.httpAction("charge", slowEcho);
  return { call: invoking("charge"), effects: () => requests.map(numberIn) };
}

/** Its receiver acts once for each delivery id, as that of an idempotent action must. */
async function idempotentHttp([node]) {
  const { requests } = await node.httpAction("reserve", slowEcho, { annotations: { idempotent: true } });
  const deliveries = () => new Map(requests.map((request) => [request.headers["x-mobius-delivery-id"], request]));
  return { call: invoking("reserve"), effects: () => [...deliveries().values()].map(numberIn) };
}

async function approvedHttp([node]) {
  const approver = await node.member("User", { kind: "human" });
  const { requests } = await node.httpAction("refund", slowEcho, { approval: { approver_ids: [approver.id] } });
  const call = async (node, n) => {
    const { body } = await node.invoke("refund", { n }, `k${n}`);
    if (body.status === "active") {
      const path = `/v1/interactions/${body.interaction_id}/respond`;
      await apiOf(node.url, approver.key).send("POST", path, { value: true });
    }
    return invoking("refund")(node, n);
  };
  return { call, effects: () => requests.map(numberIn) };
}

async function openApiAccount([node]) {
  const { url, requests } = await serve(slowEcho);
  const requestBody = { content: { "application/json": { schema: { type: "object" } } } };
  const paths = { "/orders": { post: { operationId: "order", requestBody } } };
  const credentials = { url, document: { openapi: "3.0.3", info: { title: "Shop", version: "1" }, paths } };
  await node.post("/v1/accounts", { provider: "openapi", name: "Shop", prefix: "shop", credentials });
  return {
    call: invoking("shop.order", (n) => ({ body: { n } })),
    effects: () => requests.map(({ body }) => JSON.parse(body).n),
  };
}

async function mcpAccount([node]) {
  const { calls, credentials } = await upstreamServer({ answer: () => briefly().then(() => ({ content: [] })) });
  await node.post("/v1/accounts", { provider: "mcp", name: "CRM", prefix: "crm", credentials });
  return { call: invoking("crm.addNote", (n) => ({ text: `${n}` })), effects: () => calls.map(Number) };
}

async function emailAccount([node]) {
  const { mails, credentials } = await mailServer();
  await node.post("/v1/accounts", { provider: "email", name: "Mail", credentials: credentials() });
  return {
    call: invoking("email.send", (n) => ({ to: `${n}@example.test`, subject: "Your table", text: "Friday." })),
    effects: () => mails.map(({ to }) => Number.parseInt(to[0], 10)),
  };
}

/** One address for all the nodes, since each start has a new port. */
async function loadBalancer(nodes) {
  const server = createServer((client) => {
    const node = nodes.findLast(({ isDown }) => !isDown);
    if (!node) return client.destroy();
    const upstream = connect(Number(new URL(node.url).port), "127.0.0.1");
    upstream.on("error", () => client.destroy());
    client.on("error", () => upstream.destroy());
    return client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

async function worker(nodes) {
  await nodes[0].post("/v1/actions", { name: "weigh", endpoint_kind: "worker" });
  const [{ key }, url] = [await nodes[0].member("Worker"), await loadBalancer(nodes)];
  const weighed = [];
  const weigh = ({ n }) => briefly().then(() => weighed.push(n));
  const start = () => runWorker(url, key, { weigh }, { concurrency: 4 }).worker;
  let current = start();
  // A worker waits longer after each lost connection. So a new one takes over, while the old one still reports its results.
  const afterRestart = () => {
    current.stop();
    current = start();
  };
  return { call: invoking("weigh"), effects: () => weighed, afterRestart };
}

/** Guests ask for more seats than each slot has. */
async function inboxWithCapacity([node]) {
  await node.post("/v1/actions", {
    name: "book",
    endpoint_kind: "inbox",
    public: true,
    input_fields: { n: "integer", party_size: "integer", date: "date" },
    capacity: { per: ["date"], sum: "party_size", max: SEATS },
  });
  const call = async ({ url }, n) => {
    const input = { n, party_size: 1 + (n % 3), date: daysAfter(FRIDAY, Math.floor(n / CALLS_PER_SLOT)) };
    const { status, body } = await postJson(`${url}/public/default/book`, input, { "idempotency-key": `k${n}` });
    if (status === 409) return { outcome: "refused" };
    return status === 200 ? { outcome: "sent", reference: body.reference } : undefined;
  };
  const effects = async () => {
    const rows = await inDatabase(node.database, "select input from inbox_requests");
    const inputs = rows.map(({ input }) => JSON.parse(input));
    const taken = new Map();
    for (const { date, party_size } of inputs) taken.set(date, (taken.get(date) ?? 0) + party_size);
    expect([...taken].filter(([, seats]) => seats > SEATS)).toEqual([]);
    return inputs.map(({ n }) => n);
  };
  return { call, effects };
}

export const LOADS = {
  http,
  idempotentHttp,
  approvedHttp,
  openApiAccount,
  mcpAccount,
  emailAccount,
  worker,
  inboxWithCapacity,
};
