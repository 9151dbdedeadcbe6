// A long section is often a list of definitions, such as a command's options. Each term then begins a section too.

import { blankFencedCode } from "./fences.ts";
import { type Heading, headingsOf, slugOf } from "./sections.ts";

/** Below every heading, so that a definition ends at the next term or heading. */
export const TERM_LEVEL = 7;
/** A term's id is that of its section, then this, and then its own words. */
const TERM_MARK = "~";
/** A shorter section is easy to read whole. */
const MIN_SECTION_LENGTH = 2000;
/** A term that a page has this often is a label, such as "Returns:". */
const LABEL_USES = 3;
const MAX_SLUG_LENGTH = 60;

/** A paragraph that is all bold, as a `<dt>` is in a copy, or a line that has a `: definition` under it. */
const TERM =
  /(?<=\n\n)(?:\*\*(?<bold>(?:(?!\*\*)[^\n]){1,300})\*\*(?=\n\n)|(?<plain>[^\s:#>|-][^\n]{0,299})(?=\n\n?:[ \t]))/g;

interface Term {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** Finds a copy's terms. Of several in a row, which name one thing, only the first begins a section. */
function termsIn(markdown: string): Term[] {
  if (!/\*\*\n\n|\n:[ \t]/.test(markdown)) return [];
  const terms = [...blankFencedCode(markdown).matchAll(TERM)].map(({ groups = {}, index, 0: written }) => ({
    text: groups.bold ?? groups.plain ?? "",
    start: index,
    end: index + written.length,
  }));
  const uses = new Map<string, number>();
  for (const { text } of terms) uses.set(text, (uses.get(text) ?? 0) + 1);
  return terms.filter(({ text, start }, at) => (uses.get(text) ?? 0) < LABEL_USES && terms[at - 1]?.end !== start - 2);
}

/** Lists where each section of a copy begins: its headings, and the terms in its long sections. */
export function sectionStartsOf(markdown: string): Heading[] {
  const headings = headingsOf(markdown);
  const terms = termsIn(markdown);
  const taken = new Set(headings.map(({ id }) => id));
  const repeats = new Map<string, number>();
  const starts: Heading[] = [];
  let nextTerm = 0;
  for (const [at, heading] of headings.entries()) {
    starts.push(heading);
    const end = headings[at + 1]?.start ?? markdown.length;
    for (let term = terms[nextTerm]; term && term.start < end; term = terms[++nextTerm]) {
      if (term.start < heading.start || end - heading.start <= MIN_SECTION_LENGTH) continue;
      const wanted = heading.id + TERM_MARK + [...slugOf(term.text)].slice(0, MAX_SLUG_LENGTH).join("");
      let id = wanted;
      let repeat = repeats.get(wanted) ?? 0;
      while (taken.has(id)) id = `${wanted}-${++repeat}`;
      repeats.set(wanted, repeat);
      taken.add(id);
      starts.push({ id, level: TERM_LEVEL, text: term.text, start: term.start });
    }
  }
  return starts;
}

/** The id of the heading that a section is under or begins with. A page's HTML has no id for a term. */
export function headingIdOf(sectionId: string): string {
  return sectionId.split(TERM_MARK, 1)[0] || sectionId;
}
