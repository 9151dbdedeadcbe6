import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Toolbox } from "../core/tool.ts";
import { serverFactory } from "./server.ts";

/** Serves both protocol eras on standard input and output, until the input ends and the last call is over. */
export async function serveOnStdio(toolbox: Toolbox, log: (message: string) => void): Promise<void> {
  const calls = new Set<Promise<unknown>>();
  const watched: Toolbox = {
    instructions: toolbox.instructions,
    listTools: () => toolbox.listTools(),
    onToolsChanged: toolbox.onToolsChanged?.bind(toolbox),
    callTool: (name, input, context) => {
      const call = toolbox.callTool(name, input, context).finally(() => calls.delete(call));
      calls.add(call);
      return call;
    },
  };
  serveStdio(serverFactory(watched), { onerror: (error) => log(error.message) });
  await Promise.race([once(process.stdin, "end"), once(process.stdin, "close")]);
  // The caller may close the toolbox next, which must not cut an action's request short.
  await Promise.allSettled(calls);
}
