import type { Json, JsonObject } from "../../core/json.ts";
import type { SourceDocument } from "./front-matter.ts";

// Recognizes the ways in which authors mark a page as private for other generators. In doubt, a page stays private.

export interface PrivateMark {
  /** The key as the file spells it. */
  readonly key: string;
  /** Set if the mark is a line of the text, which may have been meant as front matter. */
  readonly line?: number;
}

type ValueTest = (value: string) => boolean;

/** Anything but a plain no counts as yes. */
const isYes: ValueTest = (value) => !/^(?:false|no|off|0|null|)$/i.test(value);
/** Keys such as `published` often hold a date, so only a clear no counts. */
const isNo: ValueTest = (value) => /^(?:false|no?|off|0|never|not\b.*|draft|private)$/i.test(value);
const namesPrivateState: ValueTest = (value) => /^(?:draft|private|unpublished|unlisted|hidden)$/i.test(value);

const MARKS: ReadonlyMap<string, ValueTest> = new Map([
  ["draft", isYes],
  ["private", isYes],
  ["unlisted", isYes],
  ["hidden", isYes],
  ["publish", isNo],
  ["published", isNo],
  ["public", isNo],
  ["status", namesPrivateState],
  ["visibility", namesPrivateState],
]);

/** A line such as `draft = true`, `"draft": true,` or `<!-- draft: true -->`. */
const LOOSE_MARK =
  /^[^\w`>|*]*(?<key>[a-z]+)["']?\s*(?:::?|=)\s*["']?(?<value>true|false|yes|no|draft|private)\b[^\w`]*$/i;

function normalKey(key: string): string {
  return key.trim().toLowerCase();
}

function textOf(value: Json | undefined): string {
  return String(value ?? "").trim();
}

export function isDraftKey(key: string): boolean {
  return normalKey(key) === "draft";
}

export function isMarkKey(key: string): boolean {
  return MARKS.has(normalKey(key)) || normalKey(key) === "noindex";
}

/** Some generators take the first lines of a file for front matter, with nothing around them. */
function markInOpeningLines({ body, bodyLine }: SourceDocument): PrivateMark | undefined {
  const [whole = "", opening = ""] = /^(?:[ \t]*\n)*((?:.*\S.*(?:\n|$))*)/.exec(body.slice(0, 4000)) ?? [];
  // Under a heading, or in code, such a line is part of the text.
  if (/^(?:#+ | {4}|\t|<(?:pre|code|mira-code)\b)/.test(opening)) return undefined;
  for (const [index, line] of whole.split("\n").entries()) {
    if (/```|~~~/.test(line)) return undefined;
    const { key = "", value = "" } = LOOSE_MARK.exec(line)?.groups ?? {};
    if (MARKS.get(normalKey(key))?.(value)) return { key, line: bodyLine + index };
  }
  return undefined;
}

/** In TOML, a `draft` that is added as the last line falls into the last table, although it is meant for the page. */
function draftInTomlTable({ header }: SourceDocument): PrivateMark | undefined {
  const index = header.split("\n").findIndex((line) => /^draft\s*=\s*true\b/i.test(line));
  return index === -1 ? undefined : { key: "draft", line: index + 1 };
}

/**
 * Finds the mark that makes a page private. `fields` are the names that its collection declares: those are data and not
 * marks, except for `draft`, which collections often declare.
 */
export function privateMarkOf(document: SourceDocument, fields: readonly string[]): PrivateMark | undefined {
  if (!document.header) return markInOpeningLines(document);
  const keys = Object.keys(document.meta)
    .filter((key) => isDraftKey(key) || !fields.includes(key))
    .filter((key) => MARKS.get(normalKey(key))?.(textOf(document.meta[key])));
  const key = keys.find(isDraftKey) ?? keys[0];
  return key === undefined ? draftInTomlTable(document) : { key };
}

/** `noindex: true` is how several themes write `robots: noindex`. */
export function hasNoindexKey(meta: JsonObject, fields: readonly string[]): boolean {
  return Object.entries(meta).some(
    ([key, value]) => normalKey(key) === "noindex" && !fields.includes(key) && isYes(textOf(value)),
  );
}

/** A link never publishes a dot file, a dependency, a page's source, which may be a draft, or a draft's files. */
export function mayBeLinked(file: string): boolean {
  return !/(?:^|\/)(?:\.|node_modules\/)|\.(?:mdx?|markdown|mira)$/i.test(file) && !draftFolderOf(file);
}

/** Returns the folder of drafts that a file is in, such as `blog/_drafts`. */
export function draftFolderOf(file: string): string | undefined {
  return /^(?:.*?\/)??_(?:drafts?|private)(?=\/)/i.exec(file)?.[0];
}
