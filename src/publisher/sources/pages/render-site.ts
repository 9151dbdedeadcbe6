import { Failure } from "../../../core/problem.ts";
import { basePathOf } from "../../../format/paths.ts";
import type { BuildCache } from "../../base/cache.ts";
import { mapYielding } from "../../base/map-yielding.ts";
import { type Body, likelyPictures, markdownConverter } from "../../convert/markdown/converter.ts";
import { AssetLibrary } from "../../input/asset-library.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { isNoindex, type SourceDocument } from "../../input/front-matter.ts";
import type { LinkContext } from "../../markup/resolver.ts";
import { createSiteMap, type SiteMap } from "../../markup/site-map.ts";
import type { AssetLookup } from "../../site/assets.ts";
import type { Output } from "../../site/output-file.ts";
import { createTheme, type Theme } from "../../theme/theme.ts";
import type { LoadContext } from "../common/source.ts";
import { fileOf, type PagePlan, type ParsedCollection, type SitePlan } from "./plan.ts";
import { type RenderContext, type RenderedPage, renderPage } from "./render-page.ts";
import { type RenderedCollections, type RenderedEntry, type Scope, scopeOf } from "./scope.ts";
import { publicStylesheets, type Stylesheets } from "./template-styles.ts";

export interface RenderedSite {
  readonly theme: Theme;
  readonly pages: readonly RenderedPage[];
  readonly collections: RenderedCollections;
}

/** Renders a plan: first the Markdown of all entries, which any template may list, and then each page. */
export class SiteRenderer {
  readonly #plan: SitePlan;
  readonly #context: LoadContext;
  readonly #cache: BuildCache;
  readonly #assets: AssetLibrary;
  readonly #map: SiteMap;
  readonly #theme: Theme;
  readonly #stylesheets: Stylesheets;
  /** Changes whenever something changes that any Markdown text may depend on, such as the site's addresses. */
  readonly #siteVersion: object;

