import { Failure } from "../../../core/problem.ts";
import { markdownConverter } from "../../convert/markdown/converter.ts";
import { rewriteTags } from "../../html/tags.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { forbidsIndexing, isNoindex, parseDocument, type SourceDocument } from "../../input/front-matter.ts";
import type { Includable } from "../../input/includable.ts";
import { draftFolderOf, hasNoindexKey, privateMarkOf } from "../../input/private-marks.ts";
import { decodeText } from "../../input/text.ts";
import { withCodeMasked } from "../../markdown/code-mask.ts";
import { MAX_INCLUDED_CHARACTERS } from "../../markdown/dialects/include.ts";
import { MARKDOWN_FILE } from "../common/source-files.ts";

// Each refusal is one object, so that a page which met it stays in the cache.
const OUTSIDE: Includable = { refusal: "it lies outside the project", hint: "Copy it in, or move --root up." };
const HIDDEN: Includable = { refusal: "it is a dot file or a dependency", hint: "Copy its text to an ordinary file." };
const PRIVATE: Includable = {
  refusal: "it is a draft, private or noindex",
  hint: "Move the text that may be public to a file of its own.",
};

/** Besides Markdown, these may be pages with front matter. */
const PAGE_FILE = /\.(?:html?|mira|liquid|njk|qmd|rmd|mdown|mkd)$/i;

function refusalByPath(file: string): Includable | undefined {
  if (/^(?:\.\.(?:\/|$)|[a-z]:\/)|\\/i.test(file)) return OUTSIDE;
  if (/(?:^|\/)(?:\.|node_modules\/)/i.test(file)) return HIDDEN;
  return draftFolderOf(file) ? PRIVATE : undefined;
}

function hasNoindexTag(body: string): boolean {
  if (!/<meta\b/i.test(body)) return false;
  let found = false;
  rewriteTags(withCodeMasked(body, false), ({ name, attributes }) => {
    if (name === "meta" && attributes.name?.toLowerCase() === "robots")
      found ||= forbidsIndexing(attributes.content ?? "");
    return undefined;
  });
  return found;
}

function isPrivate(document: SourceDocument): boolean {
  const { meta, body } = document;
  return privateMarkOf(document, []) !== undefined || isNoindex(meta) || hasNoindexKey(meta, []) || hasNoindexTag(body);
}

function parseIncludable(bytes: Uint8Array, file: string): Includable {
  if (MARKDOWN_FILE.test(file)) {
    const parsed = markdownConverter.parse(bytes, file);
    const isHidden = isPrivate({ ...parsed, body: parsed.bodyWithComments });
    return isHidden ? PRIVATE : { text: parsed.body, firstLine: parsed.bodyLine };
  }
  const text = decodeText(bytes, file);
  return PAGE_FILE.test(file) && isPrivate(parseDocument(text, file)) ? PRIVATE : { text, firstLine: 1 };
}

/** Reads the files that pages include, each once in a build. It refuses whatever the site itself keeps private. */
export class IncludeLibrary {
  readonly #files: ProjectFiles;
  readonly #lookups = new Map<string, Includable | undefined>();

  constructor(files: ProjectFiles) {
    this.#files = files;
  }

  /** Returns nothing if there is no such file, and the same object for as long as the file is unchanged. */
  lookUp(file: string): Includable | undefined {
    if (!this.#lookups.has(file)) this.#lookups.set(file, refusalByPath(file) ?? this.#load(file));
    return this.#lookups.get(file);
  }

  #load(file: string): Includable | undefined {
    const files = this.#files;
    if (!files.exists(file) || files.isFolder(file)) return undefined;
    // A symbolic link is judged by what it leads to.
    const target = files.realPath(file);
    const refusal = refusalByPath(target);
    if (refusal) return refusal;
    if (!files.stat(file)?.isFile()) return undefined;
    return files.memoizeForFile("includable", file, () => {
      try {
        return parseIncludable(files.bytes(file, MAX_INCLUDED_CHARACTERS), MARKDOWN_FILE.test(file) ? file : target);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        // The problem's own message could quote a draft.
        return { refusal: "it is too large, malformed or not UTF-8 text", hint: "Correct that file." };
      }
    });
  }
}
