import type { JsonObject } from "../../core/json.ts";
import type { Approval } from "../../sdk/wire/actions.ts";
import { checkIsPerson } from "../access/principals.ts";
import { ApiError, conflict, forbidden } from "../base/errors.ts";
import { newId, sha256 } from "../base/ids.ts";
import { findViolation } from "../base/json-schema.ts";
import type { ActionRow, Definition } from "../catalog/definition.ts";
import type { Call } from "../jobs/call.ts";
import type { JobRow } from "../jobs/job.ts";
import type { Services } from "../services/services.ts";
import type { Queries } from "../store/database.ts";
import { fromJson } from "../store/rows.ts";
import { activeApprovers, activePeople } from "./approvers.ts";
import { checkCondition } from "./condition.ts";
import { insertInteraction } from "./rows.ts";

const DEFAULT_WAIT_SECONDS = 86_400;

/** A call that must wait for a person. */
export interface Hold {
  readonly interactionId: string;
  readonly definitionHash: string;
  readonly expiresInMs: number;
  ask(transaction: Queries, job: JobRow): Promise<unknown>;
}

export async function checkApprovalRule(
  queries: Queries,
  orgId: string,
  approval: Approval,
  inputSchema: JsonObject | undefined,
): Promise<void> {
  for (const [index, id] of approval.approver_ids.entries())
    await checkIsPerson(queries, orgId, id, `approval.approver_ids.${index}`);
  if (approval.when) checkCondition(approval.when, inputSchema);
}

/** Of all that an approver is shown or relies on. Rotating the secret or changing tags does not alter it. */
function hashOf({
  id,
  title,
  description,
  endpoint_url,
  invocation_format,
  input_schema,
  annotations,
  approval,
}: ActionRow): string {
  return sha256(
    JSON.stringify([id, title, description, endpoint_url, invocation_format, input_schema, annotations, approval]),
  );
}

/** The action's rule, if this input falls under it. If the check cannot finish, the call waits. */
function ruleFor(action: ActionRow | undefined, input: string): Approval | undefined {
  const rule = fromJson<Approval>(action?.approval ?? null);
  const isExempt = rule?.when && findViolation(JSON.stringify(rule.when), JSON.parse(input), input.length)?.isCertain;
  return isExempt ? undefined : rule;
}

export async function holdFor(
  { database, schemaBudget }: Services,
  { caller, input, turn }: Call,
  { custom: action }: Definition,
  inputText: string,
): Promise<Hold | undefined> {
  const rule = schemaBudget.spend(caller, () => ruleFor(action, inputText));
  if (!rule || !action) return undefined;
  const active = activeApprovers(rule, await activePeople(database, caller.orgId));
  if (active.length === 0) {
    throw conflict(
      `${action.name} needs approval, and its approvers are all deleted or disabled. An admin can name others.`,
      {
        readiness: "needs_setup",
      },
    );
  }
  const approvers = active.filter((id) => id !== caller.id && id !== caller.driver?.id);
  if (approvers.length === 0)
    throw forbidden(`${action.name} needs another person's approval, and you are its only approver.`);
  const interactionId = newId("int");
  const shown = {
    name: action.name,
    title: action.title,
    description: action.description,
    endpoint_kind: action.kind,
    endpoint_url: action.endpoint_url,
  };
  return {
    interactionId,
    definitionHash: hashOf(action),
    expiresInMs: (rule.expires_in_seconds ?? DEFAULT_WAIT_SECONDS) * 1000,
    ask: (transaction, job) =>
      insertInteraction(transaction, caller, {
        id: interactionId,
        jobId: job.id,
        sessionId: turn?.sessionId,
        expiresAt: job.due_at ?? 0,
        question: {
          kind: "request_approval",
          title: `Run ${action.name}?`,
          target_user_ids: approvers,
          spec: { mode: "confirm" },
          resolution_policy: { type: "any_of" },
          context: {
            action: shown,
            input,
            caller: { principal_id: caller.id, kind: caller.kind, driven_by: caller.driver?.id },
          },
        },
      }),
  };
}

/** Refuses a job whose action is no longer the one that was approved, or has come to need approval while it waited. */
export function checkApproved(job: JobRow, { custom: action }: Definition): void {
  const holds = job.definition_hash ? action && hashOf(action) === job.definition_hash : !ruleFor(action, job.input);
  if (!holds)
    throw new ApiError(
      409,
      "definition_changed",
      "The action was changed while this call waited, so it needs a new approval.",
    );
}
