import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { stemmerLanguage } from "../analysis/languages.ts";
import type { StandingRun } from "../layout/pieces.ts";
import { findLanguage, isInLanguage } from "../organize/languages.ts";
import type { Coverage } from "./scope.ts";
import { LAST, type StoredIndex } from "./stored-index.ts";

export interface Filter {
  /** Only pages whose URLs begin with this. */
  readonly prefix?: string;
  /** Only pages in this language. */
  readonly language?: string;
}

interface Run extends StandingRun {
  readonly end: number;
}

/** What a search covers as a rule, and what it may reach for words that are found only elsewhere. */
export interface Reach {
  readonly usual: Coverage;
  readonly widest: Coverage;
}

/** What a search with no filter covers. It needs no piece to be loaded. */
export function mainCoverage({ manifest }: StoredIndex): Coverage {
  return { size: manifest.main_documents, languages: [stemmerLanguage(manifest.language)], shards: ["main"] };
}

function runsInLanguage(runs: readonly Run[], all: readonly Run[], wanted: string): Run[] {
  const tags = [...new Set(all.map(({ language }) => language))];
  const tag = findLanguage(tags, wanted);
  if (tag) return runs.filter(({ language }) => isInLanguage(language, tag));
  throw new Failure({
    code: "invalid_query",
    message: `The site has no pages in the language ${mention(wanted)}.`,
    hint: `Its languages are ${tags.map(mention).join(", ")}.`,
  });
}

/** Keeps the runs that pass a test, unless none does. So a prefix that names a translation or an old version reaches it. */
function prefer(runs: readonly Run[], isPreferred: (run: Run) => boolean): readonly Run[] {
  return runs.some(isPreferred) ? runs.filter(isPreferred) : runs;
}

/** Of equal pages, a hit names the one that is indexed if that is covered, and otherwise the first. */
function coverageOf(runs: readonly Run[], all: readonly Run[], hasOthers: boolean): Coverage {
  const shownAs = new Map<number, number>();
  for (const { first, end, same_as = 0 } of runs) {
    for (let document = first; document < end; document++)
      if (same_as === 0 || !shownAs.has(document + same_as)) shownAs.set(document + same_as, document);
  }
  const tags = new Set<string>();
  for (const { first, end, language } of all) {
    for (let document = first; document < end; document++) if (shownAs.has(document)) tags.add(language);
  }
  const languages = [...new Set([...tags].map(stemmerLanguage))];
  return { size: shownAs.size, languages, shards: hasOthers ? ["main", "others"] : ["main"], shownAs };
}

/** A site's runs of documents, narrowed step by step. */
interface NarrowedRuns {
  readonly all: readonly Run[];
  readonly inPrefix: readonly Run[];
  /** Those in the prefix and the language that were asked for. */
  readonly allowed: readonly Run[];
  /** Of those, the ones in the main language and the current version, as far as there are any. */
  readonly current: readonly Run[];
}

async function narrowRuns(index: StoredIndex, { prefix, language }: Filter): Promise<NarrowedRuns> {
  const { manifest } = index;
  // Pages are numbered in the order of their URLs, so a prefix is a range of document numbers.
  const [standings, from, to] = await Promise.all([
    index.standings(),
    prefix ? index.pagesBefore(prefix) : 0,
    prefix ? index.pagesBefore(prefix + LAST) : manifest.documents,
  ]);
  const all = standings.map((run, at) => ({
    ...run,
    end: Math.min(standings[at + 1]?.first ?? Infinity, manifest.documents),
  }));
  const inPrefix = all
    .map((run) => ({ ...run, first: Math.max(run.first, from), end: Math.min(run.end, to) }))
    .filter(({ first, end }) => first < end);
  const allowed = language ? runsInLanguage(inPrefix, all, language) : inPrefix;

  const inMainLanguage = prefer(allowed, (run) => isInLanguage(run.language, manifest.language));
  return { all, inPrefix, allowed, current: prefer(inMainLanguage, ({ old }) => !old) };
}

/** Counts the documents that a search passes over for their language or version, where its caller may not expect it. */
export async function countSetAside(index: StoredIndex, filter: Filter): Promise<number> {
  const { inPrefix, allowed, current } = await narrowRuns(index, filter);
  const sizeOf = (runs: readonly Run[]): number => runs.reduce((sum, { first, end }) => sum + end - first, 0);
  return allowed.length > 0 ? sizeOf(allowed) - sizeOf(current) : sizeOf(inPrefix);
}

export async function reachOf(index: StoredIndex, filter: Filter): Promise<Reach> {
  const { prefix } = filter;
  const { all, allowed, current } = await narrowRuns(index, filter);
  // A prefix is a request for those very pages, whichever they name as canonical.
  const usual = prefix && prefix !== "/" ? current : prefer(current, ({ alternate }) => !alternate);
  const hasOthers = index.manifest.standings !== undefined;
  return { usual: coverageOf(usual, all, hasOthers), widest: coverageOf(allowed, all, hasOthers) };
}

/** The usual coverage, with some more documents of the widest. */
export function widened({ usual, widest }: Reach, documents: readonly number[]): Coverage {
  const added = documents.map((document) => [document, widest.shownAs?.get(document) ?? document] as const);
  const shownAs = new Map([...added, ...(usual.shownAs ?? [])]);
  return { ...widest, size: shownAs.size, shownAs };
}
