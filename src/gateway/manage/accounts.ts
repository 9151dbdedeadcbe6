import type * as z from "zod";
import type { JsonObject } from "../../core/json.ts";
import { mention, shorten } from "../../core/text.ts";
import type * as wire from "../../sdk/wire/accounts.ts";
import type { Caller } from "../access/callers.ts";
import { ADMIN } from "../access/rights.ts";
import { ApiError, badField, conflict, forbidden, notFound } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { validateField } from "../base/validation.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogServices } from "../jobs/gate.ts";
import type { AccountRow } from "../kinds/provider/accounts.ts";
import { credentialsOf, providerOf, readAccounts, toolsOf } from "../kinds/provider/accounts.ts";
import { actionNameOf, couldNotConnect, type Provider } from "../kinds/provider/provider.ts";
import { withoutSecrets } from "../kinds/provider/secrets.ts";
import type { Services } from "../services/services.ts";
import { exactlyOne, one, type Queries } from "../store/database.ts";
import { fromJson, isoTimesOf, toJson } from "../store/rows.ts";
import { assignments, matching, NOW, row, type Sql, sql } from "../store/sql.ts";
import { isSameAddress } from "./credentials.ts";

function present(account: AccountRow): wire.Account {
  const { id, provider, name, prefix, owner_kind: kind, owner_id } = account;
  return {
    id,
    provider,
    name,
    prefix,
    owner: { kind, id: owner_id },
    actions: toolsOf(account).map((tool) => actionNameOf(prefix, tool)),
    skipped: fromJson(account.skipped),
    ...isoTimesOf(account),
  };
}

/** A person's account is theirs alone. */
function visibleTo(caller: Caller, id?: string): Sql {
  return matching({ org_id: caller.orgId, id }, sql`owner_kind <> 'person' or owner_id = ${caller.id}`);
}

async function find(queries: Queries, caller: Caller, id: string): Promise<AccountRow> {
  const [account] = await readAccounts(queries, visibleTo(caller, id));
  if (!account) throw notFound("account", id);
  return account;
}

export async function getAccount(queries: Queries, caller: Caller, id: string): Promise<wire.Account> {
  return present(await find(queries, caller, id));
}

export async function listAccounts(queries: Queries, caller: Caller): Promise<wire.Account[]> {
  return (await readAccounts(queries, visibleTo(caller))).map(present);
}

/** Checks credentials, asks the service for its tools where it has its own, and gives the columns to store. */
export async function connectionColumns(
  services: Services,
  { id, prefix }: Pick<AccountRow, "id" | "prefix">,
  provider: Provider,
  given: JsonObject,
): Promise<Pick<AccountRow, "sealed_credentials" | "tools" | "skipped">> {
  const credentials = validateField(provider.credentials, given, "credentials");
  provider.checkAddress(credentials, services.policy);
  const listing = await provider.listTools?.(credentials, services, prefix).catch((error) => {
    if (error instanceof ApiError) throw error;
    throw badField("credentials", `do not work. ${shorten(withoutSecrets(couldNotConnect(error).error, given), 500)}`);
  });
  return {
    sealed_credentials: services.vault.seal(JSON.stringify(credentials), id),
    tools: toJson(listing?.tools) ?? null,
    skipped: toJson(listing?.skipped) ?? null,
  };
}

/** What `connectionColumns` gave, for a caller that must use the network before it begins to write. */
export interface Connection {
  readonly id: string;
  readonly columns: Awaited<ReturnType<typeof connectionColumns>>;
}

function prefixOf(catalog: Catalog, { fixed }: Provider, given: string | undefined): string {
  if (fixed && (given ?? fixed.prefix) !== fixed.prefix)
    throw badField("prefix", `is always ${fixed.prefix} for this provider.`);
  if (fixed) return fixed.prefix;
  if (!given) throw badField("prefix", "is required: the account's tools are called <prefix>.<tool>.");
  const taken = ["mobius.", ...catalog.platformKinds.flatMap(({ reservedNames }) => reservedNames)];
  if (taken.some((name) => name.startsWith(`${given}.`))) throw badField("prefix", `${mention(given)} is reserved.`);
  return given;
}

