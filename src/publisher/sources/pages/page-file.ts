import type { Problem } from "../../../core/problem.ts";
import { markdownConverter, type ParsedMarkdown } from "../../convert/markdown/converter.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { isNoindex, locationOfKey, parseDocument, type SourceDocument } from "../../input/front-matter.ts";
import {
  draftFolderOf,
  hasNoindexKey,
  isDraftKey,
  type PrivateMark,
  privateMarkOf,
} from "../../input/private-marks.ts";
import { frontMatterChanges } from "../../input/yaml-changes.ts";
import type { LoadContext } from "../common/source.ts";
import { MARKDOWN_FILE } from "../common/source-files.ts";

/** The file of a page or an entry, parsed and without its comments. */
export interface PageFile {
  readonly document: SourceDocument;
  /** A draft has no output at all. This is never set in a preview, which shows drafts as noindex pages. */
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
  return [{ code: "private_page", ...locationOfKey(document, key), message, hint }];
}

function asNoindex(document: SourceDocument): SourceDocument {
  return isNoindex(document.meta) ? document : { ...document, meta: { ...document.meta, robots: "noindex" } };
}

function parseFile(files: ProjectFiles, file: string): ParsedMarkdown {
  if (MARKDOWN_FILE.test(file)) return markdownConverter.parse(files.bytes(file, markdownConverter.maxBytes), file);
  const template = parseDocument(files.text(file), file);
  return { ...template, bodyWithComments: template.body, warnings: [] };
}

function applyPrivateMarks(parsed: ParsedMarkdown, fields: readonly string[], includeDrafts: boolean): PageFile {
  const { bodyWithComments, warnings, ...document } = parsed;
  const mark = privateMarkOf({ ...document, body: bodyWithComments }, fields);
  if (mark || draftFolderOf(document.file)) {
    return {
      document: includeDrafts ? asNoindex(document) : document,
      isDraft: !includeDrafts,
      warnings: mark ? markWarnings(document, mark) : [],
    };
  }
  return {
    document: hasNoindexKey(document.meta, fields) ? asNoindex(document) : document,
    isDraft: false,
    warnings: [...warnings, ...frontMatterChanges(document.header, document.file, fields)],
  };
}

/**
 * Reads a page or an entry. `fields` are the names that its collection declares. A file in a folder of drafts is not
 * read at all, so it need not even parse.
 */
export function readPageFile(
  files: ProjectFiles,
  { findings, includeDrafts }: Pick<LoadContext, "findings" | "includeDrafts">,
  file: string,
  fields: readonly string[] = [],
): PageFile | undefined {
  const draftFolder = draftFolderOf(file);
  if (draftFolder && !includeDrafts) {
    const message = "The pages in this folder are taken for drafts, and are left out.";
    findings.warn({ code: "private_page", file: draftFolder, message, hint: "To publish one, move it out." });
    return undefined;
  }
  const pageFile = files.memoizeForFile(`page with ${JSON.stringify([fields, includeDrafts])}`, file, () =>
    applyPrivateMarks(parseFile(files, file), fields, includeDrafts),
  );
  for (const warning of pageFile.warnings) {
    // In an Obsidian vault, %% certainly marks a comment.
    if (warning.code === "note_comment" && files.exists(".obsidian")) continue;
    findings.warn(warning);
  }
  return pageFile;
}
