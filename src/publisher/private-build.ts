import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeProblem } from "../core/problem.ts";
import { VERSION } from "../core/version.ts";
import { ProjectFiles } from "./input/files.ts";
import { type Observation, stillHolds } from "./input/input-log.ts";
import { BuildMemory } from "./memory.ts";
import { abandonedFolders, removeFolder, workFolder } from "./output/folder.ts";
import { privateFolder } from "./output/private-folder.ts";
import { type Write, writeFailure, writerInto } from "./output/write.ts";
import { joined, type Output } from "./site.ts";

/** A finished build of a project's agent files. It never changes, so that several servers can share it. */
export interface PrivateBuild {
  readonly folder: string;
  /** Each file that was left out, with the reason. */
  readonly leftOut: readonly { readonly file: string; readonly reason: string }[];
}

interface BuildRecord extends Pick<PrivateBuild, "leftOut"> {
  readonly version: string;
  readonly root: string;
  readonly inputs: readonly Observation[];
}

interface Finished {
  readonly folder: string;
  readonly record: BuildRecord;
}

const RECORD_FILE = "build.json";
const WORK_PREFIX = ".work-";

/** Keeps a build of a project under .mira/mcp/, and makes a new one only when a source has changed. */
export class PrivateBuilder {
  readonly #root: string;
  readonly #memory = new BuildMemory();
  #latest: Finished | undefined;
  /** What this builder last wrote, and where. */
  #written: { readonly folder: string; readonly files: ReadonlyMap<string, Write> } | undefined;
  #lastCheck: Promise<unknown> = Promise.resolve();

  constructor(root: string) {
    this.#root = root;
  }

  /** Calls take turns, so that those that arrive together make one build. */
  current(): Promise<PrivateBuild> {
    const check = this.#lastCheck.then(async () => {
      this.#latest = this.#fresh() ?? (await this.#build());
      return { folder: this.#latest.folder, leftOut: this.#latest.record.leftOut };
    });
    this.#lastCheck = check.catch(() => {});
    return check;
  }

  #fresh(): Finished | undefined {
    const { root } = new ProjectFiles(this.#root);
    const latest = this.#latest;
    const holds = ({ folder, record }: Finished): boolean =>
      record.version === VERSION && record.root === root && existsSync(folder) && record.inputs.every(stillHolds);
    return latest && holds(latest) ? latest : finishedBuilds(join(root, ".mira", "mcp"), latest?.folder).find(holds);
  }

  async #build(): Promise<Finished> {
    const { compile } = await import("./compile.ts");
    const project = new ProjectFiles(this.#root, this.#memory);
    const files = new Map<string, Write>();
    const output: Output = (file) => void files.set(file.path, joined(file));
    const { leftOut } = await compile(project, { keepGoing: true }, { output, audience: "our_reader" });
    this.#memory.sweep();
    const record: BuildRecord = {
      version: VERSION,
      root: project.root,
      inputs: project.observations,
      leftOut: leftOut
        .filter(({ isDraft }) => !isDraft)
        .map(({ file, problems }) => ({ file, reason: problems.slice(0, 3).map(describeProblem).join(" ") })),
    };
    const text = JSON.stringify(record);
    files.set(RECORD_FILE, { path: RECORD_FILE, text });
    const home = privateFolder(project.root, "mcp");
    abandonedFolders(home, WORK_PREFIX).forEach(removeFolder);
    const folder = join(home, createHash("sha256").update(text).digest("hex").slice(0, 16));
    this.#write(folder, files);

    for (const other of finishedBuilds(home, folder)) {
      if (other.record.root === project.root && other.record.inputs.every(stillHolds)) continue;
      const work = workFolder(home, WORK_PREFIX);
      if (claim(other.folder, work)) removeFolder(work);
    }
    return { folder, record };
  }

  /** Takes over the folder of its last build if that is still there, and writes only what differs. */
  #write(folder: string, files: ReadonlyMap<string, Write>): void {
    const work = workFolder(dirname(folder), WORK_PREFIX);
    const before = this.#written && claim(this.#written.folder, work) ? this.#written.files : new Map<string, Write>();
    this.#written = undefined;
    try {
      for (const path of before.keys()) if (!files.has(path)) removeFile(work, path);
      const write = writerInto(work);
      for (const [path, file] of files) {
        const old = before.get(path);
        if (!(old && "text" in old && "text" in file && old.text === file.text)) write(file);
      }
      renameSync(work, folder);
      this.#written = { folder, files };
    } catch (error) {
      removeFolder(work);
      // Another server may have finished the same build first.
      if (!existsSync(folder)) throw writeFailure(error, dirname(folder));
    }
  }
}

/** Moves a build aside before it is changed, so that a server still reading it sees it whole or gone. */
function claim(folder: string, work: string): boolean {
  try {
    renameSync(folder, work);
    return true;
  } catch {
    return false;
  }
}

/** With the folders that this leaves empty, since their names tell of pages too. */
function removeFile(root: string, path: string): void {
  rmSync(join(root, path), { force: true });
  for (
    let folder = dirname(join(root, path));
    folder !== root && readdirSync(folder).length === 0;
    folder = dirname(folder)
  )
    rmdirSync(folder);
}

function finishedBuilds(home: string, except: string | undefined): Finished[] {
  const names = existsSync(home) ? readdirSync(home).filter((name) => /^[\da-f]{16}$/.test(name)) : [];
  return names
    .filter((name) => join(home, name) !== except)
    .flatMap((name) => {
      try {
        return [{ folder: join(home, name), record: JSON.parse(readFileSync(join(home, name, RECORD_FILE), "utf8")) }];
      } catch {
        // Another server has just removed it.
        return [];
      }
    });
}
