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
  const words = text.toLowerCase().match(/[\p{Alphabetic}\p{N}]+/gu);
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
const FENCE = /^((?:[ \t]|(?:[-*+]|\d{1,9}[.)])[ \t])*)(`{3,}(?=[^`]*$)|~{3,})/;
const LITERAL_HTML = /^ {0,3}<(pre|script|style|textarea|mira-code)(?:[\s>]|$)/i;

/** If this line opens code or literal HTML, the test for the line that ends it. */
function literalBlockEnd(line: string): ((line: string) => "inside" | "last" | "after") | undefined {
  const [, indent = "", fence] = FENCE.exec(line) ?? [];
  if (fence) {
    // A fence in a list item cannot outlast the item.
    const nested = indent.length > 3 || /[^ ]/.test(indent);
    const closing = new RegExp(`^[ \\t]{0,${indent.length + 3}}${fence}+[ \\t]*$`);
    return (next) => (nested && /^\S/.test(next) ? "after" : closing.test(next) ? "last" : "inside");
  }
  const tag = LITERAL_HTML.exec(line)?.[1];
  const closing = tag ? `</${tag.toLowerCase()}>` : line.startsWith("<!--") ? "-->" : undefined;
  if (!closing || line.toLowerCase().includes(closing)) return undefined;
  return (next) => (next.toLowerCase().includes(closing) ? "last" : "inside");
}

/** The `#` headings of a Markdown copy. Writer and reader both use this, so they agree on every id. */
export function headingsOf(markdown: string): Heading[] {
  const headings: Heading[] = [];
  const ids = new HeadingIds();
  let literal: ReturnType<typeof literalBlockEnd>;
  let next = 0;
  for (const rawLine of markdown.split("\n")) {
    const start = next;
    next += rawLine.length + 1;
    const line = rawLine.trimEnd();
    const position = literal?.(line) ?? "after";
    if (position === "last") literal = undefined;
    if (position !== "after") continue;
    literal = literalBlockEnd(line);
    const level = HEADING.exec(line)?.[1]?.length;
    if (!level) continue;
    const written = line
      .slice(level)
      .replace(/[ \t]#+$/, "")
      .trim();
    const explicit = EXPLICIT_ID.exec(written);
    const text = written.slice(0, explicit?.index).trim();
    headings.push({ id: ids.take(explicit?.[1] ?? ids.peek(text)), level, text, start });
  }
  return headings;
}

/** Finds a heading by its id or its text, forgiving case and punctuation, and last by a part of its text. */
export function findHeading(headings: readonly Heading[], wanted: string): Heading | undefined {
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const loose = letters(wanted);
  const belowTitle = headings.filter(({ level }) => level > 1);
  const titleLast = [...belowTitle, ...headings];
  return (
    titleLast.find(({ id }) => id === wanted || decodePath(id) === wanted) ??
    titleLast.find(({ text }) => text.toLowerCase() === wanted.toLowerCase()) ??
    (loose
      ? (titleLast.find(({ id, text }) => letters(id) === loose || letters(text) === loose) ??
        belowTitle.find(({ text }) => text.toLowerCase().includes(wanted.toLowerCase())))
      : undefined)
  );
}

/** A section runs to the next heading of its own or a higher rank. */
export function sectionText(markdown: string, headings: readonly Heading[], heading: Heading): string {
  const next = headings.find(({ start, level }) => start > heading.start && level <= heading.level);
  return `${markdown.slice(heading.start, next?.start).trimEnd()}\n`;
}
