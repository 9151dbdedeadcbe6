import type { Sql } from "./sql.ts";

export interface Queries {
  /** A write resolves only once it is durable. */
  query<Row = unknown>(statement: Sql): Promise<Row[]>;
}

export interface Transaction extends Queries {
  /** Runs several statements that take no values. */
  script(text: string): Promise<void>;
}

export interface Database extends Queries {
  readonly dialect: "sqlite" | "postgres";
  /** For reads of many rows. They have a connection of their own, and on SQLite a thread, so no call waits for them. */
  readonly lists: Queries;
  /** The same for reads that no index bounds, so that no list waits for them either. */
  readonly searches: Queries;
  /** `work` may await only its own transaction's queries. */
  transaction<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;
  /** Tells every node, this one too. It is only a hint: a message can be lost, so listeners also poll. */
  announce(message: string): void;
  onAnnouncement(listener: (message: string) => void): void;
  isDiskFull(): boolean;
  close(): Promise<void>;
}

export async function one<Row>(database: Queries, statement: Sql): Promise<Row | undefined> {
  return (await database.query<Row>(statement))[0];
}

/** The row of a statement that always returns one. */
export async function exactlyOne<Row>(database: Queries, statement: Sql): Promise<Row> {
  const found = await one<Row>(database, statement);
  if (found === undefined) throw new Error(`No row came from: ${statement.text}`);
  return found;
}
