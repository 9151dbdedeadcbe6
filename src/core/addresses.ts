import ipaddr from "ipaddr.js";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");

export function isPublicIp(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const ip = ipaddr.process(address);
  if (ip.kind() === "ipv4") return ip.range() === "unicast";
  if (ip.match(NAT64)) return ipaddr.fromByteArray(ip.toByteArray().slice(12)).range() === "unicast";
  // ipaddr.js counts ::127.0.0.1 as unicast, so the address must also be in the global range.
  return ip.range() === "unicast" && ip.match(GLOBAL_IPV6);
}

/** Returns a host's IP address if that needs no DNS lookup, as for an IP literal or a localhost name. */
export function fixedIpOf(hostname: string): string | undefined {
  const host = hostname.replace(/^\[|\]$/g, "");
  if (/(?:^|\.)localhost\.?$/i.test(host)) return "127.0.0.1";
  return ipaddr.isValid(host) ? host : undefined;
}

/** Whether a URL is on this machine or a private network, as far as its text tells. */
export function isLocalAddress(url: string): boolean {
  const ip = fixedIpOf(new URL(url).hostname);
  return ip !== undefined && !isPublicIp(ip);
}

/** Whether a host is this machine's loopback interface, as far as its text tells. */
export function isLoopback(hostname: string): boolean {
  const ip = fixedIpOf(hostname);
  return ip !== undefined && ipaddr.process(ip).range() === "loopback";
}
