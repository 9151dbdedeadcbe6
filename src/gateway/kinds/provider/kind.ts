import { traceHeaders } from "../../base/trace.ts";
import type { NotReady, PlatformDefinition, PlatformKind } from "../../catalog/action-kind.ts";
import type { Attempt, JobToRun, Reauthorize } from "../../catalog/executor.ts";
import type { Services } from "../../services/services.ts";
import { one } from "../../store/database.ts";
import { sql } from "../../store/sql.ts";
import type { AccountRow } from "./accounts.ts";
import { chooseAccount, credentialsOf, providerOf, readAccounts, toolsOf, usableAccounts } from "./accounts.ts";
import { actionNameOf, type ProviderTool } from "./provider.ts";
import { PROVIDERS } from "./registry.ts";
import { withoutSecrets } from "./secrets.ts";
import { toToolContent } from "./tool-content.ts";

interface ProviderDefinition extends PlatformDefinition {
  readonly tool: ProviderTool;
  readonly accountRow?: AccountRow;
}

function prefixOf(actionName: string): string {
  return actionName.split(".")[0] ?? "";
}

function definitionsOf(prefix: string, tools: readonly ProviderTool[], accountRow?: AccountRow): ProviderDefinition[] {
  const account = accountRow && {
    id: accountRow.id,
    privateTo: accountRow.owner_kind === "person" ? accountRow.owner_id : null,
  };
  return tools.map((tool) => ({
    ...tool,
    tool,
    source: "platform",
    kind: providerKind,
    name: actionNameOf(prefix, tool),
    integration: prefix,
    isMarkedByAdmin: accountRow?.marked_by_admin === 1,
    destination: [accountRow?.address_version, tool],
    account,
    accountRow,
  }));
}

const knownDefinitions = new WeakMap<AccountRow, readonly ProviderDefinition[]>();

/** Made once for each version of an account. If two tools come to one name, `find` takes the first, so it comes last. */
function listedDefinitionsOf(account: AccountRow): readonly ProviderDefinition[] {
  const definitions =
    knownDefinitions.get(account) ?? definitionsOf(account.prefix, toolsOf(account), account).reverse();
  knownDefinitions.set(account, definitions);
  return definitions;
}

/** Tools that are the same for every account are listed even with none, as needing setup. */
const FIXED_TOOLS = [...PROVIDERS.values()].flatMap(({ fixed }) => fixed ?? []);

function placeholders(): ProviderDefinition[] {
  return FIXED_TOOLS.flatMap(({ prefix, tools }) => definitionsOf(prefix, tools));
}

/** Calls the provider on the account that the job was given, and on no other. */
async function execute(
  services: Services,
  job: JobToRun,
  { accountRow: account, tool }: ProviderDefinition,
  reauthorize: Reauthorize,
): Promise<Attempt> {
  if (!account) throw new Error("A provider's job has no account.");
  const credentials = credentialsOf(services.vault, account);
  const signal = AbortSignal.timeout(services.settings.deliveryTimeoutMs);
  const call = {
    credentials,
    tool,
    input: JSON.parse(job.input),
    traceHeaders: traceHeaders(job),
    signal,
    reauthorize,
  };
  const attempt = await providerOf(account.provider).call(call, services);
  return "error" in attempt ? { ...attempt, error: withoutSecrets(attempt.error, credentials) } : attempt;
}

function notReady({ name, account }: ProviderDefinition): NotReady | undefined {
  if (account) return undefined;
  return {
    reason: "not_configured",
    label: "Needs an account",
    message: `${name} has no account that you may use. Connect one at /v1/accounts.`,
  };
}

/** Actions that run through a connected account of an outside service. */
export const providerKind: PlatformKind<ProviderDefinition> = {
  source: "platform",
  name: "provider",
  label: "Account",
  executor: { execute },
  readiness: async () => ({ of: notReady }),
  toToolContent,
  reservedNames: FIXED_TOOLS.flatMap(({ prefix, tools }) => tools.map((tool) => actionNameOf(prefix, tool))),

  checkInput({ accountRow, tool }, input): void {
    if (accountRow) providerOf(accountRow.provider).checkInput?.(tool, input);
  },

  details({ accountRow, tool }): [string, string][] {
    if (!accountRow) return [];
    return [["Account", accountRow.name], ...(providerOf(accountRow.provider).details?.(tool) ?? [])];
  },

  async find(queries, caller, name, accountId): Promise<ProviderDefinition | undefined> {
    const account = await chooseAccount(queries, caller, prefixOf(name), accountId);
    if (!account) return placeholders().find((definition) => definition.name === name);
    const tool = toolsOf(account).find((each) => actionNameOf(account.prefix, each) === name);
    return tool && definitionsOf(account.prefix, [tool], account)[0];
  },

  async list(queries, caller): Promise<ProviderDefinition[]> {
    const bestByPrefix = new Map<string, AccountRow>();
    for (const account of await usableAccounts(queries, caller)) {
      if (!bestByPrefix.has(account.prefix)) bestByPrefix.set(account.prefix, account);
    }
    return placeholders().concat(...[...bestByPrefix.values()].map(listedDefinitionsOf));
  },

  async isSharedName(queries, caller, name): Promise<boolean> {
    if (!name.includes(".")) return false;
    const shared = sql`select 1 from accounts where org_id = ${caller.orgId} and prefix = ${prefixOf(name)} and owner_kind <> 'person'`;
    return (await one(queries, shared)) !== undefined;
  },

  async isOthersName(queries, caller, name): Promise<boolean> {
    const accounts = await readAccounts(
      queries,
      sql`org_id = ${caller.orgId} and prefix = ${prefixOf(name)} and owner_id <> ${caller.id}`,
    );
    return accounts.some((account) => toolsOf(account).some((tool) => actionNameOf(account.prefix, tool) === name));
  },
};
