import { basePathOf, CONFIG_FILE, htmlPath } from "../../format/paths.ts";
import type { Config } from "../config/load.ts";
import { warnOfUnusedKeys } from "../config/unused.ts";
import type { Findings } from "../findings.ts";
import type { ProjectFiles } from "../input/files.ts";
import type { Output, OutputFile, Site } from "../site.ts";
import { redirectPage, supportingPage } from "../visitors/document.ts";
import { feedFiles } from "../visitors/feeds.ts";
import { ROBOTS_PATH, robotsFile, warnOfUnreadRobots } from "../visitors/robots.ts";
import { searchScriptFiles } from "../visitors/search-script.ts";
import { AssetLibrary } from "./assets.ts";
import { loadCollections } from "./collections.ts";
import { loadData } from "./data.ts";
import { isProject, warnOfPagesOutsideSources } from "./folder-kind.ts";
import type { LinkUse } from "./links.ts";
import { planPlainFolder } from "./plain-folder.ts";
import { type Rendered, renderSources, type Sources } from "./render.ts";
import { fileOf, planRoutes, withoutRivals } from "./routes.ts";
import { SiteMap, splitUrl } from "./site-map.ts";
import { NOT_FOUND_URL } from "./sources.ts";
import { TemplateFolder } from "./template-folder.ts";
import { openEntries, siteForAgents } from "./visibility.ts";

export interface LoadedProject {
  readonly site: Site;
  readonly kind: Sources["kind"];
  /** The files in public/. They beat any generated file of the same path. */
  readonly publicPaths: readonly string[];
  readonly pages: readonly { readonly url: string; readonly source: string }[];
  links(): LinkUse[];
  /** The ids on each page. */
  anchors(): Map<string, ReadonlySet<string>>;
}

function readProject(files: ProjectFiles, config: Config, findings: Findings): Sources {
  warnOfPagesOutsideSources(files, findings);
  const collections = loadCollections(files, config, findings);
  const publicFiles = files.walk("public", {
    skip: (name) => name === ".DS_Store" || name === ".git",
    onProblem: findings.leaveOutFor,
  });
  const { plans, routed } = planRoutes(files, collections, findings);
  return {
    kind: "project",
    config,
    collections,
    routed,
    data: loadData(files, findings),
    layouts: new TemplateFolder("layouts", files, findings),
    components: new TemplateFolder("components", files, findings),
    plans: withoutRivals(plans, findings),
    publicPaths: publicFiles.map((file) => file.slice("public".length)),
  };
}

function readPlainFolder(files: ProjectFiles, config: Config, findings: Findings): Sources {
  for (const [name, { place }] of config.collections) {
    const message = `collections.${name} needs a project, and this is a plain folder of Markdown.`;
    findings.errors.push({ code: "invalid_config", ...place, message, hint: "Move the pages into routes/." });
  }
  const plans = withoutRivals(planPlainFolder(files, findings), findings);
  return {
    kind: "folder",
    config,
    plans,
    components: new TemplateFolder("components", files, findings),
    collections: [],
    routed: new Set(),
    data: { values: new Map(), broken: new Map() },
    publicPaths: [],
  };
}

function checkPublicFiles({ config, publicPaths }: Sources, findings: Findings): void {
  const named = [["site.image", config.site.image], ...config.look.fonts.map(({ src }) => ["fonts", src])];
  for (const [key, path] of named) {
    if (!path || publicPaths.includes(path)) continue;
    const message = `${key} names ${path}, and there is no public${path}.`;
    findings.errors.push({
      code: "invalid_config",
      file: CONFIG_FILE,
      key,
      message,
      hint: "Add the file, or correct the path.",
    });
  }
}

/** Redirects, feeds, robots.txt, a 404 page and, for a folder with no README, a list of its pages. */
function supportingFiles(
  { config, kind, publicPaths }: Sources,
  { info, dress, pages }: Rendered,
  findings: Findings,
): OutputFile[] {
  const taken = new Set(pages.map(({ plan }) => htmlPath(plan.url)));
  for (const { from, place } of config.redirects.filter((redirect) => taken.has(htmlPath(redirect.from)))) {
    findings.errors.push({
      code: "invalid_config",
      ...place,
      message: `${from} is both a page and a redirect.`,
      hint: "Remove one.",
    });
  }
  warnOfUnreadRobots(info, config, publicPaths.includes(ROBOTS_PATH) ? `public${ROBOTS_PATH}` : undefined, findings);
  const listed = pages.flatMap(({ page }) => page ?? []);
  const wanted = [
    ...config.redirects.map(({ from, to }) => redirectPage(info, from, to)),
    ...feedFiles(
      info,
      pages.flatMap((page) => page.listed ?? []),
    ),
    robotsFile(info, config.crawlers, true),
    supportingPage(dress, NOT_FOUND_URL, "Page not found", [{ url: "/", title: "Go to the home page" }]),
    ...(kind === "folder" ? [supportingPage(dress, "/", info.title, listed)] : []),
  ];
  return wanted.filter(({ path }) => !taken.has(path) && taken.add(path));
}

/** Loads a Mira project or a plain folder of Markdown. `output` gets the HTML and media. */
export async function loadProject(
  files: ProjectFiles,
  config: Config,
  findings: Findings,
  output: Output | undefined,
): Promise<LoadedProject> {
  const sources = (isProject(files) ? readProject : readPlainFolder)(files, config, findings);
  checkPublicFiles(sources, findings);
  warnOfUnusedKeys(config, "build", findings);
  const map = new SiteMap(basePathOf(config.site.url), sources.kind === "folder");
  for (const plan of sources.plans) map.addPage(fileOf(plan), plan.url);
  for (const path of sources.publicPaths) map.addFile(path);

  const rendered = await renderSources(
    sources,
    { map, assets: new AssetLibrary(files), actions: config.actions },
    { findings, memory: files.memory, output },
  );
  const { pages } = rendered;
  const unrouted = [...openEntries(sources, rendered).values()].flat().filter(({ url }) => url === null);
  const traces = [...pages.flatMap((page) => page.traces), ...unrouted.map(({ body }) => body.trace)];

  const supporting = supportingFiles(sources, rendered, findings);
  const site = siteForAgents(sources, rendered);
  if (output) {
    const assetFiles = new Map(
      traces.flatMap((trace) => trace.assets.map(({ asset, path }) => [path, asset.file] as const)),
    );
    for (const [path, file] of assetFiles) output({ path, copyOf: files.absolute(file) });
    supporting.forEach(output);
    if (traces.some(({ hasSearch }) => hasSearch)) searchScriptFiles(site).forEach(output);
    for (const trace of traces) for (const warning of trace.warnings) findings.warn(warning);
  }
  return {
    site,
    kind: sources.kind,
    publicPaths: sources.publicPaths,
    pages: pages.map(({ plan }) => ({ url: plan.url, source: fileOf(plan) })),
    links: () => [
      ...traces.flatMap((trace) => trace.links),
      ...config.redirects.flatMap(({ to, place }) =>
        to.startsWith("/") ? [{ ...splitUrl(to), written: to, place }] : [],
      ),
    ],
    anchors: () => new Map(pages.map((page) => [page.plan.url, new Set(page.traces.flatMap(({ ids }) => [...ids]))])),
  };
}
