// The function that `--target cloudflare` writes: its size, and what a search costs it.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "../../dist/app/index.js";
import { median, percentile, printTable } from "../support/report.js";
import { QUESTIONS } from "./data.js";

function searchRequest(query) {
  const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "search", arguments: { query } } };
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return new Request("https://site.example/mcp", { method: "POST", headers, body: JSON.stringify(body) });
}

/** It runs on Node, which has the same engine as Cloudflare's runtime and can tell its own CPU time. */
export async function handler({ corpus, scratch }) {
  const root = join(scratch, "hosted");
  cpSync(corpus, root, { recursive: true });
  const { outDir, pages } = await build({ root, target: "cloudflare" });
  const source = readFileSync(join(outDir, "_worker.js"));
  cpSync(join(outDir, "_worker.js"), join(scratch, "worker.mjs"));
  const worker = (await import(pathToFileURL(join(scratch, "worker.mjs")))).default;

  let subrequests = 0;
  const fromDisk = async ({ url }) => {
    subrequests++;
    const path = join(outDir, new URL(url).pathname);
    return existsSync(path) ? new Response(readFileSync(path)) : new Response(null, { status: 404 });
  };
  const costs = [];
  for (const { text } of QUESTIONS) {
    subrequests = 0;
    const before = process.cpuUsage();
    const answer = await (await worker.fetch(searchRequest(text), { ASSETS: { fetch: fromDisk } })).text();
    const { user, system } = process.cpuUsage(before);
    if (!answer.includes("snippet")) throw new Error(`${text}: ${answer}`);
    costs.push({ milliseconds: (user + system) / 1000, subrequests });
  }
  const [first, ...later] = costs;
  const spread = (key) => {
    const values = later.map((cost) => cost[key]);
    return `${Math.round(median(values))}, ${Math.round(percentile(values, 0.95))}`;
  };
  printTable([
    [`The handler, on ${pages.length} pages`, "CPU, ms", "Subrequests"],
    ["The first search of an instance", Math.round(first.milliseconds), first.subrequests],
    ["A new search, p50 and p95", spread("milliseconds"), spread("subrequests")],
    [`The bundle is ${Math.round(gzipSync(source).length / 1000)} KB gzipped`, "", ""],
  ]);
}
