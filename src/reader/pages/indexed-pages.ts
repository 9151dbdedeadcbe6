import type * as z from "zod";
import { Failure } from "../../core/problem.ts";
import { INDEX_PATH } from "../../format/paths.ts";
import { manifestFile, pieceFiles, version1TextsFile } from "../../format/shapes.ts";
import type { Manifest, PieceKind, PieceLoader, Pieces } from "../../search/layout/pieces.ts";
import { listPages } from "../../search/query/page-list.ts";
import { SearchCache, Searcher } from "../../search/query/searcher.ts";
import { newPostingsCache, type PostingsCache, StoredIndex } from "../../search/query/stored-index.ts";
import { type Version1Manifest, Version1Searcher } from "../../search/version-1.ts";
import type { PageCatalog, PageListing } from "../catalog.ts";
import { readPiece, retryIfRedeployed } from "../files/piece-files.ts";
import { memoize, readOptionalJson } from "../files/published.ts";
import type { SiteFiles } from "../source.ts";
import { readCopy } from "./search-json-pages.ts";

const SHAPES: { readonly [Kind in PieceKind]: z.ZodType<Pieces[Kind]> } = pieceFiles;

/** A list of up to this many pages takes a few pieces, and so may be loaded for a hint or an outline. */
const SHORT_LIST = 2000;

type AnyManifest = Manifest | Version1Manifest;

/** What has been read of one version of the index. Requests share it, and each loads pieces through its own files. */
interface IndexCache {
  readonly postings: PostingsCache;
  readonly search: SearchCache;
  allPages?: readonly PageListing[];
}

interface OpenIndex {
  readonly searcher: Pick<Searcher, "index" | "search">;
  readonly cache: IndexCache;
}

const cacheOf = memoize(
  (_manifest: AnyManifest): IndexCache => ({ postings: newPostingsCache(), search: new SearchCache() }),
);

function openIndex(manifest: AnyManifest, files: SiteFiles): OpenIndex {
  const cache = cacheOf(manifest);
  const load: PieceLoader = (kind, name) => readPiece(files, name, SHAPES[kind]);
  const searcher =
    "languages" in manifest
      ? new Version1Searcher(manifest, load, (name) => readPiece(files, name, version1TextsFile), cache.postings)
      : new Searcher(new StoredIndex(manifest, load, cache.postings), cache.search);
  return { searcher, cache };
}

async function allPages({ searcher, cache }: OpenIndex): Promise<readonly PageListing[]> {
  cache.allPages ??= await searcher.index.pages("");
  return cache.allPages;
}

async function allPagesIfFew(open: OpenIndex): Promise<readonly PageListing[] | undefined> {
  return open.searcher.index.manifest.page_count <= SHORT_LIST ? allPages(open) : undefined;
}

/**
 * Lists and searches pages through the published index. Returns undefined if there is none that this version can read.
 */
export async function indexedPages(files: SiteFiles): Promise<PageCatalog | undefined> {
  const readManifest = (): Promise<AnyManifest | undefined> => readOptionalJson(files, INDEX_PATH, manifestFile);
  let firstManifest = await readManifest();
  if (!firstManifest) return undefined;
  const withIndex = <T>(answer: (open: OpenIndex) => Promise<T>): Promise<T> =>
    retryIfRedeployed(files, INDEX_PATH, async () => {
      // The first attempt uses the manifest that was just read. Later ones read it again.
      const manifest = firstManifest ?? (await readManifest());
      firstManifest = undefined;
      if (!manifest)
        throw new Failure({
          code: "missing_file",
          message: "The site's index has just been removed.",
          hint: "Try again.",
        });
      return answer(openIndex(manifest, files));
    });
  return {
    offers: { media: true, actions: true },
    list: () => withIndex(allPages),
    listAtHand: () => withIndex(allPagesIfFew),
    listUnder: (prefix, window) => withIndex(({ searcher }) => listPages(searcher.index, prefix, window)),
    listNear: (url) =>
      withIndex(async (open) => (await allPagesIfFew(open)) ?? open.searcher.index.pagesAround(url, url)),
    count: () => withIndex(async ({ searcher }) => searcher.index.manifest.page_count),
    has: (url) => withIndex(({ searcher }) => searcher.index.hasPage(url)),
    search: (request) => withIndex(({ searcher }) => searcher.search(request)),
    copyOf: (url) => readCopy(files, url),
  };
}
