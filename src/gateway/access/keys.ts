import type * as wire from "../../sdk/wire/access.ts";
import type { Paginated } from "../../sdk/wire/common.ts";
import { ApiError, alreadyExists, badField, notFound } from "../base/errors.ts";
import { newId, newSecret, sha256 } from "../base/ids.ts";
import { type Database, one, type Queries } from "../store/database.ts";
import { type PageQuery, readPage } from "../store/pages.ts";
import { oneBatchOf } from "../store/pruning.ts";
import { fromJson, isoTime, isoTimesOf, type Timestamps, toJson } from "../store/rows.ts";
import { matching, NOW, row, type Sql, sql } from "../store/sql.ts";
import { insertAssignment, rightsOf } from "./assignments.ts";
import { recordAuditEvent } from "./audit-events.ts";
import type { Caller } from "./callers.ts";
import { getPrincipal, insertPrincipal, markPrincipalDeleted, requireMayActFor } from "./principals.ts";
import { ADMIN, type Rights } from "./rights.ts";
import { getRole } from "./roles.ts";

interface KeyRow extends Timestamps, Pick<wire.ApiKey, "id" | "name" | "key_prefix" | "principal_id"> {
  scope_role_id: string | null;
  org_role: string | null;
  action_names: string | null;
  expires_at: number | null;
  last_used_at: number | null;
  tags: string | null;
  purpose: NonNullable<wire.ApiKey["purpose"]> | null;
}

function present(key: KeyRow): wire.ApiKey {
  return {
    id: key.id,
    name: key.name,
    key_prefix: key.key_prefix,
    principal_id: key.principal_id,
    scope_role_id: key.scope_role_id ?? undefined,
    org_role: key.org_role ?? undefined,
    action_names: fromJson(key.action_names),
    expires_at: isoTime(key.expires_at),
    last_used_at: isoTime(key.last_used_at),
    tags: fromJson(key.tags),
    purpose: key.purpose ?? undefined,
    ...isoTimesOf(key),
  };
}

interface KeyOptions extends Pick<wire.ApiKey, "purpose">, Pick<Caller, "client"> {
  readonly key?: string;
  readonly forTeam?: boolean;
}

/** Only a hash is stored. Keys are long and random, so a fast hash is enough. */
export async function insertKey(
  queries: Queries,
  orgId: string,
  input: wire.CreateKey & { principal_id: string },
  { key = newSecret("mbx_"), forTeam = false, purpose, client }: KeyOptions = {},
): Promise<wire.CreatedKey> {
  const values = row({
    id: newId("key"),
    org_id: orgId,
    name: input.name,
    principal_id: input.principal_id,
    scope_role_id: input.scope_role_id,
    org_role: input.role,
    for_team: Number(forTeam),
    purpose,
    client_id: client?.id,
    client_name: client?.name,
    hash: sha256(key),
    key_prefix: key.slice(0, Math.min(8, key.length / 3)),
    action_names: toJson(input.action_names),
    tags: toJson(input.tags),
    expires_at: input.expires_at && Date.parse(input.expires_at),
    created_at: NOW,
    updated_at: NOW,
  });
  const created = await one<KeyRow>(queries, sql`insert into api_keys ${values} on conflict do nothing returning *`);
  if (!created) throw alreadyExists("key", input.name);
  return { ...present(created), key };
}

async function rightsOfKey(
  queries: Queries,
  orgId: string,
  key: Pick<wire.ApiKey, "principal_id" | "scope_role_id" | "action_names">,
): Promise<Rights> {
  const cap = key.scope_role_id ? (await getRole(queries, orgId, { id: key.scope_role_id })).permissions : undefined;
  return (await rightsOf(queries, key.principal_id)).cappedBy(cap).limitedTo(key.action_names);
}

