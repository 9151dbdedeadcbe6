import { fitsParts } from "../base/patterns.ts";
import type { Queries } from "../store/database.ts";
import type { Timestamps } from "../store/rows.ts";
import { sql } from "../store/sql.ts";
import { type Definition, isTrustedReadOnly } from "./action-kind.ts";

/** An approval rule for every action whose name matches, as it is stored. */
export interface PolicyRow extends Timestamps {
  readonly id: string;
  readonly name: string;
  /** Its patterns, as JSON. */
  readonly actions: string;
  readonly writes_only: number;
  readonly approval: string;
}

/** In a pattern, `*` stands for any text. Case is ignored, since a service chooses the case of its own tools' names. */
function matches(pattern: string, actionName: string): boolean {
  return fitsParts(actionName.toLowerCase(), pattern.toLowerCase().split("*"));
}

export function readPolicies(queries: Queries, orgId: string): Promise<PolicyRow[]> {
  return queries.query(sql`select * from policies where org_id = ${orgId} order by id`);
}

/** The policies that cover an action. A policy's `when` may still let a particular call through. */
export function policiesCovering(policies: readonly PolicyRow[], definition: Definition): PolicyRow[] {
  return policies.filter((policy) => {
    if (policy.writes_only && isTrustedReadOnly(definition)) return false;
    const patterns: string[] = JSON.parse(policy.actions);
    return patterns.some((pattern) => matches(pattern, definition.name));
  });
}

export async function readPoliciesCovering(
  queries: Queries,
  orgId: string,
  definition: Definition,
): Promise<PolicyRow[]> {
  return policiesCovering(await readPolicies(queries, orgId), definition);
}
