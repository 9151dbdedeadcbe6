import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { fixedIpOf, isLoopback } from "../core/addresses.ts";
import { Failure } from "../core/problem.ts";
import { listen } from "../net/listen.ts";
import { errorResponse } from "../transport/error-response.ts";
import { mcpHttpHandler } from "../transport/http.ts";
import { checkHostAndOrigin } from "../transport/local-guard.ts";
import { holdsToken, readOnly } from "./mcp-access.ts";
import { type OpenOptions, openSiteForClients, type SiteLocations } from "./open-site.ts";
import { headersOf } from "./site-location.ts";

const MAX_CONNECTIONS = 2000;
const TOKEN_HINT = "Set FOYER_MCP_TOKEN to a long random value, such as the output of `openssl rand -hex 32`.";

export interface McpServerOptions extends Omit<OpenOptions, "shared"> {
  /** 0 takes any free port. */
  readonly port: number;
  /** The address to listen on. Default: 127.0.0.1. */
  readonly host?: string;
  /** The names by which other machines reach the server, directly or through a proxy. */
  readonly allowedHosts?: readonly string[];
  /** The bearer token that a client needs for actions. A shared server with none offers no actions. */
  readonly token?: string;
  /** Whether a client needs the token to read too. A site with headers makes the server private, whatever this says. */
  readonly private?: boolean;
}

export interface McpServer {
  readonly url: string;
  /** Whether other machines can reach it. */
  readonly shared: boolean;
  /** Whether it answers only clients that have the token. */
  readonly private: boolean;
  close(): Promise<void>;
}

function checkOptions({ consent, token }: McpServerOptions, shared: boolean, isPrivate: boolean): void {
  if (isPrivate && token === undefined) {
    const message = "The server is private, by --private or because a site has a header, and it has no bearer token.";
    throw new Failure({ code: "no_token", message, hint: TOKEN_HINT });
  }
  if (shared && consent === "browser") {
    const message = "Browser consent is refused off loopback: the page would open here, not where the person is.";
    throw new Failure({ code: "browser_consent_shared", message, hint: "Use --consent auto or --consent token." });
  }
  if (token !== undefined && !/^[!-~]+$/.test(token)) {
    const message = "The bearer token holds a space or a character that a header cannot carry.";
    throw new Failure({ code: "invalid_token", message, hint: TOKEN_HINT });
  }
}

function unauthorized(message: string, challenge: string): Response {
  const response = errorResponse(401, message);
  response.headers.set("www-authenticate", challenge);
  return response;
}

/**
 * Serves the tools of one site or several over HTTP, at /mcp.
 *
 * @example
 * ```js
 * const server = await serveMcp({ dir: "dist" }, { port: 0 });
 * console.log(`Connect an MCP client to ${server.url}`);
 * process.once("SIGINT", () => server.close());
 * ```
 */
export async function serveMcp(location: SiteLocations, options: McpServerOptions): Promise<McpServer> {
  const { host = "127.0.0.1", port, allowedHosts = [], token } = options;
  const shared = !isLoopback(host) || allowedHosts.length > 0;
  // Otherwise the server would lend the user's credential to anyone who can reach it.
  const hasHeaders = [location].flat().some((each) => Object.keys(headersOf(each)).length > 0);
  const isPrivate = options.private === true || hasHeaders;
  checkOptions(options, shared, isPrivate);
  const site = openSiteForClients(location, { ...options, shared });
  // Two handlers, so that a client with no token can neither use nor crowd out the session of one that has it.
  const fullHandler = mcpHttpHandler(site);
  const readOnlyHandler = mcpHttpHandler(readOnly(site));

  const names = [host, ...allowedHosts].map((name) => name.toLowerCase());
  // A shared server also answers to any IP address, since DNS rebinding needs a name.
  const isOwnName = (name: string): boolean =>
    shared ? names.includes(name) || fixedIpOf(name) !== undefined : isLoopback(name);
  const respond = (request: Request): Response | Promise<Response> => {
    const refused = checkHostAndOrigin(request, isOwnName, "Its owner can add a name with --allow-host.");
    if (refused) return refused;
    if (!/^\/mcp\/?$/.test(new URL(request.url).pathname)) return errorResponse(404, "MCP is served at /mcp.");
    if (token === undefined) return (shared ? readOnlyHandler : fullHandler).fetch(request);
    const authorization = request.headers.get("authorization");
    if (authorization === null && isPrivate)
      return unauthorized("This server is private. Send its FOYER_MCP_TOKEN as a bearer token.", "Bearer");
    if (authorization === null) return readOnlyHandler.fetch(request);
    if (holdsToken(authorization, token)) return fullHandler.fetch(request);
    const advice = `Send the server's FOYER_MCP_TOKEN${isPrivate ? "" : ", or none to only read"}.`;
    return unauthorized(`The bearer token is wrong. ${advice}`, 'Bearer error="invalid_token"');
  };

  const server = createServer(getRequestListener(respond, { overrideGlobalObjects: false }));
  server.maxConnections = MAX_CONNECTIONS;
  const close = async (): Promise<void> => {
    server.close();
    await Promise.all([fullHandler.close(), readOnlyHandler.close()]);
    server.closeAllConnections();
    await site.close();
  };
  try {
    return { url: `${await listen(server, host, port, "--http")}/mcp`, shared, private: isPrivate, close };
  } catch (error) {
    await close();
    throw error;
  }
}
