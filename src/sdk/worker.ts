/**
 * Runs a gateway's worker actions in your own process, over a WebSocket that the worker opens.
 *
 * @example
 * ```js
 * import { Worker } from "foyerkit/worker";
 *
 * const handlers = { weigh: ({ items }) => ({ grams: items * 250 }) };
 * await new Worker({ url: "http://127.0.0.1:8787", apiKey: process.env.WORKER_KEY, handlers }).run();
 * ```
 *
 * @module
 */

import WebSocket from "ws";
import type { Json, JsonObject } from "../core/json.ts";
import { messageOf } from "../core/problem.ts";
import { byteLength, shorten } from "../core/text.ts";
import { backoffMs, sleep } from "./backoff.ts";
import { asOutput, MAX_PAYLOAD_BYTES, REFUSED_ERROR_NAME } from "./delivery.ts";
import { GatewayError } from "./requester.ts";
import type { ClaimedJob, ServerFrame } from "./wire/frames.ts";

export { GatewayError };

/**
 * A handler throws this to say that it refused the job and that nothing happened, so the outcome is `not_sent`.
 *
 * @example
 * ```js
 * if (!order) throw new RefusedError("There is no such order.");
 * ```
 */
export class RefusedError extends Error {
  override readonly name = REFUSED_ERROR_NAME;
}

export interface JobContext {
  /** The same on every attempt. */
  readonly jobId: string;
  readonly attempt: number;
  /** The id of the request that made the job, and its W3C Trace Context. */
  readonly requestId?: string;
  readonly traceparent?: string;
  /** Aborts when the job is cancelled, or given to another worker. */
  readonly signal: AbortSignal;
}

/** Returns the action's output, or throws to fail the job. */
export type Handler = (input: JsonObject, context: JobContext) => unknown;

export interface WorkerOptions {
  /** The gateway's address, without /v1. */
  readonly url: string;
  readonly apiKey: string;
  /** A handler for each action that this worker serves, by name. */
  readonly handlers: Readonly<Record<string, Handler>>;
  /** Jobs at once. Default: 1. */
  readonly concurrency?: number;
  /** Told of each lost connection, before the next try. */
  readonly onDisconnect?: (reason: string) => void;
}

interface ActiveJob {
  readonly job: ClaimedJob;
  readonly abort: AbortController;
  /** Kept until the gateway acknowledges it, and sent again on each new connection. */
  report?: object;
}

const FATAL_CODES = ["invalid_actor", "worker_instance_conflict", "invalid_frame"];
/** The gateway pings every few seconds, so this much silence means a dead connection. */
const SILENCE_MS = 45_000;

