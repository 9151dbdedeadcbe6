import { resolve } from "node:path";
import { startDevServer } from "../../app/dev/dev-server.ts";
import type { Preview } from "../../publisher/incremental/preview.ts";
import { printMessage, printProblems, printResult, printWarnings } from "../base/terminal.ts";

export async function runDev({ root, port }: { root: string; port: number }): Promise<void> {
  let lastPrinted = JSON.stringify([[], []]);
  const onBuilt = ({ errors, warnings }: Preview): void => {
    const problems = JSON.stringify([errors, warnings]);
    if (problems === lastPrinted) return;
    lastPrinted = problems;
    printWarnings(warnings);
    printProblems("error", errors);
    if (errors.length + warnings.length === 0) printMessage("No problems now.");
  };
  const server = await startDevServer({
    root: resolve(root),
    port,
    onBuilt,
    onError: (text) => printMessage(`error: ${text}`),
  });
  printResult(
    [
      `Site:     ${server.siteUrl}`,
      `Inbox:    ${server.consoleUrl}`,
      `MCP:      ${server.mcpUrl}`,
      `Gateway:  ${server.gateway.url}, with its key in ${server.gateway.keyFile}`,
    ].join("\n"),
  );
  printMessage("Pages reload as you save. Ctrl+C stops.");
  await new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
  await server.stop();
}
