import type { Principal } from "../../sdk/wire/access.ts";
import { ApiError, forbidden } from "../base/errors.ts";
import { sha256 } from "../base/ids.ts";
import { one, type Queries } from "../store/database.ts";
import { fromJson } from "../store/rows.ts";
import { type Sql, sql } from "../store/sql.ts";
import type { Grant } from "./grants.ts";
import { EXECUTE_ALL, Rights, USE } from "./rights.ts";

/** Who is asking, with their rights as of this moment. */
export interface Caller {
  readonly orgId: string;
  /** The principal's id. When someone drives an agent, it is the agent's. */
  readonly id: string;
  readonly kind: Principal["kind"];
  /** The person whom a service works for. */
  readonly ownerId: string | null;
  readonly keyId: string;
  /** Whether the actions that it creates belong to the team by default, and not to a person. */
  readonly forTeam: boolean;
  /** What the principal's roles allow, within the limits of the key. */
  readonly rights: Rights;
  /**
   * The rights that decide which actions it may call. They differ from `rights` only for an agent, which is limited by
   * its key and its grant, and not by roles.
   */
  readonly executeRights: Rights;
  /** The actions and accounts that an agent may use. Only an agent has one. */
  readonly grant?: Grant;
  /** The principal who drives this agent, which means that they call as the agent with their own API key. */
  readonly driver?: Pick<Caller, "id" | "kind">;
  /** The assistant that calls for the person, with an OAuth token. */
  readonly client?: { readonly id: string; readonly name: string };
  /** The rights of an assistant's person, of which the assistant holds only those that run actions. */
  readonly personRights?: Rights;
}

export interface GrantColumns {
  tool_selectors: string | null;
  integration_access: string | null;
}

export function grantOf({ tool_selectors, integration_access }: GrantColumns): Grant {
  return { selectors: fromJson(tool_selectors) ?? [], integrations: fromJson(integration_access) ?? [] };
}

interface CallerRow extends GrantColumns {
  key_id: string;
  org_id: string;
  id: string;
  kind: Caller["kind"];
  owner_id: string | null;
  for_team: number;
  action_names: string | null;
  last_used_at: number | null;
  client_id: string | null;
  client_name: string | null;
  permissions: string | null;
  /** The permissions of the role that the key is limited to, as JSON. */
  cap: string | null;
}

const LAST_USED_PRECISION_MS = 60_000;

// This is read on every request and never cached, so that a revocation takes effect at once on every node.
function readCaller(database: Queries, key: Sql): Promise<CallerRow[]> {
  return database.query(sql`
    select k.id as key_id, k.org_id, k.for_team, k.action_names, k.last_used_at, p.id, p.kind, p.owner_id,
      k.client_id, k.client_name, p.tool_selectors, p.integration_access, r.permissions, cap.permissions as cap
    from api_keys k
    join principals p on p.id = k.principal_id
    left join roles cap on cap.id = k.scope_role_id
    left join role_assignments a on a.principal_id = p.id
    left join roles r on r.id = a.role_id
    where ${key} and p.state = 'active' and (k.expires_at is null or k.expires_at > now_ms())`);
}

/** Builds a caller from the rows of `readCaller`, of which there is one for each of the principal's roles. */
function callerOf(rows: readonly CallerRow[]): Caller | undefined {
  const [first] = rows;
  if (!first) return undefined;
  const client = first.client_id === null ? undefined : { id: first.client_id, name: first.client_name ?? "" };
  const capped = (permissions: string[]): Rights =>
    new Rights(permissions).cappedBy(fromJson(first.cap)).limitedTo(fromJson(first.action_names));
  const keyRights = capped(rows.flatMap(({ permissions }) => fromJson<string[]>(permissions) ?? []));
  // An assistant only runs actions, whatever else its person may do.
  const rights = client ? keyRights.cappedBy([EXECUTE_ALL]) : keyRights;
  const isAgent = first.kind === "agent";
  return {
    orgId: first.org_id,
    id: first.id,
    kind: first.kind,
    ownerId: first.owner_id,
    keyId: first.key_id,
    forTeam: first.for_team === 1 || first.kind !== "human",
    rights,
    executeRights: isAgent ? capped([EXECUTE_ALL]) : rights,
    grant: isAgent ? grantOf(first) : undefined,
    client,
    personRights: client && keyRights,
  };
}

export function bearerToken(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+) *$/i.exec(authorization ?? "")?.[1];
}

export async function authenticate(database: Queries, key: string | undefined): Promise<Caller> {
  if (!key) throw new ApiError(401, "unauthorized", "Send an API key in the header Authorization: Bearer <key>.");
  const rows = await readCaller(database, sql`k.hash = ${sha256(key)}`);
  const caller = callerOf(rows);
  if (!caller)
    throw new ApiError(
      401,
      "unauthorized",
      "This API key is unknown, revoked or expired, or its principal is disabled.",
    );
  noteUse(database, caller.keyId, rows[0]?.last_used_at ?? null);
  return caller;
}

/** The time of a key's last use is only a convenience, so no request waits for it or fails over it. */
export function noteUse(database: Queries, keyId: string, lastUsedAt: number | null): void {
  if (Date.now() - (lastUsedAt ?? 0) <= LAST_USED_PRECISION_MS) return;
  database.query(sql`update api_keys set last_used_at = now_ms() where id = ${keyId}`).catch(() => {});
}

/** Reads a key's caller again, with its current rights. It returns nothing if the key no longer works. */
export async function reloadCaller(database: Queries, keyId: string): Promise<Caller | undefined> {
  return callerOf(await readCaller(database, sql`k.id = ${keyId}`));
}

/** The agent, as driven by someone's key. It can do only what both its grant and that key allow. */
export async function actingAs(queries: Queries, driver: Caller, agentId: string): Promise<Caller> {
  if (driver.id === agentId) return driver;
  // An assistant has the agent's grant and accounts only for as long as its person could choose that agent again.
  driver.personRights?.require(USE);
  const agent = await one<GrantColumns>(
    queries,
    sql`select * from principals where org_id = ${driver.orgId} and id = ${agentId} and kind = 'agent' and state = 'active'`,
  );
  if (!agent) throw forbidden("This agent is inactive, or was deleted.");
  return {
    ...driver,
    driver: { id: driver.id, kind: driver.kind },
    // Only the driver's rights by role count, so that one agent cannot borrow another's grant.
    executeRights: driver.rights,
    id: agentId,
    kind: "agent",
    ownerId: null,
    rights: new Rights([]),
    grant: grantOf(agent),
  };
}

/** The principal whose key made the request: an agent's driver, or else the caller itself. */
export function keyHolderOf(caller: Caller): string {
  return caller.driver?.id ?? caller.id;
}
