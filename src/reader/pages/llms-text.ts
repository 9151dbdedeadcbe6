import { oneLine } from "../../core/text.ts";
import { withoutFrontMatter } from "../../format/copy.ts";
import { sectionStartsOf } from "../../format/definitions.ts";
import { blankFencedCode } from "../../format/fences.ts";
import { HeadingIds, headingsOf } from "../../format/sections.ts";
import type { SearchDocument } from "../../search/layout/document.ts";

// Reads llms.txt and llms-full.txt as sites really write them.

export interface LlmsLink {
  readonly title: string;
  readonly href: string;
  readonly description: string | null;
}

const LABEL = String.raw`(?<!!)\[(?<title>(?:\\.|[^\\[\]\n]|\[[^[\]\n]{0,100}\]){1,300})\]`;
const TARGET = String.raw`\((?:<(?<spaced>[^<>\n]{1,2000})>|(?<plain>(?:[^\s()<>]|\([^\s()]{0,200}\)){1,2000}))(?: "[^"\n]{0,300}")?\)`;
const REFERENCE = String.raw`\[(?<reference>[^[\]\n]{0,100})\]`;
const BARE = String.raw`(?<=^|[\s<])(?<bare>https?://[^\s<>()]{1,2000}\.mdx?)(?![\w/-])`;
/** The note after a link is matched by lookahead, because it can hold more links. */
const NOTE = String.raw`(?=[*_>]{0,3}[ \t]{0,9}[:–—-](?<note>[^\n]{0,1000})|)`;
const LINK = new RegExp(`(?:${LABEL}(?:${TARGET}|${REFERENCE})|${BARE})${NOTE}`, "gm");
const DEFINITION = /^ {0,3}\[([^[\]\n]{1,100})\]:[ \t]*<?([^\s<>]+).*/gm;

function linksIn(text: string): LlmsLink[] {
  const defined = new Map([...text.matchAll(DEFINITION)].map(([, name = "", href]) => [name.toLowerCase(), href]));
  const entries: LlmsLink[] = [];
  const mentions: LlmsLink[] = [];
  let noteEnd = 0;
  for (const { groups = {}, index, 0: written } of text.replace(DEFINITION, "").matchAll(LINK)) {
    const { spaced, plain, bare, reference, note = "", title = bare?.replace(/^.*\//, "") ?? "" } = groups;
    const href = spaced ?? plain ?? bare ?? defined.get((reference || title).toLowerCase());
    if (!href) continue;
    const link = { title: oneLine(title.replace(/\\(.)/g, "$1")), href, description: null };
    if (index < noteEnd) mentions.push(link);
    else {
      entries.push({ ...link, description: oneLine(note) || null });
      noteEnd = index + written.length + note.length;
    }
  }
  // A page's own entry names it better than a mention in another's note.
  return [...entries, ...mentions];
}

export function parseLlms(text: string): { title: string | null; description: string | null; links: LlmsLink[] } {
  const prose = blankFencedCode(text);
  return {
    title: /^# +(.+)/m.exec(prose)?.[1]?.trim() ?? null,
    description: oneLine(/^>.*(?:\r?\n>.*)*/m.exec(prose)?.[0].replace(/^> ?/gm, "") ?? "") || null,
    links: linksIn(prose),
  };
}

/** One page's part of llms-full.txt. */
export interface FullPart {
  readonly id: string;
  readonly title: string;
  /** The address that it gives for itself, in front matter or on a `Source:` line. */
  readonly href?: string;
  readonly text: string;
}

const FRONT_MATTER = /^---\r?\n(?:(?:[\w-]+:| |- ).*\r?\n){1,100}---[ \t]*$/gm;

/** llms-full.txt has no standard form, but each page in it begins with front matter or a top heading. */
export function splitFull(text: string): FullPart[] {
  // Front matter is given level 0, so that it sorts in with the headings as another start of a page.
  const frontMatters = [...blankFencedCode(text).matchAll(FRONT_MATTER)]
    .filter(([block]) => /^(?:title|url|source):/im.test(block))
    .map((match) => ({ start: match.index, level: 0, text: /^title: *(["']?)(.*)\1/im.exec(match[0])?.[2] ?? "" }));
  const marks = [...frontMatters, ...headingsOf(text)].sort((a, b) => a.start - b.start);
  const pages: { start: number; title: string }[] = [];
  for (const [index, { start, level, text: title }] of marks.entries()) {
    // A top heading right after front matter is that page's title, and starts no new page.
    const opened = marks[index - 1]?.level === 0 ? pages.at(-1) : undefined;
    if (level === 1 && opened) opened.title = title;
    else if (level <= 1) pages.push({ start: pages.length === 0 ? 0 : start, title });
  }
  if (pages.length === 0) return text.trim() ? [{ id: "all", title: "llms-full.txt", text }] : [];
  const ids = new HeadingIds();
  return pages.map(({ start, title }, index) => {
    const part = text.slice(start, pages[index + 1]?.start);
    const href = /^(?:url|source): *["'<]?([^\s"'>]+)/im.exec(part.slice(0, 1500))?.[1];
    return { id: ids.take(ids.peek(title)), title: title || (href ?? "Untitled"), text: part, href };
  });
}

/** Extracts a page's plain text and sections. It only strips common markup, since the reader has no Markdown parser. */
export function roughSearchTextOf(markdown: string): Pick<SearchDocument, "text" | "sections"> {
  const body = withoutFrontMatter(markdown);
  const plain = (part: string): string =>
    oneLine(part.replace(/\]\([^)\n]{0,2000}\)|!?\[|^#+ |\{#[^}\n]{0,200}\}|[*`]+/gm, ""));
  const headings = sectionStartsOf(body).filter(({ level }, index) => level > 1 || index > 0);
  let text = plain(body.slice(0, headings[0]?.start));
  const sections = headings.map(({ id, level, start, text: heading }, index) => {
    const section = { id, level, start: text.length + 1, end: text.length + 1 + plain(heading).length };
    text += ` ${plain(body.slice(start, headings[index + 1]?.start))}`;
    return section;
  });
  return { text, sections };
}
