import picomatch from "picomatch";
import { compareText } from "../../core/json.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { basePathOf, decodePath, isSitePath } from "../../format/paths.ts";
import type { Config } from "../config/load.ts";
import { Findings } from "../findings.ts";
import { treeToMarkdown } from "../html/to-markdown.ts";
import type { ProjectFiles } from "../input/files.ts";
import { draftFolderOf } from "../input/private-marks.ts";
import { AssetLibrary, type AssetUse, mediaItems } from "../project/assets.ts";
import { composeCopy } from "../project/page-copy.ts";
import type { Page, Site, SiteInfo } from "../site.ts";
import { factsIn } from "./content.ts";
import { identify } from "./identity.ts";
import { collectionsOf } from "./json-ld.ts";
import { lossesOf } from "./losses.ts";
import { mediaIn } from "./media.ts";
import type { OwnFiles } from "./own-files.ts";
import { convertPage, type ParsedPage, readPage, urlOfFile } from "./page.ts";
import { Repeats } from "./repeats.ts";
import { SiteFacts } from "./site-facts.ts";

/** Enough pages to tell a site's template from its content. */
const SAMPLE_SIZE = 20;
const MAX_STUB_LENGTH = 400;

export interface PageNote {
  readonly file: string;
  readonly reason: string;
}

export interface LoadedFolder {
  readonly site: Omit<Site, "data" | "actions">;
  readonly pages: readonly { readonly url: string; readonly source: string }[];
  readonly leftOut: readonly PageNote[];
  /** Pages whose copy lacks something, or that should have had one. */
  readonly losses: readonly PageNote[];
}

export function htmlFiles(files: ProjectFiles, onProblem: (problem: Problem) => void): string[] {
  const isHtml = (name: string): boolean => /\.html?$/i.test(name);
  const skip = (name: string, path: string): boolean =>
    name.startsWith(".") || name === "node_modules" || path === "_mira";
  return files
    .walk("", {
      skip,
      onProblem: (problem) => (isHtml(problem.file ?? "") || problem.code === "unreadable") && onProblem(problem),
    })
    .filter(isHtml);
}

/** Why a file is no page for agents, where its name tells. */
function reasonInName(file: string): string | undefined {
  if (draftFolderOf(file)) return "It is in a folder of drafts.";
  return /^(?:[a-z]{2}(?:-\w+)?\/)?404(?:\/index)?\.html?$/i.test(file) ? "It is the 404 page." : undefined;
}

/** Reads a spread of pages, to learn who the site is and what its template repeats. */
export function survey(
  files: ProjectFiles,
  names: readonly string[],
  given: Config["site"],
): { info: SiteInfo; repeats: Repeats } {
  const step = Math.ceil(names.length / SAMPLE_SIZE);
  const quiet = new Findings();
  const repeats = new Repeats();
  const samples = names.flatMap((file, index) => {
    const page = (index % step === 0 || urlOfFile(file) === "/") && quiet.attempt(file, () => readPage(files, file));
    if (!page || page.head.noindex || page.head.refreshTo) return [];
    repeats.learn(page.document, page.head.lang);
    return [{ url: page.url, head: page.head }];
  });
  const sitemap = ["sitemap.xml", "sitemap-0.xml"]
    .map((file) => (files.exists(file) && quiet.attempt(file, () => files.text(file))) || "")
    .join("");
  return { info: identify(given, samples, names.map(urlOfFile), sitemap), repeats };
}

