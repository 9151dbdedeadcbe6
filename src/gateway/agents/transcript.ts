import type * as z from "zod";
import type { JsonObject } from "../../core/json.ts";
import type * as wire from "../../sdk/wire/agents.ts";
import type { Paginated } from "../../sdk/wire/common.ts";
import { newId } from "../base/ids.ts";
import { type Database, exactlyOne, one, type Queries } from "../store/database.ts";
import { readListing } from "../store/pages.ts";
import { isoTime } from "../store/rows.ts";
import { matching, NOW, row, sql } from "../store/sql.ts";

interface MessageRow extends Pick<wire.Message, "id" | "session_id" | "sequence" | "role"> {
  turn_id: string | null;
  content: string;
  created_at: number;
}

/** The session and turn that a message is added to. */
export interface TranscriptPosition {
  readonly sessionId: string;
  readonly turnId?: string;
}

function present({ id, session_id, turn_id, sequence, role, content, created_at }: MessageRow): wire.Message {
  const covers = role === "compaction" ? sequence - 1 : undefined;
  return {
    id,
    session_id,
    turn_id: turn_id ?? undefined,
    sequence,
    role,
    content: JSON.parse(content),
    covers_through_sequence: covers,
    created_at: isoTime(created_at),
  };
}

export function blocksOf(content: string | readonly JsonObject[] | undefined): readonly JsonObject[] {
  return typeof content === "string" ? (content ? [{ type: "text", text: content }] : []) : (content ?? []);
}

/** Adds a message, unless it would be empty. The session must be locked. */
export async function append(
  transaction: Queries,
  position: TranscriptPosition,
  role: wire.Message["role"],
  blocks: readonly JsonObject[],
  contextName?: string,
): Promise<void> {
  if (blocks.length === 0) return;
  const { sequence } = await exactlyOne<{ sequence: number }>(
    transaction,
    sql`update sessions set last_sequence = last_sequence + 1, updated_at = now_ms() where id = ${position.sessionId} returning last_sequence as sequence`,
  );
  const message = {
    id: newId("msg"),
    session_id: position.sessionId,
    turn_id: position.turnId ?? null,
    sequence,
    role,
    context_name: contextName ?? null,
  };
  await transaction.query(
    sql`insert into messages ${row({ ...message, content: JSON.stringify(blocks), created_at: NOW })}`,
  );
}

function reminderOf({ name, content }: wire.ContextItem): JsonObject[] {
  return [{ type: "reminder", name: `app-${name}`, tier: "contextual", content }];
}

/** Whether the latest context of this name, since the session was last compacted, has exactly the same content. */
export async function isUnchanged(transaction: Queries, sessionId: string, item: wire.ContextItem): Promise<boolean> {
  const latest = await one<{ content: string }>(
    transaction,
    sql`select content from messages where session_id = ${sessionId} and context_name = ${item.name}
      and sequence > (select covers_through_sequence from sessions where id = ${sessionId}) order by sequence desc limit 1`,
  );
  return latest?.content === JSON.stringify(reminderOf(item));
}

export function appendContext(
  transaction: Queries,
  position: TranscriptPosition,
  item: wire.ContextItem,
): Promise<void> {
  return append(transaction, position, "system", reminderOf(item), item.name);
}

export async function listMessages(
  database: Database,
  session: wire.Session,
  query: z.output<typeof wire.messageQuery>,
): Promise<Paginated<wire.Message>> {
  const { include, window, order, limit, cursor } = query;
  const ascending = order === "asc";
  const after = Math.max(
    query.after_sequence ?? 0,
    window ? session.covers_through_sequence : 0,
    (ascending && cursor) || 0,
  );
  const before = Math.min(query.before_sequence ?? 2 ** 50, (!ascending && cursor) || 2 ** 50);
  const where = matching(
    { session_id: session.id },
    sql`sequence > ${after} and sequence < ${before}`,
    !include && sql`context_name is null`,
  );
  const keys = sql`select sequence from messages where ${where}
    order by sequence ${ascending ? sql`asc` : sql`desc`} limit ${limit + 1}`;
  const scope = sql`session_id = ${session.id}`;
  return readListing(
    database.lists,
    { table: "messages", key: "sequence", direction: order, keys, scope },
    limit,
    present,
  );
}
