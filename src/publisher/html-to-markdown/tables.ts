import { type ChildNode, type Element, isTag } from "domhandler";
import { isContent } from "../html/elements.ts";
import { hasDescendant } from "../html/tree.ts";
import { checkFitsInMemory } from "../input/memory.ts";

export interface Table {
  readonly rows: Element[][];
  /** Its caption, and anything that lies in it outside a cell. */
  readonly loose: ChildNode[];
  readonly hasHeader: boolean;
}

/** A browser draws the head first and the foot last, wherever they are written. */
function inDrawnOrder(sections: readonly ChildNode[]): ChildNode[] {
  const firstHead = sections.find((node) => isTag(node) && node.name === "thead");
  const firstFoot = sections.find((node) => isTag(node) && node.name === "tfoot");
  const rankOf = (node: ChildNode): number => Number(node === firstFoot) - Number(node === firstHead);
  return sections.toSorted((first, second) => rankOf(first) - rankOf(second));
}

export function readTable(table: Element): Table {
  const rows: Element[][] = [];
  const loose: ChildNode[] = [];
  let hasHead = false;
  const visit = (parent: Element, row: Element[] | undefined): void => {
    let current = row;
    for (const child of parent === table ? inDrawnOrder(table.children) : parent.children) {
      if (!isTag(child)) loose.push(child);
      else if (!isContent(child)) continue;
      else if (child.name === "td" || child.name === "th") {
        if (!current) rows.push([]);
        current ??= rows.at(-1);
        current?.push(child);
      } else if (child.name === "tr") {
        rows.push([]);
        visit(child, rows.at(-1));
      } else if (["thead", "tbody", "tfoot"].includes(child.name)) {
        hasHead ||= child.name === "thead" && rows.length === 0;
        visit(child, undefined);
      } else if (
        child.name !== "caption" &&
        child.name !== "table" &&
        hasDescendant(child, /^t[rdh]$/) &&
        !hasDescendant(child, /^table$/)
      ) {
        // A table that is built from roles may wrap its rows or cells in other elements.
        visit(child, current);
      } else loose.push(child);
    }
  };
  visit(table, undefined);
  const filled = rows.filter((row) => row.length > 0);
  return { rows: filled, loose, hasHeader: hasHead || filled[0]?.every(({ name }) => name === "th") === true };
}

/** Whether a table only arranges the page, as on older sites and around line numbers. */
export function isLayout(element: Element, { rows, hasHeader }: Table = readTable(element)): boolean {
  if (element.attribs.role === "presentation" || rows.length === 0) return true;
  return !hasHeader && (hasDescendant(element, /^(?:table|h[1-6])$/) || rows.flat().length === 1);
}

/** The bytes of heap that each place of a grid takes until it is published, and each letter in one. */
const PLACE_COST = 100;
const LETTER_COST = 12;

function spanOf(written: string | undefined): number {
  return written === undefined ? 1 : Math.min(Math.max(Number.parseInt(written, 10) || 1, 1), 100);
}

export function tableMarkdown({ rows, hasHeader }: Table, textOf: (cell: Element, row: number) => string): string {
  const grid: string[][] = rows.map(() => []);
  let columns = 0;
  let length = 0;
  for (const [y, row] of rows.entries()) {
    let x = 0;
    for (const cell of row) {
      const text = textOf(cell, y + (hasHeader ? 0 : 1)).replaceAll("|", "\\|");
      const height = spanOf(cell.attribs.rowspan);
      const width = spanOf(cell.attribs.colspan);
      while (grid[y]?.[x] !== undefined) x++;
      // Markdown has no spans, so a cell is repeated in each place that it covers. One that fills its row is only a caption.
      const isCaption = row.length === 1 && x === 0;
      // Spans, or one wide row, can make a grid far larger than its HTML.
      columns = Math.max(columns, x + width);
      length += text.length * (isCaption ? 1 : width) * Math.min(height, rows.length - y);
      checkFitsInMemory(undefined, rows.length * columns * PLACE_COST + length * LETTER_COST);
      for (const line of grid.slice(y, y + height)) {
        for (let step = 0; step < width; step++) line[x + step] = step === 0 || !isCaption ? text : "";
      }
    }
  }
  const lines = [hasHeader ? (grid.shift() ?? []) : [], Array<string>(columns).fill("---"), ...grid];
  return lines.map((line) => `| ${Array.from({ length: columns }, (_, x) => line[x] ?? "").join(" | ")} |`).join("\n");
}
