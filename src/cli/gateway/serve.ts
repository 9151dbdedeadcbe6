import { mkdirSync, writeFileSync } from "node:fs";
import { Failure } from "../../core/problem.ts";
import { jsonLog, writerTo } from "../../gateway/base/log.ts";
import { startGateway } from "../../gateway/gateway.ts";
import { printResult } from "../base/terminal.ts";
import { databaseOf } from "../base/values.ts";

export interface ServeFlags {
  readonly host: string;
  readonly port: number;
  readonly database?: string;
  readonly publicUrl?: string;
  readonly allowPrivate?: readonly string[];
  readonly rateLimit?: number;
  readonly publicRateLimit?: number;
  readonly publicDailyLimit?: number;
  readonly emailDailyLimit?: number;
  readonly trustProxy?: readonly string[];
  readonly startDeadline?: number;
  readonly deliveryTimeout?: number;
  readonly workerLease?: number;
  readonly nodeLease?: number;
  readonly turnTimeout?: number;
  readonly jobRetention?: number;
  readonly auditRetention?: number;
  readonly inboxRetention?: number;
}

export async function runServe(flags: ServeFlags): Promise<void> {
  const database = databaseOf(flags.database);
  if (database.startsWith(".foyer/")) {
    mkdirSync(".foyer", { recursive: true, mode: 0o700 });
    writeFileSync(".foyer/.gitignore", "*\n");
  }
  const settings = {
    rateLimit: flags.rateLimit,
    publicRateLimit: flags.publicRateLimit,
    publicDailyLimit: flags.publicDailyLimit,
    emailDailyLimit: flags.emailDailyLimit,
    trustedProxies: flags.trustProxy?.flatMap((entry) => entry.split(",")),
    publicUrl: flags.publicUrl,
    startDeadlineMs: flags.startDeadline,
    deliveryTimeoutMs: flags.deliveryTimeout,
    workerLeaseMs: flags.workerLease,
    nodeLeaseMs: flags.nodeLease,
    turnTimeoutMs: flags.turnTimeout,
    jobRetentionMs: flags.jobRetention,
    auditRetentionMs: flags.auditRetention,
    inboxRetentionMs: flags.inboxRetention,
  };
  const adminKey = process.env.FOYER_ADMIN_KEY || undefined;
  const gateway = await startGateway({
    ...flags,
    database,
    adminKey,
    secretKey: process.env.FOYER_SECRET_KEY || undefined,
    allowPrivate: flags.allowPrivate?.flatMap((entry) => entry.split(",")) ?? [],
    settings: Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)),
    log: jsonLog(writerTo(process.stderr)),
    // A key that the operator gave is not echoed into whatever collects this output.
    onOwnerKey: ({ key }) =>
      printResult(
        adminKey ? "The owner's key is the one in FOYER_ADMIN_KEY." : `The owner's key, shown only this once: ${key}`,
      ),
  });
  const address = flags.publicUrl ?? gateway.url;
  printResult(
    `Listening on ${gateway.url}, with the console at ${address}/console and the API reference at ${address}/docs`,
  );
  // Each signal is handled only once, so that a second one ends the process at once.
  const signalled = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  const cause = await Promise.race([signalled, gateway.keyChanged.then(() => "key_changed")]);
  await gateway.stop();
  if (cause === "key_changed")
    throw new Failure({
      code: "secret_key",
      message: "The database's secret key was changed, so this node has stopped.",
      hint: "Start it with the new key.",
    });
}
