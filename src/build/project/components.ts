import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { htmlToMarkdown } from "../html/to-markdown.ts";
import { type ComponentUse, useTag } from "../markdown/mdx.ts";
import type { HtmlAndCopy } from "../markdown/render.ts";
import type { Template } from "../template/parse.ts";
import { renderTemplate, SLOT } from "../template/render.ts";
import { resolveCss, resolveMarkup } from "./markup.ts";
import type { Resolver } from "./resolver.ts";
import type { TemplateFolder } from "./template-folder.ts";

/** Stands for the children while a component's HTML becomes Markdown. */
const CHILDREN = "foyer0children0here";

function templateFor({ name, line }: ComponentUse, file: string, components: TemplateFolder): Template {
  const template = components.get(name, { file, line });
  if (template) return template;
  const message = `There is no component <${name}>. ${suggest(name, components.names)}`;
  throw new Failure({
    code: "unknown_component",
    file,
    line,
    message,
    hint: `Create components/${name}.mira, or correct the name.`,
  });
}

/** `wrap` gets what stands in a use's element, and what stands before the element on its line. */
function replaceUse(text: string, number: number, wrap: (children: string, lead: string) => string): string {
  const [open, close] = [`<${useTag(number)}>`, `</${useTag(number)}>`];
  const [start, end] = [text.indexOf(open), text.indexOf(close)];
  // It was inside something hidden.
  if (start === -1 || end === -1) return text;
  const lead = text.slice(text.lastIndexOf("\n", start) + 1, start);
  return text.slice(0, start) + wrap(text.slice(start + open.length, end), lead) + text.slice(end + close.length);
}

/** The later lines of a text need the markers of the quote or list that its first line is in. */
function continued(text: string, lead: string): string {
  return text.replaceAll("\n", `\n${/^[\s>*+\d.-]*$/.test(lead) ? lead.replace(/[^>]/g, " ") : ""}`);
}

/** Puts each component around its children, which are rendered already: on the page as HTML, and in the copy as Markdown. */
export function applyComponents(
  body: HtmlAndCopy,
  { file, uses }: { readonly file: string; readonly uses: readonly ComponentUse[] },
  components: TemplateFolder,
  resolverFor: (file: string) => Resolver,
): HtmlAndCopy & { readonly css: string } {
  let { html, copy } = body;
  const styles = new Set<string>();
  for (const [number, use] of uses.entries()) {
    const template = templateFor(use, file, components);
    const resolver = resolverFor(template.file);
    const rendered = renderTemplate(template, { props: use.props });
    const own = resolveMarkup(rendered.html, resolver, rendered.lineAt).trim();
    resolver.trace.warnings.push(...template.warnings);
    styles.add(resolveCss(template.css, resolver));
    html = replaceUse(html, number, (children) =>
      own.split(SLOT).join(use.hasBlocks ? children : children.replace(/^\s*<p>(.*)<\/p>\s*$/, "$1")),
    );
    const placeholder = use.hasBlocks ? `<p>${CHILDREN}</p>` : CHILDREN;
    const words = htmlToMarkdown(own.replaceAll(SLOT, placeholder), template.file, (url) => resolver.absolute(url));
    copy = replaceUse(copy, number, (children, lead) => {
      const flush = (lead.trim() ? children : children.replaceAll(`\n${lead}`, "\n")).trim();
      const filled = words.replace(new RegExp(CHILDREN, "g"), (_found, at: number) =>
        continued(flush, words.slice(words.lastIndexOf("\n", at) + 1, at)),
      );
      return continued(filled.trim(), lead);
    });
  }
  return { html, copy: copy.trim(), css: [...styles].join("") };
}
