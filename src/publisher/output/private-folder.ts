import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../core/problem.ts";
import { isWithin } from "../input/files.ts";

/** Makes a folder under a project's .mira/ that git ignores. `root` must be a real path. */
export function privateFolder(root: string, name: string): string {
  const home = join(root, ".mira", name);
  if ([join(root, ".mira"), home].some((path) => existsSync(path) && !isWithin(root, realpathSync.native(path)))) {
    throw new Failure({
      code: "outside_project",
      file: ".mira",
      message: "This leads out of the project.",
      hint: "Remove the link.",
    });
  }
  mkdirSync(home, { recursive: true });
  if (!existsSync(join(home, ".gitignore"))) writeFileSync(join(home, ".gitignore"), "*\n", { flag: "a" });
  return home;
}
