import { DatabaseSync } from "@photostructure/sqlite";
import { LRUCache } from "lru-cache";
import { errorCode, messageOf } from "../../core/problem.ts";
import { DatabaseUnavailable } from "../base/errors.ts";
import type { Transaction } from "./database.ts";
import type { Sql } from "./sql.ts";

/**
 * The errors after which trying again may work. They are matched by SQLite's wording, since the driver's `all` throws
 * with no result code.
 */
const TRANSIENT_ERRORS =
  /^(?:database (?:table )?is locked|out of memory|attempt to write a readonly database|disk I\/O error|database or disk is full|unable to open database file|locking protocol)/;

export function classify(error: unknown): unknown {
  return errorCode(error) === "ERR_SQLITE_ERROR" && TRANSIENT_ERRORS.test(messageOf(error))
    ? new DatabaseUnavailable(messageOf(error))
    : error;
}

export class Connection implements Transaction {
  readonly handle: InstanceType<typeof DatabaseSync>;
  readonly #statements = new LRUCache<string, ReturnType<Connection["handle"]["prepare"]>>({ max: 500 });

  constructor(file: string) {
    this.handle = new DatabaseSync(file);
    this.handle.exec(
      "pragma busy_timeout = 5000; pragma synchronous = full; pragma foreign_keys = on; pragma secure_delete = fast; pragma temp_store = memory",
    );
    // A deterministic function is called once for a statement, and not once for each row.
    this.handle.function("now_ms", { deterministic: true }, () => Date.now());
  }

  async query<Row>({ text, values }: Sql): Promise<Row[]> {
    try {
      let statement = this.#statements.get(text);
      if (!statement) {
        // One writer at a time needs no row locks.
        statement = this.handle.prepare(text.replace(/ for update(?: skip locked)?/g, ""));
        this.#statements.set(text, statement);
      }
      return statement.all(...values) as Row[];
    } catch (error) {
      throw classify(error);
    }
  }

  async script(text: string): Promise<void> {
    this.handle.exec(text);
  }
}
