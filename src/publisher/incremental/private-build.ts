import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeProblem } from "../../core/problem.ts";
import { VERSION } from "../../core/version.ts";
import { ProjectFiles } from "../input/files.ts";
import type { InputState } from "../input/input-log.ts";
import { abandonedFolders, removeFolder, workFolder } from "../output/folder.ts";
import { privateFolder } from "../output/private-folder.ts";
import { type Write, writeFailure, writerInto } from "../output/write.ts";
import { joinParts } from "../site/output-file.ts";
import { isUpToDate, Rebuilder } from "./rebuilder.ts";

/** What a build's folder records about it, so that another server can tell whether to use it. */
interface BuildRecord {
  readonly version: string;
  readonly root: string;
  readonly inputs: readonly InputState[];
  /** Each file that was left out, with the reason. */
  readonly leftOut: readonly { readonly file: string; readonly reason: string }[];
}

/** A project's agent files under .mira/mcp/, for `--root`. The folder never changes, so servers can share it. */
export interface PrivateBuild extends BuildRecord {
  readonly folder: string;
}

const RECORD_FILE = "build.json";
const WORK_PREFIX = ".work-";

export function createPrivateBuilder(root: string): Rebuilder<PrivateBuild> {
  const writer = new IncrementalWriter();
  return new Rebuilder<PrivateBuild>(root, {
    findUpToDate: (previous) => findUpToDate(root, previous),
    build: (project) => buildPrivately(project, writer),
  });
}

/** Prefers this server's last build, but also takes one that another server or an earlier run has made. */
function findUpToDate(givenRoot: string, previous: PrivateBuild | undefined): PrivateBuild | undefined {
  const { root } = new ProjectFiles(givenRoot);
  const isUsable = (build: PrivateBuild): boolean =>
    build.version === VERSION && build.root === root && existsSync(build.folder) && isUpToDate(build);
  if (previous && isUsable(previous)) return previous;
  return otherBuilds(join(root, ".mira", "mcp"), previous?.folder).find(isUsable);
}

async function buildPrivately(project: ProjectFiles, writer: IncrementalWriter): Promise<PrivateBuild> {
  // A server that finds a usable build starts sooner by not loading the publisher at all.
  const { compile } = await import("../pipeline/compile.ts");
  const files = new Map<string, Write>();
  const { leftOut } = await compile(project, {
    keepGoing: true,
    readerOnly: true,
    output: (file) => files.set(file.path, joinParts(file)),
  });
  const record: BuildRecord = {
    version: VERSION,
    root: project.root,
    inputs: project.inputs,
    leftOut: leftOut
      .filter(({ isDraft }) => !isDraft)
      .map(({ file, problems }) => ({ file, reason: problems.slice(0, 3).map(describeProblem).join(" ") })),
  };
  const text = JSON.stringify(record);
  files.set(RECORD_FILE, { path: RECORD_FILE, text });

  const parent = privateFolder(project.root, "mcp");
  abandonedFolders(parent, WORK_PREFIX).forEach(removeFolder);
  const folder = join(parent, createHash("sha256").update(text).digest("hex").slice(0, 16));
  writer.write(folder, files);
  for (const other of otherBuilds(parent, folder)) {
    if (other.root === project.root && isUpToDate(other)) continue;
    const work = workFolder(parent, WORK_PREFIX);
    if (moveAside(other.folder, work)) removeFolder(work);
  }
  return { ...record, folder };
}

function otherBuilds(parent: string, except: string | undefined): PrivateBuild[] {
  const names = existsSync(parent) ? readdirSync(parent).filter((name) => /^[\da-f]{16}$/.test(name)) : [];
  const folders = names.map((name) => join(parent, name)).filter((folder) => folder !== except);
  return folders.flatMap((folder) => {
    try {
      const record: BuildRecord = JSON.parse(readFileSync(join(folder, RECORD_FILE), "utf8"));
      return [{ ...record, folder }];
    } catch {
      // Another server has just removed it.
      return [];
    }
  });
}

/** Writes each build by taking over the folder of the last one, if that is still there, and changing what differs. */
class IncrementalWriter {
  #last: { readonly folder: string; readonly files: ReadonlyMap<string, Write> } | undefined;

  write(folder: string, files: ReadonlyMap<string, Write>): void {
    const work = workFolder(dirname(folder), WORK_PREFIX);
    const existing = this.#last && moveAside(this.#last.folder, work) ? this.#last.files : new Map<string, Write>();
    this.#last = undefined;
    try {
      const stale = [...existing.keys()].filter((path) => !files.has(path));
      removeFiles(work, stale);
      const write = writerInto(work);
      for (const [path, file] of files) {
        if (!hasSameText(file, existing.get(path))) write(file);
      }
      renameSync(work, folder);
      this.#last = { folder, files };
    } catch (error) {
      removeFolder(work);
      // Another server may have finished the same build first.
      if (!existsSync(folder)) throw writeFailure(error, dirname(folder));
    }
  }
}

function hasSameText(file: Write, other: Write | undefined): boolean {
  return other !== undefined && "text" in other && "text" in file && other.text === file.text;
}

/** Renames a build before it is changed, so that a server that is still reading it sees it either whole or gone. */
function moveAside(folder: string, work: string): boolean {
  try {
    renameSync(folder, work);
    return true;
  } catch {
    return false;
  }
}

/** Also removes the folders that become empty, since their names would reveal a page that is now private. */
function removeFiles(root: string, paths: readonly string[]): void {
  for (const path of paths) rmSync(join(root, path), { force: true });
  for (let folder of new Set(paths.map((path) => dirname(join(root, path))))) {
    while (folder !== root && existsSync(folder) && readdirSync(folder).length === 0) {
      rmdirSync(folder);
      folder = dirname(folder);
    }
  }
}
