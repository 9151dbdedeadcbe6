import { withoutKeys } from "../../core/json.ts";
import { basePathOf } from "../../format/paths.ts";
import { type Config, loadConfig } from "../config/load.ts";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import { isNoindex } from "../input/front-matter.ts";
import type { Collection, OutputFile, Site } from "../site.ts";
import { AssetLibrary, mediaItems } from "./assets.ts";
import type { RenderedEntry } from "./bodies.ts";
import { type CollectionSource, loadCollections } from "./collections.ts";
import { loadData } from "./data.ts";
import { htmlPath, redirectPage, supportingPage } from "./document.ts";
import { Layouts } from "./layouts.ts";
import type { LinkUse } from "./links.ts";
import { planPlainFolder } from "./plain-folder.ts";
import { type Rendered, renderSources, type Sources } from "./render.ts";
import { fileOf, planRoutes, withoutRivals } from "./routes.ts";
import { SiteMap } from "./site-map.ts";
import { NOT_FOUND_URL } from "./sources.ts";

export interface LoadedProject {
  readonly site: Site;
  /** False for a plain folder of Markdown. */
  readonly isProject: boolean;
  /** What visitors get: HTML and media. */
  readonly files: readonly OutputFile[];
  /** These beat any generated file of the same path. */
  readonly publicFiles: readonly OutputFile[];
  readonly pages: readonly { readonly url: string; readonly source: string }[];
  readonly links: readonly LinkUse[];
  readonly anchors: ReadonlyMap<string, ReadonlySet<string>>;
}

function readProject(files: ProjectFiles, config: Config, findings: Findings): Sources {
  const collections = loadCollections(files, config, findings);
  const publicFiles = files.walk("public", {
    skip: (name) => name === ".DS_Store" || name === ".git",
    onOutside: findings.leaveOutFor,
  });
  return {
    config,
    collections,
    data: loadData(files, findings),
    layouts: new Layouts(files, findings),
    plans: withoutRivals(planRoutes(files, collections, findings), findings),
    publicPaths: publicFiles.map((file) => file.slice("public".length)),
  };
}

function readPlainFolder(files: ProjectFiles, config: Config, findings: Findings): Sources {
  for (const [name, { place }] of config.collections) {
    const message = `collections.${name} needs a project, and this folder has no routes/.`;
    findings.errors.push({ code: "invalid_config", ...place, message, hint: "Move the pages into routes/." });
  }
  const plans = withoutRivals(planPlainFolder(files, findings), findings);
  return { config, plans, collections: [], data: { values: new Map(), broken: new Map() }, publicPaths: [] };
}

/** The entries that agents may know of: those with a page that they may read, or with no page at all. */
function openEntries({ pages, entries }: Rendered): Map<CollectionSource, RenderedEntry[]> {
  const readable = new Set(pages.map(({ page }) => page?.url));
  const isOpen = ({ url, document, body }: RenderedEntry): boolean =>
    url === null ? !isNoindex(document.meta) && !body.trace.noindex : readable.has(url);
  return new Map([...entries].map(([collection, all]) => [collection, all.filter(isOpen)]));
}

function publishedCollection([{ name, fields }, entries]: [CollectionSource, RenderedEntry[]]): Collection {
  return {
    name,
    fields,
    entries: entries.map(({ document, slug, url, body }) => ({
      ...withoutKeys(document.meta, ["prev", "next", "toc", "reading_time"]),
      slug,
      url,
      ...(url === null && { markdown: body.copy }),
    })),
  };
}

/** Redirects, a 404 page and, for a folder with no README, a list of its pages. */
function supportingFiles(
  { config }: Sources,
  { info, pages }: Rendered,
  isPlainFolder: boolean,
  findings: Findings,
): OutputFile[] {
  const taken = new Set(pages.map(({ html }) => html.path));
  for (const { from, place } of config.redirects.filter((redirect) => taken.has(htmlPath(redirect.from)))) {
    findings.errors.push({
      code: "invalid_config",
      ...place,
      message: `${from} is both a page and a redirect.`,
      hint: "Remove one.",
    });
  }
  const listed = pages.flatMap(({ page }) => page ?? []);
  const wanted = [
    ...config.redirects.map(({ from, to }) => redirectPage(info, from, to)),
    supportingPage(info, NOT_FOUND_URL, "Page not found", [{ url: "/", title: "Go to the home page" }]),
    ...(isPlainFolder ? [supportingPage(info, "/", info.title, listed)] : []),
  ];
  return wanted.filter(({ path }) => !taken.has(path) && taken.add(path));
}

/** Loads a Mira project or, where there is no routes/, a plain folder of Markdown. */
export function loadProject(files: ProjectFiles, findings: Findings): LoadedProject {
  const config = loadConfig(files, findings);
  const isPlainFolder = !files.log.stat(files.absolute("routes"))?.isDirectory();
  const sources = (isPlainFolder ? readPlainFolder : readProject)(files, config, findings);
  const map = new SiteMap(basePathOf(config.site.url), isPlainFolder);
  for (const plan of sources.plans) map.addPage(fileOf(plan), plan.url);
  for (const path of sources.publicPaths) map.addFile(path);

  const rendered = renderSources(sources, { map, assets: new AssetLibrary(files) }, findings);
  const { info, pages } = rendered;
  const entries = config.agents.content ? openEntries(rendered) : new Map<CollectionSource, RenderedEntry[]>();
  const unrouted = [...entries.values()].flat().filter(({ url }) => url === null);
  const traces = [
    ...pages.flatMap(({ plan, page, traces: { content, layout } }) =>
      [...content, layout].map((trace) => ({ trace, url: plan.url, isForAgents: page !== undefined })),
    ),
    ...unrouted.map(({ body }) => ({ trace: body.trace, url: null, isForAgents: true })),
  ];

  const anchors = new Map<string, Set<string>>();
  const assetFiles = new Map<string, OutputFile>();
  for (const { trace, url } of traces) {
    for (const warning of trace.warnings) findings.warn(warning);
    for (const { asset, path } of trace.assets) assetFiles.set(path, { path, copyOf: files.absolute(asset.file) });
    if (url) anchors.set(url, new Set([...(anchors.get(url) ?? []), ...trace.ids]));
  }
  return {
    site: {
      info,
      agents: config.agents,
      pages: pages.flatMap(({ page }) => page ?? []),
      collections: [...entries].map(publishedCollection),
      data: config.agents.content ? sources.data.values : new Map(),
      media: mediaItems(
        traces.flatMap(({ trace, url, isForAgents }) =>
          isForAgents ? trace.assets.map((use) => ({ ...use, page: url })) : [],
        ),
      ),
      actions: config.actions,
      redirects: new Map([
        ...config.redirects.map(({ from, to }) => [from, to] as const),
        ...pages.flatMap(({ plan, redirectsTo }) => (redirectsTo ? [[plan.url, redirectsTo] as const] : [])),
      ]),
    },
    isProject: !isPlainFolder,
    files: [
      ...pages.map(({ html }) => html),
      ...supportingFiles(sources, rendered, isPlainFolder, findings),
      ...assetFiles.values(),
    ],
    publicFiles: sources.publicPaths.map((path) => ({ path, copyOf: files.absolute(`public${path}`) })),
    pages: pages.map(({ plan }) => ({ url: plan.url, source: fileOf(plan) })),
    links: traces.flatMap(({ trace }) => trace.links),
    anchors,
  };
}
