import type { JsonObject } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import { errorFields, type Log } from "./log.ts";

/** An error that is sent to the caller, with its HTTP status and a stable code. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  readonly code: string;
  readonly details: JsonObject | undefined;
  readonly headers: Record<string, string> = {};

  constructor(status: number, code: string, message: string, details?: JsonObject) {
    super(message);
    this.status = status;
    this.code = code;
    this.details = details;
  }

  get body(): JsonObject {
    return { error: { code: this.code, message: this.message, details: this.details } };
  }
}

/** `complaint` completes a sentence that begins with the field. */
export function badField(field: string, complaint: string): ApiError {
  return new ApiError(400, "bad_request", `${field} ${complaint}`, { field });
}

export function forbidden(message: string): ApiError {
  return new ApiError(403, "forbidden", message);
}

export function notFound(noun: string, name: string): ApiError {
  return new ApiError(404, "not_found", `There is no ${noun} ${mention(name)}.`);
}

export function conflict(message: string, details?: JsonObject): ApiError {
  return new ApiError(409, "conflict", message, details);
}

export function alreadyExists(noun: string, name: string): ApiError {
  return new ApiError(409, "already_exists", `The ${noun} name ${mention(name)} is taken.`, { field: "name" });
}

export function tooMany(
  code: string,
  message: string,
  retrySeconds: number,
  headers: Record<string, string> = {},
): ApiError {
  const error = new ApiError(429, code, message);
  Object.assign(error.headers, { "retry-after": String(retrySeconds) }, headers);
  return error;
}

/** Turns any error into one that is safe to send. The details of an unexpected one go only to the log. */
export function asApiError(error: unknown, log: Log): ApiError {
  if (error instanceof ApiError) return error;
  log("error", "request_failed", errorFields(error));
  if (error instanceof UnstorableText)
    return badField("body", "holds a character that the gateway's database cannot store, since that is not in UTF-8.");
  return error instanceof DatabaseUnavailable
    ? new ApiError(
        503,
        "service_unavailable",
        "The database is unavailable. Try again, with the same Idempotency-Key if there was one.",
      )
    : new ApiError(500, "internal_error", "The gateway failed. Its log has the cause.");
}

/** The database could not be reached or could not write. Trying later may work. */
export class DatabaseUnavailable extends Error {
  override readonly name = "DatabaseUnavailable";
  readonly code = "database_unavailable";
}

/** The database's encoding lacks a character of the text. */
export class UnstorableText extends Error {
  override readonly name = "UnstorableText";
}
