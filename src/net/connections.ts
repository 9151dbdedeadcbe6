import { Agent, buildConnector, type Dispatcher } from "undici";
import { type AddressPolicy, AddressRefused, guardedLookup, refusalByName } from "./guard.ts";

/** A pool whose every connection passed the policy: by name, after lookup, and on the socket itself. */
export function guardedPool(policy: AddressPolicy, connectionsPerHost?: number): Dispatcher {
  const connect = buildConnector({
    autoSelectFamily: true,
    lookup: guardedLookup(policy),
  });
  return new Agent({
    connections: connectionsPerHost,
    // Each request has one deadline of its own.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (options, done) => {
      // An address literal skips the lookup.
      const refusal = refusalByName(options.hostname, policy);
      if (refusal) return queueMicrotask(() => done(refusal, null));
      connect(options, (error, socket) => {
        if (error) return done(error, null);
        const address = socket.remoteAddress ?? "";
        if (policy.allows(address, options.hostname)) return done(null, socket);
        socket.destroy();
        done(new AddressRefused(options.hostname, address), null);
      });
    },
  });
}
