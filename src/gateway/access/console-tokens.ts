import { newSecret, sha256 } from "../base/ids.ts";
import { one, type Queries } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import { type Caller, reloadCaller } from "./callers.ts";

// A token stands for a key, and only its hash is stored. The key's rights are read anew on each request.

/** A `link` signs in whoever opens it. A `sent_link` goes by mail or chat, where programs open it too, so it takes a press. */
export const LIFETIME_MS = { link: 15 * 60_000, sent_link: 3_600_000, session: 12 * 3_600_000 };
const MAX_PER_KEY = 20;

type Kind = keyof typeof LIFETIME_MS;
export type LinkKind = Exclude<Kind, "session">;

export async function issueToken(
  queries: Queries,
  kind: Kind,
  { keyId }: Pick<Caller, "keyId">,
  lifetimeMs = LIFETIME_MS[kind],
): Promise<string> {
  const token = newSecret("");
  await queries.query(
    sql`insert into console_tokens values (${sha256(token)}, ${kind}, ${keyId}, now_ms() + ${lifetimeMs})`,
  );
  const ofKey = sql`key_id = ${keyId} and kind = ${kind}`;
  await queries.query(sql`
    delete from console_tokens where ${ofKey}
    and hash not in (select hash from console_tokens where ${ofKey} order by expires_at desc limit ${MAX_PER_KEY})`);
  return token;
}

export async function callerOfSession(queries: Queries, token: string): Promise<Caller | undefined> {
  const found = await one<{ key_id: string }>(
    queries,
    sql`select key_id from console_tokens where hash = ${sha256(token)} and kind = 'session' and expires_at > now_ms()`,
  );
  return found && reloadCaller(queries, found.key_id);
}

/** Uses up a sign-in link. It is one statement, so that only one browser gets in. */
export async function redeemLink(queries: Queries, kind: LinkKind, token: string): Promise<Caller | undefined> {
  const found = await one<{ key_id: string }>(
    queries,
    sql`delete from console_tokens where hash = ${sha256(token)} and kind = ${kind} and expires_at > now_ms() returning key_id`,
  );
  return found && reloadCaller(queries, found.key_id);
}

export async function endSession(queries: Queries, token: string): Promise<void> {
  await queries.query(sql`delete from console_tokens where hash = ${sha256(token)}`);
}

/** The CSRF token of a session's forms. Another site cannot work it out, since it cannot read the cookie. */
export function formTokenOf(session: string): string {
  return sha256(`form ${session}`);
}

export const CONSOLE_TOKEN_PRUNING = sql`delete from console_tokens where expires_at < now_ms() returning hash`;
