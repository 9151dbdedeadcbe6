import { isLoopback } from "../core/addresses.ts";
import { mention } from "../core/text.ts";
import { refusal } from "./refusal.ts";

/**
 * Refuses a request under a name that is not the server's own, which is how DNS rebinding arrives, and one from a page
 * of any other origin, even another port of this machine.
 */
export function refuseStrangers(
  request: Request,
  isOwnName: (hostname: string) => boolean,
  advice: string,
): Response | undefined {
  const host = request.headers.get("host") ?? new URL(request.url).host;
  const address = /^[\w.:[\]-]+$/.test(host) ? URL.parse(`http://${host}`) : null;
  if (!address || !isOwnName(address.hostname))
    return refusal(403, `This server does not answer to the host ${mention(host)}. ${advice}`);
  const origin = request.headers.get("origin");
  if (origin === null || origin === address.origin || origin === new URL(`https://${host}`).origin) return undefined;
  return refusal(403, `Pages of other origins, such as ${mention(origin)}, cannot use this server.`);
}

/** The Host and Origin check for a server on loopback. */
export function refuseForeign(request: Request): Response | undefined {
  return refuseStrangers(request, isLoopback, "Use localhost or 127.0.0.1.");
}
