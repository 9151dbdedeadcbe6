import { connect, isIP, type Socket } from "node:net";
import { type AddressPolicy, AddressRefused, allowedAddresses, refusalByName } from "./guard.ts";

/** How long one address is tried alone before the next joins it, as RFC 8305 advises. */
const HEAD_START_MS = 250;

/**
 * Opens a TCP connection. The policy checks the name, the resolved addresses and the connected socket. `signal` closes
 * it.
 */
export async function connectGuarded(
  host: string,
  port: number,
  policy: AddressPolicy,
  signal: AbortSignal,
): Promise<Socket> {
  const refusal = refusalByName(host, policy);
  if (refusal) throw refusal;
  const addresses = isIP(host) ? [host] : (await allowedAddresses(host, policy)).map(({ address }) => address);
  signal.throwIfAborted();
  const socket = await connectToFirst(alternateFamilies(addresses), port, signal);
  const address = socket.remoteAddress ?? "";
  if (policy.allows(address, host)) return socket;
  socket.destroy();
  throw new AddressRefused(host, address);
}

/** Alternates IPv4 and IPv6 addresses, so that a family that does not work here delays the connection only once. */
function alternateFamilies(addresses: readonly string[]): string[] {
  const preferredFamily = isIP(addresses[0] ?? "");
  const preferred = addresses.filter((address) => isIP(address) === preferredFamily);
  const others = addresses.filter((address) => isIP(address) !== preferredFamily);
  return preferred.flatMap((address) => [address, ...others.splice(0, 1)]).concat(others);
}

/**
 * Races the addresses, and closes the losers. Node's own `autoSelectFamily` abandons an attempt when it starts the
 * next, so it never reaches a distant host whose other family does not work.
 */
function connectToFirst(addresses: readonly string[], port: number, signal: AbortSignal): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const untried = [...addresses];
    const attempts = new Set<Socket>();
    const errors: Error[] = [];
    let headStart: NodeJS.Timeout | undefined;

    function tryNext(): void {
      clearTimeout(headStart);
      const host = signal.aborted ? undefined : untried.shift();
      if (host === undefined) {
        if (attempts.size === 0) reject(errors.length === 1 ? errors[0] : new AggregateError(errors));
        return;
      }
      const socket = connect({ host, port, signal });
      attempts.add(socket);
      headStart = setTimeout(tryNext, HEAD_START_MS);
      const onError = (error: Error): void => {
        attempts.delete(socket);
        errors.push(error);
        tryNext();
      };
      socket.once("error", onError).once("connect", () => {
        clearTimeout(headStart);
        attempts.delete(socket);
        for (const loser of attempts) loser.destroy();
        resolve(socket.off("error", onError));
      });
    }

    tryNext();
  });
}
