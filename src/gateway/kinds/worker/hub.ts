import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { sleep } from "../../../sdk/backoff.ts";
import { MAX_PAYLOAD_BYTES } from "../../../sdk/delivery.ts";
import { rightsOf } from "../../access/assignments.ts";
import { authenticate, bearerToken, type Caller } from "../../access/callers.ts";
import { WORK } from "../../access/rights.ts";
import { ApiError, asApiError, forbidden } from "../../base/errors.ts";
import { PeriodicTask } from "../../base/periodic-task.ts";
import type { JobWatcher } from "../../jobs/watcher.ts";
import { ANNOUNCEMENTS, type Services } from "../../services/services.ts";
import { sql } from "../../store/sql.ts";
import { mayWork, WorkerConnection } from "./connection.ts";

const SOCKET_PATH = /^(?:\/w\/([^/?]+))?\/v1\/workers\/socket(?:\?|$)/;
const MAX_SOCKETS_PER_ORGANIZATION = 1000;
const STOP_GRACE_MS = 30_000;

/** The workers that are connected to this node. */
export class WorkerHub {
  readonly #services: Services;
  readonly #watch: JobWatcher;
  readonly #sessions = new Set<WorkerConnection>();
  // Room for the frame around the largest result.
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: MAX_PAYLOAD_BYTES + 4096, autoPong: false });
  readonly #prompter: PeriodicTask;
  readonly #tender: PeriodicTask;
  #stopping = false;

  constructor(services: Services, watch: JobWatcher) {
    const { database, log, settings, metrics } = services;
    this.#services = services;
    this.#watch = watch;
    this.#prompter = new PeriodicTask("worker_prompt", 500, log, () => this.#prompt());
    this.#tender = new PeriodicTask("worker_upkeep", settings.nodeLeaseMs / 4, log, async () => {
      for (const session of this.#sessions) session.tend();
    });
    database.onAnnouncement((message) => {
      if (message === ANNOUNCEMENTS.work) this.#prompter.runSoon();
      if (message === ANNOUNCEMENTS.recheck) this.#tender.runSoon();
    });
    metrics.gauge("foyer_workers_connected", "Worker sockets on this node.", () => this.#sessions.size);
  }

  /** Refuses before the upgrade, since a stock worker redials without pause after a socket that opens and closes. */
  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on("error", () => socket.destroy());
    try {
      const caller = await this.#admit(request);
      this.#server.handleUpgrade(request, socket, head, (webSocket) => {
        const session = new WorkerConnection(this.#services, this.#watch, webSocket, caller, () =>
          this.#prompter.runSoon(),
        );
        this.#sessions.add(session);
        void session.ended.then(() => this.#sessions.delete(session));
      });
    } catch (error) {
      const { status, body } = asApiError(error, this.#services.log);
      const text = JSON.stringify(body);
      const headers = `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(text)}\r\nconnection: close`;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`, () => socket.destroy());
    }
  }

  /** Waits a while for the jobs in hand, whose reports a stock worker would lose. It sends no drain, which would end workers for good. */
  async stop(): Promise<void> {
    this.#stopping = true;
    for (const session of this.#sessions) session.takeNoMoreJobs();
    const deadline = performance.now() + STOP_GRACE_MS;
    while ([...this.#sessions].some(({ held }) => held.size > 0) && performance.now() < deadline) await sleep(50);
    await Promise.all([this.#prompter.stop(), this.#tender.stop()]);
    for (const session of this.#sessions) session.close();
    await Promise.all([...this.#sessions].map(({ ended }) => ended));
  }

  async #admit({ url = "", headers }: IncomingMessage): Promise<Caller> {
    const [matched, pathToken] = SOCKET_PATH.exec(url) ?? [];
    if (!matched) throw new ApiError(404, "not_found", "Only /v1/workers/socket takes WebSocket connections.");
    const caller = await authenticate(this.#services.database, pathToken ?? bearerToken(headers.authorization));
    if (caller.kind === "system")
      throw forbidden("A worker needs a key that belongs to a principal. Create a principal with the Worker role.");
    if (!mayWork(caller)) caller.rights.require(WORK);
    if (pathToken && !(await this.#canOnlyWork(caller))) {
      throw forbidden(
        "Addresses end up in logs, so a key in the path must belong to a service with the Worker role and no other right.",
      );
    }
    const open = [...this.#sessions].filter(({ orgId }) => orgId === caller.orgId).length;
    if (this.#stopping || open >= MAX_SOCKETS_PER_ORGANIZATION)
      throw new ApiError(503, "service_unavailable", "This node takes no more workers.");
    return caller;
  }

  /** A key's cap is not enough: any key reaches its principal's jobs, a person's can approve, and an agent's has its grant. */
  async #canOnlyWork({ id, kind }: Caller): Promise<boolean> {
    const { permissions } = await rightsOf(this.#services.database, id);
    return kind === "service" && permissions.every((permission) => permission === WORK);
  }

  async #prompt(): Promise<void> {
    if (this.#sessions.size === 0) return;
    const queued = await this.#services.database.query<{ org_id: string; action_name: string }>(sql`
      select distinct org_id, action_name from jobs
      where finished_at is null and state = 'queued' and kind = 'worker' and run_at <= now_ms()`);
    for (const session of this.#sessions)
      session.prompt(queued.flatMap(({ org_id, action_name }) => (org_id === session.orgId ? [action_name] : [])));
  }
}
