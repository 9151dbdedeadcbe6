import type { BuildCache } from "../../base/cache.ts";
import { mapYielding } from "../../base/map-yielding.ts";
import type { SiteResources } from "../../convert/common/converter.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { isNoindex, type SourceDocument } from "../../input/front-matter.ts";
import { Navigation } from "../../theme/navigation.ts";
import { createTheme, type Theme } from "../../theme/theme.ts";
import type { LoadContext } from "../common/source.ts";
import { fileOf, type PagePlan, type ParsedCollection, type SitePlan } from "./plan.ts";
import { type Bodies, BodyRenderer, type PlacedText } from "./render-body.ts";
import { type PageHtml, type RenderContext, type RenderedPage, renderPage } from "./render-page.ts";
import { type RenderedCollections, type RenderedEntry, type Scope, scopeOf } from "./scope.ts";
import { openLibrary, type SiteLibrary, SiteReads } from "./site-reads.ts";
import { publicScripts, publicStylesheets } from "./template-styles.ts";

export interface RenderedSite {
  readonly theme: Theme;
  /** Set if the source's conventions ask for it. */
  readonly navigation?: Navigation;
  readonly pages: readonly RenderedPage[];
  readonly collections: RenderedCollections;
}

/** Renders a plan: first all its Markdown, since any template may list an entry, and then each page. */
export class SiteRenderer {
  readonly #plan: SitePlan;
  readonly #context: LoadContext;
  readonly #cache: BuildCache;
  readonly #library: SiteLibrary;
  readonly #theme: Theme;
  readonly #resources: SiteResources;

  constructor(files: ProjectFiles, plan: SitePlan, context: LoadContext) {
    const { config } = context;
    this.#plan = plan;
    this.#context = context;
    this.#cache = files.cache;
    this.#library = openLibrary(files, plan, config);
    this.#theme = createTheme(plan.info, config, plan.publicPaths, plan.conventions.theme);
    this.#resources = {
      stylesheets: publicStylesheets(files, plan.publicPaths),
      scripts: publicScripts(files, plan.publicPaths),
    };
  }

  async render(): Promise<RenderedSite> {
    const { bodies, collections } = await this.#renderMarkdown();
    const scope = scopeOf(this.#plan, collections);
    const noindexEntries = [...collections.values()]
      .flat()
      .filter(({ document, body }) => isNoindex(document.meta) || body.log.noindex);
    const hidden = new Set(noindexEntries.map(({ document }) => document));
    const { htmlOutput } = this.#context;
    const hasNavigation = this.#plan.conventions.hasNavigation && htmlOutput !== undefined;
    // Navigation shows other pages' titles, so a page that has it must wait for them all.
    const waiting: PageHtml[] = [];
    let pages = await this.#renderPages(this.#plan.pages, {
      name: "page",
      bodies,
      collections,
      scope,
      hidden,
      onHtml: hasNavigation ? (html) => waiting.push(html) : (html) => htmlOutput?.(html()),
    });

    // A route or a layout can hide an entry too, which only rendering shows. The copies are then made again without it.
    const hiddenByTemplates = pages.flatMap(({ plan, page }) => (plan.entry && !page ? plan.entry.document : []));
    const allHidden = new Set([...hidden, ...hiddenByTemplates]);
    if (allHidden.size > hidden.size) {
      const plans = pages.map(({ plan }) => plan);
      pages = await this.#renderPages(plans, { name: "copy of page", bodies, collections, scope, hidden: allHidden });
    }
    if (!hasNavigation) return { theme: this.#theme, pages, collections };

    const publicPages = pages.flatMap(({ page }) => page ?? []);
    const navigation = new Navigation(this.#plan.info.title, publicPages);
    await mapYielding(waiting, (html) => htmlOutput(html(navigation)));
    return { theme: this.#theme, navigation, pages, collections };
  }

  async #renderMarkdown(): Promise<{ bodies: Bodies; collections: RenderedCollections }> {
    const { pages } = this.#plan;
    // If two routes serve one collection, the later one gives each entry its URL.
    const urls = new Map(pages.map(({ entry, url }) => [entry, url]));
    const entries = this.#plan.collections.flatMap((collection) => collection.entries);
    const texts: PlacedText[] = [
      ...entries.map((entry) => ({ written: entry.document, url: urls.get(entry) ?? "/" })),
      ...pages.filter(({ template }) => !template).map(({ source, url }) => ({ written: source, url })),
    ];
    const bodies = await new BodyRenderer(this.#library, this.#cache, this.#plan, this.#context).renderAll(texts);

    const collections = new Map<ParsedCollection, RenderedEntry[]>();
    for (const collection of this.#plan.collections) {
      const rendered = collection.entries.flatMap((entry) => {
        const body = this.#context.findings.attempt(entry.document.file, () => bodies(entry.document));
        return body ? [{ ...entry, url: urls.get(entry) ?? null, body }] : [];
      });
      collections.set(collection, rendered);
    }
    return { bodies, collections };
  }

  async #renderPages(plans: readonly PagePlan[], pass: Pass): Promise<RenderedPage[]> {
    const { info, conventions, layouts, data } = this.#plan;
    const { config, findings } = this.#context;
    const { bodies, collections, scope, hidden } = pass;
    const context: Omit<RenderContext, "map" | "lookUpAsset"> = {
      info,
      conventions,
      layouts,
      scope,
      agentScope: hidden.size > 0 ? scopeOf(this.#plan, collections, hidden) : undefined,
      theme: this.#theme,
      ...this.#resources,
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
      const page = findings.attempt(fileOf(plan), () => {
        const body = plan.template ? entryBody : bodies(plan.source);
        const inputs = [this.#library.version, templatesVersion, plan.source, plan.entry?.document, body];
        inputs.push(...this.#resources.stylesheets.values(), ...this.#resources.scripts.values());
        const render = (): CachedPage => {
          const reads = new SiteReads(this.#library);
          const { map, lookUpAsset } = reads.lookupsIn(this.#library);
          return { reads, page: renderPage(plan, body, { map, lookUpAsset, ...context }) };
        };
        const isValid = ({ reads }: CachedPage): boolean => reads.holdIn(this.#library);
        return this.#cache.memoize(`${pass.name} ${plan.url}`, inputs, render, isValid).page;
      });
      if (!page) return [];
      pass.onHtml?.(page.html);
      // A page from the cache has the plan of an earlier build.
      return [page.rendered.plan === plan ? page.rendered : { ...page.rendered, plan }];
    });
    return pages.flat();
  }
}

interface CachedPage {
  readonly page: ReturnType<typeof renderPage>;
  readonly reads: SiteReads;
}

/** One pass over the pages. */
interface Pass {
  /** Keeps the cached results of different passes apart. */
  readonly name: string;
  readonly bodies: Bodies;
  readonly collections: RenderedCollections;
  readonly scope: Scope;
  /** The entries that no copy may mention. */
  readonly hidden: ReadonlySet<SourceDocument>;
  onHtml?(html: PageHtml): void;
}
