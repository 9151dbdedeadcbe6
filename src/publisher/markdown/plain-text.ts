import { Parser } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { sectionStartsOf } from "../../format/definitions.ts";
import { EXPLICIT_ID, type Heading } from "../../format/sections.ts";
import { BLOCK_ELEMENTS, INLINE_ELEMENTS } from "../html/elements.ts";
import { visitText } from "./parser.ts";

export interface PlainText {
  readonly text: string;
  /** The headings and terms that begin sections. Their `start` is an offset in `text`. */
  readonly headings: readonly Heading[];
  /** The addresses that it links to, as they are written. */
  readonly links: readonly string[];
  /** The shares of its text, from 0 to 1, that are code blocks and links. */
  readonly shares: { readonly code: number; readonly links: number };
}

const RUBY_ELEMENTS = new Set(["ruby", "rb", "rt", "rp"]);
/** A ruby annotation as a copy has it: kana, bopomofo or pinyin, in brackets after its character. */
const READING =
  /(?<=\p{sc=Han})\(([\p{sc=Hira}\p{sc=Kana}\p{sc=Bopo}ーˊˇˋ˙]{1,12}|[a-z]{0,3}[āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ][a-z]{0,3})\)/gu;
const RUN_WITH_READINGS = new RegExp(`(?:[\\p{sc=Han}\\p{sc=Hira}\\p{sc=Kana}ー]|${READING.source})+`, "gu");

/** Moves readings to the end of their run of text, so that 温(おん)泉(せん) is found as 温泉 and as おんせん. */
function withReadingsApart(text: string): string {
  if (!/[\u3400-\u9fff]（?\(/.test(text)) return text;
  // `<rp>` adds brackets of its own.
  const bracketed = text.replace(/[(（]\(([^()]{1,12})\)[)）]/g, "($1)");
  return bracketed.replace(RUN_WITH_READINGS, (run) => {
    const readings = [...run.matchAll(READING)].map(([, reading]) => reading).join("");
    return readings ? `${run.replace(READING, "")}(${readings})` : run;
  });
}

function cleaned(text: string): string {
  return withReadingsApart(oneLine(text).normalize());
}

/** Writes raw ruby markup as a converted page has it. Markdown gives each inline tag alone, so this works tag by tag. */
function withBracketedReadings(html: string): string {
  return html.replace(/<rt\b[^>]*>/gi, "(").replace(/<\/rt>/gi, ")");
}

function textOfHtml(html: string): string {
  // Words such as <filename> or List<String> only look like tags, and are kept.
  const bare = /^ ?<([\w-]+)>$/.exec(html)?.[1]?.toLowerCase();
  if (bare && !RUBY_ELEMENTS.has(bare) && !BLOCK_ELEMENTS.has(bare) && !INLINE_ELEMENTS.has(bare)) return html;
  let text = "";
  const separate = (name: string): void => {
    if (name === "br" || BLOCK_ELEMENTS.has(name)) text += " ";
  };
  const ontext = (piece: string): void => {
    text += piece;
  };
  new Parser({ ontext, onopentagname: separate, onclosetag: separate }).end(withBracketedReadings(html));
  return text;
}

/** Returns the words of a Markdown copy as one line, with the offset of each section's heading. */
export function plainTextOf(markdown: string): PlainText {
  const sectionStarts = new Map(sectionStartsOf(markdown).map((heading) => [heading.start, heading]));
  const headings: Heading[] = [];
  const links: string[] = [];
  const lengths = { all: 1, code: 0, link: 0 };
  const parts: string[] = [];
  let length = 0;
  let pending = "";
  let open: { isHeading: boolean; section?: Heading } | undefined;
  const addPart = (words: string): void => {
    if (!words) return;
    length += words.length + 1;
    parts.push(words);
  };
  const takePending = (): string => {
    const words = cleaned(pending);
    pending = "";
    return words;
  };
  visitText(markdown, {
    text: (text, kind) => {
      pending += text;
      lengths.all += text.length;
      if (kind) lengths[kind] += text.length;
    },
    html: (html) => {
      pending += textOfHtml(html);
    },
    link: (url) => void links.push(url),
    openBlock: (start, isHeading) => {
      const section = sectionStarts.get(start);
      open = isHeading || section ? { isHeading, section } : undefined;
      if (open) addPart(takePending());
    },
    closeBlock: () => {
      if (!open) return;
      const words = takePending().replace(EXPLICIT_ID, "").trimEnd();
      // A term may share its paragraph with its definition, which follows a colon.
      const text = open.isHeading ? words : (words.split(" : ", 1)[0] ?? "");
      if (open.section && text) headings.push({ ...open.section, text, start: length });
      addPart(words);
    },
  });
  addPart(takePending());
  const shares = { code: lengths.code / lengths.all, links: lengths.link / lengths.all };
  return { text: parts.join(" "), headings, links, shares };
}
