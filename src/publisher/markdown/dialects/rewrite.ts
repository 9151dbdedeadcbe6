import type { Problem } from "../../../core/problem.ts";
import { lineAt, lineCounter } from "../../../core/text.ts";
import { blankFencedCode, lineEnd } from "../../../format/fences.ts";
import type { SourceDocument } from "../../input/front-matter.ts";
import { MASK, masked, matchRanges, withCodeMasked } from "../code-mask.ts";
import type { Dialect, DialectContext, DialectSite, Rewritten, Use } from "./dialect.ts";
import { DIALECTS } from "./dialects.ts";
import { MAX_INCLUDED_CHARACTERS, MAX_INCLUDES } from "./include.ts";
import {
  concat,
  isOnlyMargin,
  marginOf,
  type Origin,
  originOfLine,
  type Passage,
  passageAt,
  passageOfFile,
  withMargin,
} from "./passage.ts";

/** A document whose body uses no other tool's syntax. */
export interface PlainDocument extends SourceDocument {
  /** Where each line of the body was written. Absent if the body is as written. */
  readonly origins?: readonly Origin[];
}

interface Match {
  readonly dialect: Dialect;
  readonly found: RegExpExecArray;
  readonly start: number;
}

const MAX_DEPTH = 16;
/** Comments, other than VitePress's include, and display maths are as literal as code. */
const LITERAL = /<!--(?!\s*@include:)(?:(?!<!--).)*?-->|\$\$[^$]+\$\$/gs;

/** Finds the dialects that a text may use, without parsing it. Most texts use none, or only show one in a fence. */
function likelyDialects(text: string): Dialect[] {
  const matching = DIALECTS.filter(
    ({ marks, pattern }) => marks.some((mark) => text.includes(mark)) && text.search(pattern) !== -1,
  );
  if (matching.length === 0) return [];
  const outsideFences = blankFencedCode(text);
  return matching.filter(({ pattern, standsInCode }) => standsInCode || outsideFences.search(pattern) !== -1);
}

/** Lists the matches in order. Of those that begin at one place, the earlier dialect's comes first. */
function findMatches(dialects: readonly Dialect[], text: string, prose: string): Match[] {
  return dialects
    .flatMap((dialect) =>
      [...(dialect.standsInCode ? text : prose).matchAll(dialect.pattern)].map((found) => ({
        dialect,
        found,
        start: found.index + (found.groups?.margin?.length ?? 0),
      })),
    )
    .filter(({ dialect, start }) => !dialect.standsInCode || prose[start] === MASK)
    .sort((a, b) => a.start - b.start);
}

/** Takes a part of a passage. `firstLine` is the index of the line in which `start` lies. */
function slice(whole: Passage, start: number, end: number, firstLine: number): Passage {
  const text = whole.text.slice(start, end);
  return { text, origins: whole.origins.slice(firstLine, firstLine + lineAt(text, text.length)) };
}

/** `line` is the index of the match's line. */
function useOf({ found, start }: Match, whole: Passage, prose: string, line: number): Use {
  const { text } = whole;
  const end = found.index + found[0].length;
  // The match was made with code masked, so its parts are read again from the real text.
  const groups = Object.entries(found.indices?.groups ?? {}).map(([name, at]) => [name, at && text.slice(...at)]);
  return {
    written: text.slice(start, end),
    groups: Object.fromEntries(groups),
    origin: originOfLine(whole, line),
    start,
    end,
    text,
    prose,
    linePrefix: text.slice(text.lastIndexOf("\n", start) + 1, start),
    passage: (from, to) => slice(whole, from, to, line + lineAt(text.slice(start, from), from - start) - 1),
  };
}

