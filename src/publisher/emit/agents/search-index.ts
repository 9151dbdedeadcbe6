import { INDEX_PATH, piecePath } from "../../../format/paths.ts";
import { pieceName } from "../../../format/piece-name.ts";
import type { SearchDocument } from "../../../search/layout/pieces.ts";
import { entryDocuments } from "../../../search/write/documents.ts";
import { Indexer, type PieceStore } from "../../../search/write/indexer.ts";
import type { BuildCache } from "../../base/cache.ts";
import { mapYielding } from "../../base/map-yielding.ts";
import { searchTextOf } from "../../convert/search-text.ts";
import { plainTextOf } from "../../markdown/plain-text.ts";
import type { Output } from "../../site/output-file.ts";
import { type EmitContext, type Emitter, oncePerBuild } from "../common/emitter.ts";
import { byName } from "./content.ts";

/** The plain text of every page, which search.json holds too. */
export const searchTexts = oncePerBuild(({ site: { pages, info }, cache }) =>
  mapYielding(pages, (page) => {
    const inputs = [page.markdown, page.title, page.description, page.lang, info.description, info.lang];
    return cache.memoize(`search text ${page.url}`, inputs, () => searchTextOf(page, info));
  }),
);

/** Returns the entries that have no page of their own, which are searched beside the pages. */
function searchableEntries({ site, cache }: EmitContext): SearchDocument[] {
  return byName(site.collections).flatMap(({ name, entries }) => {
    const key = `entries ${name}`;
    return cache.memoize(key, [cache.versionOf(key, [entries, site.info])], () =>
      entryDocuments(name, entries, site.info, (markdown) => plainTextOf(markdown).text),
    );
  });
}

/** Returns a store that writes each piece of the index to a file named by its content. */
function pieceStore(cache: BuildCache, output: Output): PieceStore {
  const written = new Set<string>();
  return (kind, piece) => {
    const encode = (): { name: string; text: string } => {
      const text = JSON.stringify(piece);
      return { name: pieceName(text), text };
    };
    // Only pieces of text are cached. They are most of the index, and an edit changes few of them.
    const [first] = piece;
    const isText = kind === "texts" && first !== undefined && "text" in first;
    const { name, text } = isText
      ? cache.memoize(`texts ${first.url} ${first.collection} ${first.slug}`, piece, encode)
      : encode();
    if (!written.has(name)) output({ path: piecePath(name), text });
    written.add(name);
    return name;
  };
}

/** Writes the search index that Foyer's reader and `<mira-search>` fetch in pieces. */
export const searchIndexEmitter: Emitter = {
  audience: "foyer",
  async emit(context, output): Promise<void> {
    const pages = (await searchTexts(context)).map(({ record: { url, title, description }, document }) => ({
      listing: { url, title, description },
      document,
    }));
    // An indexer remembers the word counts of each document, so one is kept for all builds.
    const indexer = context.cache.memoize("indexer", [], () => new Indexer());
    const manifest = await indexer.index(
      { pages, entries: searchableEntries(context) },
      pieceStore(context.cache, output),
    );
    output({ path: INDEX_PATH, text: JSON.stringify(manifest) });
  },
};
