import { lineAt } from "../../../core/text.ts";

/** Where a line was written. */
export interface Origin {
  readonly file: string;
  readonly line: number;
}

/** A text that knows where each of its lines came from, so that a problem is reported where it can be mended. */
export interface Passage {
  readonly text: string;
  readonly origins: readonly Origin[];
}

const NO_ORIGIN: Origin = { file: "", line: 1 };
/** The indent, quote marks and list markers that begin a line. */
const MARGIN = /^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t])*/;

function linesOf(text: string, originOf: (index: number) => Origin): Passage {
  return { text, origins: Array.from({ length: lineAt(text, text.length) }, (_, index) => originOf(index)) };
}

/** A file's text, from the given line on. */
export function passageOfFile(text: string, { file, line }: Origin): Passage {
  return linesOf(text, (index) => ({ file, line: line + index }));
}

/** New text that stands for what was written at one place. */
export function passageAt(text: string, origin: Origin): Passage {
  return linesOf(text, () => origin);
}

export function originOfLine({ origins }: Passage, index: number): Origin {
  return origins[index] ?? NO_ORIGIN;
}

export function filterLines(passage: Passage, keep: (line: string, index: number) => boolean): Passage {
  const lines = passage.text.split("\n");
  const kept = lines.flatMap((line, index) => (keep(line, index) ? index : []));
  if (kept.length === 0) return passageAt("", originOfLine(passage, 0));
  return {
    text: kept.map((index) => lines[index]).join("\n"),
    origins: kept.map((index) => originOfLine(passage, index)),
  };
}

/** Takes the lines from index `from` up to, but not including, `to`. */
export function sliceLines(passage: Passage, from: number, to = Number.POSITIVE_INFINITY): Passage {
  return filterLines(passage, (_line, index) => index >= from && index < to);
}

export function withoutOuterBlankLines(passage: Passage): Passage {
  const lines = passage.text.split("\n");
  const hasText = (line: string): boolean => line.trim() !== "";
  return sliceLines(passage, lines.findIndex(hasText), lines.findLastIndex(hasText) + 1);
}

/** Puts each passage on the lines after the one before. */
export function joinLines(passages: readonly Passage[]): Passage {
  return { text: passages.map(({ text }) => text).join("\n"), origins: passages.flatMap(({ origins }) => origins) };
}

/** Puts a margin before each line but the first. */
export function withMargin({ text, origins }: Passage, margin: string): Passage {
  return { text: text.replace(/\n(?=(\n?))/g, (_end, blank) => `\n${blank ? margin.trimEnd() : margin}`), origins };
}

/** Returns the margin that continues the quotes and list items in which a line stands. */
export function marginOf(line: string): string {
  return (MARGIN.exec(line)?.[0] ?? "").replace(/[^>\t]/g, " ");
}

export function isOnlyMargin(line: string): boolean {
  return marginOf(line).length === line.length;
}

/** Joins passages end to end. A line counts as written where its first word was. */
export function concat(passages: readonly Passage[]): Passage {
  const origins: Origin[] = [];
  let lastLineHasWords = false;
  for (const passage of passages) {
    if (!lastLineHasWords) origins[Math.max(origins.length - 1, 0)] = originOfLine(passage, 0);
    for (const origin of passage.origins.slice(1)) origins.push(origin);
    const lastLineStart = passage.text.lastIndexOf("\n") + 1;
    if (lastLineStart > 0) lastLineHasWords = false;
    lastLineHasWords ||= !isOnlyMargin(passage.text.slice(lastLineStart));
  }
  return { text: passages.map(({ text }) => text).join(""), origins };
}
