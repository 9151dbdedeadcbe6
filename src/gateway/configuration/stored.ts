import type * as z from "zod";
import { compareText, type JsonObject, withoutKeys } from "../../core/json.ts";
import { allOf } from "../../sdk/every-page.ts";
import { REVOKED_ACCOUNT } from "../../sdk/wire/accounts.ts";
import type { Agent } from "../../sdk/wire/agents.ts";
import { entries, type SectionName } from "../../sdk/wire/configuration.ts";
import type { Caller } from "../access/callers.ts";
import { listRoles } from "../access/roles.ts";
import { listAgents } from "../agents/agents.ts";
import { mapInBatches } from "../base/in-batches.ts";
import type { ActionRow } from "../catalog/custom-action.ts";
import { readPolicies } from "../catalog/policies.ts";
import type { StoredApproval, StoredNotify } from "../catalog/stored-notify.ts";
import type { JobServices } from "../jobs/lifecycle.ts";
import { type AccountRow, credentialsOf, readAccounts } from "../kinds/provider/accounts.ts";
import { fromJson } from "../store/rows.ts";
import { sql } from "../store/sql.ts";

/** One thing as the gateway has it now. `entry` holds ids, and its secrets are open. */
export interface Stored {
  readonly id: string;
  readonly name: string;
  readonly entry: JsonObject;
}

export type Snapshot = Readonly<Record<SectionName, readonly Stored[]>>;

/** Keeps the fields that the section's shape has. Of things that share a name, the later ones get a number. */
function section(shape: z.ZodObject, things: readonly { id: string; name: string }[]): Stored[] {
  const realNames = new Set(things.map(({ name }) => name));
  const taken = new Set<string>();
  return things.map((thing) => {
    let name = thing.name;
    for (let number = 2; taken.has(name) || (name !== thing.name && realNames.has(name)); number++)
      name = `${thing.name.slice(0, 190)} (${number})`;
    taken.add(name);
    const fields = Object.entries({ ...thing, name }).filter(([field]) => Object.hasOwn(shape.shape, field));
    return { id: thing.id, name, entry: Object.fromEntries(fields) };
  });
}

function byName<Thing extends { name: string }>(things: readonly Thing[]): Thing[] {
  return things.toSorted((a, b) => compareText(a.name, b.name));
}

/** Reads all that the organization shares. Private actions and personal accounts are no part of it. */
export async function readSnapshot({ database, catalog, vault }: JobServices, caller: Caller): Promise<Snapshot> {
  const { orgId } = caller;
  // Accounts stay in order of age, since the oldest of a prefix is the one that calls use.
  const accounts = await readAccounts(database, sql`org_id = ${orgId} and owner_kind <> 'person'`);
  const orRevoked = (id: string | undefined): string | undefined =>
    id === undefined || accounts.some((account) => account.id === id) ? id : REVOKED_ACCOUNT;
  const canEmail = accounts.some(({ provider, owner_id }) => provider === "email" && owner_id === null);
  const openNotify = (notify: StoredNotify | undefined): JsonObject | undefined =>
    notify && {
      to: notify.to,
      account_id: notify.to && !canEmail ? REVOKED_ACCOUNT : orRevoked(notify.account_id),
      url: notify.sealed_url && vault.open(notify.sealed_url, orgId),
    };
  const openApproval = (stored: string | null): JsonObject | undefined => {
    const approval = fromJson<StoredApproval>(stored);
    return approval && { ...approval, notify: openNotify(approval.notify) };
  };
  const people = await database.query<{ id: string; name: string; state: string }>(sql`
    select id, name, state from principals where org_id = ${orgId} and kind = 'human' order by state = 'deleted', id`);
  const actions = await database.lists.query<ActionRow>(
    sql`select * from actions where org_id = ${orgId} and visibility = 'organization'`,
  );
  const roles = (await allOf((page) => listRoles(database, caller, page))).filter(
    ({ system_defined }) => !system_defined,
  );
  const openAction = (row: ActionRow): { id: string; name: string } & JsonObject => ({
    // An action that has fields gets its schema from them.
    ...withoutKeys(catalog.present(row, caller), row.input_fields ? ["input_schema"] : []),
    id: row.id,
    name: row.name,
    approval: openApproval(row.approval),
    notify: openNotify(fromJson(row.notify)),
  });
  const openAccount = (row: AccountRow): { id: string; name: string } & JsonObject => ({
    id: row.id,
    name: row.name,
    provider: row.provider,
    prefix: row.prefix,
    owner: { kind: row.owner_kind, id: row.owner_id },
    credentials: credentialsOf(vault, row),
  });
  const agents = (await allOf((page) => listAgents(database, caller, page))).map(
    (agent): Agent => ({
      ...agent,
      integration_access: agent.integration_access.map((access) => ({ ...access, pin: orRevoked(access.pin) })),
    }),
  );
  const policies = (await readPolicies(database, orgId)).map((row) => ({
    ...row,
    actions: JSON.parse(row.actions),
    writes_only: row.writes_only === 1,
    approval: openApproval(row.approval),
  }));
  return {
    people: section(
      entries.people,
      people.map((person) => ({ ...person, inactive: person.state !== "active" || undefined })),
    ),
    roles: section(entries.roles, byName(roles)),
    accounts: section(entries.accounts, accounts.map(openAccount)),
    agents: section(entries.agents, byName(agents)),
    actions: section(entries.actions, byName(await mapInBatches(actions, openAction))),
    policies: section(entries.policies, byName(policies)),
  };
}
