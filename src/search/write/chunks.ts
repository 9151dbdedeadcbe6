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

/** Yields rows in chunks of at most `size`. A row that is larger than that gets a chunk of its own. */
export function* eachChunk<Row>(
  rows: Iterable<Row>,
  size: number,
  sizeOf: (row: Row) => number,
): Generator<Chunk<Row>> {
  let chunk: Chunk<Row> | undefined;
  let room = 0;
  for (const row of rows) {
    const needed = sizeOf(row);
    if (!chunk || needed > room) {
      if (chunk) yield chunk;
      chunk = { firstRow: row, start: chunk ? chunk.start + chunk.rows.length : 0, rows: [] };
      room = size;
    }
    chunk.rows.push(row);
    room -= needed;
  }
  if (chunk) yield chunk;
}

export function splitBySize<Row>(rows: readonly Row[], size: number, sizeOf: (row: Row) => number): Chunk<Row>[] {
  return [...eachChunk(rows, size, sizeOf)];
}

export function directoryOf<Key extends string | number>(rows: DirectoryRow<Key>[], store: PieceStore): Directory<Key> {
  if (rows.length <= MAX_ROWS_IN_MANIFEST) return { rows, nested: false };
  const chunks = splitBySize(rows, ROWS_PER_PIECE, () => 1);
  return { rows: chunks.map((chunk) => [chunk.firstRow[0], store("directory", chunk.rows)]), nested: true };
}
