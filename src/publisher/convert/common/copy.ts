import { childOf, isList, type Json, type JsonObject } from "../../../core/json.ts";
import { oneLine } from "../../../core/text.ts";
import { eachHeading, type Heading, headingsOf, slugOf } from "../../../format/sections.ts";
import { plainTextOf } from "../../markdown/plain-text.ts";
import { codeSpan, escapeInline } from "../../markdown/syntax.ts";

/** These fields are in the copy's front matter already, or matter only to the build. */
const NOT_LISTED = ["title", "description", "date", "slug", "url", "draft", "robots", "layout", "order", "toc"];

function isSimple(value: Json): boolean {
  return typeof value !== "object";
}

function fieldLine(name: string, value: Json): string {
  const items = isList(value) ? value : [value];
  const shown = items.every(isSimple) ? escapeInline(oneLine(items.join(", "))) : codeSpan(JSON.stringify(value));
  return `- ${escapeInline(oneLine(name))}: ${shown}`;
}

/** Picks those of an entry's fields that its copy lists. */
export function listedFields(meta: JsonObject, names: Iterable<string>): JsonObject | undefined {
  const fields = [...new Set(names)]
    .map((name) => [name, childOf(meta, name) ?? ""] as const)
    .filter(([name, value]) => !NOT_LISTED.includes(name) && String(value) !== "");
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/** Writes an entry's fields as a Markdown list. */
export function fieldList(fields: JsonObject = {}): string {
  return Object.entries(fields)
    .map(([name, value]) => fieldLine(name, value ?? ""))
    .join("\n");
}

/** Puts together the body of a copy: a title unless the text has one, then the fields, then the text. */
export function composeCopy(title: string, markdown: string, fields = ""): string {
  if (/^#(?:\s|$)/.test(markdown)) {
    const [firstLine = ""] = markdown.split("\n", 1);
    if (!fields && /^\n\n[^\n]/.test(markdown.slice(firstLine.length))) return markdown;
    return [firstLine, fields, markdown.slice(firstLine.length).replace(/^\n+/, "")].filter(Boolean).join("\n\n");
  }
  const headings = headingsOf(markdown);
  // An added title must not take the id that a section has, or that section's id would change.
  const titleId = headings.some(({ id }) => id === slugOf(title)) ? " {#top}" : "";
  const added = headings.some(({ level }) => level === 1) ? "" : `# ${escapeInline(oneLine(title))}${titleId}`;
  const opening = [added, fields].filter(Boolean).join("\n\n");
  // Unlike `join`, this does not copy the text.
  return opening && markdown ? `${opening}\n\n${markdown}` : opening || markdown;
}

function firstTopHeading(markdown: string): Heading | undefined {
  for (const heading of eachHeading(markdown)) {
    if (heading.text && heading.level === 1) return heading;
  }
  return undefined;
}

/** Takes a title from a text's first level-one heading, which may also be an `<h1>` or be underlined with `=`. */
export function headingTitle(markdown: string): string | undefined {
  const heading = firstTopHeading(markdown);
  // Those two forms are looked for only above the first code block, since in code they are no headings.
  const opening = markdown.slice(0, Math.min(heading?.start ?? 4000, 4000)).split(/```|~~~/, 1)[0] ?? "";
  const inHtml = /(?<!`)<h1[\s>].{0,2000}?<\/h1>/is.exec(opening)?.[0];
  const written = inHtml ?? (heading && `# ${heading.text}`) ?? /^(\S.*)\n=+[ \t]*$/m.exec(opening)?.[1];
  return (written && plainTextOf(written).text) || undefined;
}
