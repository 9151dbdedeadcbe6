// Imports an OpenAPI document into a fresh gateway, while another client calls time.now without a pause.
// Usage: node bench/gateway/import.js <document>
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const FOYER = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const KEY = `mbx_${randomUUID().replaceAll("-", "")}`;

const document = readFileSync(process.argv[2]);
const api = createServer((request, response) => response.end(request.url === "/document" ? document : "{}"));
await once(api.listen(0, "127.0.0.1"), "listening");
const apiUrl = `http://127.0.0.1:${api.address().port}`;

const folder = mkdtempSync(join(tmpdir(), "foyer-import-"));
const flags = ["--port", "0", "--rate-limit", "0", "--allow-private", "127.0.0.1", "--database", join(folder, "db")];
const gateway = spawn(process.execPath, [FOYER, "serve", ...flags], {
  env: { ...process.env, FOYER_ADMIN_KEY: KEY },
  stdio: ["ignore", "pipe", "ignore"],
});
const url = await new Promise((resolve) => {
  gateway.stdout.on("data", (chunk) => {
    const address = /Listening on (\S+),/.exec(chunk)?.[1];
    if (address) resolve(address);
  });
});

async function send(path, body) {
  const response = await fetch(url + path, {
    method: body ? "POST" : "GET",
    headers: {
      authorization: `Bearer ${KEY}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body,
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

/** Does the work, and prints how long the other client's calls took meanwhile. */
async function measure(label, work) {
  const times = [];
  let isDone = false;
  const started = performance.now();
  const working = work().finally(() => {
    isDone = true;
  });
  while (!isDone) {
    const sent = performance.now();
    await send("/v1/actions/time.now/invoke", "{}");
    times.push(performance.now() - sent);
  }
  times.sort((a, b) => a - b);
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const [median, longest] = [times[times.length >> 1], times.at(-1)].map(Math.round);
  console.log(`${label}: ${seconds} s. ${times.length} other calls, median ${median} ms, longest ${longest} ms`);
  return working;
}

function importing(prefix, given) {
  const account = { provider: "openapi", name: prefix, prefix, credentials: { url: apiUrl, document: given } };
  const body = Buffer.from(JSON.stringify(account));
  return () => send("/v1/accounts", body);
}

try {
  await send("/v1/actions/time.now/invoke", "{}");
  await measure("Idle", () => new Promise((resolve) => setTimeout(resolve, 5000)));
  const { actions, skipped } = JSON.parse(await measure("By address", importing("a", `${apiUrl}/document`)));
  await measure("Catalog", () => send("/v1/catalog/actions"));
  await measure("tools/list", () => send("/mcp", '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'));
  await measure("Inline", importing("b", document.toString()));
  console.log(`${actions.length} of ${actions.length + skipped.length} operations are usable.`);
  for (const { operation, reason } of skipped) console.log(`  ${operation}: ${reason}`);
} finally {
  gateway.kill();
  await once(gateway, "close");
  api.close();
  rmSync(folder, { recursive: true });
}
