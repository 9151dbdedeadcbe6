import { withoutKeys } from "../../core/json.ts";
import { isNoindex } from "../input/front-matter.ts";
import type { Collection, Site } from "../site.ts";
import { mediaItems } from "./assets.ts";
import type { RenderedEntry } from "./bodies.ts";
import type { CollectionSource } from "./collections.ts";
import type { Rendered, Sources } from "./render.ts";

/** The entries that agents may know of: those with a page that they may read, or that were never meant to have one. */
export function openEntries(
  { config, routed }: Sources,
  { pages, entries }: Rendered,
): Map<CollectionSource, RenderedEntry[]> {
  if (!config.agents.content) return new Map();
  const readable = new Set(pages.map(({ page }) => page?.url));
  const isOpen = ({ url, document, body }: RenderedEntry, collection: CollectionSource): boolean =>
    url === null ? !routed.has(collection.name) && !isNoindex(document.meta) && !body.trace.noindex : readable.has(url);
  return new Map(
    [...entries].map(([collection, all]) => [collection, all.filter((entry) => isOpen(entry, collection))]),
  );
}

function publishedCollection([{ name, fields }, entries]: [CollectionSource, RenderedEntry[]]): Collection {
  return {
    name,
    fields,
    entries: entries.map(({ document, slug, url, body }) => ({
      ...withoutKeys(document.meta, ["prev", "next", "toc", "reading_time"]),
      slug,
      url,
      ...(url === null && { markdown: body.copy }),
    })),
  };
}

/** All that agents may know of a rendered project. */
export function siteForAgents(sources: Sources, rendered: Rendered): Site {
  const { config, data } = sources;
  const { info, pages } = rendered;
  const entries = openEntries(sources, rendered);
  const unrouted = [...entries.values()].flat().filter(({ url }) => url === null);
  return {
    info,
    agents: config.agents,
    pages: pages.flatMap(({ page }) => page ?? []),
    collections: [...entries].map(publishedCollection),
    data: config.agents.content ? data.values : new Map(),
    media: mediaItems([
      ...pages.flatMap(({ plan, shown }) => shown.map((use) => ({ ...use, page: plan.url }))),
      ...unrouted.flatMap(({ body }) => body.trace.assets.map((use) => ({ ...use, page: null }))),
    ]),
    actions: config.actions,
    redirects: new Map([
      ...config.redirects.map(({ from, to }) => [from, to] as const),
      ...pages.flatMap(({ plan, redirectsTo }) => (redirectsTo ? [[plan.url, redirectsTo] as const] : [])),
    ]),
  };
}
