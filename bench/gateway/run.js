// Keyed, signed invocations with full durability, beside a pass-through proxy and a durable DBOS step.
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
import { median, percentile, printMachine, printTable } from "../support/report.js";
import { measureCatalog } from "./catalog.js";

const {
  values: flags,
  positionals: [giteaDocument],
} = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "3" },
    rounds: { type: "string", default: "3" },
    calls: { type: "string", default: "200000" },
    tuning: { type: "boolean", default: false },
  },
});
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
  printTable([
    [`${connections} at once`, "Calls/s", "p50 ms", "p99 ms", "Against its peer"],
    ...Object.keys(targets).map((name) => [
      name,
      Math.round(middle(name, "rate")),
      middle(name, "p50").toFixed(1),
      middle(name, "p99").toFixed(1),
      peers[name] ? `${(middle(name, "rate") / middle(peers[name], "rate")).toFixed(2)} × ${peers[name]}` : "",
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

async function measureThroughput(endpoint) {
  installPeer("@dbos-inc/dbos-sdk", "5.3.0");
  const postgres = await startPostgres();
  try {
    const targets = {
      "Pass-through proxy": await start("bench/gateway/servers.js", "proxy", endpoint),
      "Foyer, SQLite": await startGateway(join(scratch, "gateway.db"), endpoint),
      ...(postgres && {
        "DBOS, PostgreSQL": await start("bench/gateway/servers.js", "dbos", endpoint, `${postgres.url}/postgres`),
        "Foyer, PostgreSQL": await startGateway(`${postgres.url}/postgres`, endpoint),
      }),
    };
    printMachine();
    if (!postgres) console.log("PostgreSQL is not installed, so its rows are missing.\n");
    for (const url of Object.values(targets)) await load(url, 64, (ms) => ms > 3000);
    for (const connections of [1, 64]) await compare(targets, connections);
    if (flags.calls > 0) await watchMemory(targets["Foyer, SQLite"]);
  } finally {
    stopChildren();
    postgres?.stop();
  }
}

function stopChildren() {
  for (const child of children) child.kill("SIGKILL");
}

try {
  const endpoint = await start("bench/gateway/servers.js", "endpoint");
  if (giteaDocument) {
    const url = await startGateway(join(scratch, "gateway.db"), endpoint);
    await measureCatalog({ url, apiKey, endpoint, giteaDocument, isTuning: flags.tuning });
  } else await measureThroughput(endpoint);
} finally {
  stopChildren();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
