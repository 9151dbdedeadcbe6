import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";
import { Failure } from "../../../core/problem.ts";
import { mention } from "../../../core/text.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

function rangeOf(entry: string): [Address, number] {
  const addressBits = entry.includes(":") ? 128 : 32;
  const range = entry.includes("/") ? entry : `${entry}/${addressBits}`;
  if (/[.:]/.test(entry) && ipaddr.isValidCIDR(range)) return ipaddr.parseCIDR(range);
  throw new Failure({
    code: "invalid_trust_proxy",
    message: `--trust-proxy cannot take ${mention(entry)}.`,
    hint: "Give an address or a range, such as 127.0.0.1 or 10.0.0.0/8.",
  });
}

/** Reads one entry of X-Forwarded-For, to which some proxies add the client's port. */
function addressIn(text: string): Address | undefined {
  const bare = text.trim().replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined;
}

/** Tells clients that have no key apart, for their rate limits. */
export class ClientAddresses {
  readonly #proxies: readonly [Address, number][];

  constructor(trustedProxies: readonly string[]) {
    this.#proxies = trustedProxies.map(rangeOf);
  }

  of({ socket, headers }: IncomingMessage): string {
    const hops = String(headers["x-forwarded-for"] ?? "").split(",");
    let client = addressIn(socket.remoteAddress ?? "");
    // The header is read from the right, since a client can write anything to the left of what our proxies added.
    while (client && this.#isProxy(client) && hops.length > 0) {
      const hop = addressIn(hops.pop() ?? "");
      if (!hop) break;
      client = hop;
    }
    // One IPv6 customer holds a whole /64.
    return client?.toByteArray().slice(0, 8).join(".") ?? "";
  }

  #isProxy(address: Address): boolean {
    return this.#proxies.some((range) => range[0].kind() === address.kind() && address.match(range));
  }
}
