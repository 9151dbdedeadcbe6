import { createHash } from "node:crypto";
import { type Dirent, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { compareText } from "../../core/json.ts";
import type { BuildCache } from "../base/cache.ts";

/** How one path looked to a build. */
export interface InputState {
  readonly path: string;
  readonly state: string;
  /** The names in a folder that was listed. */
  names?: string;
  /** Set for a file that was saved so recently that another save could get the same timestamp. */
  hash?: string;
}

/** The coarsest file systems keep times to two seconds. */
const TIMESTAMP_RESOLUTION_MS = 2000;
const MAX_HASHED_BYTES = 4 * 1024 * 1024;

export function listFolder(path: string): Dirent[] {
  return readdirSync(path, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
}

function statIfThere(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // This happens for a path that leads through a file, or a link to itself.
    return undefined;
  }
}

function stateOf(stats: Stats | undefined): string {
  if (!stats) return "absent";
  return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "folder";
}

/** Ignores dot files, which come and go without changing a page, except in public/, where they are published. */
function namesOf(folder: string, entries: readonly Dirent[]): string {
  const hasDotFiles = /[\\/]public(?:[\\/]\.well-known)?$/.test(folder);
  return entries.flatMap(({ name }) => (name.startsWith(".") && !hasDotFiles ? [] : [name])).join("/");
}

function hashOf(path: string): string {
  try {
    return createHash("sha1").update(readFileSync(path)).digest("base64");
  } catch {
    return "unreadable";
  }
}

/** Everything that a build looked at, so that a later check can tell whether its result still holds. */
export class InputLog {
  readonly #seen = new Map<string, InputState>();

  readonly #cache: BuildCache;

  constructor(cache: BuildCache) {
    this.#cache = cache;
  }

  /** For an unchanged file this is the same object as in the last build, so it can be an input of the cache. */
  stateOfInput(path: string): InputState | undefined {
    return this.#seen.get(path);
  }

  get inputs(): InputState[] {
    return [...this.#seen.values()];
  }

  /** Logs only the first state seen of each path, so that a save during the build counts as a change. */
  stat(path: string): Stats | undefined {
    const stats = statIfThere(path);
    if (!this.#cache.isEnabled || this.#seen.has(path)) return stats;
    const state = stateOf(stats);
    const observe = (): InputState => {
      const recent =
        stats?.isFile() && stats.size <= MAX_HASHED_BYTES && Date.now() - stats.ctimeMs < TIMESTAMP_RESOLUTION_MS;
      return { path, state, hash: recent ? hashOf(path) : undefined };
    };
    const isValid = (seen: InputState): boolean => seen.hash === undefined || isUnchanged(seen);
    this.#seen.set(path, stats?.isFile() ? this.#cache.memoize(`file ${path}`, [state], observe, isValid) : observe());
    return stats;
  }

  listed(path: string, entries: readonly Dirent[]): void {
    const seen = this.#seen.get(path);
    if (seen) seen.names ??= namesOf(path, entries);
  }
}

export function isUnchanged(input: InputState): boolean {
  const { path, state, names, hash } = input;
  const stats = statIfThere(path);
  if (stateOf(stats) !== state) return false;
  if (names !== undefined) return namesOf(path, listFolder(path)) === names;
  if (hash === undefined) return true;
  const settled = Date.now() - (stats?.ctimeMs ?? 0) > TIMESTAMP_RESOLUTION_MS;
  if (hashOf(path) !== hash) return false;
  if (settled) input.hash = undefined;
  return true;
}
