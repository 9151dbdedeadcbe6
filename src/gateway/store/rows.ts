import type { Paginated } from "../../sdk/wire/common.ts";
import type { Queries } from "./database.ts";
import { matching, Sql, sql } from "./sql.ts";

// These convert between rows and the API's values. JSON is stored as text, which keeps its key order, and times as milliseconds.

export function toJson(value: unknown): string | null | undefined {
  return value === undefined || value === null ? value : JSON.stringify(value);
}

export function fromJson<T>(text: string | null): T | undefined {
  return text === null ? undefined : JSON.parse(text);
}

export function isoTime(milliseconds: number): string;
export function isoTime(milliseconds: number | null): string | undefined;
export function isoTime(milliseconds: number | null): string | undefined {
  return milliseconds === null ? undefined : new Date(milliseconds).toISOString();
}

export interface Timestamps {
  readonly created_at: number;
  readonly updated_at: number;
}

export function isoTimesOf(timestamps: Timestamps): { created_at: string; updated_at: string } {
  return { created_at: isoTime(timestamps.created_at), updated_at: isoTime(timestamps.updated_at) };
}

/** One page of a table, newest first. */
export async function readPage<Row extends { id: string }, Item>(
  database: Queries,
  table: string,
  where: Sql,
  { cursor, limit }: { cursor?: string; limit: number },
  present: (found: Row) => Item,
): Promise<Paginated<Item>> {
  const condition = matching({}, where, cursor !== undefined && sql`id < ${cursor}`);
  const rows = await database.query<Row>(
    sql`select * from ${new Sql(table)} where ${condition} order by id desc limit ${limit + 1}`,
  );
  const hasMore = rows.length > limit;
  return {
    items: rows.slice(0, limit).map(present),
    has_more: hasMore,
    next_cursor: hasMore ? rows[limit - 1]?.id : undefined,
  };
}
