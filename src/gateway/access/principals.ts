import type * as wire from "../../sdk/wire/access.ts";
import { badField, notFound } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { type Database, one, type Queries } from "../store/database.ts";
import { fromJson, isoTimesOf, type Timestamps, toJson } from "../store/rows.ts";
import { assignments, type Columns, list, matching, NOW, row, type Sql, sql } from "../store/sql.ts";
import { checkOwnerRemains, insertAssignment, listAssignments, rightsOf } from "./assignments.ts";
import type { Caller } from "./callers.ts";
import { OWNER } from "./rights.ts";
import { getRole } from "./roles.ts";

interface PrincipalRow extends Timestamps, Pick<wire.Principal, "id" | "name" | "kind" | "state"> {
  description: string | null;
  owner_id: string | null;
  metadata: string | null;
  tags: string | null;
}

async function readPrincipals(queries: Queries, orgId: string, where: Sql, id?: string): Promise<wire.Principal[]> {
  const rows = await queries.query<PrincipalRow>(
    sql`select * from principals where ${matching({ org_id: orgId, id }, where)} order by id`,
  );
  const roleIds = new Map<string, string[]>();
  for (const { principal_id, role_id } of await listAssignments(queries, orgId, { principal_id: id })) {
    roleIds.set(principal_id, [...(roleIds.get(principal_id) ?? []), role_id]);
  }
  return rows.map((found) => ({
    id: found.id,
    name: found.name,
    kind: found.kind,
    state: found.state,
    role_ids: roleIds.get(found.id) ?? [],
    description: found.description ?? undefined,
    owner_id: found.owner_id ?? undefined,
    metadata: fromJson(found.metadata),
    tags: fromJson(found.tags),
    ...isoTimesOf(found),
  }));
}

export async function listPrincipals(
  database: Database,
  caller: Caller,
  query: { kind?: string; include_disabled: boolean; limit: number },
): Promise<wire.Principal[]> {
  const where = matching(
    { kind: query.kind },
    query.include_disabled ? sql`state <> 'deleted'` : sql`state = 'active'`,
  );
  return (await readPrincipals(database.lists, caller.orgId, where)).slice(0, query.limit);
}

export async function getPrincipal(queries: Queries, orgId: string, id: string): Promise<wire.Principal> {
  const [found] = await readPrincipals(queries, orgId, sql`state <> 'deleted'`, id);
  if (!found) throw notFound("principal", id);
  return found;
}

export async function principalNames(
  queries: Queries,
  orgId: string,
  ids: readonly string[],
): Promise<Map<string, string>> {
  const rows = await queries.query<Pick<PrincipalRow, "id" | "name">>(
    sql`select id, name from principals where org_id = ${orgId} and id in ${list([...new Set(ids)])}`,
  );
  return new Map(rows.map(({ id, name }) => [id, name]));
}

export async function checkIsPerson(queries: Queries, orgId: string, id: string, field: string): Promise<void> {
  const found = await one(
    queries,
    sql`select 1 from principals where org_id = ${orgId} and id = ${id} and kind = 'human' and state = 'active'`,
  );
  if (!found) throw badField(field, 'must name a person: an active principal of kind "human".');
}

type Details = Pick<wire.UpdatePrincipal, "name" | "description" | "owner_id" | "metadata" | "tags">;

function columnsOf({ name, description, owner_id, metadata, tags }: Details): Columns {
  return { name, description, owner_id, metadata: toJson(metadata), tags: toJson(tags), updated_at: NOW };
}

export async function insertPrincipal(
  queries: Queries,
  orgId: string,
  kind: wire.Principal["kind"],
  details: Details,
): Promise<string> {
  const id = newId({ human: "user", agent: "agent", service: "prn", system: "prn" }[kind]);
  await queries.query(
    sql`insert into principals ${row({ id, org_id: orgId, kind, state: "active", created_at: NOW, ...columnsOf(details) })}`,
  );
  return id;
}

/**
 * Only an owner of the organization may make a key or a service for another person, since either can reach their
 * private actions.
 */
export function requireMayActFor(caller: Caller, personId: string | undefined): void {
  if (personId !== undefined && personId !== caller.id) caller.rights.require(OWNER);
}

async function applyGrants(
  transaction: Queries,
  caller: Caller,
  id: string,
  { role_ids, owner_id }: wire.UpdatePrincipal,
): Promise<void> {
  if (owner_id) await checkIsPerson(transaction, caller.orgId, owner_id, "owner_id");
  requireMayActFor(caller, owner_id);
  if (!role_ids) return;
  await transaction.query(
    sql`delete from role_assignments where principal_id = ${id} and role_id not in ${list(["", ...role_ids])}`,
  );
  for (const roleId of role_ids) {
    const role = await getRole(transaction, caller.orgId, { id: roleId });
    caller.rights.requireAll(role.permissions);
    await insertAssignment(transaction, caller.orgId, id, role, caller.id);
  }
}

export function createPrincipal(
  database: Database,
  caller: Caller,
  { kind = "service", ...input }: wire.CreatePrincipal,
): Promise<wire.Principal> {
  const ownerId =
    input.owner_id ?? (kind === "service" && caller.kind === "human" && !caller.forTeam ? caller.id : undefined);
  return database.transaction(async (transaction) => {
    const id = await insertPrincipal(transaction, caller.orgId, kind, { ...input, owner_id: ownerId });
    await applyGrants(transaction, caller, id, input);
    return getPrincipal(transaction, caller.orgId, id);
  });
}

/** Runs a change to a principal, if the caller holds every permission that it does, and an owner remains afterwards. */
export function changePrincipal<T>(
  database: Database,
  caller: Caller,
  id: string,
  work: (transaction: Queries) => Promise<T>,
): Promise<T> {
  return database.transaction(async (transaction) => {
    await getPrincipal(transaction, caller.orgId, id);
    caller.rights.requireAll((await rightsOf(transaction, id)).permissions);
    const result = await work(transaction);
    await checkOwnerRemains(transaction, caller.orgId);
    return result;
  });
}

export function updatePrincipal(
  database: Database,
  caller: Caller,
  id: string,
  input: wire.UpdatePrincipal,
): Promise<wire.Principal> {
  return changePrincipal(database, caller, id, async (transaction) => {
    await applyGrants(transaction, caller, id, input);
    await transaction.query(
      sql`update principals set ${assignments({ ...columnsOf(input), state: input.state })} where id = ${id}`,
    );
    return getPrincipal(transaction, caller.orgId, id);
  });
}

/** Deletes all that a principal has. Its own row stays, since audit records name it. */
export async function markPrincipalDeleted(transaction: Queries, id: string): Promise<void> {
  await transaction.query(sql`update principals set state = 'deleted', updated_at = now_ms() where id = ${id}`);
  await transaction.query(sql`delete from api_keys where principal_id = ${id}`);
  await transaction.query(sql`delete from role_assignments where principal_id = ${id}`);
  await transaction.query(sql`delete from accounts where owner_id = ${id}`);
  // Nobody else can see these, so they would hold their names for ever.
  await transaction.query(sql`delete from actions where owner_id = ${id} and visibility = 'private'`);
}

export function deletePrincipal(database: Database, caller: Caller, id: string): Promise<void> {
  return changePrincipal(database, caller, id, (transaction) => markPrincipalDeleted(transaction, id));
}
