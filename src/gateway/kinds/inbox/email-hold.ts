import { type HoldableWork, ON_HOLD } from "../../jobs/queue-hold.ts";
import { jobIsOpen } from "../../jobs/subqueries.ts";
import { Sql, sql } from "../../store/sql.ts";

const CANCELLED = "It was cancelled after a restore, and may or may not have been sent before that.";

function holdableEmails(prefix: "email" | "guest_email"): HoldableWork {
  const column = (name: string): Sql => new Sql(`${prefix}_${name}`);
  const isPending = sql`${column("status")} = 'pending'`;
  const isOnHold = sql`${isPending} and ${column("due_at")} = ${ON_HOLD}`;
  return {
    // An email whose job is open waits for that job, which is put on hold itself.
    hold: (transaction) =>
      transaction.query(sql`
        update inbox_requests set ${column("due_at")} = ${ON_HOLD} where ${isPending} and not ${jobIsOpen(column("job_id"))}`),
    listOnHold: (queries) =>
      queries.query(sql`
        select id, cast(${prefix} as text) as type, org_id, reference as about from inbox_requests where ${isOnHold} order by id`),
    release: (transaction, which) =>
      transaction.query(sql`update inbox_requests set ${column("due_at")} = now_ms() where ${isOnHold} and ${which}`),
    cancel: (transaction, which) =>
      transaction.query(sql`
        update inbox_requests set ${column("status")} = 'failed', ${column("error")} = ${CANCELLED} where ${isOnHold} and ${which}`),
  };
}

export const HOLDABLE_EMAILS: readonly HoldableWork[] = [holdableEmails("email"), holdableEmails("guest_email")];
