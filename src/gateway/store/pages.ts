import type { Paginated } from "../../sdk/wire/common.ts";
import type { Queries } from "./database.ts";
import { joined, Sql, sql } from "./sql.ts";

/** A page ends before the item that would take it past this size. Its first item may have any size. */
const PAGE_BYTES = 2 * 1024 * 1024;

/** The tables that are read by the page, each with the columns that can be long. */
const LONG_COLUMNS = {
  api_keys: ["action_names", "tags"],
  audit_events: ["details"],
  inbox_requests: ["input", "search_text", "message"],
  interactions: ["question", "responses", "outcome"],
  jobs: ["input", "output", "error_message", "returned_context", "recorded_context"],
  messages: ["content"],
  principals: ["description", "metadata", "tags", "tool_selectors", "integration_access"],
  roles: ["description", "permissions", "tags"],
  sessions: [],
  turns: [],
};
type Table = keyof typeof LONG_COLUMNS;

export interface PageQuery {
  readonly cursor?: string;
  readonly limit: number;
}

/** Rows that are listed in the order of one column, whose value is also the cursor. */
interface Listing {
  readonly table: Table;
  readonly key: "id" | "sequence";
  readonly direction: "asc" | "desc";
  /** A query for the keys of the page's rows, and of one more if there is one. */
  readonly keys: Sql;
  /** The rows among which a key is unique, if not the whole table. */
  readonly scope?: Sql;
}

/** Both stores know a value's length without reading it, so the rows that do not fit are never read. */
export async function readListing<Row, Item>(
  queries: Queries,
  { table, key, direction, keys, scope = sql`true` }: Listing,
  limit: number,
  present: (found: Row) => Item,
): Promise<Paginated<Item>> {
  const size = ["0", ...LONG_COLUMNS[table].map((name) => `coalesce(octet_length(${name}), 0)`)].join(" + ");
  const order = new Sql(`order by ${key} ${direction}`);
  const joinRows = sql`${new Sql(`join ${table} using (${key})`)} where ${scope}`;
  const rows = await queries.query<Row & Record<Listing["key"], string> & { candidates: number }>(sql`
    select ${new Sql(table)}.*, candidates from (
      select ${new Sql(key)}, row_number() over (${order}) as place, sum(${new Sql(size)}) over (${order}) as bytes_so_far,
        count(*) over () as candidates
      from (${keys}) picked ${joinRows}
    ) measured ${joinRows} and (place = 1 or (place <= ${limit} and bytes_so_far <= ${PAGE_BYTES})) ${order}`);
  const last = rows.at(-1);
  const hasMore = last !== undefined && last.candidates > rows.length;
  return {
    items: rows.map((found) => present(found)),
    has_more: hasMore,
    next_cursor: hasMore ? String(last[key]) : undefined,
  };
}

/**
 * A query for the newest ids that any of the branches gives. Each branch is a query for ids that one index has in
 * order, so it is read only as far as the page needs. One condition with `or` or `in` would have no such index.
 */
export function newestIds(branches: readonly Sql[], { cursor, limit }: PageQuery): Sql {
  const newest = sql`order by id desc limit ${limit}`;
  const afterCursor = cursor === undefined ? sql`true` : sql`id < ${cursor}`;
  const starts = branches.map(
    (branch) => sql`select id from (select id from (${branch}) branch where ${afterCursor} ${newest}) start`,
  );
  return sql`select id from (${joined(starts, " union ")}) merged ${newest}`;
}

/** One page of a table, newest first. `which` is a condition, or the branches that `newestIds` takes. */
export async function readPage<Row, Item>(
  queries: Queries,
  table: Table,
  which: Sql | readonly Sql[],
  { cursor, limit }: PageQuery,
  present: (found: Row) => Item,
): Promise<Paginated<Item>> {
  const branches = which instanceof Sql ? [sql`select id from ${new Sql(table)} where ${which}`] : which;
  if (branches.length === 0) return { items: [], has_more: false };
  const keys = newestIds(branches, { cursor, limit: limit + 1 });
  return readListing(queries, { table, key: "id", direction: "desc", keys }, limit, present);
}
