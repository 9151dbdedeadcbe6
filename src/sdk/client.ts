/**
 * Calls and manages a Foyer gateway over its HTTP API. It uses only Web APIs.
 *
 * @example
 * ```js
 * import { Client } from "foyerkit/client";
 *
 * const client = new Client({ url: "http://127.0.0.1:8787", apiKey: process.env.FOYER_API_KEY });
 * const { items } = await client.actions.list();
 * ```
 *
 * @module
 */

import type { JsonObject } from "../core/json.ts";
import { backoffMs, sleep } from "./backoff.ts";
import { type ClientOptions, Requester } from "./requester.ts";
import { variablesIn } from "./variables.ts";
import type * as access from "./wire/access.ts";
import type * as accounts from "./wire/accounts.ts";
import type * as actions from "./wire/actions.ts";
import type * as agents from "./wire/agents.ts";
import type { Paginated } from "./wire/common.ts";
import type { Applied, Configuration } from "./wire/configuration.ts";
import type * as inbox from "./wire/inbox.ts";
import type * as interactions from "./wire/interactions.ts";
import type * as jobs from "./wire/jobs.ts";
import type * as policies from "./wire/policies.ts";
import type * as signIn from "./wire/sign-in.ts";

export { type ClientOptions, GatewayError } from "./requester.ts";
export type { ApiKey, Assignment, CreatedKey, Identity, Principal, Role } from "./wire/access.ts";
export type { Account, AccountChanges } from "./wire/accounts.ts";
export type { Action, CatalogEntry, CreateAction, CreatedAction, UpdateAction } from "./wire/actions.ts";
export type { Agent, ContextItem, CreateAgent, Message, Session, ToolCall, ToolResult, Turn } from "./wire/agents.ts";
export type { Paginated as Page } from "./wire/common.ts";
export type { Applied, Change, Configuration } from "./wire/configuration.ts";
export type { InboxQuery, InboxRequest } from "./wire/inbox.ts";
export type { AuditEvent, Interaction } from "./wire/interactions.ts";
export type { Invocation, InvokeResult, Job } from "./wire/jobs.ts";
export type { CreatePolicy, Policy, UpdatePolicy } from "./wire/policies.ts";
export type { OAuthSettings, SignInLink } from "./wire/sign-in.ts";

export interface InvokeOptions {
  /** Give one that names the operation, such as an order's id, to stay safe across your own restarts. Default: a random one. */
  readonly idempotencyKey?: string;
  /** How long to wait before the answer is `active`. Default: 30. */
  readonly timeoutSeconds?: number;
  readonly dryRun?: boolean;
  /** For a provider's action: the account to use. */
  readonly accountId?: string;
  /** A W3C Trace Context, which is stored on the job and passed on. */
  readonly traceparent?: string;
  readonly signal?: AbortSignal;
}

export interface ApplyOptions {
  /** Where the values of variables come from, such as `process.env`. Only those that the file uses are sent. */
  readonly variables?: Readonly<Record<string, string | undefined>>;
  /** Checks everything and lists the changes, but keeps none. */
  readonly dryRun?: boolean;
  /** Deletes what a section of the file lacks. */
  readonly prune?: boolean;
}

type PageQuery = { readonly cursor?: string; readonly limit?: number };
type TurnId = Pick<agents.Turn, "id" | "session_id">;
type List<Item> = { items: Item[] };

/** A template tag that percent-encodes the values in a path. */
function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/**
 * A client for one gateway and one API key. It retries the requests that are safe to repeat, and rejects with a
 * `GatewayError` if the gateway refuses one.
 *
 * @example
 * ```js
 * const client = new Client({ url: "http://127.0.0.1:8787", apiKey: process.env.FOYER_API_KEY });
 * const result = await client.invoke("refund", { order: "A-1042" }, { idempotencyKey: "refund-A-1042" });
 * const finished = result.status === "active" ? await client.jobs.wait(result.job_id) : result;
 * ```
 */
export class Client {
  readonly #send: Requester["send"];

  constructor(options: ClientOptions) {
    const requester = new Requester(options);
    this.#send = requester.send.bind(requester);
  }

