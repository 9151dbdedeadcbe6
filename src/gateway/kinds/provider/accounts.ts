import { LRUCache } from "lru-cache";
import type { JsonObject } from "../../../core/json.ts";
import { suggest } from "../../../core/suggest.ts";
import { mention } from "../../../core/text.ts";
import type { Caller } from "../../access/callers.ts";
import { ApiError, badField } from "../../base/errors.ts";
import { one, type Queries } from "../../store/database.ts";
import type { Timestamps } from "../../store/rows.ts";
import { fromJson } from "../../store/rows.ts";
import { list, matching, type Sql, sql } from "../../store/sql.ts";
import type { Vault } from "../../store/vault.ts";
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
  /** Rises with every change to the row. */
  readonly version: number;
  /** The operations that could not be made tools, as JSON. */
  readonly skipped: string | null;
  readonly sealed_credentials: string;
  /** The tools that its service listed when it was last asked, as JSON. */
  readonly tools: string | null;
  /** 1 if it was an admin who last had the tools read, and so accepted their annotations. */
  readonly marked_by_admin: number;
  /** Rises each time the address in its credentials changes. */
  readonly address_version: number;
}

/** An API's tools can be megabytes, so a row is read and parsed once for each version of it. */
const knownRows = new LRUCache<string, AccountRow>({
  max: 10_000,
  maxSize: 256 * 1024 * 1024,
  sizeCalculation: (account) => account.sealed_credentials.length + (account.tools?.length ?? 0),
});
const parsedTools = new WeakMap<AccountRow, readonly ProviderTool[]>();
const openedCredentials = new WeakMap<AccountRow, JsonObject>();

type AccountVersion = Pick<AccountRow, "id" | "version" | "updated_at">;

function cacheKey({ id, version, updated_at }: AccountVersion): string {
  return `${id} ${version} ${updated_at}`;
}

/** The accounts that match, oldest first. The database says each time which there are, and in which version. */
export async function readAccounts(queries: Queries, where: Sql): Promise<AccountRow[]> {
  const versions = await queries.query<AccountVersion>(
    sql`select id, version, updated_at from accounts where ${where} order by id`,
  );
  const accounts: AccountRow[] = [];
  for (const version of versions) {
    const account =
      knownRows.get(cacheKey(version)) ??
      (await one<AccountRow>(queries, sql`select * from accounts where id = ${version.id}`));
    if (!account) continue;
    knownRows.set(cacheKey(account), account);
    accounts.push(account);
  }
  return accounts;
}

export function toolsOf(account: AccountRow): readonly ProviderTool[] {
  const tools =
    PROVIDERS.get(account.provider)?.fixed?.tools ?? parsedTools.get(account) ?? fromJson(account.tools) ?? [];
  parsedTools.set(account, tools);
  return tools;
}

export function credentialsOf(vault: Vault, account: AccountRow): JsonObject {
  const credentials = openedCredentials.get(account) ?? JSON.parse(vault.open(account.sealed_credentials, account.id));
  openedCredentials.set(account, credentials);
  return credentials;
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
  const accounts = await readAccounts(queries, where);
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
