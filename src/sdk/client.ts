import type { JsonObject } from "../core/json.ts";
import { backoffMs, sleep } from "./backoff.ts";
import { type ClientOptions, Requester } from "./requester.ts";
import type * as access from "./wire/access.ts";
import type * as actions from "./wire/actions.ts";
import type { Page } from "./wire/common.ts";
import type * as jobs from "./wire/jobs.ts";

export { type ClientOptions, GatewayError } from "./requester.ts";
export type { ApiKey, Assignment, CreatedKey, Identity, Principal, Role } from "./wire/access.ts";
export type { Action, CatalogEntry, CreateAction, CreatedAction, UpdateAction } from "./wire/actions.ts";
export type { Page } from "./wire/common.ts";
export type { Invocation, InvokeResult, Job } from "./wire/jobs.ts";

export interface InvokeOptions {
  /** Give one that names the operation, such as an order's id, to stay safe across your own restarts. Default: a random one. */
  readonly idempotencyKey?: string;
  /** How long to wait before the answer is `active`. Default: 30. */
  readonly timeoutSeconds?: number;
  readonly dryRun?: boolean;
  readonly signal?: AbortSignal;
}

type PageQuery = { readonly cursor?: string; readonly limit?: number };
type List<Item> = { items: Item[] };

/** A path with its values percent-encoded. */
function at(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export class Client {
  readonly #send: Requester["send"];

  constructor(options: ClientOptions) {
    const requester = new Requester(options);
    this.#send = requester.send.bind(requester);
  }

  /** Runs an action. Every retry keeps one idempotency key, so it runs once. A failed job is a result, not an error. */
  invoke(name: string, input: JsonObject = {}, options: InvokeOptions = {}): Promise<jobs.InvokeResult> {
    const { idempotencyKey = crypto.randomUUID(), timeoutSeconds, dryRun, signal } = options;
    const body = { input, timeout_seconds: timeoutSeconds, dry_run: dryRun };
    return this.#send("POST", at`/v1/actions/${name}/invoke`, { body, idempotencyKey, signal });
  }

  whoAmI(): Promise<access.Identity> {
    return this.#send("GET", "/v1/me");
  }

  readonly actions = {
    list: (): Promise<List<actions.CatalogEntry>> => this.#send("GET", "/v1/catalog/actions"),
    get: (name: string): Promise<actions.CatalogEntry> => this.#send("GET", at`/v1/catalog/actions/${name}`),
    create: (body: actions.CreateAction): Promise<actions.CreatedAction> => this.#send("POST", "/v1/actions", { body }),
    update: (name: string, body: actions.UpdateAction): Promise<actions.Action> =>
      this.#send("PATCH", at`/v1/actions/${name}`, { body }),
    delete: (name: string): Promise<void> => this.#send("DELETE", at`/v1/actions/${name}`),
    rotateSecret: (name: string): Promise<actions.RotatedSecret> =>
      this.#send("POST", at`/v1/actions/${name}/secret/rotate`),
    changeOwnership: (id: string, body: actions.ChangeOwnership): Promise<actions.Ownership> =>
      this.#send("PATCH", at`/v1/resources/action/${id}/ownership`, { body }),
  };

  readonly jobs = {
    list: (query?: jobs.JobQuery): Promise<Page<jobs.Job>> => this.#send("GET", "/v1/jobs", { query }),
    get: (id: string): Promise<jobs.Job> => this.#send("GET", at`/v1/jobs/${id}`),
    cancel: (id: string, reason?: string): Promise<jobs.Job> =>
      this.#send("POST", at`/v1/jobs/${id}/cancel`, { body: { reason } }),
    resolve: (id: string, body: jobs.ResolveRequest): Promise<jobs.Job> =>
      this.#send("POST", at`/v1/jobs/${id}/resolve`, { body }),
    /** Resolves once the job has finished. */
    wait: async (id: string, signal?: AbortSignal): Promise<jobs.Job> => {
      for (let attempt = 1; ; attempt++) {
        const job = await this.#send<jobs.Job>("GET", at`/v1/jobs/${id}`, { signal });
        if (job.status !== "active") return job;
        await sleep(backoffMs(attempt, 100, 3000), signal);
      }
    },
  };

  readonly invocations = {
    list: (query?: jobs.InvocationQuery): Promise<Page<jobs.Invocation>> =>
      this.#send("GET", "/v1/action-invocations", { query }),
  };

  readonly workers = {
    list: (): Promise<List<jobs.ConnectedWorker>> => this.#send("GET", "/v1/workers"),
    drain: (id: string): Promise<jobs.ConnectedWorker> => this.#send("POST", at`/v1/workers/${id}/drain`),
  };

  readonly keys = {
    list: (query?: PageQuery): Promise<Page<access.ApiKey>> => this.#send("GET", "/v1/api-keys", { query }),
    create: (body: access.CreateKey): Promise<access.CreatedKey> => this.#send("POST", "/v1/api-keys", { body }),
    revoke: (id: string): Promise<void> => this.#send("DELETE", at`/v1/api-keys/${id}`),
  };

  readonly principals = {
    list: (query?: { kind?: string; include_disabled?: boolean }): Promise<List<access.Principal>> =>
      this.#send("GET", "/v1/principals", { query }),
    create: (body: access.CreatePrincipal): Promise<access.Principal> => this.#send("POST", "/v1/principals", { body }),
    update: (id: string, body: access.UpdatePrincipal): Promise<access.Principal> =>
      this.#send("PATCH", at`/v1/principals/${id}`, { body }),
    delete: (id: string): Promise<void> => this.#send("DELETE", at`/v1/principals/${id}`),
  };

  readonly roles = {
    list: (query?: PageQuery): Promise<Page<access.Role>> => this.#send("GET", "/v1/roles", { query }),
    create: (body: access.CreateRole): Promise<access.Role> => this.#send("POST", "/v1/roles", { body }),
    update: (id: string, body: access.UpdateRole): Promise<access.Role> =>
      this.#send("PATCH", at`/v1/roles/${id}`, { body }),
    delete: (id: string): Promise<void> => this.#send("DELETE", at`/v1/roles/${id}`),
    assign: (body: access.CreateAssignment): Promise<access.Assignment> =>
      this.#send("POST", "/v1/role-assignments", { body }),
    assignments: (query?: { principal_id?: string; role_id?: string }): Promise<List<access.Assignment>> =>
      this.#send("GET", "/v1/role-assignments", { query }),
    unassign: (assignmentId: string): Promise<void> => this.#send("DELETE", at`/v1/role-assignments/${assignmentId}`),
  };
}
