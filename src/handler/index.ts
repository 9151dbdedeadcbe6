/**
 * Gives a published site its own MCP address, on any runtime that has `Request` and `Response`.
 *
 * @example
 * ```js
 * import { createHandler } from "foyerkit/handler";
 *
 * const handle = createHandler();
 * export default { fetch: (request, env) => handle(request, (asked) => env.ASSETS.fetch(asked)) };
 * ```
 *
 * @module
 */

import { CONFIRM_PATH, decodePath, isSitePath, linkTo, MCP_PATH } from "../format/paths.ts";
import type { FileSource } from "../reader/source.ts";
import { readMessage } from "../transport/read-message.ts";
import { statelessHandler } from "../transport/stateless-http.ts";
import { confirmPage } from "./confirm-page.ts";
import { HostedFiles, type StaticHost } from "./hosted-files.ts";
import { LinkTools } from "./link-tools.ts";
import { copyAt, isPagePath, prefersMarkdown } from "./negotiation.ts";

export type { StaticHost };

export interface HandlerOptions {
  /** The path under which the site is served, such as "/docs". Default: the host's root. */
  readonly basePath?: string;
}

/** `host` gives the site's files. It also answers every request that is not for the handler. */
export type Handler = (request: Request, host: StaticHost) => Promise<Response>;

/** The tools give only what is public and take no credentials, so a client on any origin may call them. */
const CORS_HEADERS = {
  "access-control-allow-origin": "*",
  "access-control-allow-methods": "GET, POST, DELETE",
  "access-control-allow-headers": "*, authorization",
  "access-control-max-age": "86400",
};

function withHeaders(response: Response, headers: Readonly<Record<string, string>>): Response {
  const copy = new Response(response.body, response);
  for (const [name, value] of Object.entries(headers)) copy.headers.append(name, value);
  return copy;
}

async function answerPage(request: Request, path: string, source: FileSource, host: StaticHost): Promise<Response> {
  const copy = prefersMarkdown(request)
    ? await source.use((files) => copyAt(path, files)).catch(() => undefined)
    : undefined;
  if (copy === undefined) return withHeaders(await host(request), { vary: "accept" });
  const headers = {
    "content-type": "text/markdown; charset=utf-8",
    "x-content-type-options": "nosniff",
    vary: "accept",
  };
  return new Response(request.method === "HEAD" ? null : copy, { headers });
}

/** Makes the handler of one site. It keeps nothing between requests but a cache of that site's files. */
export function createHandler({ basePath = "" }: HandlerOptions = {}): Handler {
  const base = basePath.replace(/\/+$/, "");
  const files = new HostedFiles();
  const serveMcp = statelessHandler();

  const answerMcp = async (request: Request, source: FileSource): Promise<Response> => {
    if (request.method === "OPTIONS") return new Response(null, { status: 204 });
    if (request.method !== "POST") {
      const text = "This is the site's MCP address. Add it to your assistant as a connector.\n";
      return new Response(text, { status: 405, headers: { allow: "POST, OPTIONS" } });
    }
    const message = await readMessage(request);
    return message instanceof Response ? message : serveMcp(request, message, new LinkTools(source));
  };

  return async (request, host) => {
    const { origin, pathname } = new URL(request.url);
    const whole = decodePath(pathname);
    const path = whole.slice(base.length) || "/";
    if (!`${whole}/`.startsWith(`${base}/`) || !isSitePath(path)) return host(request);
    const source = files.sourceFor(origin + linkTo(base), host);
    const isRead = request.method === "GET" || request.method === "HEAD";
    if (path === CONFIRM_PATH && isRead) return confirmPage();
    // A site may have a page of its own at /mcp/, which only a POST passes by.
    if (path === MCP_PATH || (path === `${MCP_PATH}/` && !isRead))
      return withHeaders(await answerMcp(request, source), CORS_HEADERS);
    return isRead && isPagePath(path) ? answerPage(request, path, source, host) : host(request);
  };
}
