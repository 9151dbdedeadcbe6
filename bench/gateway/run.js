// Keyed, signed invocations with full durability, beside a pass-through proxy and a durable DBOS step.
// Then the lists and pages of a gateway that has been busy. `--only` picks one of these parts, and `--store` one store.
// Given the path of Gitea's OpenAPI document, it measures a large catalog instead.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Pool } from "undici";
import { Client } from "../../dist/sdk/client.js";
import { startPostgres } from "../../scripts/postgres.js";
import { installPeer } from "../support/peers.js";
import { median, percentile, printMachine, printTable, withSpread } from "../support/report.js";
import { measureBusy } from "./busy.js";
import { measureCatalog } from "./catalog.js";

const {
  values: flags,
  positionals: [giteaDocument],
} = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "3" },
    rounds: { type: "string", default: "5" },
    only: { type: "string" },
    store: { type: "string" },
    scale: { type: "string", default: "1" },
    calls: { type: "string", default: "200000" },
    tuning: { type: "boolean", default: false },
  },
});
if (![undefined, "throughput", "busy"].includes(flags.only)) throw new Error("--only must be throughput or busy.");
if (![undefined, "sqlite", "postgres"].includes(flags.store)) throw new Error("--store must be sqlite or postgres.");
const apiKey = `mbx_${randomUUID()}`;
const body = JSON.stringify({ input: { order: "A-1042", cents: 450 } });
const scratch = mkdtempSync(join(tmpdir(), "foyer-bench-"));
const children = [];

async function start(...args) {
  // A bare environment, so that no DBOS variable points it at an outside service.
  const env = { FOYER_ADMIN_KEY: apiKey, FOYER_SECRET_KEY: apiKey };
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", openSync(join(scratch, "log"), "a")] });
  children.push(child);
  for (let output = ""; ; ) {
    output += await Promise.race([
      once(child.stdout, "data"),
      once(child, "exit").then(() => Promise.reject(new Error(`${args[1]} did not start`))),
    ]);
    const url = /Listening on (\S+),/.exec(output)?.[1];
    if (url) return url;
  }
}

async function startGateway(database, endpoint) {
  const url = await start(
    "dist/cli/main.js",
    "serve",
    "--port",
    "0",
    "--database",
    database,
    "--allow-private",
    "127.0.0.1",
    "--rate-limit",
    "0",
  );
  const input_schema = {
    type: "object",
    required: ["order", "cents"],
    properties: { order: { type: "string" }, cents: { type: "integer" } },
  };
  await new Client({ url, apiKey }).actions.create({
    name: "charge",
    endpoint_url: endpoint,
    invocation_format: "signed_context_v1",
    input_schema,
  });
  return url;
}

async function load(url, connections, isDone) {
  const pool = new Pool(url, { connections });
  const latencies = [];
  const started = performance.now();
  const caller = async () => {
    while (!isDone(performance.now() - started, latencies.length)) {
      const sent = performance.now();
      const headers = {
        authorization: `Bearer ${apiKey}`,
        "content-type": "application/json",
        "idempotency-key": randomUUID(),
      };
      const answer = await pool.request({ path: "/v1/actions/charge/invoke", method: "POST", headers, body });
      const text = await answer.body.text();
      if (!text.includes('"ok":true')) throw new Error(`${url} answered ${answer.statusCode}: ${text}`);
      latencies.push(performance.now() - sent);
    }
  };
  await Promise.all(Array.from({ length: connections }, caller));
  const rate = (latencies.length * 1000) / (performance.now() - started);
  await pool.close();
  return { rate, p50: median(latencies), p99: percentile(latencies, 0.99) };
}

