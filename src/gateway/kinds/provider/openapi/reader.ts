import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { packageFile } from "../../../../core/package-file.ts";
import { errorCode } from "../../../../core/problem.ts";
import { ApiError, badField } from "../../../base/errors.ts";
import type { Listing } from "../provider.ts";
import type { DocumentToRead } from "./document.ts";
import { DOCUMENT_FIELD, type OperationTool } from "./plan.ts";

const TIME_LIMIT_MS = 90_000;
const MEMORY_LIMIT_MB = 1024;

export type ReaderMessage =
  | { readonly listing: Listing<OperationTool> }
  | { readonly refusal: Pick<ApiError, "status" | "code" | "message" | "details"> };

let lastRead: Promise<unknown> = Promise.resolve();

async function runThread(document: DocumentToRead): Promise<ReaderMessage> {
  const thread = new Worker(packageFile("gateway/kinds/provider/openapi/reader-thread.js"), {
    workerData: document,
    resourceLimits: { maxOldGenerationSizeMb: MEMORY_LIMIT_MB },
  });
  try {
    const [message] = await once(thread, "message", { signal: AbortSignal.timeout(TIME_LIMIT_MS) });
    return message;
  } catch (error) {
    if (!["ABORT_ERR", "ERR_WORKER_OUT_OF_MEMORY"].includes(errorCode(error) ?? "")) throw error;
    throw badField(DOCUMENT_FIELD, "takes too much time or memory to read. Pick operations with only.");
  } finally {
    await thread.terminate();
  }
}

/** A large document takes seconds, so it is read on another thread. One is read at a time, which bounds the memory. */
export async function readOnThread(document: DocumentToRead): Promise<Listing<OperationTool>> {
  const read = lastRead.then(() => runThread(document));
  lastRead = read.then(
    () => {},
    () => {},
  );
  const result = await read;
  if ("listing" in result) return result.listing;
  const { status, code, message, details } = result.refusal;
  throw new ApiError(status, code, message, details);
}
