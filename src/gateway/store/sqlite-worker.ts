import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../core/problem.ts";
import { DatabaseUnavailable } from "../base/errors.ts";
import type { Sql } from "./sql.ts";
import { Connection } from "./sqlite-connection.ts";
import type { ThreadAnswer, ThreadRequest } from "./sqlite-thread.ts";

// This is what runs on a `SqliteThread`.

const connection = new Connection(workerData);

async function answerTo(statement: Sql): Promise<ThreadAnswer> {
  try {
    return { rows: await connection.query(statement) };
  } catch (error) {
    return { failure: messageOf(error), isUnavailable: error instanceof DatabaseUnavailable };
  }
}

parentPort?.on("message", async (request: ThreadRequest) => {
  if (request === "close") {
    connection.handle.close();
    parentPort?.close();
  } else parentPort?.postMessage(await answerTo(request));
});