  constructor(files: ProjectFiles, plan: SitePlan, context: LoadContext) {
    const { config } = context;
    const { conventions, components, publicPaths } = plan;
    const addresses = plan.pages.map((page) => ({ file: fileOf(page), url: page.url }));
    this.#plan = plan;
    this.#context = context;
    this.#cache = files.cache;
    this.#assets = new AssetLibrary(files);
    this.#map = createSiteMap(basePathOf(config.site.url), conventions.linkStyle, addresses, publicPaths);
    this.#theme = createTheme(plan.info, config, publicPaths, conventions.theme);
    this.#stylesheets = publicStylesheets(files, publicPaths);
    this.#siteVersion = files.cache.versionOf("site", [
      config,
      conventions,
      components.documents,
      publicPaths,
      addresses,
    ]);
  }

  async render(): Promise<RenderedSite> {
    const collections = await this.#renderEntries();
    const scope = scopeOf(this.#plan, collections);
    const noindexEntries = [...collections.values()]
      .flat()
      .filter(({ document, body }) => isNoindex(document.meta) || body.log.noindex);
    const hidden = new Set(noindexEntries.map(({ document }) => document));
    let pages = await this.#renderPages(this.#plan.pages, {
      name: "page",
      collections,
      scope,
      hidden,
      htmlOutput: this.#context.htmlOutput,
    });

    // A route or a layout can hide an entry too, which only rendering shows. The copies are then made again without it.
    const hiddenByTemplates = pages.flatMap(({ plan, page }) => (plan.entry && !page ? plan.entry.document : []));
    const allHidden = new Set([...hidden, ...hiddenByTemplates]);
    if (allHidden.size > hidden.size) {
      const plans = pages.map(({ plan }) => plan);
      pages = await this.#renderPages(plans, { name: "copy of page", collections, scope, hidden: allHidden });
    }
    return { theme: this.#theme, pages, collections };
  }

  async #renderEntries(): Promise<RenderedCollections> {
    // If two routes serve one collection, the later one gives each entry its URL.
    const urls = new Map(this.#plan.pages.map(({ entry, url }) => [entry, url]));
    const collections = new Map<ParsedCollection, RenderedEntry[]>();
    for (const collection of this.#plan.collections) {
      const entries = await mapYielding(collection.entries, (entry) => {
        const { document } = entry;
        const url = urls.get(entry) ?? null;
        const body = this.#context.findings.attempt(document.file, () => this.#renderBody(document, url ?? "/"));
        return body ? [{ ...entry, url, body }] : [];
      });
      collections.set(collection, entries.flat());
    }
    return collections;
  }

  #renderBody(document: SourceDocument, url: string): Body {
    return this.#memoize(`body ${document.file}`, [document, url, this.#siteVersion], (lookUpAsset) => {
      for (const file of likelyPictures(document)) this.#assets.lookUp(file);
      const assets = this.#assets.lookups;
      const context = {
        map: this.#map,
        actions: this.#context.config.actions,
        components: this.#plan.components,
        assets,
      };
      let body = markdownConverter.convert(document, url, context);

      // A converter cannot read files. Those that it asked for are read here, and it runs again if any is new to it.
      const unread = [...body.requestedFiles].filter((file) => !assets.has(file));
      for (const file of body.requestedFiles) lookUpAsset(file);
      if (unread.some((file) => assets.get(file))) body = markdownConverter.convert(document, url, context);

      if (body.log.errors.length > 0) throw new Failure(body.log.errors);
      return body;
    });
  }

  async #renderPages(plans: readonly PagePlan[], pass: Pass): Promise<RenderedPage[]> {
    const { info, conventions, layouts, data } = this.#plan;
    const { config, findings } = this.#context;
    const { collections, scope, hidden } = pass;
    const context: Omit<RenderContext, "lookUpAsset"> = {
      info,
      conventions,
      layouts,
      scope,
      agentScope: hidden.size > 0 ? scopeOf(this.#plan, collections, hidden) : undefined,
      map: this.#map,
      theme: this.#theme,
      stylesheets: this.#stylesheets,
      agents: config.agents,
      actions: config.actions,
      brokenData: data.broken,
    };
    const templatesVersion = this.#cache.versionOf(pass.name, [
      scope.values,
      [...data.broken],
      layouts?.documents,
      this.#plan.collections.map(({ fields }) => fields),
      [...hidden].map(({ file }) => file),
    ]);
    const entryBodies = new Map([...collections.values()].flat().map(({ document, body }) => [document, body]));

    const pages = await mapYielding(plans, (plan) => {
      const entryBody = plan.entry && entryBodies.get(plan.entry.document);
      // An entry that failed to render has been reported already.
      if (plan.entry && !entryBody) return [];
      const rendered = findings.attempt(fileOf(plan), () => {
        const body = plan.template ? entryBody : this.#renderBody(plan.route, plan.url);
        const inputs = [this.#siteVersion, templatesVersion, plan.route, plan.entry?.document, body];
        inputs.push(...this.#stylesheets.values());
        return this.#memoize(`${pass.name} ${plan.url}`, inputs, (lookUpAsset) =>
          renderPage(plan, body, { ...context, lookUpAsset }),
        );
      });
      if (!rendered) return [];
      // The page is kept without its HTML, so that the memory of that can be freed.
      const { html, ...page } = rendered;
      pass.htmlOutput?.(html());
      return [{ ...page, plan }];
    });
    return pages.flat();
  }

  /** Caches a rendering for as long as its inputs, and all the assets that it looked up, stay the same. */
  #memoize<T>(key: string, inputs: readonly unknown[], render: (lookUpAsset: LinkContext["lookUpAsset"]) => T): T {
    const compute = (): { result: T; lookups: Map<string, AssetLookup> } => {
      const lookups = new Map<string, AssetLookup>();
      const result = render((file) => {
        lookups.set(file, this.#assets.lookUp(file));
        return lookups.get(file);
      });
      return { result, lookups };
    };
    const { result } = this.#cache.memoize(key, inputs, compute, ({ lookups }) =>
      [...lookups].every(([file, found]) => this.#assets.lookUp(file) === found),
    );
    return result;
  }
}

/** One pass over the pages. */
interface Pass {
  /** Keeps the cached results of different passes apart. */
  readonly name: string;
  readonly collections: RenderedCollections;
  readonly scope: Scope;
  /** The entries that no copy may mention. */
  readonly hidden: ReadonlySet<SourceDocument>;
  readonly htmlOutput?: Output;
}
