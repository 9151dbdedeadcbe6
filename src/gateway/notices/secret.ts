import { SECRET_PREFIX } from "../../sdk/delivery.ts";
import type { RotatedSecret } from "../../sdk/wire/actions.ts";
import { newSecret } from "../base/ids.ts";
import type { Services } from "../services/services.ts";
import { exactlyOne } from "../store/database.ts";
import { type Sql, sql } from "../store/sql.ts";

// One secret signs all of an organization's notices.

function insertSecret({ vault }: Services, orgId: string, secret: string): Sql {
  return sql`insert into notice_secrets (org_id, sealed, version) values (${orgId}, ${vault.seal(secret, orgId)}, 1)`;
}

export async function rotateNoticeSecret(services: Services, orgId: string): Promise<RotatedSecret> {
  const secret = newSecret(SECRET_PREFIX);
  const { version } = await exactlyOne<{ version: number }>(
    services.database,
    sql`${insertSecret(services, orgId, secret)}
      on conflict (org_id) do update set sealed = excluded.sealed, version = notice_secrets.version + 1 returning version`,
  );
  return { secret_version: version, signing_secret: secret };
}

/** The first notice makes a secret, if nobody has asked for one yet. */
export async function noticeSecret(services: Services, orgId: string): Promise<RotatedSecret> {
  const { database, vault } = services;
  await database.query(sql`${insertSecret(services, orgId, newSecret(SECRET_PREFIX))} on conflict do nothing`);
  const { sealed, version } = await exactlyOne<{ sealed: string; version: number }>(
    database,
    sql`select sealed, version from notice_secrets where org_id = ${orgId}`,
  );
  return { secret_version: version, signing_secret: vault.open(sealed, orgId) };
}