  /** Runs an action. Every retry keeps one idempotency key, so it runs once. A failed job is a result, not an error. */
  invoke(name: string, input: JsonObject = {}, options: InvokeOptions = {}): Promise<jobs.InvokeResult> {
    const { idempotencyKey = crypto.randomUUID(), timeoutSeconds, dryRun, traceparent, signal } = options;
    const body = { input, timeout_seconds: timeoutSeconds, dry_run: dryRun, account_id: options.accountId };
    return this.#send("POST", path`/v1/actions/${name}/invoke`, { body, idempotencyKey, traceparent, signal });
  }

  whoAmI(): Promise<access.Identity> {
    return this.#send("GET", "/v1/me");
  }

  readonly actions = {
    list: (): Promise<List<actions.CatalogEntry>> => this.#send("GET", "/v1/catalog/actions"),
    get: (name: string): Promise<actions.CatalogEntry> => this.#send("GET", path`/v1/catalog/actions/${name}`),
    create: (body: actions.CreateAction): Promise<actions.CreatedAction> => this.#send("POST", "/v1/actions", { body }),
    update: (name: string, body: actions.UpdateAction): Promise<actions.Action> =>
      this.#send("PATCH", path`/v1/actions/${name}`, { body }),
    delete: (name: string): Promise<void> => this.#send("DELETE", path`/v1/actions/${name}`),
    rotateSecret: (name: string): Promise<actions.RotatedSecret> =>
      this.#send("POST", path`/v1/actions/${name}/secret/rotate`),
    changeOwnership: (id: string, body: actions.ChangeOwnership): Promise<actions.Ownership> =>
      this.#send("PATCH", path`/v1/resources/action/${id}/ownership`, { body }),
  };

  /** A request is named by its id or its reference. */
  readonly inbox = {
    list: (query?: inbox.InboxQuery): Promise<inbox.InboxPage> => this.#send("GET", "/v1/inbox", { query }),
    get: (id: string): Promise<inbox.InboxRequest> => this.#send("GET", path`/v1/inbox/${id}`),
    unpushed: (): Promise<{ items: inbox.UnpushedRequest[] }> => this.#send("GET", "/v1/inbox-unpushed"),
    markMany: (body: inbox.MarkMany): Promise<inbox.ChangedMany> => this.#send("POST", "/v1/inbox/mark", { body }),
    deleteMany: (body: inbox.Selection): Promise<inbox.ChangedMany> => this.#send("POST", "/v1/inbox/delete", { body }),
    update: (id: string, body: inbox.UpdateRequest): Promise<inbox.InboxRequest> =>
      this.#send("PATCH", path`/v1/inbox/${id}`, { body }),
    delete: (id: string): Promise<void> => this.#send("DELETE", path`/v1/inbox/${id}`),
  };

  readonly jobs = {
    list: (query?: jobs.JobQuery): Promise<Paginated<jobs.Job>> => this.#send("GET", "/v1/jobs", { query }),
    get: (id: string): Promise<jobs.Job> => this.#send("GET", path`/v1/jobs/${id}`),
    cancel: (id: string, reason?: string): Promise<jobs.Job> =>
      this.#send("POST", path`/v1/jobs/${id}/cancel`, { body: { reason } }),
    resolve: (id: string, body: jobs.ResolveRequest): Promise<jobs.Job> =>
      this.#send("POST", path`/v1/jobs/${id}/resolve`, { body }),
    /** Resolves once the job has finished. */
    wait: async (id: string, signal?: AbortSignal): Promise<jobs.Job> => {
      for (let attempt = 1; ; attempt++) {
        const job = await this.#send<jobs.Job>("GET", path`/v1/jobs/${id}`, { signal });
        if (job.status !== "active") return job;
        await sleep(backoffMs(attempt, 100, 3000), signal);
      }
    },
  };

  readonly invocations = {
    list: (query?: jobs.InvocationQuery): Promise<Paginated<jobs.Invocation>> =>
      this.#send("GET", "/v1/action-invocations", { query }),
  };

