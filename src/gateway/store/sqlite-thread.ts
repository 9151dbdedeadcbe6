import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { packageFile } from "../../core/package-file.ts";
import { DatabaseUnavailable } from "../base/errors.ts";
import type { Queries } from "./database.ts";
import type { Sql } from "./sql.ts";

export type ThreadRequest = Sql | "close";

/** An error loses its class on its way between threads. */
export type ThreadAnswer = { readonly rows: unknown[] } | { readonly failure: string; readonly isUnavailable: boolean };

/** A connection on a thread of its own, which starts when it is first needed. */
export class SqliteThread implements Queries {
  readonly #file: string;
  #worker: Worker | undefined;
  #latest: Promise<unknown> = Promise.resolve();

  constructor(file: string) {
    this.#file = file;
  }

  /** A statement is sent once the one before it has been answered, so rows never pile up between the threads. */
  query<Row>(statement: Sql): Promise<Row[]> {
    const rows = this.#latest.then(() => this.#run(statement));
    this.#latest = rows.catch(() => {});
    return rows as Promise<Row[]>;
  }

  async close(): Promise<void> {
    await this.#latest;
    if (!this.#worker) return;
    this.#worker.postMessage("close" satisfies ThreadRequest);
    await once(this.#worker, "exit");
  }

  async #run(statement: Sql): Promise<unknown[]> {
    // A thread that fails has ended, so the next statement starts another.
    this.#worker ??= new Worker(packageFile("gateway/store/sqlite-worker.js"), { workerData: this.#file }).on(
      "error",
      () => {
        this.#worker = undefined;
      },
    );
    this.#worker.postMessage(statement satisfies ThreadRequest);
    const [answer] = (await once(this.#worker, "message")) as [ThreadAnswer];
    if ("rows" in answer) return answer.rows;
    throw answer.isUnavailable ? new DatabaseUnavailable(answer.failure) : new Error(answer.failure);
  }
}
