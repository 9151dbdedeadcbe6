// What each list and console page costs on a gateway that has been busy, and how long it holds up another call.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { request } from "undici";
import { Client } from "../../dist/sdk/client.js";
import { median, printTable, withSpread } from "../support/report.js";
import { ACTIONS, FULL_SIZE, fillHistory, fillQueue } from "./fill.js";

const LIMIT_IN_INVOKES = 40;
const INVOKES_PER_ROUND = 10;
const CPU_SAMPLE_MS = 2000;
const COMMON_ACTION = "service_10.action_10";
const RARE_ACTION = "service_39.action_1999";
const FIND_TOOLS = { name: "foyer_find_tools", arguments: { query: "find records" } };

/** The answer's bytes are only counted, since parsing a long one here would delay the other caller. */
async function send(url, headers, body = undefined) {
  const started = performance.now();
  const answer = await request(url, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body: body && JSON.stringify(body),
  });
  const chunks = await answer.body.toArray();
  const ms = performance.now() - started;
  if (answer.statusCode !== 200) throw new Error(`${url} answered ${answer.statusCode}: ${chunks.join("")}`);
  return { ms, chunks };
}

/** A person's ways in: the API, the console and /mcp. */
async function doorsOf(url, key) {
  const signIn = { method: "POST", body: new URLSearchParams({ key }), redirect: "manual" };
  const cookie = (await fetch(`${url}/console/sign-in`, signIn)).headers.get("set-cookie").split(";")[0];
  const authorization = `Bearer ${key}`;
  const input = () => ({ order: randomUUID(), cents: 450 });
  // /mcp answers 200 even when it fails, so an answer must also hold what was asked for.
  const holding = async (pattern, sending) => {
    const answer = await sending;
    const start = Buffer.concat(answer.chunks, 1000).toString();
    if (!pattern.test(start)) throw new Error(`A call failed: ${start}`);
    return answer;
  };
  const mcp = (method, params, query = "") =>
    send(`${url}/mcp${query}`, { authorization }, { jsonrpc: "2.0", id: 1, method, params });
  return {
    listTools: () => holding(/"tools":/, mcp("tools/list", {})),
    findTools: () => holding(/service_/, mcp("tools/call", FIND_TOOLS, "?tools=search")),
    get: (path) => send(url + path, path.startsWith("/console/") ? { cookie } : { authorization }),
    callTool: () => holding(/"ok\\?":true/, mcp("tools/call", { name: "charge", arguments: input() })),
    invoke: () =>
      holding(
        /"ok\\?":true/,
        send(`${url}/v1/actions/charge/invoke`, { authorization, "idempotency-key": randomUUID() }, { input: input() }),
      ),
  };
}

