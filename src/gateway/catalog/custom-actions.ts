import type { JsonObject } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import { SECRET_PREFIX } from "../../sdk/delivery.ts";
import type * as wire from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { recordEvent } from "../access/events.ts";
import { checkIsPerson } from "../access/principals.ts";
import { ADMIN } from "../access/rights.ts";
import { actionNameOf, FIXED_ACTIONS, toolsOf } from "../accounts/choice.ts";
import { type ApiError, alreadyExists, badField, conflict, forbidden, notFound } from "../errors.ts";
import { BUILT_INS } from "../executors/built-in.ts";
import { newId, newSecret } from "../ids.ts";
import { endUnstarted } from "../jobs/transitions.ts";
import { checkApprovalRule } from "../review/approval.ts";
import type { Services } from "../services.ts";
import { one } from "../store/database.ts";
import { fromJson, toJson } from "../store/rows.ts";
import { assignments, type Columns, NOW, row, type Sql, sql } from "../store/sql.ts";
import { findCustomAction } from "./catalog.ts";
import {
  type AccountRow,
  type ActionRow,
  ownershipOf,
  presentAction,
  privateTo,
  visibleActions,
} from "./definition.ts";
import { checkEndpoint } from "./endpoints.ts";
import { checkMayBePublic, inboxColumns, schemaIn } from "./inbox-options.ts";
import { checkSchema } from "./schemas.ts";

function definitionColumns(
  { policy, schemaTime }: Services,
  caller: Caller,
  kind: ActionRow["kind"],
  input: wire.UpdateAction,
): Columns {
  const { title, description, endpoint_url, invocation_format, input_schema, output_schema, annotations, tags } = input;
  if (kind !== "http" && endpoint_url !== undefined)
    throw badField("endpoint_url", `is only for HTTP actions, and this one is of kind ${kind}.`);
  if (kind !== "http" && invocation_format === "signed_context_v1")
    throw badField("invocation_format", "signed_context_v1 is only for HTTP actions.");
  if (endpoint_url !== undefined) checkEndpoint("endpoint_url", endpoint_url, policy);
  schemaTime.spend(caller, () => {
    checkSchema("input_schema", input_schema);
    checkSchema("output_schema", output_schema);
    checkSchema("approval.when", input.approval?.when);
  });
  const json = {
    input_schema: toJson(input_schema),
    output_schema: toJson(output_schema),
    annotations: toJson(annotations),
    tags: toJson(tags),
    approval: toJson(input.approval),
  };
  return { title, description, endpoint_url, invocation_format, ...json, updated_at: NOW };
}

/** Callers of a platform action trust its name, so only an admin may put something else behind it. */
async function checkMayUseName({ database }: Services, caller: Caller, name: string): Promise<void> {
  const shared = sql`select 1 from accounts where org_id = ${caller.orgId} and prefix = ${name.split(".")[0]} and owner_kind <> 'person'`;
  const shadows =
    BUILT_INS.has(name) ||
    FIXED_ACTIONS.some((fixed) => fixed.name === name) ||
    (name.includes(".") && (await one(database, shared)));
  if (shadows) caller.rights.require(ADMIN);
}

/** The same holds for the tools of another person's account, once they can see the action. */
async function checkMayShare({ database }: Services, caller: Caller, name: string): Promise<void> {
  const accounts = await database.query<AccountRow>(
    sql`select * from accounts where org_id = ${caller.orgId} and prefix = ${name.split(".")[0]} and owner_id <> ${caller.id}`,
  );
  if (accounts.some((account) => toolsOf(account).some((tool) => actionNameOf(account.prefix, tool) === name)))
    caller.rights.require(ADMIN);
}

async function checkMayChange(services: Services, caller: Caller, action: ActionRow): Promise<ActionRow> {
  await checkMayUseName(services, caller, action.name);
  if (action.approval || action.is_public || action.notify) caller.rights.require(ADMIN);
  if (action.owner_id === null || action.owner_id === caller.id || caller.rights.has(ADMIN)) return action;
  throw forbidden(`${action.name} belongs to another person. Only they or an admin can change it.`);
}

