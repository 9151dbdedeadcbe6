import ipaddr from "ipaddr.js";
import { fixedIpOf, isPublicIp } from "../../core/addresses.ts";
import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { type AddressPolicy, refusalByName } from "../../net/guard.ts";
import { badField } from "./errors.ts";

export const ALLOW_PRIVATE_HINT = "To allow it, start the gateway with --allow-private <host or CIDR>.";

function hostKey(host: string): string {
  return host.toLowerCase().replace(/^\[|\]$|\.$/g, "");
}

/** Public addresses, and the private hosts and ranges that the operator named. */
export function endpointPolicy(allowed: readonly string[]): AddressPolicy {
  const hosts = new Set<string>();
  const ranges: ReturnType<typeof ipaddr.parseCIDR>[] = [];
  for (const entry of allowed.map(hostKey)) {
    const range = ipaddr.isValid(entry) ? `${entry}/${entry.includes(":") ? 128 : 32}` : entry;
    if (ipaddr.isValidCIDR(range)) ranges.push(ipaddr.parseCIDR(range));
    else if (/^[a-z\d_][\w.-]*$/.test(entry)) hosts.add(entry);
    else {
      const hint = "Give a name, an address or a range with no scheme or port, such as billing.internal or 10.0.0.0/8.";
      throw new Failure({
        code: "invalid_allow_private",
        message: `--allow-private cannot take ${mention(entry)}.`,
        hint,
      });
    }
  }
  const inRange = (address: string | undefined): boolean => {
    const ip = address && ipaddr.isValid(address) ? ipaddr.process(address) : undefined;
    return ranges.some((range) => ip?.kind() === range[0].kind() && ip.match(range));
  };
  // localhost also resolves to ::1, which an operator who allowed 127.0.0.1 means too.
  return {
    allows: (address, host) =>
      inRange(address) ||
      hosts.has(hostKey(host)) ||
      isPublicIp(address) ||
      (address === "::1" && inRange(fixedIpOf(host))),
  };
}

/** Refuses an address that is malformed or plainly private. Where a name leads is checked on each connection. */
export function checkEndpoint(field: string, address: string, policy: AddressPolicy): void {
  // The address is not quoted, since it may hold a token.
  if (!/^https?:\/\/[^\s\\]+$/i.test(address) || !URL.canParse(address))
    throw badField(field, "must be an http:// or https:// address, with no space or backslash.");
  const url = new URL(address);
  if (url.username || url.password) throw badField(field, "must hold no user name or password.");
  checkHost(field, url.hostname, policy);
}

export function checkHost(field: string, host: string, policy: AddressPolicy): void {
  const refusal = refusalByName(host, policy);
  if (refusal) throw badField(field, `is refused: ${refusal.message}. ${ALLOW_PRIVATE_HINT}`);
}
