import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { HttpClient } from "../net/http-client.ts";
import { listen } from "../net/listen.ts";
import { auditEventPruning } from "./access/audit-events.ts";
import { authenticate } from "./access/callers.ts";
import { CONSOLE_TOKEN_PRUNING, issueToken } from "./access/console-tokens.ts";
import { EXPIRED_KEY_PRUNING } from "./access/keys.ts";
import { type OwnerKey, setUpFirstOrganization } from "./access/organizations.ts";
import { listOnHold } from "./admin/queue.ts";
import { sessionPruning } from "./agents/sessions.ts";
import { cancelledTurnGate } from "./agents/turns.ts";
import { approverReadiness } from "./approvals/approvers.ts";
import { approvalGate } from "./approvals/gate.ts";
import { interactionPruning } from "./approvals/rows.ts";
import { endpointPolicy } from "./base/endpoints.ts";
import type { Log } from "./base/log.ts";
import { Metrics } from "./base/metrics.ts";
import { PeriodicTask } from "./base/periodic-task.ts";
import { SchemaBudget } from "./base/schema-budget.ts";
import { DEFAULT_SETTINGS, type Settings } from "./base/settings.ts";
import { Catalog } from "./catalog/catalog.ts";
import type { JobServices } from "./jobs/lifecycle.ts";
import { JobLifecycle } from "./jobs/lifecycle.ts";
import { Pipeline } from "./jobs/pipeline.ts";
import { jobPruning } from "./jobs/retention.ts";
import { Runner } from "./jobs/runner.ts";
import { DAILY_COUNT_PRUNING } from "./kinds/inbox/daily-quota.ts";
import { startNotifier } from "./kinds/inbox/notifier.ts";
import { startInboxPruning } from "./kinds/inbox/retention.ts";
import { unpushedPruning } from "./kinds/inbox/unpushed.ts";
import { KINDS } from "./kinds/registry.ts";
import { WorkerHub } from "./kinds/worker/hub.ts";
import { WORKER_PRUNING } from "./kinds/worker/presence.ts";
import { startMaintenance } from "./maintenance.ts";
import { startNoticeSender } from "./notices/sender.ts";
import { CLIENT_PRUNING } from "./oauth/clients.ts";
import { OAUTH_TOKEN_PRUNING } from "./oauth/connections.ts";
import type { Services } from "./services/services.ts";
import { openDatabase } from "./store/open.ts";
import type { Sql } from "./store/sql.ts";
import { hasKeyChanged, keyFileOf, openVault } from "./store/vault.ts";
import { createApp } from "./web/app.ts";
import { ClientAddresses } from "./web/http/client-addresses.ts";
import { GatewayRequest } from "./web/http/request.ts";

/** Each connection can hold a body in memory. Workers' sockets count too. */
const MAX_CONNECTIONS = 10_000;
/**
 * A call that is written just as the endpoint closes an idle connection has an unknown outcome. Servers do that after a
 * second or two, often unannounced, so only connections in steady use are kept.
 */
const MAX_IDLE_MS = 100;

export interface GatewayOptions {
  readonly host: string;
  readonly port: number;
  /** A SQLite file, or a PostgreSQL URL. */
  readonly database: string;
  readonly secretKey?: string;
  /** The owner's key, if this is the first start. */
  readonly adminKey?: string;
  readonly allowPrivate: readonly string[];
  readonly settings?: Partial<Settings>;
  readonly log: Log;
  /** Called on the first start, as soon as the key exists, since it can never be read again. */
  onOwnerKey(key: OwnerKey): void;
}

export interface RunningGateway {
  readonly url: string;
  /** A link that signs one browser into the console with this key, and lands on the inbox. It lasts 15 minutes. */
  signInUrl(apiKey: string): Promise<string>;
  /** Resolves if the secret key was changed while this node was cut off from the database. It must then stop. */
  readonly keyChanged: Promise<void>;
  /** Takes no new work, finishes the calls in flight, and closes. */
  stop(): Promise<void>;
}

/** Wires the kinds of action, and the gates that jobs of every kind must pass. */
function withJobs(services: Services): JobServices {
  const catalog = new Catalog(services.database, KINDS, [approverReadiness]);
  const catalogServices = { ...services, catalog, gates: [approvalGate, cancelledTurnGate] };
  return { ...catalogServices, jobs: new JobLifecycle(catalogServices) };
}