async function changeable(services: Services, caller: Caller, name: string): Promise<ActionRow> {
  const action = await findCustomAction(services.database, caller, name);
  if (!action) throw notFound("custom action", name);
  return checkMayChange(services, caller, action);
}

/** The owner and visibility that a request leads to, from those that it starts with. */
async function nextOwnership(
  { database }: Services,
  caller: Caller,
  from: Pick<ActionRow, "owner_id" | "visibility">,
  { owner, visibility }: wire.ChangeOwnership,
): Promise<Pick<ActionRow, "owner_id" | "visibility">> {
  if (owner?.kind === "team" && owner.id) throw badField("owner.id", "must be null for the team.");
  const ownerId = owner ? (owner.kind === "team" ? null : (owner.id ?? caller.id)) : from.owner_id;
  if (ownerId === null && visibility === "private")
    throw badField("visibility", "cannot be private for the team's action. Give it a person as owner.");
  if (ownerId !== null && ownerId !== from.owner_id) await checkIsPerson(database, caller.orgId, ownerId, "owner.id");
  return { owner_id: ownerId, visibility: visibility ?? (ownerId === null ? "organization" : from.visibility) };
}

export async function createAction(
  services: Services,
  caller: Caller,
  input: wire.CreateAction,
): Promise<wire.CreatedAction> {
  const { name, endpoint_kind: kind = "http" } = input;
  await checkMayUseName(services, caller, name);
  if (kind === "http" && input.endpoint_url === undefined)
    throw badField(
      "endpoint_url",
      'is required for an HTTP action. For a worker action, set endpoint_kind to "worker".',
    );
  const isPersonal = caller.kind === "human" && (!(caller.forTeam || input.public) || input.visibility === "private");
  const ownership = await nextOwnership(
    services,
    caller,
    { owner_id: isPersonal ? caller.id : null, visibility: "private" },
    input,
  );
  if (ownership.owner_id !== null && ownership.owner_id !== caller.id) caller.rights.require(ADMIN);
  if (ownership.visibility !== "private") await checkMayShare(services, caller, name);
  if (input.public) checkMayBePublic("public", { ...ownership, approval: toJson(input.approval) ?? null });

  const id = newId("act");
  const secret = kind === "http" ? newSecret(SECRET_PREFIX) : undefined;
  const values = row({
    ...{ id, org_id: caller.orgId, name, kind, created_at: NOW, ...ownership },
    ...definitionColumns(services, caller, kind, { invocation_format: "legacy", ...input }),
    ...(await inboxColumns(services.database, caller, { kind, input_fields: null }, input)),
    ...(secret && { sealed_secret: services.vault.seal(secret, id), secret_version: 1 }),
  });
  if (input.approval)
    await checkApprovalRule(services.database, caller.orgId, input.approval, schemaIn(input) ?? undefined);
  const created = await one<ActionRow>(
    services.database,
    sql`insert into actions ${values} on conflict do nothing returning *`,
  );
  if (!created) throw alreadyExists("action", name);
  return { ...presentAction(created, caller), signing_secret: secret };
}

/** The row that `changeable` checked, and not one that has since come to need an admin, or changed its audience. */
function asChecked({ id, approval, notify, is_public, visibility }: ActionRow): Sql {
  return sql`id = ${id} and coalesce(approval, '') = ${approval ?? ""} and coalesce(notify, '') = ${notify ?? ""}
    and is_public = ${is_public} and visibility = ${visibility}`;
}

function changedMeanwhile({ name }: ActionRow): ApiError {
  return conflict(`${name} was changed or deleted just now. Read it, and try again.`);
}

function auditDetails({ name, approval, visibility }: ActionRow): JsonObject {
  return { name: visibility === "private" ? undefined : name, approval: fromJson(approval) ?? null };
}

function update({ database }: Services, caller: Caller, action: ActionRow, columns: Columns): Promise<ActionRow> {
  return database.transaction(async (transaction) => {
    const updated = await one<ActionRow>(
      transaction,
      sql`update actions set ${assignments(columns)} where ${asChecked(action)} returning *`,
    );
    if (!updated) throw changedMeanwhile(action);
    if (action.approval || updated.approval) {
      const changed = Object.keys(columns).filter(
        (name) => columns[name] !== undefined && !["updated_at", "sealed_secret"].includes(name),
      );
      await recordEvent(transaction, caller, "action.changed", action.id, {
        ...auditDetails(updated),
        changed,
        previous_approval: fromJson(action.approval) ?? null,
      });
    }
    return updated;
  });
}

