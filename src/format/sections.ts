import { fencedCodeEnd, lineEnd } from "./fences.ts";
import { decodePath } from "./paths.ts";

export interface Heading {
  readonly id: string;
  readonly level: number;
  /** As written, with any inline markup. */
  readonly text: string;
  /** Where its line begins. */
  readonly start: number;
}

/** A final `{#id}` on a heading. Classes and attributes after the id are tolerated. */
export const EXPLICIT_ID = /\{[ \t]*#([^\s{}]+)(?:[ \t][^{}]*)?\}$/;

export function slugOf(text: string): string {
  // Every heading comes here several times, and most are ASCII, for which a simpler pattern is far quicker.
  const words = text.toLowerCase().match(/[^ -~]/.test(text) ? /[\p{Alphabetic}\p{N}]+/gu : /[a-z\d]+/g);
  return words?.join("-") ?? "section";
}

/** Hands out the ids of one page's headings, in order. */
export class HeadingIds {
  readonly #taken = new Set<string>();
  readonly #repeats = new Map<string, number>();

  /** The id that a heading with this text would get next. */
  peek(text: string): string {
    const slug = slugOf(text);
    let repeat = this.#repeats.get(slug) ?? 0;
    while (this.#taken.has(repeat ? `${slug}-${repeat}` : slug)) repeat++;
    this.#repeats.set(slug, repeat);
    return repeat ? `${slug}-${repeat}` : slug;
  }

  take(id: string): string {
    this.#taken.add(id);
    return id;
  }
}

const HEADING = /^(#{1,6})(?:[ \t]|$)/;
const LITERAL_HTML = /^ {0,3}<(pre|script|style|textarea|mira-code)(?:[\s>]|$)/i;

/** Only a line that begins like this can be a heading, or open code or literal HTML. */
const CANDIDATE_LINE = /(?:^|\n)(?=#| {0,3}<|[-*+\d.) \t]*(?:```|~~~))/g;

/** Returns where a line's block ends: at the line's own end, unless it opens code, literal HTML or a comment. */
function blockEnd(markdown: string, line: string, end: number): number {
  const codeEnd = fencedCodeEnd(markdown, line, end);
  if (codeEnd !== undefined) return codeEnd;
  const tag = LITERAL_HTML.exec(line)?.[1];
  if (!tag && !line.startsWith("<!--")) return end;
  const closing = tag ? new RegExp(`</${tag}>`, "gi") : /-->/g;
  if (closing.test(line)) return end;
  closing.lastIndex = end;
  return closing.test(markdown) ? lineEnd(markdown, closing.lastIndex) : markdown.length;
}

/** The `#` headings of a Markdown copy. Writer and reader both use this, so they agree on every id. */
export function* eachHeading(markdown: string): Generator<Heading> {
  const ids = new HeadingIds();
  for (let from = 0; from < markdown.length; ) {
    CANDIDATE_LINE.lastIndex = from;
    if (!CANDIDATE_LINE.test(markdown)) return;
    const start = CANDIDATE_LINE.lastIndex;
    const end = lineEnd(markdown, start);
    const line = markdown.slice(start, end).trimEnd();
    const level = HEADING.exec(line)?.[1]?.length;
    from = level ? end : blockEnd(markdown, line, end);
    if (!level) continue;
    const written = line
      .slice(level)
      .replace(/[ \t]#+$/, "")
      .trim();
    const explicit = EXPLICIT_ID.exec(written);
    const text = written.slice(0, explicit?.index).trim();
    yield { id: ids.take(explicit?.[1] ?? ids.peek(text)), level, text, start };
  }
}

export function headingsOf(markdown: string): Heading[] {
  return [...eachHeading(markdown)];
}

/** Finds a heading by its id or its text, forgiving case and punctuation, and last by a part of its text. */
export function findHeading(headings: readonly Heading[], wanted: string): Heading | undefined {
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const belowTitle = headings.filter(({ level }) => level > 1);
  // A section wins over a page title with the same text.
  const titleLast = [...belowTitle, ...headings];
  const lowercase = wanted.toLowerCase();

  const byId = titleLast.find(({ id }) => id === wanted || decodePath(id) === wanted);
  if (byId) return byId;
  const byText = titleLast.find(({ text }) => text.toLowerCase() === lowercase);
  if (byText) return byText;
  const wantedLetters = letters(wanted);
  if (wantedLetters === "") return undefined;
  const byLetters = titleLast.find(({ id, text }) => letters(id) === wantedLetters || letters(text) === wantedLetters);
  return byLetters ?? belowTitle.find(({ text }) => text.toLowerCase().includes(lowercase));
}

/** A section runs to the next heading of its own or a higher rank. */
export function sectionText(markdown: string, headings: readonly Heading[], heading: Heading): string {
  const next = headings.find(({ start, level }) => start > heading.start && level <= heading.level);
  return `${markdown.slice(heading.start, next?.start).trimEnd()}\n`;
}
