import type * as z from "zod";
import { Failure } from "../../core/problem.ts";
import { INDEX_PATH } from "../../format/paths.ts";
import { manifestFile, pieceFiles } from "../../format/shapes.ts";
import type { Manifest, PieceKind, Pieces } from "../../search/layout/pieces.ts";
import { Searcher } from "../../search/query/searcher.ts";
import { StoredIndex } from "../../search/query/stored-index.ts";
import { readPiece, retryIfRedeployed } from "../files/piece-files.ts";
import { readOptionalJson } from "../files/published.ts";
import type { SiteFiles } from "../source.ts";
import type { PageCatalog, PageListing } from "./catalog.ts";
import { readCopy } from "./search-json-pages.ts";

const SHAPES: { readonly [Kind in PieceKind]: z.ZodType<Pieces[Kind]> } = pieceFiles;

/** One version of the index, with what has been read of it. */
interface OpenIndex {
  readonly searcher: Searcher;
  /** The files of the latest request. A project's folder moves with each build, even if its index stays the same. */
  files: SiteFiles;
  allPages?: readonly PageListing[];
}

const opened = new WeakMap<Manifest, OpenIndex>();

function openIndex(manifest: Manifest, files: SiteFiles): OpenIndex {
  const open: OpenIndex = opened.get(manifest) ?? {
    files,
    searcher: new Searcher(new StoredIndex(manifest, (kind, name) => readPiece(open.files, name, SHAPES[kind]))),
  };
  open.files = files;
  opened.set(manifest, open);
  return open;
}

/**
 * Lists and searches pages through the published index. Returns undefined if there is none that this version can read.
 */
export async function indexedPages(files: SiteFiles): Promise<PageCatalog | undefined> {
  const readManifest = (): Promise<Manifest | undefined> => readOptionalJson(files, INDEX_PATH, manifestFile);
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
