import type { Database, Queries } from "./database.ts";
import { sql } from "./sql.ts";

export type Readiness = "ready" | "disk_full" | "database_unavailable";

/** Anyone may ask, so one write answers all who ask within this time. */
const FRESH_MS = 1000;

async function writeAndUndo(transaction: Queries): Promise<void> {
  await transaction.query(sql`insert into settings values ('probe', '') on conflict do nothing`);
  await transaction.query(sql`delete from settings where name = 'probe'`);
}

/** It writes, since a database that can take no work may still answer reads. */
async function probe(database: Database): Promise<Readiness> {
  const isWritable = await database.transaction(writeAndUndo).then(
    () => true,
    () => false,
  );
  if (database.isDiskFull()) return "disk_full";
  return isWritable ? "ready" : "database_unavailable";
}

/** Gives a function that says whether the database can take new work. */
export function readinessOf(database: Database): () => Promise<Readiness> {
  let latest: Promise<Readiness> | undefined;
  const forget = (): void => {
    latest = undefined;
  };
  return () => {
    latest ??= probe(database).finally(() => setTimeout(forget, FRESH_MS).unref());
    return latest;
  };
}
