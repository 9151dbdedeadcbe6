import { posix } from "node:path";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import { OUTPUT_MARKER } from "../output/folder.ts";
import { readPageSource } from "./page-source.ts";
import type { PagePlan } from "./routes.ts";
import { MARKDOWN_FILE, pageUrl, stemOf } from "./sources.ts";

/** Dot files, dependencies and earlier output are no part of a site. */
export function isSkippedInFolder(files: ProjectFiles, name: string, path: string, isFolder: boolean): boolean {
  return name.startsWith(".") || name === "node_modules" || (isFolder && files.exists(`${path}/${OUTPUT_MARKER}`));
}

/** Plans a page for each Markdown file of a folder that is not a project. */
export function planPlainFolder(files: ProjectFiles, findings: Findings): PagePlan[] {
  const found = files.walk("", {
    skip: (name, path, isFolder) => isSkippedInFolder(files, name, path, isFolder),
    // Any repository may hold a link to somewhere else, which is a loss only if it is a page.
    onProblem: (problem) =>
      MARKDOWN_FILE.test(problem.file ?? "") ? findings.leaveOutFor(problem) : findings.warn(problem),
  });
  const pages = found.filter((file) => MARKDOWN_FILE.test(file));
  const withIndex = new Set(pages.filter((file) => stemOf(file).toLowerCase() === "index").map(posix.dirname));
  return pages.flatMap(
    (file) =>
      findings.attempt(file, () => {
        const source = readPageSource(files, findings, file);
        if (!source || source.isDraft) return [];
        const [folder, stem] = [posix.dirname(file), stemOf(file)];
        const isFolderPage = stem.toLowerCase() === (withIndex.has(folder) ? "index" : "readme");
        return [{ url: pageUrl(isFolderPage ? folder : posix.join(folder, stem), file), route: source.document }];
      }) ?? [],
  );
}
