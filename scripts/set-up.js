// Lets `npm start` and `npm test` work on a fresh clone: installs when the lock file is newer than the install, then builds.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  execSync("npm ci --include=dev --ignore-scripts", { stdio: ["ignore", 2, 2] });
}
await import("./build.js");
