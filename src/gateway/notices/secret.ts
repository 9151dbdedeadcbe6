import { SECRET_PREFIX } from "../../sdk/delivery.ts";
import type { RotatedSecret } from "../../sdk/wire/actions.ts";
import { newSecret } from "../base/ids.ts";
import type { Services } from "../services/services.ts";
import { exactlyOne } from "../store/database.ts";
import { type Sql, sql } from "../store/sql.ts";

// One secret signs all of an organization's notices.

function storeNewSecret({ vault }: Services, orgId: string, secret: string): Sql {
  return sql`update organizations
    set sealed_notice_secret = ${vault.seal(secret, orgId)}, notice_secret_version = notice_secret_version + 1
    where id = ${orgId}`;
}

export async function rotateNoticeSecret(services: Services, orgId: string): Promise<RotatedSecret> {
  const secret = newSecret(SECRET_PREFIX);
  const { version } = await exactlyOne<{ version: number }>(
    services.database,
    sql`${storeNewSecret(services, orgId, secret)} returning notice_secret_version as version`,
  );
  return { secret_version: version, signing_secret: secret };
}

/** The first notice makes a secret, if nobody has asked for one yet. */
export async function noticeSecret(services: Services, orgId: string): Promise<RotatedSecret> {
  const { database, vault } = services;
  await database.query(
    sql`${storeNewSecret(services, orgId, newSecret(SECRET_PREFIX))} and sealed_notice_secret is null`,
  );
  const { sealed, version } = await exactlyOne<{ sealed: string; version: number }>(
    database,
    sql`select sealed_notice_secret as sealed, notice_secret_version as version from organizations where id = ${orgId}`,
  );
  return { secret_version: version, signing_secret: vault.open(sealed, orgId) };
}
