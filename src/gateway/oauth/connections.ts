import { recordAuditEvent } from "../access/audit-events.ts";
import type { Caller } from "../access/callers.ts";
import { insertKey } from "../access/keys.ts";
import { ADMIN } from "../access/rights.ts";
import { notFound } from "../base/errors.ts";
import { newId, newSecret, sha256 } from "../base/ids.ts";
import { DAY_MS } from "../base/settings.ts";
import type { Services } from "../services/services.ts";
import { type Database, exactlyOne, one, type Queries } from "../store/database.ts";
import { fromJson } from "../store/rows.ts";
import { matching, row, type Sql, sql } from "../store/sql.ts";
import { audienceOf } from "./addresses.ts";
import type { Requester } from "./authorization-request.ts";

// A connection is what OAuth calls a grant: one person's consent to one client. It is stored as a key of that person
// whose secret nobody has, so its rights, its revocation and its held calls follow the rules of any key.

export interface Connection {
  /** The id of its key. */
  readonly id: string;
  readonly org_id: string;
  readonly principal_id: string;
  readonly client_id: string;
  readonly client_name: string;
  readonly action_names: string | null;
  readonly agent_id: string | null;
  readonly audience: string;
  readonly redirect_uri: string;
  readonly code_challenge: string;
  readonly last_used_at: number | null;
  readonly created_at: number;
}

/** What an assistant may run. With neither field, it is all that its person may. */
export interface Access {
  readonly agentId?: string;
  readonly actionNames?: string[];
}

export const LIFETIME_MS = { code: 5 * 60_000, access: 3_600_000, refresh: 30 * DAY_MS };
export const TOKEN_PREFIXES = { code: "foyer_ac_", access: "foyer_at_", refresh: "foyer_rt_" };

export type TokenKind = keyof typeof LIFETIME_MS;

export async function insertToken(queries: Queries, kind: TokenKind, connectionId: string): Promise<string> {
  const token = newSecret(TOKEN_PREFIXES[kind]);
  const expiry = sql`now_ms() + ${LIFETIME_MS[kind]}`;
  await queries.query(
    sql`insert into oauth_tokens ${row({ hash: sha256(token), kind, key_id: connectionId, expires_at: expiry })}`,
  );
  return token;
}

function selectConnections(condition: Sql): Sql {
  return sql`
    select k.id, k.org_id, k.principal_id, k.client_id, k.client_name, k.action_names, k.last_used_at, k.created_at,
      c.agent_id, c.audience, c.redirect_uri, c.code_challenge
    from oauth_connections c join api_keys k on k.id = c.key_id
    where k.expires_at > now_ms() and ${condition} order by k.id desc`;
}

/** The connection of a token that has not expired. The token may have been used. */
export function connectionOfToken(queries: Queries, token: string, kind?: TokenKind): Promise<Connection | undefined> {
  const isToken = matching({ hash: sha256(token), kind }, sql`expires_at > now_ms()`);
  return one(queries, selectConnections(sql`k.id = (select key_id from oauth_tokens where ${isToken})`));
}

/** An admin sees everyone's connections, and others their own. */
function visibleTo(caller: Caller, id?: string): Sql {
  const personId = caller.rights.has(ADMIN) ? undefined : caller.id;
  return matching({ "k.org_id": caller.orgId, "k.id": id, "k.principal_id": personId });
}

export function listConnections(queries: Queries, caller: Caller): Promise<Connection[]> {
  return queries.query(selectConnections(visibleTo(caller)));
}

/** Stores a person's consent, and gives the code that the client trades for tokens. */
export function connect(
  { database, settings }: Services,
  person: Caller,
  { client, redirectUri }: Requester,
  challenge: string,
  { agentId, actionNames }: Access,
): Promise<string> {
  return database.transaction(async (transaction) => {
    // The limits of the key that the person signed in with carry over.
    const limits = await exactlyOne<{ scope_role_id: string | null; action_names: string | null }>(
      transaction,
      sql`select scope_role_id, action_names from api_keys where id = ${person.keyId}`,
    );
    const key = {
      name: `${client.name}, ${newId("connection")}`,
      principal_id: person.id,
      scope_role_id: limits.scope_role_id ?? undefined,
      action_names: actionNames ?? fromJson<string[]>(limits.action_names),
      expires_at: new Date(Date.now() + LIFETIME_MS.code).toISOString(),
    };
    const { id } = await insertKey(transaction, person.orgId, key, { purpose: "assistant", client });
    const values = row({
      key_id: id,
      agent_id: agentId,
      audience: audienceOf(settings),
      redirect_uri: redirectUri,
      code_challenge: challenge,
    });
    await transaction.query(sql`insert into oauth_connections ${values}`);
    await recordAuditEvent(transaction, person, "assistant.connected", id, {
      person_id: person.id,
      client_id: client.id,
      client_name: client.name,
      redirect_uri: redirectUri,
      agent_id: agentId,
      action_names: key.action_names,
    });
    return insertToken(transaction, "code", id);
  });
}

/** Deletes a connection with all its tokens. What its client does is recorded under its person. */
export async function endConnection(
  transaction: Queries,
  { id, org_id, principal_id, client_id, client_name }: Connection,
  reason: "revoked_in_console" | "revoked_by_client" | "code_reused" | "refresh_reused",
  actorId = principal_id,
): Promise<void> {
  if (!(await one(transaction, sql`delete from api_keys where id = ${id} returning id`))) return;
  const details = { person_id: principal_id, client_id, client_name, reason };
  await recordAuditEvent(transaction, { orgId: org_id, id: actorId }, "assistant.disconnected", id, details);
}

export function disconnect(database: Database, caller: Caller, id: string): Promise<void> {
  return database.transaction(async (transaction) => {
    const connection = await one<Connection>(transaction, selectConnections(visibleTo(caller, id)));
    if (!connection) throw notFound("connected assistant", id);
    await endConnection(transaction, connection, "revoked_in_console", caller.id);
  });
}

export const OAUTH_TOKEN_PRUNING = sql`delete from oauth_tokens where expires_at < now_ms() returning hash`;
