import { Client, SdkError, SdkErrorCode, type Tool } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { JsonObject } from "../../core/json.ts";
import { messageOf } from "../../core/problem.ts";
import { VERSION } from "../../core/version.ts";
import { backoffMs, sleep } from "../../sdk/backoff.ts";
import { NO_ANSWER_ERROR_NAME } from "../../sdk/delivery.ts";
import { type JobContext, RefusedError } from "../../sdk/worker.ts";
import { errorTextOf, outputOf } from "../../transport/tool-output.ts";

/** How long a call waits for a server that is being started again. */
const RESTART_WAIT_MS = 10_000;
/** A server that ran this long is started again at once, and one that keeps dying ever more slowly. */
const STABLE_MS = 10_000;

export interface StdioServerOptions {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  /** Called after a restart, and when the server says that its tools have changed. */
  readonly onToolsChanged: () => void;
  readonly report: (message: string) => void;
}

/** Its name becomes the job's `error_type`, which is the same as through an MCP account. */
class ToolError extends Error {
  override readonly name = "tool_error";
}

class NoAnswer extends Error {
  override readonly name = NO_ANSWER_ERROR_NAME;
}

function failureOfCall(error: unknown): Error {
  const isUnanswered =
    error instanceof SdkError && [SdkErrorCode.ConnectionClosed, SdkErrorCode.RequestTimeout].includes(error.code);
  return isUnanswered
    ? new NoAnswer(`The call left, and no answer came (${messageOf(error)}).`)
    : new ToolError(`The call failed (${messageOf(error)}).`);
}

/** An MCP server in a child process, which is started again whenever it ends. */
export class StdioServer {
  readonly #options: StdioServerOptions;
  readonly #closing = new AbortController();
  /** Set while the server is running. */
  #client: Client | undefined;
  #restarting: Promise<void> = Promise.resolve();
  #failures = 0;

  constructor(options: StdioServerOptions) {
    this.#options = options;
  }

  async start(): Promise<void> {
    const { command, args, env, onToolsChanged } = this.#options;
    const client = new Client(
      { name: "foyer", version: VERSION },
      {
        versionNegotiation: { mode: "auto" },
        listChanged: { tools: { autoRefresh: false, onChanged: onToolsChanged } },
      },
    );
    try {
      await client.connect(new StdioClientTransport({ command, args: [...args], env }), {
        signal: this.#closing.signal,
      });
    } catch (error) {
      await client.close();
      throw error;
    }
    const startedAt = performance.now();
    this.#client = client;
    client.onclose = () => {
      this.#client = undefined;
      if (performance.now() - startedAt > STABLE_MS) this.#failures = 0;
      this.#restarting = this.#restart();
    };
  }

  async listTools(): Promise<Tool[]> {
    return (await (await this.#running()).listTools(undefined, { cacheMode: "bypass" })).tools;
  }

  async callTool(name: string, input: JsonObject, { signal, traceparent }: JobContext): Promise<JsonObject> {
    const client = await this.#running();
    const result = await client
      .callTool(
        { name, arguments: input, ...(traceparent && { _meta: { traceparent } }) },
        { signal, timeout: this.#options.timeoutMs },
      )
      .catch((error) => Promise.reject(failureOfCall(error)));
    if (result.isError) throw new ToolError(errorTextOf(result));
    return outputOf(result);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#restarting;
    await this.#client?.close();
  }

  async #running(): Promise<Client> {
    if (this.#client) return this.#client;
    const waited = new AbortController();
    await Promise.race([this.#restarting, sleep(RESTART_WAIT_MS, waited.signal)]);
    waited.abort();
    if (!this.#client) throw new RefusedError("The MCP server is not running.");
    return this.#client;
  }

  async #restart(): Promise<void> {
    const { report, onToolsChanged } = this.#options;
    const { signal } = this.#closing;
    if (!signal.aborted) report("The MCP server ended. Starting it again.");
    while (!signal.aborted) {
      await sleep(backoffMs(++this.#failures, 200, 30_000), signal);
      if (signal.aborted) return;
      try {
        await this.start();
        onToolsChanged();
        return;
      } catch (error) {
        if (!signal.aborted) report(`The MCP server did not start (${messageOf(error)}). Trying again.`);
      }
    }
  }
}
