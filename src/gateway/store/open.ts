import { Failure, messageOf } from "../../core/problem.ts";
import type { Log } from "../base/log.ts";
import { type Database, exactlyOne, one, type Queries } from "./database.ts";
import { MIGRATIONS } from "./migrations.ts";
import type { PostgresDatabase } from "./postgres.ts";
import { sql } from "./sql.ts";

export function isPostgresUrl(location: string): boolean {
  return /^postgres(?:ql)?:\/\//i.test(location);
}

async function versionOf(queries: Queries, dialect: Database["dialect"]): Promise<number> {
  const exists =
    dialect === "sqlite"
      ? sql`select 1 from sqlite_master where name = 'migrations'`
      : sql`select 1 where to_regclass('migrations') is not null`;
  if (!(await one(queries, exists))) return 0;
  const version =
    (await one<{ version: number | null }>(queries, sql`select max(version) as version from migrations`))?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  throw new Failure({
    code: "newer_database",
    message: `The database is at version ${version}, and this Foyer knows only up to ${MIGRATIONS.length}. It was not changed.`,
    hint: "Run the newer Foyer that wrote it, or restore a backup.",
  });
}

const POSTGRES_CLOCK = `create or replace function now_ms() returns bigint language sql stable
  as 'select (extract(epoch from statement_timestamp()) * 1000)::bigint'`;

async function migrate(database: Database): Promise<void> {
  await database.transaction(async (transaction) => {
    if (database.dialect === "postgres") {
      // Indexing a large table takes as long as it takes. Nodes that start together take turns.
      await transaction.script("set local statement_timeout = 0");
      await transaction.script(`select pg_advisory_xact_lock(hashtext('foyer')); ${POSTGRES_CLOCK}`);
    }
    const version = await versionOf(transaction, database.dialect);
    if (version === 0)
      await transaction.script("create table migrations (version integer primary key, applied_at bigint not null)");
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < version) continue;
      await transaction.script(typeof migration === "string" ? migration : migration[database.dialect]);
      await transaction.query(sql`insert into migrations values (${index + 1}, now_ms())`);
    }
  });
}

/** A database that is already in use still opens, since its owner's data is in it. */
async function checkEncoding(database: Database, isNew: boolean, log: Log | undefined): Promise<void> {
  const { encoding } = await exactlyOne<{ encoding: string }>(
    database,
    sql`select current_setting('server_encoding') as encoding`,
  );
  // SQL_ASCII converts nothing, so it keeps UTF-8 as it is given.
  if (encoding === "UTF8" || encoding === "SQL_ASCII") return;
  const message = `The database's encoding is ${encoding}, which cannot store all of the text that people send.`;
  const hint = "Use one made with `createdb --encoding UTF8 --template template0`.";
  if (isNew) throw new Failure({ code: "database_encoding", message, hint });
  log?.("warn", "database_encoding", { message, hint: `${hint} Move the data with pg_dump and pg_restore.` });
}

async function connectToPostgres(address: string, shown: string): Promise<PostgresDatabase> {
  const { workingConfig } = await import("./postgres-connection.ts");
  const { PostgresDatabase } = await import("./postgres.ts");
  return new PostgresDatabase(await workingConfig(address, shown));
}

export interface OpenOptions {
  readonly log?: Log;
  /** Refuses a database that a node is running on. */
  readonly isAlone?: boolean;
}

function inUse(shown: string): Failure {
  return new Failure({
    code: "database_in_use",
    message: `A gateway or another program has ${shown} open, so nothing was changed.`,
    hint: "Stop every node, and run this again.",
  });
}

/** Opens a SQLite file or a PostgreSQL URL, and brings it up to this version. */
export async function openDatabase(location: string, { log, isAlone }: OpenOptions = {}): Promise<Database> {
  const shown = location.replace(/(?<=\/\/).*@|\?.*/g, "");
  let database: Database | undefined;
  try {
    if (!isPostgresUrl(location) && /^[a-z+]{2,}:\/\//i.test(location))
      throw new Error("only postgres:// URLs and files are supported");
    const sqlite = isPostgresUrl(location) ? undefined : new (await import("./sqlite.ts")).SqliteDatabase(location);
    const opened = sqlite ?? (await connectToPostgres(location, shown));
    database = opened;
    if (isAlone && !(await opened.takeSoleUse())) throw inUse(shown);
    const version = await versionOf(database, database.dialect);
    if (!sqlite) await checkEncoding(database, version === 0, log);
    sqlite?.useWriteAheadLog(location);
    if (version < MIGRATIONS.length) await migrate(database);
    return database;
  } catch (error) {
    await database?.close();
    if (error instanceof Failure) throw error;
    throw new Failure({
      code: "no_database",
      message: `The database ${shown} cannot be opened: ${messageOf(error)}.`,
      hint: "Check --database. It must be Foyer's own, or empty.",
    });
  }
}
