import { oneLine } from "../../../core/text.ts";

// A PDF has no lines or tables, only pieces of text at positions, in any order. These functions group them by position.

/** A piece of text. `x` is its left edge, and `y` its baseline, in points from the page's top left corner. */
export interface Span {
  readonly text: string;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly size: number;
  readonly isFixedWidth: boolean;
}

/** Text with no gap in it that is wider than a space. */
export interface Cell {
  readonly text: string;
  readonly left: number;
  readonly right: number;
  readonly spans: readonly Span[];
}

/** All the text on one baseline. */
export interface Row {
  readonly cells: readonly Cell[];
  readonly y: number;
  /** The font size of most of its letters. */
  readonly size: number;
}

// These distances are multiples of the font size.
const MAX_BASELINE_SHIFT = 0.65;
const MIN_WORD_GAP = 0.15;
const MIN_CELL_GAP = 0.8;

const CURRENCY = String.raw`(?:\p{Sc}|CHF|EUR|USD|GBP|kr\.?|zł|Kč|円|元|원)`;
const PRICE = String.raw`(?:${CURRENCY} ?\d[\d.,]*|\d[\d.,]*-? ?${CURRENCY}|\d{1,3}(?:[.,](?:\d\d?|[-–]))?)`;
const ONLY_PRICES = new RegExp(`^(?:${PRICE}(?:[ /|–-]+|$))+$`, "u");
const PRICE_AT_EDGE = new RegExp(String.raw`(?:^|[ …])${PRICE}(?: ?\([^()]*\))?$|^${PRICE} `, "u");
/** The dots that lead the eye from a name to its price or page. */
const LEADER = / ?(?:[.·…_] ?){4,}/g;

export function isPrice(text: string): boolean {
  return text.length < 40 && ONLY_PRICES.test(text);
}

/** Whether a line has words, and a price or a page number before or after them. */
export function isPriced(text: string): boolean {
  return PRICE_AT_EDGE.test(text) && /\p{L}{2}/u.test(text) && !isPrice(text);
}

export function textOf({ cells }: Row): string {
  return cells.map(({ text }) => text).join(" ");
}

export function spansOf({ cells }: Row): Span[] {
  return cells.flatMap(({ spans }) => spans);
}

/** The font size that most of the letters have. */
export function mainSize(spans: readonly Span[]): number {
  const lengths = new Map<number, number>();
  for (const { size, text } of spans) {
    const rounded = Math.round(size * 2) / 2 || size;
    lengths.set(rounded, (lengths.get(rounded) ?? 0) + text.length);
  }
  return [...lengths].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 1;
}

function gapBetween(before: Span, after: Span): number {
  return (after.x - before.x - before.width) / Math.max(before.size, after.size);
}

function cellOf(spans: readonly Span[]): Cell {
  const pieces = spans.map((span, index) => {
    const before = spans[index - 1];
    if (!before) return span.text;
    // A raised digit, such as a note on allergens or the cents of a price, must not become part of the number before it.
    const isRaisedDigit = /\d$/.test(before.text) && /^\d/.test(span.text) && before.y - span.y > before.size / 5;
    if (isRaisedDigit) return `^${span.text}`;
    return gapBetween(before, span) > MIN_WORD_GAP ? ` ${span.text}` : span.text;
  });
  const joined = pieces.join("");
  const isRightToLeft = (joined.match(/[\p{sc=Arabic}\p{sc=Hebrew}]/gu)?.length ?? 0) > joined.length / 2;
  const text = isRightToLeft ? pieces.toReversed().join(" ") : joined;
  return {
    text: oneLine(text.replace(LEADER, " … ")),
    left: spans[0]?.x ?? 0,
    right: spans.reduce((right, { x, width }) => Math.max(right, x + width), 0),
    spans,
  };
}

function rowOf(spans: readonly Span[]): Row {
  const groups: Span[][] = [];
  for (const span of spans.toSorted((a, b) => a.x - b.x)) {
    const group = groups.at(-1);
    const before = group?.at(-1);
    // Shadows and imitated bold type draw the same text twice.
    if (before?.text === span.text && span.x - before.x < span.width / span.text.length / 2) continue;
    if (group && before && gapBetween(before, span) < MIN_CELL_GAP) group.push(span);
    else groups.push([span]);
  }
  const longest = spans.reduce((best, span) => (span.text.length > best.text.length ? span : best));
  return { cells: groups.map(cellOf), y: longest.y, size: mainSize(spans) };
}

/** Groups spans into rows, from the top down. */
export function rowsOf(spans: readonly Span[]): Row[] {
  const groups: { anchor: Span; spans: Span[] }[] = [];
  for (const span of spans.toSorted((a, b) => a.y - b.y)) {
    const group = groups.at(-1);
    if (group && span.y - group.anchor.y < MAX_BASELINE_SHIFT * Math.min(span.size, group.anchor.size)) {
      group.spans.push(span);
      // A raised mark comes first, and is not where the row's baseline is.
      if (span.size > group.anchor.size) group.anchor = span;
    } else {
      groups.push({ anchor: span, spans: [span] });
    }
  }
  return groups.map((group) => rowOf(group.spans));
}
