import { oneLine } from "../core/text.ts";
import { headingsOf } from "../format/sections.ts";
import type { Searchable } from "../search/pieces.ts";

// Reads llms.txt and llms-full.txt as sites really write them.

export interface LlmsLink {
  readonly title: string;
  readonly href: string;
  readonly description: string | null;
}

export function parseLlms(text: string): { title: string | null; description: string | null; links: LlmsLink[] } {
  const links = [
    ...text.matchAll(
      /(?<!!)\[((?:\\.|[^\\\]\n]){1,300})\]\(<?((?:[^\s()<>]|\([^\s()]*\)){1,2000})>?(?: "[^"\n]*")?\)(?:[ \t]*[:–—-][ \t]*([^\n]*))?/g,
    ),
  ];
  return {
    title: /^# +(.+)/m.exec(text)?.[1]?.trim() ?? null,
    description: oneLine(/^>.*(?:\r?\n>.*)*/m.exec(text)?.[0].replace(/^> ?/gm, "") ?? "") || null,
    links: links.map(([, title = "", href = "", note = ""]) => ({
      title: oneLine(title.replace(/\\(.)/g, "$1")),
      href,
      description: oneLine(note) || null,
    })),
  };
}

export interface FullPart {
  readonly id: string;
  readonly title: string;
  /** The address that it gives for itself, in front matter or on a `Source:` line. */
  readonly href?: string;
  readonly text: string;
}

/** llms-full.txt has no standard form, but each page in it begins with a top heading. */
export function splitFull(text: string): FullPart[] {
  const tops = headingsOf(text).filter(({ level }) => level === 1);
  const starts = tops.map(({ start }, index) => {
    const frontMatter =
      /^---\r?\n(?:[\w-]+:.*\r?\n| .*\r?\n)+---\s*$(?![\s\S])/m.exec(
        text.slice(Math.max(0, start - 2000), start),
      )?.[0] ?? "";
    return index === 0 ? 0 : start - frontMatter.length;
  });
  if (tops.length === 0) return text.trim() ? [{ id: "all", title: "llms-full.txt", text }] : [];
  return tops.map(({ id, text: title }, index) => {
    const part = text.slice(starts[index], starts[index + 1]);
    return { id, title, text: part, href: /^(?:url|source): *["'<]?([^\s"'>]+)/im.exec(part.slice(0, 1500))?.[1] };
  });
}

/** A page's words, near enough for search, without a Markdown parser. */
export function wordsOf(markdown: string): Pick<Searchable, "text" | "sections"> {
  const body = markdown.replace(/^---\r?\n[\s\S]*?\n---\r?\n/, "");
  const plain = (part: string): string =>
    oneLine(part.replace(/\]\([^)\n]{0,2000}\)|!?\[|^#+ |\{#[^}\n]{0,200}\}|[*`]+/gm, ""));
  const headings = headingsOf(body).filter(({ level }, index) => level > 1 || index > 0);
  let text = plain(body.slice(0, headings[0]?.start));
  const sections = headings.map(({ id, start, text: heading }, index) => {
    const section = { id, start: text.length + 1, end: text.length + 1 + plain(heading).length };
    text += ` ${plain(body.slice(start, headings[index + 1]?.start))}`;
    return section;
  });
  return { text, sections };
}