async function ownerIdOf(
  queries: Queries,
  caller: Caller,
  { kind, id }: wire.Account["owner"],
): Promise<string | null> {
  if (kind === "person") {
    if (caller.kind !== "human" || (id ?? caller.id) !== caller.id)
      throw forbidden("A personal account is connected by that person, with their own key.");
    return caller.id;
  }
  // Others' calls will go through it.
  caller.rights.require(ADMIN);
  if (kind === "organization") {
    if (id) throw badField("owner.id", "must be null for the organization.");
    return null;
  }
  const isAgent = sql`select 1 from principals where org_id = ${caller.orgId} and id = ${id} and kind = 'agent' and state <> 'deleted'`;
  if (!id || !(await one(queries, isAgent))) throw badField("owner.id", "must be an agent's id.");
  return id;
}

export async function createAccount(
  services: CatalogServices,
  caller: Caller,
  input: z.output<typeof wire.createAccount>,
  connection?: Connection,
): Promise<wire.Account> {
  const provider = providerOf(input.provider);
  const id = connection?.id ?? newId("acct");
  const prefix = prefixOf(services.catalog, provider, input.prefix);
  const values = row({
    id,
    org_id: caller.orgId,
    provider: input.provider,
    name: input.name,
    prefix,
    owner_kind: input.owner.kind,
    owner_id: await ownerIdOf(services.database, caller, input.owner),
    ...(connection?.columns ?? (await connectionColumns(services, { id, prefix }, provider, input.credentials))),
    marked_by_admin: Number(caller.rights.has(ADMIN)),
    created_at: NOW,
    updated_at: NOW,
  });
  return present(await exactlyOne(services.database, sql`insert into accounts ${values} returning *`));
}

async function findChangeable(queries: Queries, caller: Caller, id: string): Promise<AccountRow> {
  const account = await find(queries, caller, id);
  if (account.owner_kind !== "person") caller.rights.require(ADMIN);
  return account;
}

/** With or without changes, this reads the service's tools again. */
export async function updateAccount(
  services: Services,
  caller: Caller,
  id: string,
  { name, credentials }: wire.UpdateAccount,
  connection?: Connection,
): Promise<wire.Account> {
  const account = await findChangeable(services.database, caller, id);
  const columns =
    connection?.columns ??
    (await connectionColumns(
      services,
      account,
      providerOf(account.provider),
      credentials ?? credentialsOf(services.vault, account),
    ));
  const hasMoved =
    credentials &&
    !isSameAddress(
      credentialsOf(services.vault, account),
      JSON.parse(services.vault.open(columns.sealed_credentials, id)),
    );
  const changes = assignments({
    name,
    ...(credentials ? columns : { tools: columns.tools, skipped: columns.skipped }),
    marked_by_admin: Number(caller.rights.has(ADMIN)),
    address_version: account.address_version + Number(hasMoved === true),
    version: account.version + 1,
    updated_at: NOW,
  });
  // Reading the tools takes time, and they must not be stored beside credentials that came meanwhile.
  const updated = await one(
    services.database,
    sql`update accounts set ${changes} where id = ${id} and version = ${account.version} returning id`,
  );
  if (!updated) throw conflict(`${account.name} was changed or revoked just now. Read it, and try again.`);
  return getAccount(services.database, caller, id);
}

/** Changes only the name, so the service is not asked. It returns false if the account has that name already. */
export async function renameAccount(queries: Queries, id: string, name: string): Promise<boolean> {
  const changes = assignments({ name, version: sql`version + 1` });
  const renamed = sql`update accounts set ${changes} where id = ${id} and name <> ${name} returning id`;
  return (await one(queries, renamed)) !== undefined;
}

/** Each action of the account, with all that is stored of it. */
function toolTexts(account: AccountRow): Map<string, string> {
  return new Map(toolsOf(account).map((tool) => [actionNameOf(account.prefix, tool), JSON.stringify(tool)]));
}

/** Reads the service's tools again, and says how they differ. */
export async function refreshAccount(services: Services, caller: Caller, id: string): Promise<wire.AccountChanges> {
  const before = toolTexts(await findChangeable(services.database, caller, id));
  const { skipped = [] } = await updateAccount(services, caller, id, {});
  const after = toolTexts(await find(services.database, caller, id));
  return {
    added: [...after.keys()].filter((name) => !before.has(name)),
    removed: [...before.keys()].filter((name) => !after.has(name)),
    changed: [...after.keys()].filter((name) => before.has(name) && before.get(name) !== after.get(name)),
    skipped,
  };
}

export async function revokeAccount(queries: Queries, caller: Caller, id: string): Promise<void> {
  await findChangeable(queries, caller, id);
  await queries.query(sql`delete from accounts where id = ${id}`);
}
