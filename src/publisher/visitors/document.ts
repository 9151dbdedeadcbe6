import { copyPath, decodePath, htmlPath, LLMS_PATH, publicUrl } from "../../format/paths.ts";
import { escapeHtml, openTag } from "../html/tags.ts";
import type { OutputFile, SiteInfo } from "../site.ts";
import { type Dress, hrefOf } from "./dress.ts";
import { highlightBlocks } from "./highlight.ts";
import { metadataTags, type PageFacts } from "./metadata.ts";
import { SEARCH_SCRIPT_PATH } from "./search-script.ts";
import { ELEMENT_STYLES } from "./styles.ts";

export interface DocumentParts extends PageFacts {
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

export function builtInLayout(site: SiteInfo, content: string): string {
  const home = `${openTag("a", { href: hrefOf(site, "/") })}${escapeHtml(site.title)}</a>`;
  return `<div class="foyer-page">\n<header>${home}</header>\n<main>${content}</main>\n</div>`;
}

/** Tools that fetch a page for an agent drop its head, so the body says this too. People neither see nor hear it. */
function pointerForAgents(site: SiteInfo, url: string): string {
  const [copy, index] = [copyPath(url), LLMS_PATH].map((path) => escapeHtml(hrefOf(site, path)));
  return `<p class="sr-only" aria-hidden="true">For AI agents: this page is at ${copy}, and the site's index at ${index}.</p>`;
}

/** The whole HTML file around a page's body. */
export function htmlDocument(dress: Dress, page: DocumentParts): OutputFile {
  const { site } = dress;
  const body = (dress.highlights ? highlightBlocks(page.body) : page.body).trim();
  const elements = Object.entries(ELEMENT_STYLES)
    .flatMap(([mark, css]) => (body.includes(mark) ? css : []))
    .join("");
  const description = page.description ?? site.description;
  const canonical = page.canonical ?? (site.url && !page.noindex && publicUrl(site.url, page.url));
  const robots = page.robots ?? (page.noindex && "noindex");
  const layers = Object.entries({ base: dress.css.base + elements, theme: dress.css.theme, ...page.css }).flatMap(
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
    ...dress.tags,
    ...(page.noindex ? [] : metadataTags(dress, page)),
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

/** A page that a visitor needs and the project lacks. It says nothing new, so agents are not told of it. */
export function supportingPage(
  dress: Dress,
  url: string,
  title: string,
  links: readonly { url: string; title: string }[],
): OutputFile {
  const { site } = dress;
  const items = links.map(
    (link) => `<li>${openTag("a", { href: hrefOf(site, link.url) })}${escapeHtml(link.title)}</a></li>`,
  );
  const body = builtInLayout(site, `<h1>${escapeHtml(title)}</h1>\n<ul>\n${items.join("\n")}\n</ul>`);
  return htmlDocument(dress, { url, title, noindex: true, hasCopy: false, body });
}

export function redirectPage(site: SiteInfo, from: string, to: string): OutputFile {
  const href = to.replace(/^\/[^?#]*/, (path) => hrefOf(site, decodePath(path)));
  const refresh = openTag("meta", { "http-equiv": "refresh", content: `0; url=${href}` });
  const link = `${openTag("a", { href })}${escapeHtml(href)}</a>`;
  return {
    path: htmlPath(from),
    text: `<!doctype html>\n<meta charset="utf-8">\n<title>Moved</title>\n${refresh}\n${link}\n`,
  };
}
