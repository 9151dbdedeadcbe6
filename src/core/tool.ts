import type { JsonObject } from "./json.ts";
import type { Outcome } from "./outcome.ts";

/** A tool as MCP's `tools/list` describes it. */
export interface ToolListing {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: JsonObject & { readonly type: "object" };
  readonly annotations: {
    readonly readOnlyHint: boolean;
    readonly destructiveHint: boolean;
    readonly idempotentHint: boolean;
    readonly openWorldHint: boolean;
  };
}

export interface ToolResult {
  readonly text: string;
  /** MCP content blocks other than text, such as images, which reach the client as they are, right after `text`. */
  readonly blocks?: readonly JsonObject[];
  /** Further texts that belong to the result, each a block of its own. */
  readonly attachments?: readonly string[];
  /** What was cut or left out, and how to go on. */
  readonly notes?: readonly string[];
  readonly isError?: boolean;
  /** For an action: how its send ended. `refused` means that the endpoint said that it did nothing. */
  readonly outcome?: Outcome | "refused";
}

/** The person's answer to a consent question. `cannot_ask` means that the question certainly reached nobody. */
export type Answer = "yes" | "no" | "cannot_ask";

/** What a tool can ask of the client that called it. */
export interface CallContext {
  /** Shows the person what would be sent. Absent where there is no way to reach them. */
  readonly ask?: (summary: string) => Promise<Answer>;
  /** Whether the caller has stopped waiting, and so will never see the result. */
  readonly gaveUp?: () => boolean;
  /** Aborts when the request that began the call is cancelled or cut off. */
  readonly signal?: AbortSignal;
  /** Says that the call is still under way, which keeps a client from timing out. Absent if the caller did not ask. */
  readonly reportProgress?: (message: string) => void;
  /** The request's `_meta`. */
  readonly meta?: JsonObject;
}

/** A set of tools. It knows nothing of the protocol that serves it. */
export interface Toolbox {
  readonly instructions: string;
  listTools(): Promise<readonly ToolListing[]>;
  callTool(name: string, input: JsonObject, context?: CallContext): Promise<ToolResult>;
  /** Calls back when the list of tools changes. Returns a function that unsubscribes. */
  onToolsChanged?(listener: () => void): () => void;
}
