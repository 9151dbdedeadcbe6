import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Toolbox } from "../core/tool.ts";
import { serverFactory } from "./server.ts";

/** Serves both protocol eras on standard input and output, until the input ends. */
export async function serveOnStdio(toolbox: Toolbox, log: (message: string) => void): Promise<void> {
  serveStdio(serverFactory(toolbox), { onerror: (error) => log(error.message) });
  await Promise.race([once(process.stdin, "end"), once(process.stdin, "close")]);
}
