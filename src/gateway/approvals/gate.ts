import type { Approval } from "../../sdk/wire/actions.ts";
import { keyHolderOf } from "../access/callers.ts";
import { ApiError, forbidden } from "../base/errors.ts";
import { newId, sha256 } from "../base/ids.ts";
import { findViolation } from "../base/json-schema.ts";
import type { Definition } from "../catalog/action-kind.ts";
import { notReadyError } from "../catalog/action-kind.ts";
import type { ActionRow } from "../catalog/custom-action.ts";
import type { Call } from "../jobs/call.ts";
import type { Gate, Hold } from "../jobs/gate.ts";
import type { JobRow } from "../jobs/job.ts";
import type { Queries } from "../store/database.ts";
import { activeApprovers, activePeople, approvalRuleOf, noApproverLeft } from "./approvers.ts";
import type { Question } from "./rows.ts";
import { insertInteraction } from "./rows.ts";

const DEFAULT_WAIT_SECONDS = 86_400;

/**
 * Covers all that an approver is shown or relies on, so rotating the secret or changing tags does not alter it.
 * Held jobs store this hash, so the order of the fields never changes.
 */
function hashOf(action: ActionRow): string {
  const { id, title, description, endpoint_url, invocation_format, input_schema, annotations, approval } = action;
  return sha256(
    JSON.stringify([id, title, description, endpoint_url, invocation_format, input_schema, annotations, approval]),
  );
}

/**
 * Whether this input needs approval: it does if it fits the rule's `when` schema, or if that check runs out of time.
 */
function appliesTo(rule: Approval, inputJson: string): boolean {
  if (!rule.when) return true;
  const violation = findViolation(JSON.stringify(rule.when), JSON.parse(inputJson), inputJson.length);
  return violation === undefined || !violation.isCertain;
}

async function approversFor(queries: Queries, { caller, actionName }: Call, rule: Approval): Promise<string[]> {
  const active = activeApprovers(rule, await activePeople(queries, caller.orgId));
  if (active.length === 0) throw notReadyError(noApproverLeft(actionName));
  const others = active.filter((id) => id !== caller.id && id !== caller.driver?.id);
  if (others.length === 0)
    throw forbidden(`${actionName} needs another person's approval, and you are its only approver.`);
  return others;
}

function questionAbout({ caller, input }: Call, action: ActionRow, approvers: string[]): Question {
  return {
    kind: "request_approval",
    title: `Run ${action.name}?`,
    target_user_ids: approvers,
    spec: { mode: "confirm" },
    resolution_policy: { type: "any_of" },
    context: {
      action: {
        name: action.name,
        title: action.title,
        description: action.description,
        endpoint_kind: action.kind,
        endpoint_url: action.endpoint_url,
      },
      input,
      caller: { principal_id: caller.id, kind: caller.kind, driven_by: caller.driver?.id },
    },
  };
}

/** Holds the calls that an action's rule applies to, and lets one start only as it was approved. */
export const approvalGate: Gate = {
  async hold({ database, schemaBudget }, call, definition, inputJson): Promise<Hold | undefined> {
    const rule = approvalRuleOf(definition);
    const action = definition.row;
    if (!rule || !action) return undefined;
    const needsApproval = schemaBudget.spend(keyHolderOf(call.caller), () => appliesTo(rule, inputJson));
    if (!needsApproval) return undefined;
    const approvers = await approversFor(database, call, rule);
    const question = questionAbout(call, action, approvers);
    const interactionId = newId("int");
    return {
      interactionId,
      definitionHash: hashOf(action),
      expiresInMs: (rule.expires_in_seconds ?? DEFAULT_WAIT_SECONDS) * 1000,
      storeInteraction: (transaction, job) =>
        insertInteraction(transaction, call.caller, {
          id: interactionId,
          question,
          jobId: job.id,
          sessionId: call.turn?.sessionId,
          expiresAt: job.due_at ?? 0,
        }),
    };
  },

  checkBeforeStart(_queries, job, definition): void {
    if (isAsApproved(job, definition)) return;
    throw new ApiError(
      409,
      "definition_changed",
      "The action was changed while this call waited, so it needs a new approval.",
    );
  },
};

/**
 * Whether the job has the approval that its action now needs. A held job has it if the action has not changed since.
 * Any other job has it only if it still needs none.
 */
function isAsApproved(job: JobRow, definition: Definition): boolean {
  if (job.definition_hash) return definition.row !== undefined && hashOf(definition.row) === job.definition_hash;
  const rule = approvalRuleOf(definition);
  return !rule || !appliesTo(rule, job.input);
}
