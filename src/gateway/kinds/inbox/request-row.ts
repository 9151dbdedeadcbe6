import type { InboxRequest } from "../../../sdk/wire/inbox.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { one, type Queries } from "../../store/database.ts";
import { sql } from "../../store/sql.ts";

export interface RequestRow
  extends Pick<InboxRequest, "id" | "reference" | "action_name" | "title" | "status" | "source" | "job_id"> {
  readonly org_id: string;
  readonly action_id: string;
  readonly private_to: string | null;
  readonly input: string;
  readonly message: string | null;
  /** Who the action was set to email when the request came. */
  readonly notify: string | null;
  readonly email_status: NonNullable<InboxRequest["email_status"]> | null;
  readonly email_error: string | null;
  /** The job that is sending the email now. */
  readonly email_job_id: string | null;
  readonly email_attempts: number;
  /** 1 if its email is not about this request, but says that the day's limit was reached. */
  readonly is_limit_notice: number;
  /** The secret in the guest's `status_url`. */
  readonly status_token: string | null;
  /** The page that the form was posted from, for an action that does not know its site's address. */
  readonly referrer: string | null;
  /** How many emails to the guest have been queued. Each has its number in its idempotency key. */
  readonly answers: number;
  readonly guest_email_status: NonNullable<InboxRequest["guest_email_status"]> | null;
  readonly guest_email_error: string | null;
  readonly guest_email_job_id: string | null;
  readonly guest_email_attempts: number;
  readonly created_at: number;
}

/** The action that took a request, unless it has been deleted since. */
export function actionOf(queries: Queries, request: RequestRow): Promise<ActionRow | undefined> {
  return one(queries, sql`select * from actions where id = ${request.action_id}`);
}
