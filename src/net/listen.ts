import { once } from "node:events";
import { type AddressInfo, isIPv6, type Server } from "node:net";
import { fixedIpOf } from "../core/addresses.ts";
import { errorCode, Failure, messageOf } from "../core/problem.ts";

/** Starts a server listening, and gives its origin. `portFlag` is how the user chooses another port. */
export async function listen(server: Server, host: string, port: number, portFlag = "--port"): Promise<string> {
  const name = isIPv6(host) ? `[${host}]` : host;
  try {
    // A localhost name is not given to the resolver, because a server on loopback is trusted more than others.
    await once(server.listen(port, fixedIpOf(host) ?? host), "listening");
  } catch (error) {
    const hint = ["EADDRINUSE", "EACCES"].includes(errorCode(error) ?? "")
      ? `Give ${portFlag} another port, or 0 for any free one.`
      : "Give --host an address of this machine.";
    throw new Failure({
      code: "cannot_listen",
      message: `Cannot listen on ${name}:${port} (${messageOf(error)}).`,
      hint,
    });
  }
  return `http://${name}:${(server.address() as AddressInfo).port}`;
}
