import type * as z from "zod";
import { Failure } from "../../core/problem.ts";
import { INDEX_PATH } from "../../format/paths.ts";
import { manifestFile, pieceFiles, version1TextsFile } from "../../format/shapes.ts";
import type { Manifest, PieceKind, PieceLoader, Pieces } from "../../search/layout/pieces.ts";
import { Searcher } from "../../search/query/searcher.ts";
import { StoredIndex } from "../../search/query/stored-index.ts";
import { type Version1Manifest, Version1Searcher } from "../../search/version-1.ts";
import type { PageCatalog, PageListing } from "../catalog.ts";
import { readPiece, retryIfRedeployed } from "../files/piece-files.ts";
import { readOptionalJson } from "../files/published.ts";
import type { SiteFiles } from "../source.ts";
import { readCopy } from "./search-json-pages.ts";

const SHAPES: { readonly [Kind in PieceKind]: z.ZodType<Pieces[Kind]> } = pieceFiles;

/** One version of the index, with what has been read of it. */
interface OpenIndex {
  readonly searcher: Pick<Searcher, "index" | "search">;
  /** The files of the latest request. A project's folder moves with each build, even if its index stays the same. */
  files: SiteFiles;
  allPages?: readonly PageListing[];
}

type AnyManifest = Manifest | Version1Manifest;

const opened = new WeakMap<AnyManifest, OpenIndex>();

function searcherFor(manifest: AnyManifest, files: () => SiteFiles): OpenIndex["searcher"] {
  const load: PieceLoader = (kind, name) => readPiece(files(), name, SHAPES[kind]);
  if ("languages" in manifest)
    return new Version1Searcher(manifest, load, (name) => readPiece(files(), name, version1TextsFile));
  return new Searcher(new StoredIndex(manifest, load));
}

function openIndex(manifest: AnyManifest, files: SiteFiles): OpenIndex {
  const open: OpenIndex = opened.get(manifest) ?? { files, searcher: searcherFor(manifest, () => open.files) };
  open.files = files;
  opened.set(manifest, open);
  return open;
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
    list: () =>
      withIndex(async (open) => {
        open.allPages ??= await open.searcher.index.pages("");
        return open.allPages;
      }),
    listUnder: (prefix) => withIndex(({ searcher }) => searcher.index.pages(prefix)),
    count: () => withIndex(async ({ searcher }) => searcher.index.manifest.page_count),
    has: (url) => withIndex(({ searcher }) => searcher.index.hasPage(url)),
    search: (request) => withIndex(({ searcher }) => searcher.search(request)),
    copyOf: (url) => readCopy(files, url),
  };
}