  readonly agents = {
    list: (query?: PageQuery & { name?: string }): Promise<Paginated<agents.Agent>> =>
      this.#send("GET", "/v1/agents", { query }),
    get: (id: string): Promise<agents.Agent> => this.#send("GET", path`/v1/agents/${id}`),
    create: (body: agents.CreateAgent): Promise<agents.Agent> => this.#send("POST", "/v1/agents", { body }),
    update: (id: string, body: agents.UpdateAgent): Promise<agents.Agent> =>
      this.#send("PATCH", path`/v1/agents/${id}`, { body }),
    delete: (id: string): Promise<void> => this.#send("DELETE", path`/v1/agents/${id}`),
    tools: (id: string): Promise<agents.AgentTools> => this.#send("GET", path`/v1/agents/${id}/tools`),
  };

  readonly sessions = {
    list: (query?: PageQuery & { agent_id?: string }): Promise<Paginated<agents.Session>> =>
      this.#send("GET", "/v1/sessions", { query }),
    get: (id: string): Promise<agents.Session> => this.#send("GET", path`/v1/sessions/${id}`),
    create: (agentId: string): Promise<agents.Session> =>
      this.#send("POST", "/v1/sessions", { body: { agent_id: agentId } }),
    messages: (id: string, query?: agents.MessageQuery): Promise<Paginated<agents.Message>> =>
      this.#send("GET", path`/v1/sessions/${id}/messages`, { query }),
    compact: (id: string, summary: string): Promise<agents.Session> =>
      this.#send("POST", path`/v1/sessions/${id}/compact`, { body: { summary } }),
  };

