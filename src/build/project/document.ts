import { basePathOf, copyPath, LLMS_PATH, linkTo, publicUrl } from "../../format/paths.ts";
import { escapeHtml, openTag } from "../html/tags.ts";
import type { OutputFile, SiteInfo } from "../site.ts";
import { DEFAULT_STYLE } from "./default-style.ts";

export interface DocumentParts {
  readonly url: string;
  readonly title: string;
  readonly description?: string;
  readonly canonical?: string;
  readonly noindex: boolean;
  readonly robots?: string;
  readonly hasCopy: boolean;
  readonly css?: { readonly layout: string; readonly page: string };
  readonly body: string;
}

function hrefOf(site: SiteInfo, path: string): string {
  return linkTo(basePathOf(site.url) + path);
}

export function htmlPath(url: string): string {
  return url.endsWith(".html") ? url : `${url.replace(/\/$/, "")}/index.html`;
}

export function builtInLayout(site: SiteInfo, content: string): string {
  const home = `${openTag("a", { href: hrefOf(site, "/") })}${escapeHtml(site.title)}</a>`;
  return `<div class="foyer-page">\n<header>${home}</header>\n<main>${content}</main>\n</div>`;
}

/** The whole HTML file around a page's body. */
export function htmlDocument(site: SiteInfo, icons: readonly string[], page: DocumentParts): OutputFile {
  const description = page.description ?? site.description;
  const canonical = page.canonical ?? (site.url && !page.noindex && publicUrl(site.url, page.url));
  const robots = page.robots ?? (page.noindex && "noindex");
  const layers = Object.entries({ base: DEFAULT_STYLE, ...page.css }).flatMap(([name, css]) =>
    css ? [`@layer ${name}{${css}}`] : [],
  );
  const lines = [
    "<!doctype html>",
    openTag("html", { lang: site.lang }),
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
    ...icons.map((path) =>
      openTag("link", { rel: path.endsWith(".svg") ? "icon" : "apple-touch-icon", href: hrefOf(site, path) }),
    ),
    `<style>${layers.join("\n")}</style>`,
    "</head>",
    `<body>\n${page.body.trim()}\n</body>`,
    "</html>\n",
  ];
  return { path: htmlPath(page.url), text: lines.filter(Boolean).join("\n") };
}

/** A page that a visitor needs and the project lacks. It says nothing new, so agents are not told of it. */
export function supportingPage(
  site: SiteInfo,
  url: string,
  title: string,
  links: readonly { url: string; title: string }[],
): OutputFile {
  const items = links.map(
    (link) => `<li>${openTag("a", { href: hrefOf(site, link.url) })}${escapeHtml(link.title)}</a></li>`,
  );
  const body = builtInLayout(site, `<h1>${escapeHtml(title)}</h1>\n<ul>\n${items.join("\n")}\n</ul>`);
  return htmlDocument(site, [], { url, title, noindex: true, hasCopy: false, body });
}

export function redirectPage(site: SiteInfo, from: string, to: string): OutputFile {
  const href = to.startsWith("/") ? linkTo(basePathOf(site.url)) + to : to;
  const refresh = openTag("meta", { "http-equiv": "refresh", content: `0; url=${href}` });
  const link = `${openTag("a", { href })}${escapeHtml(href)}</a>`;
  return {
    path: htmlPath(from),
    text: `<!doctype html>\n<meta charset="utf-8">\n<title>Moved</title>\n${refresh}\n${link}\n`,
  };
}
