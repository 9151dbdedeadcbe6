import { type Document, type Element, isTag, type ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine } from "../../../core/text.ts";
import { refreshTarget } from "../../html/tags.ts";
import { closest } from "../../html/tree.ts";
import { forbidsIndexing } from "../../input/front-matter.ts";

/** What a page says about itself. */
export interface HtmlHead {
  readonly title: string;
  readonly siteName?: string;
  readonly description?: string;
  readonly date?: string;
  readonly lang?: string;
  readonly canonical?: string;
  readonly base?: string;
  readonly noindex: boolean;
  readonly refreshTo?: string;
  readonly hasScripts: boolean;
  readonly jsonLd: readonly string[];
}

/** Separates a page's own title from the site's name, as in "Menu | Bistro". */
export const TITLE_SEPARATOR = /\s(?:[|·•»–—-]|::)\s/;

const WANTED = new Set(["html", "title", "meta", "link", "base", "script"]);

/** Where a script sends the visitor, if it names the address outright. */
function scriptTarget(script: Element): string | undefined {
  return /\blocation(?:(?:\.href)?\s*=|\.replace\()\s*["']([^"'\s]+)["']/.exec(DomUtils.textContent(script))?.[1];
}

function wantedIn(parent: ParentNode, found: Element[] = []): Element[] {
  for (const child of parent.children) {
    if (!isTag(child) || child.name === "p" || child.name === "pre" || child.name === "svg") continue;
    if (WANTED.has(child.name)) found.push(child);
    wantedIn(child, found);
  }
  return found;
}

/** Finds where the page sends its visitors, by a refresh or, if its title says that it has moved, by a script. */
function redirectTarget(metas: readonly Element[], scripts: readonly Element[], title: string): string | undefined {
  const byRefresh = metas
    // A refresh in <noscript> is only for visitors who run no scripts.
    .filter((element) => !closest(element, ({ name }) => name === "noscript"))
    .map(({ name, attribs }) => refreshTarget({ name, attributes: attribs, offset: 0 }))
    .find(Boolean);
  return byRefresh ?? (/redirect|moved/i.test(title) ? scripts.map(scriptTarget).find(Boolean) : undefined);
}

export function titleWithoutSiteName({ title }: HtmlHead, siteName: string): string {
  const parts = title.split(TITLE_SEPARATOR).filter((part) => part !== siteName);
  return parts.join(" – ") || title;
}

export function readHead(document: Document): HtmlHead {
  const elements = wantedIn(document);
  const all = (wanted: string): Element[] => elements.filter(({ name }) => name === wanted);
  const metas = all("meta");
  const contents = (key: string): string[] =>
    metas.flatMap(({ attribs }) =>
      (attribs.name ?? attribs.property)?.toLowerCase() === key ? (attribs.content ?? []) : [],
    );
  const meta = (...keys: string[]): string | undefined => oneLine(keys.flatMap(contents)[0] ?? "") || undefined;
  const isData = ({ attribs }: Element): boolean => attribs.type?.toLowerCase().includes("ld+json") === true;
  const title = oneLine(DomUtils.textContent(all("title").slice(0, 1)));
  return {
    title,
    siteName: meta("og:site_name"),
    description: meta("description", "og:description"),
    date: meta("article:published_time"),
    lang: all("html")[0]?.attribs.lang || undefined,
    canonical: all("link").find(({ attribs }) => attribs.rel?.toLowerCase() === "canonical")?.attribs.href,
    base: all("base")[0]?.attribs.href,
    noindex: contents("robots").some(forbidsIndexing),
    refreshTo: redirectTarget(metas, all("script"), title),
    hasScripts: all("script").some((script) => !isData(script)),
    jsonLd: all("script")
      .filter(isData)
      .map((script) => DomUtils.textContent(script)),
  };
}
