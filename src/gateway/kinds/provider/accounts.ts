import type { Caller } from "../../access/callers.ts";
import { ApiError } from "../../base/errors.ts";
import type { AccountRow, Definition } from "../../catalog/definition.ts";
import type { Queries } from "../../store/database.ts";
import { fromJson } from "../../store/rows.ts";
import { list, matching, sql } from "../../store/sql.ts";
import type { ProviderTool } from "./provider.ts";
import { PROVIDERS } from "./registry.ts";

export function actionNameOf(prefix: string, { tool }: ProviderTool): string {
  return `${prefix}.${tool.replace(/[^\w.-]/g, "_")}`.slice(0, 128);
}

export function toolsOf(account: AccountRow): readonly ProviderTool[] {
  return PROVIDERS.get(account.provider)?.fixed?.tools ?? fromJson(account.tools) ?? [];
}

function definitionsOf(prefix: string, tools: readonly ProviderTool[], account?: AccountRow): Definition[] {
  return tools.map((tool) => ({
    ...tool,
    name: actionNameOf(prefix, tool),
    kind: "provider",
    integration: prefix,
    account,
  }));
}

/** These are in the catalog even with no account, as needing setup. */
export const FIXED_ACTIONS = [...PROVIDERS.values()].flatMap(({ fixed }) =>
  fixed ? definitionsOf(fixed.prefix, fixed.tools) : [],
);

/** The accounts that a caller may use, best first: the served person's, its own, then the organization's, each oldest first. */
async function usableAccounts(queries: Queries, caller: Caller, prefix?: string): Promise<AccountRow[]> {
  const served = caller.driver?.kind === "human" ? caller.driver.id : null;
  const where = matching(
    { org_id: caller.orgId, prefix },
    sql`owner_id is null or owner_id in ${list([caller.id, served])}`,
  );
  const accounts = await queries.query<AccountRow>(sql`select * from accounts where ${where} order by id`);
  const rank = ({ owner_id }: AccountRow): number => (owner_id === null ? 2 : Number(owner_id === caller.id));
  return accounts
    .filter((account) => {
      const access = caller.grant?.integrations.find(({ provider }) => provider === account.prefix);
      return access?.pin ? access.pin === account.id : rank(account) > 0 || access?.act_as_user === true;
    })
    .sort((a, b) => rank(a) - rank(b));
}

function accountDenied(): ApiError {
  return new ApiError(
    403,
    "account_denied",
    "The chosen account was revoked, or is not one that this caller may use. No other account is tried.",
  );
}

/** A provider's action, on the one account that this call will use. With `accountId`, that account or a denial. */
export async function providerAction(
  queries: Queries,
  caller: Caller,
  name: string,
  accountId: string | undefined,
): Promise<Definition | undefined> {
  const [prefix = ""] = name.split(".");
  const usable = await usableAccounts(queries, caller, prefix);
  const account = accountId === undefined ? usable[0] : usable.find(({ id }) => id === accountId);
  const isPinned = caller.grant?.integrations.some(({ provider, pin }) => provider === prefix && pin);
  if (!account && (accountId !== undefined || isPinned)) throw accountDenied();
  return (account ? definitionsOf(prefix, toolsOf(account), account) : FIXED_ACTIONS).find(
    (definition) => definition.name === name,
  );
}

export async function providerActions(queries: Queries, caller: Caller): Promise<Definition[]> {
  const best = new Map(
    (await usableAccounts(queries, caller)).toReversed().map((account) => [account.prefix, account]),
  );
  return [
    ...FIXED_ACTIONS,
    ...[...best].flatMap(([prefix, account]) => definitionsOf(prefix, toolsOf(account), account).reverse()),
  ];
}
