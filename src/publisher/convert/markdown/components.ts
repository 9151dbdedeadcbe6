import { Failure } from "../../../core/problem.ts";
import { suggest } from "../../../core/suggest.ts";
import { type ComponentUse, USE_TAGS } from "../../markdown/mdx.ts";
import type { HtmlAndCopy } from "../../markdown/render.ts";
import { resolveCss, resolveMarkup } from "../../markup/resolve-tags.ts";
import type { Resolver } from "../../markup/resolver.ts";
import { withoutHidden } from "../../styles/hidden-ranges.ts";
import { mistypedNames } from "../../template/mistyped-names.ts";
import type { Template } from "../../template/parse.ts";
import { MAX_OUTPUT_LENGTH, renderTemplate, SLOT } from "../../template/render.ts";
import { findTemplate, type Templates, templateNames } from "../../template/templates.ts";
import { htmlToMarkdown } from "../html/fragment.ts";

/** Stands for the children while a component's HTML becomes Markdown. */
const CHILDREN = "foyer0children0here";

function templateFor({ name, line }: ComponentUse, file: string, components: Templates): Template {
  const template = findTemplate(components, name, { file, line });
  if (template) return template;
  const message = `There is no component <${name}>. ${suggest(name, templateNames(components))}`;
  throw new Failure({
    code: "unknown_component",
    file,
    line,
    message,
    hint: `Create components/${name}.mira, or correct the name.`,
  });
}

/**
 * Replaces each use of a component, innermost first, with what `wrap` returns. `wrap` is given the use's children, and
 * the text before the use on its line.
 */
function replaceUses(text: string, wrap: (number: number, children: string, linePrefix: string) => string): string {
  const outer: { before: string; linePrefix: string }[] = [];
  let current = "";
  let position = 0;
  for (const { 0: tag, 1: isEnd, 2: number, index } of text.matchAll(USE_TAGS)) {
    const between = text.slice(position, index);
    current += between;
    const open = isEnd ? outer.pop() : undefined;
    if (open) current = open.before + wrap(Number(number), current, open.linePrefix);
    else if (!isEnd) {
      const lineStart = between.lastIndexOf("\n") + 1;
      outer.push({ before: current, linePrefix: lineStart > 0 || position === 0 ? between.slice(lineStart) : "…" });
      current = "";
    }
    position = index + tag.length;
  }
  return outer.map(({ before }) => before).join("") + current + text.slice(position);
}

/** Repeats the quote marks and list indent of a text's first line on its other lines. */
function withLinePrefix(text: string, linePrefix: string): string {
  return text.replaceAll("\n", `\n${/^[\s>*+\d.-]*$/.test(linePrefix) ? linePrefix.replace(/[^>]/g, " ") : ""}`);
}

/** Converts a component's HTML to Markdown, with `CHILDREN` wherever a visitor sees its children. */
function componentMarkdown(html: string, { hasBlocks }: ComponentUse, file: string, resolver: Resolver): string {
  const filled = html.replaceAll(SLOT, hasBlocks ? `<p>${CHILDREN}</p>` : CHILDREN);
  // A component's footer is part of the text, as the source of a quote is.
  const { markdown: copy } = htmlToMarkdown(filled, file, (url) => resolver.absolute(url));
  if (copy.includes(CHILDREN) || !withoutHidden(filled).includes(CHILDREN)) return copy;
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
  components: Templates,
  resolverFor: (file: string) => Resolver,
): HtmlAndCopy & { readonly css: string } {
  const styles = new Set<string>();
  const wrappers = uses.map((use) => {
    const template = templateFor(use, file, components);
    const resolver = resolverFor(template.file);
    const rendered = renderTemplate(template, { props: use.props });
    const html = resolveMarkup(rendered.html, resolver, rendered.lineAt).trim();
    resolver.log.warnings.push(...template.warnings, ...mistypedNames(template, rendered));
    if (use.hasChildren && !html.includes(SLOT)) {
      const message = `<${use.name}> has no <slot />, so what stands inside it is not shown.`;
      resolver.log.warnings.push({
        code: "missing_slot",
        file,
        line: use.line,
        message,
        hint: `Add <slot /> to ${template.file}.`,
      });
    }
    styles.add(resolveCss(template.css, resolver));
    const copy = componentMarkdown(html, use, template.file, resolver);
    return { html, copy, hasBlocks: use.hasBlocks };
  });
  const html = replaceUses(body.html, (number, children) => {
    const { html: wrapper = SLOT, hasBlocks } = wrappers[number] ?? {};
    const parts = wrapper.split(SLOT);
    checkGrowth(children, parts.length - 1, file);
    return parts.join(hasBlocks ? children : children.replace(/^\s*<p>(.*)<\/p>\s*$/, "$1"));
  });
  const copy = replaceUses(body.copy, (number, children, linePrefix) => {
    const wrapper = wrappers[number]?.copy ?? CHILDREN;
    const unindented = (linePrefix.trim() ? children : children.replaceAll(`\n${linePrefix}`, "\n")).trim();
    const filled = wrapper.replaceAll(CHILDREN, (_found, at: number) =>
      withLinePrefix(unindented, wrapper.slice(wrapper.lastIndexOf("\n", at) + 1, at)),
    );
    return withLinePrefix(filled.trim(), linePrefix);
  });
  return { html, copy: copy.trim(), css: [...styles].join("") };
}
