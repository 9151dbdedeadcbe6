import picomatch from "picomatch";
import { compareText } from "../../../core/json.ts";
import { Failure, type Problem } from "../../../core/problem.ts";
import { suggest } from "../../../core/suggest.ts";
import { mention } from "../../../core/text.ts";
import { basePathOf, decodePath, isSitePath, MEDIA_PATH } from "../../../format/paths.ts";
import type { Config, IndexOptions } from "../../config/load.ts";
import type { Conversion, ConversionContext, Passage, WordCounts } from "../../convert/common/converter.ts";
import { converterFor } from "../../convert/formats.ts";
import { type SiteForm, siteForms } from "../../forms/suggest.ts";
import { AssetLibrary } from "../../input/asset-library.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { draftFolderOf } from "../../input/private-marks.ts";
import type { WrittenFiles } from "../../output/written-files.ts";
import { type Asset, isAsset, mediaItems } from "../../site/assets.ts";
import { Findings } from "../../site/findings.ts";
import type { Page, Site, SiteInfo } from "../../site/site.ts";
import type { Job, ThreadPool } from "../../threads/pool.ts";
import { type Outcome, outcomeOf, outputOf } from "../../threads/task.ts";
import { LinkedDocuments } from "../common/linked-documents.ts";
import { withSiteWideText } from "../common/site-wide-text.ts";
import type { LoadContext, LoadedSite, Source } from "../common/source.ts";
import { collectionsOf } from "./json-ld.ts";
import { collectLinkedDocuments, convertWithViewers, followLinks } from "./linked-files.ts";
import { type CollectedPage, type FileNote, PageCollector } from "./page-collector.ts";
import { readResources } from "./resources.ts";
import { survey, urlOfFile } from "./survey.ts";
import { type ConvertedDocument, type DocumentInput, documentTask } from "./task.ts";
import { planVisitorFiles } from "./visitor-site.ts";

export interface HtmlFolder {
  readonly files: ProjectFiles;
  /** Tells the files that an earlier run wrote into the folder from the site's own. */
  readonly written: WrittenFiles;
  /** The data files beside the config, which need not lie in the folder. */
  readonly data: Site["data"];
  /** A page whose text is to be explained, by its file or its address. */
  readonly explain?: string;
  onProgress?(done: number, total: number): void;
}

export interface IndexedSite extends LoadedSite {
  readonly leftOut: readonly FileNote[];
  /** The pages whose copy lacks something, and the files that should have had a copy. */
  readonly losses: readonly FileNote[];
  readonly forms: readonly SiteForm[];
  readonly words: WordCounts;
  readonly explanation?: readonly Passage[];
}

const NOT_FOUND_PAGE = /^(?:[a-z]{2}(?:-\w+)?\/)?404(?:\/index)?\.html?$/i;

/** A site that any generator has built. Its HTML stays as it is. */
export const htmlFolderSource: Source<HtmlFolder, IndexedSite> = {
  command: "foyer index",
  configKeys: ["foyer.index", "foyer.data"],
  load,
};

async function load(folder: HtmlFolder, { config, findings, threads }: LoadContext): Promise<IndexedSite> {
  const { files, written, data } = folder;
  warnOfCollections(config, findings);
  const collector = new PageCollector(findings);
  const documents = findDocuments(folder, config.index, collector);
  threads.expect(documents.reduce((sum, file) => sum + sizeOf(files, file), 0));
  const { site: info, template } = survey(files, documents, config.site);
  const context = { site: info, template, options: config.index, resources: readResources(files) };
  const linked = new LinkedDocuments({
    files,
    siteUrl: info.url,
    locate: (path) => ({ root: "", name: path.slice(1) }),
    isExcluded: exclusionsOf(config.index),
  });
  await convertDocuments(folder, documents, context, { threads, collector, linked });

  const htmlPages = collector.pages.toSorted((a, b) => compareText(a.page.url, b.page.url));
  collectLinkedDocuments(linked, collector, info);
  const sorted = [...htmlPages, ...collector.pages.slice(htmlPages.length)];
  if (sorted.length + collector.leftOut.length === 0) {
    throw new Failure({
      code: "no_pages",
      message: `${files.root} has no HTML page.`,
      hint: "Give the folder that your generator wrote. For Markdown, use `foyer build`.",
    });
  }
  const collections = config.agents.content ? collectionsOf(sorted, findings) : [];
  const visitors = planVisitorFiles(files, written, info, config, findings);
  const redirects = new Map(collector.redirects);
  for (const { from, to } of visitors.redirects) redirects.set(from, to);
  const site: Site = {
    info,
    agents: config.agents,
    pages: pagesWithSiteWideText(sorted, collector.siteWideText.toMarkdown()),
    collections,
    data,
    // If the site has a media.json of its own, a reader would take that for our list.
    media: written.isForeign(MEDIA_PATH) ? [] : listMedia(files, collector.pages),
    actions: config.actions,
    redirects,
  };
  const pages = sorted.map(({ page, file }) => ({ url: page.url, source: file }));
  const { leftOut, losses, words, explanation } = collector;
  return { site, visitors, pages, leftOut, losses, forms: siteForms(sorted, config.actions), words, explanation };
}

function warnOfCollections(config: Config, findings: Findings): void {
  for (const [name, { location }] of config.collections) {
    findings.warn({
      code: "unsupported",
      ...location,
      message: `collections.${name} is for a project, and is not read here.`,
      hint: "Collections come from the pages' JSON-LD.",
    });
  }
}

/** Lists the files in any format that has a converter. */
export function documentFiles(files: ProjectFiles, onProblem: (problem: Problem) => void): string[] {
  const found = files.walk("", {
    skip: (name, path) => name.startsWith(".") || name === "node_modules" || path === "_mira",
    onProblem: (problem) => {
      if (converterFor(problem.file ?? "") || problem.code === "unreadable") onProblem(problem);
    },
  });
  return found.filter((file) => converterFor(file));
}

