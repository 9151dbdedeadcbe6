import { compareText } from "../../core/json.ts";
import type { Approval, CatalogEntry } from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { activeApprovers, activePeople } from "../approvals/approvers.ts";
import { badField, notFound } from "../base/errors.ts";
import { BUILT_INS } from "../kinds/builtin/builtin.ts";
import { providerAction, providerActions } from "../kinds/provider/accounts.ts";
import { type OnlineWorker, onlineWorkers, serves } from "../kinds/worker/presence.ts";
import { one, type Queries } from "../store/database.ts";
import { fromJson } from "../store/rows.ts";
import { sql } from "../store/sql.ts";
import { type ActionRow, type Definition, definitionOf, presentAction, visibleActions } from "./definition.ts";

export function findCustomAction(queries: Queries, caller: Caller, name: string): Promise<ActionRow | undefined> {
  return one(queries, sql`select * from actions where name = ${name} and ${visibleActions(caller)}`);
}

/** What a name means to this caller. A custom action shadows a platform one, for those who can see it. */
export async function resolveAction(
  queries: Queries,
  caller: Caller,
  name: string,
  accountId?: string,
): Promise<Definition> {
  const custom = await findCustomAction(queries, caller, name);
  const definition = custom
    ? definitionOf(custom)
    : (BUILT_INS.get(name) ?? (await providerAction(queries, caller, name, accountId)));
  if (!definition) throw notFound("action", name);
  if (accountId !== undefined && !definition.account)
    throw badField("account_id", `is only for a provider's action, and ${name} is not one.`);
  return definition;
}

/** What decides whether an organization's actions can run now. */
interface Availability {
  readonly workers: readonly OnlineWorker[];
  readonly people: ReadonlySet<string>;
}

async function availabilityIn(queries: Queries, orgId: string): Promise<Availability> {
  return { workers: await onlineWorkers(queries, orgId), people: await activePeople(queries, orgId) };
}

function reasonNotReady(definition: Definition, { workers, people }: Availability): string | undefined {
  if (definition.kind === "provider" && !definition.account) return "not_configured";
  if (definition.kind === "worker" && !workers.some((worker) => serves(worker, definition)))
    return "provider_unavailable";
  const rule = fromJson<Approval>(definition.custom?.approval ?? null);
  return rule && activeApprovers(rule, people).length === 0 ? "inactive" : undefined;
}

function entryOf(definition: Definition, caller: Caller, availability: Availability): CatalogEntry {
  const { name, title, description, kind, custom, inputSchema } = definition;
  const { idempotent = false, destructive = false, read_only = false } = definition.annotations;
  const scope = custom ? "custom" : "platform";
  const reason = reasonNotReady(definition, availability);
  return {
    ...(custom ? presentAction(custom, caller) : { name, title, description, input_schema: fromJson(inputSchema) }),
    endpoint_kind: kind === "provider" ? "builtin" : kind,
    integration: definition.integration,
    source: scope,
    definition_scope: scope,
    readiness: reason ? "needs_setup" : "ready",
    readiness_reason: reason,
    risk: destructive ? "high" : read_only ? "low" : "medium",
    annotations: { idempotent, destructive, read_only },
  };
}

export async function catalogEntry(queries: Queries, caller: Caller, name: string): Promise<CatalogEntry> {
  return entryOf(await resolveAction(queries, caller, name), caller, await availabilityIn(queries, caller.orgId));
}

export async function listDefinitions(queries: Queries, caller: Caller): Promise<Definition[]> {
  const custom = await queries.query<ActionRow>(sql`select * from actions where ${visibleActions(caller)}`);
  // Later ones win.
  const all = [...(await providerActions(queries, caller)), ...BUILT_INS.values(), ...custom.map(definitionOf)];
  const byName = new Map(all.map((definition) => [definition.name, definition]));
  return [...byName.values()].sort((a, b) => compareText(a.name, b.name));
}

export async function listCatalog(queries: Queries, caller: Caller): Promise<CatalogEntry[]> {
  const availability = await availabilityIn(queries, caller.orgId);
  return (await listDefinitions(queries, caller)).map((definition) => entryOf(definition, caller, availability));
}
