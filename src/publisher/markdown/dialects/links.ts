import { mention } from "../../../core/text.ts";
import { linkTo } from "../../../format/paths.ts";
import { escapeInline, linkTarget } from "../syntax.ts";
import type { Dialect, DialectContext, Rewritten, Use } from "./dialect.ts";
import { attributeOf } from "./includes.ts";

// Links and pictures that generators write with tags of their own.

/** Gives the address of the page or the file that a tag names. */
function addressOf(target: string, { origin, written }: Use, { site, warn }: DialectContext): Rewritten {
  const [path = "", ...fragment] = target.split("#");
  const suffix = fragment.map((id) => `#${id}`).join("");
  if (!path) return { markdown: suffix };
  const names = [path, `${path}/_index`, `${path}/index`];
  const file = names.map((name) => site.findByName(name, origin.file)).find(Boolean);
  if (file) return { markdown: linkTo(site.urlOf(file) ?? `@/${file}`) + suffix };
  const message = `The link to ${mention(target)} leads to nothing on this site.`;
  warn({ code: "broken_link", ...origin, message, hint: "Name a page's file." });
  return { markdown: written };
}

/** `{{< ref "a.md#b" >}}`, and the same with `relref`. */
export const hugoRef: Dialect = {
  marks: ["{{"],
  pattern: /\{\{[<%]\s*(?:rel)?ref\s+"?(?<target>[^"\n=<>%]+?)"?\s*[>%]\}\}/dg,
  rewrite: (use, context) => addressOf(use.groups.target ?? "", use, context),
};

/** `{% link docs/a.md %}` and `{% post_url 2027-03-01-a %}`, with the base path that may stand before them. */
export const jekyllLink: Dialect = {
  marks: ["{%"],
  pattern: /(?:\{\{\s*site\.baseurl\s*\}\})?\{%-?\s*(?:link|post_url)\s+(?<target>[^\s{}%]+)\s*-?%\}/dg,
  rewrite: (use, context) => addressOf(use.groups.target ?? "", use, context),
};

/** `:::image source="a.png" alt-text="A":::` */
export const docfxImage: Dialect = {
  marks: [":::image "],
  pattern: /:::image (?<attributes>[^\n]*?):::/dg,
  rewrite({ groups: { attributes = "" } }): Rewritten | undefined {
    const source = attributeOf(attributes, "source");
    const alt = escapeInline(attributeOf(attributes, "alt-text") ?? "");
    return source ? { markdown: `![${alt}](${linkTarget(source)})` } : undefined;
  },
};
