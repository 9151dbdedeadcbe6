import { countOccurrences } from "../../base/count.ts";
import { type Row, rowsOf, type Span, spansOf, textOf } from "./rows.ts";

const MIN_REPEATS = 3;

/** The ways to recognize a row on other pages: by its text, or by its text with a number that follows the page's. */
function keysOf(row: Row, pageIndex: number): string[] {
  const text = textOf(row);
  const numbered = [...text.matchAll(/(?<![\p{Sc}\d.,])\d+(?![.,]?\d)/gu)].map(
    ({ 0: digits, index }) =>
      `${text.slice(0, index)}\n${Number(digits) - pageIndex}\n${text.slice(index + digits.length)}`,
  );
  return [text, ...numbered].map((key) => `${Math.round(row.y)} ${key}`);
}

/** Drops page numbers, and keeps a header or footer that repeats only where it first stands. */
export function withoutRunningText(pages: readonly (readonly Span[])[]): Span[][] {
  const edges = pages.map((spans, pageIndex) => {
    const rows = rowsOf(spans);
    const outermost = rows.filter((_, index) => index === 0 || index === rows.length - 1);
    return outermost.map((row) => ({ row, keys: keysOf(row, pageIndex) }));
  });
  const repeats = countOccurrences(edges.flat().flatMap(({ keys }) => keys));
  const seen = new Set<string>();
  const dropped = new Set<Span>();
  for (const { row, keys } of edges.flat()) {
    const key = keys.find((candidate) => (repeats.get(candidate) ?? 0) >= MIN_REPEATS);
    if (key === undefined) continue;
    const hasWords = /\p{L}/u.test(key);
    const isPageNumber = !hasWords && key.includes("\n");
    // A row of prices that repeats, or a table's heading, is needed on each page.
    const isRepeatedText = hasWords && seen.has(key) && row.cells.length <= 2;
    if (isPageNumber || isRepeatedText) for (const span of spansOf(row)) dropped.add(span);
    seen.add(key);
  }
  return pages.map((spans) => spans.filter((span) => !dropped.has(span)));
}
