import type { JsonObject } from "../../core/json.ts";
import { canonicalJson } from "../../core/json.ts";
import type { Caller } from "../access/callers.ts";
import { sha256 } from "../base/ids.ts";
import type { Trace } from "../base/trace.ts";
import type { Queries } from "../store/database.ts";
import type { JobRow } from "./job.ts";

/**
 * How to tell that a call repeats an earlier one. A repeat joins the earlier job: it gets that result, and runs
 * nothing.
 */
export type Deduplication =
  /** By the caller's own idempotency key. */
  | { readonly by: "key"; readonly key: string }
  /** By the id that the agent gave the call within its turn. */
  | { readonly by: "tool_call" }
  /** By the same input soon after, as when a visitor posts a form twice. */
  | { readonly by: "input"; readonly withinMs: number }
  /** By the same input, until the caller has been given the result. `keyless-repeats.ts` has the rule. */
  | { readonly by: "input_until_answered" };

/** A request to run an action. If it passes the checks, it becomes a job or joins an earlier one. */
export interface Call {
  readonly caller: Caller;
  readonly actionName: string;
  readonly input: JsonObject;
  /** How the call came in. It is stored, and the API shows it as an invocation's `source`. */
  readonly origin: "direct_action_invoke" | "agent_tool_call" | "public_request" | "inbox_email" | "approval_email";
  readonly deduplication?: Deduplication;
  /** Set for a call over MCP. Its job stays marked `result_owed` until the caller has been given the final result. */
  readonly owesResult?: boolean;
  /** Stands for the client, where all callers share one identity. */
  readonly sender?: string;
  readonly trace?: Trace;
  /** Default: the id of the request in `trace`. */
  readonly correlationId?: string;
  /** Hides the job from all but this person, since its input comes from their private action. */
  readonly privateTo?: string;
  /** The connected account to use, for an action that runs through one. */
  readonly accountId?: string;
  readonly turn?: { readonly sessionId: string; readonly turnId: string; readonly toolCallId: string };
  /** Runs in the transaction that stores the job, and is undone if the call turns out to be a repeat. */
  readonly beforeInsert?: (transaction: Queries) => Promise<void>;
}

export function byKey(key: string | undefined): Deduplication | undefined {
  return key === undefined ? undefined : { by: "key", key };
}

/**
 * The call's value in the `idempotency_key` column. Its prefix keeps a caller's own keys apart from those that we derive.
 * These strings are stored, so their form never changes.
 */
export function storedKey({ caller, deduplication, turn, input }: Call): string | null {
  // People who drive one agent share its id, but not their accounts or results.
  const driver = caller.driver ? `${caller.driver.id} ` : "";
  switch (deduplication?.by) {
    case undefined:
      return null;
    case "key":
      return `${driver}key ${deduplication.key}`;
    case "input":
    case "input_until_answered":
      return `${driver}input ${sha256(canonicalJson(input))}`;
    case "tool_call":
      return `call ${turn?.turnId} ${turn?.toolCallId}`;
  }
}

/** Narrows the search for a job with this input. It is stored, so its form never changes. */
export function inputHash({ input }: Call): string {
  return sha256(canonicalJson(input)).slice(0, 16);
}

/** Whether a job was made for the same action and input. The order of keys does not matter. */
export function isSameCall(job: JobRow, call: Call): boolean {
  return job.action_name === call.actionName && canonicalJson(JSON.parse(job.input)) === canonicalJson(call.input);
}
