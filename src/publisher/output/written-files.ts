import { createHash } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { isList, isObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { isSitePath } from "../../format/paths.ts";
import { isWithin } from "../input/files.ts";
import { writeFailure } from "./write.ts";

/** This file lists each file that the last run wrote, with a hash of its content. */
const RECORD_PATH = "/_mira/written.json";

export interface TextFile {
  readonly path: string;
  readonly text: string;
}

function hashOf(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

/** The files that Foyer wrote into someone else's folder. A file that has been edited since counts as theirs. */
export class WrittenFiles {
  readonly #root: string;
  readonly #recorded: ReadonlyMap<string, readonly unknown[]>;

  constructor(root: string) {
    this.#root = root;
    let record: unknown = {};
    try {
      if (!this.#staysInside(RECORD_PATH)) throw new Error("it leads out of the folder");
      if (existsSync(join(root, RECORD_PATH))) record = JSON.parse(readFileSync(join(root, RECORD_PATH), "utf8"));
    } catch {
      throw new Failure({
        code: "damaged_record",
        file: RECORD_PATH.slice(1),
        message: "This cannot be read.",
        hint: "Build the site again into an empty folder.",
      });
    }
    this.#recorded = new Map(
      Object.entries(isObject(record) ? record : {}).flatMap(([path, hashes]) =>
        isSitePath(path) && isList(hashes) ? [[path, hashes]] : [],
      ),
    );
  }

  /** Whether the path holds something that Foyer did not write. A file whose content is `text` does not count. */
  isForeign(path: string, text?: string): boolean {
    if (!this.#staysInside(path)) return true;
    const stats = lstatSync(join(this.#root, path), { throwIfNoEntry: false });
    if (!stats?.isFile()) return stats !== undefined;
    const hash = hashOf(readFileSync(join(this.#root, path)));
    return !this.#recorded.get(path)?.includes(hash) && (text === undefined || hash !== hashOf(text));
  }

  /** Whether the last run wrote this file, and nobody has changed it since. */
  has(path: string): boolean {
    return this.#recorded.has(path) && !this.isForeign(path);
  }

  /** Writes these files, and removes the others that the last run wrote. */
  replaceWith(files: readonly TextFile[]): void {
    const next = new Map(files.map(({ path, text }) => [path, [hashOf(text)]]));
    // Old and new hashes are both recorded first, so a run that is killed halfway still knows its files.
    const both = [...new Set([...this.#recorded.keys(), ...next.keys()])].map((path) => [
      path,
      [...(this.#recorded.get(path) ?? []), ...(next.get(path) ?? [])],
    ]);
    this.#write(RECORD_PATH, JSON.stringify(Object.fromEntries(both)));
    for (const path of this.#recorded.keys())
      if (!next.has(path) && !this.isForeign(path)) rmSync(join(this.#root, path), { force: true });
    for (const { path, text } of files) this.#write(path, text);
    this.#write(RECORD_PATH, JSON.stringify(Object.fromEntries(next)));
  }

  /** Whether the folders of a path are, or can be made, inside the site. */
  #staysInside(path: string): boolean {
    let folder = dirname(join(this.#root, path));
    while (!existsSync(folder)) folder = dirname(folder);
    return statSync(folder).isDirectory() && isWithin(this.#root, realpathSync.native(folder));
  }

  #write(path: string, text: string): void {
    const target = join(this.#root, path);
    const partial = join(dirname(target), ".foyer-partial");
    try {
      mkdirSync(dirname(target), { recursive: true });
      rmSync(partial, { force: true });
      writeFileSync(partial, text, { flag: "wx" });
      renameSync(partial, target);
    } catch (error) {
      rmSync(partial, { force: true });
      throw writeFailure(error, this.#root);
    }
  }
}
