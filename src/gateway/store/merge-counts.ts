import type { Database } from "./database.ts";
import { sql } from "./sql.ts";

/** On PostgreSQL, each change to a count adds a row. Totals are right before a merge too, but take longer to read. */
export async function mergeCounts(database: Database): Promise<void> {
  if (database.dialect !== "postgres") return;
  await database.query(sql`call invocation_counts_merge()`);
  await database.query(sql`call request_counts_merge()`);
}
