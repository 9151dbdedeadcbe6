import { REVOKED_ACCOUNT } from "../../sdk/wire/accounts.ts";
import type { Notify } from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { ADMIN } from "../access/rights.ts";
import { checkEndpoint } from "../base/endpoints.ts";
import { badField } from "../base/errors.ts";
import type { StoredNotify } from "../catalog/stored-notify.ts";
import type { Services } from "../services/services.ts";
import { one, type Queries } from "../store/database.ts";
import { matching, sql } from "../store/sql.ts";

/** Stands for the path and query of an address that is read back. */
const HIDDEN_PATH = "/***";

async function checkCanEmail(queries: Queries, orgId: string, field: string, id: string | undefined): Promise<void> {
  const where = matching({ org_id: orgId, id, provider: "email", owner_kind: "organization" });
  if (id === REVOKED_ACCOUNT || (await one(queries, sql`select 1 from accounts where ${where}`))) return;
  throw badField(
    id ? `${field}.account_id` : field,
    "needs an email account of the organization. Connect one with `foyer gateway accounts create email`.",
  );
}

/** Checks who is to be told, and returns what to store. An address given as it was read back keeps the stored one. */
export async function checkNotify(
  { database, policy, vault }: Services,
  caller: Caller,
  field: string,
  notify: Notify,
  stored: StoredNotify | undefined,
): Promise<StoredNotify> {
  caller.rights.require(ADMIN);
  const { to, account_id: accountId, url } = notify;
  if (to) await checkCanEmail(database, caller.orgId, field, accountId);
  else if (accountId) throw badField(`${field}.account_id`, "is only for email, which needs to.");
  if (url === undefined) return notify;
  if (stored?.sealed_url && (url === stored.url || url === vault.open(stored.sealed_url, caller.orgId)))
    return { ...notify, url: stored.url, sealed_url: stored.sealed_url };
  if (url.endsWith(HIDDEN_PATH))
    throw badField(`${field}.url`, "must be the whole address, and not as it is read back.");
  checkEndpoint(`${field}.url`, url, policy);
  return { ...notify, url: new URL(url).origin + HIDDEN_PATH, sealed_url: vault.seal(url, caller.orgId) };
}