export async function updateAction(
  services: Services,
  caller: Caller,
  name: string,
  input: wire.UpdateAction,
): Promise<wire.Action> {
  const action = await changeable(services, caller, name);
  const columns = {
    ...definitionColumns(services, caller, action.kind, input),
    ...(await inboxColumns(services.database, caller, action, input)),
  };
  const { approval = fromJson<wire.Approval>(action.approval) } = input;
  if (input.public ?? action.is_public)
    checkMayBePublic(input.public ? "public" : "approval", { ...action, approval: toJson(approval) ?? null });
  const newSchema = schemaIn(input);
  const schema = newSchema === undefined ? fromJson<JsonObject>(action.input_schema) : newSchema;
  if (approval && (input.approval || newSchema !== undefined))
    await checkApprovalRule(services.database, caller.orgId, approval, schema ?? undefined);
  return presentAction(await update(services, caller, action, columns), caller);
}

export async function deleteAction(services: Services, caller: Caller, name: string): Promise<void> {
  const action = await changeable(services, caller, name);
  const { id } = action;
  await services.database.transaction(async (transaction) => {
    if (!(await one(transaction, sql`delete from actions where ${asChecked(action)} returning id`)))
      throw changedMeanwhile(action);
    if (action.approval) await recordEvent(transaction, caller, "action.deleted", id, auditDetails(action));
    await endUnstarted(
      transaction,
      sql`action_id = ${id}`,
      "action_deleted",
      "The action was deleted before this job could run.",
    );
  });
}

/** New deliveries use the new secret at once. */
export async function rotateSecret(services: Services, caller: Caller, name: string): Promise<wire.RotatedSecret> {
  const action = await changeable(services, caller, name);
  if (action.kind !== "http")
    throw badField("action_name", `${mention(name)} is of kind ${action.kind}, which has no signing secret.`);
  const secret = newSecret(SECRET_PREFIX);
  const columns = {
    sealed_secret: services.vault.seal(secret, action.id),
    secret_version: sql`secret_version + 1`,
    updated_at: NOW,
  };
  return {
    secret_version: Number((await update(services, caller, action, columns)).secret_version),
    signing_secret: secret,
  };
}

export async function changeOwnership(
  services: Services,
  caller: Caller,
  id: string,
  input: wire.ChangeOwnership,
): Promise<wire.Ownership> {
  const action = await one<ActionRow>(
    services.database,
    sql`select * from actions where id = ${id} and ${visibleActions(caller)}`,
  );
  if (!action) throw notFound("action with the id", id);
  await checkMayChange(services, caller, action);
  const next = await nextOwnership(services, caller, action, input);
  if (action.is_public) checkMayBePublic("visibility", { ...action, ...next });
  // Otherwise any builder could take the team's action away from everyone.
  if (action.owner_id === null && next.owner_id !== null) caller.rights.require(ADMIN);
  const reachesOthers =
    action.visibility === "private" && (next.visibility !== "private" || next.owner_id !== action.owner_id);
  if (reachesOthers) await checkMayShare(services, caller, action.name);
  if ((reachesOthers || (action.owner_id !== null && next.owner_id === null)) && !input.confirm_audience_expansion) {
    throw badField("confirm_audience_expansion", "must be true, because this lets others see or change the action.");
  }
  const updated = await update(services, caller, action, { ...next, updated_at: NOW });
  // Its past calls become private with it. Sharing it again does not reveal them.
  if (privateTo(updated)) {
    const hide = sql`set private_to = ${updated.owner_id} where org_id = ${caller.orgId} and private_to is null`;
    const requests = sql`select id from inbox_requests where action_id = ${id}`;
    await services.database.query(sql`update inbox_requests ${hide} and action_id = ${id}`);
    await services.database.query(
      sql`update jobs ${hide} and (action_id = ${id} or (origin = 'inbox_email' and correlation_id in (${requests})))`,
    );
  }
  return ownershipOf(updated, caller);
}
