import type { Element } from "domhandler";
import { count, oneLine, quote, shorten } from "../../../core/text.ts";
import { classMatcher, descendants, isHeading, textContent } from "../../html/tree.ts";
import { PICTURE_ATTRIBUTE } from "../../html-to-markdown/apply-styles.ts";
import { isLayout, readTable } from "../../html-to-markdown/tables.ts";
import { type BlockCounts, countBlocks } from "../../markdown/parser.ts";

const NOUNS: Record<keyof BlockCounts, string> = { code: "code blocks", table: "tables", heading: "headings" };

function kindOf(element: Element): keyof BlockCounts | undefined {
  if (element.name === "pre") return "code";
  if (element.name === "table") return isLayout(element) ? undefined : "table";
  return isHeading(element) ? "heading" : undefined;
}

function countInHtml(elements: readonly Element[]): BlockCounts {
  const counts = { code: 0, table: 0, heading: 0 };
  for (const element of elements) {
    const kind = kindOf(element);
    if (kind && textContent(element).trim()) counts[kind]++;
  }
  return counts;
}

/** Lists the structure that a copy lacks of its page's elements, by parsing the copy and comparing counts. */
export function structureLosses(elements: readonly Element[], markdown: string): string[] {
  const page = countInHtml(elements);
  const copy = countBlocks(markdown);
  const kinds = Object.keys(NOUNS) as (keyof BlockCounts)[];
  return kinds.flatMap((kind) =>
    copy[kind] < page[kind] ? [`Its copy has ${copy[kind]} of its ${page[kind]} ${NOUNS[kind]}.`] : [],
  );
}

const isSymbol = classMatcher("icon|fa|fas|far|bi|glyphicon|check\\w*|tick|cross|yes|no|dot");

function isPicture(element: Element): boolean {
  return /^(?:svg|img|canvas)$/.test(element.name) || isSymbol(element) || PICTURE_ATTRIBUTE in element.attribs;
}

/** Whether a cell shows something, but has no words for it. */
function showsOnlyPicture(cell: Element): boolean {
  if (textContent(cell).trim()) return false;
  const inside = descendants(cell);
  if (inside.some(({ name, attribs }) => attribs.alt || attribs["aria-label"] || name === "input")) return false;
  return [cell, ...inside].some(isPicture);
}

/** A sentence for each table with such cells, since a blank cell reads as "no". */
export function emptiedCells(elements: readonly Element[]): string[] {
  const tables = elements.filter(({ name }) => name === "table");
  return tables.flatMap((element) => {
    const table = readTable(element);
    if (isLayout(element, table)) return [];
    const rows = table.rows.filter((row) => row.some((cell) => textContent(cell).trim()));
    const emptied = rows.flatMap((row) => row.filter(showsOnlyPicture).map(() => row));
    const [firstRow] = emptied;
    if (!firstRow) return [];
    const start = quote(shorten(oneLine(firstRow.map(textContent).join(" ")), 40));
    return `A table has ${count(emptied.length, "cell")} with a picture and no words, the first in the row ${start}. Give each picture a name, with alt or aria-label.`;
  });
}
