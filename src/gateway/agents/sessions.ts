import type * as z from "zod";
import type * as wire from "../../sdk/wire/agents.ts";
import type { Paginated } from "../../sdk/wire/common.ts";
import { actingAs, type Caller } from "../access/callers.ts";
import { ADMIN } from "../access/rights.ts";
import { notFound } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import type { Settings } from "../base/settings.ts";
import { type Database, exactlyOne, one, type Queries } from "../store/database.ts";
import { readPage } from "../store/pages.ts";
import { oneBatchOf } from "../store/pruning.ts";
import { isoTimesOf, type Timestamps } from "../store/rows.ts";
import { matching, NOW, row, type Sql, sql } from "../store/sql.ts";
import { getAgent } from "./agents.ts";
import { append, blocksOf } from "./transcript.ts";

type SessionRow = Omit<wire.Session, keyof Timestamps> & Timestamps;

function present({
  id,
  agent_id,
  created_by,
  last_sequence,
  covers_through_sequence,
  ...timestamps
}: SessionRow): wire.Session {
  return { id, agent_id, created_by, last_sequence, covers_through_sequence, ...isoTimesOf(timestamps) };
}

/** A session is visible to its creator, its agent and admins. */
function visibleTo({ orgId, id, rights }: Caller): Sql {
  return matching({ org_id: orgId }, !rights.has(ADMIN) && sql`created_by = ${id} or agent_id = ${id}`);
}

export async function insertSession(
  queries: Queries,
  caller: Caller,
  agentId: string,
  id = newId("ses"),
): Promise<wire.Session> {
  const session = {
    id,
    org_id: caller.orgId,
    agent_id: agentId,
    created_by: caller.id,
    last_sequence: 0,
    covers_through_sequence: 0,
  };
  return present(
    await exactlyOne(
      queries,
      sql`insert into sessions ${row({ ...session, created_at: NOW, updated_at: NOW })} returning *`,
    ),
  );
}

export async function createSession(database: Database, caller: Caller, agentId: string): Promise<wire.Session> {
  await getAgent(database, caller, agentId);
  await actingAs(database, caller, agentId);
  return insertSession(database, caller, agentId);
}

export async function getSession(queries: Queries, caller: Caller, id: string): Promise<wire.Session> {
  const found = await one<SessionRow>(queries, sql`select * from sessions where id = ${id} and ${visibleTo(caller)}`);
  if (!found) throw notFound("session", id);
  return present(found);
}

export function listSessions(
  database: Database,
  caller: Caller,
  query: z.output<typeof wire.sessionQuery>,
): Promise<Paginated<wire.Session>> {
  const { orgId, id, rights } = caller;
  const visible = rights.has(ADMIN) ? [sql`true`] : [sql`created_by = ${id}`, sql`agent_id = ${id}`];
  const branches = visible.map(
    (isVisible) =>
      sql`select id from sessions where ${matching({ org_id: orgId, agent_id: query.agent_id }, isVisible)}`,
  );
  return readPage(database.lists, "sessions", branches, query, present);
}

/**
 * Every change to a session's turns or transcript takes this lock first, so parallel calls on any node see each other.
 */
export async function lockSession(transaction: Queries, id: string): Promise<void> {
  await transaction.query(sql`select 1 from sessions where id = ${id} for update`);
}

/** Replaces the transcript so far with a summary. Context from before it is recorded again when it is next supplied. */
export function compactSession(database: Database, caller: Caller, id: string, summary: string): Promise<wire.Session> {
  return database.transaction(async (transaction) => {
    await getSession(transaction, caller, id);
    await transaction.query(sql`update sessions set covers_through_sequence = last_sequence where id = ${id}`);
    await append(transaction, { sessionId: id }, "compaction", blocksOf(summary));
    return getSession(transaction, caller, id);
  });
}

export function sessionPruning({ auditRetentionMs }: Settings): Sql {
  const isIdle = sql`updated_at < now_ms() - ${auditRetentionMs}
    and not exists (select 1 from turns where session_id = sessions.id and status = 'running')`;
  return sql`delete from sessions where ${oneBatchOf("sessions", isIdle)}`;
}