function pruningStatements(settings: Settings): Sql[] {
  return [
    ...jobPruning(settings),
    sessionPruning(settings),
    interactionPruning(settings),
    auditEventPruning(settings),
    DAILY_COUNT_PRUNING,
    unpushedPruning(settings),
    WORKER_PRUNING,
    CONSOLE_TOKEN_PRUNING,
    EXPIRED_KEY_PRUNING,
    OAUTH_TOKEN_PRUNING,
    CLIENT_PRUNING,
  ];
}

export async function startGateway(options: GatewayOptions): Promise<RunningGateway> {
  const { log } = options;
  const policy = endpointPolicy(options.allowPrivate);
  const clients = new ClientAddresses(options.settings?.trustedProxies ?? []);
  const database = await openDatabase(options.database, { log });
  const server = createServer({
    IncomingMessage: GatewayRequest,
    requestTimeout: 30_000,
    headersTimeout: 15_000,
    connectionsCheckingInterval: 5000,
    keepAliveTimeout: 75_000,
  });
  server.maxConnections = MAX_CONNECTIONS;
  let services: Services;
  let url: string;
  try {
    const vault = await openVault(database, options.secretKey, keyFileOf(options.database));
    const ownerKey = await setUpFirstOrganization(database, options.adminKey);
    if (ownerKey) options.onOwnerKey(ownerKey);
    const onHold = await listOnHold(database);
    if (onHold.length > 0) log("warn", "queue_on_hold", { items: onHold.length });
    url = await listen(server, options.host, options.port);
    const settings = { ...DEFAULT_SETTINGS, ...options.settings };
    services = {
      settings,
      url: settings.publicUrl ?? url,
      database,
      vault,
      policy,
      log,
      http: new HttpClient(policy, undefined, MAX_IDLE_MS),
      metrics: new Metrics(),
      schemaBudget: new SchemaBudget(),
    };
  } catch (error) {
    await database.close();
    throw error;
  }

  let stopped: Promise<void> | undefined;
  const isStopping = (): boolean => stopped !== undefined;
  const jobServices = withJobs(services);
  const runner = new Runner(jobServices);
  const pipeline = new Pipeline(jobServices, runner);
  const workers = new WorkerHub(jobServices);
  const notifier = startNotifier(jobServices, pipeline);
  const noticeSender = startNoticeSender(jobServices, pipeline);
  const maintenance = startMaintenance(jobServices, pruningStatements(services.settings), isStopping);
  maintenance.push(...startInboxPruning(services, isStopping));
  const keyChanged = new Promise<void>((resolve) => {
    const check = async (): Promise<void> => {
      if (await hasKeyChanged(database, services.vault)) resolve();
    };
    maintenance.push(new PeriodicTask("key_check", 500, log, check));
  });
  const app = createApp({ ...jobServices, pipeline, clients }, isStopping);
  const respond = getRequestListener(app.fetch);
  server.on("request", (request, response) => {
    if (stopped) response.setHeader("connection", "close");
    void respond(request, response);
  });
  server.on("upgrade", (request, socket, head) => void workers.upgrade(request, socket, head));
  log("info", "listening", { url, database: database.dialect });

  const stop = async (): Promise<void> => {
    log("info", "stopping");
    const closed = once(server.close(), "close");
    await Promise.all([notifier.stop(), noticeSender.stop()]);
    await Promise.all([runner.stop(), workers.stop()]);
    jobServices.jobs.stop();
    // Answered requests leave their connections idle, and a client that never finishes its request is cut off.
    const closer = setInterval(() => server.closeIdleConnections(), 20);
    const lastResort = setTimeout(() => server.closeAllConnections(), 5000);
    await closed;
    clearInterval(closer);
    clearTimeout(lastResort);
    await Promise.all([...maintenance.map((task) => task.stop()), services.http.close()]);
    await database.close();
    log("info", "stopped");
  };
  return {
    url,
    keyChanged,
    signInUrl: async (apiKey) =>
      `${services.url}/console/enter?token=${await issueToken(database, "link", await authenticate(database, apiKey))}`,
    stop: () => {
      stopped ??= stop();
      return stopped;
    },
  };
}
