import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";

/** util-linux's `script` gives a command a real terminal. */
export const HAS_TERMINAL =
  spawnSync("script", ["--version"], { encoding: "utf8" }).stdout?.includes("util-linux") === true;

/** Runs a command at a terminal, and types `reply` at its question. If it then runs on, Ctrl+C stops it. */
export async function atTerminal(args, reply) {
  const line = args.map((arg) => `'${arg.replaceAll("'", "'\\''")}'`).join(" ");
  const child = spawn("script", ["--quiet", "--return", "--command", line, "/dev/null"]);
  let screen = "";
  child.stdout.on("data", (chunk) => {
    const wasAsked = screen.includes("[y/N]");
    screen += chunk;
    if (screen.endsWith("Ctrl+C stops them.\r\n")) child.stdin.write("\x03");
    if (!wasAsked && screen.includes("[y/N]")) child.stdin.write(`${reply}\n`);
  });
  const [code] = await once(child, "close");
  return { code, screen };
}
