import type { Json } from "./json.ts";

const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

/** Returns the longest prefix of `text` that fits in `bytes` of UTF-8, without splitting a character. */
export function startWithinBytes(text: string, bytes: number): string {
  if (text.length * 3 <= bytes) return text;
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(bytes)).read);
}

/** Moves an index back if it points between the halves of a surrogate pair. */
export function characterStart(text: string, index: number): number {
  return index > 0 && (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

/** Cuts a text to at most `length`, and ends it with an ellipsis if it was cut. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, characterStart(text, length - 1))}…`;
}

/** Collapses each run of whitespace and control characters to one space. */
export function oneLine(text: string): string {
  // The pattern skips single spaces, because replacing each of them would be most of the cost.
  return text.replace(/(?: [\s\p{Cc}]|[^\S ]|\p{Cc})[\s\p{Cc}]*/gu, " ").trim();
}

/**
 * Control, invisible and direction-changing characters, and line breaks that JSON leaves raw. A joiner or emoji
 * selector stays between visible characters, since Persian and emoji need them.
 */
export const HIDDEN_CHARACTER =
  /(?!(?<=[^\p{ASCII}\p{DI}])(?:\ufe0f|[\u200c\u200d](?!\p{DI})))[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{DI}]/u;

/** Matches what would start a tag or a link in a client that renders Markdown. */
const MARKUP_START = /<(?=[a-z!/?])|(?<=\])\(/;
const MISLEADING = new RegExp(`${HIDDEN_CHARACTER.source}|${MARKUP_START.source}`, "giu");

/** Writes untrusted data as one line of JSON, with hidden characters and markup escaped so that it cannot mislead. */
export function quote(value: Json): string {
  return JSON.stringify(value).replace(MISLEADING, (found) =>
    found
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

/** Like `quote`, but cut short enough for an error message. */
export function mention(value: Json): string {
  return shorten(quote(value), 120);
}

/** Writes an amount with its noun, such as "1 page" or "2 pages". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/**
 * Returns a function from an offset to its line number. It reads the text once, so offsets must be given in rising
 * order.
 */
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

/** Removes the indent that all the lines share. */
export function dedent(text: string): string {
  const indents = text.match(/^[ \t]*(?=\S)/gm) ?? [];
  const shared = indents.reduce((least, { length }) => Math.min(least, length), text.length);
  return text.replace(/^[ \t]+/gm, (indent) => indent.slice(shared));
}
