import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { packageFile } from "../../core/package-file.ts";
import { Failure } from "../../core/problem.ts";
import { CONFIG_FILE } from "../../format/paths.ts";
import { printMessage } from "../base/terminal.ts";

/** `corner-workshop` reads "Corner Workshop". */
function titleOf(name: string): string {
  return name
    .replace(/[-_]+/g, " ")
    .replace(/(?<=^|\s)\p{Ll}/gu, (letter) => letter.toUpperCase())
    .trim();
}

function isMissingOrEmpty(folder: string): boolean {
  if (!existsSync(folder)) return true;
  if (!statSync(folder).isDirectory()) return false;
  return readdirSync(folder).every((name) => name === ".git" || name === ".DS_Store");
}

export function runNew(folder: string): void {
  const root = resolve(folder);
  if (!isMissingOrEmpty(root))
    throw new Failure({ code: "not_empty", message: `${root} is not an empty folder.`, hint: "Name a new folder." });
  cpSync(packageFile("starter"), root, { recursive: true });
  const config = readFileSync(join(root, CONFIG_FILE), "utf8");
  writeFileSync(
    join(root, CONFIG_FILE),
    config
      .replace('"My Workshop"', () => JSON.stringify(titleOf(basename(root))))
      .replace('"UTC"', JSON.stringify(new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC")),
  );
  // The starter cannot hold this file, because npm leaves .gitignore out of a package.
  writeFileSync(join(root, ".gitignore"), "dist/\n.mira/\n.foyer/\nsmtp.json\n");
  printMessage(`Made a site in ${root}. To see it, go there and run:\n\n  foyer dev`);
}
