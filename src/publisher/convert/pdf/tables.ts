import { escapeInline } from "../../markdown/syntax.ts";
import { type Cell, isPrice, type Row } from "./rows.ts";

/** Justified text has gaps of up to this many font sizes. */
const MAX_STRETCHED_SPACE = 1.5;
/** A dish's description may stand between two rows of a table. */
const MAX_ROWS_BETWEEN = 3;
/** Rows of two cells read as well as lines, such as "Soup — 4.50". */
const MIN_COLUMNS = 3;

function isWideGap(row: Row, index: number): boolean {
  const gap = (row.cells[index]?.left ?? 0) - (row.cells[index - 1]?.right ?? Number.POSITIVE_INFINITY);
  return gap > row.size * MAX_STRETCHED_SPACE;
}

export function hasWideGap(row: Row): boolean {
  return row.cells.some((_, index) => isWideGap(row, index));
}

/** Writes a row as one line, with a dash for each wide gap. */
export function lineOf(row: Row): string {
  return row.cells
    .map(({ text }, index) => (isWideGap(row, index) ? `— ${text}` : text))
    .join(" ")
    .replace(" … — ", " — ");
}

/** The first column that a cell overlaps, or else the nearest. */
function columnOf(cell: Cell, columns: readonly Cell[]): number {
  const distances = columns.map(({ left, right }) => Math.max(0, left - cell.right, cell.left - right));
  return distances.indexOf(Math.min(...distances));
}

/** Lists the rows from `start` up to the last that has a wide gap and is close to the one before it. */
function candidateRows(rows: readonly Row[], start: number): readonly Row[] {
  let end = start;
  for (let index = start; index < rows.length && index - end <= MAX_ROWS_BETWEEN; index++) {
    const row = rows[index];
    if (row && hasWideGap(row)) end = index + 1;
    else if (index === start) break;
  }
  return rows.slice(start, end);
}

/** Writes the table that begins at `start`, if one does. An empty cell is kept, so each price stays under its heading. */
export function tableAt(rows: readonly Row[], start: number): { markdown: string; length: number } | undefined {
  const candidates = candidateRows(rows, start);
  const spaced = candidates.filter(hasWideGap);
  const [fullest] = spaced.toSorted((a, b) => b.cells.length - a.cells.length);
  if (!fullest || fullest.cells.length < MIN_COLUMNS || spaced.length < 2) return undefined;
  // The fullest row may be a heading with no cell above the rows' names.
  const outlier = spaced.flatMap(({ cells }) => cells).find(({ right }) => right < (fullest.cells[0]?.left ?? 0));
  const columns = outlier ? [outlier, ...fullest.cells] : fullest.cells;
  const fits = ({ cells }: Row): boolean => new Set(cells.map((cell) => columnOf(cell, columns))).size === cells.length;
  if (spaced.filter(fits).length < Math.max(2, spaced.length * 0.7)) return undefined;

  const grid = candidates.map(({ cells }) => {
    const texts = columns.map((): string[] => []);
    for (const cell of cells) texts[columnOf(cell, columns)]?.push(cell.text);
    return texts.map((parts) => escapeInline(parts.join(" ")).replaceAll("|", "\\|"));
  });
  const hasHeading = !grid[0]?.some(isPrice);
  const heading = (hasHeading && grid.shift()) || columns.map(() => "");
  const lines = [heading, columns.map(() => "---"), ...grid].map((cells) => `| ${cells.join(" | ")} |`);
  return { markdown: lines.join("\n"), length: candidates.length };
}
