import { codeBlock, escapeInline, escapeLineStarts } from "../../markdown/syntax.ts";
import { columnsOf } from "./columns.ts";
import { type Headings, headingsFromOutline, headingsFromSizes } from "./headings.ts";
import type { PdfContent } from "./read.ts";
import { type Row, spansOf, textOf } from "./rows.ts";
import { withoutRunningText } from "./running-text.ts";
import { lineOf, tableAt } from "./tables.ts";

/** What the whole document tells about how to write its parts. */
interface Style {
  /** Its words in lower case, which tell a word that was broken at a line's end from one that has a hyphen. */
  readonly words: ReadonlySet<string>;
  /** Fixed-width type means code, unless most of the document is set in it. */
  readonly hasCode: boolean;
}

/** A gap this much larger than the usual one between lines begins a paragraph. */
const PARAGRAPH_GAP = 1.2;
const MAX_INDENT = 200;

function isFixedWidth(row: Row): boolean {
  return spansOf(row).every((span) => span.isFixedWidth);
}

function codeOf(rows: readonly Row[]): string {
  const margin = Math.min(...rows.map(({ cells }) => cells[0]?.left ?? 0));
  const lines = rows.map((row) => {
    let line = "";
    for (const { text, x, width } of spansOf(row)) {
      const column = Math.round((x - margin) / (width / text.length));
      line = line.padEnd(Math.min(column, MAX_INDENT)) + text;
    }
    return line;
  });
  return codeBlock(lines.join("\n"), "");
}

function paragraphOf(rows: readonly Row[], { words }: Style): string {
  const text = rows
    .map(lineOf)
    .join("\n")
    .replace(/(?<!\p{L})(\p{L}+)[-\u00ad\u2010]\n(\p{Ll}+)/gu, (_, start: string, end: string) =>
      words.has((start + end).toLowerCase()) ? start + end : `${start}-${end}`,
    );
  return escapeLineStarts(escapeInline(text)).replace(/^[•●▪◦■] ?(?:— )?/gm, "- ");
}

/** The distance between two baselines, in font sizes. */
function leading(above: Row, below: Row): number {
  return (below.y - above.y) / Math.max(above.size, below.size);
}

/** Writes rows that have no heading among them. Lines stay as they are, since in a menu each is a fact. */
function blocksOf(rows: readonly Row[], style: Style): string[] {
  const leadings = rows.slice(1).map((row, index) => leading(rows[index] ?? row, row));
  const usual = leadings.toSorted((a, b) => a - b)[Math.floor(leadings.length / 4)] ?? 0;
  const isCode = (row: Row): boolean => style.hasCode && isFixedWidth(row);
  const blocks: string[] = [];
  let open: Row[] = [];
  const close = (): void => {
    if (open.length > 0) blocks.push(open.every(isCode) ? codeOf(open) : paragraphOf(open, style));
    open = [];
  };
  let tableEnd = 0;
  for (const [index, row] of rows.entries()) {
    if (index < tableEnd) continue;
    const table = isCode(row) ? undefined : tableAt(rows, index);
    if (table) {
      close();
      blocks.push(table.markdown);
      tableEnd = index + table.length;
      continue;
    }
    const above = open.at(-1) ?? row;
    const isApart = !isCode(row) && leading(above, row) > usual * PARAGRAPH_GAP;
    if (isApart || isCode(above) !== isCode(row)) close();
    open.push(row);
  }
  close();
  return blocks;
}

function columnBlocks(column: readonly Row[], { before, replaced }: Headings, style: Style): string[] {
  const blocks: string[] = [];
  let section: Row[] = [];
  for (const row of column) {
    for (const { level, text } of before.get(row) ?? []) {
      blocks.push(...blocksOf(section, style), `${"#".repeat(level)} ${escapeInline(text).replace(/#$/, "\\#")}`);
      section = [];
    }
    if (!replaced.has(row)) section.push(row);
  }
  return [...blocks, ...blocksOf(section, style)];
}

export function pdfToMarkdown({ pages, outline }: PdfContent): string {
  const columnsByPage = withoutRunningText(pages.map(({ spans }) => spans)).map(columnsOf);
  const rowsByPage = columnsByPage.map((columns) => columns.flat());
  const rows = rowsByPage.flat();
  const headings = outline.length > 0 ? headingsFromOutline(rowsByPage, outline) : headingsFromSizes(rowsByPage);
  const style = {
    words: new Set(
      rows.flatMap(
        (row) =>
          textOf(row)
            .toLowerCase()
            .match(/\p{L}+/gu) ?? [],
      ),
    ),
    hasCode: rows.filter(isFixedWidth).length < rows.length * 0.8,
  };
  // A document with no headings gets one for each page, so that a hit can be read without all the rest.
  const numbersPages = headings.before.size === 0 && pages.length > 1;
  return columnsByPage
    .flatMap((columns, index) => {
      const blocks = columns.flatMap((column) => columnBlocks(column, headings, style));
      return numbersPages && blocks.length > 0 ? [`## Page ${index + 1}`, ...blocks] : blocks;
    })
    .join("\n\n");
}
