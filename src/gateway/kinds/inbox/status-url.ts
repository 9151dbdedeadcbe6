import { exactlyOne, one, type Queries } from "../../store/database.ts";
import { type Sql, sql } from "../../store/sql.ts";
import type { RequestRow } from "./request-row.ts";
import { statusTokenOf } from "./status.ts";

export const STATUS_PATH = "/public/{organization}/{action_name}/requests/{token}";

export async function statusUrlOf(queries: Queries, gatewayUrl: string, request: RequestRow): Promise<string> {
  const { slug } = await exactlyOne<{ slug: string }>(
    queries,
    sql`select slug from organizations where id = ${request.org_id}`,
  );
  return `${gatewayUrl}/public/${slug}/${request.action_name}/requests/${await statusTokenOf(queries, request)}`;
}

/** Finds a request under an action's public address. It outlives the action, but a private one is never found. */
export function findGuestRequest(
  queries: Queries,
  slug: string,
  actionName: string,
  condition: Sql,
): Promise<RequestRow | undefined> {
  return one(
    queries,
    sql`select * from inbox_requests where org_id = (select id from organizations where slug = ${slug})
      and action_name = ${actionName} and private_to is null and ${condition}`,
  );
}
