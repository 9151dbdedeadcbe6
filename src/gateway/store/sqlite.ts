import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import type { Database, Transaction } from "./database.ts";
import { coalesceReads, isRead } from "./shared-reads.ts";
import type { Sql } from "./sql.ts";
import { Connection, classify } from "./sqlite-connection.ts";
import { SqliteThread } from "./sqlite-thread.ts";
import { WriteAheadLog } from "./write-ahead-log.ts";

/** How many turns of the event loop a commit waits for more writes. On an idle node, they take microseconds. */
const GATHERING_TURNS = 4;

interface Write {
  run(): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** Writes that come together share a commit, and so one sync to disk. Reads see only what is committed. */
export class SqliteDatabase implements Database {
  readonly dialect = "sqlite";
  readonly lists: SqliteThread;
  readonly searches: SqliteThread;
  readonly #writer: Connection;
  #reader: Connection;
  readonly #read = coalesceReads((statement) => this.#reader.query(statement));
  readonly #listeners: ((message: string) => void)[] = [];
  #log: WriteAheadLog | undefined;
  #waiting: Write[] = [];
  #committed: Promise<void> = Promise.resolve();

  constructor(file: string) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // It holds callers' inputs, so only its owner may read it.
    closeSync(openSync(file, "a", 0o600));
    this.#writer = new Connection(file);
    this.#reader = new Connection(file);
    this.lists = new SqliteThread(file);
    this.searches = new SqliteThread(file);
  }

  /** Returns false if another program has the file open. It must come before the first query. */
  async takeSoleUse(): Promise<boolean> {
    // Even an idle connection of our own would stand in the way.
    this.#reader.handle.close();
    this.#reader = this.#writer;
    const { handle } = this.#writer;
    try {
      handle.exec("pragma busy_timeout = 500; pragma locking_mode = exclusive; begin exclusive; commit");
      return true;
    } catch (error) {
      if (String(error).includes("database is locked")) return false;
      throw error;
    }
  }

  /** This changes the file, so it is called only once the database's version is known to be one that we support. */
  useWriteAheadLog(file: string): void {
    this.#log = new WriteAheadLog(this.#writer.handle, file);
    this.#writer.handle.exec("pragma cache_size = -16000");
  }

  isDiskFull(): boolean {
    return this.#log?.isDiskFull() ?? false;
  }

  query<Row>(statement: Sql): Promise<Row[]> {
    return isRead(statement) ? this.#read(statement) : this.#write(() => this.#writer.query(statement));
  }

  transaction<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    const { handle } = this.#writer;
    return this.#write(async () => {
      handle.exec("savepoint work");
      try {
        return await work(this.#writer);
      } catch (error) {
        if (handle.isTransaction) handle.exec("rollback to work");
        throw error;
      } finally {
        if (handle.isTransaction) handle.exec("release work");
      }
    });
  }

  announce(message: string): void {
    for (const listener of this.#listeners) listener(message);
  }

  onAnnouncement(listener: (message: string) => void): void {
    this.#listeners.push(listener);
  }

  async close(): Promise<void> {
    await this.#committed;
    await Promise.all([this.lists.close(), this.searches.close()]);
    if (this.#reader !== this.#writer) this.#reader.handle.close();
    this.#writer.handle.close();
  }

  #write<T>(run: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ run, resolve, reject }) > 1) return;
      // Each write has already been answered when this fails. A rollback that fails must not stop all later commits.
      this.#committed = this.#committed
        .then(() => this.#gather())
        .then(() => this.#commit())
        .catch(() => {});
    });
  }

  /** A commit costs far more than a write in it, so it waits for the requests that are a read or two behind. */
  async #gather(): Promise<void> {
    for (let turn = 0; turn < GATHERING_TURNS; turn++) await new Promise(setImmediate);
  }

  async #commit(): Promise<void> {
    const { handle } = this.#writer;
    const writes = this.#waiting;
    this.#waiting = [];
    const answers: (() => void)[] = [];
    try {
      if (handle.isTransaction) handle.exec("rollback");
      this.#log?.fitToDisk();
      handle.exec("begin immediate");
      for (const { run, resolve, reject } of writes) {
        try {
          const value = await run();
          answers.push(() => resolve(value));
        } catch (error) {
          // Some faults, such as a full disk, undo the whole transaction.
          if (!handle.isTransaction) throw error;
          answers.push(() => reject(classify(error)));
        }
      }
      handle.exec("commit");
    } catch (error) {
      for (const { reject } of writes) reject(classify(error));
      if (handle.isOpen && handle.isTransaction) handle.exec("rollback");
      return;
    }
    for (const answer of answers) answer();
  }
}
