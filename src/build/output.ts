import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, Failure } from "../core/problem.ts";
import type { OutputFile } from "./site.ts";

/** Marks a folder as made by a build, and so safe to replace. Mira uses the same name. */
export const OUTPUT_MARKER = ".mira-output";

export function writeFiles(folder: string, files: Iterable<OutputFile>): void {
  const made = new Set<string>();
  for (const file of files) {
    const path = join(folder, file.path);
    if (!made.has(dirname(path))) mkdirSync(dirname(path), { recursive: true });
    made.add(dirname(path));
    if ("text" in file) writeFileSync(path, file.text);
    else copyFileSync(file.copyOf, path);
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

/** The working folders, named `<prefix><pid>`, of builds that were killed. */
export function abandonedFolders(parent: string, prefix: string): string[] {
  return readdirSync(parent)
    .filter((name) => name.startsWith(prefix) && /^\d+$/.test(name.slice(prefix.length)))
    .filter((name) => name === `${prefix}${process.pid}` || !isRunning(Number(name.slice(prefix.length))))
    .map((name) => join(parent, name));
}

export function checkReplaceable(out: string): void {
  const stats = statSync(out, { throwIfNoEntry: false });
  if (!stats) return;
  const names = stats.isDirectory() ? readdirSync(out).filter((name) => name !== ".DS_Store") : undefined;
  if (names?.length === 0 || names?.includes(OUTPUT_MARKER)) return;
  throw new Failure({
    code: "foreign_output",
    message: `${out} holds files that no build made, so it is not cleared.`,
    hint: "Choose another folder with --out, or empty this one yourself.",
  });
}

/** Writes the new output beside the old, then swaps them, so that the old stays whole until the new is. */
export function replaceOutput(out: string, files: Iterable<OutputFile>): void {
  const [parent, prefix] = [dirname(out), `.${basename(out)}.foyer-`];
  const moveIfThere = (from: string, to: string): void => {
    if (existsSync(from) && !existsSync(to)) renameSync(from, to);
  };
  // Also undoes a swap that stopped halfway. A .git in the output, as for a gh-pages branch, is not ours to delete.
  const cleanUp = (work: string): void => {
    moveIfThere(join(work, "old"), out);
    moveIfThere(join(work, "old", ".git"), join(out, ".git"));
    removeFolder(work);
  };
  mkdirSync(parent, { recursive: true });
  abandonedFolders(parent, prefix).forEach(cleanUp);
  const work = join(parent, `${prefix}${process.pid}`);
  try {
    writeFiles(join(work, "new"), [{ path: OUTPUT_MARKER, text: "A build replaces this whole folder.\n" }, ...files]);
    checkReplaceable(out);
    moveIfThere(out, join(work, "old"));
    renameSync(join(work, "new"), out);
  } finally {
    cleanUp(work);
  }
}
