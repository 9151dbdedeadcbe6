import { type JsonObject, withoutKeys } from "../../../core/json.ts";
import type { Config } from "../../config/load.ts";
import { isNoindex } from "../../input/front-matter.ts";
import { styledCopy } from "../../markdown/styled-copy.ts";
import { mediaItems } from "../../site/assets.ts";
import type { Site } from "../../site/site.ts";
import type { ParsedCollection, SitePlan } from "./plan.ts";
import type { RenderedPage } from "./render-page.ts";
import type { RenderedSite } from "./render-site.ts";
import type { RenderedCollections, RenderedEntry } from "./scope.ts";

// Decides what agents may know of a rendered site.

/** Keeps the entries that have a public page, and those that were never meant to have a page and are not noindex. */
export function publicCollections(plan: SitePlan, rendered: RenderedSite, config: Config): RenderedCollections {
  if (!config.agents.content) return new Map();
  const publicUrls = new Set(rendered.pages.map(({ page }) => page?.url));
  const isPublic = ({ url, document, body }: RenderedEntry, collection: ParsedCollection): boolean => {
    if (url !== null) return publicUrls.has(url);
    return !plan.routedCollections.has(collection.name) && !isNoindex(document.meta) && !body.log.noindex;
  };
  const collections = new Map<ParsedCollection, RenderedEntry[]>();
  for (const [collection, entries] of rendered.collections) {
    collections.set(
      collection,
      entries.filter((entry) => isPublic(entry, collection)),
    );
  }
  return collections;
}

export function entriesWithoutPage(collections: RenderedCollections): RenderedEntry[] {
  return [...collections.values()].flat().filter(({ url }) => url === null);
}

function publishedEntry({ document, slug, url, body }: RenderedEntry): JsonObject {
  const entry = { ...withoutKeys(document.meta, ["prev", "next", "toc", "reading_time"]), slug, url };
  // An entry with no page has no copy either, so its text is published here.
  return url === null ? { ...entry, markdown: styledCopy(body) } : entry;
}

export function siteForAgents(
  { info, data }: SitePlan,
  pages: readonly RenderedPage[],
  collections: RenderedCollections,
  config: Config,
): Site {
  const redirects = new Map(config.redirects.map(({ from, to }) => [from, to]));
  for (const { plan, redirectsTo } of pages) {
    if (redirectsTo) redirects.set(plan.url, redirectsTo);
  }
  return {
    info,
    agents: config.agents,
    pages: pages.flatMap(({ page }) => page ?? []),
    collections: [...collections].map(([{ name, fields }, entries]) => ({
      name,
      fields,
      entries: entries.map(publishedEntry),
    })),
    data: config.agents.content ? data.values : new Map(),
    media: mediaItems([
      ...pages.flatMap(({ plan, media }) => media.map((use) => ({ ...use, page: plan.url }))),
      ...entriesWithoutPage(collections).flatMap(({ body }) => body.log.assets.map((use) => ({ ...use, page: null }))),
    ]),
    actions: config.actions,
    redirects,
  };
}
