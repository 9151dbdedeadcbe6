// Installs the package outside the checkout, from a tarball and from a git URL, and uses each as a new user would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", 2] });

async function tryInstall(folder, source) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{"private":true}');
  run(folder, "npm", "install", "--prefer-offline", source);
  cpSync("examples/bistro", join(folder, "site"), { recursive: true, filter: (path) => !path.endsWith("dist") });
  run(folder, join(folder, "node_modules/.bin/foyer"), "build", "--root", "site", "--strict");
  assert(existsSync(join(folder, "site/dist/llms.txt")));
  assert(existsSync(join(folder, "node_modules/foyerkit/dist/config.schema.json")));
  run(folder, process.execPath, "--input-type=module", "--eval", 'import { build, openSite } from "foyerkit";');

  const entries = ["client", "handler", "worker", "receiver"].map((name) => `import "foyerkit/${name}";`).join("");
  run(folder, process.execPath, "--input-type=module", "--eval", entries);
  const gateway = spawn(join(folder, "node_modules/.bin/foyer"), ["serve", "--port", "0"], {
    cwd: folder,
    stdio: ["ignore", "pipe", "ignore"],
  });
  let url;
  for await (const line of createInterface(gateway.stdout)) {
    url = /Listening on (\S+),/.exec(line)?.[1];
    if (url) break;
  }
  const { status } = await fetch(`${url}/docs/swagger-ui.css`, { method: "HEAD" }).finally(() => gateway.kill());
  assert.equal(status, 200);

  const client = new Client({ name: "install-check", version: "1.0.0" });
  const command = join(folder, "node_modules/.bin/mira");
  await client.connect(new StdioClientTransport({ command, args: ["mcp", "--dir", "site/dist"], cwd: folder }));
  try {
    const { content } = await client.callTool({ name: "search", arguments: { query: "dogs" } });
    assert.equal(JSON.parse(content[0].text)[0].url, "/visit/");
  } finally {
    await client.close();
  }
  console.log(
    `Installed from ${source.startsWith("git+") ? "a git URL" : "a tarball"}: build, MCP and the gateway work.`,
  );
}

const scratch = mkdtempSync(join(tmpdir(), "foyer-install-"));
try {
  const tarball = run(".", "npm", "pack", "--silent", "--pack-destination", scratch).trim();
  await tryInstall(join(scratch, "from-tarball"), join(scratch, tarball));
  await tryInstall(join(scratch, "from-git"), `git+${pathToFileURL(resolve("."))}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
