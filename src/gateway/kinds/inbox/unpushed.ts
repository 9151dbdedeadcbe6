import { checkFields } from "../../../core/fields/check.ts";
import type { JsonObject } from "../../../core/json.ts";
import { byteLength, shorten } from "../../../core/text.ts";
import type { UnpushedRequest } from "../../../sdk/wire/inbox.ts";
import type { Caller } from "../../access/callers.ts";
import { notFound } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { DAY_MS, type Settings } from "../../base/settings.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { fieldsOf } from "../../catalog/input.ts";
import { type Database, exactlyOne, one, type Queries } from "../../store/database.ts";
import { isoTime } from "../../store/rows.ts";
import { NOW, row, type Sql, sql } from "../../store/sql.ts";

// A site that was deployed with no push sends what the gateway does not know. Its guests are refused, so their requests
// are kept aside, where the owner can see the cause and get in touch.

/** Anyone can cause one, so only an organization's latest are kept, and only for a time. */
const MAX_KEPT = 50;
const MAX_AGE_MS = 30 * DAY_MS;
const MAX_INPUT_BYTES = 16 * 1024;

export function unpushedPruning({ inboxRetentionMs = MAX_AGE_MS }: Settings): Sql {
  const ageMs = Math.min(inboxRetentionMs, MAX_AGE_MS);
  return sql`delete from unpushed_requests where created_at < now_ms() - ${ageMs} returning id`;
}

/** Says what a push might have taught the gateway. It is empty if the input has only a guest's own mistakes. */
function causeOf(action: ActionRow | undefined, input: JsonObject): string {
  if (!action) return "The gateway has no public action of this name.";
  const fields = fieldsOf(action);
  return (fields ? checkFields(fields, input) : [])
    .filter(({ kind, rule, field }) => kind === "undeclared" || (rule === "enum" && input[field] !== false))
    .map(({ message }) => message)
    .join(" ");
}

/** Keeps a refused request if it names an action, a field or a choice that the gateway does not know. */
export async function keepIfUnpushed(
  database: Database,
  { slug, name }: { readonly slug: string; readonly name: string },
  action: ActionRow | undefined,
  input: JsonObject,
): Promise<void> {
  const cause = causeOf(action, input);
  const text = JSON.stringify(input);
  if (!cause || text === "{}" || byteLength(text) > MAX_INPUT_BYTES) return;
  const organization = await one<{ id: string }>(database, sql`select id from organizations where slug = ${slug}`);
  if (!organization) return;
  const columns = { org_id: organization.id, action_name: shorten(name, 128), input: text };
  const ours = sql`org_id = ${organization.id}`;
  await database.transaction(async (transaction) => {
    await transaction.query(
      sql`delete from unpushed_requests where ${ours} and action_name = ${columns.action_name} and input = ${text}`,
    );
    const values = row({ id: newId("unp"), ...columns, cause: shorten(cause, 1000), created_at: NOW });
    await transaction.query(sql`insert into unpushed_requests ${values}`);
    await transaction.query(sql`delete from unpushed_requests where ${ours}
      and id not in (select id from unpushed_requests where ${ours} order by id desc limit ${MAX_KEPT})`);
  });
}

export async function listUnpushed(queries: Queries, { orgId }: Caller): Promise<{ items: UnpushedRequest[] }> {
  const rows = await queries.query<Record<"id" | "action_name" | "cause" | "input", string> & { created_at: number }>(
    sql`select id, action_name, cause, input, created_at from unpushed_requests where org_id = ${orgId} order by id desc`,
  );
  return {
    items: rows.map((found) => ({ ...found, input: JSON.parse(found.input), created_at: isoTime(found.created_at) })),
  };
}

export async function countUnpushed(queries: Queries, { orgId }: Caller): Promise<number> {
  const statement = sql`select count(*) as total from unpushed_requests where org_id = ${orgId}`;
  return (await exactlyOne<{ total: number }>(queries, statement)).total;
}

export async function dismissUnpushed(queries: Queries, { orgId }: Caller, id: string): Promise<void> {
  if (!(await one(queries, sql`delete from unpushed_requests where org_id = ${orgId} and id = ${id} returning id`)))
    throw notFound("refused request", id);
}
