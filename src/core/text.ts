import type { Json } from "./json.ts";

const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

/** The longest start of `text` that fits in `bytes` of UTF-8, with no split character. */
export function startWithinBytes(text: string, bytes: number): string {
  if (text.length * 3 <= bytes) return text;
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(bytes)).read);
}

/** Moves an index back if it points between the halves of a surrogate pair. */
export function characterStart(text: string, index: number): number {
  return index > 0 && (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, characterStart(text, length - 1))}…`;
}

export function oneLine(text: string): string {
  // A lone space is left alone, since replacing each one is most of the cost.
  return text.replace(/(?: [\s\p{Cc}]|[^\S ]|\p{Cc})[\s\p{Cc}]*/gu, " ").trim();
}

/**
 * Control, invisible and direction-changing characters, and line breaks that JSON leaves raw. A joiner or emoji
 * selector stays between visible characters, since Persian and emoji need them.
 */
export const HIDDEN_CHARACTER =
  /(?!(?<=[^\p{ASCII}\p{DI}])(?:\ufe0f|[\u200c\u200d](?!\p{DI})))[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{DI}]/u;

/** What would start a tag or a link, in a client that renders Markdown. */
const MARKUP_START = /<(?=[a-z!/?])|(?<=\])\(/;
const MISLEADING = new RegExp(`${HIDDEN_CHARACTER.source}|${MARKUP_START.source}`, "giu");

/** A value as one line of JSON that can hide nothing and cannot pass for our own words. */
export function quote(value: Json): string {
  return JSON.stringify(value).replace(MISLEADING, (found) =>
    found
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

/** A quoted value, short enough for an error message. */
export function mention(value: Json): string {
  return shorten(quote(value), 120);
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** Gives the line of each offset, for offsets in rising order, in one pass over the text. */
export function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let next = text.indexOf("\n");
  return (offset) => {
    for (; next !== -1 && next < offset; next = text.indexOf("\n", next + 1)) line++;
    return line;
  };
}

export function lineAt(text: string, offset: number): number {
  return lineCounter(text)(offset);
}

/** Without the indent that all its lines share. */
export function dedent(text: string): string {
  const indents = text.match(/^[ \t]*(?=\S)/gm) ?? [];
  const shared = indents.reduce((least, { length }) => Math.min(least, length), text.length);
  return text.replace(/^[ \t]+/gm, (indent) => indent.slice(shared));
}
