import type { AddressPolicy } from "../../net/guard.ts";
import type { HttpClient } from "../../net/http-client.ts";
import type { Log } from "../base/log.ts";
import type { Metrics } from "../base/metrics.ts";
import type { SchemaBudget } from "../base/schema-budget.ts";
import type { Settings } from "../base/settings.ts";
import type { Pipeline } from "../jobs/pipeline.ts";
import type { JobWatcher } from "../jobs/watcher.ts";
import type { Database } from "../store/database.ts";
import type { Vault } from "../store/vault.ts";
import type { ClientAddresses } from "../web/http/client-addresses.ts";

/** What every part of one running gateway shares. */
export interface Services {
  readonly settings: Settings;
  /** Where others reach the gateway: its public address, or else the one that it listens on. */
  readonly url: string;
  readonly database: Database;
  readonly vault: Vault;
  /** The addresses that endpoints may have, and the client that keeps to them. */
  readonly policy: AddressPolicy;
  readonly http: HttpClient;
  readonly log: Log;
  readonly metrics: Metrics;
  readonly schemaBudget: SchemaBudget;
}

/** The same, with what a request's handler needs besides. */
export interface Gateway extends Services {
  readonly pipeline: Pipeline;
  readonly watch: JobWatcher;
  readonly clients: ClientAddresses;
}

/** What nodes tell each other. */
export const ANNOUNCEMENTS = {
  /** A job was queued. */
  work: "work",
  /** A request in the inbox has an email to be sent. */
  email: "email",
  /** A key, a role or a job changed in a way that open worker sockets must notice. */
  recheck: "recheck",
  finished: (jobId: string): string => `finished ${jobId}`,
};
