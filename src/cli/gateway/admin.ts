import { existsSync } from "node:fs";
import { Failure } from "../../core/problem.ts";
import { count } from "../../core/text.ts";
import { createOrganization, FIRST_ORGANIZATION, newOwnerKey } from "../../gateway/access/organizations.ts";
import { backUp } from "../../gateway/admin/backup.ts";
import { endHold, holdQueue, listOnHold } from "../../gateway/admin/queue.ts";
import { rekey } from "../../gateway/admin/rekey.ts";
import type { Database } from "../../gateway/store/database.ts";
import { isPostgresUrl, type OpenOptions, openDatabase } from "../../gateway/store/open.ts";
import { keyFileOf } from "../../gateway/store/vault.ts";
import { printResult } from "../base/terminal.ts";
import { databaseOf } from "../base/values.ts";
import { printReply } from "./output.ts";

interface AdminFlags {
  readonly database?: string;
  readonly json?: boolean;
}

function existingDatabase(flags: AdminFlags): string {
  const location = databaseOf(flags.database);
  if (isPostgresUrl(location) || existsSync(location)) return location;
  throw new Failure({
    code: "no_database",
    message: `There is no database at ${location}.`,
    hint: "Give the --database that `foyer serve` uses.",
  });
}

async function withDatabase<T>(
  flags: AdminFlags,
  work: (database: Database) => Promise<T>,
  options?: OpenOptions,
): Promise<T> {
  const database = await openDatabase(existingDatabase(flags), options);
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}

function report({ json }: AdminFlags, result: object, sentences: readonly (string | undefined)[]): void {
  printResult(json ? JSON.stringify(result) : sentences.filter(Boolean).join("\n"));
}

export async function runOwnerKey(
  task: "create-org" | "owner-key",
  name: string | undefined,
  flags: AdminFlags,
): Promise<void> {
  const run = task === "create-org" ? createOrganization : newOwnerKey;
  const made = await withDatabase(flags, (database) => run(database, name ?? FIRST_ORGANIZATION));
  if (flags.json) printResult(JSON.stringify(made));
  else printReply({ ...made, organization: made.organization.slug }, undefined);
}

export function runBackup(file: string, flags: AdminFlags): void {
  const location = existingDatabase(flags);
  const backup = backUp(location, file);
  report(flags, backup, [
    `Wrote ${count(backup.bytes, "byte")} to ${backup.file}.`,
    `A restore also needs the secret key, from FOYER_SECRET_KEY or ${keyFileOf(location)}. Keep that apart from the backup.`,
  ]);
}

export async function runRekey(flags: AdminFlags): Promise<void> {
  const keys = {
    current: process.env.FOYER_SECRET_KEY || undefined,
    next: process.env.FOYER_NEW_SECRET_KEY || undefined,
    keyFile: keyFileOf(databaseOf(flags.database)),
  };
  const result = await withDatabase(flags, (database) => rekey(database, keys), { isAlone: true });
  report(flags, result, [
    `Encrypted ${count(result.secrets, "secret")} under the new key.`,
    result.key_file ? `It is in ${result.key_file}.` : "Start every node with it in FOYER_SECRET_KEY.",
    `Earlier backups still need the old key${result.old_key_file ? `, which is now in ${result.old_key_file}` : ""}.`,
  ]);
}

export async function runQueueList(flags: AdminFlags): Promise<void> {
  const items = await withDatabase(flags, listOnHold);
  if (flags.json) printResult(JSON.stringify({ items }));
  else printReply({ items: items.map((item) => ({ ...item })) }, ["id", "type", "about", "org_id"]);
}

export async function runQueueHold(flags: AdminFlags): Promise<void> {
  const items = await withDatabase(flags, holdQueue, { isAlone: true });
  report(flags, { items }, [
    `Put ${count(items.length, "item")} on hold. You can start the gateway now.`,
    items.length > 0 ? "`foyer gateway admin queue list` shows what is on hold." : undefined,
  ]);
}

export async function runQueueDecision(
  decision: "release" | "cancel",
  ids: readonly string[] | "all",
  flags: AdminFlags,
): Promise<void> {
  const items = await withDatabase(flags, (database) => endHold(database, decision, ids));
  report(flags, { items }, [`${decision === "release" ? "Released" : "Cancelled"} ${count(items.length, "item")}.`]);
}
