import { isList, isObject, type Json } from "../../core/json.ts";
import { byteLength, characterStart, startWithinBytes } from "../../core/text.ts";
import { clamp } from "./tool.ts";

/** A caller who names a limit gets that much, up to this many times the usual size. */
const ASKED_FACTOR = 10;

export const PAGING_ARGUMENTS = {
  offset: { type: "integer", description: "How many to skip. Default 0." },
  limit: { type: "integer", description: "How many to return. Default: as many as fit." },
} as const;

export interface Window {
  readonly offset?: number;
  readonly limit?: number;
}

function sizeOf(value: Json | undefined): number {
  return byteLength(JSON.stringify(value ?? null));
}

/** Makes a value fit by cutting its largest parts, each with a mark that says so. */
export function abridge(value: Json, budget: number): Json {
  const size = sizeOf(value);
  if (size <= budget) return value;
  if (typeof value === "string") {
    return `${startWithinBytes(value, Math.floor(Math.max(0, budget - 40) * (byteLength(value) / size)))}… [cut from ${size} bytes]`;
  }
  if (isObject(value)) {
    const members = Object.entries(value).map(([key, member = null]) => ({ key, member, size: sizeOf(member) }));
    let room = budget - sizeOf(Object.keys(value)) - members.length;
    // The smallest first, so that what they leave of their share goes to the larger.
    for (const [index, item] of members.toSorted((a, b) => a.size - b.size).entries()) {
      if (room > 0) item.member = abridge(item.member, Math.max(60, room / (members.length - index)));
      room -= sizeOf(item.member);
    }
    if (room > -200) return Object.fromEntries(members.map(({ key, member }) => [key, member]));
  }
  return `[cut: ${isList(value) ? `a list of ${value.length}` : "an object"}, ${size} bytes]`;
}

export interface Slice {
  readonly offset: number;
  readonly items: Json[];
  readonly notes: string[];
}

/** As many items as were asked for or as fit, and never none, with a note on how to go on. */
export function sliceOf(
  all: readonly Json[],
  window: Window,
  budget: number,
  about: { noun: string; whenCut: string; usualLimit?: number },
): Slice {
  const offset = Math.max(0, window.offset ?? 0);
  const limit = Math.max(1, window.limit ?? about.usualLimit ?? all.length);
  const allowed = window.limit === undefined ? budget : budget * ASKED_FACTOR;
  const items: Json[] = [];
  const notes: string[] = [];
  let room = allowed;
  for (const item of all.slice(offset, offset + limit)) {
    room -= sizeOf(item) + 1;
    if (room >= 0) items.push(item);
    else {
      if (items.length === 0) {
        items.push(abridge(item, allowed));
        notes.push(`This one is too large to give whole, and is marked where it is cut. ${about.whenCut}`);
      }
      break;
    }
  }
  const end = offset + items.length;
  if (end < all.length)
    notes.push(
      `These are ${about.noun} ${offset + 1} to ${end} of ${all.length}. For more, call again with offset: ${end}.`,
    );
  if (offset > 0 && offset >= all.length)
    notes.push(`The offset is past the end: there are ${all.length} ${about.noun}.`);
  return { offset, items, notes };
}

/** A piece of a long text. Pieces rejoin exactly, and end at a paragraph or a line where one is near. */
export function pieceOf(text: string, { offset = 0, limit }: Window, budget: number): { text: string; end: number } {
  const start = characterStart(text, clamp(offset, 0, text.length));
  const piece =
    limit === undefined
      ? startWithinBytes(text.slice(start, start + budget + 1), budget)
      : text.slice(start, characterStart(text, start + Math.max(2, limit)));
  if (start + piece.length === text.length) return { text: piece, end: text.length };
  const breaks = ["\n\n", "\n", " "].map((mark) => piece.lastIndexOf(mark) + mark.length);
  const length = breaks.find((at) => at > Math.max(2, piece.length * 0.7)) ?? piece.length;
  return { text: piece.slice(0, length), end: start + length };
}
