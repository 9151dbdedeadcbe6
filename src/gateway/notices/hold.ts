import { type HoldableWork, ON_HOLD, type QueueItem } from "../jobs/queue-hold.ts";
import { sql } from "../store/sql.ts";
import type { NoticeRow, Subject } from "./queue.ts";

const IS_ON_HOLD = sql`due_at = ${ON_HOLD}`;

export const HOLDABLE_NOTICES: HoldableWork = {
  hold: (transaction) => transaction.query(sql`update notices set due_at = ${ON_HOLD}`),
  async listOnHold(queries): Promise<QueueItem[]> {
    const notices = await queries.query<NoticeRow>(sql`select * from notices where ${IS_ON_HOLD} order by id`);
    return notices.map((notice) => {
      const subject: Subject = JSON.parse(notice.subject);
      return { id: notice.id, type: "notice", org_id: notice.org_id, about: subject.id };
    });
  },
  release: (transaction, which) =>
    transaction.query(sql`update notices set due_at = now_ms() where ${IS_ON_HOLD} and ${which}`),
  cancel: (transaction, which) => transaction.query(sql`delete from notices where ${IS_ON_HOLD} and ${which}`),
};
