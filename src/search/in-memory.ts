import type { PieceKind, Pieces } from "./layout/pieces.ts";
import { Outline } from "./organize/outline.ts";
import { findStandings } from "./organize/standing.ts";
import { Searcher } from "./query/searcher.ts";
import { StoredIndex } from "./query/stored-index.ts";
import { Indexer, type IndexInput } from "./write/indexer.ts";

export async function indexInMemory(input: IndexInput, indexer = new Indexer()): Promise<Searcher> {
  const pieces: unknown[] = [];
  const manifest = await indexer.index(input, (_kind, piece) => String(pieces.push(piece) - 1));
  const load = async <Kind extends PieceKind>(_kind: Kind, name: string): Promise<Pieces[Kind]> =>
    pieces[Number(name)] as Pieces[Kind];
  return new Searcher(new StoredIndex(manifest, load));
}

/** Indexes a site that publishes no index of its own. */
export function searcherInMemory(
  { pages, entries }: Pick<IndexInput, "pages" | "entries">,
  siteLanguage: string,
  indexer?: Indexer,
): Promise<Searcher> {
  const documents = [...pages.map(({ document }) => document), ...entries];
  const outline = new Outline(documents, siteLanguage);
  const standings = findStandings(documents, outline);
  return indexInMemory({ pages, entries, standings, mainLanguage: outline.languages.main }, indexer);
}
