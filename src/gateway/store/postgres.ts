import pg from "pg";
import { errorCode, messageOf } from "../../core/problem.ts";
import { DatabaseUnavailable, UnstorableText } from "../base/errors.ts";
import type { Database, Queries, Transaction } from "./database.ts";
import { coalesceReads, isRead } from "./shared-reads.ts";
import type { Sql } from "./sql.ts";

const CHANNEL = "foyer";
/** Each node shares this lock for as long as it listens to the channel. */
const NODES_LOCK = "hashtext('foyer nodes')";
const POOL_SIZES = { calls: 10, lists: 2, searches: 1 };
/** Each connection keeps its prepared statements for good, so their number is capped. */
const MAX_PREPARED = 300;
const STATEMENT_TIMEOUT_MS = 60_000;
/**
 * The driver's own timeout stops only the waiting, and a node that vanishes within a transaction would hold its locks until
 * TCP gave up on it. These are set after connecting, since PgBouncer refuses them as start-up parameters.
 */
const TIME_LIMITS = `set statement_timeout = ${STATEMENT_TIMEOUT_MS}; set idle_in_transaction_session_timeout = 30000`;
/** A page needs only the first rows of an index, but a bitmap scan reads all that match. Compiling costs more than a page. */
const FOR_PAGES = "set enable_bitmapscan = off; set jit = off";
const UNTRANSLATABLE_CHARACTER = "22P05";
const DISK_FULL = "53100";
/** The server does not say how much room it has, so its disk counts as full for this long after a write found none. */
const DISK_FULL_MS = 10_000;
/**
 * The SQLSTATE codes after which trying again may work: a lost connection, a prepared statement that another node's migration
 * outdated, a read-only, timed-out or rolled-back transaction, a lack of resources, and a restart.
 */
const TRANSIENT_ERRORS = /^(?:08|0A000|25006|25P03|40|53|57|58)/;

function classify(error: unknown): unknown {
  if (errorCode(error) === UNTRANSLATABLE_CHARACTER) return new UnstorableText(messageOf(error));
  return error instanceof pg.DatabaseError && !TRANSIENT_ERRORS.test(error.code ?? "")
    ? error
    : new DatabaseUnavailable(messageOf(error));
}

function rethrow(error: unknown): never {
  throw classify(error);
}

function numbered(text: string): string {
  let position = 0;
  return text.replace(/\?/g, () => `$${++position}`);
}

function openPool(config: pg.ClientConfig, max: number, settings: string): pg.Pool {
  const pool = new pg.Pool({ ...config, max, onConnect: (client) => client.query(settings) });
  // A dropped connection fails its query, which is where it is reported. With no listener, it would end the process.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

/** Its statements are not prepared, since the best index for a filter depends on the filter's value. */
class ReadingPool implements Queries {
  readonly pool: pg.Pool;

  constructor(config: pg.ClientConfig, size: number) {
    this.pool = openPool(config, size, `${TIME_LIMITS}; ${FOR_PAGES}`);
  }

  async query<Row>({ text, values }: Sql): Promise<Row[]> {
    return (await this.pool.query(numbered(text), [...values]).catch(rethrow)).rows;
  }
}

export class PostgresDatabase implements Database {
  readonly dialect = "postgres";
  readonly lists: ReadingPool;
  readonly searches: ReadingPool;
  readonly #config: pg.ClientConfig;
  readonly #pool: pg.Pool;
  readonly #prepared = new Map<string, { name?: string; text: string }>();
  readonly #read = coalesceReads((statement) => this.#run(this.#pool, statement));
  readonly #listeners: ((message: string) => void)[] = [];
  readonly #outbox = new Set<string>();
  #listening: pg.Client | undefined;
  #lockHolder: pg.Client | undefined;
  #closed = false;
  #diskWasFullAt = Number.NEGATIVE_INFINITY;

  constructor(config: pg.ClientConfig) {
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    this.#config = {
      ...config,
      types,
      query_timeout: STATEMENT_TIMEOUT_MS + 5000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
    };
    this.#pool = openPool(this.#config, POOL_SIZES.calls, TIME_LIMITS);
    this.lists = new ReadingPool(this.#config, POOL_SIZES.lists);
    this.searches = new ReadingPool(this.#config, POOL_SIZES.searches);
  }

  /** Returns false if a node is running. */
  async takeSoleUse(): Promise<boolean> {
    this.#lockHolder = new pg.Client(this.#config).on("error", () => {});
    await this.#lockHolder.connect();
    const { rows } = await this.#lockHolder.query(`select 1 where pg_try_advisory_lock(${NODES_LOCK})`);
    return rows.length > 0;
  }

  query<Row>(statement: Sql): Promise<Row[]> {
    return isRead(statement) ? this.#read(statement) : this.#run(this.#pool, statement);
  }

  async transaction<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    const client = await this.#pool.connect().catch(rethrow);
    const script = async (text: string): Promise<void> => void (await client.query(text).catch(rethrow));
    let broken = false;
    try {
      await script("begin");
      const result = await work({ script, query: (statement) => this.#run(client, statement) });
      await script("commit");
      return result;
    } catch (error) {
      // Closing a connection rolls it back too, and drops its statement in flight and those that it has prepared.
      if (error instanceof DatabaseUnavailable) broken = true;
      else {
        await script("rollback").catch(() => {
          broken = true;
        });
      }
      throw error;
    } finally {
      client.release(broken);
    }
  }

  announce(message: string): void {
    if (this.#outbox.size === 0) {
      setImmediate(() => {
        const messages = [...this.#outbox];
        this.#outbox.clear();
        this.#pool
          .query("select pg_notify($1, message) from unnest($2::text[]) message", [CHANNEL, messages])
          .catch(() => {});
      });
    }
    this.#outbox.add(message);
  }

  onAnnouncement(listener: (message: string) => void): void {
    if (this.#listeners.push(listener) === 1) this.#listen();
  }

  isDiskFull(): boolean {
    return performance.now() - this.#diskWasFullAt < DISK_FULL_MS;
  }

  async close(): Promise<void> {
    this.#closed = true;
    const connections = [this.#listening, this.#lockHolder, this.#pool, this.lists.pool, this.searches.pool];
    await Promise.allSettled(connections.map((connection) => connection?.end()));
  }

  #listen(): void {
    if (this.#closed) return;
    const client = new pg.Client(this.#config);
    this.#listening = client;
    client.on("notification", ({ payload = "" }) => {
      for (const listener of this.#listeners) listener(payload);
    });
    const restart = (): void => {
      if (this.#listening !== client) return;
      this.#listening = undefined;
      client.end().catch(() => {});
      setTimeout(() => this.#listen(), 1000).unref();
    };
    client.on("error", restart).on("end", restart);
    client
      .connect()
      .then(() => client.query(`select pg_advisory_lock_shared(${NODES_LOCK}); listen ${CHANNEL}`))
      .catch(restart);
  }

  async #run<Row>(client: pg.Pool | pg.PoolClient, { text, values }: Sql): Promise<Row[]> {
    let prepared = this.#prepared.get(text);
    if (!prepared) {
      prepared = { text: numbered(text) };
      if (this.#prepared.size < MAX_PREPARED)
        this.#prepared.set(text, Object.assign(prepared, { name: `s${this.#prepared.size}` }));
    }
    try {
      return (await client.query({ ...prepared, values: [...values] })).rows;
    } catch (error) {
      if (errorCode(error) === DISK_FULL) this.#diskWasFullAt = performance.now();
      throw classify(error);
    }
  }
}
