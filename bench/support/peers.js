import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PEERS = fileURLToPath(new URL("../peers", import.meta.url));

/** Installs a peer at an exact version, apart from the package's own dependencies, and gives its folder. */
export function installPeer(name, version) {
  const folder = join(PEERS, "node_modules", name);
  if (!existsSync(folder))
    execSync(`npm install --ignore-scripts --save-exact --no-package-lock --prefix "${PEERS}" ${name}@${version}`, {
      stdio: ["ignore", 2, 2],
    });
  return folder;
}

export const requirePeer = createRequire(join(PEERS, "package.json"));