function pathsFor({ memberId, agentId }) {
  const daysAgo = (days) => `${new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 11)}00:00:00Z`;
  const oldCursor = `job_${((Date.now() - 80 * 86_400_000) * 1024).toString(16).padStart(14, "0")}`;
  const actionFilters = [`action_name=${COMMON_ACTION}`, `action_name=${RARE_ACTION}`, "action_name=none"];
  const filters = {
    "/v1/jobs": [
      ...actionFilters,
      "status=active",
      "status=completed",
      "status=failed",
      "outcome=unknown",
      "outcome=unconfirmed",
      `action_name=${COMMON_ACTION}&status=active`,
      `cursor=${oldCursor}`,
    ],
    "/v1/action-invocations": [
      ...actionFilters,
      "status=failed",
      "outcome=unknown",
      `action_id=act_${"a".padStart(26, "0")}`,
      "correlation_id=request-00000000",
      "secret_version=2",
      "definition_scope=platform",
      `job_id=${oldCursor}`,
      `finished_after=${daysAgo(60)}`,
      `finished_after=${daysAgo(-1)}`,
      `action_name=${COMMON_ACTION}&outcome=unconfirmed`,
      `action_name=${COMMON_ACTION}&correlation_id=request-00000000`,
      `action_name=${COMMON_ACTION}&secret_version=2`,
      `cursor=${oldCursor}`,
    ],
    "/v1/inbox": [
      "status=new",
      "status=declined",
      "action_name=service_0.action_0",
      "action_name=service_1.action_1&status=declined",
    ],
    "/v1/interactions": [
      "status=pending",
      "status=cancelled",
      "kind=request_information",
      `target_user_id=${memberId}`,
      "session_id=none",
      "inbox=true",
    ],
    "/console/invocations": [
      "period=quarter",
      `action_name=${COMMON_ACTION}&period=quarter`,
      `action_name=${RARE_ACTION}`,
      "outcome=unconfirmed",
    ],
    "/console/inbox": ["status=declined", "action_name=service_0.action_0"],
    "/console/day": ["date=2026-06-15"],
  };
  const lists =
    "audit-events api-keys principals roles role-assignments agents sessions accounts policies workers inbox-unpushed";
  const catalogs = ["catalog/actions", "permissions", `agents/${agentId}/tools`];
  const pages = "my-calls approvals events catalog policies accounts assistants unpushed";
  return [
    ...Object.entries(filters).flatMap(([path, queries]) => [path, ...queries.map((query) => `${path}?${query}`)]),
    ...[...lists.split(" "), ...catalogs].map((name) => `/v1/${name}`),
    ...pages.split(" ").map((name) => `/console/${name}`),
  ];
}

/** Each read by its name. One that `mayCostMore` must still hold up no other call. */
function readsFor(owner, member, ids) {
  const paged = (path) => (/^\/v1\/(?:jobs|action-inv|inbox(?!-)|interactions|audit)/.test(path) ? "limit=100" : "");
  const get = (doors, path) => doors.get(`${path}${path.includes("?") ? "&" : "?"}${paged(path)}`);
  const twelveAtOnce = () => Promise.all(Array.from({ length: 12 }, () => owner.get("/console/invocations")));
  return [
    ...pathsFor(ids).map((path) => ({ name: path, read: () => get(owner, path) })),
    ...["/v1/jobs", "/v1/interactions", "/console/my-calls", "/console/approvals"].map((path) => ({
      name: `${path}, for a member`,
      read: () => get(member, path),
    })),
    { name: "tools/list at /mcp", read: owner.listTools },
    { name: "foyer_find_tools", read: owner.findTools },
    { name: "/console/invocations, twelve at once", read: twelveAtOnce, mayCostMore: true },
    ...[
      "/v1/inbox?search=nobody",
      "/console/inbox?search=guest",
      "/console/inbox.csv?status=new",
      "/v1/configuration",
    ].map((path) => ({ name: path, read: () => get(owner, path), mayCostMore: true })),
  ];
}

async function millisecondsOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function medianMs(call) {
  const times = [];
  for (let count = 0; count < INVOKES_PER_ROUND; count++) times.push((await call()).ms);
  return median(times);
}

/** The longest of the invokes that another caller makes, without a pause, while `read` runs. */
async function longestInvokeDuring(read, invoke) {
  let isReading = true;
  const reading = read().finally(() => {
    isReading = false;
  });
  let longest = 0;
  while (isReading) longest = Math.max(longest, (await invoke()).ms);
  await reading;
  return longest;
}

