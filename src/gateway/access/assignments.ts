import type * as wire from "../../sdk/wire/access.ts";
import { ApiError, badField, conflict, notFound } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { type Database, one, type Queries } from "../store/database.ts";
import { isoTime } from "../store/rows.ts";
import { matching, NOW, row, sql } from "../store/sql.ts";
import type { GrantColumns } from "./callers.ts";
import { type Caller, grantOf } from "./callers.ts";
import { permissionsForSelectors } from "./grants.ts";
import { OWNER, Rights } from "./rights.ts";
import { getRole } from "./roles.ts";

type AssignmentRow = Omit<wire.Assignment, "granted_by" | "created_at"> & {
  granted_by: string | null;
  created_at: number;
};

export async function listAssignments(
  queries: Queries,
  orgId: string,
  filter: { id?: string; principal_id?: string; role_id?: string },
): Promise<wire.Assignment[]> {
  const where = matching({
    "a.org_id": orgId,
    "a.id": filter.id,
    principal_id: filter.principal_id,
    role_id: filter.role_id,
  });
  const rows = await queries.query<AssignmentRow>(sql`
    select a.id, a.principal_id, a.role_id, r.name as role_name, a.granted_by, a.created_at
    from role_assignments a join roles r on r.id = a.role_id where ${where} order by a.id`);
  return rows.map((found) => ({
    ...found,
    granted_by: found.granted_by ?? undefined,
    created_at: isoTime(found.created_at),
  }));
}

/** A principal's rights through all of its roles and, for an agent, its grant. */
export async function rightsOf(queries: Queries, principalId: string): Promise<Rights> {
  const rows = await queries.query<{ permissions: string }>(
    sql`select r.permissions from role_assignments a join roles r on r.id = a.role_id where a.principal_id = ${principalId}`,
  );
  const grant = await one<GrantColumns>(queries, sql`select * from principals where id = ${principalId}`);
  return new Rights([
    ...rows.flatMap(({ permissions }) => JSON.parse(permissions)),
    ...permissionsForSelectors(grant ? grantOf(grant).selectors : []),
  ]);
}

/** Gives a principal a role. It returns nothing if the principal has that role already. */
export async function insertAssignment(
  queries: Queries,
  orgId: string,
  principalId: string,
  role: wire.Role,
  grantedBy?: string,
): Promise<wire.Assignment | undefined> {
  const made = { id: newId("asg"), principal_id: principalId, role_id: role.id, granted_by: grantedBy };
  const values = row({ ...made, org_id: orgId, created_at: NOW });
  const created = await one<{ created_at: number }>(
    queries,
    sql`insert into role_assignments ${values} on conflict do nothing returning created_at`,
  );
  return created && { ...made, role_name: role.name, created_at: isoTime(created.created_at) };
}

/** Refuses, within a transaction, a change that leaves nobody able to run the organization. */
export async function checkOwnerRemains(transaction: Queries, orgId: string): Promise<void> {
  const owner = await one(
    transaction,
    sql`select 1 from role_assignments a join roles r on r.id = a.role_id join principals p on p.id = a.principal_id
      where a.org_id = ${orgId} and p.state = 'active' and r.permissions like ${`%"${OWNER}"%`} limit 1`,
  );
  if (!owner)
    throw conflict("This would leave the organization with no owner. Give another person the Owner role first.");
}

export async function createAssignment(
  database: Database,
  caller: Caller,
  input: wire.CreateAssignment,
): Promise<wire.Assignment> {
  const { principal_id: principalId, role_id: id, role_name: name = "" } = input;
  if (!id === !name) throw badField("role_id", "or role_name must be given, and not both.");
  const role = await getRole(database, caller.orgId, id ? { id } : { name });
  caller.rights.requireAll(role.permissions);
  const exists = sql`select 1 from principals where org_id = ${caller.orgId} and id = ${principalId} and state <> 'deleted'`;
  if (!(await one(database, exists))) throw notFound("principal", principalId);
  const created = await insertAssignment(database, caller.orgId, principalId, role, caller.id);
  if (!created) throw new ApiError(409, "already_exists", `This principal has the role ${role.name} already.`);
  return created;
}

export function deleteAssignment(database: Database, caller: Caller, id: string): Promise<void> {
  return database.transaction(async (transaction) => {
    const [found] = await listAssignments(transaction, caller.orgId, { id });
    if (!found) throw notFound("role assignment", id);
    caller.rights.requireAll((await getRole(transaction, caller.orgId, { id: found.role_id })).permissions);
    await transaction.query(sql`delete from role_assignments where id = ${id}`);
    await checkOwnerRemains(transaction, caller.orgId);
  });
}
