import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { mention } from "../../core/text.ts";
import type { Identity } from "../../sdk/wire/access.ts";
import { newId } from "../base/ids.ts";
import { type Database, exactlyOne, one, type Queries } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import { insertAssignment } from "./assignments.ts";
import { recordAuditEvent } from "./audit-events.ts";
import type { Caller } from "./callers.ts";
import { insertKey } from "./keys.ts";
import { getPrincipal, insertPrincipal } from "./principals.ts";
import { SYSTEM_ROLES } from "./rights.ts";
import { getRole, insertRole } from "./roles.ts";

export interface OwnerKey {
  readonly organization: Identity["organization"];
  readonly principal_id: string;
  readonly key: string;
}

export const FIRST_ORGANIZATION = "default";

async function addOwnerKey(
  transaction: Queries,
  organization: OwnerKey["organization"],
  key?: string,
): Promise<OwnerKey> {
  const role = await getRole(transaction, organization.id, { name: "Owner" });
  const existing = await one<{ id: string }>(
    transaction,
    sql`select p.id from principals p join role_assignments a on a.principal_id = p.id
      where a.role_id = ${role.id} and p.kind = 'human' and p.state = 'active' order by p.id limit 1`,
  );
  const id = existing?.id ?? (await insertPrincipal(transaction, organization.id, "human", { name: "Owner" }));
  await insertAssignment(transaction, organization.id, id, role);
  const name = existing ? `owner, ${new Date().toISOString()}` : "owner";
  const created = await insertKey(transaction, organization.id, { name, principal_id: id }, { key, forTeam: true });
  return { organization, principal_id: id, key: created.key };
}

async function addOrganization(transaction: Queries, name: string, key?: string): Promise<OwnerKey> {
  const slug = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join("-")
    .slice(0, 60);
  const id = newId("org");
  const organization = { id, name, slug: slug ?? `org-${id.slice(-6)}` };
  const made = await one(
    transaction,
    sql`insert into organizations (id, name, slug, created_at) values (${id}, ${name}, ${organization.slug}, now_ms()) on conflict do nothing returning id`,
  );
  if (!made)
    throw new Failure({
      code: "organization_exists",
      message: `There is already an organization ${mention(organization.slug)}.`,
      hint: "Choose another name.",
    });
  for (const [role, permissions] of Object.entries(SYSTEM_ROLES))
    await insertRole(transaction, id, { name: role, permissions: [...permissions] }, true);
  return addOwnerKey(transaction, organization, key);
}

/** Creates the first organization and its owner's key. If several nodes start together, only one of them does. */
export function setUpFirstOrganization(database: Database, key: string | undefined): Promise<OwnerKey | undefined> {
  return database.transaction(async (transaction) => {
    const isFirst = await one(
      transaction,
      sql`insert into settings values ('set_up', 'yes') on conflict do nothing returning name`,
    );
    if (!isFirst) return undefined;
    if (key !== undefined && !/^[!-~]{12,}$/.test(key)) {
      throw new Failure({
        code: "weak_admin_key",
        message: "FOYER_ADMIN_KEY must be 12 or more ASCII characters, with no space.",
        hint: "Unset it to have one made for you.",
      });
    }
    return addOrganization(transaction, FIRST_ORGANIZATION, key);
  });
}

export function createOrganization(database: Database, name: string): Promise<OwnerKey> {
  return database.transaction((transaction) => addOrganization(transaction, name));
}

/** Makes a new key for an owner who has lost theirs. */
export function newOwnerKey(database: Database, slug: string): Promise<OwnerKey> {
  return database.transaction(async (transaction) => {
    const all = await transaction.query<OwnerKey["organization"]>(
      sql`select id, name, slug from organizations order by id`,
    );
    const organization = all.find((known) => known.slug === slug || known.id === slug);
    if (organization) {
      const made = await addOwnerKey(transaction, { ...organization });
      const owner = { orgId: organization.id, id: made.principal_id };
      await recordAuditEvent(transaction, owner, "key.created_by_operator", made.principal_id, {});
      return made;
    }
    const hint = suggest(
      slug,
      all.map((known) => known.slug),
    );
    throw new Failure({ code: "unknown_organization", message: `There is no organization ${mention(slug)}.`, hint });
  });
}

export async function identityOf(database: Database, caller: Caller): Promise<Identity> {
  const { id, name, kind } = await getPrincipal(database, caller.orgId, caller.id);
  const organization = await exactlyOne<Identity["organization"]>(
    database,
    sql`select id, name, slug from organizations where id = ${caller.orgId}`,
  );
  return {
    organization,
    principal: { id, name, kind },
    key_id: caller.keyId,
    permissions: [...caller.rights.permissions],
  };
}
