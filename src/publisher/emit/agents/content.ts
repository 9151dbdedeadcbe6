import { fieldDetails, plainTypes } from "../../../core/fields/declare.ts";
import { VERSION } from "../../../core/version.ts";
import { publishedActions } from "../../../format/actions-file.ts";
import {
  ACTIONS_PATH,
  CONTENT_PATH,
  collectionPath,
  dataPath,
  INDEX_PATH,
  MCP_PATH,
  MEDIA_PATH,
  SEARCH_PATH,
} from "../../../format/paths.ts";
import type { OutputFile } from "../../site/output-file.ts";
import { byName } from "../../site/site.ts";
import type { EmitContext, Emitter } from "../common/emitter.ts";
import { searchDocuments } from "../common/search-documents.ts";
import { partsOfCollection } from "./collections.ts";
import { partsOfData } from "./data.ts";

function jsonFile(path: string, value: unknown): OutputFile {
  return { path, text: JSON.stringify(value) };
}

async function contentIndex(context: EmitContext): Promise<OutputFile> {
  const { site } = context;
  const { outline } = await searchDocuments(context);
  const index = {
    schema: 1,
    generator: `foyer ${VERSION}`,
    site: site.info,
    ...outline.summary(),
    mcp: context.config.hosts.targets.length > 0 ? MCP_PATH : undefined,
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
    data: [...site.data.keys()].sort().map((name) => {
      const parts = partsOfData(context, name);
      return { name, url: parts ? null : dataPath(name), parts };
    }),
    redirects: site.redirects.size > 0 ? Object.fromEntries(site.redirects) : undefined,
  };
  return jsonFile(CONTENT_PATH, index);
}

/** Writes content.json, the first file that a reader asks for. It says where all the others are. */
export const contentIndexEmitter: Emitter = {
  audience: "foyer",
  async emit(context, output): Promise<void> {
    output(await contentIndex(context));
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
    if (site.actions.length > 0) output(jsonFile(ACTIONS_PATH, publishedActions(byName(site.actions))));
  },
};
