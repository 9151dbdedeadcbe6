import type { Tool } from "@modelcontextprotocol/client";
import { Failure, messageOf } from "../../core/problem.ts";
import { count } from "../../core/text.ts";
import { BUILD, USE, WORK } from "../../gateway/access/rights.ts";
import { sleep } from "../../sdk/backoff.ts";
import { Client, type ClientOptions, GatewayError } from "../../sdk/client.ts";
import { type Handler, Worker } from "../../sdk/worker.ts";
import { byActionName, registerTools } from "./register-tools.ts";
import { StdioServer } from "./stdio-server.ts";

const RETRY_MS = 5000;

export interface BridgeOptions extends ClientOptions {
  readonly prefix: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly concurrency: number;
  /** How long a tool has to answer. */
  readonly timeoutMs: number;
  readonly report: (message: string) => void;
}

/** The bridge's environment without Foyer's own variables, and without the key under any other name. */
function environmentWithout(apiKey: string): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value = ""]) =>
      name.startsWith("FOYER_") || value.includes(apiKey.trim()) ? [] : [[name, value]],
    ),
  );
}

/** Serves a stdio MCP server's tools as a gateway's worker actions. */
export class Bridge {
  readonly #options: BridgeOptions;
  readonly #client: Client;
  readonly #server: StdioServer;
  readonly #stopping = new AbortController();
  #mayRegister = false;
  #tools = new Map<string, Tool>();
  #worker: Worker | undefined;
  /** Whether the worker has been stopped only so that another can advertise other names. */
  #isOutdated = false;
  #lastSync: Promise<void> = Promise.resolve();

  constructor(options: BridgeOptions) {
    this.#options = options;
    this.#client = new Client(options);
    const env = environmentWithout(options.apiKey);
    this.#server = new StdioServer({ ...options, env, onToolsChanged: () => this.#syncSoon() });
  }

  /** Resolves after `stop` or a drain, once every call is reported and the server has ended. */
  async run(): Promise<void> {
    try {
      const started = this.#start();
      this.#lastSync = started.catch(() => {});
      await started;
      for (let again = true; again && !this.#stopping.signal.aborted; again = this.#isOutdated) await this.#serve();
    } finally {
      this.#stopping.abort();
      await this.#server.close();
    }
  }

  stop(): void {
    this.#stopping.abort();
    this.#worker?.stop();
  }

  async #start(): Promise<void> {
    const { permissions } = await this.#client.whoAmI();
    if (!permissions.some((permission) => permission.startsWith(WORK)))
      throw new GatewayError(
        403,
        "permission_denied",
        `A bridge's key needs the permission ${WORK}, as the Worker role has.`,
      );
    this.#mayRegister = permissions.includes(BUILD) && permissions.includes(USE);
    if (!this.#mayRegister)
      this.#options.report("This key cannot register actions, so only those that are already registered are served.");
    const hint = "Run the command by itself, and check that it speaks MCP on its standard input and output.";
    try {
      await this.#server.start();
      await this.#sync(true);
    } catch (error) {
      if (error instanceof GatewayError) throw error;
      throw new Failure({
        code: "bridge_failed",
        message: `The MCP server did not start (${messageOf(error)}).`,
        hint,
      });
    }
    if (this.#tools.size === 0)
      throw new Failure({
        code: "bridge_failed",
        message: "The MCP server has no tool that can be served.",
        hint: "If its names are taken, choose another --prefix.",
      });
  }

  #serve(): Promise<void> {
    const { url, apiKey, concurrency, report } = this.#options;
    const names = [...this.#tools.keys()];
    const handlers = Object.fromEntries([...this.#tools].map(([name, tool]) => [name, this.#handlerFor(tool)]));
    const onDisconnect = (reason: string): void => report(`The gateway is away (${reason}). Trying again.`);
    this.#isOutdated = false;
    this.#worker = new Worker({ url, apiKey, concurrency, handlers, onDisconnect });
    report(`Serving ${count(names.length, "tool")}: ${names.join(", ")}`);
    return this.#worker.run();
  }

  #handlerFor({ name }: Tool): Handler {
    return (input, context) => this.#server.callTool(name, input, context);
  }

  async #sync(isStart: boolean): Promise<void> {
    const { prefix, report } = this.#options;
    const listed = byActionName(prefix, await this.#server.listTools(), report);
    const tools = this.#mayRegister ? await registerTools(listed, { client: this.#client, isStart, report }) : listed;
    const isSame =
      tools.size === this.#tools.size && [...tools].every(([name, tool]) => this.#tools.get(name)?.name === tool.name);
    this.#tools = tools;
    if (isSame) return;
    this.#isOutdated = true;
    this.#worker?.stop();
  }

  /** Reads the tools again, after any reading that is under way, and keeps trying until it has. */
  #syncSoon(): void {
    const { signal } = this.#stopping;
    this.#lastSync = this.#lastSync.then(async () => {
      while (!signal.aborted) {
        try {
          return await this.#sync(false);
        } catch (error) {
          if (!signal.aborted)
            this.#options.report(`The tools could not be registered (${messageOf(error)}). Trying again.`);
          await sleep(RETRY_MS, signal);
        }
      }
    });
  }
}
