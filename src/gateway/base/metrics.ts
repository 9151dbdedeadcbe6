import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

/** /metrics needs no key, so no label names an organization, an action or a person. */
export class Metrics {
  readonly registry = new Registry();

  readonly requests = new Histogram({
    name: "foyer_http_request_duration_seconds",
    help: "API requests, by route and status.",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: [this.registry],
  });

  readonly finishedJobs = new Counter({
    name: "foyer_jobs_finished_total",
    help: "Jobs that this node finished, by kind of action and outcome.",
    labelNames: ["kind", "outcome"],
    registers: [this.registry],
  });

  readonly emailsOverLimit = new Counter({
    name: "foyer_emails_over_limit_total",
    help: "Inbox requests that this node stored with no email, since the day's limit was reached.",
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }

  /** A figure that is read when the metrics are. */
  gauge(name: string, help: string, read: () => number | Promise<number>): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      registers: [this.registry],
      // The other figures matter most when the database is down.
      collect: async () => gauge.set(await Promise.resolve(read()).catch(() => Number.NaN)),
    });
  }
}
