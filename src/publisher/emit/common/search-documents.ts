import { mention } from "../../../core/text.ts";
import type { SearchDocument } from "../../../search/layout/document.ts";
import { findLanguage } from "../../../search/organize/languages.ts";
import { Outline, type SetAside } from "../../../search/organize/outline.ts";
import { findStandings, type Standing } from "../../../search/organize/standing.ts";
import { ALL_VERSIONS, isNamedBy } from "../../../search/organize/versions.ts";
import { entryDocuments } from "../../../search/write/documents.ts";
import { type SearchText, searchTextTask } from "../../convert/search-text.ts";
import { plainTextOf } from "../../markdown/plain-text.ts";
import { byName } from "../../site/site.ts";
import { outputOf } from "../../threads/task.ts";
import { type EmitContext, oncePerBuild } from "./emitter.ts";

/** A page that a search shows only under a `prefix`, because it shows another in its place. */
export interface FoldedPage {
  readonly url: string;
  readonly into: string;
  readonly reason: "equal" | "canonical";
}

/** What a search leaves out unless it is asked, for a build's report. */
export interface SearchReport {
  readonly folded: readonly FoldedPage[];
  readonly setAside: readonly SetAside[];
}

/** Everything that is searched, and how the site is arranged. */
export interface SearchDocuments {
  /** In the order of the site's pages. */
  readonly pages: readonly SearchDocument[];
  readonly entries: readonly SearchDocument[];
  readonly outline: Outline;
  readonly standings: ReadonlyMap<SearchDocument, Standing>;
  readonly report: SearchReport;
}

/** The plain text of every page, which search.json holds too. */
export const searchTexts = oncePerBuild(async ({ site: { pages, info }, cache, threads }) => {
  const jobs = pages.map((page) => {
    const { markdown, title, description, lang, canonical } = page;
    const inputs = [markdown, title, description, lang, canonical, info.description, info.lang, info.url];
    const key = `search text ${page.url}`;
    return { input: page, key, inputs, text: cache.find<SearchText>(key, inputs)?.value };
  });
  const changed = jobs.filter(({ text }) => !text);
  threads.expect(changed.reduce((sum, { input }) => sum + input.markdown.length, 0));
  for await (const [job, outcome] of threads.run(searchTextTask, info, changed))
    job.text = cache.keep(job.key, job.inputs, outputOf(outcome)).value;
  return jobs.flatMap(({ text }) => text ?? []);
});

/** Returns the entries that have no page of their own, which are searched beside the pages. */
function searchableEntries({ site, cache }: EmitContext): SearchDocument[] {
  return byName(site.collections).flatMap(({ name, entries }) => {
    const key = `entries ${name}`;
    return cache.memoize(key, [cache.versionOf(key, [entries, site.info])], () =>
      entryDocuments(name, entries, site.info, (markdown) => plainTextOf(markdown).text),
    );
  });
}

function foldedPages(standings: SearchDocuments["standings"]): FoldedPage[] {
  return [...standings].flatMap(([{ url }, { sameAs, canonical }]) => {
    const into = (sameAs ?? canonical)?.url;
    return url && into ? [{ url, into, reason: sameAs ? "equal" : "canonical" }] : [];
  });
}

/** Warns of each part of `foyer.search` that names something which the site lacks. */
function warnOfUnmatchedOptions({ config, findings, site }: EmitContext, { languages, versions }: Outline): void {
  const { language, version, weights = {} } = config.search;
  const location = config.keyLocations.find(({ key }) => key === "foyer.search");
  const warn = (key: string, value: string, hint: string): void =>
    findings.warn({
      code: "unmatched_option",
      ...location,
      message: `foyer.search.${key} names ${mention(value)}, which the site does not have.`,
      hint,
    });
  const tags = languages.all.map((known) => known.language);
  if (language && !findLanguage(tags, language)) warn("language", language, `Its languages are ${tags.join(", ")}.`);
  const names = [...new Set(versions.all.map((known) => known.version))];
  if (version && version !== ALL_VERSIONS && !versions.all.some((known) => isNamedBy(version, known)))
    warn("version", version, names.length > 0 ? `Its versions are ${names.join(", ")}.` : "Give a folder's name.");
  for (const prefix of Object.keys(weights)) {
    if (!site.pages.some(({ url }) => url.startsWith(prefix)))
      warn("weights", prefix, "Give the start of some pages' URLs.");
  }
}

export const searchDocuments = oncePerBuild(async (context): Promise<SearchDocuments> => {
  const { site, config } = context;
  const pages = (await searchTexts(context)).map(({ document }) => document);
  const entries = searchableEntries(context);
  const all = [...pages, ...entries];
  const outline = new Outline(all, site.info.lang, config.search);
  warnOfUnmatchedOptions(context, outline);
  const standings = findStandings(all, outline, config.search.weights);
  return {
    pages,
    entries,
    outline,
    standings,
    report: { folded: foldedPages(standings), setAside: outline.setAside() },
  };
});
