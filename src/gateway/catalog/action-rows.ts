import { LRUCache } from "lru-cache";
import type { Queries } from "../store/database.ts";
import { list, type Sql, sql } from "../store/sql.ts";
import type { ActionRow } from "./custom-action.ts";

/** Other calls get their turn between two batches. */
const BATCH_SIZE = 100;
const VERSION_KEY = sql`id || ' ' || version || ' ' || updated_at as version_key`;

/** Reading thousands of whole rows is slow, so a row is read once for each version of it. */
const knownRows = new LRUCache<string, ActionRow>({
  max: 50_000,
  maxSize: 64 * 1024 * 1024,
  sizeCalculation: (action) => JSON.stringify(action).length,
});

/** The actions that match, in no order. The database says each time which there are, and in which version. */
export async function readActions(queries: Queries, where: Sql): Promise<ActionRow[]> {
  const versions = await queries.query<{ version_key: string }>(sql`select ${VERSION_KEY} from actions where ${where}`);
  const actions: ActionRow[] = [];
  const unreadIds: string[] = [];
  for (const { version_key: key } of versions) {
    const known = knownRows.get(key);
    if (known) actions.push(known);
    else unreadIds.push(key.slice(0, key.indexOf(" ")));
  }
  while (unreadIds.length > 0) {
    const batch = await queries.query<ActionRow & { version_key: string }>(
      sql`select *, ${VERSION_KEY} from actions where id in ${list(unreadIds.splice(0, BATCH_SIZE))} and ${where}`,
    );
    for (const action of batch) knownRows.set(action.version_key, action);
    actions.push(...batch);
  }
  return actions;
}
