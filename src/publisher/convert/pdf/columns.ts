import { isPrice, isPriced, type Row, rowsOf, type Span, spansOf, textOf } from "./rows.ts";

// A strip of white space may part two columns, which are read one after the other. It may also part a dish from its
// price, or a table's cells, which are read across. Only the text on its two sides can tell which.

/** A strip of white space that ends at `x`, and runs from the row `start` to before the row `end`. */
interface Gutter {
  readonly x: number;
  readonly start: number;
  readonly end: number;
}

const MIN_ROWS = 2;
const MIN_GUTTER_WIDTH = 6;
const MAX_GUTTERS_TRIED = 60;
const MAX_DEPTH = 12;
/** A page with more cells than this is a map or a large table, and is read across. */
const MAX_CELLS = 3000;

function shareOf<T>(items: readonly T[], test: (item: T) => boolean): number {
  return items.filter(test).length / items.length;
}

function widthOf(rows: readonly Row[]): number {
  const cells = rows.flatMap((row) => row.cells);
  return Math.max(...cells.map(({ right }) => right)) - Math.min(...cells.map(({ left }) => left));
}

function firstCell({ cells }: Row): string {
  return cells[0]?.text ?? "";
}

/** The rows that have a name and its price, if there are enough of them for a price list. */
function pricedRows(rows: readonly Row[]): Row[] {
  const priced = rows.filter((row) => isPriced(textOf(row)));
  return priced.length >= Math.max(MIN_ROWS, rows.length / 10) ? priced : [];
}

function arePriceLists(left: readonly Row[], right: readonly Row[]): boolean {
  const sides = [pricedRows(left), pricedRows(right)];
  if (sides.some((rows) => rows.length === 0)) return false;
  const agreeOn = (test: (row: Row) => boolean): boolean =>
    new Set(sides.map((rows) => shareOf(rows, test) > 0.5)).size === 1;
  // In a table such as "Tea, small 2.00, large 3.00", the words before the second price repeat.
  const haveOwnNames = sides.every(
    (rows) => new Set(rows.map((row) => textOf(row).replace(/\P{L}/gu, ""))).size > rows.length / 2,
  );
  const beginsWithPrice = (row: Row): boolean => isPrice(firstCell(row));
  const looksLikeMoney = (row: Row): boolean => /\p{Sc}|\d[.,]\d/u.test(textOf(row));
  return haveOwnNames && agreeOn(beginsWithPrice) && agreeOn(looksLikeMoney);
}

function hasPricesUnderNames(rows: readonly Row[]): boolean {
  const prices = rows.filter((row) => isPrice(textOf(row))).length;
  return prices >= MIN_ROWS && prices <= rows.length / 2;
}

/** Whether most rows are runs of words that fill the column. */
function isProse(rows: readonly Row[]): boolean {
  const width = widthOf(rows);
  const isFull = (row: Row): boolean => {
    const inked = row.cells.reduce((sum, { left, right }) => sum + right - left, 0);
    return inked > width * 0.75 && inked > row.size * 10;
  };
  return rows.length > MIN_ROWS && shareOf(rows, isFull) >= 0.5;
}

/** The cells of a table share their baselines, and columns that were set apart do so only by chance. */
function areOutOfStep(left: readonly Row[], right: readonly Row[]): boolean {
  const [fewer, more] = left.length < right.length ? [left, right] : [right, left];
  return fewer.length > 3 && shareOf(fewer, (row) => more.some(({ y }) => Math.abs(y - row.y) < 1)) < 0.35;
}

function areColumns(left: readonly Row[], right: readonly Row[]): boolean {
  if (left.length < MIN_ROWS || right.length < MIN_ROWS) return false;
  const widths = [widthOf(left), widthOf(right)];
  if (Math.min(...widths) < Math.max(...widths) / 4) return false;
  if (arePriceLists(left, right) || [left, right].every(hasPricesUnderNames)) return true;
  // Prices at the gutter's edge that have no name on their own side belong to the other side.
  const pricesAtEdge = right.filter((row) => isPrice(firstCell(row))).length;
  if (pricesAtEdge >= Math.max(MIN_ROWS, right.length / 10)) return false;
  if (shareOf(left, (row) => isPrice(textOf(row))) > 0.5) return false;
  // Names on the left, with descriptions and prices on the right, are one list.
  if (pricedRows(right).length > right.length / 3 && pricedRows(left).length === 0 && !isProse(left)) return false;
  return (isProse(left) && isProse(right)) || areOutOfStep(left, right);
}

/** A title in large type may happen to begin right of a gutter. It is still above both columns, and not in the second. */
function belowTitle(rows: readonly Row[], start: number, x: number): number {
  const firstOnLeft = rows.findIndex(({ cells }, index) => index >= start && cells.some(({ left }) => left < x));
  const size = rows[firstOnLeft]?.size ?? 0;
  return start + 1 + rows.slice(start, firstOnLeft).findLastIndex((row) => row.size > size);
}

/** Lists the gutters, the longest first. */
function guttersOf(rows: readonly Row[]): Gutter[] {
  const edges = new Set(rows.flatMap(({ cells }) => cells.map(({ left }) => Math.floor(left))));
  const gutters: Gutter[] = [];
  for (const x of edges) {
    const crosses = ({ cells }: Row): boolean =>
      cells.some(({ left, right }) => left < x && right > x - MIN_GUTTER_WIDTH);
    let start = 0;
    for (let end = 0; end <= rows.length; end++) {
      const row = rows[end];
      if (row && !crosses(row)) continue;
      const cells = rows.slice(start, end).flatMap((within) => within.cells);
      const hasTwoSides = cells.some(({ left }) => left < x) && cells.some(({ left }) => Math.floor(left) === x);
      if (hasTwoSides && end - start >= MIN_ROWS) gutters.push({ x, start: belowTitle(rows, start, x), end });
      start = end + 1;
    }
  }
  return gutters.sort((a, b) => b.end - b.start - (a.end - a.start) || a.x - b.x);
}

function split(rows: readonly Row[], depth: number): (readonly Row[])[] {
  if (rows.length === 0) return [];
  const isTooComplex = depth > MAX_DEPTH || rows.flatMap(({ cells }) => cells).length > MAX_CELLS;
  for (const { x, start, end } of isTooComplex ? [] : guttersOf(rows).slice(0, MAX_GUTTERS_TRIED)) {
    const spans = rows.slice(start, end).flatMap(spansOf);
    const left = rowsOf(spans.filter((span) => span.x < x));
    const right = rowsOf(spans.filter((span) => span.x >= x));
    if (!areColumns(left, right)) continue;
    return [rows.slice(0, start), left, right, rows.slice(end)].flatMap((part) => split(part, depth + 1));
  }
  return [rows];
}

/** Puts a page's text in reading order, as columns of rows. */
export function columnsOf(spans: readonly Span[]): (readonly Row[])[] {
  return split(rowsOf(spans), 0);
}
