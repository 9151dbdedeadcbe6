import type { JsonObject } from "../../core/json.ts";
import type { Config } from "../config/load.ts";
import type { Findings } from "../findings.ts";
import { isNoindex, type SourceDocument, textOfKey } from "../input/front-matter.ts";
import type { BuildMemory } from "../memory.ts";
import { mapWithPauses } from "../pausing.ts";
import type { Output, SiteInfo } from "../site.ts";
import { type Dress, dressOf } from "../visitors/dress.ts";
import { type Body, entryValue, type RenderedEntry, renderBody } from "./bodies.ts";
import type { CollectionSource, EntrySource } from "./collections.ts";
import type { DataFiles } from "./data.ts";
import { type RenderedPage, renderPage } from "./page.ts";
import { headingTitle } from "./page-copy.ts";
import { recallRendering } from "./recall.ts";
import type { LinkContext } from "./resolver.ts";
import { fileOf, type PagePlan } from "./routes.ts";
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
  const known = new Map<EntrySource, { body: Body; value: JsonObject }>();
  const collectionValues: [string, JsonObject[]][] = [];
  for (const collection of collections) {
    const rendered = await mapWithPauses(collection.entries, (source) => {
      const url = entryUrls.get(source) ?? null;
      const body = findings.attempt(source.document.file, () => bodyOf(source.document, url ?? "/"));
      return body ? [{ source, entry: { ...source, url, body } }] : [];
    });
    const sound = rendered.flat();
    const all = sound.map(({ entry }) => entry);
    const values = sound.map(({ source, entry }, index) => {
      const value = entryValue(entry, index, all);
      known.set(source, { body: entry.body, value });
      return value;
    });
    entries.set(collection, all);
    collectionValues.push([collection.name, values]);
  }

  const info = siteInfo(sources, findings);
  const dress = dressOf(info, config, publicPaths, sources.kind === "project");
  const scopeWith = (lists: [string, JsonObject[]][]): JsonObject => ({
    site: { ...info },
    collections: Object.fromEntries(lists),
    data: Object.fromEntries(data.values),
  });
  const hasNoindex = collectionValues.some(([, values]) => values.some(isNoindex));
  const setting = {
    ...linkContext,
    info,
    agents: config.agents,
    layouts,
    dress,
    scope: scopeWith(collectionValues),
    agentScope: hasNoindex
      ? scopeWith(collectionValues.map(([name, values]) => [name, values.filter((value) => !isNoindex(value))]))
      : undefined,
    brokenData: data.broken,
  };
  const shared = memory.tokenFor("setting", [
    setting.scope,
    [...data.broken],
    layouts?.documents,
    collections.map(({ fields }) => fields),
  ]);
  const pages = await mapWithPauses(plans, (plan) => {
    const entry = plan.entry && known.get(plan.entry);
    if (plan.entry && !entry) return [];
    const page = findings.attempt(fileOf(plan), () => {
      const body = plan.template ? entry?.body : bodyOf(plan.route, plan.url);
      const inputs = [addresses, shared, plan.route, plan.entry?.document, body];
      return recallRendering(memory, `page ${plan.url}`, inputs, setting, (context) =>
        renderPage(plan, body, entry?.value ?? null, context),
      );
    });
    if (!page) return [];
    // What is left of the page holds no HTML, so that can be freed.
    const { html, ...rest } = page;
    output?.(html());
    return [{ ...rest, plan }];
  });
  return { info, dress, pages: pages.flat(), entries };
}
