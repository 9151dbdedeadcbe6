import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { openSite } from "../../dist/app/index.js";

const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".json": "application/json" };

/** Serves a folder on loopback, and counts the bytes that it sends, before and after compression. */
export async function staticHost(folder, delayMs = 0) {
  const sent = { plain: 0, gzip: 0 };
  const server = createServer(async ({ url }, response) => {
    await sleep(delayMs);
    const path = join(folder, decodeURIComponent(new URL(url, "http://host").pathname).replace(/\/$/, "/index.html"));
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
    const plain = readFileSync(path);
    const body = gzipSync(plain);
    sent.plain += plain.length;
    sent.gzip += body.length;
    response
      .writeHead(200, { "content-encoding": "gzip", "content-type": TYPES[extname(path)] ?? "text/plain" })
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/`, sent, close: () => server.close() };
}

/** For each tool call, what a reader that has nothing cached fetches to answer it. */
export async function firstCallBytes(folder, calls) {
  const host = await staticHost(folder);
  const totals = [];
  for (const [tool, input = {}] of calls) {
    const site = openSite({ url: host.url });
    Object.assign(host.sent, { plain: 0, gzip: 0 });
    const { text, isError } = await site.callTool(tool, input);
    if (isError) throw new Error(`${tool}: ${text}`);
    totals.push({ ...host.sent });
    await site.close();
  }
  host.close();
  return totals;
}

export function firstSearchBytes(folder, queries) {
  const calls = queries.map((query) => ["search", { query }]);
  return firstCallBytes(folder, calls);
}
