import type { Requirement } from "../../sdk/wire/interactions.ts";
import type { NotReady, ReadinessCheck } from "../catalog/action-kind.ts";
import { policiesCovering, readPolicies } from "../catalog/policies.ts";
import type { Queries } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import type { Question } from "./rows.ts";
import { rulesOf } from "./rule.ts";

/** The names of each person's roles, by the person's id. */
export type People = ReadonlyMap<string, readonly string[]>;

/** The people who can still answer: those who are neither disabled nor deleted. */
export async function activePeople(queries: Queries, orgId: string): Promise<People> {
  const rows = await queries.query<{ id: string; role_name: string | null }>(sql`
    select p.id, r.name as role_name from principals p
    left join role_assignments a on a.principal_id = p.id left join roles r on r.id = a.role_id
    where p.org_id = ${orgId} and p.kind = 'human' and p.state = 'active' order by p.id`);
  const people = new Map<string, string[]>();
  for (const { id, role_name: role } of rows) people.set(id, [...(people.get(id) ?? []), ...(role ? [role] : [])]);
  return people;
}

export function activeApprovers(rule: Pick<Requirement, "approver_ids" | "approver_roles">, people: People): string[] {
  const byRole = [...people].filter(([, roles]) => roles.some((role) => rule.approver_roles?.includes(role)));
  return [...new Set([...rule.approver_ids.filter((id) => people.has(id)), ...byRole.map(([id]) => id)])];
}

/** For each rule that holds a call, the people who were asked and are still its approvers. */
export function approversLeft({ requirements, target_user_ids }: Question, people: People): string[][] {
  // A question from before there were policies has one rule, which names its people.
  const rules = requirements ?? [{ approver_ids: target_user_ids, target_user_ids }];
  return rules.map((rule) => activeApprovers(rule, people).filter((id) => rule.target_user_ids.includes(id)));
}

export function noApproverLeft(actionName: string): NotReady {
  return {
    reason: "inactive",
    label: "No approver left",
    message: `${actionName} needs approval, and its approvers are all deleted or disabled, or nobody has their role. An admin can name others.`,
  };
}

export const approverReadiness: ReadinessCheck = async (queries, orgId) => {
  const people = await activePeople(queries, orgId);
  const policies = await readPolicies(queries, orgId);
  return {
    of: (definition) => {
      const rules = rulesOf(definition, policiesCovering(policies, definition));
      const isStuck = rules.some(({ approval }) => activeApprovers(approval, people).length === 0);
      return isStuck ? noApproverLeft(definition.name) : undefined;
    },
  };
};
