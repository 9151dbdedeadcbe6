import { Indexer, type IndexInput } from "./indexer.ts";
import type { PieceKind, Pieces } from "./pieces.ts";
import { Searcher } from "./searcher.ts";
import { StoredIndex } from "./stored-index.ts";

/** Indexes a site that publishes no index of its own. */
export async function searcherInMemory(input: IndexInput): Promise<Searcher> {
  const pieces: unknown[] = [];
  const manifest = await new Indexer().index(input, (_kind, piece) => String(pieces.push(piece) - 1));
  const load = async <Kind extends PieceKind>(_kind: Kind, name: string): Promise<Pieces[Kind]> =>
    pieces[Number(name)] as Pieces[Kind];
  return new Searcher(new StoredIndex(manifest, load));
}
