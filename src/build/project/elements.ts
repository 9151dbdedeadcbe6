import { suggest } from "../../core/suggest.ts";
import { mention, oneLine } from "../../core/text.ts";
import { type Attributes, escapeHtml, openTag } from "../html/tags.ts";
import type { HtmlAndCopy } from "../markdown/render.ts";
import { escapeInline } from "../markdown/syntax.ts";
import { actionForm } from "../visitors/action-form.ts";
import type { Resolver } from "./resolver.ts";

/** Gives the whole element that stands in place of an opening tag. */
type BuiltIn = (attributes: Attributes, resolver: Resolver, line: number) => HtmlAndCopy;

const frame: BuiltIn = (attributes, resolver, line) => {
  const { src = "", alt, caption, credit, poster } = attributes;
  const [width, height] = [Number(attributes.width), Number(attributes.height)];
  const size = width > 0 && height > 0 ? { width, height } : undefined;
  return resolver.frame({ src, alt, caption, credit, poster, size, zoom: attributes.zoom !== undefined }, line);
};

const action: BuiltIn = (attributes, resolver, line) => {
  const { name = "" } = attributes;
  const declared = resolver.actions.find((known) => known.name === name);
  if (declared) return { html: actionForm(declared, attributes), copy: escapeInline(oneLine(declared.description)) };
  resolver.trace.errors.push({
    code: "unknown_action",
    ...resolver.place(line),
    message: `There is no action ${mention(name)}. ${suggest(
      name,
      resolver.actions.map((known) => known.name),
    )}`,
    hint: 'Name an action of the config, as in <mira-action name="book_table" />.',
  });
  return { html: "", copy: "" };
};

const search: BuiltIn = (attributes, { trace }) => {
  trace.hasSearch = true;
  return { html: `${openTag("mira-search", { placeholder: "Search", ...attributes })}</mira-search>`, copy: "" };
};

/** The lettering is not drawn, and its words are kept. */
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

/** The names that Foyer acts on in full. Any other that begins with `mira-` gets a warning. */
export const SUPPORTED = new Set(["mira-frame", "mira-action", "mira-search", "mira-nav"]);

/** Drops the closing tags that the author wrote, since each built-in is whole by then. */
export function withoutEndTags(html: string): string {
  return html.replace(/<\/mira-(?:frame|action|pixels)\s*>|(?<!<mira-search [^<]*>)<\/mira-search\s*>/gi, "");
}
