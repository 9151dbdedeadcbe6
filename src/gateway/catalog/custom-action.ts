import type * as wire from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { ADMIN, BUILD } from "../access/rights.ts";
import type { Queries } from "../store/database.ts";
import { one } from "../store/database.ts";
import type { Timestamps } from "../store/rows.ts";
import { fromJson, isoTimesOf } from "../store/rows.ts";
import { type Sql, sql } from "../store/sql.ts";
import { presentApproval } from "./stored-notify.ts";

/** A custom action as it is stored. */
export interface ActionRow extends Timestamps {
  readonly id: string;
  readonly org_id: string;
  readonly name: string;
  readonly kind: wire.Action["endpoint_kind"];
  readonly title: string | null;
  readonly description: string | null;
  readonly endpoint_url: string | null;
  readonly invocation_format: wire.Action["invocation_format"];
  readonly input_schema: string | null;
  readonly output_schema: string | null;
  readonly annotations: string | null;
  readonly tags: string | null;
  /** Null for the team. */
  readonly owner_id: string | null;
  readonly visibility: wire.Action["visibility"];
  readonly sealed_secret: string | null;
  readonly secret_version: number | null;
  readonly timeout_seconds: number | null;
  readonly standard_webhooks: number;
  readonly approval: string | null;
  readonly input_fields: string | null;
  readonly time_zone: string | null;
  readonly capacity: string | null;
  readonly guest_pages: string | null;
  readonly notify: string | null;
  readonly is_public: number;
  /** 1 if an admin set the annotations, and only admins have changed the action since. */
  readonly marked_by_admin: number;
}

/** A private action is its owner's alone. Not even an admin sees it. */
export function visibleActions(caller: Pick<Caller, "orgId" | "id">): Sql {
  return sql`org_id = ${caller.orgId} and (visibility = 'organization' or owner_id = ${caller.id})`;
}

export function findCustomAction(queries: Queries, caller: Caller, name: string): Promise<ActionRow | undefined> {
  return one(queries, sql`select * from actions where name = ${name} and ${visibleActions(caller)}`);
}

/** The one person who can see the action, if it is private. */
export function privateTo(action: ActionRow): string | null {
  return action.visibility === "private" ? action.owner_id : null;
}

/** Whether only an admin may change the action, because changing it could get round an approval or reach the public. */
export function isAdminOnly(action: ActionRow): boolean {
  return action.approval !== null || action.is_public === 1 || action.notify !== null;
}

export function mayChange(caller: Caller, action: ActionRow): boolean {
  if (!caller.rights.has(BUILD)) return false;
  const isTheirs = action.owner_id === caller.id || (action.owner_id === null && !isAdminOnly(action));
  return isTheirs || caller.rights.has(ADMIN);
}

function postureOf(action: ActionRow, caller: Caller): wire.Ownership["posture"] {
  if (action.owner_id === null) return "team";
  if (action.owner_id !== caller.id) return "someone_else";
  return action.visibility === "private" ? "only_you" : "shared_by_you";
}

export function presentOwnership(action: ActionRow, caller: Caller): wire.Ownership {
  return {
    owner: { kind: action.owner_id ? "person" : "team", id: action.owner_id },
    visibility: action.visibility,
    container: null,
    posture: postureOf(action, caller),
  };
}

/** `ownFields` are those that only the action's kind has. */
export function presentAction(action: ActionRow, caller: Caller, ownFields: Partial<wire.Action>): wire.Action {
  return {
    id: action.id,
    name: action.name,
    title: action.title ?? undefined,
    description: action.description ?? undefined,
    endpoint_kind: action.kind,
    invocation_format: action.invocation_format,
    input_schema: fromJson(action.input_schema),
    output_schema: fromJson(action.output_schema),
    annotations: fromJson(action.annotations),
    tags: fromJson(action.tags),
    approval: action.approval === null ? undefined : presentApproval(action.approval),
    ...ownFields,
    ...presentOwnership(action, caller),
    ...isoTimesOf(action),
  };
}
