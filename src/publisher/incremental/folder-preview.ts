import { randomUUID } from "node:crypto";
import { Failure } from "../../core/problem.ts";
import { type Action, readPublishedAction } from "../../format/action.ts";
import { actionsIn, publishedActions } from "../../format/actions-file.ts";
import { ACTIONS_PATH, basePathOf, CONTENT_PATH } from "../../format/paths.ts";
import { actionsFile, contentFile } from "../../format/shapes.ts";
import type { ProjectFiles } from "../input/files.ts";
import { parseJson } from "../input/json.ts";
import type { WholeFile } from "../site/output-file.ts";
import type { Preview, Previewer } from "./preview.ts";
import { Rebuilder } from "./rebuilder.ts";

export interface FolderPreviewOptions {
  /** Gives the actions that agents are offered in place of the published ones. */
  adjustActions(actions: readonly Action[]): Promise<Action[]>;
  onBuilt(preview: Preview): void;
}

/** Whether `foyer index` or `foyer build` has published into this folder, so that there is nothing to build. */
export function isPublishedFolder(folder: ProjectFiles): boolean {
  return folder.exists(CONTENT_PATH.slice(1));
}

function readPublished<T>(folder: ProjectFiles, path: string, shape: { safeParse(value: unknown): { data?: T } }): T {
  const file = path.slice(1);
  const { data } = shape.safeParse(parseJson(folder.text(file), file));
  if (data) return data;
  throw new Failure({
    code: "unreadable",
    file,
    message: "This is not as Foyer writes it.",
    hint: "Index the site again.",
  });
}

async function readFolder(
  folder: ProjectFiles,
  adjustActions: FolderPreviewOptions["adjustActions"],
): Promise<Pick<Preview, "basePath" | "files">> {
  const names = folder.walk("", {
    skip: (name) => (name.startsWith(".") && name !== ".well-known") || name === "node_modules",
    onProblem: () => {},
  });
  const files = new Map<string, WholeFile>();
  // Calling `exists` logs the file as an input, so that a change to it reloads the page.
  for (const name of names.filter((found) => folder.exists(found))) {
    files.set(`/${name}`, { path: `/${name}`, copyOf: folder.absolute(name) });
  }
  if (files.has(ACTIONS_PATH)) {
    const items = actionsIn(readPublished(folder, ACTIONS_PATH, actionsFile)).map(readPublishedAction);
    const actions = await adjustActions(items.filter((item) => typeof item !== "string"));
    files.set(ACTIONS_PATH, { path: ACTIONS_PATH, text: JSON.stringify(publishedActions(actions)) });
  }
  return { basePath: basePathOf(readPublished(folder, CONTENT_PATH, contentFile).site?.url), files };
}

/** Previews a published folder as it is on disk. */
export function createFolderPreviewer(root: string, { adjustActions, onBuilt }: FolderPreviewOptions): Previewer {
  return new Rebuilder<Preview>(root, {
    async build(folder, previous): Promise<Preview> {
      const result = await readFolder(folder, adjustActions).catch((error) => {
        if (!(error instanceof Failure)) throw error;
        return { basePath: previous?.basePath ?? "", errors: error.problems };
      });
      const nothingWrong = { errors: [], warnings: [], brokenPages: new Map(), urlBySource: new Map() };
      const preview = { id: randomUUID(), ...nothingWrong, ...result, inputs: folder.inputs };
      onBuilt(preview);
      return preview;
    },
  });
}
