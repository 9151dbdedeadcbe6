import type { Nodes } from "mdast";
import { applyEdits, type Edit } from "../base/edits.ts";
import { CODE_IN_MDX } from "./mdx-tokens.ts";
import { parseMarkdown, rangeOf } from "./parser.ts";

export type Range = Pick<Edit, "start" | "end">;

/** Stands for each character of code. No source text can contain it. */
export const MASK = "\0";

/** Code that is not written as Markdown. A Liquid block keeps its `{%`, so that it can be reported. */
const OTHER_CODE = new RegExp(
  String.raw`<(pre|code|kbd|samp|script|style|mira-code)(?=[\s>])(?:(?!<\1[\s>])[^])*?</\1\s*>|` +
    String.raw`(?<=\{%)-?\s*(raw|highlight)\b(?:(?!\{%-?\s*\2\b)[^])*?\{%-?\s*end\2\s*-?%\}`,
  "gi",
);

export function matchRanges(text: string, pattern: RegExp): Range[] {
  return [...text.matchAll(pattern)].map(({ 0: found, index }) => ({ start: index, end: index + found.length }));
}

function markdownCode(text: string): Range[] {
  const ranges: Range[] = [];
  const pending: Nodes[] = [parseMarkdown(text)];
  for (const node of pending) {
    if (node.type === "code" || node.type === "inlineCode") ranges.push(rangeOf(node));
    else if ("children" in node) for (const child of node.children) pending.push(child);
  }
  return ranges;
}

export function masked(text: string, ranges: readonly Range[]): string {
  return applyEdits(
    text,
    ranges.map(({ start, end }) => ({ start, end, text: MASK.repeat(end - start) })),
  );
}

/** Returns a text of the same length with all code masked, so that a search finds nothing inside code. */
export function withCodeMasked(text: string, isMdx: boolean): string {
  const prose = masked(text, isMdx ? matchRanges(text, CODE_IN_MDX) : markdownCode(text));
  return masked(prose, matchRanges(prose, OTHER_CODE));
}
