import type { Socket } from "node:net";
import { Agent, buildConnector, type Dispatcher } from "undici";
import type { AddressPolicy } from "./guard.ts";
import { connectGuarded } from "./tcp.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_PROBE_MS = 60_000;

async function openSocket(host: string, port: number, policy: AddressPolicy): Promise<Socket> {
  // `AbortSignal.timeout` cannot be cleared, so it would close the socket later, while it is in use.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), CONNECT_TIMEOUT_MS);
  try {
    const socket = await connectGuarded(host, port, policy, deadline.signal);
    return socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_PROBE_MS);
  } catch (error) {
    if (deadline.signal.aborted) throw new Error(`no connection within ${CONNECT_TIMEOUT_MS / 1000} seconds`);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** Makes a connection pool in which the policy checks every connection. */
export function guardedPool(policy: AddressPolicy, connectionsPerHost?: number, maxIdleMs?: number): Dispatcher {
  const startTls = buildConnector({});
  return new Agent({
    connections: connectionsPerHost,
    keepAliveTimeout: maxIdleMs,
    keepAliveMaxTimeout: maxIdleMs,
    // Each request has one deadline of its own.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (options, done) => {
      const isSecure = options.protocol === "https:";
      const port = Number(options.port || (isSecure ? 443 : 80));
      openSocket(options.hostname, port, policy).then(
        (socket) => (isSecure ? startTls({ ...options, httpSocket: socket }, done) : done(null, socket)),
        (error) => done(error, null),
      );
    },
  });
}
