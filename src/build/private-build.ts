import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeProblem, Failure } from "../core/problem.ts";
import { VERSION } from "../core/version.ts";
import { LLMS_FULL_PATH, LLMS_PATH } from "../format/paths.ts";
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

interface Finished {
  readonly folder: string;
  readonly record: BuildRecord;
}

const RECORD_FILE = "build.json";
const WORK_PREFIX = ".work-";

/** Keeps a build of a project under .mira/mcp/, and makes a new one only when a source has changed. */
export class PrivateBuilder {
  readonly #root: string;
  #latest: Finished | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  async current(): Promise<PrivateBuild> {
    let build = this.#fresh();
    if (!build) {
      const { compile } = await import("./compile.ts");
      // Checked again after the wait, so that calls that arrive together make one build.
      build = this.#fresh() ?? this.#build(compile);
    }
    this.#latest = build;
    return { folder: build.folder, leftOut: build.record.leftOut };
  }

  #fresh(): Finished | undefined {
    const { root } = new ProjectFiles(this.#root);
    const holds = ({ folder, record }: Finished): boolean =>
      record.version === VERSION && record.root === root && existsSync(folder) && record.inputs.every(stillHolds);
    return this.#latest && holds(this.#latest) ? this.#latest : finishedBuilds(join(root, ".mira", "mcp")).find(holds);
  }

  #build(compile: typeof import("./compile.ts").compile): Finished {
    const project = new ProjectFiles(this.#root);
    const { files, agentPaths, leftOut } = compile(project, { keepGoing: true });
    const agentFiles = agentPaths.flatMap((path) =>
      path === LLMS_PATH || path === LLMS_FULL_PATH ? [] : (files.get(path) ?? []),
    );
    // A file in public/ can stand in for one of these.
    for (const file of agentFiles) if ("copyOf" in file) project.exists(`public${file.path}`);
    const record: BuildRecord = {
      version: VERSION,
      root: project.root,
      inputs: project.observations,
      leftOut: leftOut
        .filter(({ isDraft }) => !isDraft)
        .map(({ file, problems }) => ({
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
    return { folder, record };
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

function finishedBuilds(home: string): Finished[] {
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
