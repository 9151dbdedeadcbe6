import type { Json, JsonObject } from "../../core/json.ts";
import type { SourceDocument } from "../input/front-matter.ts";
import type { SiteInfo } from "../site.ts";
import { entryValue, type RenderedEntry } from "./bodies.ts";
import type { CollectionSource } from "./collections.ts";

/** What templates can read: for visitors, or for agents, who see no trace of a hidden entry. */
export interface Scope {
  readonly values: JsonObject;
  /** Each entry as templates see it. */
  readonly entries: ReadonlyMap<SourceDocument, JsonObject>;
}

export function scopeOf(
  info: SiteInfo,
  data: ReadonlyMap<string, Json>,
  collections: ReadonlyMap<CollectionSource, readonly RenderedEntry[]>,
  hidden: ReadonlySet<SourceDocument> = new Set(),
): Scope {
  const lists = [...collections].map(([{ name }, all]) => {
    const open = all.filter(({ document }) => !hidden.has(document));
    return [name, new Map(open.map((entry, index) => [entry.document, entryValue(entry, index, open)]))] as const;
  });
  return {
    values: {
      site: { ...info },
      collections: Object.fromEntries(lists.map(([name, list]) => [name, [...list.values()]])),
      data: Object.fromEntries(data),
    },
    entries: new Map(lists.flatMap(([, list]) => [...list])),
  };
}