  /** Each of these is safe to repeat, and is repeated if its answer is lost. */
  readonly turns = {
    list: (sessionId: string, query?: PageQuery): Promise<Paginated<agents.Turn>> =>
      this.#send("GET", path`/v1/sessions/${sessionId}/turns`, { query }),
    start: (sessionId: string, body: agents.StartTurn = {}): Promise<agents.StartedTurn> =>
      this.#send("POST", path`/v1/sessions/${sessionId}/turns`, {
        body: { idempotency_key: crypto.randomUUID(), ...body },
        repeatable: true,
      }),
    call: (turn: TurnId, body: agents.ToolCall): Promise<agents.ToolResult> =>
      this.#postToTurn(turn, "tool-calls", body),
    complete: (turn: TurnId, content?: agents.StartTurn["content"]): Promise<agents.Turn> =>
      this.#postToTurn(turn, "complete", { content }),
    cancel: (turn: TurnId, reason?: string): Promise<agents.Turn> => this.#postToTurn(turn, "cancel", { reason }),
  };

  #postToTurn<Reply>({ session_id, id }: TurnId, step: string, body: object): Promise<Reply> {
    return this.#send("POST", path`/v1/sessions/${session_id}/turns/${id}/${step}`, { body, repeatable: true });
  }

  readonly accounts = {
    list: (): Promise<List<accounts.Account>> => this.#send("GET", "/v1/accounts"),
    get: (id: string): Promise<accounts.Account> => this.#send("GET", path`/v1/accounts/${id}`),
    create: (body: accounts.CreateAccount): Promise<accounts.Account> => this.#send("POST", "/v1/accounts", { body }),
    update: (id: string, body: accounts.UpdateAccount = {}): Promise<accounts.Account> =>
      this.#send("PATCH", path`/v1/accounts/${id}`, { body }),
    /** Reads its tools again, and says what changed. */
    refresh: (id: string): Promise<accounts.AccountChanges> => this.#send("POST", path`/v1/accounts/${id}/refresh`),
    revoke: (id: string): Promise<void> => this.#send("DELETE", path`/v1/accounts/${id}`),
  };

  /** A policy is named by its id or its name. */
  readonly policies = {
    list: (): Promise<List<policies.Policy>> => this.#send("GET", "/v1/policies"),
    get: (id: string): Promise<policies.Policy> => this.#send("GET", path`/v1/policies/${id}`),
    create: (body: policies.CreatePolicy): Promise<policies.Policy> => this.#send("POST", "/v1/policies", { body }),
    update: (id: string, body: policies.UpdatePolicy): Promise<policies.Policy> =>
      this.#send("PATCH", path`/v1/policies/${id}`, { body }),
    delete: (id: string): Promise<void> => this.#send("DELETE", path`/v1/policies/${id}`),
  };

  readonly configuration = {
    export: (): Promise<Configuration> => this.#send("GET", "/v1/configuration"),
    apply: (file: Configuration, { variables = {}, dryRun, prune }: ApplyOptions = {}): Promise<Applied> => {
      const used = Object.fromEntries(variablesIn(file).map((name) => [name, variables[name]]));
      const query = { dry_run: dryRun, prune };
      return this.#send("POST", "/v1/configuration/apply", { query, body: { ...file, variables: used } });
    },
  };

  readonly notices = {
    rotateSecret: (): Promise<actions.RotatedSecret> => this.#send("POST", "/v1/notices/secret/rotate"),
  };

  readonly interactions = {
    list: (query?: interactions.InteractionQuery): Promise<Paginated<interactions.Interaction>> =>
      this.#send("GET", "/v1/interactions", { query }),
    get: (id: string): Promise<interactions.Interaction> => this.#send("GET", path`/v1/interactions/${id}`),
    create: (body: interactions.CreateInteraction): Promise<interactions.Interaction> =>
      this.#send("POST", "/v1/interactions", { body }),
    respond: (id: string, body: interactions.Respond): Promise<interactions.Interaction> =>
      this.#send("POST", path`/v1/interactions/${id}/respond`, { body }),
    cancel: (id: string, reason?: string): Promise<interactions.Interaction> =>
      this.#send("POST", path`/v1/interactions/${id}/cancel`, { body: { reason } }),
  };

  readonly auditEvents = {
    list: (query?: PageQuery): Promise<Paginated<interactions.AuditEvent>> =>
      this.#send("GET", "/v1/audit-events", { query }),
  };

  readonly workers = {
    list: (): Promise<List<jobs.ConnectedWorker>> => this.#send("GET", "/v1/workers"),
    drain: (id: string): Promise<jobs.ConnectedWorker> => this.#send("POST", path`/v1/workers/${id}/drain`),
  };

  readonly keys = {
    list: (query?: PageQuery): Promise<Paginated<access.ApiKey>> => this.#send("GET", "/v1/api-keys", { query }),
    create: (body: access.CreateKey): Promise<access.CreatedKey> => this.#send("POST", "/v1/api-keys", { body }),
    revoke: (id: string): Promise<void> => this.#send("DELETE", path`/v1/api-keys/${id}`),
  };

  readonly oauth = {
    settings: (): Promise<signIn.OAuthSettings> => this.#send("GET", "/v1/oauth/settings"),
    update: (body: signIn.OAuthSettings): Promise<signIn.OAuthSettings> =>
      this.#send("PATCH", "/v1/oauth/settings", { body }),
  };

  readonly principals = {
    createSignInLink: (id: string, body: signIn.CreateSignInLink = {}): Promise<signIn.SignInLink> =>
      this.#send("POST", path`/v1/principals/${id}/sign-in-links`, { body }),
    list: (query?: { kind?: string; include_disabled?: boolean }): Promise<List<access.Principal>> =>
      this.#send("GET", "/v1/principals", { query }),
    create: (body: access.CreatePrincipal): Promise<access.Principal> => this.#send("POST", "/v1/principals", { body }),
    update: (id: string, body: access.UpdatePrincipal): Promise<access.Principal> =>
      this.#send("PATCH", path`/v1/principals/${id}`, { body }),
    delete: (id: string): Promise<void> => this.#send("DELETE", path`/v1/principals/${id}`),
  };

  readonly roles = {
    list: (query?: PageQuery): Promise<Paginated<access.Role>> => this.#send("GET", "/v1/roles", { query }),
    create: (body: access.CreateRole): Promise<access.Role> => this.#send("POST", "/v1/roles", { body }),
    update: (id: string, body: access.UpdateRole): Promise<access.Role> =>
      this.#send("PATCH", path`/v1/roles/${id}`, { body }),
    delete: (id: string): Promise<void> => this.#send("DELETE", path`/v1/roles/${id}`),
    assign: (body: access.CreateAssignment): Promise<access.Assignment> =>
      this.#send("POST", "/v1/role-assignments", { body }),
    assignments: (query?: { principal_id?: string; role_id?: string }): Promise<List<access.Assignment>> =>
      this.#send("GET", "/v1/role-assignments", { query }),
    unassign: (assignmentId: string): Promise<void> => this.#send("DELETE", path`/v1/role-assignments/${assignmentId}`),
  };
}
