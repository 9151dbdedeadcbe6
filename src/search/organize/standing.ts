import { compareText } from "../../core/json.ts";
import { pageKey } from "../../format/paths.ts";
import type { SearchDocument } from "../layout/document.ts";
import type { Outline } from "./outline.ts";

/** Where a document stands among the others of its site. */
export interface Standing {
  readonly language: string;
  readonly isOld: boolean;
  /** The page that it names as the canonical one. */
  readonly canonical?: SearchDocument;
  /** The page with the same title and text that is indexed in its place. */
  readonly sameAs?: SearchDocument;
  /** Whether a search with no `prefix` or `language` covers it. */
  readonly isMain: boolean;
  /** A factor for its scores. */
  readonly prior: number;
}

/** A page that is nearly all code is a source listing. */
const LISTING = { codeShare: 0.9, prior: 0.5 };
/** A page of nothing but links, such as a generated index, loses this much. */
const LINK_PENALTY = 0.7;
/** A page that nothing links to loses this much, and one with this many links to it loses nothing. */
const UNLINKED = { penalty: 0.15, links: 10 };

function priorOf(
  { url, shares }: SearchDocument,
  linkCount: number,
  weights: Readonly<Record<string, number>>,
): number {
  const { code = 0, links = 0 } = shares ?? {};
  const [longest] = Object.keys(weights)
    .filter((prefix) => url?.startsWith(prefix))
    .sort((a, b) => b.length - a.length);
  return (
    (code > LISTING.codeShare ? LISTING.prior : 1) *
    (1 - LINK_PENALTY * links) *
    (1 - UNLINKED.penalty * Math.max(0, 1 - linkCount / UNLINKED.links)) *
    (weights[longest ?? ""] ?? 1)
  );
}

/** Counts the pages that link to each page, by its key. */
function countLinks(documents: readonly SearchDocument[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { links = [] } of documents) for (const key of links) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** Returns a function that finds the page which a document names as canonical, unless that looks like a mistake. */
function canonicalFinder(
  pages: readonly SearchDocument[],
  outline: Outline,
): (document: SearchDocument) => SearchDocument | undefined {
  const byKey = new Map(pages.map((page) => [pageKey(page.url ?? ""), page]));
  const named = ({ canonical }: SearchDocument): SearchDocument | undefined =>
    canonical === undefined ? undefined : byKey.get(canonical);
  return (document) => {
    const target = named(document);
    if (!target || target === document || (named(target) ?? target) !== target) return undefined;
    // Some templates name the home page on every page, and some name the original of a translation.
    const isHome = target.url === "/" && target.title !== document.title;
    const isOriginal = outline.languages.languageOf(target) !== outline.languages.languageOf(document);
    // A page must not give way to one that the config or its folder calls old.
    const isOlder = outline.isMain(document) && !outline.isMain(target);
    return isHome || isOriginal || isOlder ? undefined : target;
  };
}

/** Lists each set of two or more pages that have the same title and text. */
function equalSets(pages: readonly SearchDocument[]): SearchDocument[][] {
  const byText = new Map<string, Map<string, SearchDocument[]>>();
  for (const page of pages) {
    const byTitle = byText.get(page.text) ?? new Map<string, SearchDocument[]>();
    byText.set(page.text, byTitle);
    if (byTitle.has(page.title)) byTitle.get(page.title)?.push(page);
    else byTitle.set(page.title, [page]);
  }
  return [...byText.values()].flatMap((byTitle) => [...byTitle.values()]).filter(({ length }) => length > 1);
}

export function findStandings(
  documents: readonly SearchDocument[],
  outline: Outline,
  weights: Readonly<Record<string, number>> = {},
): Map<SearchDocument, Standing> {
  const pages = documents.filter(({ url }) => url !== null);
  const linkCounts = countLinks(documents);
  const linksTo = ({ url }: SearchDocument): number => (url === null ? 0 : (linkCounts.get(pageKey(url)) ?? 0));
  const canonicalOf = canonicalFinder(pages, outline);
  const isMain = (document: SearchDocument): boolean => outline.isMain(document) && !canonicalOf(document);

  const sameAs = new Map<SearchDocument, SearchDocument>();
  for (const equals of equalSets(pages)) {
    const [best, ...others] = equals.sort(
      (a, b) =>
        Number(isMain(b)) - Number(isMain(a)) ||
        priorOf(b, linksTo(b), weights) - priorOf(a, linksTo(a), weights) ||
        linksTo(b) - linksTo(a) ||
        (a.url?.length ?? 0) - (b.url?.length ?? 0) ||
        compareText(a.url ?? "", b.url ?? ""),
    );
    for (const other of others) if (best) sameAs.set(other, best);
  }

  const standingOf = (document: SearchDocument): Standing => ({
    language: outline.languages.languageOf(document),
    isOld: outline.versions.oldPages.has(document),
    canonical: canonicalOf(document),
    sameAs: sameAs.get(document),
    isMain: isMain(document) && !sameAs.has(document),
    prior: priorOf(document, linksTo(document), weights),
  });
  return new Map(documents.map((document) => [document, standingOf(document)]));
}
