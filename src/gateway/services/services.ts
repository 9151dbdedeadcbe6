import type { AddressPolicy } from "../../net/guard.ts";
import type { HttpClient } from "../../net/http-client.ts";
import type { Log } from "../base/log.ts";
import type { Metrics } from "../base/metrics.ts";
import type { SchemaBudget } from "../base/schema-budget.ts";
import type { Settings } from "../base/settings.ts";
import type { Database } from "../store/database.ts";
import type { Vault } from "../store/vault.ts";

/** What every part of one running gateway shares. */
export interface Services {
  readonly settings: Settings;
  /** Where others reach the gateway: its public address, or else the one that it listens on. */
  readonly url: string;
  readonly database: Database;
  readonly vault: Vault;
  /** Which addresses the gateway may connect to. */
  readonly policy: AddressPolicy;
  /** Makes outbound requests, under that policy. */
  readonly http: HttpClient;
  readonly log: Log;
  readonly metrics: Metrics;
  readonly schemaBudget: SchemaBudget;
}
