import type * as z from "zod";
import type { JsonObject } from "../../../core/json.ts";
import { messageOf } from "../../../core/problem.ts";
import { type AddressPolicy, AddressRefused } from "../../../net/guard.ts";
import type { SkippedOperation } from "../../../sdk/wire/accounts.ts";
import { ALLOW_PRIVATE_HINT } from "../../base/endpoints.ts";
import type { Definition } from "../../catalog/action-kind.ts";
import type { Attempt, FailedAttempt, Reauthorize } from "../../catalog/executor.ts";
import type { Services } from "../../services/services.ts";

export interface ProviderTool extends Pick<Definition, "title" | "description" | "inputSchema" | "annotations"> {
  /** The tool's name at the provider. */
  readonly tool: string;
}

export function actionNameOf(prefix: string, { tool }: ProviderTool): string {
  return `${prefix}.${tool.replace(/[^\w.-]/g, "_")}`.slice(0, 128);
}

/** What a service offers. A provider may add fields to its tools, which are stored and come back in each call. */
export interface Listing<Tool = ProviderTool> {
  readonly tools: readonly Tool[];
  /** What could not be made a tool, and why. */
  readonly skipped?: readonly SkippedOperation[];
}

export interface ProviderCall<Credentials, Tool = ProviderTool> {
  readonly credentials: Credentials;
  readonly tool: Tool;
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
export interface Provider<Credentials = unknown, Tool extends ProviderTool = ProviderTool> {
  readonly credentials: z.ZodType<Credentials>;
  /** The tools and their prefix, if they are the same for every account. */
  readonly fixed?: { readonly prefix: string; readonly tools: readonly ProviderTool[] };
  /** Refuses an address that is plainly private. Where a name leads is checked on each connection. */
  checkAddress(credentials: Credentials, policy: AddressPolicy): void;
  /** Asks the service for its tools, where they are not fixed. An ApiError goes to the caller as it is. */
  listTools?(credentials: Credentials, services: Services, prefix: string): Promise<Listing<Tool>>;
  /** Throws an ApiError for input that fits the tool's schema, and still cannot be sent. */
  checkInput?(tool: Tool, input: JsonObject): void;
  /** Labelled facts for the tool's page in the console. */
  details?(tool: Tool): [label: string, text: string][];
  call(call: ProviderCall<Credentials, Tool>, services: Services): Promise<Attempt>;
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
