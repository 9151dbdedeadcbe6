import { shorten } from "../../core/text.ts";
import { escapeHtml, openTag } from "../html/tags.ts";
import type { RenderedHeading } from "../markdown/render.ts";
import type { SiteInfo } from "../site/site.ts";
import type { Navigation, Place } from "./navigation.ts";
import { hrefOf } from "./theme.ts";

export interface LaidOutPage extends Place {
  readonly content: string;
  readonly headings: readonly RenderedHeading[];
}

/** A longer list of contents keeps only its main headings. */
const MAX_CONTENTS_WITH_SUBHEADINGS = 80;
const MAX_SUMMARY_LENGTH = 160;

export function linkToPlace(site: SiteInfo, { url, title }: Place): string {
  return `${openTag("a", { href: hrefOf(site, url) })}${escapeHtml(title)}</a>`;
}

function breadcrumbs(site: SiteInfo, navigation: Navigation, { url, title }: Place): string {
  if (url === "/") return "";
  const above = navigation.trailTo(url).map((place) => (place.url === "/" ? { ...place, title: "Home" } : place));
  const items = above.map((place) => `<li>${linkToPlace(site, place)}</li>`).join("");
  const current = `<li aria-current="page">${escapeHtml(title)}</li>`;
  return `<nav class="foyer-trail" aria-label="Breadcrumbs"><ol>${items}${current}</ol></nav>`;
}

function contents(headings: readonly RenderedHeading[]): string {
  const below = headings.slice(headings[0]?.level === 1 ? 1 : 0).filter(({ text }) => text !== "");
  const top = below.reduce((least, { level }) => Math.min(least, level), 6);
  const withSubheadings = below.filter(({ level }) => level <= top + 1);
  const isLong = withSubheadings.length > MAX_CONTENTS_WITH_SUBHEADINGS;
  const shown = isLong ? below.filter(({ level }) => level === top) : withSubheadings;
  if (shown.length < 2) return "";
  const items = shown.map(({ level, id, text }) => {
    const link = `<a href="#${escapeHtml(id)}">${escapeHtml(text)}</a>`;
    return level === top ? `<li>${link}</li>` : `<li class="sub">${link}</li>`;
  });
  const list = `<details><summary>On this page</summary><ol>${items.join("")}</ol></details>`;
  return `<nav class="foyer-contents" aria-label="On this page">${list}</nav>`;
}

/** Lists what is in a folder: first its folders, each with a taste of what it holds, and then its pages. */
function folderListing(site: SiteInfo, navigation: Navigation, url: string): string {
  const folders: string[] = [];
  const pages: string[] = [];
  for (const place of navigation.childrenOf(url)) {
    const inside = navigation.childrenOf(place.url).map(({ title }) => title);
    const summary = shorten(place.description ?? inside.join(" · "), MAX_SUMMARY_LENGTH);
    const item = `<li>${linkToPlace(site, place)}${summary && `<small>${escapeHtml(summary)}</small>`}</li>`;
    (inside.length > 0 ? folders : pages).push(item);
  }
  if (folders.length + pages.length === 0) return "";
  const list = (name: string, items: readonly string[]): string =>
    items.length > 0 ? `<ul class="${name}">\n${items.join("\n")}\n</ul>` : "";
  return `<nav class="foyer-listing" aria-label="In this section">${list("folders", folders)}${list("pages", pages)}</nav>`;
}

function layoutWithNavigation(site: SiteInfo, page: LaidOutPage, navigation: Navigation, home: string): string {
  return [
    '<div class="foyer-docs">',
    '<a class="foyer-skip" href="#foyer-main">Skip to the text</a>',
    `<header>${home}<mira-search placeholder="Search"></mira-search></header>`,
    breadcrumbs(site, navigation, page),
    contents(page.headings),
    `<main id="foyer-main">${page.content}${folderListing(site, navigation, page.url)}</main>`,
    "</div>",
  ].join("\n");
}

/** Wraps a page that has no layout of its own. With `navigation`, it adds search and the ways to other pages. */
export function builtInLayout(site: SiteInfo, page: LaidOutPage, navigation?: Navigation): string {
  const home = linkToPlace(site, { url: "/", title: site.title });
  if (navigation) return layoutWithNavigation(site, page, navigation, home);
  return `<div class="foyer-page">\n<header>${home}</header>\n<main>${page.content}</main>\n</div>`;
}
