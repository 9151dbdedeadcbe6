import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import { parseKeepingDigits } from "../../../core/exact-numbers.ts";
import { childOf, type Json } from "../../../core/json.ts";
import { type ServerFrame, type WorkerFrame, workerFrame } from "../../../sdk/wire/frames.ts";
import { type Caller, reloadCaller } from "../../access/callers.ts";
import { servePermission, WORK } from "../../access/rights.ts";
import { errorFields } from "../../base/log.ts";
import { leaseJobs, recordReport, renewLease, runningJobs } from "../../jobs/leases.ts";
import type { JobServices } from "../../jobs/lifecycle.ts";
import { one } from "../../store/database.ts";
import { sql } from "../../store/sql.ts";
import { attemptFromReport, claimedJob, leaseTerms } from "./frames.ts";
import { register } from "./presence.ts";

type Frame<Type> = Extract<WorkerFrame, { type: Type }>;
type Claim = Frame<"jobs.claim" | "worker.ready">;

const MAX_JOBS_PER_CLAIM = 32;
const MAX_BAD_FRAMES = 20;
const MAX_UNSENT_BYTES = 64 * 1024 * 1024;
const MAX_UNSENT_BEFORE_PONG = 64 * 1024;
const REGISTER_WITHIN_MS = 10_000;

export function mayWork({ kind, rights }: Caller): boolean {
  return kind !== "system" && rights.permissions.some((permission) => permission.startsWith(WORK));
}

/** One worker's socket. Its frames are handled one at a time, so a flood slows only its sender. */
export class WorkerConnection {
  /** The jobs leased on this socket that are not yet reported. */
  readonly held = new Set<string>();
  readonly ended: Promise<void>;
  readonly #services: JobServices;
  readonly #socket: WebSocket;
  readonly #onClaimed: () => void;
  readonly #openedAt = performance.now();
  #caller: Caller;
  #registrationId: string | undefined;
  #advertised: readonly string[] = [];
  #takesJobs = true;
  #wasNotified = false;
  #badFrames = 0;
  #lastHeardAt = performance.now();
  #lastTask: Promise<void> = Promise.resolve();
  #queued = 0;
  #isRefreshing = false;

