import type * as wire from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { checkIsPerson } from "../access/principals.ts";
import { ADMIN } from "../access/rights.ts";
import { badField, notFound } from "../base/errors.ts";
import { checkMayBePublic } from "../kinds/inbox/inbox.ts";
import type { Services } from "../services/services.ts";
import { one } from "../store/database.ts";
import { NOW, sql } from "../store/sql.ts";
import { checkMayChange, checkMayShare } from "./change-rights.ts";
import { updateChecked } from "./checked-writes.ts";
import { type ActionRow, ownershipOf, privateTo, visibleActions } from "./definition.ts";

/** The owner and visibility that a request leads to, from those that it starts with. */
export async function nextOwnership(
  { database }: Services,
  caller: Caller,
  from: Pick<ActionRow, "owner_id" | "visibility">,
  { owner, visibility }: wire.ChangeOwnership,
): Promise<Pick<ActionRow, "owner_id" | "visibility">> {
  if (owner?.kind === "team" && owner.id) throw badField("owner.id", "must be null for the team.");
  const ownerId = owner ? (owner.kind === "team" ? null : (owner.id ?? caller.id)) : from.owner_id;
  if (ownerId === null && visibility === "private")
    throw badField("visibility", "cannot be private for the team's action. Give it a person as owner.");
  if (ownerId !== null && ownerId !== from.owner_id) await checkIsPerson(database, caller.orgId, ownerId, "owner.id");
  return { owner_id: ownerId, visibility: visibility ?? (ownerId === null ? "organization" : from.visibility) };
}

export async function changeOwnership(
  services: Services,
  caller: Caller,
  id: string,
  input: wire.ChangeOwnership,
): Promise<wire.Ownership> {
  const action = await one<ActionRow>(
    services.database,
    sql`select * from actions where id = ${id} and ${visibleActions(caller)}`,
  );
  if (!action) throw notFound("action with the id", id);
  await checkMayChange(services, caller, action);
  const next = await nextOwnership(services, caller, action, input);
  if (action.is_public) checkMayBePublic("visibility", { ...action, ...next });
  // Otherwise any builder could take the team's action away from everyone.
  if (action.owner_id === null && next.owner_id !== null) caller.rights.require(ADMIN);
  const reachesOthers =
    action.visibility === "private" && (next.visibility !== "private" || next.owner_id !== action.owner_id);
  if (reachesOthers) await checkMayShare(services, caller, action.name);
  if ((reachesOthers || (action.owner_id !== null && next.owner_id === null)) && !input.confirm_audience_expansion) {
    throw badField("confirm_audience_expansion", "must be true, because this lets others see or change the action.");
  }
  const updated = await updateChecked(services, caller, action, { ...next, updated_at: NOW });
  // Its past calls become private with it. Sharing it again does not reveal them.
  if (privateTo(updated)) {
    const hide = sql`set private_to = ${updated.owner_id} where org_id = ${caller.orgId} and private_to is null`;
    const requests = sql`select id from inbox_requests where action_id = ${id}`;
    await services.database.query(sql`update inbox_requests ${hide} and action_id = ${id}`);
    await services.database.query(
      sql`update jobs ${hide} and (action_id = ${id} or (origin = 'inbox_email' and correlation_id in (${requests})))`,
    );
  }
  return ownershipOf(updated, caller);
}