/** Each figure is divided by the median of the invokes made just before it, so that a noisy moment is shared. */
async function printReads(label, reads, { invoke, callTool }, rounds) {
  const results = reads.map((read) => ({ ...read, costs: [], holds: [] }));
  const invokeTimes = [];
  const toolCalls = [];
  for (const result of results) result.firstMs = await millisecondsOf(result.read);
  for (let count = 0; count < 30; count++) await Promise.all([medianMs(invoke), medianMs(callTool)]);
  for (let round = 0; round < rounds; round++) {
    for (const { read, costs, holds } of results) {
      const unit = await medianMs(invoke);
      invokeTimes.push(unit);
      costs.push((await millisecondsOf(read)) / unit);
      holds.push((await longestInvokeDuring(read, invoke)) / unit);
    }
    toolCalls.push((await medianMs(callTool)) / (await medianMs(invoke)));
  }
  printTable([
    [label, "Cost, in invokes", "Longest other call, in invokes", "First time, ms"],
    ...results.map(({ name, costs, holds, firstMs }) => [
      name,
      withSpread(costs, 1),
      withSpread(holds, 1),
      Math.round(firstMs),
    ]),
  ]);
  const isOver = (ratios) => median(ratios) > LIMIT_IN_INVOKES;
  const over = results.filter(({ costs, holds, mayCostMore }) => isOver(holds) || (isOver(costs) && !mayCostMore));
  console.log(
    `An invoke takes ${withSpread(invokeTimes, 1)} ms. A call through /mcp costs ${withSpread(toolCalls, 1)} invokes.`,
  );
  console.log(`Over ${LIMIT_IN_INVOKES} invokes: ${over.map(({ name }) => name).join("; ") || "none"}.\n`);
}

/** The seconds that the gateway has spent on a core, and that PostgreSQL has spent on its statements. */
async function busySeconds(url, location) {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  const own = Number(/^process_cpu_seconds_total (\S+)/m.exec(metrics)[1]);
  if (!location.startsWith("postgres:")) return own;
  const client = new pg.Client(location);
  await client.connect();
  const active = "select active_time from pg_stat_database where datname = current_database()";
  const { rows } = await client.query(active).finally(() => client.end());
  return own + rows[0].active_time / 1000;
}

async function percentOfCore(url, location, rounds) {
  const shares = [];
  for (let round = 0; round < rounds; round++) {
    const before = await busySeconds(url, location);
    const ms = await millisecondsOf(() => sleep(CPU_SAMPLE_MS));
    shares.push((100_000 * ((await busySeconds(url, location)) - before)) / ms);
  }
  return `${withSpread(shares, 1)}% of a core`;
}

/** The gateway at `url` has the action `charge`, and its database is at `location`. */
export async function measureBusy({ label, location, url, apiKey, endpoint, stalledEndpoint, scale, rounds }) {
  const client = new Client({ url, apiKey });
  const me = await client.whoAmI();
  const role = await client.roles.create({ name: "Member", permissions: ["actions.execute.charge"] });
  const { id: memberId } = await client.principals.create({ name: "Member", kind: "human", role_ids: [role.id] });
  const { key: memberKey } = await client.keys.create({ name: "member", principal_id: memberId });
  const { id: agentId } = await client.agents.create({ name: "All", tool_selectors: [{ selector_type: "wildcard" }] });
  const size = Object.fromEntries(Object.entries(FULL_SIZE).map(([name, total]) => [name, Math.ceil(total * scale)]));
  const setup = { orgId: me.organization.id, ownerId: me.principal.id, memberId, endpoint, size };
  const fillMs = await millisecondsOf(() => fillHistory(location, setup));
  console.log(
    `${label}: ${size.jobs} jobs, ${size.requests} requests and ${ACTIONS} actions, filled in ${Math.round(fillMs / 1000)} s.`,
  );
  console.log(`With nothing to do: ${await percentOfCore(url, location, rounds)}.`);

  await client.actions.create({ name: "stalled", endpoint_url: stalledEndpoint, timeout_seconds: 600 });
  const { job_id: jobId } = await client.invoke("stalled", {}, { timeoutSeconds: 1 });
  await fillQueue(location, jobId, size.queued);
  await sleep(CPU_SAMPLE_MS);
  console.log(
    `With ${size.queued} jobs queued for a stalled endpoint: ${await percentOfCore(url, location, rounds)}.\n`,
  );

  const [owner, member] = [await doorsOf(url, apiKey), await doorsOf(url, memberKey)];
  await printReads(label, readsFor(owner, member, { memberId, agentId }), owner, rounds);
}
