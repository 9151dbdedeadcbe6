import { spawn } from "node:child_process";
import { errorCode } from "../core/problem.ts";
import { mention } from "../core/text.ts";

function opener(): [program: string, ...args: string[]] {
  if (process.env.BROWSER) return [process.env.BROWSER];
  if (process.platform === "win32") return ["rundll32", "url.dll,FileProtocolHandler"];
  return [process.platform === "darwin" ? "open" : "xdg-open"];
}

/** Opens a URL without waiting for the browser to exit. The reason given to `onFailure` never holds the secret URL. */
export function openBrowser(url: string, onFailure: (reason: string) => void): void {
  const [program, ...args] = opener();
  const cannotStart = (error: unknown): void => onFailure(`${mention(program)} did not start: ${errorCode(error)}`);
  try {
    // The browser's output is discarded, because it could hold the URL and the agent's client reads our output.
    spawn(program, [...args, url], { stdio: "ignore", detached: true })
      .on("error", cannotStart)
      .on("exit", (code, signal) => {
        if (code !== 0) onFailure(`${mention(program)} ended with ${code ?? signal}`);
      })
      .unref();
  } catch (error) {
    cannotStart(error);
  }
}
