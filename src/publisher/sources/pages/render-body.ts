import { isList } from "../../../core/json.ts";
import { Failure } from "../../../core/problem.ts";
import { basePathOf } from "../../../format/paths.ts";
import type { BuildCache } from "../../base/cache.ts";
import type { Config } from "../../config/load.ts";
import { type Body, likelyPictures, markdownConverter } from "../../convert/markdown/converter.ts";
import { AssetLibrary } from "../../input/asset-library.ts";
import type { ProjectFiles } from "../../input/files.ts";
import type { SourceDocument } from "../../input/front-matter.ts";
import type { Includable } from "../../input/includable.ts";
import { draftFolderOf } from "../../input/private-marks.ts";
import type { DialectSite } from "../../markdown/dialects/dialect.ts";
import { toPlainMarkdown } from "../../markdown/dialects/rewrite.ts";
import { findByName, indexFileNames } from "../../markup/file-names.ts";
import type { LinkContext } from "../../markup/resolver.ts";
import { createSiteMap, type SiteMap } from "../../markup/site-map.ts";
import type { AssetLookup } from "../../site/assets.ts";
import { foldersAbove } from "../../theme/navigation.ts";
import { IncludeLibrary } from "./include-library.ts";
import { fileOf, type SitePlan } from "./plan.ts";

/** How a rendering reads files. What it reads decides when it must be made again. */
export type FileReaders = Pick<LinkContext, "lookUpAsset"> & Pick<DialectSite, "readIncludable">;

/** What a rendering found in each file that it read. */
interface Reads {
  readonly assets: Map<string, AssetLookup>;
  readonly includes: Map<string, Includable | undefined>;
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

/** Renders Markdown files, and reads for them the pictures and includes that they name. */
export class BodyRenderer {
  readonly map: SiteMap;
  /** Changes whenever something changes that any Markdown text may depend on, such as the site's addresses. */
  readonly siteVersion: object;
  readonly #plan: SitePlan;
  readonly #config: Config;
  readonly #cache: BuildCache;
  readonly #assets: AssetLibrary;
  readonly #includes: IncludeLibrary;
  readonly #site: Omit<DialectSite, "readIncludable">;

  constructor(files: ProjectFiles, plan: SitePlan, config: Config) {
    const { conventions, components, publicPaths, pages } = plan;
    this.#plan = plan;
    this.#config = config;
    this.#cache = files.cache;
    this.#includes = new IncludeLibrary(files);

    const addresses = pages.map((page) => ({ file: fileOf(page), url: page.url }));
    const folders = conventions.hasNavigation ? pages.flatMap(({ url }) => foldersAbove(url)) : [];
    const entries = plan.collections.flatMap((collection) => collection.entries);
    const documents = [...new Set([...pages.map(({ source }) => source), ...entries.map(({ document }) => document)])];
    const published = new Set(documents.map(({ file }) => file.normalize()));
    this.#assets = new AssetLibrary(files, (file) => isHtmlOfDraft(file, files, published));
    const named = [...documents.map(({ file }) => file), ...plan.attachments.filter((file) => !draftFolderOf(file))];
    const aliases = documents.flatMap(aliasesOf);
    const names = indexFileNames(named, aliases);
    const isVault = files.exists(".obsidian");

    const basePath = basePathOf(config.site.url);
    const otherPaths = [...publicPaths, ...folders];
    this.map = createSiteMap(basePath, conventions.linkStyle, addresses, otherPaths, isVault ? names : undefined);
    this.#site = {
      isProject: plan.layouts !== undefined,
      isVault,
      findByName: (name, linkingFile) => findByName(names, name, linkingFile),
      urlOf: (file) => this.map.urlByFile.get(file.normalize()),
    };
    const inputs = [config, conventions, components.documents, publicPaths, addresses, named, aliases, isVault];
    this.siteVersion = files.cache.versionOf("site", inputs);
  }

  render(written: SourceDocument, url: string): Body {
    return this.memoize(`body ${written.file}`, [written, url, this.siteVersion], ({ lookUpAsset, readIncludable }) => {
      const { document, warnings } = toPlainMarkdown(written, { ...this.#site, readIncludable });
      for (const file of likelyPictures(document)) this.#assets.lookUp(file);
      const assets = this.#assets.lookups;
      const context = { map: this.map, actions: this.#config.actions, components: this.#plan.components, assets };
      let body = markdownConverter.convert(document, url, context);

      // A converter cannot read files. Those that it asked for are read here, and it runs again if any is new to it.
      const unread = [...body.requestedFiles].filter((file) => !assets.has(file));
      for (const file of body.requestedFiles) lookUpAsset(file);
      if (unread.some((file) => assets.get(file))) body = markdownConverter.convert(document, url, context);

      if (body.log.errors.length > 0) throw new Failure(body.log.errors);
      for (const warning of warnings) body.log.warnings.push(warning);
      return body;
    });
  }

  /** Caches a rendering for as long as its inputs, and all the files that it read, stay the same. */
  memoize<T>(key: string, inputs: readonly unknown[], render: (readers: FileReaders) => T): T {
    const compute = (): { result: T; reads: Reads } => {
      const reads: Reads = { assets: new Map(), includes: new Map() };
      const result = render({
        lookUpAsset: (file) => reads.assets.set(file, this.#assets.lookUp(file)).get(file),
        readIncludable: (file) => reads.includes.set(file, this.#includes.lookUp(file)).get(file),
      });
      return { result, reads };
    };
    const isCurrent = ({ assets, includes }: Reads): boolean =>
      [...assets].every(([file, found]) => this.#assets.lookUp(file) === found) &&
      [...includes].every(([file, found]) => this.#includes.lookUp(file) === found);
    return this.#cache.memoize(key, inputs, compute, ({ reads }) => isCurrent(reads)).result;
  }
}