/**
 * Runs worker actions. It reconnects by itself, and delivers results that it finished while disconnected.
 *
 * @example
 * ```js
 * const worker = new Worker({
 *   url: "http://127.0.0.1:8787",
 *   apiKey: process.env.WORKER_KEY,
 *   concurrency: 4,
 *   handlers: { resize: ({ image }, { signal }) => resize(image, signal) },
 * });
 * process.once("SIGTERM", () => worker.stop());
 * await worker.run();
 * ```
 */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #instanceId = crypto.randomUUID();
  /** Keyed by lease and job, since a job can come back under a new lease while its old attempt still runs. */
  readonly #activeJobs = new Map<string, ActiveJob>();
  readonly #done = new AbortController();
  #sessionToken: string | undefined;
  /** Set while registered. */
  #socket: WebSocket | undefined;
  /** Whether a claim awaits its reply. `open_and_stale` means that another claim is due once that reply has come. */
  #claim: "none" | "open" | "open_and_stale" = "none";
  #stopping = false;

  constructor(options: WorkerOptions) {
    this.#options = options;
  }

  /** Resolves after `stop` or a drain, once every job is reported. Rejects if the key is refused. */
  async run(): Promise<void> {
    for (let failures = 1; !this.#done.signal.aborted; failures++) {
      const { reason, wasStable } = await this.#connect();
      if (wasStable) failures = 1;
      if (!this.#done.signal.aborted) this.#options.onDisconnect?.(reason);
      await sleep(backoffMs(failures, 200, 10_000), this.#done.signal);
    }
    if (this.#done.signal.reason instanceof GatewayError) throw this.#done.signal.reason;
  }

  /** Takes no more jobs, and lets `run` end when those in hand are reported. */
  stop(): void {
    this.#stopping = true;
    this.#send({ type: "worker.draining" });
    this.#claimOrFinish();
  }

  #connect(): Promise<{ reason: string; wasStable: boolean }> {
    const { url, apiKey, handlers } = this.#options;
    const address = `${url.replace(/^http/, "ws").replace(/\/+$/, "")}/v1/workers/socket`;
    const socket = new WebSocket(address, { headers: { authorization: `Bearer ${apiKey}` }, handshakeTimeout: 10_000 });
    const opened = Date.now();
    const end = (): void => socket.terminate();
    const silenceTimer = setTimeout(end, SILENCE_MS);
    let reason = "the connection closed";
    this.#done.signal.addEventListener("abort", end);
    socket.on("open", () => {
      const register = {
        worker_instance_id: this.#instanceId,
        worker_session_token: this.#sessionToken,
        action_names: Object.keys(handlers),
      };
      socket.send(JSON.stringify({ type: "worker.register", message_id: "register", ...register }));
    });
    socket.on("unexpected-response", (_request, { statusCode = 0 }) => {
      if ([401, 403].includes(statusCode))
        this.#fail(
          statusCode,
          "invalid_actor",
          "The gateway refused the key: it needs a principal with the Worker role.",
        );
      end();
      reason = `the gateway answered HTTP ${statusCode}`;
    });
    socket.on("ping", () => silenceTimer.refresh());
    socket.on("message", (data) => {
      try {
        this.#receive(JSON.parse(String(data)), socket);
      } catch {
        reason = "an unreadable frame came";
        end();
      }
    });
    socket.on("error", (error) => {
      if (reason === "the connection closed") reason = messageOf(error);
    });
    return new Promise((resolve) => {
      socket.on("close", () => {
        clearTimeout(silenceTimer);
        this.#done.signal.removeEventListener("abort", end);
        this.#socket = undefined;
        resolve({ reason, wasStable: Date.now() - opened > 10_000 });
      });
    });
  }

  #receive(frame: ServerFrame, socket: WebSocket): void {
    const active = this.#activeJobs.get(frame.message_id ?? "");
    switch (frame.type) {
      case "worker.registered":
        this.#socket = socket;
        this.#sessionToken = frame.worker_session_token;
        this.#claim = "none";
        for (const key of this.#activeJobs.keys()) this.#sendStatus(key);
        break;
      case "jobs.claimed": {
        for (const job of frame.jobs) void this.#runJob(job);
        const wasStale = this.#claim === "open_and_stale";
        this.#claim = "none";
        if (!wasStale && !this.#stopping) return;
        break;
      }
      case "job.heartbeat.ack":
        if (frame.cancel) active?.abort.abort(new Error(frame.cancel.reason ?? "cancelled"));
        return;
      case "job.cancel":
        // A cancel with a message id answers one lease's heartbeat, so it must not stop a newer attempt at the job.
        for (const other of frame.message_id ? [active] : this.#activeJobs.values()) {
          if (other?.job.id === frame.job_id) other.abort.abort(new Error(frame.reason ?? "cancelled"));
        }
        return;
      case "job.report.ack":
        this.#activeJobs.delete(frame.message_id ?? "");
        break;
      case "worker.drain":
        this.stop();
        return;
      case "error":
        if (frame.error.code === "stale_lease") {
          if (active?.report) this.#activeJobs.delete(frame.message_id ?? "");
        } else if (FATAL_CODES.includes(frame.error.code)) this.#fail(403, frame.error.code, frame.error.message);
        // Any other error is the gateway's own. The worker reconnects, and then sends everything again.
        else socket.terminate();
        break;
    }
    this.#claimOrFinish();
  }

  /** Claims jobs for any free slots, or ends the run if the worker is stopping and has none left. */
  #claimOrFinish(): void {
    const free = (this.#options.concurrency ?? 1) - this.#activeJobs.size;
    if (this.#socket && this.#claim !== "none") this.#claim = "open_and_stale";
    else if (this.#stopping && this.#activeJobs.size === 0) this.#done.abort();
    else if (this.#socket && !this.#stopping && free > 0) {
      this.#claim = "open";
      this.#send({ type: "jobs.claim", message_id: "claim", available_slots: free });
    }
  }

  async #runJob(job: ClaimedJob): Promise<void> {
    const key = `${job.lease_token} ${job.id}`;
    const active: ActiveJob = { job, abort: new AbortController() };
    const { signal } = active.abort;
    this.#activeJobs.set(key, active);
    const heartbeat = setInterval(() => this.#sendStatus(key), job.heartbeat_cadence_seconds * 1000);
    try {
      const value = await this.#options.handlers[job.action_name]?.(job.spec.parameters, {
        jobId: job.id,
        attempt: job.claim_attempt,
        requestId: job.request_id,
        traceparent: job.traceparent,
        signal,
      });
      const json: string | undefined = JSON.stringify(value);
      if (byteLength(json ?? "") > MAX_PAYLOAD_BYTES)
        throw new RangeError("The handler finished, but its result is larger than 1 MB.");
      active.report = {
        status: "completed",
        result: asOutput(json === undefined ? undefined : (JSON.parse(json) as Json)),
      };
    } catch (error) {
      const type = error instanceof Error ? error.name : "Error";
      active.report = {
        status: signal.aborted ? "cancelled" : "failed",
        error_type: type,
        error_message: shorten(messageOf(error), 2000),
      };
    }
    clearInterval(heartbeat);
    this.#sendStatus(key);
  }

  /** Sends a job's report if it has one, and otherwise its heartbeat. */
  #sendStatus(key: string): void {
    const { job, report } = this.#activeJobs.get(key) ?? {};
    if (job)
      this.#send({
        type: report ? "job.report" : "job.heartbeat",
        message_id: key,
        job_id: job.id,
        lease_token: job.lease_token,
        ...report,
      });
  }

  #send(frame: object): void {
    this.#socket?.send(JSON.stringify(frame));
  }

  #fail(status: number, code: string, message: string): void {
    const error = new GatewayError(status, code, message);
    for (const { abort } of this.#activeJobs.values()) abort.abort(error);
    this.#done.abort(error);
  }
}
