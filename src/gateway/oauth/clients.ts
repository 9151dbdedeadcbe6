import * as z from "zod";
import type { Json, JsonObject } from "../../core/json.ts";
import { HIDDEN_CHARACTER, oneLine, shorten } from "../../core/text.ts";
import { newId, newSecret, sha256 } from "../base/ids.ts";
import { DAY_MS } from "../base/settings.ts";
import { one, type Queries } from "../store/database.ts";
import { oneBatchOf } from "../store/pruning.ts";
import { row, sql } from "../store/sql.ts";
import { OAuthError } from "./errors.ts";
import { isSafeRedirect } from "./redirects.ts";

/** An assistant's program, as it describes itself. */
export interface OAuthClient {
  readonly id: string;
  readonly name: string;
  readonly redirectUris: readonly string[];
}

export const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"] as const;
export const GRANT_TYPES = ["authorization_code", "refresh_token"];

const NEVER_USED_LIFETIME_MS = DAY_MS;
const IDLE_LIFETIME_MS = 90 * DAY_MS;
/** Anyone can register, so only the newest of those that nobody has connected are kept. */
const MAX_NEVER_USED = 5000;

const registration = z.object({
  client_name: z.string().nullish(),
  redirect_uris: z.array(z.string()).min(1).max(10),
  token_endpoint_auth_method: z.enum(AUTH_METHODS).nullish(),
});

export function readMetadata<Metadata>(shape: z.ZodType<Metadata>, given: Json): Metadata {
  const { data, error } = shape.safeParse(given);
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join(".") || "the whole"}: ${message}`);
  throw new OAuthError("invalid_client_metadata", `The client's metadata is not valid. ${faults[0]}.`);
}

/** Unsafe addresses are left out, and not refused, because some clients list an app's own scheme beside the others. */
export function clientOf(id: string, name: string, uris: readonly string[]): OAuthClient {
  const redirectUris = uris.filter(isSafeRedirect);
  if (redirectUris.length === 0) {
    const message = "redirect_uris needs an https:// address, or an http:// one on loopback, with no fragment.";
    throw new OAuthError("invalid_redirect_uri", message);
  }
  const visibleName = oneLine(name).replace(new RegExp(HIDDEN_CHARACTER, "gu"), "").trim();
  return { id, name: shorten(visibleName, 80) || "An unnamed assistant", redirectUris };
}

/** Dynamic client registration, as in RFC 7591. */
export async function registerClient(queries: Queries, given: Json): Promise<JsonObject> {
  const metadata = readMetadata(registration, given);
  const { id, name, redirectUris } = clientOf(newId("client"), metadata.client_name ?? "", metadata.redirect_uris);
  const method = metadata.token_endpoint_auth_method ?? "client_secret_basic";
  const secret = method === "none" ? undefined : newSecret("foyer_cs_");
  const values = row({
    id,
    name,
    redirect_uris: JSON.stringify(redirectUris),
    secret_hash: secret && sha256(secret),
    expires_at: sql`now_ms() + ${NEVER_USED_LIFETIME_MS}`,
  });
  await queries.query(sql`insert into oauth_clients ${values}`);
  return {
    client_id: id,
    client_id_issued_at: Math.floor(Date.now() / 1000),
    ...(secret && { client_secret: secret, client_secret_expires_at: 0 }),
    client_name: name,
    redirect_uris: [...redirectUris],
    token_endpoint_auth_method: method,
    grant_types: GRANT_TYPES,
    response_types: ["code"],
  };
}

interface ClientRow {
  name: string;
  redirect_uris: string;
  secret_hash: string | null;
}

async function readClient(queries: Queries, id: string): Promise<ClientRow> {
  const found = await one<ClientRow>(
    queries,
    sql`select * from oauth_clients where id = ${id} and expires_at > now_ms()`,
  );
  if (found) return found;
  const message = "This assistant is not registered, or its registration has expired. Add the gateway to it again.";
  throw new OAuthError("invalid_client", message, 401);
}

export async function registeredClient(queries: Queries, id: string): Promise<OAuthClient> {
  const { name, redirect_uris } = await readClient(queries, id);
  return { id, name, redirectUris: JSON.parse(redirect_uris) };
}

/** Whether a client's id is the address of its metadata document. */
export function isDocumentId(id: string): boolean {
  return id.includes(":");
}

/** A client that was given a secret must show it. Others have only their id, and PKCE. */
export async function authenticateClient(queries: Queries, id: string, secret: string | undefined): Promise<void> {
  const expected = isDocumentId(id) ? null : (await readClient(queries, id)).secret_hash;
  if (expected !== (secret ? sha256(secret) : null))
    throw new OAuthError("invalid_client", "The client's secret is missing or wrong.", 401);
}

export async function keepClient(queries: Queries, id: string): Promise<void> {
  await queries.query(
    sql`update oauth_clients set was_used = 1, expires_at = now_ms() + ${IDLE_LIFETIME_MS} where id = ${id}`,
  );
}

const NEWEST_NEVER_USED = sql`select id from oauth_clients where was_used = 0 order by id desc limit ${MAX_NEVER_USED}`;

export const CLIENT_PRUNING = sql`delete from oauth_clients where ${oneBatchOf(
  "oauth_clients",
  sql`expires_at < now_ms() or (was_used = 0 and id not in (${NEWEST_NEVER_USED}))`,
)}`;
