import type * as z from "zod";
import { childOf, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { messageOf } from "../../../core/problem.ts";
import { type AddressPolicy, AddressRefused } from "../../../net/guard.ts";
import { ALLOW_PRIVATE_HINT } from "../../base/endpoints.ts";
import type { Definition } from "../../catalog/action-kind.ts";
import type { Attempt, FailedAttempt, Reauthorize } from "../../catalog/executor.ts";
import type { Services } from "../../services/services.ts";

export interface ProviderTool extends Pick<Definition, "title" | "description" | "inputSchema" | "annotations"> {
  /** The tool's name at the provider. */
  readonly tool: string;
}

export interface ProviderCall<Credentials> {
  readonly credentials: Credentials;
  readonly tool: string;
  readonly input: JsonObject;
  /** The headers that pass on the request id and the trace context. */
  readonly traceHeaders: Readonly<Record<string, string>>;
  /** Aborts when the call's time is up. */
  readonly signal: AbortSignal;
  /**
   * Call this once connected, just before the step that has an effect. If it gives an attempt, return that and send
   * nothing.
   */
  readonly reauthorize: Reauthorize;
}

/** A kind of outside service. A new one is a file that exports one of these, and a line in `registry.ts`. */
export interface Provider<Credentials = unknown> {
  readonly credentials: z.ZodType<Credentials>;
  /** The tools and their prefix, if they are the same for every account. */
  readonly fixed?: { readonly prefix: string; readonly tools: readonly ProviderTool[] };
  /** Refuses an address that is plainly private. Where a name leads is checked on each connection. */
  checkAddress(credentials: Credentials, policy: AddressPolicy): void;
  /** Asks the service for its tools, where they are not fixed. */
  listTools?(credentials: Credentials, services: Services): Promise<ProviderTool[]>;
  call(call: ProviderCall<Credentials>, services: Services): Promise<Attempt>;
}

/** The attempt to record for a failure that came before anything with an effect was sent. */
export function couldNotConnect(error: unknown): FailedAttempt {
  let cause = error;
  while (cause instanceof Error && !(cause instanceof AddressRefused) && cause.cause) cause = cause.cause;
  return cause instanceof AddressRefused
    ? {
        outcome: "not_sent",
        errorType: "address_refused",
        error: `The account's server is refused: ${cause.message}. ${ALLOW_PRIVATE_HINT}`,
      }
    : {
        outcome: "not_sent",
        errorType: "unreachable",
        error: `The account's server could not be used (${messageOf(cause)}).`,
      };
}

/** Removes credentials from an error message, since a server may quote what it was sent. */
export function withoutSecrets(message: string, credentials: Json): string {
  const headers = childOf(credentials, "headers");
  const secrets = [
    childOf(credentials, "password"),
    childOf(credentials, "token"),
    ...Object.values(isObject(headers) ? headers : {}),
  ];
  return secrets.reduce<string>(
    (text, secret) => (typeof secret === "string" && secret.length > 3 ? text.replaceAll(secret, "[secret]") : text),
    message,
  );
}
