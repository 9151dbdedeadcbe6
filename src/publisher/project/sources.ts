import { posix } from "node:path";
import { Failure } from "../../core/problem.ts";
import { isSitePath } from "../../format/paths.ts";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";

export const NOT_FOUND_URL = "/404.html";
export const MARKDOWN_FILE = /\.(?:mdx?|markdown)$/i;

/** The files below a folder that have one of the extensions. Dot files are editors' and systems' own. */
export function sourceFiles(files: ProjectFiles, findings: Findings, folder: string, extensions: RegExp): string[] {
  const rules = { skip: (name: string): boolean => name.startsWith("."), onProblem: findings.leaveOutFor };
  return files.walk(folder, rules).filter((file) => extensions.test(file));
}

export function stemOf(file: string): string {
  return posix.parse(file).name;
}

/** The URL of the page at `way`, a path from the site's root with no extension. */
export function pageUrl(way: string, file: string): string {
  const url = way === "404" ? NOT_FOUND_URL : posix.join("/", way, "/");
  if (isSitePath(url)) return url;
  throw new Failure({
    code: "invalid_name",
    file,
    message: "This name cannot be part of a URL.",
    hint: "Rename it without \\ and control characters.",
  });
}
