import { byteLength, startWithinBytes } from "../../core/text.ts";
import type { SearchResult } from "../../reader/catalog.ts";

type Hit = SearchResult["hits"][number];
type SectionHit = NonNullable<Hit["also"]>[number];

/** The bytes that a title or a heading keeps, and those that a snippet keeps. */
interface TextBytes {
  readonly name: number;
  readonly snippet: number;
}

/** Each is tried in turn. */
const SHORTER_TEXTS: readonly TextBytes[] = [
  { name: 200, snippet: 300 },
  { name: 90, snippet: 210 },
];

function cut(text: string, bytes: number): string {
  return byteLength(text) <= bytes ? text : `${startWithinBytes(text, bytes - byteLength("…"))}…`;
}

/** The last heading is the section's own, so the outer ones go first. */
function cutHeading(heading: string, bytes: number): string {
  const path = heading.split(" > ");
  return byteLength(heading) <= bytes || path.length === 1
    ? cut(heading, bytes)
    : `… > ${cut(path.at(-1) ?? "", bytes)}`;
}

function cutSection({ section, heading, snippet }: SectionHit, bytes: TextBytes): SectionHit {
  return { section, heading: heading && cutHeading(heading, bytes.name), snippet: cut(snippet, bytes.snippet) };
}

function cutHit(hit: Hit, bytes: TextBytes): Hit {
  const also = hit.also?.map((section) => cutSection(section, bytes));
  return { ...hit, title: cut(hit.title, bytes.name), ...cutSection(hit, bytes), also };
}

/**
 * Shortens hits until they fit: first their texts, and then their further sections, from the last hit up. URLs and
 * section ids stay whole, since read_page needs them, so the hits may still not fit.
 */
export function fitHits(hits: readonly Hit[], room: number): readonly Hit[] {
  let fitted = hits;
  const fits = (): boolean => byteLength(JSON.stringify(fitted)) < room;
  for (const bytes of SHORTER_TEXTS) if (!fits()) fitted = hits.map((hit) => cutHit(hit, bytes));
  for (let kept = hits.length - 1; kept >= 0 && !fits(); kept--)
    fitted = fitted.map((hit, at) => (at < kept ? hit : { ...hit, also: undefined }));
  return fitted;
}
