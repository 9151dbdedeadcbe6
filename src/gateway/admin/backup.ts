import { randomUUID } from "node:crypto";
import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { Failure, messageOf } from "../../core/problem.ts";
import { isPostgresUrl } from "../store/open.ts";

const OWNER_ONLY = 0o600;
const BUSY_TIMEOUT_MS = 5000;

export interface Backup {
  readonly file: string;
  readonly bytes: number;
}

function refusal(message: string, hint: string): Failure {
  return new Failure({ code: "backup_failed", message, hint });
}

function createEmpty(file: string): void {
  closeSync(openSync(file, "wx", OWNER_ONLY));
}

function sync(path: string, flags: "r" | "r+"): void {
  const descriptor = openSync(path, flags);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Copies one snapshot, so writes neither wait for it nor restart it, as they do SQLite's backup API. It runs no
 * migration, so a newer Foyer can back up what an older one is serving.
 */
function copySnapshot(source: string, emptyFile: string): void {
  const database = new DatabaseSync(source, { timeout: BUSY_TIMEOUT_MS });
  try {
    if (!database.prepare("select 1 from sqlite_master where name = 'migrations'").get())
      throw new Error(`${source} is not a gateway's database`);
    database.prepare("vacuum into ?").run(emptyFile);
  } finally {
    database.close();
  }
}

/** Copies a SQLite database to a new file, which gets its name only once it is whole and on disk. */
export function backUp(location: string, target: string): Backup {
  if (isPostgresUrl(location))
    throw refusal(
      "This command backs up SQLite, and the database is on PostgreSQL.",
      'Use pg_dump, which is also safe under load: (umask 077; pg_dump --format custom --file backup.dump "$FOYER_DATABASE")',
    );
  const file = resolve(target);
  if (existsSync(file))
    throw refusal(
      `${target} already exists, and was not changed.`,
      "Give the name of a new file, such as one with the date.",
    );
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
  try {
    createEmpty(partial);
  } catch (error) {
    throw refusal(`${target} cannot be made: ${messageOf(error)}.`, "Give a file in a folder that you can write to.");
  }
  try {
    copySnapshot(location, partial);
    sync(partial, "r+");
    // This fails if the name was taken during the copy.
    createEmpty(file);
    renameSync(partial, file);
    // Windows cannot open a folder.
    if (process.platform !== "win32") sync(dirname(file), "r");
  } catch (error) {
    throw refusal(
      `The backup failed: ${messageOf(error)}.`,
      "Check --database, and the free space where the backup goes.",
    );
  } finally {
    rmSync(partial, { force: true });
  }
  return { file, bytes: statSync(file).size };
}
