import { childOf, isList, type Json, type JsonObject } from "../../core/json.ts";
import { oneLine } from "../../core/text.ts";
import { eachHeading, type Heading, headingsOf, slugOf } from "../../format/sections.ts";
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
  if (/^#(?:\s|$)/.test(markdown)) {
    const [firstLine = ""] = markdown.split("\n", 1);
    if (!fields && /^\n\n[^\n]/.test(markdown.slice(firstLine.length))) return markdown;
    return [firstLine, fields, markdown.slice(firstLine.length).replace(/^\n+/, "")].filter(Boolean).join("\n\n");
  }
  const headings = headingsOf(markdown);
  // An added title must not take the id of a section, which would shift that section's.
  const titleId = headings.some(({ id }) => id === slugOf(title)) ? " {#top}" : "";
  const added = headings.some(({ level }) => level === 1) ? "" : `# ${escapeInline(oneLine(title))}${titleId}`;
  return [added, fields, markdown].filter(Boolean).join("\n\n");
}

function firstHeading(markdown: string, anyLevel: boolean): Heading | undefined {
  for (const heading of eachHeading(markdown)) if (heading.text && (anyLevel || heading.level === 1)) return heading;
  return undefined;
}

/** The first heading, for a page with no title. In a project only a top heading will do. */
export function headingTitle(markdown: string, anyLevel: boolean): string | undefined {
  const heading = firstHeading(markdown, anyLevel);
  // Only above any code, where neither of these would be a heading.
  const opening = markdown.slice(0, Math.min(heading?.start ?? 4000, 4000)).split(/```|~~~/, 1)[0] ?? "";
  const inHtml = /(?<!`)<h1[\s>].{0,2000}?<\/h1>/is.exec(opening)?.[0];
  const written = inHtml ?? (heading && `# ${heading.text}`) ?? /^(\S.*)\n=+[ \t]*$/m.exec(opening)?.[1];
  return (written && plainTextOf(written).text) || undefined;
}
