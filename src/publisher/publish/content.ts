import { fieldDetails, plainTypes } from "../../core/fields/declare.ts";
import { compareText } from "../../core/json.ts";
import { VERSION } from "../../core/version.ts";
import { type Action, publishedAction } from "../../format/action.ts";
import {
  ACTIONS_PATH,
  CONTENT_PATH,
  collectionPath,
  dataPath,
  INDEX_PATH,
  MEDIA_PATH,
  SEARCH_PATH,
} from "../../format/paths.ts";
import type { OutputFile, Site } from "../site.ts";
import type { CollectionParts } from "./collections.ts";

function jsonFile(path: string, value: unknown): OutputFile {
  return { path, text: JSON.stringify(value) };
}

export function byName<T extends Pick<Action, "name">>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => compareText(a.name, b.name));
}

export function contentIndex(site: Site, parts: CollectionParts): OutputFile {
  const index = {
    schema: 1,
    generator: `foyer ${VERSION}`,
    site: site.info,
    pages: SEARCH_PATH,
    search_index: INDEX_PATH,
    media: site.media.length > 0 ? MEDIA_PATH : null,
    actions: site.actions.length > 0 ? ACTIONS_PATH : null,
    collections: byName(site.collections).map(({ name, fields, entries }) => ({
      name,
      count: entries.length,
      fields: fields.length > 0 ? plainTypes(fields) : null,
      field_details: fieldDetails(fields),
      url: parts.get(name) ? null : collectionPath(name),
      parts: parts.get(name),
    })),
    data: [...site.data.keys()].sort().map((name) => ({ name, url: dataPath(name) })),
    redirects: site.redirects.size > 0 ? Object.fromEntries(site.redirects) : undefined,
  };
  return jsonFile(CONTENT_PATH, index);
}

export function dataFiles({ data }: Site): OutputFile[] {
  return [...data].map(([name, value]) => jsonFile(dataPath(name), value));
}

export function mediaList({ media }: Site): OutputFile[] {
  return media.length > 0 ? [jsonFile(MEDIA_PATH, media)] : [];
}

export function actionList({ actions }: Site): OutputFile[] {
  return actions.length > 0
    ? [jsonFile(ACTIONS_PATH, { schema: 1, actions: byName(actions).map(publishedAction) })]
    : [];
}
