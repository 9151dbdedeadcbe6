import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { Failure, type SourceLocation } from "../../core/problem.ts";
import { lineAt } from "../../core/text.ts";
import { parseYaml } from "../../core/yaml.ts";
import { jsonObjectEnd, parseJson } from "./json.ts";
import { parseToml } from "./toml.ts";

/** The file of a page, an entry or a template, split into its front matter (`meta`) and its body. */
export interface SourceDocument {
  readonly file: string;
  readonly meta: JsonObject;
  readonly body: string;
  /** The line of the file on which `body` begins. */
  readonly bodyLine: number;
  /** Everything before `body`. */
  readonly header: string;
}

// Three dashes on the first line always open front matter. Looser forms, such as more dashes or a comment above, do so
// only if a key follows, and are otherwise a horizontal rule.
const OPENING =
  /^(?:---[^\S\n]*\n|\s*(?:<!--(?:(?!-->).){0,2000}-->\s*)*-{3,}(?:[ \t]*ya?ml)?[^\S\n]*\n(?=(?:[^\S\n]*(?:#[^\n]*)?\n)*(?:[\w"'-]+:|\{\s*")))/is;
const CLOSING = /^(?:---+|\.\.\.)[^\S\n]*(?:\n|$)/m;

/** Blank lines and comments, such as a linter's, may stand above front matter. */
const LEAD = /^\s*(?:<!--(?:(?!-->).){0,2000}-->\s*)*/s;
/** JSON stands bare, or between `;;;` lines, or after `---json`. */
const JSON_OPENING = /^(?:(?:;;;|-{3,}[ \t]*json)\s*(?=\{)|(?=\{\s*"[^"\n]*"\s*:))/i;
const JSON_CLOSING = /^(?:\s*(?:;;;|-{3,}))?[^\S\n]*(?:\n|$)/;
/** TOML stands between `+++` lines, or after `---toml`. */
const TOML_OPENING = /^(?:\+{3,}|-{3,}[ \t]*toml)[^\S\n]*\n/i;
const TOML_CLOSING = { "+++": /^\+{3,}[^\S\n]*(?:\n|$)/m, "---": /^-{3,}[^\S\n]*(?:\n|$)/m };
/** The first line of front matter in any other language. */
const UNREAD_OPENING = /^(?:;;;|-{3,}(?!ya?ml\b)[a-z]\w*|-{3,}[ \t]+(?:json|js|javascript))(?=[^\S\n]*\n)/i;

function split(text: string, file: string, meta: JsonObject, end: number): SourceDocument {
  return { file, meta, body: text.slice(end), bodyLine: lineAt(text, end), header: text.slice(0, end) };
}

function parseWithJson(text: string, file: string, start: number): SourceDocument {
  const end = jsonObjectEnd(text, start);
  // The lines above it are kept as blank ones, so that an error reports its line in the file.
  const meta = parseJson("\n".repeat(lineAt(text, start) - 1) + text.slice(start, end), file) as JsonObject;
  return split(text, file, meta, end + (JSON_CLOSING.exec(text.slice(end))?.[0].length ?? 0));
}

function parseWithToml(text: string, file: string, start: number, fence: keyof typeof TOML_CLOSING): SourceDocument {
  const closing = TOML_CLOSING[fence].exec(text.slice(start));
  if (!closing) {
    const hint = `Add a ${fence} line after its last key.`;
    throw new Failure({ code: "invalid_front_matter", file, line: 1, message: "The front matter never ends.", hint });
  }
  const meta = parseToml(text.slice(start, start + closing.index), file, lineAt(text, start));
  return split(text, file, meta, start + closing.index + closing[0].length);
}

export function parseDocument(text: string, file: string): SourceDocument {
  const refusal = (message: string, hint: string): Failure =>
    new Failure({ code: "invalid_front_matter", file, line: 1, message, hint });
  const start = LEAD.exec(text)?.[0].length ?? 0;
  const json = JSON_OPENING.exec(text.slice(start))?.[0];
  if (json !== undefined) return parseWithJson(text, file, start + json.length);
  const toml = TOML_OPENING.exec(text.slice(start))?.[0];
  if (toml) return parseWithToml(text, file, start + toml.length, toml.startsWith("+") ? "+++" : "---");
  const unread = UNREAD_OPENING.exec(text.slice(start))?.[0];
  if (unread) {
    const hint = "Write it as YAML, between --- lines.";
    throw refusal(`Front matter that opens with ${unread} is not read: only YAML, TOML and JSON are.`, hint);
  }
  const opening = OPENING.exec(text)?.[0];
  // A rule, a blank line and a heading begin a text, although YAML would read the heading as a comment.
  if (opening === undefined || /^---\s*\n\n#[^\n]*\n(?![^\S\n]*\n*[a-z_-]+:)/.test(text))
    return { file, meta: {}, body: text, bodyLine: 1, header: "" };

  const closing = CLOSING.exec(text.slice(opening.length));
  if (!closing) throw refusal("The front matter never ends.", "Add a --- line after its last key.");
  // Values are slices of the text that is parsed, so without this copy a title would keep its whole file in memory.
  const yaml = structuredClone(text.slice(opening.length, opening.length + closing.index));
  const meta = parseYaml(yaml, file, lineAt(text, opening.length)) ?? {};
  if (!isObject(meta)) {
    throw refusal(
      "The front matter is not a set of keys and values.",
      'Write lines like "title: Menu", with a space after the colon. For a horizontal rule at the top, write ***.',
    );
  }
  return split(text, file, meta, opening.length + closing.index + closing[0].length);
}

function findKey({ header }: SourceDocument, key: string): { line: number; written: string } | undefined {
  for (const [index, line] of header.split("\n").entries()) {
    // Only JSON indents its top keys, and it quotes them.
    const [, name, written = ""] = /^(?:[\s{]*"|')?([^:="']+)["']?\s*[:=](.*)/.exec(line) ?? [];
    if (name?.trimEnd() === key) return { line: index + 1, written: written.replace(/\s#.*|[,}].*/, "").trim() };
  }
  return undefined;
}

export function locationOfKey(document: SourceDocument, key: string): SourceLocation {
  return { file: document.file, line: findKey(document, key)?.line ?? 1, key };
}

/**
 * Reads a value that is shown as text, such as the title. A number stays as written, so `title: 1.10` keeps its zero.
 */
export function textOfKey(document: SourceDocument, key: string): string | undefined {
  const value = document.meta[key] ?? "";
  if (typeof value === "string") return value.trim() || undefined;
  if (typeof value !== "object") return findKey(document, key)?.written || String(value);
  throw new Failure({
    code: "invalid_front_matter",
    ...locationOfKey(document, key),
    message: `${key} must be text, but reads as a list or a mapping.`,
    hint: "Put its value in double quotes.",
  });
}

function valuesOf(meta: JsonObject, key: string): Json[] {
  return Object.entries(meta).flatMap(([name, value]) => (name.trim().toLowerCase() === key ? [value ?? null] : []));
}

export function forbidsIndexing(robots: string): boolean {
  return /no[-_ ]?index|(?<![:\w-]\s*)\bnone\b/i.test(robots);
}

export function isNoindex(meta: JsonObject): boolean {
  return valuesOf(meta, "robots").some((value) => forbidsIndexing(JSON.stringify(value)));
}
