import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { installPeer } from "../support/peers.js";

export const FOYER = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Wall seconds and peak MiB of a command. It needs GNU time. */
export function measured(command, args, scratch) {
  const record = `${scratch}/time`;
  const started = performance.now();
  const { status, stderr, error } = spawnSync("time", ["-f", "%M", "-o", record, command, ...args], {
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`${command} failed under GNU time: ${error ?? stderr.toString().slice(-2000)}`);
  return { seconds, mebibytes: Number(readFileSync(record, "utf8")) / 1024 };
}

export function coldBuild(root, out, scratch) {
  rmSync(out, { recursive: true, force: true });
  return measured(process.execPath, [FOYER, "build", "--root", root, "--out", out], scratch);
}

/** Runs Pagefind's own binary, so that no launcher's time counts against it. */
export function pagefind(site, scratch) {
  installPeer("pagefind", "1.6.0");
  const binary = join(installPeer(`@pagefind/${process.platform}-${process.arch}`, "1.6.0"), "bin/pagefind_extended");
  return measured(binary, ["--site", site], scratch);
}

/** Starts a server, and connects the official client to it. */
export async function connect(script, ...args) {
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [script, ...args], stderr: "ignore" }),
  );
  const search = async (query, limit) => {
    const { content, isError } = await client.callTool({ name: "search", arguments: { query, limit } });
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  };
  return { client, search };
}

export async function millisecondsOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
