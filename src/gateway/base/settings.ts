export interface Settings {
  /** The address that others reach the gateway at, with no final slash. */
  readonly publicUrl?: string;
  /** Requests per minute for each key, on each node. 0 turns the limit off. */
  readonly rateLimit: number;
  /** Requests per minute from each client with no key, on each node. 0 turns off this and its daily limit. */
  readonly publicRateLimit: number;
  /** New requests that each public action takes in a UTC day. */
  readonly publicDailyLimit: number;
  /** Inbox requests that each organization is emailed about in a UTC day. */
  readonly emailDailyLimit: number;
  /** Addresses and ranges whose X-Forwarded-For is believed. */
  readonly trustedProxies: readonly string[];
  /** How long accepted work may wait for its start. */
  readonly startDeadlineMs: number;
  /** How long an endpoint has to answer. */
  readonly deliveryTimeoutMs: number;
  /** How long a worker may stay silent about a job. */
  readonly workerLeaseMs: number;
  /** How long a node may stay silent before its calls count as lost. */
  readonly nodeLeaseMs: number;
  /** How long a turn with no open call may lie idle. */
  readonly turnTimeoutMs: number;
  readonly jobRetentionMs: number;
  readonly auditRetentionMs: number;
  /** How long inbox requests are kept. Without it, they are kept until someone deletes them. */
  readonly inboxRetentionMs?: number;
}

export const DAY_MS = 86_400_000;

export const DEFAULT_SETTINGS: Settings = {
  rateLimit: 6000,
  publicRateLimit: 20,
  publicDailyLimit: 1000,
  emailDailyLimit: 100,
  trustedProxies: [],
  startDeadlineMs: 600_000,
  deliveryTimeoutMs: 120_000,
  workerLeaseMs: 60_000,
  nodeLeaseMs: 10_000,
  turnTimeoutMs: 1_800_000,
  jobRetentionMs: 7 * DAY_MS,
  auditRetentionMs: 90 * DAY_MS,
};

/** An idempotency key lives in its job, so jobs with one are kept this long whatever the retention. */
export const KEY_LIFETIME_MS = DAY_MS;
