import type { PieceKind, Pieces } from "./layout/pieces.ts";
import { Searcher } from "./query/searcher.ts";
import { StoredIndex } from "./query/stored-index.ts";
import { Indexer, type IndexInput } from "./write/indexer.ts";

/** Indexes a site that publishes no index of its own. */
export async function searcherInMemory(input: IndexInput): Promise<Searcher> {
  const pieces: unknown[] = [];
  const manifest = await new Indexer().index(input, (_kind, piece) => String(pieces.push(piece) - 1));
  const load = async <Kind extends PieceKind>(_kind: Kind, name: string): Promise<Pieces[Kind]> =>
    pieces[Number(name)] as Pieces[Kind];
  return new Searcher(new StoredIndex(manifest, load));
}
