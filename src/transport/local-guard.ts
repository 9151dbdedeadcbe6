import { isLoopback } from "../core/addresses.ts";
import { mention } from "../core/text.ts";
import { errorResponse } from "./error-response.ts";

/**
 * Returns a 403 response if the Host header is not one of the server's names, which stops DNS rebinding, or if the
 * request comes from a page of another origin, even another port of this machine.
 */
export function checkHostAndOrigin(
  request: Request,
  isOwnName: (hostname: string) => boolean,
  advice: string,
): Response | undefined {
  const host = request.headers.get("host") ?? new URL(request.url).host;
  const address = /^[\w.:[\]-]+$/.test(host) ? URL.parse(`http://${host}`) : null;
  if (!address || !isOwnName(address.hostname))
    return errorResponse(403, `This server does not answer to the host ${mention(host)}. ${advice}`);
  const origin = request.headers.get("origin");
  if (origin === null || origin === address.origin || origin === new URL(`https://${host}`).origin) return undefined;
  return errorResponse(403, `Pages of other origins, such as ${mention(origin)}, cannot use this server.`);
}

/** The Host and Origin check for a server on loopback. */
export function refuseForeign(request: Request): Response | undefined {
  return checkHostAndOrigin(request, isLoopback, "Use localhost or 127.0.0.1.");
}
