import { type Dirent, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { errorCode, Failure, messageOf, type Problem } from "../../core/problem.ts";
import { BuildCache } from "../base/cache.ts";
import { InputLog, type InputState, listFolder } from "./input-log.ts";
import { decodeText, MAX_TEXT_BYTES } from "./text.ts";

export function isWithin(folder: string, path: string): boolean {
  const relativePath = relative(folder, path);
  return relativePath !== ".." && !relativePath.startsWith(`..${sep}`) && !isAbsolute(relativePath);
}

function outsideProject(file: string): Problem {
  return {
    code: "outside_project",
    file,
    message: "This leads out of the project, so it is not read.",
    hint: "Copy what it points to into the project, or remove the link.",
  };
}

export interface WalkRules {
  /** Whether to leave out a file, or a folder with all that is in it. */
  skip(name: string, path: string, isFolder: boolean): boolean;
  onProblem(problem: Problem): void;
}

/**
 * All of a build's reading goes through this class, which refuses anything outside the root and logs what it reads.
 * Paths are relative to the root, and use `/`.
 */
export class ProjectFiles {
  readonly root: string;
  readonly cache: BuildCache;

  readonly #log: InputLog;
  /** The files that `walk` found to be regular files inside the project. They need no check for symbolic links. */
  readonly #plainFiles = new Set<string>();

  constructor(root: string, cache = BuildCache.NONE) {
    this.cache = cache;
    this.#log = new InputLog(cache);
    if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Failure({ code: "no_project", message: `There is no folder at ${root}.`, hint: "Check the path." });
    }
    this.root = realpathSync.native(root);
  }

  absolute(path: string): string {
    return join(this.root, path);
  }

  /** Follows links, and refuses those that leave the project. */
  stat(path: string): Stats | undefined {
    const stats = this.#log.stat(this.absolute(path));
    if (!stats || this.#plainFiles.has(path)) return stats;
    if (!isWithin(this.root, realpathSync.native(this.absolute(path)))) throw new Failure(outsideProject(path));
    return stats;
  }

  /** Returns where an existing path leads, through any symbolic links. It begins with `..` if that is outside. */
  realPath(path: string): string {
    return relative(this.root, realpathSync.native(this.absolute(path))).replaceAll(sep, "/");
  }

  /** Returns the last build's result of `make` if the file is unchanged, and otherwise calls it. */
  memoizeForFile<T>(kind: string, path: string, make: () => T): T {
    if (!this.cache.isEnabled) return make();
    this.stat(path);
    return this.cache.memoize(`${kind} ${path}`, [this.#log.stateOfInput(this.absolute(path))], make);
  }

  bytes(path: string, maxBytes = 2 ** 31 - 1): Buffer {
    const refusal = (message: string, hint: string): Failure =>
      new Failure({ code: "unreadable", file: path, message, hint });
    if ((this.stat(path)?.size ?? 0) > maxBytes) {
      throw refusal(`The file is larger than ${Math.round(maxBytes / 2 ** 20)} MB.`, "Split it, or make it smaller.");
    }
    try {
      return readFileSync(this.absolute(path));
    } catch (error) {
      if (!errorCode(error)) throw error;
      throw refusal(`The file cannot be read (${messageOf(error)}).`, "Check that it exists, and its permissions.");
    }
  }

  text(path: string): string {
    return decodeText(this.bytes(path, MAX_TEXT_BYTES), path);
  }

  exists(path: string): boolean {
    return this.#log.stat(this.absolute(path)) !== undefined;
  }

  isFolder(path: string): boolean {
    return this.#log.stat(this.absolute(path))?.isDirectory() === true;
  }

  /** The names of the folders directly in a folder, without dot folders. */
  folders(folder: string, onProblem: WalkRules["onProblem"]): string[] {
    const names = this.isFolder(folder) ? this.#list(folder, onProblem).map(({ name }) => name) : [];
    return names.filter((name) => !name.startsWith(".") && this.isFolder(`${folder}/${name}`));
  }

  /** The state of every path that the build has looked at so far. */
  get inputs(): InputState[] {
    return this.#log.inputs;
  }

  #list(folder: string, onProblem: WalkRules["onProblem"]): Dirent[] {
    try {
      const entries = listFolder(this.absolute(folder));
      this.#log.listed(this.absolute(folder), entries);
      return entries;
    } catch (error) {
      onProblem({
        code: "unreadable",
        file: folder,
        message: `The folder cannot be read (${messageOf(error)}).`,
        hint: "Check its permissions.",
      });
      return [];
    }
  }

  /** Lists every file below a folder, in name order. A missing folder has no files. */
  walk(folder: string, rules: WalkRules): string[] {
    const found: string[] = [];
    const visit = (path: string, ancestors: readonly string[]): void => {
      const stats = this.#log.stat(this.absolute(path));
      if (!stats) return;
      const real = realpathSync.native(this.absolute(path));
      if (!isWithin(this.root, real)) rules.onProblem(outsideProject(path));
      else if (stats.isFile()) found.push(path);
      else if (stats.isDirectory() && !ancestors.includes(real)) {
        for (const entry of this.#list(path, rules.onProblem)) {
          const child = path ? `${path}/${entry.name}` : entry.name;
          if (rules.skip(entry.name, child, !entry.isFile())) continue;
          if (entry.isFile()) {
            found.push(child);
            this.#plainFiles.add(child);
          } else visit(child, [...ancestors, real]);
        }
      }
    };
    visit(folder, []);
    return found;
  }
}
