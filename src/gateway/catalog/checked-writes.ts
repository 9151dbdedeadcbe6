import type { JsonObject } from "../../core/json.ts";
import { recordAuditEvent } from "../access/audit-events.ts";
import type { Caller } from "../access/callers.ts";
import { type ApiError, conflict } from "../base/errors.ts";
import { endUnstarted } from "../jobs/transitions.ts";
import type { Services } from "../services/services.ts";
import { one } from "../store/database.ts";
import { fromJson } from "../store/rows.ts";
import { assignments, type Columns, type Sql, sql } from "../store/sql.ts";
import type { ActionRow } from "./definition.ts";

/** The row that `changeable` checked, and not one that has since come to need an admin, or changed its audience. */
function asChecked({ id, approval, notify, is_public, visibility }: ActionRow): Sql {
  return sql`id = ${id} and coalesce(approval, '') = ${approval ?? ""} and coalesce(notify, '') = ${notify ?? ""}
    and is_public = ${is_public} and visibility = ${visibility}`;
}

function changedMeanwhile({ name }: ActionRow): ApiError {
  return conflict(`${name} was changed or deleted just now. Read it, and try again.`);
}

function auditDetails({ name, approval, visibility }: ActionRow): JsonObject {
  return { name: visibility === "private" ? undefined : name, approval: fromJson(approval) ?? null };
}

export function updateChecked(
  { database }: Services,
  caller: Caller,
  action: ActionRow,
  columns: Columns,
): Promise<ActionRow> {
  return database.transaction(async (transaction) => {
    const updated = await one<ActionRow>(
      transaction,
      sql`update actions set ${assignments(columns)} where ${asChecked(action)} returning *`,
    );
    if (!updated) throw changedMeanwhile(action);
    if (action.approval || updated.approval) {
      const changed = Object.keys(columns).filter(
        (name) => columns[name] !== undefined && !["updated_at", "sealed_secret"].includes(name),
      );
      await recordAuditEvent(transaction, caller, "action.changed", action.id, {
        ...auditDetails(updated),
        changed,
        previous_approval: fromJson(action.approval) ?? null,
      });
    }
    return updated;
  });
}

export async function deleteChecked({ database }: Services, caller: Caller, action: ActionRow): Promise<void> {
  const { id } = action;
  await database.transaction(async (transaction) => {
    if (!(await one(transaction, sql`delete from actions where ${asChecked(action)} returning id`)))
      throw changedMeanwhile(action);
    if (action.approval) await recordAuditEvent(transaction, caller, "action.deleted", id, auditDetails(action));
    await endUnstarted(
      transaction,
      sql`action_id = ${id}`,
      "action_deleted",
      "The action was deleted before this job could run.",
    );
  });
}
