import type { JsonObject } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import { SECRET_PREFIX } from "../../sdk/delivery.ts";
import type * as wire from "../../sdk/wire/actions.ts";
import { recordAuditEvent } from "../access/audit-events.ts";
import type { Caller } from "../access/callers.ts";
import { keyHolderOf } from "../access/callers.ts";
import { checkIsPerson } from "../access/principals.ts";
import { ADMIN } from "../access/rights.ts";
import { checkApproval, checkCondition } from "../approvals/rule.ts";
import { type ApiError, alreadyExists, badField, conflict, forbidden, notFound } from "../base/errors.ts";
import { newId, newSecret } from "../base/ids.ts";
import { checkSchema } from "../base/json-schema.ts";
import type { CustomKind } from "../catalog/action-kind.ts";
import type { ActionRow } from "../catalog/custom-action.ts";
import {
  findCustomAction,
  isAdminOnly,
  mayChange,
  presentOwnership,
  privateTo,
  visibleActions,
} from "../catalog/custom-action.ts";
import { readPoliciesCovering } from "../catalog/policies.ts";
import { redactUrl } from "../catalog/redaction.ts";
import { presentApproval } from "../catalog/stored-notify.ts";
import { hideJobsOfAction } from "../jobs/history.ts";
import type { JobServices } from "../jobs/lifecycle.ts";
import type { Queries } from "../store/database.ts";
import { one } from "../store/database.ts";
import { fromJson, toJson } from "../store/rows.ts";
import type { Columns } from "../store/sql.ts";
import { assignments, NOW, row, type Sql, sql } from "../store/sql.ts";

// Creating, changing, sharing and deleting custom actions, and who may do each.

type Ownership = Pick<ActionRow, "owner_id" | "visibility">;

export async function createAction(
  services: JobServices,
  caller: Caller,
  input: wire.CreateAction,
): Promise<wire.CreatedAction> {
  const { database, catalog, vault } = services;
  const { name, endpoint_kind: kindName = "http" } = input;
  const kind = catalog.kinds[kindName];
  await checkMayUseName(services, caller, name);
  const ownership = await applyOwnership(database, caller, defaultOwnership(caller, input), input);
  if (ownership.owner_id !== null && ownership.owner_id !== caller.id) caller.rights.require(ADMIN);
  if (ownership.visibility !== "private") await checkMayShare(services, caller, name);
  if (input.public) checkMayBePublic("public", ownership.visibility, input.approval !== undefined);
  const columns = await checkDefinition(services, caller, kind, { invocation_format: "legacy", ...input });

  const id = newId("act");
  const secret = kind.hasSigningSecret ? newSecret(SECRET_PREFIX) : undefined;
  const values = row({
    id,
    org_id: caller.orgId,
    name,
    kind: kind.name,
    created_at: NOW,
    ...ownership,
    ...columns,
    ...(secret && { sealed_secret: vault.seal(secret, id), secret_version: 1 }),
  });
  const created = await one<ActionRow>(database, sql`insert into actions ${values} on conflict do nothing returning *`);
  if (!created) throw alreadyExists("action", name);
  return {
    ...catalog.present(created, caller),
    signing_secret: secret,
    ...(secret && kind.presentSecret?.(created, secret)),
  };
}

export async function updateAction(
  services: JobServices,
  caller: Caller,
  name: string,
  input: wire.UpdateAction,
): Promise<wire.Action> {
  const { catalog } = services;
  const action = await findChangeable(services, caller, name);
  const columns = await checkDefinition(services, caller, catalog.kinds[action.kind], input, action);
  const approval = input.approval === undefined ? action.approval : input.approval;
  if (input.public ?? action.is_public)
    checkMayBePublic(input.public ? "public" : "approval", action.visibility, approval !== null);
  return catalog.present(await saveChanges(services, caller, action, columns), caller);
}

export async function deleteAction(services: JobServices, caller: Caller, name: string): Promise<void> {
  const action = await findChangeable(services, caller, name);
  await services.jobs.transaction(async (transaction, jobs) => {
    const deleted = await one(transaction, sql`delete from actions where ${isStillAsChecked(action)} returning id`);
    if (!deleted) throw changedMeanwhile(action);
    if (action.approval) await recordAuditEvent(transaction, caller, "action.deleted", action.id, auditDetails(action));
    await jobs.endUnstartedOf(action.id);
  });
}

