import type { Queries } from "../store/database.ts";
import { Sql } from "../store/sql.ts";

// A restored database cannot know what ran after its backup was made. So its queue can be put on hold, until an operator
// has decided about each item.

/** An item on hold is due at the end of time, so nothing that takes work from a queue needs to know about holds. */
export const ON_HOLD = new Sql("8640000000000000");

export interface QueueItem {
  readonly id: string;
  readonly type: "job" | "notice" | "email" | "guest_email";
  readonly org_id: string;
  /** A job's action, or the id of what a notice or an email tells of. */
  readonly about: string;
}

/** One sort of stored work that the gateway starts by itself. `which` is a condition on the column `id`. */
export interface HoldableWork {
  hold(transaction: Queries): Promise<unknown>;
  listOnHold(queries: Queries): Promise<QueueItem[]>;
  release(transaction: Queries, which: Sql): Promise<unknown>;
  cancel(transaction: Queries, which: Sql): Promise<unknown>;
}
