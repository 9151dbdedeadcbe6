import type { OAuthSettings } from "../../sdk/wire/sign-in.ts";
import { exactlyOne, type Queries } from "../store/database.ts";
import { sql } from "../store/sql.ts";

export async function oauthSettingsOf(queries: Queries, orgId: string): Promise<OAuthSettings> {
  return exactlyOne(queries, sql`select oauth_registration as registration from organizations where id = ${orgId}`);
}

export async function setOAuthSettings(
  queries: Queries,
  orgId: string,
  settings: OAuthSettings,
): Promise<OAuthSettings> {
  await queries.query(sql`update organizations set oauth_registration = ${settings.registration} where id = ${orgId}`);
  return settings;
}

/** A client registers before anyone has signed in, so the gateway offers each way that any organization takes. */
export async function offeredRegistration(queries: Queries): Promise<{ dynamic: boolean; documents: boolean }> {
  const rows = await queries.query<OAuthSettings>(
    sql`select distinct oauth_registration as registration from organizations`,
  );
  return {
    dynamic: rows.some(({ registration }) => registration === "open"),
    documents: rows.some(({ registration }) => registration !== "off"),
  };
}
