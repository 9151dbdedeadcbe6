import { characterStart } from "../../core/text.ts";
import type { SearchDocument } from "../layout/document.ts";
import type { StoredSection } from "../layout/pieces.ts";

/** A longer section is stored in stretches, so that a hit in it does not fetch it all. */
const MAX_STRETCH_LENGTH = 6000;
/** A section with less text than this is little more than its heading, so its snippet runs on into the next. */
const SHORTEST_TEXT = 40;
const NEXT_LENGTH = 200;
const MAX_HEADING_LENGTH = 500;

/** Ends at a sentence if there is one in the second half, so that few phrases are cut, and otherwise at a word. */
function stretchEnd(text: string, start: number): number {
  const limit = start + MAX_STRETCH_LENGTH;
  if (text.length <= limit) return text.length;
  const half = start + MAX_STRETCH_LENGTH / 2;
  const secondHalf = text.slice(half, limit);
  const at = [". ", "。", " "].map((mark) => secondHalf.lastIndexOf(mark)).find((found) => found !== -1);
  return at === undefined ? characterStart(text, limit) : half + at + 1;
}

function stretchesOf(text: string): string[] {
  const stretches: string[] = [];
  let start = 0;
  do {
    const end = stretchEnd(text, start);
    stretches.push(text.slice(start, end).trim());
    start = end;
  } while (start < text.length);
  return stretches;
}

/** Cuts a document's text into the sections that are ranked. The first is the text before any heading. */
export function storedSections({ title, text, sections }: SearchDocument): StoredSection[] {
  const stored: StoredSection[] = [];
  const add = (start: number, end: number, id?: string, path?: readonly string[]): void => {
    const isShort = end - start < SHORTEST_TEXT && end < text.length;
    const next = isShort ? text.slice(end, characterStart(text, end + NEXT_LENGTH)) : undefined;
    for (const stretch of stretchesOf(text.slice(start, end))) stored.push({ id, path, text: stretch, next });
  };
  const firstStart = sections[0]?.start ?? text.length;
  const opensWithTitle = `${text.slice(0, Math.min(firstStart, title.length + 1))} `.startsWith(`${title} `);
  add(opensWithTitle ? title.length : 0, firstStart);

  let open: { level: number; heading: string }[] = [];
  for (const [index, { id, start, end, level = 2 }] of sections.entries()) {
    const headingEnd = characterStart(text, Math.min(end, start + MAX_HEADING_LENGTH));
    open = [...open.filter((outer) => outer.level < level), { level, heading: text.slice(start, headingEnd) }];
    const path = open.map(({ heading }) => heading);
    add(headingEnd, sections[index + 1]?.start ?? text.length, id, path);
  }
  return stored;
}