/** A key with no principal gets one of its own, so that rights, idempotency keys and audit work as for any other. */
async function withOwnPrincipal(
  transaction: Queries,
  caller: Caller,
  input: wire.CreateKey,
): Promise<wire.CreateKey & { principal_id: string }> {
  const { name, role = "Admin" } = input;
  const found = await getRole(transaction, caller.orgId, { name: role });
  // An organization may have had a role of this name before the system did, with any permissions.
  if (!found.system_defined)
    throw badField("role", "names a role of your own. Give that to a principal, and make the key for the principal.");
  const id = await insertPrincipal(transaction, caller.orgId, "system", { name });
  await insertAssignment(transaction, caller.orgId, id, found, caller.id);
  return { ...input, role, principal_id: id };
}

/**
 * Checks the principal that a new key is for. If the key would act for a person other than the caller, this returns
 * their id.
 */
async function checkHolder(
  transaction: Queries,
  caller: Caller,
  id: string,
  input: wire.CreateKey,
): Promise<string | undefined> {
  if (input.role)
    throw badField("role", "cannot be given with principal_id. Use scope_role_id to cap a principal's key.");
  const holder = await getPrincipal(transaction, caller.orgId, id);
  if (holder.kind === "system")
    throw badField("principal_id", "belongs to another key. Leave it out, and give a role.");
  const personId = holder.kind === "human" ? holder.id : holder.owner_id;
  requireMayActFor(caller, personId);
  if (holder.kind !== "agent" && holder.role_ids.length === 0 && !input.allow_unassigned_principal) {
    const message =
      "principal_id names a principal with no role, so the key could do nothing. Assign one, or set allow_unassigned_principal.";
    throw new ApiError(400, "principal_has_no_roles", message, { field: "principal_id" });
  }
  return personId === caller.id ? undefined : personId;
}

export function createKey(database: Database, caller: Caller, input: wire.CreateKey): Promise<wire.CreatedKey> {
  const { principal_id: holderId, expires_at: expiresAt } = input;
  if (holderId !== caller.id || caller.kind !== "human") caller.rights.require(ADMIN);
  if (expiresAt && Date.parse(expiresAt) <= Date.now()) throw badField("expires_at", "is in the past.");
  return database.transaction(async (transaction) => {
    const personId = holderId && (await checkHolder(transaction, caller, holderId, input));
    const key = holderId ? { ...input, principal_id: holderId } : await withOwnPrincipal(transaction, caller, input);
    caller.rights.requireAll((await rightsOfKey(transaction, caller.orgId, key)).permissions);
    const created = await insertKey(transaction, caller.orgId, key);
    if (personId)
      await recordAuditEvent(transaction, caller, "key.created_for_person", created.id, {
        name: created.name,
        person_id: personId,
      });
    return created;
  });
}

/** An admin sees every key, and others their own. */
function visibleTo(caller: Caller, id?: string): Sql {
  return matching({ org_id: caller.orgId, id, principal_id: caller.rights.has(ADMIN) ? undefined : caller.id });
}

export function listKeys(database: Database, caller: Caller, page: PageQuery): Promise<Paginated<wire.ApiKey>> {
  return readPage(database.lists, "api_keys", visibleTo(caller), page, present);
}

export async function getKey(queries: Queries, caller: Caller, id: string): Promise<wire.ApiKey> {
  const found = await one<KeyRow>(queries, sql`select * from api_keys where ${visibleTo(caller, id)}`);
  if (!found) throw notFound("key", id);
  return present(found);
}

export function revokeKey(database: Database, caller: Caller, id: string): Promise<void> {
  return database.transaction(async (transaction) => {
    const key = await getKey(transaction, caller, id);
    caller.rights.requireAll((await rightsOfKey(transaction, caller.orgId, key)).permissions);
    await transaction.query(sql`delete from api_keys where id = ${id}`);
    if (key.org_role) await markPrincipalDeleted(transaction, key.principal_id);
  });
}

/** The keys that the gateway made for itself go when they expire. Those that people made stay until they are revoked. */
export const EXPIRED_KEY_PRUNING = sql`delete from api_keys where ${oneBatchOf("api_keys", sql`purpose is not null and expires_at < now_ms()`)}`;
