import { isList, isObject, type Json } from "../../core/json.ts";
import { byteLength, characterStart, startWithinBytes } from "../../core/text.ts";
import { type ListPart, type ListWindow, partOf } from "../../search/query/page-list.ts";
import { clamp } from "./tool.ts";

/** A caller who gives a `limit` may get a result of up to this many times the usual budget. */
const EXPLICIT_LIMIT_FACTOR = 10;

export const PAGING_ARGUMENTS = {
  offset: { type: "integer", description: "How many to skip. Default 0." },
  limit: { type: "integer", description: "How many to return. Default: as many as fit." },
} as const;

export interface PageRequest {
  readonly offset?: number;
  readonly limit?: number;
}

function sizeOf(value: Json | undefined): number {
  return byteLength(JSON.stringify(value ?? null));
}

/** Makes a value fit by cutting its largest parts, each with a mark that says so. */
export function truncateToFit(value: Json, budget: number): Json {
  const size = sizeOf(value);
  if (size <= budget) return value;
  if (typeof value === "string") {
    // Escapes make the JSON longer than the text, so the text's budget shrinks by the same ratio.
    const textBudget = Math.floor(Math.max(0, budget - 40) * (byteLength(value) / size));
    return `${startWithinBytes(value, textBudget)}… [cut from ${size} bytes]`;
  }
  if (isObject(value)) {
    const members = Object.entries(value).map(([key, member = null]) => ({ key, member, size: sizeOf(member) }));
    let room = budget - sizeOf(Object.keys(value)) - members.length;
    // Members are fitted smallest first, so that the room they do not use goes to the larger ones.
    for (const [index, item] of members.toSorted((a, b) => a.size - b.size).entries()) {
      if (room > 0) item.member = truncateToFit(item.member, Math.max(60, room / (members.length - index)));
      room -= sizeOf(item.member);
    }
    if (room > -200) return Object.fromEntries(members.map(({ key, member }) => [key, member]));
  }
  return `[cut: ${isList(value) ? `a list of ${value.length}` : "an object"}, ${size} bytes]`;
}

export interface PagedItems {
  readonly offset: number;
  readonly items: Json[];
  readonly notes: string[];
}

interface ListWording {
  readonly noun: string;
  readonly adviceIfCut: string;
}

/** The part of a list that a request asks for. */
export function windowOf({ offset = 0, limit }: PageRequest, budget: number, defaultLimit = Infinity): ListWindow {
  return {
    offset: Math.max(0, offset),
    limit: Math.max(1, limit ?? defaultLimit),
    bytes: limit === undefined ? budget : budget * EXPLICIT_LIMIT_FACTOR,
  };
}

/** Like `fitToWindow`, for a list that is at hand whole. */
export function paginate(
  all: readonly Json[],
  paging: PageRequest,
  budget: number,
  options: ListWording & { readonly defaultLimit?: number },
): PagedItems {
  const window = windowOf(paging, budget, options.defaultLimit);
  return fitToWindow(partOf(all, window), window, options);
}

/**
 * Returns as many items as were asked for or as fit, with a note on how to go on. An item too large to fit alone is
 * cut.
 */
export function fitToWindow(part: ListPart<Json>, window: ListWindow, options: ListWording): PagedItems {
  const { offset, limit, bytes } = window;
  const items: Json[] = [];
  const notes: string[] = [];
  let room = bytes;
  for (const item of part.items.slice(0, limit)) {
    room -= sizeOf(item) + 1;
    if (room >= 0) {
      items.push(item);
      continue;
    }
    if (items.length === 0) {
      items.push(truncateToFit(item, bytes));
      notes.push(`This one is too large to give whole, and is marked where it is cut. ${options.adviceIfCut}`);
    }
    break;
  }
  const end = offset + items.length;
  if (end < part.total)
    notes.push(
      `These are ${options.noun} ${offset + 1} to ${end} of ${part.total}. For more, call again with offset: ${end}.`,
    );
  if (offset > 0 && offset >= part.total)
    notes.push(`The offset is past the end: there are ${part.total} ${options.noun}.`);
  return { offset, items, notes };
}

/** Returns one piece of a long text. Pieces rejoin exactly, and end at a paragraph or a line where one is near. */
export function paginateText(
  text: string,
  { offset = 0, limit }: PageRequest,
  budget: number,
): { text: string; end: number } {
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
