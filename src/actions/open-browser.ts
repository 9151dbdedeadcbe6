import { spawn } from "node:child_process";
import { errorCode } from "../core/problem.ts";
import { mention } from "../core/text.ts";

function opener(): [program: string, ...args: string[]] {
  if (process.env.BROWSER) return [process.env.BROWSER];
  if (process.platform === "win32") return ["rundll32", "url.dll,FileProtocolHandler"];
  return [process.platform === "darwin" ? "open" : "xdg-open"];
}

/** A browser may run for hours, so only failure is reported. The reason never holds the address. */
export function openBrowser(url: string, onFailure: (reason: string) => void): void {
  const [program, ...args] = opener();
  const cannotStart = (error: unknown): void => onFailure(`${mention(program)} did not start: ${errorCode(error)}`);
  try {
    // Its output could hold the address, and ours is read by the agent's client.
    spawn(program, [...args, url], { stdio: "ignore", detached: true })
      .on("error", cannotStart)
      .on("exit", (code, signal) => code !== 0 && onFailure(`${mention(program)} ended with ${code ?? signal}`))
      .unref();
  } catch (error) {
    cannotStart(error);
  }
}
