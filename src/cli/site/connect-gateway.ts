import { Failure } from "../../core/problem.ts";
import { printMessage, printResult } from "../base/terminal.ts";
import { type ClientName, isWebClient, urlSetupFor, WEB_CLIENTS } from "./clients.ts";

const SERVER_NAME = "foyer-gateway";

/** Prints how to add a gateway's /mcp to a client. The config holds no secret, since the client signs in by itself. */
export function runConnectGateway(address: URL, client: ClientName): void {
  const inConfig = isWebClient(client) ? undefined : urlSetupFor(client, SERVER_NAME, address.href);
  if (!inConfig && address.protocol !== "https:") {
    throw new Failure({
      code: "gateway_error",
      message: `${client} connects from its maker's servers, so it needs a public https:// address.`,
      hint: "Put the gateway behind HTTPS, start it with --public-url, and give that address.",
    });
  }
  // Claude Desktop's config takes no address. It shares the connectors of Claude.ai.
  const steps = inConfig?.message ?? WEB_CLIENTS[isWebClient(client) ? client : "claude-ai"];
  const lines = [
    steps,
    "The client then opens the gateway in your browser, where you sign in and choose what it may run.",
    inConfig && "A client that cannot sign in can send an API key instead, in the header Authorization: Bearer <key>.",
    !address.search &&
      "With hundreds of actions, end the address in ?tools=search to list three tools that find and run them.",
  ];
  printMessage(lines.filter(Boolean).join("\n"));
  printResult(inConfig?.config ?? address.href);
}
