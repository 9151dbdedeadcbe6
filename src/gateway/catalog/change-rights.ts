import type { Caller } from "../access/callers.ts";
import { ADMIN } from "../access/rights.ts";
import { forbidden, notFound } from "../base/errors.ts";
import { BUILT_INS } from "../kinds/builtin/builtin.ts";
import { actionNameOf, FIXED_ACTIONS, toolsOf } from "../kinds/provider/accounts.ts";
import type { Services } from "../services/services.ts";
import { one } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import { findCustomAction } from "./catalog.ts";
import type { AccountRow, ActionRow } from "./definition.ts";

/** Callers of a platform action trust its name, so only an admin may put something else behind it. */
export async function checkMayUseName({ database }: Services, caller: Caller, name: string): Promise<void> {
  const shared = sql`select 1 from accounts where org_id = ${caller.orgId} and prefix = ${name.split(".")[0]} and owner_kind <> 'person'`;
  const shadows =
    BUILT_INS.has(name) ||
    FIXED_ACTIONS.some((fixed) => fixed.name === name) ||
    (name.includes(".") && (await one(database, shared)));
  if (shadows) caller.rights.require(ADMIN);
}

/** The same holds for the tools of another person's account, once they can see the action. */
export async function checkMayShare({ database }: Services, caller: Caller, name: string): Promise<void> {
  const accounts = await database.query<AccountRow>(
    sql`select * from accounts where org_id = ${caller.orgId} and prefix = ${name.split(".")[0]} and owner_id <> ${caller.id}`,
  );
  if (accounts.some((account) => toolsOf(account).some((tool) => actionNameOf(account.prefix, tool) === name)))
    caller.rights.require(ADMIN);
}

export async function checkMayChange(services: Services, caller: Caller, action: ActionRow): Promise<ActionRow> {
  await checkMayUseName(services, caller, action.name);
  if (action.approval || action.is_public || action.notify) caller.rights.require(ADMIN);
  if (action.owner_id === null || action.owner_id === caller.id || caller.rights.has(ADMIN)) return action;
  throw forbidden(`${action.name} belongs to another person. Only they or an admin can change it.`);
}

export async function changeable(services: Services, caller: Caller, name: string): Promise<ActionRow> {
  const action = await findCustomAction(services.database, caller, name);
  if (!action) throw notFound("custom action", name);
  return checkMayChange(services, caller, action);
}
