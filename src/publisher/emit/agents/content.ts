import { fieldDetails, plainTypes } from "../../../core/fields/declare.ts";
import { compareText } from "../../../core/json.ts";
import { VERSION } from "../../../core/version.ts";
import { type Action, publishedAction } from "../../../format/action.ts";
import {
  ACTIONS_PATH,
  CONTENT_PATH,
  collectionPath,
  dataPath,
  INDEX_PATH,
  MEDIA_PATH,
  SEARCH_PATH,
} from "../../../format/paths.ts";
import type { OutputFile } from "../../site/output-file.ts";
import type { EmitContext, Emitter } from "../common/emitter.ts";
import { partsOfCollection } from "./collections.ts";

function jsonFile(path: string, value: unknown): OutputFile {
  return { path, text: JSON.stringify(value) };
}

export function byName<T extends Pick<Action, "name">>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => compareText(a.name, b.name));
}

function contentIndex(context: EmitContext): OutputFile {
  const { site } = context;
  const index = {
    schema: 1,
    generator: `foyer ${VERSION}`,
    site: site.info,
    pages: SEARCH_PATH,
    search_index: INDEX_PATH,
    media: site.media.length > 0 ? MEDIA_PATH : null,
    actions: site.actions.length > 0 ? ACTIONS_PATH : null,
    collections: byName(site.collections).map(({ name, fields, entries }) => {
      const parts = partsOfCollection(context, name);
      return {
        name,
        count: entries.length,
        fields: fields.length > 0 ? plainTypes(fields) : null,
        field_details: fieldDetails(fields),
        url: parts ? null : collectionPath(name),
        parts,
      };
    }),
    data: [...site.data.keys()].sort().map((name) => ({ name, url: dataPath(name) })),
    redirects: site.redirects.size > 0 ? Object.fromEntries(site.redirects) : undefined,
  };
  return jsonFile(CONTENT_PATH, index);
}

/** Writes content.json, the first file that a reader asks for. It says where all the others are. */
export const contentIndexEmitter: Emitter = {
  audience: "foyer",
  emit(context, output): void {
    output(contentIndex(context));
  },
};

export const dataEmitter: Emitter = {
  audience: "foyer",
  emit({ site }, output): void {
    for (const [name, value] of site.data) output(jsonFile(dataPath(name), value));
  },
};

export const mediaEmitter: Emitter = {
  audience: "foyer",
  emit({ site }, output): void {
    if (site.media.length > 0) output(jsonFile(MEDIA_PATH, site.media));
  },
};

export const actionsEmitter: Emitter = {
  audience: "foyer",
  emit({ site }, output): void {
    const actions = byName(site.actions).map(publishedAction);
    if (actions.length > 0) output(jsonFile(ACTIONS_PATH, { schema: 1, actions }));
  },
};
