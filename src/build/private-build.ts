import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeProblem, Failure } from "../core/problem.ts";
import { VERSION } from "../core/version.ts";
import { isWithin, ProjectFiles } from "./input/files.ts";
import { type Observation, stillHolds } from "./input/input-log.ts";
import { abandonedFolders, removeFolder, writeFiles } from "./output.ts";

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

const RECORD_FILE = "build.json";
const WORK_PREFIX = ".work-";

/** Keeps a build of a project under .mira/mcp/, and makes a new one only when a source has changed. */
export class PrivateBuilder {
  readonly #root: string;
  #latest: { folder: string; record: BuildRecord } | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  async current(): Promise<PrivateBuild> {
    // Loaded only to build. It comes before the check, so that calls that arrive together make one build.
    const compile = this.#findFresh() ? undefined : (await import("./compile.ts")).compile;
    if (compile && !this.#findFresh()) this.#build(compile);
    const { folder = "", record } = this.#latest ?? {};
    return { folder, leftOut: record?.leftOut ?? [] };
  }

  #findFresh(): boolean {
    const { root } = new ProjectFiles(this.#root);
    const holds = (record: BuildRecord): boolean =>
      record.version === VERSION && record.root === root && record.inputs.every(stillHolds);
    if (this.#latest && existsSync(this.#latest.folder) && holds(this.#latest.record)) return true;
    this.#latest = finishedBuilds(join(root, ".mira", "mcp")).find(({ record }) => holds(record));
    return this.#latest !== undefined;
  }

  #build(compile: typeof import("./compile.ts").compile): void {
    const project = new ProjectFiles(this.#root);
    const { files, agentPaths, leftOut } = compile(project, { keepGoing: true });
    const agentFiles = agentPaths.flatMap((path) => (path.endsWith(".txt") ? [] : (files.get(path) ?? [])));
    // A file in public/ can stand in for one of these.
    for (const file of agentFiles) if ("copyOf" in file) project.log.stat(file.copyOf);
    const record: BuildRecord = {
      version: VERSION,
      root: project.root,
      inputs: project.log.observations,
      leftOut: leftOut.map(({ file, problems }) => ({
        file,
        reason: problems.slice(0, 3).map(describeProblem).join(" "),
      })),
    };
    const text = JSON.stringify(record);
    const home = prepareHome(project.root);
    const folder = join(home, createHash("sha256").update(text).digest("hex").slice(0, 16));
    const work = join(home, `${WORK_PREFIX}${process.pid}`);
    try {
      writeFiles(work, [...agentFiles, { path: RECORD_FILE, text }]);
      renameSync(work, folder);
    } catch (error) {
      removeFolder(work);
      // Another server may have finished the same build first.
      if (!existsSync(folder)) throw error;
    }
    this.#latest = { folder, record };
    for (const other of finishedBuilds(home)) {
      if (other.folder === folder || (other.record.root === project.root && other.record.inputs.every(stillHolds)))
        continue;
      // Moved first, so that a server still reading it sees it whole or gone.
      try {
        renameSync(other.folder, work);
      } catch {
        continue;
      }
      removeFolder(work);
    }
  }
}

function prepareHome(root: string): string {
  const home = join(root, ".mira", "mcp");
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
  abandonedFolders(home, WORK_PREFIX).forEach(removeFolder);
  return home;
}

function finishedBuilds(home: string): { folder: string; record: BuildRecord }[] {
  const names = existsSync(home) ? readdirSync(home).filter((name) => /^[\da-f]{16}$/.test(name)) : [];
  return names.flatMap((name) => {
    try {
      return [{ folder: join(home, name), record: JSON.parse(readFileSync(join(home, name, RECORD_FILE), "utf8")) }];
    } catch {
      // Another server has just removed it.
      return [];
    }
  });
}
