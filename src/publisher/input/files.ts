import { type Dirent, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { errorCode, Failure, messageOf, type Problem } from "../../core/problem.ts";
import { lineAt } from "../../core/text.ts";
import { BuildMemory } from "../memory.ts";
import { InputLog, listFolder, type Observation } from "./input-log.ts";

const MAX_TEXT_BYTES = 64 * 1024 * 1024;
const utf8 = new TextDecoder("utf-8", { fatal: true });

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

function leavesProject(file: string): Problem {
  return {
    code: "outside_project",
    file,
    message: "This leads out of the project, so it is not read.",
    hint: "Copy what it points to into the project, or remove the link.",
  };
}

export interface WalkRules {
  /** Whether to pass over a file or folder. */
  skip(name: string, path: string, isFolder: boolean): boolean;
  onProblem(problem: Problem): void;
}

/** A build's only way to its sources. Paths are relative and use `/`. It reads nothing outside the root, and logs what it saw. */
export class ProjectFiles {
  readonly root: string;
  readonly memory: BuildMemory;
  /** For a preview, which shows each draft to its author as a noindex page. */
  readonly showsDrafts: boolean;
  readonly #log: InputLog;
  /** Files that a walk met as plain files in a folder of the project, so that no link can lead from them. */
  readonly #plainFiles = new Set<string>();

  constructor(root: string, memory = BuildMemory.NONE, showsDrafts = false) {
    this.showsDrafts = showsDrafts;
    this.memory = memory;
    this.#log = new InputLog(memory);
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
    if (stats && !this.#plainFiles.has(path) && !isWithin(this.root, realpathSync.native(this.absolute(path))))
      throw new Failure(leavesProject(path));
    return stats;
  }

  /** What `make` made of a file in the last build, if the file is unchanged. */
  derive<T>(kind: string, path: string, make: () => T): T {
    if (!this.memory.isKept) return make();
    this.stat(path);
    return this.memory.recall(`${kind} ${path}`, [this.#log.observationOf(this.absolute(path))], make);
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

  /** UTF-8 text, with no byte-order mark and with LF line ends. */
  text(path: string): string {
    const bytes = this.bytes(path, MAX_TEXT_BYTES);
    try {
      if (!bytes.includes(0))
        return bytes.includes(13) ? utf8.decode(bytes).replace(/\r\n?/g, "\n") : utf8.decode(bytes);
    } catch {
      // Told below, with its line.
    }
    const lossy = bytes.toString();
    throw new Failure({
      code: "not_utf8",
      file: path,
      line: lineAt(lossy, lossy.indexOf("\ufffd")),
      message: "The file is not UTF-8 text.",
      hint: "Save it again with the encoding UTF-8.",
    });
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

  /** Everything that has been looked at so far. */
  get observations(): Observation[] {
    return this.#log.observations;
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

  /** Every file below a folder, in name order. A missing folder has none. */
  walk(folder: string, rules: WalkRules): string[] {
    const found: string[] = [];
    const visit = (path: string, ancestors: readonly string[]): void => {
      const stats = this.#log.stat(this.absolute(path));
      if (!stats) return;
      const real = realpathSync.native(this.absolute(path));
      if (!isWithin(this.root, real)) rules.onProblem(leavesProject(path));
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
