import {
  canonicalJson,
  isList,
  isObject,
  type Json,
  type JsonObject,
  nestsDeeperThan,
  withoutKeys,
} from "../../core/json.ts";
import { MAX_NESTING } from "../../format/limits.ts";
import { isContentName } from "../../format/paths.ts";
import { HeadingIds } from "../../format/sections.ts";
import type { Findings } from "../findings.ts";
import type { Collection } from "../site.ts";

const NAVIGATION_TYPES = ["BreadcrumbList", "SiteNavigationElement"];

function itemsOf(value: Json | undefined): JsonObject[] {
  if (isList(value)) return value.flatMap(itemsOf);
  return isObject(value)
    ? [...(value["@type"] ? [withoutKeys(value, ["@context", "@graph"])] : []), ...itemsOf(value["@graph"])]
    : [];
}

/** A collection for each type of JSON-LD item. An item that stands on several pages is kept once. */
export function collectionsOf(
  pages: readonly { url: string; file: string; jsonLd: readonly string[] }[],
  findings: Findings,
): Collection[] {
  const byType = new Map<string, { seen: Set<string>; slugs: HeadingIds; entries: JsonObject[] }>();
  for (const { url, file, jsonLd } of pages) {
    const items = jsonLd.flatMap((text) => {
      try {
        const value: Json = JSON.parse(text);
        if (!nestsDeeperThan(value, MAX_NESTING)) return itemsOf(value);
      } catch {
        // Told below.
      }
      findings.warn({
        code: "invalid_json_ld",
        file,
        message: "Its JSON-LD is not valid JSON, and is left out.",
        hint: "Check its commas and quotes.",
      });
      return [];
    });
    for (const item of items) {
      for (const type of [item["@type"]].flat().map((name) => String(name).replace(/^.*[/#:]/, ""))) {
        if (!isContentName(type) || NAVIGATION_TYPES.includes(type)) continue;
        const collection = byType.get(type) ?? { seen: new Set(), slugs: new HeadingIds(), entries: [] };
        byType.set(type, collection);
        if (collection.seen.has(canonicalJson(item))) continue;
        collection.seen.add(canonicalJson(item));
        const name = [item.name, item.headline].find((value) => typeof value === "string") ?? type;
        collection.entries.push({
          ...item,
          item_url: item.url,
          slug: collection.slugs.take(collection.slugs.peek(name)),
          url,
        });
      }
    }
  }
  return [...byType].map(([name, { entries }]) => ({ name, fields: [], entries }));
}
