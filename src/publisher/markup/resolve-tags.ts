import { lineCounter } from "../../core/text.ts";
import { type Attributes, refreshTarget, rewriteTags, type Tag } from "../html/tags.ts";
import { forbidsIndexing } from "../input/front-matter.ts";
import type { HtmlAndCopy, References } from "../markdown/render.ts";
import { withoutHidden } from "../styles/hidden-ranges.ts";
import { BUILT_INS, problemWithName, withoutEndTags } from "./built-ins.ts";
import { sizeAttributes } from "./frames.ts";
import type { Resolver } from "./resolver.ts";

/** How a tag changes on the page, and in raw HTML that the copy keeps. */
type Rewrites = { readonly html?: Attributes | string; readonly copy?: Attributes | string };

/** Besides `src`, these attributes name a file that a page shows, such as a PDF or an OpenAPI document. */
const EMBEDDING_ATTRIBUTES = new Map([
  ["object", "data"],
  ["redoc", "spec-url"],
  ["rapi-doc", "spec-url"],
  ["elements-api", "apidescriptionurl"],
  ["script#api-reference", "data-url"],
]);

/** Logs what a tag says about its page: its ids, a robots rule, a refresh, and any unknown `mira-` name. */
function noteTag(tag: Tag, resolver: Resolver, line: number): void {
  const { log } = resolver;
  const { name, attributes } = tag;
  for (const id of [attributes.id, name === "a" && attributes.name]) if (id) log.ids.add(id);
  if (name === "meta" && attributes.name?.toLowerCase() === "robots")
    log.noindex ||= forbidsIndexing(attributes.content ?? "");
  log.refreshTo ??= refreshTarget(tag);
  for (const problem of [name, ...Object.keys(attributes)].map(problemWithName))
    if (problem) log.warnings.push({ ...problem, ...resolver.location(line) });
}

function resolveTag(tag: Tag, resolver: Resolver, line: number): Rewrites {
  if (tag.name.includes("\xa0")) {
    const message = "This tag has a no-break space after its name, so it is not understood.";
    resolver.log.errors.push({
      code: "invalid_html",
      ...resolver.location(line),
      message,
      hint: "Type an ordinary space there.",
    });
  }
  noteTag(tag, resolver, line);
  const { name, attributes } = tag;
  const builtIn = BUILT_INS.get(name);
  if (builtIn) return builtIn(attributes, resolver, line);

  const html: Record<string, string | undefined> = {};
  const copy: Record<string, string | undefined> = {};
  const set = (key: string, forms: HtmlAndCopy): void => {
    if (forms.html !== attributes[key]) html[key] = forms.html;
    if (forms.copy !== attributes[key]) copy[key] = forms.copy;
  };
  const setBoth = (key: string, url: string): void => set(key, { html: url, copy: resolver.absolute(url) });
  const { href, src, poster, action, srcset, style } = attributes;
  const alt = attributes.alt ?? attributes["aria-label"] ?? "";
  if (href !== undefined && name !== "base") set("href", resolver.link(href, line));
  if (attributes["mira-nav"] !== undefined) {
    html["mira-nav"] = copy["mira-nav"] = undefined;
    if (href && resolver.leadsHere(href)) html["aria-current"] = "page";
  }
  const embedding = EMBEDDING_ATTRIBUTES.get(name === "script" ? `script#${attributes.id}` : name);
  if (embedding && attributes[embedding]) set(embedding, resolver.link(attributes[embedding], line));
  if (action !== undefined) setBoth("action", resolver.withBase(action));
  if (poster) setBoth("poster", resolver.plainMedia(poster, { alt, isPoster: true }, line).url);
  if (src && ["img", "video", "source"].includes(name)) {
    const { url, asset } = resolver.plainMedia(src, { alt }, line);
    setBoth("src", url);
    if (name === "img" && !attributes.width && !attributes.height) Object.assign(html, sizeAttributes(asset?.size));
  } else if (src) set("src", resolver.link(src, line));
  if (name === "img")
    Object.assign(html, { loading: attributes.loading ?? "lazy", decoding: attributes.decoding ?? "async" });
  if (srcset && !srcset.includes("data:")) {
    const urls = srcset.replace(/(?<=^\s*|,\s*)[^\s,]+/g, (url) => resolver.link(url, line).copy);
    set("srcset", { html: urls, copy: urls });
  }
  if (style) set("style", { html: resolveCss(style, resolver), copy: style });
  const ifAny = (changes: Attributes): Attributes | undefined =>
    Object.keys(changes).length > 0 ? changes : undefined;
  return { html: ifAny(html), copy: ifAny(copy) };
}

export function resolveCss(css: string, resolver: Resolver): string {
  return css.replace(/(?<=url\(\s{0,9}["']?)\/[^\s"')]*/g, (url) => resolver.withBase(url));
}

/** Resolves the links, images and built-in elements of HTML that an author wrote. */
export function resolveMarkup(html: string, resolver: Resolver, lineOf: (offset: number) => number): string {
  return withoutEndTags(rewriteTags(html, (tag) => resolveTag(tag, resolver, lineOf(tag.offset)).html));
}

/** The resolver of the file in which a line of a Markdown text was written, and the line's number there. */
export type LineLocator = (line: number) => { readonly resolver: Resolver; readonly line: number };

/** Resolves the same things in a Markdown text. */
export function markdownReferences(locate: LineLocator): References {
  return {
    link: (url, lineInText) => {
      const { resolver, line } = locate(lineInText);
      return resolver.link(url, line);
    },
    image: ({ url, alt, caption, alone }, lineInText) => {
      const { resolver, line } = locate(lineInText);
      return resolver.frame({ src: url, alt, caption, inline: !alone }, line);
    },
    rawHtml: (source, firstLine) => {
      const lineAt = lineCounter(source);
      const forCopy = new Map<number, Rewrites["copy"]>();
      const html = rewriteTags(source, (tag) => {
        const { resolver, line } = locate(firstLine + lineAt(tag.offset) - 1);
        const rewrites = resolveTag(tag, resolver, line);
        forCopy.set(tag.offset, rewrites.copy);
        return rewrites.html;
      });
      const rewritten = rewriteTags(source, ({ offset }) => forCopy.get(offset));
      // Whether a lone start tag hides its text depends on what is around it, which is judged for the whole file.
      const copy = /^<[a-z][^<>]*>\s*$/i.test(source) ? rewritten : withoutHidden(rewritten);
      return { html: withoutEndTags(html), copy: withoutEndTags(copy) };
    },
  };
}
