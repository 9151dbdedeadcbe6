import { addDays, localNow } from "../../../core/fields/calendar.ts";
import { PeriodicTask } from "../../base/periodic-task.ts";
import type { Services } from "../../services/services.ts";
import { type Database, one } from "../../store/database.ts";
import { sql } from "../../store/sql.ts";
import { HOLDS_SEATS } from "./free-slots.ts";
import type { RequestRow } from "./request-row.ts";
import { deleteCopies } from "./requests.ts";
import { textsIn } from "./search.ts";

const BATCH_SIZE = 200;
const INTERVAL_MS = 3_600_000;

interface OldRequest {
  readonly id: string;
  readonly input: string;
  readonly slot_date: string | null;
}

/**
 * Whether the request is for a day that has not ended everywhere. Any of its dates counts, such as a stay's last day.
 * A slot with no date never ends, and to prune its request would sell the seats again.
 */
function isStillToCome({ input, slot_date: slotDate }: OldRequest): boolean {
  const yesterday = addDays(localNow().date, -1);
  const dates = textsIn(JSON.parse(input)).flatMap((text) => /^\d{4}-\d\d-\d\d(?=$|[T ])/.exec(text) ?? []);
  return slotDate === "" || dates.some((date) => date >= yesterday);
}

async function pruneRequests(database: Database, retentionMs: number, isStopping: () => boolean): Promise<void> {
  let after = "";
  while (!isStopping()) {
    const batch = await database.searches.query<OldRequest>(sql`
      select id, input, slot_date from inbox_requests where created_at < now_ms() - ${retentionMs} and id > ${after}
      order by id limit ${BATCH_SIZE}`);
    if (batch.length === 0) return;
    await database.transaction(async (transaction) => {
      for (const request of batch) {
        // The status is read by the statement that deletes, since the owner may be confirming the request just now.
        const isSpent = isStillToCome(request) ? sql`not (${HOLDS_SEATS})` : sql`true`;
        const deleted = await one<RequestRow>(
          transaction,
          sql`delete from inbox_requests where id = ${request.id} and ${isSpent} returning *`,
        );
        if (deleted) await deleteCopies(transaction, deleted);
        after = request.id;
      }
    });
  }
}

/** Deletes old requests with their copies, if the operator has set how long they are kept. */
export function startInboxPruning({ database, settings, log }: Services, isStopping: () => boolean): PeriodicTask[] {
  const { inboxRetentionMs: retentionMs } = settings;
  if (retentionMs === undefined) return [];
  const work = (): Promise<void> => pruneRequests(database, retentionMs, isStopping);
  return [new PeriodicTask("inbox_pruning", Math.min(INTERVAL_MS, retentionMs), log, work)];
}
