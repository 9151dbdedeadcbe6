import type { Json, JsonObject } from "../../../core/json.ts";
import type { Body } from "../../convert/markdown/converter.ts";
import type { SourceDocument } from "../../input/front-matter.ts";
import type { Entry, ParsedCollection, SitePlan } from "./plan.ts";

/** The values that templates can read on every page. */
export interface Scope {
  readonly values: JsonObject;
  /** Each entry as templates see it. */
  readonly entries: ReadonlyMap<SourceDocument, JsonObject>;
}

export interface RenderedEntry extends Entry {
  /** Null if the entry has no page of its own. */
  readonly url: string | null;
  readonly body: Body;
}

export type RenderedCollections = ReadonlyMap<ParsedCollection, readonly RenderedEntry[]>;

const WORDS_PER_MINUTE = 230;

export function tableOfContents({ headings }: Body): Json {
  return headings.filter(({ level }) => level === 2 || level === 3).map(({ level, id, text }) => ({ level, id, text }));
}

function neighbourValue(entry: RenderedEntry | undefined): JsonObject | undefined {
  return entry && { title: entry.document.meta.title ?? entry.slug, url: entry.url };
}

function entryValue(
  { document, slug, url, body }: RenderedEntry,
  index: number,
  all: readonly RenderedEntry[],
): JsonObject {
  const words = document.body.match(/\S+/g)?.length ?? 0;
  return {
    ...document.meta,
    slug,
    url,
    reading_time: document.meta.reading_time ?? Math.max(1, Math.ceil(words / WORDS_PER_MINUTE)),
    toc: tableOfContents(body),
    prev: neighbourValue(all[index - 1]),
    next: neighbourValue(all[index + 1]),
  };
}

/** Makes a scope that has no trace of the `hidden` entries, even as another entry's `prev` or `next`. */
export function scopeOf(
  { info, data }: SitePlan,
  collections: RenderedCollections,
  hidden: ReadonlySet<SourceDocument> = new Set(),
): Scope {
  const entries = new Map<SourceDocument, JsonObject>();
  const lists = new Map<string, JsonObject[]>();
  for (const [{ name }, all] of collections) {
    const visible = all.filter(({ document }) => !hidden.has(document));
    const list: JsonObject[] = [];
    for (const [index, entry] of visible.entries()) {
      const value = entryValue(entry, index, visible);
      entries.set(entry.document, value);
      list.push(value);
    }
    lists.set(name, list);
  }
  return {
    values: { site: { ...info }, collections: Object.fromEntries(lists), data: Object.fromEntries(data.values) },
    entries,
  };
}
