import type { Problem } from "../../core/problem.ts";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import { isNoindex, parseDocument, placeOfKey, type SourceDocument } from "../input/front-matter.ts";
import { draftFolderOf, hasNoindexKey, isDraftKey, type PrivateMark, privateMarkOf } from "../input/private-marks.ts";
import { withoutComments } from "../markdown/comments.ts";
import { MARKDOWN_FILE } from "./sources.ts";

/** The file of a page or an entry, without its comments. */
export interface PageSource {
  readonly document: SourceDocument;
  /** It then has no output at all. A preview has no drafts: it shows each as a noindex page. */
  readonly isDraft: boolean;
  readonly warnings: readonly Problem[];
}

function markWarnings(document: SourceDocument, { key, line }: PrivateMark): Problem[] {
  if (line !== undefined) {
    const message = `This line reads as front matter whose ${key} keeps the page private, so the page is left out.`;
    const hint = "To publish it, remove the line, or put a heading above it.";
    return [{ code: "private_page", file: document.file, line, message, hint }];
  }
  if (isDraftKey(key)) return [];
  const message = `${key} marks this page as private, so it is left out.`;
  const hint = `If so, "draft: true" ends this warning. If not, remove ${key}, or declare it as a collection's field.`;
  return [{ code: "private_page", ...placeOfKey(document, key), message, hint }];
}

function asNoindex(document: SourceDocument): SourceDocument {
  return isNoindex(document.meta) ? document : { ...document, meta: { ...document.meta, robots: "noindex" } };
}

function parsePage(files: ProjectFiles, file: string, fields: readonly string[]): PageSource {
  const written = parseDocument(files.text(file), file);
  const { body, warnings } = MARKDOWN_FILE.test(file) ? withoutComments(written) : { body: written.body, warnings: [] };
  const document = { ...written, body };
  const mark = privateMarkOf(written, fields);
  if (mark || draftFolderOf(file)) {
    return {
      document: files.showsDrafts ? asNoindex(document) : document,
      isDraft: !files.showsDrafts,
      warnings: mark ? markWarnings(written, mark) : [],
    };
  }
  return { document: hasNoindexKey(document.meta, fields) ? asNoindex(document) : document, isDraft: false, warnings };
}

/** Nothing for a file in a folder of drafts, which need not even parse. `fields` are those that its collection declares. */
export function readPageSource(
  files: ProjectFiles,
  findings: Findings,
  file: string,
  fields: readonly string[] = [],
): PageSource | undefined {
  const folder = draftFolderOf(file);
  if (folder && !files.showsDrafts) {
    const message = "The pages in this folder are taken for drafts, and are left out.";
    findings.warn({ code: "private_page", file: folder, message, hint: "To publish one, move it out." });
    return undefined;
  }
  const source = files.derive(`page with ${JSON.stringify(fields)}`, file, () => parsePage(files, file, fields));
  for (const warning of source.warnings) {
    // In an Obsidian vault there is no doubt about what %% means.
    if (warning.code !== "note_comment" || !files.exists(".obsidian")) findings.warn(warning);
  }
  return source;
}
