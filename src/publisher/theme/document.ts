import { copyPath, htmlPath, LLMS_PATH, publicUrl } from "../../format/paths.ts";
import { escapeHtml, openTag } from "../html/tags.ts";
import type { OutputFile } from "../site/output-file.ts";
import type { SiteInfo } from "../site/site.ts";
import { highlightBlocks } from "./highlight.ts";
import { builtInLayout, linkToPlace } from "./layouts.ts";
import { metadataTags, type PageMetadata } from "./metadata.ts";
import type { Navigation, Place } from "./navigation.ts";
import { ELEMENT_STYLES } from "./styles.ts";
import { hrefOf, type Theme } from "./theme.ts";

export const SEARCH_SCRIPT_PATH = "/_mira/search.js";

export interface DocumentParts extends PageMetadata {
  readonly lang?: string;
  /** The path of its collection's feed. */
  readonly feed?: string;
  readonly canonical?: string;
  readonly noindex: boolean;
  readonly robots?: string;
  readonly hasCopy: boolean;
  readonly css?: { readonly components: string; readonly layout: string; readonly page: string };
  readonly body: string;
}

/**
 * Tells agents where the copy is. The head says so too, but tools that fetch a page for an agent drop the head. The
 * text is hidden from people and from screen readers.
 */
function pointerForAgents(site: SiteInfo, url: string): string {
  const copy = escapeHtml(hrefOf(site, copyPath(url)));
  const index = escapeHtml(hrefOf(site, LLMS_PATH));
  return `<p class="sr-only" aria-hidden="true">For AI agents: this page is at ${copy}, and the site's index at ${index}.</p>`;
}

/** Wraps a page's body in a whole HTML file. */
export function htmlDocument(theme: Theme, page: DocumentParts): OutputFile {
  const { site } = theme;
  const body = (theme.highlightsCode ? highlightBlocks(page.body) : page.body).trim();
  const elements = Object.entries(ELEMENT_STYLES)
    .flatMap(([mark, css]) => (body.includes(mark) ? css : []))
    .join("");
  const description = page.description ?? site.description;
  const canonical = page.canonical ?? (site.url && !page.noindex && publicUrl(site.url, page.url));
  const robots = page.robots ?? (page.noindex && "noindex");
  const layers = Object.entries({ base: theme.css.base + elements, theme: theme.css.theme, ...page.css }).flatMap(
    ([name, css]) => (css ? [`@layer ${name}{${css}}`] : []),
  );
  const lines = [
    "<!doctype html>",
    openTag("html", { lang: page.lang ?? site.lang }),
    "<head>",
    '<meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${escapeHtml(page.title === site.title ? site.title : `${page.title} · ${site.title}`)}</title>`,
    description && openTag("meta", { name: "description", content: description }),
    robots && openTag("meta", { name: "robots", content: robots }),
    canonical && openTag("link", { rel: "canonical", href: canonical }),
    page.hasCopy &&
      openTag("link", { rel: "alternate", type: "text/markdown", href: hrefOf(site, copyPath(page.url)) }),
    page.hasCopy && openTag("link", { rel: "describedby", href: hrefOf(site, LLMS_PATH) }),
    page.feed && openTag("link", { rel: "alternate", type: "application/rss+xml", href: hrefOf(site, page.feed) }),
    ...theme.headTags,
    ...(page.noindex ? [] : metadataTags(theme, page)),
    body.includes("<mira-search ") &&
      `${openTag("script", { type: "module", src: hrefOf(site, SEARCH_SCRIPT_PATH) })}</script>`,
    `<style>${layers.join("\n")}</style>`,
    "</head>",
    "<body>",
    page.hasCopy && pointerForAgents(site, page.url),
    body,
    "</body>",
    "</html>\n",
  ];
  return { path: htmlPath(page.url), text: lines.filter(Boolean).join("\n") };
}

/** Makes a page that only leads elsewhere, such as a folder's. It says nothing new, so it has no copy. */
export function signpostPage(theme: Theme, place: Place, navigation?: Navigation, onward?: Place): OutputFile {
  const { site } = theme;
  const link = onward ? `\n<p>${linkToPlace(site, onward)}</p>` : "";
  const content = `<h1>${escapeHtml(place.title)}</h1>${link}`;
  const body = builtInLayout(site, { ...place, content, headings: [] }, navigation);
  return htmlDocument(theme, { ...place, noindex: true, hasCopy: false, body });
}
