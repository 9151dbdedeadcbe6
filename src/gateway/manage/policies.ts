import type * as wire from "../../sdk/wire/policies.ts";
import type { Caller } from "../access/callers.ts";
import { checkApproval } from "../approvals/rule.ts";
import { alreadyExists, notFound } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { type PolicyRow, readPolicies } from "../catalog/policies.ts";
import { presentApproval } from "../catalog/stored-notify.ts";
import type { Services } from "../services/services.ts";
import { one, type Queries } from "../store/database.ts";
import { isoTimesOf, toJson } from "../store/rows.ts";
import { assignments, type Columns, NOW, row, sql } from "../store/sql.ts";

function present(policy: PolicyRow): wire.Policy {
  return {
    id: policy.id,
    name: policy.name,
    actions: JSON.parse(policy.actions),
    writes_only: policy.writes_only === 1,
    approval: presentApproval(policy.approval),
    ...isoTimesOf(policy),
  };
}

/** A policy is named by its id or its name. */
async function find(queries: Queries, { orgId }: Caller, wanted: string): Promise<PolicyRow> {
  const policies = await readPolicies(queries, orgId);
  const found = policies.find(({ id }) => id === wanted) ?? policies.find(({ name }) => name === wanted);
  if (!found) throw notFound("policy", wanted);
  return found;
}

export async function listPolicies(queries: Queries, caller: Caller): Promise<wire.Policy[]> {
  return (await readPolicies(queries, caller.orgId)).map(present);
}

export async function getPolicy(queries: Queries, caller: Caller, id: string): Promise<wire.Policy> {
  return present(await find(queries, caller, id));
}

async function columnsOf(
  services: Services,
  caller: Caller,
  input: wire.UpdatePolicy,
  existing?: PolicyRow,
): Promise<Columns> {
  return {
    name: input.name,
    actions: toJson(input.actions),
    writes_only: input.writes_only === undefined ? undefined : Number(input.writes_only),
    approval: input.approval && (await checkApproval(services, caller, input.approval, existing?.approval)),
    updated_at: NOW,
  };
}

export async function createPolicy(services: Services, caller: Caller, input: wire.CreatePolicy): Promise<wire.Policy> {
  const columns = await columnsOf(services, caller, { ...input, writes_only: input.writes_only ?? false });
  const values = row({ id: newId("pol"), org_id: caller.orgId, created_at: NOW, ...columns });
  const created = await one<PolicyRow>(
    services.database,
    sql`insert into policies ${values} on conflict do nothing returning *`,
  );
  if (!created) throw alreadyExists("policy", input.name);
  return present(created);
}

export async function updatePolicy(
  services: Services,
  caller: Caller,
  id: string,
  input: wire.UpdatePolicy,
): Promise<wire.Policy> {
  const { database } = services;
  const policy = await find(database, caller, id);
  const namesake = sql`select 1 from policies where org_id = ${caller.orgId} and name = ${input.name} and id <> ${policy.id}`;
  if (input.name && (await one(database, namesake))) throw alreadyExists("policy", input.name);
  const changes = assignments(await columnsOf(services, caller, input, policy));
  await database.query(sql`update policies set ${changes} where id = ${policy.id}`);
  return getPolicy(database, caller, policy.id);
}

export async function deletePolicy(queries: Queries, caller: Caller, id: string): Promise<void> {
  const policy = await find(queries, caller, id);
  await queries.query(sql`delete from policies where id = ${policy.id}`);
}
