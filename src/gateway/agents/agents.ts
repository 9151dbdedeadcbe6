import type * as z from "zod";
import { mention } from "../../core/text.ts";
import { REVOKED_ACCOUNT } from "../../sdk/wire/accounts.ts";
import type * as wire from "../../sdk/wire/agents.ts";
import type { Paginated } from "../../sdk/wire/common.ts";
import { actingAs, type Caller } from "../access/callers.ts";
import { grants, permissionsForSelectors, selects } from "../access/grants.ts";
import { changePrincipal, insertPrincipal, markPrincipalDeleted } from "../access/principals.ts";
import { isPermission, USE } from "../access/rights.ts";
import { alreadyExists, badField, notFound } from "../base/errors.ts";
import { sha256 } from "../base/ids.ts";
import { asSelected } from "../jobs/authorization.ts";
import type { CatalogServices } from "../jobs/gate.ts";
import { type Database, one, type Queries } from "../store/database.ts";
import { readPage } from "../store/pages.ts";
import { fromJson, isoTimesOf, type Timestamps, toJson } from "../store/rows.ts";
import { assignments, matching, NOW, sql } from "../store/sql.ts";

// An agent is a principal with a grant, so it lives in the same table.
interface AgentRow extends Timestamps {
  id: string;
  name: string;
  state: string;
  description: string | null;
  tool_selectors: string | null;
  integration_access: string | null;
  tags: string | null;
}

type Changes = z.output<typeof wire.updateAgent>;

const AGENTS = sql`kind = 'agent' and state <> 'deleted'`;

function present(agent: AgentRow): wire.Agent {
  return {
    id: agent.id,
    principal_id: agent.id,
    name: agent.name,
    description: agent.description ?? undefined,
    status: agent.state === "active" ? "active" : "inactive",
    tool_selectors: fromJson(agent.tool_selectors) ?? [],
    integration_access: fromJson(agent.integration_access) ?? [],
    tags: fromJson(agent.tags),
    ...isoTimesOf(agent),
  };
}

async function readAgent(queries: Queries, orgId: string, id: string): Promise<wire.Agent> {
  const found = await one<AgentRow>(
    queries,
    sql`select * from principals where org_id = ${orgId} and id = ${id} and ${AGENTS}`,
  );
  if (!found) throw notFound("agent", id);
  return present(found);
}

/** An agent may read itself. Anyone else needs to be able to use the catalog. */
export function getAgent(queries: Queries, caller: Caller, id: string): Promise<wire.Agent> {
  if (caller.id !== id) caller.rights.require(USE);
  return readAgent(queries, caller.orgId, id);
}

export function listAgents(
  database: Database,
  caller: Caller,
  query: z.output<typeof wire.agentQuery>,
): Promise<Paginated<wire.Agent>> {
  const state = query.status && (query.status === "active" ? "active" : "disabled");
  return readPage(
    database.lists,
    "principals",
    matching({ org_id: caller.orgId, name: query.name, id: query.principal_id, state }, AGENTS),
    query,
    present,
  );
}

function checkSelectors(caller: Caller, selectors: readonly wire.Selector[]): void {
  for (const [index, selector] of selectors.entries()) {
    const [permission = ""] = permissionsForSelectors([{ ...selector, exclude: false }]);
    const isWildcardAsExact = selector.selector_type === "exact" && permission.endsWith("*");
    if (!isPermission(permission) || isWildcardAsExact) {
      throw badField(
        `tool_selectors.${index}.selector`,
        `is not a name that a selector of the type ${selector.selector_type} takes, got ${mention(selector.selector)}.`,
      );
    }
  }
  caller.rights.requireAll(permissionsForSelectors(selectors));
}

async function checkIntegrationAccess(
  queries: Queries,
  orgId: string,
  agentId: string,
  access: readonly wire.IntegrationAccess[],
): Promise<void> {
  for (const [index, { provider, pin }] of access.entries()) {
    if (access.findIndex((other) => other.provider === provider) < index)
      throw badField(`integration_access.${index}.provider`, "is named twice.");
    const pinned = sql`select 1 from accounts where org_id = ${orgId} and id = ${pin} and prefix = ${provider}
      and (owner_id is null or owner_id = ${agentId})`;
    if (pin && pin !== REVOKED_ACCOUNT && !(await one(queries, pinned)))
      throw badField(
        `integration_access.${index}.pin`,
        `must be a ${provider} account of the organization or of this agent.`,
      );
  }
}

async function applyChanges(transaction: Queries, caller: Caller, id: string, changes: Changes): Promise<wire.Agent> {
  const { name, status } = changes;
  checkSelectors(caller, changes.tool_selectors ?? []);
  await checkIntegrationAccess(transaction, caller.orgId, id, changes.integration_access ?? []);
  const namesake = sql`select 1 from principals where org_id = ${caller.orgId} and name = ${name} and id <> ${id} and ${AGENTS}`;
  if (name && (await one(transaction, namesake))) throw alreadyExists("agent", name);
  const columns = assignments({
    name,
    description: changes.description,
    state: status && (status === "active" ? "active" : "disabled"),
    tool_selectors: toJson(changes.tool_selectors),
    integration_access: toJson(changes.integration_access),
    tags: toJson(changes.tags),
    updated_at: NOW,
  });
  await transaction.query(sql`update principals set ${columns} where id = ${id}`);
  return readAgent(transaction, caller.orgId, id);
}

export function createAgent(
  database: Database,
  caller: Caller,
  input: Changes & { name: string },
): Promise<wire.Agent> {
  return database.transaction(async (transaction) =>
    applyChanges(
      transaction,
      caller,
      await insertPrincipal(transaction, caller.orgId, "agent", { name: input.name }),
      input,
    ),
  );
}

export async function updateAgent(
  database: Database,
  caller: Caller,
  id: string,
  changes: Changes,
): Promise<wire.Agent> {
  await readAgent(database, caller.orgId, id);
  return changePrincipal(database, caller, id, (transaction) => applyChanges(transaction, caller, id, changes));
}

export async function deleteAgent(database: Database, caller: Caller, id: string): Promise<void> {
  await readAgent(database, caller.orgId, id);
  await changePrincipal(database, caller, id, (transaction) => markPrincipalDeleted(transaction, id));
}

/** The actions that the agent is granted now. */
export async function agentTools(
  { database: queries, catalog }: CatalogServices,
  caller: Caller,
  id: string,
): Promise<wire.AgentTools> {
  const { tool_selectors: selectors, status } = await getAgent(queries, caller, id);
  const actions = status === "active" ? await catalog.describeAll(await actingAs(queries, caller, id)) : [];
  const tools = actions.filter(({ definition }) => grants(selectors, asSelected(definition))).map(({ entry }) => entry);
  const warnings = selectors
    .filter((selector) => !actions.some(({ definition }) => selects(selector, asSelected(definition))))
    .map(({ selector }) => `The selector ${mention(selector)} matches no action.`);
  return {
    agent_id: id,
    policy_hash: sha256(JSON.stringify([selectors, tools.map(({ name }) => name)])),
    tools,
    skills: [],
    warnings,
  };
}
