import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { HOLDABLE_JOBS } from "../jobs/job-hold.ts";
import type { HoldableWork, QueueItem } from "../jobs/queue-hold.ts";
import { HOLDABLE_EMAILS } from "../kinds/inbox/email-hold.ts";
import { HOLDABLE_NOTICES } from "../notices/hold.ts";
import type { Database, Queries } from "../store/database.ts";
import { list, sql } from "../store/sql.ts";

const WORK: readonly HoldableWork[] = [HOLDABLE_JOBS, HOLDABLE_NOTICES, ...HOLDABLE_EMAILS];

export async function listOnHold(queries: Queries): Promise<QueueItem[]> {
  const lists: QueueItem[][] = [];
  for (const work of WORK) lists.push(await work.listOnHold(queries));
  return lists.flat();
}

/** Puts all that is queued on hold, while no node is running. Calls that come later run as usual. */
export function holdQueue(database: Database): Promise<QueueItem[]> {
  return database.transaction(async (transaction) => {
    for (const work of WORK) await work.hold(transaction);
    return listOnHold(transaction);
  });
}

/** Releases or cancels items on hold, and returns them. If any id is not on hold, nothing changes. */
export function endHold(
  database: Database,
  decision: "release" | "cancel",
  ids: readonly string[] | "all",
): Promise<QueueItem[]> {
  return database.transaction(async (transaction) => {
    const onHold = await listOnHold(transaction);
    const items = ids === "all" ? onHold : pick(onHold, ids);
    const which = ids === "all" ? sql`true` : sql`id in ${list(ids)}`;
    for (const work of WORK) await work[decision](transaction, which);
    return items;
  });
}

function pick(onHold: readonly QueueItem[], ids: readonly string[]): QueueItem[] {
  const known = new Set(onHold.map(({ id }) => id));
  const stray = ids.find((id) => !known.has(id));
  if (stray !== undefined)
    throw new Failure({
      code: "not_on_hold",
      message: `${mention(stray)} is not on hold, so nothing was changed.`,
      hint: "`foyer gateway admin queue list` shows what is.",
    });
  const chosen = new Set(ids);
  return onHold.filter(({ id }) => chosen.has(id));
}