/** Loads a site that any generator built. */
export function loadFolder(
  files: ProjectFiles,
  config: Config,
  findings: Findings,
  own: OwnFiles,
  onProgress?: (done: number, total: number) => void,
): LoadedFolder {
  const [leftOut, losses]: [PageNote[], PageNote[]] = [[], []];
  const lose = (file: string, reason: string): undefined => {
    leftOut.push({ file, reason });
    losses.push({ file, reason });
  };
  const patterns = config.index.exclude.flatMap((pattern) => [
    pattern.replace(/^\/|\/$/g, ""),
    `${pattern.replace(/^\/|\/$/g, "")}/**`,
  ]);
  const isExcluded = picomatch(patterns.filter(Boolean), { dot: true });
  const names = htmlFiles(files, ({ file = "", message }) => lose(file, message)).filter((file) => {
    // A redirect that the last run wrote is made from the config again.
    if (own.has(`/${file}`)) return false;
    const reason = isExcluded(file) ? "It is excluded by the config." : reasonInName(file);
    if (reason) leftOut.push({ file, reason });
    else if (!isSitePath(`/${file}`)) lose(file, "Its name cannot be part of a URL.");
    else return true;
    return false;
  });
  const { info, repeats } = survey(files, names, config.site);

  const assets = new AssetLibrary(files);
  const pages = new Map<string, Page & { file: string; jsonLd: readonly string[] }>();
  const redirects = new Map<string, string>();
  const media: (AssetUse & { page: string })[] = [];
  const facts = new SiteFacts();
  /** Gives the reason if the page is left out at no loss. */
  const add = (file: string, page: ParsedPage): string | undefined => {
    const { url, head } = page;
    if (head.noindex && !head.refreshTo) return "It is marked noindex.";
    const { main, siteWide, title, markdown, resolve, missedSelector } = convertPage(page, info, config.index, repeats);
    if (head.refreshTo && (head.noindex || markdown.length < MAX_STUB_LENGTH)) {
      const [target, base] = [decodePath(resolve(head.refreshTo)), basePathOf(info.url)];
      redirects.set(url, target.startsWith(`${base}/`) ? target.slice(base.length) : target);
      return `It only redirects to ${target}.`;
    }
    if (head.hasScripts && /^(?:loading\b.{0,40})?$/i.test(markdown))
      return lose(file, "It has no text: it is probably drawn by script.");
    if (!markdown) return "It has no text.";
    if (url === "/index/" && names.some((name) => urlOfFile(name) === "/"))
      return lose(file, "Its copy would be /index.md, which is the home page's.");
    if (pages.has(url)) return lose(file, `${pages.get(url)?.file} has the same address.`);

    const garbled = page.isGarbled
      ? ["Some of its bytes are not in the charset that it declares, or UTF-8. Add <meta charset>."]
      : [];
    for (const reason of [...garbled, ...lossesOf(main, markdown)]) losses.push({ file, reason });
    if (missedSelector)
      findings.warn({
        code: "selector_missed",
        file,
        message: "foyer.index.content matches nothing here.",
        hint: "The usual rules were used.",
      });
    const description = head.description === info.description && url !== "/" ? undefined : head.description;
    pages.set(url, {
      url,
      file,
      title,
      description,
      date: head.date,
      lang: head.lang === info.lang ? undefined : head.lang,
      jsonLd: head.jsonLd,
      markdown: composeCopy(title, markdown),
    });
    media.push(...mediaIn(main, resolve, info.url, assets).map((use) => ({ ...use, page: url })));
    facts.learn(head.lang, () => treeToMarkdown(factsIn(siteWide), resolve));
    return undefined;
  };
  for (const [index, file] of names.entries()) {
    try {
      const reason = add(file, readPage(files, file));
      if (reason) leftOut.push({ file, reason });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      lose(file, error.problems.map(({ message, hint }) => `${message} ${hint}`).join(" "));
    }
    onProgress?.(index + 1, names.length);
  }

  const sorted = [...pages.values()].sort((a, b) => compareText(a.url, b.url));
  const shared = facts.shared();
  // Kept once, on the home page or the first that there is.
  if (sorted[0] && shared)
    sorted[0] = { ...sorted[0], markdown: `${sorted[0].markdown}\n\n## On every page\n\n${shared}` };
  const collections = config.agents.content ? collectionsOf(sorted, findings) : [];
  return {
    site: { info, agents: config.agents, pages: sorted, collections, media: mediaItems(media), redirects },
    pages: sorted.map(({ url, file }) => ({ url, source: file })),
    leftOut,
    losses,
  };
}
