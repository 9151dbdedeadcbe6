import { newId } from "../base/ids.ts";
import type { StoredNotify } from "../catalog/stored-notify.ts";
import type { Queries } from "../store/database.ts";
import { NOW, row, sql } from "../store/sql.ts";

/** What a notice is about. It holds none of a call's input, so that no caller can write into a chat or an email. */
export interface Subject {
  readonly type: "approval.requested" | "inbox.received";
  /** The id of the interaction or of the request. */
  readonly id: string;
  /** Absent for a private action. */
  readonly actionName?: string;
}

/** A notice that has still to be sent. */
export interface NoticeRow {
  readonly id: string;
  readonly org_id: string;
  readonly channel: "email" | "post";
  /** A `StoredNotify`, as JSON. */
  readonly notify: string;
  /** A `Subject`, as JSON. */
  readonly subject: string;
  readonly attempts: number;
}

/** Call this in the transaction that stores the subject, so that neither is stored without the other. */
export async function queueNotices(
  transaction: Queries,
  orgId: string,
  recipients: readonly StoredNotify[],
  subject: Subject,
): Promise<void> {
  const queue = async (channel: NoticeRow["channel"], notify: StoredNotify): Promise<void> => {
    const values = row({
      id: newId("ntc"),
      org_id: orgId,
      channel,
      notify: JSON.stringify(notify),
      subject: JSON.stringify(subject),
      attempts: 0,
      due_at: NOW,
    });
    await transaction.query(sql`insert into notices ${values}`);
  };
  for (const { to, account_id, sealed_url } of recipients) {
    if (to) await queue("email", { to, account_id });
    if (sealed_url) await queue("post", { sealed_url });
  }
}
