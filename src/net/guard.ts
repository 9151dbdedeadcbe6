import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { fixedIpOf, isPublicIp } from "../core/addresses.ts";

/** Which addresses a client may connect to. */
export interface AddressPolicy {
  /** `host` is the name that was asked for, or the address itself. */
  allows(address: string, host: string): boolean;
  /** Stands in for the system's resolver. */
  resolve?(host: string): Promise<LookupAddress[]>;
}

export class AddressRefused extends Error {
  override readonly name = "AddressRefused";

  constructor(host: string, address: string) {
    super(`${host === address ? host : `${host} leads to ${address}, which`} is a local or private address`);
  }
}

export const ANY_ADDRESS: AddressPolicy = { allows: () => true };
export const PUBLIC_ADDRESSES: AddressPolicy = { allows: isPublicIp };

/** Refuses an IP literal or a localhost name that the policy does not allow. It makes no DNS lookup. */
export function refusalByName(hostname: string, policy: AddressPolicy): AddressRefused | undefined {
  const address = fixedIpOf(hostname);
  return address && !policy.allows(address, hostname) ? new AddressRefused(hostname, hostname) : undefined;
}

/** Resolves a name, and throws if the policy refuses any of its addresses, since a connection may use any of them. */
export async function allowedAddresses(host: string, policy: AddressPolicy): Promise<LookupAddress[]> {
  const addresses = await (policy.resolve?.(host) ?? lookup(host, { all: true }));
  const refused = addresses.find(({ address }) => !policy.allows(address, host));
  if (refused) throw new AddressRefused(host, refused.address);
  return addresses;
}
