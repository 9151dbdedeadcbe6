import { childOf, isList, type Json, type JsonObject } from "../../core/json.ts";
import { oneLine } from "../../core/text.ts";
import { headingsOf, slugOf } from "../../format/sections.ts";
import { plainTextOf } from "../markdown/plain-text.ts";
import { codeSpan, escapeInline } from "../markdown/syntax.ts";

/** Already in the copy's front matter, or of use only to the build. */
const NOT_LISTED = ["title", "description", "date", "slug", "url", "draft", "robots", "layout", "order", "toc"];

function isSimple(value: Json): boolean {
  return typeof value !== "object";
}

function fieldLine(name: string, value: Json): string {
  const items = isList(value) ? value : [value];
  const shown = items.every(isSimple) ? escapeInline(oneLine(items.join(", "))) : codeSpan(JSON.stringify(value));
  return `- ${escapeInline(oneLine(name))}: ${shown}`;
}

/** An entry's fields as a Markdown list. */
export function fieldList(meta: JsonObject, names: Iterable<string>): string {
  return [...new Set(names)]
    .flatMap((name) => {
      const value = childOf(meta, name) ?? "";
      return NOT_LISTED.includes(name) || String(value) === "" ? [] : [fieldLine(name, value)];
    })
    .join("\n");
}

/** The body of a copy: a title unless the text has one, then the fields, then the text. */
export function composeCopy(title: string, markdown: string, fields = ""): string {
  const headings = headingsOf(markdown);
  const own = headings.find(({ level }) => level === 1);
  // An added title must not take the id of a section, which would shift that section's.
  const titleId = headings.some(({ id }) => id === slugOf(title)) ? " {#top}" : "";
  const [firstLine = ""] = markdown.split("\n", 1);
  const parts =
    own?.start === 0
      ? [firstLine, fields, markdown.slice(firstLine.length).replace(/^\n+/, "")]
      : [own ? "" : `# ${escapeInline(oneLine(title))}${titleId}`, fields, markdown];
  return parts.filter(Boolean).join("\n\n");
}

/** The first heading, for a page with no title. In a project only a top heading will do. */
export function headingTitle(markdown: string, anyLevel: boolean): string | undefined {
  const heading = headingsOf(markdown).find(({ level, text }) => text && (anyLevel || level === 1));
  const inHtml = /<h1[\s>].{0,2000}?<\/h1>/is.exec(markdown.slice(0, Math.min(heading?.start ?? 4000, 4000)))?.[0];
  const written = inHtml ?? (heading && `# ${heading.text}`) ?? /^(.+)\n=+[ \t]*$/m.exec(markdown)?.[1];
  return (written && plainTextOf(written).text) || undefined;
}
