import type { Approval } from "../../sdk/wire/actions.ts";
import type { Definition, NotReady, ReadinessCheck } from "../catalog/action-kind.ts";
import type { Queries } from "../store/database.ts";
import { fromJson } from "../store/rows.ts";
import { sql } from "../store/sql.ts";

/** The ids of the people who can still answer: those who are neither disabled nor deleted. */
export async function activePeople(queries: Queries, orgId: string): Promise<Set<string>> {
  const people = await queries.query<{ id: string }>(
    sql`select id from principals where org_id = ${orgId} and kind = 'human' and state = 'active'`,
  );
  return new Set(people.map(({ id }) => id));
}

export function activeApprovers(rule: Approval, people: ReadonlySet<string>): string[] {
  return [...new Set(rule.approver_ids)].filter((id) => people.has(id));
}

export function approvalRuleOf({ row }: Definition): Approval | undefined {
  return fromJson(row?.approval ?? null);
}

export function noApproverLeft(actionName: string): NotReady {
  return {
    reason: "inactive",
    label: "No approver left",
    message: `${actionName} needs approval, and its approvers are all deleted or disabled. An admin can name others.`,
  };
}

export const approverReadiness: ReadinessCheck = async (queries, orgId) => {
  const people = await activePeople(queries, orgId);
  return {
    of: (definition) => {
      const rule = approvalRuleOf(definition);
      return rule && activeApprovers(rule, people).length === 0 ? noApproverLeft(definition.name) : undefined;
    },
  };
};
