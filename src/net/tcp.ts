import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { type AddressPolicy, AddressRefused, guardedLookup, refusalByName } from "./guard.ts";

/** A connection that passed the policy: by name, after lookup, and on the socket itself. */
export async function connectGuarded(
  host: string,
  port: number,
  policy: AddressPolicy,
  signal: AbortSignal,
): Promise<Socket> {
  const refusal = refusalByName(host, policy);
  if (refusal) throw refusal;
  const socket = connect({ host, port, signal, autoSelectFamily: true, lookup: guardedLookup(policy) });
  await once(socket, "connect");
  const address = socket.remoteAddress ?? "";
  if (policy.allows(address, host)) return socket;
  socket.destroy();
  throw new AddressRefused(host, address);
}
