import { posix } from "node:path";
import { Failure } from "../../../core/problem.ts";
import { isSitePath } from "../../../format/paths.ts";
import { markdownConverter } from "../../convert/markdown/converter.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { OUTPUT_MARKER } from "../../output/folder.ts";
import type { Findings } from "../../site/findings.ts";

export const NOT_FOUND_URL = "/404.html";
export const MARKDOWN_FILE = markdownConverter.fileName;

/** Lists the files below a folder that match `extensions`. Dot files belong to editors and systems, and are skipped. */
export function sourceFiles(files: ProjectFiles, findings: Findings, folder: string, extensions: RegExp): string[] {
  const rules = { skip: (name: string): boolean => name.startsWith("."), onProblem: findings.leaveOut };
  return files.walk(folder, rules).filter((file) => extensions.test(file));
}

/** Whether a file or folder is no part of a site, since it is a dot file, a dependency or an earlier build's output. */
export function isSkippedInFolder(files: ProjectFiles, name: string, path: string, isFolder: boolean): boolean {
  if (name.startsWith(".") || name === "node_modules") return true;
  return isFolder && files.exists(`${path}/${OUTPUT_MARKER}`);
}

export function stemOf(file: string): string {
  return posix.parse(file).name;
}

/** Returns the URL of the page at `path`, which is relative to the site's root and has no extension. */
export function pageUrl(path: string, file: string): string {
  const url = path === "404" ? NOT_FOUND_URL : posix.join("/", path, "/");
  if (isSitePath(url)) return url;
  throw new Failure({
    code: "invalid_name",
    file,
    message: "This name cannot be part of a URL.",
    hint: "Rename it without \\ and control characters.",
  });
}
