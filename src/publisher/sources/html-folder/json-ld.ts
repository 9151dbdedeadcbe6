import {
  canonicalJson,
  isList,
  isObject,
  type Json,
  type JsonObject,
  nestsDeeperThan,
  withoutKeys,
} from "../../../core/json.ts";
import { MAX_NESTING } from "../../../format/limits.ts";
import { isContentName } from "../../../format/paths.ts";
import { HeadingIds } from "../../../format/sections.ts";
import type { Findings } from "../../site/findings.ts";
import type { Collection } from "../../site/site.ts";
import type { CollectedPage } from "./page-collector.ts";

const NAVIGATION_TYPES = ["BreadcrumbList", "SiteNavigationElement"];

function itemsOf(value: Json | undefined): JsonObject[] {
  if (isList(value)) return value.flatMap(itemsOf);
  if (!isObject(value)) return [];
  const inGraph = itemsOf(value["@graph"]);
  return value["@type"] ? [withoutKeys(value, ["@context", "@graph"]), ...inGraph] : inGraph;
}

function parseItems(text: string, file: string, findings: Findings): JsonObject[] {
  try {
    const value: Json = JSON.parse(text);
    if (!nestsDeeperThan(value, MAX_NESTING)) return itemsOf(value);
  } catch {
    // The warning below covers this too.
  }
  findings.warn({
    code: "invalid_json_ld",
    file,
    message: "Its JSON-LD is not valid JSON, and is left out.",
    hint: "Check its commas and quotes.",
  });
  return [];
}

/** Returns the types of an item that can name a collection, without any prefix such as `https://schema.org/`. */
function collectionNamesOf(item: JsonObject): string[] {
  const types = [item["@type"]].flat().map((type) => String(type).replace(/^.*[/#:]/, ""));
  return types.filter((type) => isContentName(type) && !NAVIGATION_TYPES.includes(type));
}

/** Makes a collection for each type of JSON-LD item. An item that is on several pages is kept once. */
export function collectionsOf(pages: readonly CollectedPage[], findings: Findings): Collection[] {
  const byType = new Map<string, { seen: Set<string>; slugs: HeadingIds; entries: JsonObject[] }>();
  for (const { page, file, jsonLd } of pages) {
    for (const item of jsonLd.flatMap((text) => parseItems(text, file, findings))) {
      for (const type of collectionNamesOf(item)) {
        const collection = byType.get(type) ?? { seen: new Set(), slugs: new HeadingIds(), entries: [] };
        byType.set(type, collection);
        const json = canonicalJson(item);
        if (collection.seen.has(json)) continue;
        collection.seen.add(json);
        const name = [item.name, item.headline].find((value) => typeof value === "string") ?? type;
        const slug = collection.slugs.take(collection.slugs.peek(name));
        collection.entries.push({ ...item, item_url: item.url, slug, url: page.url });
      }
    }
  }
  return [...byType].map(([name, { entries }]) => ({ name, fields: [], entries }));
}
