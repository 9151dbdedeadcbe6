import type { Writable } from "node:stream";
import { errorCode, messageOf } from "../../core/problem.ts";

/** Fields hold only ids, names, counts and times. Inputs, outputs, keys and URLs never go into a log. */
export type LogFields = Readonly<Record<string, string | number | boolean | null | undefined>>;

export type Log = (level: "info" | "warn" | "error", event: string, fields?: LogFields) => void;

const MAX_UNWRITTEN_BYTES = 16 * 1024 * 1024;

/** Drops lines, so that the gateway keeps running, while the log's disk is full or its reader has gone or stalled. */
export function writerTo(stream: Writable): (text: string) => void {
  stream.on("error", () => {});
  return (text) => {
    if (stream.writableLength < MAX_UNWRITTEN_BYTES) stream.write(text);
  };
}

/** One JSON object per line. Lines of one event-loop turn share a write. */
export function jsonLog(write: (text: string) => void): Log {
  let pending = "";
  const flush = (): void => {
    write(pending);
    pending = "";
  };
  return (level, event, fields) => {
    if (!pending) setImmediate(flush);
    pending += `${JSON.stringify({ time: new Date().toISOString(), level, event, ...fields })}\n`;
  };
}

export function errorFields(error: unknown): LogFields {
  const code = errorCode(error);
  return { error: messageOf(error), code, stack: !code && error instanceof Error ? error.stack : undefined };
}