/** Returns the line ends that a block lacks before and after it, for a blank line on each side. */
function gapsAround({ text, start, linePrefix }: Use, end: number): { before: string; after: string } {
  const isBlank = (line: string): boolean => !/[^\s>]/.test(line);
  const lineStart = start - linePrefix.length;
  const previousLine = text.slice(text.lastIndexOf("\n", lineStart - 2) + 1, lineStart);
  const ownLineEnd = lineEnd(text, end);
  const nextLine = text.slice(ownLineEnd, lineEnd(text, ownLineEnd + 1));
  const opensBlock = !isBlank(linePrefix) || (linePrefix.includes(">") && !previousLine.includes(">"));
  const before = opensBlock || isBlank(previousLine) ? "" : "\n";
  const after = isBlank(nextLine) ? "" : "\n";
  return {
    before: isOnlyMargin(linePrefix) ? before : "\n\n",
    after: text.slice(end, ownLineEnd).trim() ? "\n\n" : after,
  };
}

/** Fits a replacement into the quote or the list item in which its use stood. */
function fitted(use: Use, { markdown, end = use.end, isBlock }: Rewritten): Passage {
  const at = (text: string): Passage => passageAt(text, use.origin);
  const passage = typeof markdown === "string" ? at(markdown) : markdown;
  const { before, after } = isBlock ? gapsAround(use, end) : { before: "", after: "" };
  const parts = [at(before), passage, at(after)].filter(({ text }) => text !== "");
  if (parts.length === 0) return passage;
  const { text, origins } = withMargin(concat(parts), marginOf(use.linePrefix));
  const endsInBlankLine = use.text[end] === "\n" && /\n[ \t>]+$/.test(text);
  return { text: endsInBlankLine ? text.replace(/[ \t]+$/, "") : text, origins };
}

function rewritePassage(whole: Passage, dialects: readonly Dialect[], context: DialectContext): Passage {
  if (dialects.length === 0) return whole;
  const { text } = whole;
  const withoutCode = withCodeMasked(text, /\.mdx$/i.test(originOfLine(whole, 0).file));
  const prose = masked(withoutCode, matchRanges(withoutCode, LITERAL));
  const lineOf = lineCounter(text);
  const parts: Passage[] = [];
  let position = 0;
  let positionLine = 0;
  for (const match of findMatches(dialects, text, prose)) {
    if (match.start < position) continue;
    const use = useOf(match, whole, prose, lineOf(match.start) - 1);
    const rewritten = match.dialect.rewrite(use, context);
    if (!rewritten) continue;
    parts.push(slice(whole, position, use.start, positionLine), fitted(use, rewritten));
    position = rewritten.end ?? use.end;
    positionLine = lineOf(position) - 1;
  }
  return parts.length > 0 ? concat([...parts, slice(whole, position, text.length, positionLine)]) : whole;
}

function contextAt(depth: number, outer: Omit<DialectContext, "rewriteInner">): DialectContext {
  return {
    ...outer,
    rewriteInner(passage, include): Passage {
      const dialects = likelyDialects(passage.text);
      if (dialects.length > 0 && depth === MAX_DEPTH) {
        const message = `Callouts and includes nest over ${MAX_DEPTH} deep, so the innermost stay as text.`;
        outer.warn({ code: "unread_syntax", ...originOfLine(passage, 0), message, hint: "Flatten them." });
        return passage;
      }
      const includeChain = include ? [...outer.includeChain, include] : outer.includeChain;
      return rewritePassage(passage, dialects, contextAt(depth + 1, { ...outer, includeChain }));
    },
  };
}

/** Rewrites the syntax of other tools as plain Markdown, and expands includes. */
export function toPlainMarkdown(
  document: SourceDocument,
  site: DialectSite,
): { document: PlainDocument; warnings: Problem[] } {
  const { file, body, bodyLine } = document;
  const warnings: Problem[] = [];
  const dialects = likelyDialects(body);
  if (dialects.length === 0) return { document, warnings };
  const context = contextAt(0, {
    site,
    pageFile: file,
    includeChain: [file],
    budget: { includes: MAX_INCLUDES, characters: MAX_INCLUDED_CHARACTERS },
    warn: (problem) => void warnings.push(problem),
  });
  const { text, origins } = rewritePassage(passageOfFile(body, { file, line: bodyLine }), dialects, context);
  return { document: { ...document, body: text, origins }, warnings };
}
