import { suggest } from "../../../core/suggest.ts";
import { mention } from "../../../core/text.ts";
import type { Caller } from "../../access/callers.ts";
import { ApiError, badField } from "../../base/errors.ts";
import type { Queries } from "../../store/database.ts";
import type { Timestamps } from "../../store/rows.ts";
import { fromJson } from "../../store/rows.ts";
import { list, matching, sql } from "../../store/sql.ts";
import type { Provider, ProviderTool } from "./provider.ts";
import { PROVIDERS } from "./registry.ts";

/** A connected account as it is stored. */
export interface AccountRow extends Timestamps {
  readonly id: string;
  readonly provider: string;
  readonly name: string;
  readonly prefix: string;
  readonly owner_kind: "organization" | "person" | "agent";
  readonly owner_id: string | null;
  readonly sealed_credentials: string;
  /** The tools that its service listed when it was last asked, as JSON. */
  readonly tools: string | null;
  /** 1 if it was an admin who last had the tools read, and so accepted their annotations. */
  readonly marked_by_admin: number;
  /** Rises each time the address in its credentials changes. */
  readonly address_version: number;
}

export function actionNameOf(prefix: string, { tool }: ProviderTool): string {
  return `${prefix}.${tool.replace(/[^\w.-]/g, "_")}`.slice(0, 128);
}

export function toolsOf(account: AccountRow): readonly ProviderTool[] {
  return PROVIDERS.get(account.provider)?.fixed?.tools ?? fromJson(account.tools) ?? [];
}

export function providerOf(name: string): Provider {
  const provider = PROVIDERS.get(name);
  if (!provider) throw badField("provider", `${mention(name)} is not known. ${suggest(name, [...PROVIDERS.keys()])}`);
  return provider;
}

/**
 * Accounts with a lower rank are preferred: the account of the person who drives the agent, then the caller's own,
 * then the organization's.
 */
function rankOf(account: AccountRow, caller: Caller): number {
  if (account.owner_id === null) return 2;
  return account.owner_id === caller.id ? 1 : 0;
}

function mayUse(caller: Caller, account: AccountRow): boolean {
  const access = caller.grant?.integrations.find(({ provider }) => provider === account.prefix);
  if (access?.pin) return access.pin === account.id;
  const isDrivers = account.owner_id !== null && account.owner_id !== caller.id;
  return !isDrivers || access?.act_as_user === true;
}

/** The accounts that a caller may use, best first and then oldest first. */
export async function usableAccounts(queries: Queries, caller: Caller, prefix?: string): Promise<AccountRow[]> {
  const personId = caller.driver?.kind === "human" ? caller.driver.id : null;
  const where = matching(
    { org_id: caller.orgId, prefix },
    sql`owner_id is null or owner_id in ${list([caller.id, personId])}`,
  );
  const accounts = await queries.query<AccountRow>(sql`select * from accounts where ${where} order by id`);
  return accounts.filter((account) => mayUse(caller, account)).sort((a, b) => rankOf(a, caller) - rankOf(b, caller));
}

/** The one account that a call will use. If a particular one was asked for or pinned, no other is tried. */
export async function chooseAccount(
  queries: Queries,
  caller: Caller,
  prefix: string,
  accountId: string | undefined,
): Promise<AccountRow | undefined> {
  const usable = await usableAccounts(queries, caller, prefix);
  const account = accountId === undefined ? usable[0] : usable.find(({ id }) => id === accountId);
  const isPinned = caller.grant?.integrations.some(({ provider, pin }) => provider === prefix && pin);
  if (account || (accountId === undefined && !isPinned)) return account;
  const message = "The chosen account was revoked, or is not one that this caller may use. No other account is tried.";
  throw new ApiError(403, "account_denied", message);
}
