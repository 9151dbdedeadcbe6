import { canonicalJson, type JsonObject } from "../../core/json.ts";
import type { Caller } from "../access/callers.ts";
import { conflict } from "../base/errors.ts";
import { sha256 } from "../base/ids.ts";
import { one, type Queries } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import { type JobRow, settledAt } from "./job.ts";

/** How to know a call that was made before. */
export type Repeat =
  | { readonly by: "key"; readonly key: string }
  /** Its id within its turn. */
  | { readonly by: "tool_call" }
  /** The same input again soon after, as when a visitor posts a form twice. */
  | { readonly by: "input"; readonly withinMs: number }
  /** The same input from an MCP client, which has no key to give. `keyless-repeats.ts` has the rule. */
  | { readonly by: "result" };

export interface Call {
  readonly caller: Caller;
  readonly actionName: string;
  readonly input: JsonObject;
  readonly origin: "direct_action_invoke" | "agent_tool_call" | "public_request" | "inbox_email";
  readonly repeat?: Repeat;
  /** Whether to keep track of when the caller is given the final result. */
  readonly owesResult?: boolean;
  readonly correlationId?: string;
  /** Hides the job from all but this person, since its input comes from their private action. */
  readonly privateTo?: string;
  /** For a provider's action: the account to use, among those that the caller may. */
  readonly accountId?: string;
  readonly turn?: { readonly sessionId: string; readonly turnId: string; readonly toolCallId: string };
  /** Runs in the transaction that stores the job, and is undone if the call turns out to be a repeat. */
  readonly before?: (transaction: Queries) => Promise<void>;
}

export function byKey(key: string | undefined): Repeat | undefined {
  return key === undefined ? undefined : { by: "key", key };
}

/** The mark of its kind keeps a caller's own keys apart from the ones that we derive. */
export function storedKey({ caller, repeat, turn, input }: Call): string | null {
  // People who drive one agent share its id, but not their accounts or results.
  const driver = caller.driver ? `${caller.driver.id} ` : "";
  if (repeat?.by === "key") return `${driver}key ${repeat.key}`;
  if (repeat?.by === "input" || repeat?.by === "result") return `${driver}input ${sha256(canonicalJson(input))}`;
  return repeat ? `call ${turn?.turnId} ${turn?.toolCallId}` : null;
}

export async function earlierJob(queries: Queries, call: Call): Promise<JobRow | undefined> {
  const { caller, actionName, repeat, turn, input, accountId } = call;
  if (!repeat) return undefined;
  const [field, where] =
    repeat.by === "tool_call"
      ? ["id", sql`turn_id = ${turn?.turnId} and tool_call_id = ${turn?.toolCallId}`]
      : [
          "Idempotency-Key",
          sql`caller_id = ${caller.id} and action_name = ${actionName} and idempotency_key = ${storedKey(call)}`,
        ];
  const job = await one<JobRow>(queries, sql`select * from jobs where ${where}`);
  if (!job) return undefined;
  const isSame =
    job.action_name === actionName &&
    (accountId ?? job.account_id) === job.account_id &&
    canonicalJson(JSON.parse(job.input)) === canonicalJson(input);
  if (isSame) return job;
  throw conflict(`This ${field} was used with other input. Use a new one for a new request.`, {
    field,
    job_id: job.id,
  });
}

/** Someone decided that these must not run, and a caller that polls by repeating its key must not overrule them. */
const FINAL_ERRORS = ["cancelled", "approval_denied", "approval_expired", "account_denied"];

/** Whether the job sent nothing, for a reason that may since have gone away. */
export function mayBeTriedAgain(job: JobRow): boolean {
  return job.finished_at !== null && job.outcome === "not_sent" && !FINAL_ERRORS.includes(job.error_type ?? "");
}

/** Whether a repeat makes a new job, where it would otherwise join this one. */
export function isSpent(job: JobRow, { repeat }: Call): boolean {
  const settled = settledAt(job);
  // A tool call has one result in its transcript. An agent tries again under a new id.
  if (settled === undefined || repeat?.by === "tool_call") return false;
  if (repeat?.by === "input" && Date.now() - settled >= repeat.withinMs) return true;
  return mayBeTriedAgain(job);
}