/** New deliveries use the new secret at once. */
export async function rotateSecret(services: JobServices, caller: Caller, name: string): Promise<wire.RotatedSecret> {
  const action = await findChangeable(services, caller, name);
  const kind = services.catalog.kinds[action.kind];
  if (!kind.hasSigningSecret)
    throw badField("action_name", `${mention(name)} is of kind ${action.kind}, which has no signing secret.`);
  const secret = newSecret(SECRET_PREFIX);
  const updated = await saveChanges(services, caller, action, {
    sealed_secret: services.vault.seal(secret, action.id),
    secret_version: sql`secret_version + 1`,
    updated_at: NOW,
  });
  return {
    secret_version: Number(updated.secret_version),
    signing_secret: secret,
    ...kind.presentSecret?.(updated, secret),
  };
}

export async function changeOwnership(
  services: JobServices,
  caller: Caller,
  id: string,
  input: wire.ChangeOwnership,
): Promise<wire.Ownership> {
  const { database, catalog } = services;
  const action = await one<ActionRow>(
    database,
    sql`select * from actions where id = ${id} and ${visibleActions(caller)}`,
  );
  if (!action) throw notFound("action with the id", id);
  await checkMayChange(services, caller, action);
  const next = await applyOwnership(database, caller, action, input);
  if (action.is_public) checkMayBePublic("visibility", next.visibility, action.approval !== null);
  // Otherwise any builder could take the team's action away from everyone.
  if (action.owner_id === null && next.owner_id !== null) caller.rights.require(ADMIN);

  const staysPrivate = next.visibility === "private" && next.owner_id === action.owner_id;
  const othersWillSee = action.visibility === "private" && !staysPrivate;
  const othersWillChange = action.owner_id !== null && next.owner_id === null;
  if (othersWillSee) await checkMayShare(services, caller, action.name);
  if ((othersWillSee || othersWillChange) && !input.confirm_audience_expansion)
    throw badField("confirm_audience_expansion", "must be true, because this lets others see or change the action.");

  const updated = await saveChanges(services, caller, action, { ...next, updated_at: NOW });
  // Its past jobs become private with it, and sharing it again does not reveal them.
  if (privateTo(updated)) {
    await catalog.kinds[action.kind].onMadePrivate?.(database, updated);
    await hideJobsOfAction(database, updated);
  }
  return presentOwnership(updated, caller);
}

// Checking a definition

/** Checks the fields of a create or an update, and returns the columns to store. One that was not given is undefined. */
async function checkDefinition(
  services: JobServices,
  caller: Caller,
  kind: CustomKind,
  input: wire.UpdateAction,
  existing?: ActionRow,
): Promise<Columns> {
  for (const other of services.catalog.customKinds) {
    if (other !== kind) other.refuseOwnFields?.(input, kind.name);
  }
  const ownColumns = await kind.checkOwnFields?.(services, caller, input, existing);
  services.schemaBudget.spend(keyHolderOf(caller), () => {
    checkSchema("input_schema", input.input_schema);
    checkSchema("output_schema", input.output_schema);
  });
  const columns = {
    title: input.title,
    description: input.description,
    invocation_format: input.invocation_format,
    input_schema: toJson(input.input_schema),
    output_schema: toJson(input.output_schema),
    annotations: toJson(input.annotations),
    tags: toJson(input.tags),
    approval: input.approval && (await checkApproval(services, caller, input.approval, existing?.approval)),
    marked_by_admin: markAfter(caller, input),
    updated_at: NOW,
    ...ownColumns,
  };
  // A rule's condition speaks of the input's fields, so a change to either one checks the pair.
  if (columns.approval !== undefined || columns.input_schema !== undefined) {
    const { approval = existing?.approval, input_schema: schema = existing?.input_schema } = columns;
    const when = fromJson<wire.Approval>(approval ?? null)?.when;
    if (when) checkCondition(when, fromJson(schema ?? null));
  }
  return columns;
}

/** An admin accepts an action's annotations by setting them. Anyone else's change could make them untrue. */
function markAfter(caller: Caller, input: wire.UpdateAction): number | undefined {
  if (!caller.rights.has(ADMIN)) return 0;
  return input.annotations === undefined ? undefined : 1;
}

/**
 * A visitor cannot see a private action, and cannot wait for an approval. `field` is the one that the request changes.
 */
function checkMayBePublic(field: string, visibility: ActionRow["visibility"], needsApproval: boolean): void {
  if (visibility === "private") throw badField(field, "would make the action both public and private. Choose one.");
  if (needsApproval)
    throw badField(field, "would make a public action wait for approval, which a visitor cannot. Choose one.");
}

