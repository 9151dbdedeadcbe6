import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { withoutUnseen } from "../html/elements.ts";
import { htmlToMarkdown } from "../html/to-markdown.ts";
import { type ComponentUse, USE_TAGS } from "../markdown/mdx.ts";
import type { HtmlAndCopy } from "../markdown/render.ts";
import type { Template } from "../template/parse.ts";
import { MAX_OUTPUT_LENGTH, renderTemplate, SLOT } from "../template/render.ts";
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

/** Puts `wrap`'s text in place of each use, innermost first. It gets the children, and what stands before the use on its line. */
function replaceUses(text: string, wrap: (number: number, children: string, lead: string) => string): string {
  const outer: { before: string; lead: string }[] = [];
  let [current, position] = ["", 0];
  for (const { 0: tag, 1: isEnd, 2: number, index } of text.matchAll(USE_TAGS)) {
    const between = text.slice(position, index);
    current += between;
    const open = isEnd ? outer.pop() : undefined;
    if (open) current = open.before + wrap(Number(number), current, open.lead);
    else if (!isEnd) {
      const lineStart = between.lastIndexOf("\n") + 1;
      outer.push({ before: current, lead: lineStart > 0 || position === 0 ? between.slice(lineStart) : "…" });
      current = "";
    }
    position = index + tag.length;
  }
  return outer.map(({ before }) => before).join("") + current + text.slice(position);
}

/** The later lines of a text need the markers of the quote or list that its first line is in. */
function continued(text: string, lead: string): string {
  return text.replaceAll("\n", `\n${/^[\s>*+\d.-]*$/.test(lead) ? lead.replace(/[^>]/g, " ") : ""}`);
}

/** A component as Markdown, with `CHILDREN` wherever a visitor sees them. */
function shellCopy(html: string, { hasBlocks }: ComponentUse, file: string, resolver: Resolver): string {
  const filled = html.replaceAll(SLOT, hasBlocks ? `<p>${CHILDREN}</p>` : CHILDREN);
  // A component's footer is part of the text, as the source of a quote is.
  const copy = htmlToMarkdown(filled, file, (url) => resolver.absolute(url), ["form"]);
  if (copy.includes(CHILDREN) || !withoutUnseen(filled).includes(CHILDREN)) return copy;
  // The slot is in something that copies drop, such as a form or a button, but its text is the author's.
  return `${copy}${hasBlocks ? "\n\n" : " "}${CHILDREN}`.trimStart();
}

/** A component with several slots multiplies its children, and nested ones do so again. */
function checkGrowth(children: string, slots: number, file: string): void {
  if (children.length * slots <= MAX_OUTPUT_LENGTH) return;
  const hint = "Check for nested components that each have several slots.";
  throw new Failure({ code: "page_too_large", file, message: "The page grows past 64 MB.", hint });
}

/** Puts each component around its children, which are rendered already: on the page as HTML, and in the copy as Markdown. */
export function applyComponents(
  body: HtmlAndCopy,
  { file, uses }: { readonly file: string; readonly uses: readonly ComponentUse[] },
  components: TemplateFolder,
  resolverFor: (file: string) => Resolver,
): HtmlAndCopy & { readonly css: string } {
  const styles = new Set<string>();
  const shells = uses.map((use) => {
    const template = templateFor(use, file, components);
    const resolver = resolverFor(template.file);
    const rendered = renderTemplate(template, { props: use.props });
    const html = resolveMarkup(rendered.html, resolver, rendered.lineAt).trim();
    resolver.trace.warnings.push(...template.warnings);
    if (use.hasChildren && !html.includes(SLOT)) {
      const message = `<${use.name}> has no <slot />, so what stands inside it is not shown.`;
      resolver.trace.warnings.push({
        code: "missing_slot",
        file,
        line: use.line,
        message,
        hint: `Add <slot /> to ${template.file}.`,
      });
    }
    styles.add(resolveCss(template.css, resolver));
    const copy = shellCopy(html, use, template.file, resolver);
    return { html, copy, hasBlocks: use.hasBlocks };
  });
  const html = replaceUses(body.html, (number, children) => {
    const { html: shell = SLOT, hasBlocks } = shells[number] ?? {};
    const parts = shell.split(SLOT);
    checkGrowth(children, parts.length - 1, file);
    return parts.join(hasBlocks ? children : children.replace(/^\s*<p>(.*)<\/p>\s*$/, "$1"));
  });
  const copy = replaceUses(body.copy, (number, children, lead) => {
    const shell = shells[number]?.copy ?? CHILDREN;
    const flush = (lead.trim() ? children : children.replaceAll(`\n${lead}`, "\n")).trim();
    const filled = shell.replaceAll(CHILDREN, (_found, at: number) =>
      continued(flush, shell.slice(shell.lastIndexOf("\n", at) + 1, at)),
    );
    return continued(filled.trim(), lead);
  });
  return { html, copy: copy.trim(), css: [...styles].join("") };
}
