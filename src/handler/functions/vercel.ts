import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { decodePath, htmlPath, isSitePath } from "../../format/paths.ts";
import { basePath, handle } from "./site.ts";

/** A function sees only its own folder, so a build copies the site's pages and agent files there. */
const SITE_FOLDER = fileURLToPath(new URL("site", import.meta.url));

async function fromFolder({ url }: Request): Promise<Response> {
  const path = decodePath(new URL(url).pathname).slice(basePath.length) || "/";
  for (const file of isSitePath(path) ? [path, htmlPath(path)] : []) {
    const body = await readFile(join(SITE_FOLDER, file)).catch(() => undefined);
    const type = /\.html?$/i.test(file) ? "text/html" : "text/plain; charset=utf-8";
    if (body) return new Response(body, { headers: { "content-type": type } });
  }
  return new Response("Not found.\n", { status: 404 });
}

/** Vercel ends TLS before the function, so the address that a visitor used is put together again here. */
function asVisited(request: Request): Request {
  const isSecure = request.headers.get("x-forwarded-proto") === "https";
  return isSecure ? new Request(request.url.replace(/^http:/, "https:"), request) : request;
}

export default getRequestListener((request) => handle(asVisited(request), fromFolder));
