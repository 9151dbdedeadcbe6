import { Failure } from "../../core/problem.ts";
import type { StoredApproval, StoredNotify } from "../catalog/stored-notify.ts";
import type { Queries } from "../store/database.ts";
import { Sql, sql } from "../store/sql.ts";
import type { Vault } from "../store/vault.ts";

type Reseal = (sealed: string) => string;

/** A column that can hold a sealed secret. */
interface SealedColumn {
  readonly table: string;
  readonly column: string;
  readonly primaryKey: "id" | "org_id";
  /** The column with the id that the secret is bound to. */
  readonly owner: "id" | "org_id";
  /** Gives the column's text, with its secret sealed anew. */
  rewrite(text: string, reseal: Reseal): string;
}

function whole(text: string, reseal: Reseal): string {
  return reseal(text);
}

function withUrlResealed(notify: StoredNotify, reseal: Reseal): StoredNotify {
  return { ...notify, sealed_url: notify.sealed_url && reseal(notify.sealed_url) };
}

function inNotify(text: string, reseal: Reseal): string {
  return JSON.stringify(withUrlResealed(JSON.parse(text), reseal));
}

function inApproval(text: string, reseal: Reseal): string {
  const approval: StoredApproval = JSON.parse(text);
  return JSON.stringify({ ...approval, notify: approval.notify && withUrlResealed(approval.notify, reseal) });
}

/** Whatever stores a result of `Vault.seal`, or a copy of one, needs a line here. */
const SEALED_COLUMNS: readonly SealedColumn[] = [
  { table: "actions", column: "sealed_secret", primaryKey: "id", owner: "id", rewrite: whole },
  { table: "actions", column: "notify", primaryKey: "id", owner: "org_id", rewrite: inNotify },
  { table: "actions", column: "approval", primaryKey: "id", owner: "org_id", rewrite: inApproval },
  { table: "policies", column: "approval", primaryKey: "id", owner: "org_id", rewrite: inApproval },
  { table: "accounts", column: "sealed_credentials", primaryKey: "id", owner: "id", rewrite: whole },
  { table: "notices", column: "notify", primaryKey: "id", owner: "org_id", rewrite: inNotify },
  { table: "notice_secrets", column: "sealed", primaryKey: "org_id", owner: "org_id", rewrite: whole },
];

/** Moves every stored secret from one vault to another, and says how many there were. */
export async function resealAll(transaction: Queries, from: Vault, to: Vault): Promise<number> {
  let secrets = 0;
  for (const { table, column, primaryKey, owner, rewrite } of SEALED_COLUMNS) {
    const rows = await transaction.query<{ id: string; owner_id: string; stored: string }>(
      new Sql(
        `select ${primaryKey} as id, ${owner} as owner_id, ${column} as stored from ${table} where ${column} is not null`,
      ),
    );
    for (const { id, owner_id: ownerId, stored } of rows) {
      const rewritten = rewrite(stored, (sealed) => {
        secrets++;
        return to.seal(openOrRefuse(from, sealed, ownerId, `${table}.${column} of ${id}`), ownerId);
      });
      await transaction.query(
        sql`update ${new Sql(table)} set ${new Sql(column)} = ${rewritten} where ${new Sql(primaryKey)} = ${id}`,
      );
    }
  }
  return secrets;
}

function openOrRefuse(vault: Vault, sealed: string, ownerId: string, place: string): string {
  try {
    return vault.open(sealed, ownerId);
  } catch {
    throw new Failure({
      code: "secret_key",
      message: `The secret in ${place} is damaged, so the key was not changed.`,
      hint: "Give that action, account or policy its secret again, or delete it. Then run this again.",
    });
  }
}
