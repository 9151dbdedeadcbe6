import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterUse } from "./cleanup.ts";

/** A loopback server that records each request before `respond` sees it. */
export async function serve(respond = (_request, response) => response.end('{"reference":"R-1"}')) {
  const requests = [];
  let connections = 0;
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const seen = { method: request.method, url: request.url, headers: request.headers, bytes, body: bytes.toString() };
    requests.push(seen);
    await respond(seen, response);
  });
  server.on("connection", () => connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  afterUse(close);
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, close, connections: () => connections };
}

/** A static host, with ETags. */
export function host(
  root,
  { base = "", missing = (response) => response.writeHead(404).end(), hides = () => false } = {},
) {
  return serve(({ url, headers }, response) => {
    const path = decodeURIComponent(url.split("?")[0]);
    const file = join(root, path.slice(base.length));
    if (!path.startsWith(`${base}/`) || hides(path) || !statSync(file, { throwIfNoEntry: false })?.isFile())
      return missing(response);
    const body = readFileSync(file);
    const etag = `"${createHash("sha1").update(body).digest("hex")}"`;
    return headers["if-none-match"] === etag
      ? response.writeHead(304).end()
      : response.writeHead(200, { etag }).end(body);
  });
}
