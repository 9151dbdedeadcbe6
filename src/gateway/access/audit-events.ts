import type { JsonObject } from "../../core/json.ts";
import type { Paginated } from "../../sdk/wire/common.ts";
import type { AuditEvent } from "../../sdk/wire/interactions.ts";
import { newId } from "../base/ids.ts";
import type { Settings } from "../base/settings.ts";
import type { Database, Queries } from "../store/database.ts";
import { type PageQuery, readPage } from "../store/pages.ts";
import { oneBatchOf } from "../store/pruning.ts";
import { isoTime } from "../store/rows.ts";
import { NOW, row, type Sql, sql } from "../store/sql.ts";
import type { Caller } from "./callers.ts";

interface EventRow extends Omit<AuditEvent, "details" | "created_at"> {
  details: string;
  created_at: number;
}

/** Each request has a `Caller` of its own, so this tells whether a request has left an event. */
const audited = new WeakSet<object>();

export function hasLeftEvent(caller: Caller): boolean {
  return audited.has(caller);
}

/** Call this in the change's own transaction. */
export async function recordAuditEvent(
  transaction: Queries,
  caller: Pick<Caller, "orgId" | "id">,
  type: string,
  subjectId: string,
  details: JsonObject,
): Promise<void> {
  audited.add(caller);
  const event = { id: newId("evt"), org_id: caller.orgId, type, actor_principal_id: caller.id, subject_id: subjectId };
  await transaction.query(
    sql`insert into audit_events ${row({ ...event, details: JSON.stringify(details), created_at: NOW })}`,
  );
}

export function listAuditEvents(database: Database, caller: Caller, page: PageQuery): Promise<Paginated<AuditEvent>> {
  return readPage(
    database.lists,
    "audit_events",
    sql`org_id = ${caller.orgId}`,
    page,
    ({ id, type, actor_principal_id, subject_id, details, created_at }: EventRow) => {
      return {
        id,
        type,
        actor_principal_id,
        subject_id,
        details: JSON.parse(details),
        created_at: isoTime(created_at),
      };
    },
  );
}

export function auditEventPruning({ auditRetentionMs }: Settings): Sql {
  return sql`delete from audit_events where ${oneBatchOf("audit_events", sql`created_at < now_ms() - ${auditRetentionMs}`)}`;
}
