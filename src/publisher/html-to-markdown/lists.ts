import type { ChildNode, Element } from "domhandler";
import { isContent } from "../html/elements.ts";
import { hangingIndent } from "../markdown/syntax.ts";

const ROMAN_NUMERALS = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const MAX_ROMAN = 3999;

function inLetters(number: number): string {
  const last = String.fromCharCode(97 + ((number - 1) % 26));
  return number > 26 ? inLetters(Math.floor((number - 1) / 26)) + last : last;
}

function inRoman(number: number): string {
  const [numeral, value] = ROMAN_NUMERALS.find(([, size]) => size <= number) ?? [];
  return numeral && value ? numeral + inRoman(number - value) : "";
}

/** Markdown counts only in digits, so any other label goes after a bullet. */
function markerFor(number: number, type = "1"): string {
  const isLettered = /^a$/i.test(type) && number > 0;
  const isRoman = /^i$/i.test(type) && number > 0 && number <= MAX_ROMAN;
  if (!isLettered && !isRoman) return number < 0 ? `- ${number}. ` : `${number}. `;
  const label = isLettered ? inLetters(number) : inRoman(number);
  return `- ${type === type.toUpperCase() ? label.toUpperCase() : label}. `;
}

function integerIn(written: string | undefined): number | undefined {
  return /^-?\d{1,8}$/.test(written?.trim() ?? "") ? Number(written) : undefined;
}

/** The marker of each item of an ordered list, numbered as a browser would. Text elsewhere may refer to those numbers. */
export function listMarkers({ name, attribs, children }: Element): Map<ChildNode, string> {
  const markers = new Map<ChildNode, string>();
  if (name !== "ol") return markers;
  const items = children.filter(isContent).filter((item) => item.name !== "ul" && item.name !== "ol");
  const step = attribs.reversed === undefined ? 1 : -1;
  let number = integerIn(attribs.start) ?? (step === 1 ? 1 : items.length);
  for (const item of items) {
    number = integerIn(item.attribs.value) ?? number;
    markers.set(item, markerFor(number, item.attribs.type ?? attribs.type));
    number += step;
  }
  return markers;
}

export function listItem(marker: string, blocks: readonly string[]): string {
  // A nested list follows its item's text directly, unless that text is a table.
  const body = blocks.reduce(
    (text, block) => `${text}${/^(?:-|1\.) \S/.test(block) && !text.endsWith("|") ? "\n" : "\n\n"}${block}`,
  );
  if (!marker.startsWith("- ") || marker === "- ") return hangingIndent(marker, body);
  // A label must not share its line with the start of a fence, a table or a quote.
  const label = marker.slice(2);
  return hangingIndent("- ", /^(?:```|[-|>] |\d+\. )/.test(body) ? `${label.trim()}\n\n${body}` : label + body);
}
