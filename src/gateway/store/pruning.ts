import type { Queries } from "./database.ts";
import { Sql, sql } from "./sql.ts";

const BATCH_SIZE = 200;

/** Limits a statement to one batch of the rows that match, so that calls are not held up behind one long write. */
export function oneBatchOf(table: string, condition: Sql): Sql {
  return sql`id in (select id from ${new Sql(table)} where ${condition} limit ${BATCH_SIZE}) returning id`;
}

/** Runs each statement again and again, until it changes less than a whole batch. */
export async function prune(queries: Queries, statements: readonly Sql[], isStopping: () => boolean): Promise<void> {
  for (const statement of statements) {
    while (!isStopping()) {
      const changed = await queries.query(statement);
      if (changed.length < BATCH_SIZE) break;
    }
  }
}
