import type { Config } from "../config/load.ts";
import type { Findings } from "../findings.ts";
import { isNoindex, type SourceDocument, textOfKey } from "../input/front-matter.ts";
import type { BuildMemory } from "../memory.ts";
import { mapWithPauses } from "../pausing.ts";
import type { Output, SiteInfo } from "../site.ts";
import { type Dress, dressOf } from "../visitors/dress.ts";
import { type Body, type RenderedEntry, renderBody } from "./bodies.ts";
import type { CollectionSource } from "./collections.ts";
import type { DataFiles } from "./data.ts";
import { type RenderedPage, renderPage } from "./page.ts";
import { headingTitle } from "./page-copy.ts";
import { recallRendering } from "./recall.ts";
import type { LinkContext } from "./resolver.ts";
import { fileOf, type PagePlan } from "./routes.ts";
import { scopeOf } from "./scope.ts";
import type { TemplateFolder } from "./template-folder.ts";

/** A project's sources, read and checked. */
export interface Sources {
  readonly kind: "project" | "folder";
  readonly config: Config;
  readonly plans: readonly PagePlan[];
  readonly collections: readonly CollectionSource[];
  /** The collections that have a dynamic route. */
  readonly routed: ReadonlySet<string>;
  readonly data: DataFiles;
  readonly layouts?: TemplateFolder;
  readonly components: TemplateFolder;
  /** Paths of the site, for the files in public/. */
  readonly publicPaths: readonly string[];
}

export interface Rendered {
  readonly info: SiteInfo;
  readonly dress: Dress;
  readonly pages: readonly RenderedPage[];
  readonly entries: ReadonlyMap<CollectionSource, readonly RenderedEntry[]>;
}

function siteInfo({ config, plans, kind }: Sources, findings: Findings): SiteInfo {
  const isPlainFolder = kind === "folder";
  const { title, description = null, url = null, lang = "en" } = config.site;
  const home = isPlainFolder ? plans.find((plan) => plan.url === "/" && !isNoindex(plan.route.meta))?.route : undefined;
  const homeTitle =
    home && findings.attempt(home.file, () => textOfKey(home, "title") ?? headingTitle(home.body, true));
  return {
    title: title?.trim() || homeTitle || (isPlainFolder ? "Documentation" : "Mira site"),
    description,
    url,
    lang,
  };
}

export interface RenderTools {
  readonly findings: Findings;
  readonly memory: BuildMemory;
  /** Gets each page's HTML, if that is wanted. */
  readonly output: Output | undefined;
}

export async function renderSources(
  sources: Sources,
  linkContext: LinkContext,
  { findings, memory, output }: RenderTools,
): Promise<Rendered> {
  const { config, plans, collections, data, layouts, components, publicPaths } = sources;
  const addresses = memory.tokenFor("addresses", [
    config,
    sources.kind,
    components.documents,
    publicPaths,
    plans.map((plan) => [fileOf(plan), plan.url]),
  ]);
  const bodyOf = (document: SourceDocument, url: string): Body =>
    recallRendering(memory, `body ${document.file}`, [document, url, addresses], linkContext, (context) =>
      renderBody(document, url, context, components),
    );
  // Of two routes for one collection, the later gives the entry its URL.
  const entryUrls = new Map(plans.map(({ entry, url }) => [entry, url]));
  const entries = new Map<CollectionSource, RenderedEntry[]>();
  for (const collection of collections) {
    const rendered = await mapWithPauses(collection.entries, (source) => {
      const url = entryUrls.get(source) ?? null;
      const body = findings.attempt(source.document.file, () => bodyOf(source.document, url ?? "/"));
      return body ? [{ ...source, url, body }] : [];
    });
    entries.set(collection, rendered.flat());
  }
  const bodies = new Map([...entries.values()].flat().map(({ document, body }) => [document, body]));

  const info = siteInfo(sources, findings);
  const dress = dressOf(info, config, publicPaths, sources.kind === "project");
  const scope = scopeOf(info, data.values, entries);
  const setting = { ...linkContext, info, agents: config.agents, layouts, dress, scope, brokenData: data.broken };
  const shared = [scope.values, [...data.broken], layouts?.documents, collections.map(({ fields }) => fields)];
  const renderAll = async (
    pass: string,
    wanted: readonly PagePlan[],
    hidden: ReadonlySet<SourceDocument>,
    write?: Output,
  ): Promise<RenderedPage[]> => {
    const agentScope = hidden.size > 0 ? scopeOf(info, data.values, entries, hidden) : undefined;
    const token = memory.tokenFor(pass, [shared, [...hidden].map(({ file }) => file)]);
    const pages = await mapWithPauses(wanted, (plan) => {
      const entryBody = plan.entry && bodies.get(plan.entry.document);
      if (plan.entry && !entryBody) return [];
      const page = findings.attempt(fileOf(plan), () => {
        const body = plan.template ? entryBody : bodyOf(plan.route, plan.url);
        const inputs = [addresses, token, plan.route, plan.entry?.document, body];
        return recallRendering(memory, `${pass} ${plan.url}`, inputs, { ...setting, agentScope }, (context) =>
          renderPage(plan, body, context),
        );
      });
      if (!page) return [];
      // What is left of the page holds no HTML, so that can be freed.
      const { html, ...rest } = page;
      write?.(html());
      return [{ ...rest, plan }];
    });
    return pages.flat();
  };

  const hidden = [...bodies].flatMap(([document, { trace }]) =>
    isNoindex(document.meta) || trace.noindex ? [document] : [],
  );
  const pages = await renderAll("page", plans, new Set(hidden), output);
  // A route or a layout can hide an entry too, which only rendering shows. The pages for agents are then made again.
  const allHidden = new Set([
    ...hidden,
    ...pages.flatMap(({ plan, page }) => (plan.entry && !page ? [plan.entry.document] : [])),
  ]);
  const isSettled = allHidden.size === hidden.length;
  return {
    info,
    dress,
    entries,
    pages: isSettled
      ? pages
      : await renderAll(
          "open page",
          pages.map(({ plan }) => plan),
          allHidden,
        ),
  };
}
