import { isList } from "../../../core/json.ts";
import { basePathOf } from "../../../format/paths.ts";
import type { Config } from "../../config/load.ts";
import { AssetLibrary } from "../../input/asset-library.ts";
import type { ProjectFiles } from "../../input/files.ts";
import type { SourceDocument } from "../../input/front-matter.ts";
import type { Includable } from "../../input/includable.ts";
import { draftFolderOf } from "../../input/private-marks.ts";
import { indexFileNames } from "../../markup/file-names.ts";
import { createSiteMap, type SiteMap } from "../../markup/site-map.ts";
import { agreeOn, watchedMap } from "../../markup/watched-map.ts";
import type { AssetLookup } from "../../site/assets.ts";
import { foldersAbove } from "../../theme/navigation.ts";
import { IncludeLibrary } from "./include-library.ts";
import { fileOf, type SitePlan } from "./plan.ts";

/** All that a rendering can look up in one build. */
export interface SiteLibrary {
  readonly map: SiteMap;
  readonly assets: AssetLibrary;
  readonly includes: IncludeLibrary;
  /** Changes whenever something changes that every rendering depends on, such as the config. */
  readonly version: object;
}

/** What one rendering looked up, and what it found. That decides when it must be made again. */
export class SiteReads {
  readonly mapKeys = new Set<string>();
  #map: SiteMap;
  readonly #assets = new Map<string, AssetLookup>();
  readonly #includes = new Map<string, Includable | undefined>();

  constructor({ map }: SiteLibrary) {
    this.#map = map;
  }

  /** Returns the ways to look things up, each of which notes what it finds. */
  lookupsIn({ map, assets, includes }: SiteLibrary): Lookups {
    return {
      map: watchedMap(map, this.mapKeys),
      lookUpAsset: (file) => this.#assets.set(file, assets.lookUp(file)).get(file),
      readIncludable: (file) => this.#includes.set(file, includes.lookUp(file)).get(file),
    };
  }

  /** Whether a later build would find the same. */
  holdIn({ map, assets, includes }: SiteLibrary): boolean {
    for (const key of this.mapKeys) if (!agreeOn(key, this.#map, map)) return false;
    // The new map says the same, so the old one can be freed.
    this.#map = map;
    for (const [file, found] of this.#assets) if (assets.lookUp(file) !== found) return false;
    for (const [file, found] of this.#includes) if (includes.lookUp(file) !== found) return false;
    return true;
  }
}

export interface Lookups {
  readonly map: SiteMap;
  lookUpAsset(file: string): AssetLookup;
  readIncludable(file: string): Includable | undefined;
}

export function openLibrary(files: ProjectFiles, plan: SitePlan, config: Config): SiteLibrary {
  const { conventions, components, publicPaths, pages } = plan;
  const entries = plan.collections.flatMap((collection) => collection.entries);
  const documents = [...new Set([...pages.map(({ source }) => source), ...entries.map(({ document }) => document)])];
  const named = [...documents.map(({ file }) => file), ...plan.attachments.filter((file) => !draftFolderOf(file))];
  const names = indexFileNames(named, documents.flatMap(aliasesOf));
  const isVault = files.exists(".obsidian");
  const folders = conventions.hasNavigation ? pages.flatMap(({ url }) => foldersAbove(url)) : [];
  const published = new Set(documents.map(({ file }) => file.normalize()));
  return {
    map: createSiteMap(
      { basePath: basePathOf(config.site.url), linkStyle: conventions.linkStyle, names, isVault },
      pages.map((page) => ({ file: fileOf(page), url: page.url })),
      [...publicPaths, ...folders],
    ),
    assets: new AssetLibrary(files, (file) => isHtmlOfDraft(file, files, published)),
    includes: new IncludeLibrary(files),
    version: files.cache.versionOf("site", [config, conventions, components.documents, publicPaths, isVault]),
  };
}

/** Pairs each name in a page's `aliases` with its file. */
function aliasesOf({ file, meta }: SourceDocument): [string, string][] {
  const written = meta.aliases ?? meta.alias ?? [];
  const names = isList(written) ? written : String(written).split(",");
  return names.map((name) => [String(name).trim(), file]);
}

/** Another tool may have left `a.html` or `a/index.html` beside a draft `a.md`, and that file holds the draft's text. */
function isHtmlOfDraft(file: string, files: ProjectFiles, published: ReadonlySet<string>): boolean {
  if (!/\.html?$/i.test(file) || file.startsWith("public/")) return false;
  const stem = file.replace(/\.\w+$/, "");
  return [stem, stem.replace(/\/index$/, "")]
    .flatMap((name) => [`${name}.md`, `${name}.mdx`, `${name}.markdown`])
    .some((source) => files.exists(source) && !published.has(source.normalize()));
}
