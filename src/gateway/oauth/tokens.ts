import { hash } from "node:crypto";
import type { JsonObject } from "../../core/json.ts";
import { actingAs, authenticate, type Caller, noteUse, reloadCaller } from "../access/callers.ts";
import { ApiError } from "../base/errors.ts";
import { sha256 } from "../base/ids.ts";
import type { Services } from "../services/services.ts";
import { one } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import { audienceOf, SCOPE } from "./addresses.ts";
import { keepClient } from "./clients.ts";
import {
  type Connection,
  connectionOfToken,
  endConnection,
  insertToken,
  LIFETIME_MS,
  TOKEN_PREFIXES,
} from "./connections.ts";
import { OAuthError } from "./errors.ts";
import { optional, required } from "./parameters.ts";

/** A code or a refresh token, shown by the client that it was given to. */
export interface Presented {
  readonly kind: "code" | "refresh";
  readonly token: string;
  readonly connection: Connection;
}

function invalidGrant(message: string): OAuthError {
  return new OAuthError("invalid_grant", message);
}

function checkProof({ code_challenge, redirect_uri }: Connection, form: URLSearchParams): void {
  const verifier = required(form, "code_verifier");
  if (!/^[\w.~-]{43,128}$/.test(verifier) || hash("sha256", verifier, "base64url") !== code_challenge)
    throw invalidGrant("code_verifier does not match the code_challenge.");
  if ((optional(form, "redirect_uri") ?? redirect_uri) !== redirect_uri)
    throw invalidGrant("redirect_uri is not the one that the code was sent to.");
}

/** Checks a token request, and changes nothing. So someone who has only seen a code cannot end its connection. */
export async function checkTokenRequest(
  { database, settings }: Services,
  clientId: string,
  form: URLSearchParams,
): Promise<Presented> {
  const grantType = required(form, "grant_type");
  if (grantType !== "authorization_code" && grantType !== "refresh_token")
    throw new OAuthError("unsupported_grant_type", "grant_type must be authorization_code or refresh_token.");
  const kind = grantType === "refresh_token" ? "refresh" : "code";
  const token = required(form, kind === "code" ? "code" : "refresh_token");
  const connection = await connectionOfToken(database, token, kind);
  if (connection?.client_id !== clientId || connection.audience !== audienceOf(settings))
    throw invalidGrant("This code or token is unknown, revoked or expired, or is another client's.");
  if (kind === "code") checkProof(connection, form);
  return { kind, token, connection };
}

/**
 * Uses up a code or a refresh token, and gives the next tokens. A second use means a copy exists, so it ends them all.
 * `checkRate` throws to refuse a first use.
 */
export async function redeem(
  { database }: Services,
  { kind, token, connection }: Presented,
  checkRate: () => void,
): Promise<JsonObject> {
  const { id } = connection;
  const renewed = sql`expires_at = now_ms() + ${LIFETIME_MS.refresh}`;
  const tokens = await database.transaction(async (transaction) => {
    // This also locks the key, so that two uses, or a use and a revocation, take turns on any nodes.
    if (!(await one(transaction, sql`update api_keys set ${renewed} where id = ${id} returning id`))) return undefined;
    // A used token is kept, so that its next use is recognized.
    const isFirstUse = await one(
      transaction,
      sql`update oauth_tokens set was_used = 1, ${renewed} where hash = ${sha256(token)} and was_used = 0 returning hash`,
    );
    if (!isFirstUse) {
      await endConnection(transaction, connection, `${kind}_reused`);
      return undefined;
    }
    // These come after the check for reuse, or a thief could hide it by using up the rate. A refusal undoes the use.
    checkRate();
    if (!(await reloadCaller(transaction, id))) throw invalidGrant("The person who connected is disabled.");
    await keepClient(transaction, connection.client_id);
    return {
      access_token: await insertToken(transaction, "access", id),
      refresh_token: await insertToken(transaction, "refresh", id),
    };
  });
  if (!tokens) throw invalidGrant("This code or token was used before, or revoked. The person must connect again.");
  return { ...tokens, token_type: "Bearer", expires_in: LIFETIME_MS.access / 1000, scope: SCOPE };
}

/** Revocation, as in RFC 7009. Any token of a connection ends all of it, and an unknown token is no error. */
export async function revoke({ database }: Services, clientId: string, token: string): Promise<void> {
  const connection = await connectionOfToken(database, token);
  if (!connection) return;
  if (connection.client_id !== clientId) throw invalidGrant("This token is another client's.");
  await database.transaction((transaction) => endConnection(transaction, connection, "revoked_by_client"));
}

/** The caller behind an access token or an API key. Only /mcp calls this, so a token works nowhere else. */
export async function authenticateAtMcp({ database, settings }: Services, bearer: string | undefined): Promise<Caller> {
  if (!bearer?.startsWith(TOKEN_PREFIXES.access)) return authenticate(database, bearer);
  const connection = await connectionOfToken(database, bearer, "access");
  const person = connection?.audience === audienceOf(settings) && (await reloadCaller(database, connection.id));
  if (!person)
    throw new ApiError(401, "unauthorized", "This token is unknown, revoked or expired, or its person is disabled.");
  noteUse(database, connection.id, connection.last_used_at);
  return connection.agent_id ? actingAs(database, person, connection.agent_id) : person;
}
