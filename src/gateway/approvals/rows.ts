import { isObject } from "../../core/json.ts";
import type { Interaction } from "../../sdk/wire/interactions.ts";
import type { Caller } from "../access/callers.ts";
import { sha256 } from "../base/ids.ts";
import type { Settings } from "../base/settings.ts";
import { redactUrl } from "../catalog/redaction.ts";
import { exactlyOne, type Queries } from "../store/database.ts";
import { oneBatchOf } from "../store/pruning.ts";
import { fromJson, isoTime, isoTimesOf, type Timestamps } from "../store/rows.ts";
import { NOW, row, type Sql, sql } from "../store/sql.ts";

/** The part of an interaction that never changes. */
export type Question = Pick<
  Interaction,
  | "kind"
  | "title"
  | "description"
  | "target_user_ids"
  | "spec"
  | "resolution_policy"
  | "requirements"
  | "context"
  | "tags"
>;

export interface InteractionRow extends Timestamps, Pick<Interaction, "id" | "status" | "created_by"> {
  readonly question: string;
  readonly job_id: string | null;
  readonly session_id: string | null;
  readonly responses: string;
  readonly outcome: string | null;
  readonly cancel_reason: string | null;
  readonly expires_at: number;
}

/** An approver is shown where a held call goes, but no credential in that address. */
function questionIn(found: InteractionRow): Question {
  const question: Question = JSON.parse(found.question);
  const action = question.context?.action;
  if (!found.job_id || !isObject(action) || typeof action.endpoint_url !== "string") return question;
  const shown = { ...action, endpoint_url: redactUrl(action.endpoint_url) };
  return { ...question, context: { ...question.context, action: shown } };
}

export function presentInteraction(found: InteractionRow): Interaction {
  const responses: Interaction["responses"] = JSON.parse(found.responses);
  const last = found.status === "completed" ? responses.at(-1) : undefined;
  return {
    id: found.id,
    status: found.status,
    ...questionIn(found),
    job_id: found.job_id ?? undefined,
    session_id: found.session_id ?? undefined,
    created_by: found.created_by,
    owner: { kind: "team", id: null },
    visibility: "private",
    posture: "shared_with_group",
    responses,
    outcome: fromJson(found.outcome),
    ...(last && {
      responder: { user_id: last.responder_user_id },
      resolved_by: last.responder_user_id,
      resolving_response_id: last.id,
      completed_at: last.responded_at,
    }),
    cancel_reason: found.cancel_reason ?? undefined,
    expires_at: isoTime(found.expires_at),
    ...isoTimesOf(found),
  };
}

interface NewInteraction {
  readonly id: string;
  readonly question: Question;
  readonly expiresAt: number;
  readonly jobId?: string;
  readonly sessionId?: string;
}

export async function insertInteraction(
  queries: Queries,
  caller: Caller,
  { id, question, expiresAt, jobId, sessionId }: NewInteraction,
): Promise<Interaction> {
  const values = row({
    id,
    org_id: caller.orgId,
    kind: question.kind,
    status: "pending",
    question: JSON.stringify(question),
    responses: "[]",
    // The spaces round each id let a query look for one whole id.
    targets: ` ${question.target_user_ids.join(" ")} `,
    requirements_hash: question.requirements && sha256(JSON.stringify(question.requirements)),
    created_by: caller.id,
    driver_id: caller.driver?.id,
    job_id: jobId,
    session_id: sessionId,
    expires_at: expiresAt,
    created_at: NOW,
    updated_at: NOW,
  });
  return presentInteraction(await exactlyOne(queries, sql`insert into interactions ${values} returning *`));
}

export async function deleteInteractionsOfJob(queries: Queries, orgId: string, jobId: string): Promise<void> {
  await queries.query(sql`delete from interactions where org_id = ${orgId} and job_id = ${jobId}`);
}

export function interactionPruning({ auditRetentionMs }: Settings): Sql {
  const isOld = sql`status <> 'pending' and updated_at < now_ms() - ${auditRetentionMs}`;
  return sql`delete from interactions where ${oneBatchOf("interactions", isOld)}`;
}
