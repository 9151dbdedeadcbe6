import type * as z from "zod";
import { Failure } from "../core/problem.ts";
import { INDEX_PATH } from "../format/paths.ts";
import { manifestFile, pieceFiles } from "../format/shapes.ts";
import type { Manifest, PieceKind, Pieces } from "../search/layout/pieces.ts";
import { Searcher } from "../search/query/searcher.ts";
import { StoredIndex } from "../search/query/stored-index.ts";
import { readCopy } from "./mira-pages.ts";
import type { PageListing, PageSet } from "./page-set.ts";
import { acrossDeploys, readPiece } from "./piece-files.ts";
import { readOptionalJson } from "./published.ts";
import type { SiteFiles } from "./source.ts";

const SHAPES: { readonly [Kind in PieceKind]: z.ZodType<Pieces[Kind]> } = pieceFiles;

/** One version of the index, with what has been read of it. */
interface OpenIndex {
  readonly searcher: Searcher;
  /** Those of the latest answer. A project's folder moves with each build, although its index may stay the same. */
  files: SiteFiles;
  all?: readonly PageListing[];
}

const opened = new WeakMap<Manifest, OpenIndex>();

function openIndex(manifest: Manifest, files: SiteFiles): OpenIndex {
  const open: OpenIndex = opened.get(manifest) ?? {
    files,
    searcher: new Searcher(new StoredIndex(manifest, (kind, name) => readPiece(open.files, name, SHAPES[kind]))),
  };
  opened.set(manifest, Object.assign(open, { files }));
  return open;
}

/** Pages as the index in pieces has them. Nothing if the site has no index that this version can read. */
export async function indexedPages(files: SiteFiles): Promise<PageSet | undefined> {
  const readManifest = (): Promise<Manifest | undefined> => readOptionalJson(files, INDEX_PATH, manifestFile);
  let known = await readManifest();
  if (!known) return undefined;
  const use = <T>(answer: (open: OpenIndex) => Promise<T>): Promise<T> =>
    acrossDeploys(files, INDEX_PATH, async () => {
      const manifest = known ?? (await readManifest());
      known = undefined;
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
      use(async (open) => {
        open.all ??= await open.searcher.index.pages("");
        return open.all;
      }),
    listUnder: (prefix) => use(({ searcher }) => searcher.index.pages(prefix)),
    count: () => use(async ({ searcher }) => searcher.index.manifest.page_count),
    has: (url) => use(({ searcher }) => searcher.index.hasPage(url)),
    search: (request) => use(({ searcher }) => searcher.search(request)),
    copyOf: (url) => readCopy(files, url),
  };
}
