import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { FOYER } from "./command.ts";
import { apiOf } from "./gateway.ts";

/** Starts `foyer dev`, and gives the addresses that it prints. */
export async function startDev(root, port = "0") {
  const child = spawn(process.execPath, [FOYER, "dev", "--port", port], { cwd: root });
  const exited = once(child, "close");
  const stop = () => child.kill() && exited;
  onTestFinished(stop);
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const [printed] = await Promise.race([
    once(child.stdout, "data"),
    exited.then(() => Promise.reject(new Error(stderr))),
  ]);
  const [site, inbox, mcp, gatewayUrl] = String(printed).match(/http:[^\s,]+/g);
  const gateway = apiOf(gatewayUrl, readFileSync(/key in (.*)/.exec(printed)[1], "utf8"));
  return { site, inbox, mcp, gateway, stop, stderr: () => stderr };
}
