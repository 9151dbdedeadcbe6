import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { errorCode, Failure } from "../../core/problem.ts";
import type { Output } from "../site/output-file.ts";
import { FolderWriter } from "./writer.ts";

/** Marks a folder as made by a build, and so safe to replace. Mira uses the same name. */
export const OUTPUT_MARKER = ".mira-output";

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

/** A name that no other build has, in this process or another. */
export function workFolder(parent: string, prefix: string): string {
  return join(parent, `${prefix}${process.pid}-${randomBytes(4).toString("hex")}`);
}

/** The working folders of builds that were killed. */
export function abandonedFolders(parent: string, prefix: string): string[] {
  return readdirSync(parent)
    .filter((name) => {
      const pid = name.startsWith(prefix) && /^(\d+)-[\da-f]{8}$/.exec(name.slice(prefix.length))?.[1];
      return pid && !isRunning(Number(pid));
    })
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

/** On Windows a scanner or an indexer often holds a new file open for a moment, and a rename then fails. */
async function renameWithRetries(from: string, to: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return renameSync(from, to);
    } catch (error) {
      if (attempt === 10 || !["EPERM", "EBUSY"].includes(errorCode(error) ?? "")) throw error;
      await setTimeout(attempt * 50);
    }
  }
}

/** Writes the new output beside the old, then swaps them, so that the old stays whole until the new is. */
export async function replaceOutput<T>(out: string, produce: (output: Output) => Promise<T>): Promise<T> {
  const parent = dirname(out);
  const prefix = `.${basename(out)}.foyer-`;
  const moveIfThere = (from: string, to: string): void => {
    if (existsSync(from) && !existsSync(to)) renameSync(from, to);
  };
  // This also undoes a swap that stopped halfway, and keeps a .git in the output, such as a gh-pages branch has.
  const cleanUp = (work: string): void => {
    moveIfThere(join(work, "old"), out);
    moveIfThere(join(work, "old", ".git"), join(out, ".git"));
    try {
      removeFolder(work);
    } catch {
      // The output is in place, and the next build tries this again.
    }
  };
  mkdirSync(parent, { recursive: true });
  abandonedFolders(parent, prefix).forEach(cleanUp);
  const work = workFolder(parent, prefix);
  const writer = new FolderWriter(join(work, "new"));
  try {
    writer.add({ path: OUTPUT_MARKER, text: "A build replaces this whole folder.\n" });
    const result = await produce(writer.add);
    await writer.finish();
    checkReplaceable(out);
    if (existsSync(out)) await renameWithRetries(out, join(work, "old"));
    await renameWithRetries(join(work, "new"), out);
    return result;
  } finally {
    await writer.abandon();
    cleanUp(work);
  }
}
