import type * as z from "zod";
import type { JsonObject } from "../../core/json.ts";
import { mention, shorten } from "../../core/text.ts";
import type * as wire from "../../sdk/wire/accounts.ts";
import type { Caller } from "../access/callers.ts";
import { ADMIN } from "../access/rights.ts";
import { badField, forbidden, notFound } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { validateField } from "../base/validation.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogServices } from "../jobs/gate.ts";
import type { AccountRow } from "../kinds/provider/accounts.ts";
import { actionNameOf, providerOf, toolsOf } from "../kinds/provider/accounts.ts";
import { couldNotConnect, type Provider, withoutSecrets } from "../kinds/provider/provider.ts";
import type { Services } from "../services/services.ts";
import { exactlyOne, one, type Queries } from "../store/database.ts";
import { isoTimesOf, toJson } from "../store/rows.ts";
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
    ...isoTimesOf(account),
  };
}

/** A person's account is theirs alone. */
function visibleTo(caller: Caller, id?: string): Sql {
  return matching({ org_id: caller.orgId, id }, sql`owner_kind <> 'person' or owner_id = ${caller.id}`);
}

async function find(queries: Queries, caller: Caller, id: string): Promise<AccountRow> {
  const account = await one<AccountRow>(queries, sql`select * from accounts where ${visibleTo(caller, id)}`);
  if (!account) throw notFound("account", id);
  return account;
}

export async function getAccount(queries: Queries, caller: Caller, id: string): Promise<wire.Account> {
  return present(await find(queries, caller, id));
}

export async function listAccounts(queries: Queries, caller: Caller): Promise<wire.Account[]> {
  return (await queries.query<AccountRow>(sql`select * from accounts where ${visibleTo(caller)} order by id`)).map(
    present,
  );
}

/** Checks credentials, asks the service for its tools where it has its own, and gives the columns to store. */
async function connectionColumns(
  services: Services,
  id: string,
  provider: Provider,
  given: JsonObject,
): Promise<{ sealed_credentials: string; tools: string | null }> {
  const credentials = validateField(provider.credentials, given, "credentials");
  provider.checkAddress(credentials, services.policy);
  const tools = await provider.listTools?.(credentials, services).catch((error) => {
    throw badField("credentials", `do not work. ${shorten(withoutSecrets(couldNotConnect(error).error, given), 500)}`);
  });
  return { sealed_credentials: services.vault.seal(JSON.stringify(credentials), id), tools: toJson(tools) ?? null };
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
): Promise<wire.Account> {
  const provider = providerOf(input.provider);
  const id = newId("acct");
  const values = row({
    id,
    org_id: caller.orgId,
    provider: input.provider,
    name: input.name,
    prefix: prefixOf(services.catalog, provider, input.prefix),
    owner_kind: input.owner.kind,
    owner_id: await ownerIdOf(services.database, caller, input.owner),
    ...(await connectionColumns(services, id, provider, input.credentials)),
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
): Promise<wire.Account> {
  const account = await findChangeable(services.database, caller, id);
  const columns = await connectionColumns(
    services,
    id,
    providerOf(account.provider),
    credentials ?? JSON.parse(services.vault.open(account.sealed_credentials, id)),
  );
  const open = (sealed: string): JsonObject => JSON.parse(services.vault.open(sealed, id));
  const hasMoved = !isSameAddress(open(account.sealed_credentials), open(columns.sealed_credentials));
  const changes = assignments({
    name,
    ...(credentials ? columns : { tools: columns.tools }),
    marked_by_admin: Number(caller.rights.has(ADMIN)),
    address_version: credentials && sql`address_version + ${Number(hasMoved)}`,
    updated_at: NOW,
  });
  await services.database.query(sql`update accounts set ${changes} where id = ${id}`);
  return getAccount(services.database, caller, id);
}

export async function revokeAccount(queries: Queries, caller: Caller, id: string): Promise<void> {
  await findChangeable(queries, caller, id);
  await queries.query(sql`delete from accounts where id = ${id}`);
}
