import type { Requirement } from "../../sdk/wire/interactions.ts";
import { keyHolderOf } from "../access/callers.ts";
import { NO_KEY } from "../access/system-caller.ts";
import { ApiError, forbidden } from "../base/errors.ts";
import { newId, sha256 } from "../base/ids.ts";
import type { Definition } from "../catalog/action-kind.ts";
import { accountOf, notReadyError } from "../catalog/action-kind.ts";
import type { ActionRow } from "../catalog/custom-action.ts";
import { type PolicyRow, readPoliciesCovering } from "../catalog/policies.ts";
import { presentApproval } from "../catalog/stored-notify.ts";
import type { Call } from "../jobs/call.ts";
import type { Gate, Hold } from "../jobs/gate.ts";
import type { JobRow } from "../jobs/job.ts";
import { queueNotices } from "../notices/queue.ts";
import type { Queries } from "../store/database.ts";
import { activeApprovers, activePeople, noApproverLeft, type People } from "./approvers.ts";
import type { Question } from "./rows.ts";
import { insertInteraction } from "./rows.ts";
import { appliesTo, type Rule, rulesOf } from "./rule.ts";

const DEFAULT_WAIT_SECONDS = 86_400;

/** A sealed address is left out, since it changes with the secret key. */
function ruleText(approval: string | null): string | null {
  return approval && JSON.stringify(presentApproval(approval));
}

/**
 * Covers all that an approver is shown or relies on, so rotating the secret or changing tags does not alter it.
 * Held jobs store this hash, so the order of the fields never changes.
 */
function hashOfAction(action: ActionRow): string {
  const { id, title, description, endpoint_url, invocation_format, input_schema, annotations } = action;
  const approval = ruleText(action.approval);
  return sha256(
    JSON.stringify([id, title, description, endpoint_url, invocation_format, input_schema, annotations, approval]),
  );
}

/** Covers the action, where its calls go, and the policies that hold them. */
function hashOf(definition: Definition, policies: readonly PolicyRow[]): string {
  const action =
    definition.source === "custom"
      ? hashOfAction(definition.row)
      : sha256(JSON.stringify([definition.name, definition.account?.id, definition.destination]));
  if (policies.length === 0) return action;
  return sha256(JSON.stringify([action, policies.map(({ id, approval }) => [id, ruleText(approval)])]));
}

/** No policy holds a call that no key made, which is a visitor's request or one of the gateway's own notices. */
async function policiesFor(
  queries: Queries,
  orgId: string,
  keyId: string | null,
  definition: Definition,
): Promise<PolicyRow[]> {
  return keyId === NO_KEY ? [] : readPoliciesCovering(queries, orgId, definition);
}

function requirementOf({ approval, policy }: Rule, { caller, actionName }: Call, people: People): Requirement {
  const active = activeApprovers(approval, people);
  if (active.length === 0) throw notReadyError(noApproverLeft(actionName));
  const others = active.filter((id) => id !== caller.id && id !== caller.driver?.id);
  if (others.length === 0)
    throw forbidden(`${actionName} needs another person's approval, and you are its only approver.`);
  return {
    policy,
    approver_ids: approval.approver_ids,
    approver_roles: approval.approver_roles,
    target_user_ids: others,
  };
}

function questionAbout({ caller, input }: Call, definition: Definition, requirements: Requirement[]): Question {
  return {
    kind: "request_approval",
    title: `Run ${definition.name}?`,
    target_user_ids: [...new Set(requirements.flatMap(({ target_user_ids }) => target_user_ids))],
    spec: { mode: "confirm" },
    resolution_policy: { type: "any_of" },
    requirements,
    context: {
      action: {
        name: definition.name,
        title: definition.title ?? null,
        description: definition.description ?? null,
        endpoint_kind: definition.row?.kind ?? "builtin",
        endpoint_url: definition.row?.endpoint_url ?? null,
        account_id: accountOf(definition)?.id,
      },
      input,
      caller: { principal_id: caller.id, kind: caller.kind, driven_by: caller.driver?.id },
    },
  };
}

/** Holds the calls that an action's rule or a policy applies to, and lets one start only as it was approved. */
export const approvalGate: Gate = {
  async hold({ database, schemaBudget }, call, definition, inputJson): Promise<Hold | undefined> {
    const { caller } = call;
    const policies = await policiesFor(database, caller.orgId, caller.keyId, definition);
    const rules = rulesOf(definition, policies).filter((rule) =>
      schemaBudget.spend(keyHolderOf(caller), () => appliesTo(rule, definition, inputJson)),
    );
    if (rules.length === 0) return undefined;
    const people = await activePeople(database, caller.orgId);
    const question = questionAbout(
      call,
      definition,
      rules.map((rule) => requirementOf(rule, call, people)),
    );
    const id = newId("int");
    const waits = rules.map(({ approval }) => approval.expires_in_seconds ?? DEFAULT_WAIT_SECONDS);
    return {
      interactionId: id,
      definitionHash: hashOf(definition, policies),
      expiresInMs: Math.min(...waits) * 1000,
      async storeInteraction(transaction, job): Promise<void> {
        const sessionId = call.turn?.sessionId;
        await insertInteraction(transaction, caller, {
          id,
          question,
          jobId: job.id,
          sessionId,
          expiresAt: job.due_at ?? 0,
        });
        // A notice may reach more people than the approvers, so it does not name what is private.
        const actionName = job.private_to ? undefined : definition.name;
        const recipients = rules.flatMap(({ approval }) => approval.notify ?? []);
        await queueNotices(transaction, caller.orgId, recipients, { type: "approval.requested", id, actionName });
      },
    };
  },

  async checkBeforeStart(queries, job, definition): Promise<void> {
    if (isAsApproved(job, definition, await policiesFor(queries, job.org_id, job.key_id, definition))) return;
    throw new ApiError(
      409,
      "definition_changed",
      "The action was changed while this call waited, or its account or a policy was, so it needs a new approval.",
    );
  },
};

/**
 * Whether the job has the approval that its action now needs. A held job has it if nothing that it relies on has
 * changed since. Any other job has it only if it still needs none.
 */
function isAsApproved(job: JobRow, definition: Definition, policies: readonly PolicyRow[]): boolean {
  if (job.definition_hash) return hashOf(definition, policies) === job.definition_hash;
  return !rulesOf(definition, policies).some((rule) => appliesTo(rule, definition, job.input));
}
