import { Parser } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { EXPLICIT_ID, headingsOf } from "../../format/sections.ts";
import { BLOCK_ELEMENTS, INLINE_ELEMENTS } from "../html/elements.ts";
import { visitText } from "./parser.ts";

export interface PlainText {
  readonly text: string;
  readonly headings: readonly { id: string; level: number; text: string; start: number }[];
}

function textOfHtml(html: string): string {
  // Words such as <filename> or List<String> only look like tags, and are kept.
  const bare = /^ ?<([\w-]+)>$/.exec(html)?.[1]?.toLowerCase();
  if (bare && !BLOCK_ELEMENTS.has(bare) && !INLINE_ELEMENTS.has(bare)) return html;
  let text = "";
  const separate = (name: string): void => {
    if (name === "br" || BLOCK_ELEMENTS.has(name)) text += " ";
  };
  const ontext = (piece: string): void => {
    text += piece;
  };
  new Parser({ ontext, onopentagname: separate, onclosetag: separate }).end(html);
  return text;
}

/** Returns the words of a Markdown copy as one line, with the offset of each section's heading. */
export function plainTextOf(markdown: string): PlainText {
  const ids = new Map(headingsOf(markdown).map(({ start, id }) => [start, id]));
  const headings: PlainText["headings"][number][] = [];
  const parts: string[] = [];
  let length = 0;
  let pending = "";
  let heading: { id: string | undefined; level: number } = { id: undefined, level: 0 };
  const endPart = (words: string): void => {
    pending = "";
    if (!words) return;
    length += words.length + 1;
    parts.push(words);
  };
  visitText(markdown, {
    text: (text) => {
      pending += text;
    },
    html: (html) => {
      pending += textOfHtml(html);
    },
    openHeading: (start, level) => {
      endPart(oneLine(pending).normalize());
      heading = { id: ids.get(start), level };
    },
    closeHeading: () => {
      const { id, level } = heading;
      const text = oneLine(pending).normalize().replace(EXPLICIT_ID, "").trimEnd();
      if (id && text) headings.push({ id, level, text, start: length });
      endPart(text);
    },
  });
  endPart(oneLine(pending).normalize());
  return { text: parts.join(" "), headings };
}
