import type { Problem } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention, oneLine } from "../../core/text.ts";
import type { Action } from "../../format/action.ts";
import { type Attributes, escapeHtml, openTag } from "../html/tags.ts";
import type { HtmlAndCopy } from "../markdown/render.ts";
import { escapeInline } from "../markdown/syntax.ts";
import { actionForm } from "./action-form.ts";
import type { Resolver } from "./resolver.ts";

/** Renders one of Mira's built-in elements. The result replaces its opening tag. */
type BuiltIn = (attributes: Attributes, resolver: Resolver, line: number) => HtmlAndCopy;

const frame: BuiltIn = (attributes, resolver, line) => {
  const { src = "", alt, caption, credit, poster } = attributes;
  const width = Number(attributes.width);
  const height = Number(attributes.height);
  const size = width > 0 && height > 0 ? { width, height } : undefined;
  return resolver.frame({ src, alt, caption, credit, poster, size, zoom: attributes.zoom !== undefined }, line);
};

function warnOfUnknown(attributes: Attributes, { fields }: Action, resolver: Resolver, line: number): void {
  const known = ["name", "submit", "optional", ...fields.map(({ name }) => `label-${name.toLowerCase()}`)];
  for (const key of Object.keys(attributes).filter((name) => !known.includes(name))) {
    const message = `<mira-action> has no attribute ${mention(key)}.`;
    resolver.log.warnings.push({ code: "unread_tag", ...resolver.location(line), message, hint: suggest(key, known) });
  }
}

const action: BuiltIn = (attributes, resolver, line) => {
  const { name = "" } = attributes;
  const declared = resolver.actions.find((known) => known.name === name);
  if (declared) {
    warnOfUnknown(attributes, declared, resolver, line);
    return { html: actionForm(declared, attributes), copy: escapeInline(oneLine(declared.description)) };
  }
  const names = resolver.actions.map((known) => known.name);
  resolver.log.errors.push({
    code: "unknown_action",
    ...resolver.location(line),
    message: `There is no action ${mention(name)}. ${suggest(name, names)}`,
    hint: 'Name an action of the config, as in <mira-action name="book_table" />.',
  });
  return { html: "", copy: "" };
};

const search: BuiltIn = (attributes, { log }) => {
  log.hasSearch = true;
  return { html: `${openTag("mira-search", { placeholder: "Search", ...attributes })}</mira-search>`, copy: "" };
};

/** Foyer does not draw Mira's pixel lettering, and shows its words as plain text. */
const pixels: BuiltIn = ({ text = "", class: classes = "" }) => ({
  html: `${openTag("span", { class: `mira-pixels ${classes}`.trim() })}${escapeHtml(text)}</span>`,
  copy: escapeInline(text),
});

export const BUILT_INS: ReadonlyMap<string, BuiltIn> = new Map([
  ["mira-frame", frame],
  ["mira-action", action],
  ["mira-search", search],
  ["mira-pixels", pixels],
]);

const SUPPORTED = ["mira-frame", "mira-action", "mira-search", "mira-code", "mira-nav"];
const MIRA_ONLY = ["mira-pixels", "mira-mark", "mira-morph"];

/** Checks the name of an element or an attribute that begins with `mira-`. */
export function problemWithName(name: string): Problem | undefined {
  if (!name.startsWith("mira-") || SUPPORTED.includes(name)) return undefined;
  return MIRA_ONLY.includes(name)
    ? {
        code: "unsupported",
        message: `${name} is a feature of Mira that Foyer does not act on.`,
        hint: "It can be removed.",
      }
    : { code: "unread_tag", message: `There is no ${mention(name)}.`, hint: suggest(name, SUPPORTED) };
}

/** Drops the closing tags that the author wrote for built-in elements, which have been rendered whole by now. */
export function withoutEndTags(html: string): string {
  return html.replace(/<\/mira-(?:frame|action|pixels)\s*>|(?<!<mira-search [^<]*>)<\/mira-search\s*>/gi, "");
}