function exclusionsOf(options: IndexOptions): (file: string) => boolean {
  const globs = options.exclude.map((glob) => glob.replace(/^\/|\/$/g, "")).flatMap((glob) => [glob, `${glob}/**`]);
  return picomatch(globs.filter(Boolean), { dot: true });
}

/** Lists the files to convert, and tells the collector why each of the others is left out. */
function findDocuments({ files, written }: HtmlFolder, options: IndexOptions, collector: PageCollector): string[] {
  const isExcluded = exclusionsOf(options);
  const documents: string[] = [];
  for (const file of documentFiles(files, (problem) => collector.lose(problem.file ?? "", problem.message))) {
    // This is a redirect that the last run wrote. It is made again from the config.
    if (written.has(`/${file}`)) continue;
    if (isExcluded(file)) collector.skip(file, "It is excluded by the config.");
    else if (draftFolderOf(file)) collector.skip(file, "It is in a folder of drafts.");
    else if (NOT_FOUND_PAGE.test(file)) collector.skip(file, "It is the 404 page.");
    else if (!isSitePath(`/${file}`)) collector.lose(file, "Its name cannot be part of a URL.");
    else documents.push(file);
  }
  return documents;
}

/** A host serves a folder's index.html at the folder's address, so an Index.html or an index.htm beside it has its own. */
function isSecondIndex(file: string, documents: ReadonlySet<string>): boolean {
  const index = file.replace(/(?<=^|\/)index\.html?$/i, "index.html");
  return index !== file && documents.has(index);
}

/** A file that cannot be looked at is reported later, when it is read. */
function sizeOf(files: ProjectFiles, file: string): number {
  return new Findings().attempt(file, () => files.stat(file)?.size) ?? 0;
}

/** Reads each file only when a thread is ready for it. */
function* jobsFor(
  { files, explain }: HtmlFolder,
  documents: readonly string[],
  site: SiteInfo,
): Generator<Job<DocumentInput>> {
  const names = new Set(documents);
  const explained = explain === undefined ? undefined : documentNamed(explain, documents, site);
  for (const file of documents) {
    const url = isSecondIndex(file, names) ? `/${file}` : urlOfFile(file);
    const bytes = outcomeOf(() => files.bytes(file, converterFor(file)?.maxBytes));
    yield { input: { file, url, bytes, explains: file === explained } };
  }
}

async function convertDocuments(
  folder: HtmlFolder,
  documents: readonly string[],
  context: ConversionContext,
  { threads, collector, linked }: { threads: ThreadPool; collector: PageCollector; linked: LinkedDocuments },
): Promise<void> {
  const hasHomePage = documents.some((file) => urlOfFile(file) === "/");
  const jobs = jobsFor(folder, documents, context.site);
  let done = 0;
  for await (const [{ input }, outcome] of threads.run(documentTask, context, jobs)) {
    const { file, url } = input;
    const conversion = await finishConversion(input, outcome, context, linked);
    if (conversion.kind === "page" && url === "/index/" && hasHomePage) {
      collector.lose(file, "Its copy would be /index.md, which is the home page's.");
    } else {
      collector.add(file, url, conversion, context.site);
    }
    folder.onProgress?.(++done, documents.length);
  }
}

/** Finds a document by its file's name, its path on the site or its full address. */
function documentNamed(name: string, documents: readonly string[], site: SiteInfo): string {
  const bare = (path: string): string => path.replace(/^\.?\/|(?:\/?index\.html?|\/)$/gi, "");
  const path = decodePath(URL.parse(name)?.pathname ?? name);
  const base = basePathOf(site.url);
  const wanted = [path, path.startsWith(`${base}/`) ? path.slice(base.length) : path].map(bare);
  const found = documents.find((file) => wanted.includes(bare(file)) || wanted.includes(file.replace(/\.html?$/i, "")));
  if (found) return found;
  throw new Failure({
    code: "no_pages",
    message: `There is no page ${mention(name)} to explain.`,
    hint: suggest(name, documents),
  });
}

/** Does the part of a conversion that needs other files, which the task cannot read. */
async function finishConversion(
  input: DocumentInput,
  outcome: Outcome<ConvertedDocument | undefined>,
  context: ConversionContext,
  linked: LinkedDocuments,
): Promise<Conversion> {
  try {
    const converted = outputOf(outcome);
    if (!converted) return await convertWithViewers(input, context, linked);
    await followLinks(converted, input.url, linked);
    return converted.conversion;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const reason = error.problems.map(({ message, hint }) => `${message} ${hint}`).join(" ");
    return { kind: "left_out", reason, isLoss: true };
  }
}

/** Adds the site-wide text to the first page, which is the home page if there is one. */
export function pagesWithSiteWideText(sorted: readonly Pick<CollectedPage, "page">[], text: string): Page[] {
  return sorted.map(({ page }, index) =>
    index === 0 ? { ...page, markdown: withSiteWideText(page.markdown, text) } : page,
  );
}

/** Lists the pages' media, which stay where the site has them. A file that can be read adds its id and sizes. */
function listMedia(files: ProjectFiles, pages: readonly CollectedPage[]): Site["media"] {
  const library = new AssetLibrary(files);
  const withFileDetails = (asset: Asset): Asset => {
    const found = asset.file ? library.lookUp(asset.file) : undefined;
    return isAsset(found) ? { ...found, path: asset.path, kind: asset.kind } : asset;
  };
  return mediaItems(
    pages.flatMap(({ page, media }) =>
      media.map((use) => ({ ...use, asset: withFileDetails(use.asset), page: page.url })),
    ),
  );
}
