import { CONFIG_FILE } from "../../../format/paths.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { draftFolderOf } from "../../input/private-marks.ts";
import type { Findings } from "../../site/findings.ts";
import { isSkippedInFolder, MARKDOWN_FILE, stemOf } from "../common/source-files.ts";

// Tells a project from a folder of Markdown. A folder called routes is not enough, since any repository may have one.

export const SOURCE_FOLDERS = ["routes", "layouts", "content", "data", "components", "public"];
const MAX_NAMED_PAGES = 10;

export function filesIn(files: ProjectFiles, folder: string): string[] {
  return files.walk(folder, { skip: (name) => name.startsWith("."), onProblem: () => {} });
}

function hasTemplates(files: ProjectFiles): boolean {
  return ["routes", "layouts"].some((folder) => filesIn(files, folder).some((file) => /\.mira$/i.test(file)));
}

/** The Markdown files that a project would not publish. */
function pagesOutsideSources(files: ProjectFiles): string[] {
  const found = files.walk("", {
    skip: (name, path, isFolder) => SOURCE_FOLDERS.includes(path) || isSkippedInFolder(files, name, path, isFolder),
    onProblem: () => {},
  });
  return found.filter((file) => MARKDOWN_FILE.test(file) && !draftFolderOf(file));
}

/** Whether a file is one such as README.md or CHANGELOG.md, which a project has too. */
function isAboutRepository(file: string): boolean {
  return !file.includes("/") && (/^[A-Z_-]+$/.test(stemOf(file)) || /^readme$/i.test(stemOf(file)));
}

export function isProject(files: ProjectFiles): boolean {
  if (!files.isFolder("routes")) return false;
  if (hasTemplates(files)) return true;
  const routes = filesIn(files, "routes");
  const pages = routes.filter((file) => MARKDOWN_FILE.test(file));
  const others = pagesOutsideSources(files);
  const hasConfig = files.exists(CONFIG_FILE);
  if (hasConfig && pages.length > 0) return true;

  // The home page is the best sign of where the site begins.
  const hasHomeInRoutes = pages.some((file) => /^routes\/index\.\w+$/.test(file));
  if (hasHomeInRoutes) return !others.some((file) => /^index\.\w+$/i.test(file));
  if (!others.every(isAboutRepository)) return false;
  if (hasConfig || routes.length === 0) return true;
  if (others.length > 0 && !files.isFolder("content")) return false;
  return pages.some((file) => !/^readme$/i.test(stemOf(file)));
}

/** Warns of Markdown files that are not published, in case a project with no templates was meant as a plain folder. */
export function warnOfPagesOutsideSources(files: ProjectFiles, findings: Findings): void {
  if (hasTemplates(files)) return;
  const leftOut = pagesOutsideSources(files).filter((other) => !isAboutRepository(other));
  const [file] = leftOut;
  if (!file) return;
  const more = leftOut.length > MAX_NAMED_PAGES ? ` and ${leftOut.length - MAX_NAMED_PAGES} more` : "";
  const names = leftOut.slice(0, MAX_NAMED_PAGES).join(", ") + more;
  findings.warn({
    code: "ignored_file",
    file,
    message: `The site's pages are taken from routes/. Not published: ${names}.`,
    hint: "Move pages into routes/. To publish the whole folder as plain Markdown, rename routes/.",
  });
}
