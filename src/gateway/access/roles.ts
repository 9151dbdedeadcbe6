import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import type * as wire from "../../sdk/wire/access.ts";
import type { Paginated } from "../../sdk/wire/common.ts";
import { alreadyExists, badField, conflict, forbidden, notFound } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { type Database, exactlyOne, one, type Queries } from "../store/database.ts";
import { type PageQuery, readPage } from "../store/pages.ts";
import { fromJson, isoTimesOf, type Timestamps, toJson } from "../store/rows.ts";
import { assignments, NOW, row, sql } from "../store/sql.ts";
import type { Caller } from "./callers.ts";
import { EXECUTE_ALL, isPermission, ORG_PERMISSIONS } from "./rights.ts";

interface RoleRow extends Timestamps {
  id: string;
  name: string;
  description: string | null;
  permissions: string;
  system_defined: number;
  tags: string | null;
}

function present(role: RoleRow): wire.Role {
  return {
    id: role.id,
    name: role.name,
    description: role.description ?? undefined,
    permissions: JSON.parse(role.permissions),
    system_defined: role.system_defined === 1,
    tags: fromJson(role.tags),
    ...isoTimesOf(role),
  };
}

function checkPermissions(caller: Caller, permissions: readonly string[]): void {
  const unknown = permissions.find((name) => !isPermission(name));
  if (unknown !== undefined) {
    throw badField(
      "permissions",
      `holds ${mention(unknown)}, which is not a permission. ${suggest(unknown, [...Object.keys(ORG_PERMISSIONS), EXECUTE_ALL])}`,
    );
  }
  caller.rights.requireAll(permissions);
}

export async function insertRole(
  queries: Queries,
  orgId: string,
  input: wire.CreateRole,
  systemDefined: boolean,
): Promise<wire.Role> {
  const { name, description, permissions, tags } = input;
  const columns = {
    id: newId("role"),
    org_id: orgId,
    name,
    description,
    permissions: toJson(permissions),
    tags: toJson(tags),
  };
  const values = row({ ...columns, system_defined: Number(systemDefined), created_at: NOW, updated_at: NOW });
  const created = await one<RoleRow>(queries, sql`insert into roles ${values} on conflict do nothing returning *`);
  if (!created) throw alreadyExists("role", name);
  return present(created);
}

export function createRole(database: Database, caller: Caller, input: wire.CreateRole): Promise<wire.Role> {
  checkPermissions(caller, input.permissions);
  return insertRole(database, caller.orgId, input, false);
}

export function listRoles(database: Database, caller: Caller, page: PageQuery): Promise<Paginated<wire.Role>> {
  return readPage(database.lists, "roles", sql`org_id = ${caller.orgId}`, page, present);
}

export async function getRole(
  queries: Queries,
  orgId: string,
  which: { id: string } | { name: string },
): Promise<wire.Role> {
  const [condition, shown] =
    "id" in which ? [sql`id = ${which.id}`, which.id] : [sql`name = ${which.name}`, which.name];
  const found = await one<RoleRow>(queries, sql`select * from roles where org_id = ${orgId} and ${condition}`);
  if (!found) throw notFound("role", shown);
  return present(found);
}

async function checkEditable(queries: Queries, caller: Caller, id: string): Promise<void> {
  const role = await getRole(queries, caller.orgId, { id });
  if (role.system_defined)
    throw forbidden(`${role.name} is a system role, which cannot be changed. Create a role of your own.`);
  caller.rights.requireAll(role.permissions);
}

export async function updateRole(
  database: Database,
  caller: Caller,
  id: string,
  { description, permissions, tags }: wire.UpdateRole,
): Promise<wire.Role> {
  checkPermissions(caller, permissions ?? []);
  return database.transaction(async (transaction) => {
    await checkEditable(transaction, caller, id);
    const changes = assignments({ description, permissions: toJson(permissions), tags: toJson(tags), updated_at: NOW });
    return present(await exactlyOne(transaction, sql`update roles set ${changes} where id = ${id} returning *`));
  });
}

/** A rule names a role by its name, so a later role of that name would take over its approvals. */
async function checkNamesNoApprovers(queries: Queries, orgId: string, id: string): Promise<void> {
  const role = await getRole(queries, orgId, { id });
  const rules = await queries.query<{ name: string; approval: string }>(sql`
    select name, approval from policies where org_id = ${orgId} union all
    select name, approval from actions where org_id = ${orgId} and approval is not null and visibility = 'organization'`);
  const rule = rules.find(({ approval }) => JSON.parse(approval).approver_roles?.includes(role.name));
  if (rule) throw conflict(`This role approves for ${mention(rule.name)}. Name other approvers there first.`);
}

export function deleteRole(database: Database, caller: Caller, id: string): Promise<void> {
  return database.transaction(async (transaction) => {
    await checkEditable(transaction, caller, id);
    const capped = await one<{ name: string }>(transaction, sql`select name from api_keys where scope_role_id = ${id}`);
    if (capped) throw conflict(`This role caps the key ${mention(capped.name)}. Revoke that key first.`);
    await checkNamesNoApprovers(transaction, caller.orgId, id);
    await transaction.query(sql`delete from roles where id = ${id}`);
  });
}