  constructor(services: JobServices, socket: WebSocket, caller: Caller, onClaimed: () => void) {
    this.#onClaimed = onClaimed;
    this.#services = services;
    this.#socket = socket;
    this.#caller = caller;
    socket.on("error", () => socket.terminate());
    // The library's automatic pongs would pile up without limit for a peer that pings and does not read.
    socket.on("ping", (data) => socket.bufferedAmount < MAX_UNSENT_BEFORE_PONG && socket.pong(data));
    socket.on("pong", () => {
      this.#lastHeardAt = performance.now();
    });
    socket.on("message", (data) => this.#enqueue(() => this.#receive(String(data))));
    this.ended = new Promise((resolve) => socket.once("close", resolve)).then(() => {
      this.#enqueue(() => services.database.query(sql`delete from workers where id = ${this.#registrationId}`));
      return this.#lastTask;
    });
  }

  get orgId(): string {
    return this.#caller.orgId;
  }

  /** An idle Mobius SDK worker never asks for work by itself. */
  notifyOfWork(queued: readonly string[]): void {
    if (this.#wasNotified || !this.#takesJobs || !queued.some((name) => this.#served().includes(name))) return;
    this.#wasNotified = true;
    this.#send({ type: "work.available" });
  }

  /** Keeps the registration alive, and passes on whatever has changed: a revoked key, a cancel, a drain. */
  refresh(): void {
    if (this.#isRefreshing) return;
    this.#isRefreshing = true;
    this.#enqueue(async () => {
      this.#isRefreshing = false;
      this.#wasNotified = false;
      const { database, settings } = this.#services;
      const isLate = !this.#registrationId && performance.now() - this.#openedAt > REGISTER_WITHIN_MS;
      if (isLate || performance.now() - this.#lastHeardAt > Math.max(30_000, settings.workerLeaseMs))
        return this.#socket.terminate();
      this.#socket.ping();
      if (!(await this.#stillAllowed()) || !this.#registrationId) return;
      const present = await one<{ draining: number }>(
        database,
        sql`update workers set present_until = now_ms() + ${settings.nodeLeaseMs}, action_names = ${JSON.stringify(this.#served())}
          where id = ${this.#registrationId} returning draining`,
      );
      // A newer socket of the same worker has taken over.
      if (!present) return this.#socket.terminate();
      if (present.draining && this.#takesJobs) this.#send({ type: "worker.drain" });
      await this.#passOnCancels();
    });
  }

  takeNoMoreJobs(): void {
    this.#takesJobs = false;
  }

  close(): void {
    this.#socket.close(1001);
    setTimeout(() => this.#socket.terminate(), 1000).unref();
  }

  #served(): string[] {
    return this.#advertised.filter((name) => this.#caller.rights.has(servePermission(name)));
  }

  #enqueue(work: () => Promise<unknown>): void {
    if (++this.#queued > 16) this.#socket.pause();
    this.#lastTask = this.#lastTask
      .then(work)
      .catch((error) => this.#services.log("error", "worker_socket_failed", errorFields(error)))
      .then(() => {
        if (--this.#queued === 0) this.#socket.resume();
      });
  }

  #send(frame: ServerFrame): void {
    if (this.#socket.bufferedAmount > MAX_UNSENT_BYTES) this.#socket.terminate();
    this.#socket.send(JSON.stringify(frame));
  }

  /** A Mobius SDK worker redials at once after a plain close, and stops only for an error frame. */
  #refuse(code: string, message: string, message_id?: string): void {
    this.#send({ type: "error", message_id, error: { code, message } });
    this.#takesJobs = false;
    this.close();
  }

  async #stillAllowed(): Promise<boolean> {
    const caller = await reloadCaller(this.#services.database, this.#caller.keyId);
    if (caller && mayWork(caller)) this.#caller = caller;
    else this.#refuse("invalid_actor", "This key was revoked, or may no longer claim jobs.");
    return caller === this.#caller;
  }

  async #passOnCancels(): Promise<void> {
    if (this.held.size === 0) return;
    const running = await runningJobs(this.#services.database, [...this.held]);
    this.held.clear();
    for (const job of running) {
      this.held.add(job.id);
      if (job.cancel_requested_at)
        this.#send({ type: "job.cancel", job_id: job.id, reason: job.cancel_reason ?? undefined });
    }
  }

  async #receive(text: string): Promise<void> {
    this.#lastHeardAt = performance.now();
    if (this.#badFrames > MAX_BAD_FRAMES) return;
    let json: Json | undefined;
    try {
      json = parseKeepingDigits(text);
    } catch {
      // Text that is not JSON is refused below, like any other invalid frame.
    }
    const given = childOf(json, "message_id");
    const message_id = typeof given === "string" ? given.slice(0, 200) : undefined;
    const fail = (code: string, message: string): void =>
      this.#send({ type: "error", message_id, error: { code, message } });
    const { data: frame, error } = workerFrame.safeParse(json);
    if (!frame || (!this.#registrationId && frame.type !== "worker.register")) {
      const [issue] = error?.issues ?? [];
      fail(
        "invalid_frame",
        issue ? `${issue.path.join(".") || "The frame"}: ${issue.message}` : "Send worker.register first.",
      );
      if (++this.#badFrames > MAX_BAD_FRAMES) this.close();
      return;
    }
    try {
      if (frame.type === "keepalive" || !(await this.#stillAllowed())) return;
      const reply = await this.#answer(frame, message_id);
      if (reply) this.#send({ ...reply, message_id });
    } catch (fault) {
      fail("service_unavailable", "The gateway could not handle this frame. Send it again.");
      throw fault;
    }
  }

  async #answer(frame: WorkerFrame, message_id: string | undefined): Promise<ServerFrame | undefined> {
    const stale = {
      type: "error",
      error: { code: "stale_lease", message: "This lease has ended, and the job is no longer this worker's." },
    } as const;
    switch (frame.type) {
      case "worker.register":
        return this.#register(frame, message_id);
      case "jobs.claim":
      case "worker.ready":
        return this.#claim(frame);
      case "job.heartbeat": {
        const { job_id } = frame;
        const job = await renewLease(this.#services, this.#caller, frame);
        if (job === "expired") return { type: "job.heartbeat.ack", job_id };
        if (job === "stale") {
          // The error alone does not stop a Mobius SDK worker's handler.
          this.#send({ type: "job.cancel", message_id, job_id, reason: "The lease has ended." });
          return stale;
        }
        this.held.add(job_id);
        return {
          type: "job.heartbeat.ack",
          job_id,
          cancel: job.cancel_requested_at ? { job_id, reason: job.cancel_reason ?? undefined } : undefined,
        };
      }
      case "job.report": {
        const result = await recordReport(this.#services, this.#caller, frame, attemptFromReport(frame));
        this.held.delete(frame.job_id);
        return result === "stale"
          ? stale
          : { type: "job.report.ack", job_id: frame.job_id, duplicate: result === "duplicate" || undefined };
      }
      default:
        this.#takesJobs = false;
        await this.#services.database.query(sql`update workers set draining = 1 where id = ${this.#registrationId}`);
        return { type: "worker.draining.ack" };
    }
  }

  async #register(frame: Frame<"worker.register">, message_id: string | undefined): Promise<ServerFrame | undefined> {
    const { database, settings } = this.#services;
    await database.query(sql`delete from workers where id = ${this.#registrationId}`);
    this.#advertised = frame.action_names ?? [];
    const sessionToken = frame.worker_session_token || randomUUID();
    const registration = { instanceId: frame.worker_instance_id, sessionToken, actionNames: this.#served() };
    this.#registrationId = await register(database, this.#caller, registration, settings.nodeLeaseMs);
    if (this.#registrationId)
      return { type: "worker.registered", worker_session_token: sessionToken, lease: leaseTerms(this.#services) };
    this.#refuse(
      "worker_instance_conflict",
      "Another connected worker has this worker_instance_id. Give each its own.",
      message_id,
    );
    return undefined;
  }

  async #claim({ available_slots, queues, action_names }: Claim): Promise<ServerFrame> {
    if (this.#advertised.length === 0 && action_names?.length) {
      this.#advertised = action_names;
      this.refresh();
    }
    const names = this.#served().filter((name) => !action_names?.length || action_names.includes(name));
    const limit = Math.min(available_slots ?? 1, MAX_JOBS_PER_CLAIM);
    const wantsJobs = this.#takesJobs && limit > 0 && (!queues?.length || queues.includes("default"));
    const jobs = wantsJobs ? await leaseJobs(this.#services, this.#caller, names, limit) : [];
    if (this.#socket.readyState === this.#socket.OPEN) for (const job of jobs) this.held.add(job.id);
    else await Promise.all(jobs.map((job) => this.#services.jobs.unclaim(job)));
    // A Mobius SDK worker drops a notice of work that arrives while its claim is open, so look again once this is answered.
    if (wantsJobs && (jobs.length > 0 || this.#wasNotified)) this.#onClaimed();
    this.#wasNotified = false;
    return { type: "jobs.claimed", jobs: jobs.map((job) => claimedJob(this.#services, job)) };
  }
}
