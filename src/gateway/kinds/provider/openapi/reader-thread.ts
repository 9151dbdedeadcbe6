import { parentPort, workerData } from "node:worker_threads";
import { ApiError } from "../../../base/errors.ts";
import { readDocument } from "./document.ts";
import type { ReaderMessage } from "./reader.ts";

function read(): ReaderMessage {
  try {
    return { listing: readDocument(workerData) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { refusal: { status: error.status, code: error.code, message: error.message, details: error.details } };
  }
}

parentPort?.postMessage(read());