/** A person's new action is theirs alone, unless their key works for the team or the action is public. */
function defaultOwnership(caller: Caller, input: wire.CreateAction): Ownership {
  const isForTeam = (caller.forTeam || input.public) && input.visibility !== "private";
  return { owner_id: caller.kind === "human" && !isForTeam ? caller.id : null, visibility: "private" };
}

/** The owner and visibility that a request leads to. */
async function applyOwnership(
  queries: Queries,
  caller: Caller,
  current: Ownership,
  { owner, visibility }: wire.ChangeOwnership,
): Promise<Ownership> {
  if (owner?.kind === "team" && owner.id) throw badField("owner.id", "must be null for the team.");
  let ownerId = current.owner_id;
  if (owner) ownerId = owner.kind === "team" ? null : (owner.id ?? caller.id);
  if (ownerId === null) {
    if (visibility === "private")
      throw badField("visibility", "cannot be private for the team's action. Give it a person as owner.");
    return { owner_id: null, visibility: "organization" };
  }
  if (ownerId !== current.owner_id) await checkIsPerson(queries, caller.orgId, ownerId, "owner.id");
  return { owner_id: ownerId, visibility: visibility ?? current.visibility };
}

// Who may change what

/** Callers of a platform action trust its name, so only an admin may put something else behind it. */
async function checkMayUseName({ database, catalog }: JobServices, caller: Caller, name: string): Promise<void> {
  for (const kind of catalog.platformKinds) {
    const shadows = kind.reservedNames.includes(name) || (await kind.isSharedName?.(database, caller, name));
    if (shadows) caller.rights.require(ADMIN);
  }
}

/** Sharing an action could shadow another member's platform action of the same name. That needs an admin too. */
async function checkMayShare({ database, catalog }: JobServices, caller: Caller, name: string): Promise<void> {
  for (const kind of catalog.platformKinds) {
    if (await kind.isOthersName?.(database, caller, name)) caller.rights.require(ADMIN);
  }
}

async function checkMayChange(services: JobServices, caller: Caller, action: ActionRow): Promise<void> {
  await checkMayUseName(services, caller, action.name);
  const policies = await readPoliciesCovering(services.database, caller.orgId, services.catalog.definitionOf(action));
  // No admin can see a private action, so one that a policy holds stays its owner's to change.
  if (isAdminOnly(action) || (policies.length > 0 && !privateTo(action))) caller.rights.require(ADMIN);
  if (!mayChange(caller, action))
    throw forbidden(`${action.name} belongs to another person. Only they or an admin can change it.`);
}

async function findChangeable(services: JobServices, caller: Caller, name: string): Promise<ActionRow> {
  const action = await findCustomAction(services.database, caller, name);
  if (!action) throw notFound("custom action", name);
  await checkMayChange(services, caller, action);
  return action;
}

// Writing

/** Matches the row only if the columns that decided who may change it have not changed since they were checked. */
function isStillAsChecked({ id, approval, notify, is_public, visibility }: ActionRow): Sql {
  return sql`id = ${id} and coalesce(approval, '') = ${approval ?? ""} and coalesce(notify, '') = ${notify ?? ""}
    and is_public = ${is_public} and visibility = ${visibility}`;
}

function changedMeanwhile({ name }: ActionRow): ApiError {
  return conflict(`${name} was changed or deleted just now. Read it, and try again.`);
}

function auditDetails({ name, approval, visibility }: ActionRow): JsonObject {
  return { name: visibility === "private" ? undefined : name, approval: approval && presentApproval(approval) };
}

/** Updates an action, and audits the change if the action needs approval before or after it. */
function saveChanges(
  { database, catalog }: JobServices,
  caller: Caller,
  action: ActionRow,
  columns: Columns,
): Promise<ActionRow> {
  return database.transaction(async (transaction) => {
    const updated = await one<ActionRow>(
      transaction,
      sql`update actions set ${assignments(columns)}, version = version + 1 where ${isStillAsChecked(action)} returning *`,
    );
    if (!updated) throw changedMeanwhile(action);
    await catalog.kinds[action.kind].onChanged?.(transaction, action, updated);
    if (action.approval || updated.approval) {
      const changed = Object.keys(columns).filter(
        (name) => columns[name] !== undefined && !["updated_at", "sealed_secret", "marked_by_admin"].includes(name),
      );
      await recordAuditEvent(transaction, caller, "action.changed", action.id, {
        ...auditDetails(updated),
        changed,
        endpoint_url: privateTo(updated) ? undefined : updated.endpoint_url && redactUrl(updated.endpoint_url),
        previous_approval: action.approval && presentApproval(action.approval),
      });
    }
    return updated;
  });
}
