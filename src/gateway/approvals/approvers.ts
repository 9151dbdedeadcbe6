import type { Approval } from "../../sdk/wire/actions.ts";
import type { Queries } from "../store/database.ts";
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
