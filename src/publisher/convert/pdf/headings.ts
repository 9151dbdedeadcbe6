import type { OutlineEntry } from "./read.ts";
import { mainSize, type Row, spansOf, textOf } from "./rows.ts";

export interface Heading {
  readonly text: string;
  readonly level: number;
}

/** Where a document's headings go. */
export interface Headings {
  /** The headings to write before a row. */
  readonly before: Map<Row, Heading[]>;
  /** The rows that only say what a heading says. */
  readonly replaced: Set<Row>;
}

const MAX_TITLE_ROWS = 3;
/** How many letters a heading on the page may have before its title in the outline, as in "Chapter 12". */
const MAX_LABEL_LENGTH = 12;
const MIN_HEADING_SCALE = 1.2;
const MAX_HEADING_LENGTH = 80;
const MAX_HEADING_LEADING = 1.5;
/** A line with a price is a dish, however large. */
const MONEY = /\p{Sc}|\d[.,]\d\d$/u;

function lettersOf(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

function add({ before }: Headings, row: Row, heading: Heading): void {
  before.set(row, [...(before.get(row) ?? []), heading]);
}

/** Finds the rows that show an entry's title, nearest to where the entry points. */
function rowsOfTitle(rows: readonly Row[], { title, y }: OutlineEntry): Row[] | undefined {
  const wanted = lettersOf(title);
  const letters = rows.map((row) => lettersOf(textOf(row)));
  const matches = rows.flatMap((first, start) => {
    for (let end = start + 1; end <= start + MAX_TITLE_ROWS; end++) {
      const shown = letters.slice(start, end).join("");
      const labelLength = shown.length - wanted.length;
      const beginsInFirstRow = labelLength < (letters[start]?.length ?? 0);
      if (!shown.endsWith(wanted) || !beginsInFirstRow) continue;
      const isLabelled = labelLength <= MAX_LABEL_LENGTH && /\d|^.?$/.test(shown.slice(0, labelLength));
      if (isLabelled)
        return [{ rows: rows.slice(start, end), rank: y === undefined ? -first.size : Math.abs(first.y - y) }];
    }
    return [];
  });
  return matches.sort((a, b) => a.rank - b.rank)[0]?.rows;
}

/** `pages` holds each page's rows in reading order. */
export function headingsFromOutline(pages: readonly (readonly Row[])[], outline: readonly OutlineEntry[]): Headings {
  const headings: Headings = { before: new Map(), replaced: new Set() };
  for (const entry of outline) {
    const level = Math.min(entry.depth + 2, 6);
    const rows = (pages[entry.pageIndex] ?? []).filter((row) => !headings.replaced.has(row));
    const shown = rowsOfTitle(rows, entry) ?? [];
    const place =
      shown[0] ??
      rows.find(({ y }) => y >= (entry.y ?? 0)) ??
      pages
        .slice(entry.pageIndex + 1)
        .flat()
        .at(0);
    if (place) add(headings, place, { text: shown.map(textOf).join(" ") || entry.title, level });
    for (const row of shown) headings.replaced.add(row);
  }
  return headings;
}

/** Without an outline, a short line in large type is a heading. */
export function headingsFromSizes(pages: readonly (readonly Row[])[]): Headings {
  const rows = pages.flat();
  const bodySize = mainSize(rows.flatMap(spansOf));
  const large = rows.filter((row) => {
    const text = textOf(row);
    const isLarge = row.size >= bodySize * MIN_HEADING_SCALE && row.cells.length === 1;
    return isLarge && text.length <= MAX_HEADING_LENGTH && /\p{L}{2}/u.test(text) && !MONEY.test(text);
  });
  const sizes = [...new Set(large.map(({ size }) => size))].sort((a, b) => a - b);
  const headings: Headings = { before: new Map(), replaced: new Set(large) };
  const wrapped: { first: Row; lines: Row[] }[] = [];
  for (const row of large) {
    const heading = wrapped.at(-1);
    const above = heading?.lines.at(-1);
    const isNextLine = above?.size === row.size && row.y > above.y && row.y - above.y < row.size * MAX_HEADING_LEADING;
    if (heading && isNextLine && rows[rows.indexOf(row) - 1] === above) heading.lines.push(row);
    else wrapped.push({ first: row, lines: [row] });
  }
  for (const { first, lines } of wrapped) {
    // The largest sizes are on the cover, so only the smallest makes a lower level.
    const level = sizes.length > 1 && first.size === sizes[0] ? 3 : 2;
    add(headings, first, { text: lines.map(textOf).join(" "), level });
  }
  return headings;
}
