import type { Directory, DirectoryRow, PieceKind, Pieces } from "../layout/pieces.ts";

/** Stores a piece, and returns its name. */
export type PieceStore = <Kind extends PieceKind>(kind: Kind, piece: Pieces[Kind]) => string;

/** A longer directory is stored in pieces too, so that a manifest stays small. */
const MAX_ROWS_IN_MANIFEST = 600;
const ROWS_PER_PIECE = 200;

export interface Chunk<Row> {
  readonly firstRow: Row;
  /** The index of its first row in the whole list. */
  readonly start: number;
  readonly rows: Row[];
}

/** Splits rows into chunks of at most `size`. A row that is larger than that gets a chunk of its own. */
export function splitBySize<Row>(rows: readonly Row[], size: number, sizeOf: (row: Row) => number): Chunk<Row>[] {
  const chunks: Chunk<Row>[] = [];
  let room = 0;
  for (const [index, row] of rows.entries()) {
    const needed = sizeOf(row);
    if (needed > room) {
      chunks.push({ firstRow: row, start: index, rows: [] });
      room = size;
    }
    chunks.at(-1)?.rows.push(row);
    room -= needed;
  }
  return chunks;
}

export function directoryOf<Key extends string | number>(rows: DirectoryRow<Key>[], store: PieceStore): Directory<Key> {
  if (rows.length <= MAX_ROWS_IN_MANIFEST) return { rows, nested: false };
  const chunks = splitBySize(rows, ROWS_PER_PIECE, () => 1);
  return { rows: chunks.map((chunk) => [chunk.firstRow[0], store("directory", chunk.rows)]), nested: true };
}
