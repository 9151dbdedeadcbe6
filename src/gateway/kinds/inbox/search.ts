import type { Json, JsonObject } from "../../../core/json.ts";
import { fold } from "../../../search/analysis/fold.ts";
import type { Database } from "../../store/database.ts";
import { matching, type Sql, sql } from "../../store/sql.ts";

const BATCH_SIZE = 100;

/** The texts and numbers in a value, without the names of its fields. */
export function textsIn(value: Json | undefined): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** A phone's keyboard curls the apostrophe of O'Neill, and a computer's does not. */
function comparable(text: string): string {
  return fold(text).replace(/[‘’ʼ]/g, "'");
}

/** What is stored for search. The two databases disagree on case and know nothing of accents, so it is folded here. */
export function searchTextOf(reference: string, input: JsonObject): string {
  return comparable([reference, ...textsIn(input)].join("\n"));
}

/** The condition that a request holds every word, in any of its fields. */
export function containing(search: string): Sql | undefined {
  const words = comparable(search).match(/\S+/g);
  const patterns = words?.map((word) => `%${word.replace(/[!%_]/g, "!$&")}%`);
  return patterns && matching({}, ...patterns.map((pattern) => sql`search_text like ${pattern} escape '!'`));
}

/** Gives a search text to the requests that an earlier version stored. */
export async function fillSearchTexts(database: Database, orgId: string): Promise<void> {
  for (;;) {
    const requests = await database.searches.query<{ id: string; reference: string; input: string }>(sql`
      select * from (
        select id, reference, input from inbox_requests where org_id = ${orgId} and search_text is null limit ${BATCH_SIZE}
      ) batch order by id`);
    if (requests.length === 0) return;
    await database.transaction(async (transaction) => {
      for (const { id, reference, input } of requests) {
        const text = searchTextOf(reference, JSON.parse(input));
        await transaction.query(sql`update inbox_requests set search_text = ${text} where id = ${id}`);
      }
    });
  }
}