async function compare(targets, connections) {
  const runs = Object.fromEntries(Object.keys(targets).map((name) => [name, []]));
  // Interleaved, so that a noisy moment is shared.
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const [name, url] of Object.entries(targets))
      runs[name].push(await load(url, connections, (ms) => ms > flags.seconds * 1000));
  }
  const middle = (name, figure) => median(runs[name].map((run) => run[figure]));
  const peers = { "Foyer, SQLite": "Pass-through proxy", "Foyer, PostgreSQL": "DBOS, PostgreSQL" };
  const ratios = (name) => runs[name].map(({ rate }, round) => rate / runs[peers[name]][round].rate);
  printTable([
    [`${connections} at once`, "Calls/s", "p50 ms", "p99 ms", "Against its peer"],
    ...Object.keys(targets).map((name) => [
      name,
      Math.round(middle(name, "rate")),
      middle(name, "p50").toFixed(1),
      middle(name, "p99").toFixed(1),
      peers[name] ? `${withSpread(ratios(name), 2)} × ${peers[name]}` : "",
    ]),
  ]);
}

async function watchMemory(url) {
  const rows = [["Further calls, SQLite", "Resident MiB", "Heap MiB"]];
  for (let step = 0; step <= 4; step++) {
    if (step > 0) await load(url, 64, (_ms, calls) => calls >= flags.calls / 4);
    const metrics = await (await fetch(`${url}/metrics`)).text();
    const mebibytes = (name) => Math.round(new RegExp(`^${name} (\\d+)`, "m").exec(metrics)[1] / 2 ** 20);
    rows.push([
      (step * flags.calls) / 4,
      mebibytes("process_resident_memory_bytes"),
      mebibytes("nodejs_heap_size_total_bytes"),
    ]);
  }
  printTable(rows);
}

/** Stops the processes that `work` starts, so that they take nothing from later timings. */
async function withOwnProcesses(work) {
  const earlier = children.length;
  try {
    await work();
  } finally {
    for (const child of children.splice(earlier)) child.kill("SIGKILL");
  }
}

async function measureThroughput(endpoint, { sqlite, postgres }) {
  if (postgres) installPeer("@dbos-inc/dbos-sdk", "5.3.0");
  const targets = {
    ...(sqlite && {
      "Pass-through proxy": await start("bench/gateway/servers.js", "proxy", endpoint),
      "Foyer, SQLite": await startGateway(sqlite, endpoint),
    }),
    ...(postgres && {
      "DBOS, PostgreSQL": await start("bench/gateway/servers.js", "dbos", endpoint, postgres),
      "Foyer, PostgreSQL": await startGateway(postgres, endpoint),
    }),
  };
  for (const url of Object.values(targets)) await load(url, 64, (ms) => ms > 3000);
  for (const connections of [1, 64]) await compare(targets, connections);
  if (sqlite && flags.calls > 0) await watchMemory(targets["Foyer, SQLite"]);
}

async function measureBusyStores(endpoint, { sqlite, postgres }) {
  const stalledEndpoint = await start("bench/gateway/servers.js", "stalled");
  const setup = { apiKey, endpoint, stalledEndpoint, scale: Number(flags.scale), rounds: Number(flags.rounds) };
  for (const [label, location] of Object.entries({ SQLite: sqlite, PostgreSQL: postgres })) {
    if (!location) continue;
    await withOwnProcesses(async () =>
      measureBusy({ ...setup, label, location, url: await startGateway(location, endpoint) }),
    );
  }
}

/** Gives `measure` an empty database in each store. */
async function onNewStores(measure, endpoint) {
  const postgres = flags.store === "sqlite" ? undefined : await startPostgres();
  if (!postgres && flags.store !== "sqlite") console.log("PostgreSQL is not installed, so its rows are missing.\n");
  const locations = {
    sqlite: flags.store === "postgres" ? undefined : join(scratch, `${randomUUID()}.db`),
    postgres: postgres && `${postgres.url}/postgres`,
  };
  await withOwnProcesses(() => measure(endpoint, locations)).finally(() => postgres?.stop());
}

async function measureAll() {
  const endpoint = await start("bench/gateway/servers.js", "endpoint");
  if (giteaDocument) {
    const url = await startGateway(join(scratch, "gateway.db"), endpoint);
    return measureCatalog({ url, apiKey, endpoint, giteaDocument, isTuning: flags.tuning });
  }
  printMachine();
  if (flags.only !== "busy") await onNewStores(measureThroughput, endpoint);
  if (flags.only !== "throughput") await onNewStores(measureBusyStores, endpoint);
}

await withOwnProcesses(measureAll).finally(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
