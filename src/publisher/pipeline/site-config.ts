import type { JsonObject } from "../../core/json.ts";
import { isContentName } from "../../format/paths.ts";
import type { TargetName } from "../../format/targets.ts";
import { type CollectionSchema, type Config, loadConfig } from "../config/load.ts";
import type { ProjectFiles } from "../input/files.ts";
import { isNoindex } from "../input/front-matter.ts";
import type { Findings } from "../site/findings.ts";
import { loadEntries } from "../sources/project/collections.ts";

/**
 * Loads the config, with the choices that its actions take from collections. Those are published to agents, so drafts
 * and noindex entries give none.
 */
export function loadSiteConfig(files: ProjectFiles, findings: Findings, file?: string, target?: TargetName): Config {
  const entriesOf = (name: string, schema: CollectionSchema | undefined): JsonObject[] => {
    if (!isContentName(name) || !files.isFolder(`content/${name}`)) return [];
    const entries = loadEntries(files, { findings, includeDrafts: false }, name, schema);
    return entries.flatMap(({ document: { meta }, slug }) => (isNoindex(meta) ? [] : [{ ...meta, slug }]));
  };
  return loadConfig(files, findings, entriesOf, file, target);
}
