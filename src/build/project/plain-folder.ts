import { posix } from "node:path";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import { isDraft } from "../input/front-matter.ts";
import { OUTPUT_MARKER } from "../output/folder.ts";
import type { PagePlan } from "./routes.ts";
import { pageUrl, readDocument, stemOf } from "./sources.ts";

const MARKDOWN = /\.(?:mdx?|markdown)$/i;

/** Plans a page for each Markdown file of a folder that has no routes/. */
export function planPlainFolder(files: ProjectFiles, findings: Findings): PagePlan[] {
  const found = files.walk("", {
    skip: (name, path, isFolder) =>
      name.startsWith(".") || name === "node_modules" || (isFolder && files.exists(`${path}/${OUTPUT_MARKER}`)),
    // Any repository may hold a link to somewhere else, which is a loss only if it is a page.
    onProblem: (problem) =>
      MARKDOWN.test(problem.file ?? "") ? findings.leaveOutFor(problem) : findings.warn(problem),
  });
  const pages = found.filter((file) => MARKDOWN.test(file));
  const withIndex = new Set(pages.filter((file) => stemOf(file).toLowerCase() === "index").map(posix.dirname));
  return pages.flatMap(
    (file) =>
      findings.attempt(file, () => {
        const route = readDocument(files, file);
        const [folder, stem] = [posix.dirname(file), stemOf(file)];
        const isFolderPage = stem.toLowerCase() === (withIndex.has(folder) ? "index" : "readme");
        return isDraft(route.meta)
          ? []
          : [{ url: pageUrl(isFolderPage ? folder : posix.join(folder, stem), file), route }];
      }) ?? [],
  );
}
