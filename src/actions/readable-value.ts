import { html } from "hono/html";
import { isList, isObject, type Json } from "../core/json.ts";
import { HIDDEN_CHARACTER } from "../core/text.ts";

export type Markup = ReturnType<typeof html>;

/** Captures a hidden character. Line breaks and tabs do not count, since the page shows them as they are. */
const AROUND_HIDDEN = new RegExp(`((?!\\r?\\n|\\t)${HIDDEN_CHARACTER.source})`, "u");

function placeholder(words: string): Markup {
  return html`<i class="soft">${words}</i>`;
}

function hiddenMark(character: string): Markup {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return html`<mark title="An invisible character">U+${code}</mark>`;
}

function readableText(text: string): Markup {
  if (/^[ \t\r\n]*$/.test(text)) return placeholder("blank");
  // Splitting on a capture group puts the captured characters at the odd indexes.
  return html`${text.split(AROUND_HIDDEN).map((part, index) => (index % 2 === 1 ? hiddenMark(part) : part))}`;
}

export function fieldList(fields: readonly (readonly [name: string, value: Json | undefined])[]): Markup {
  const rows = fields.map(
    ([name, value = null]) => html`<div><dt>${readableText(name)}</dt><dd>${readable(value)}</dd></div>`,
  );
  return html`<dl>${rows}</dl>`;
}

/** A value as a person reads it. A character that could hide or reorder text is marked with its code. */
export function readable(value: Json): Markup {
  if (typeof value === "string") return readableText(value);
  if (typeof value === "boolean") return html`${value ? "Yes" : "No"}`;
  if (typeof value === "number") return html`${value}`;
  if (isList(value) && value.length > 0) return html`<ul>${value.map((item) => html`<li>${readable(item)}</li>`)}</ul>`;
  if (isObject(value) && Object.keys(value).length > 0) return fieldList(Object.entries(value));
  return placeholder("none");
}
