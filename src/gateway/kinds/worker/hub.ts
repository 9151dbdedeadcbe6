import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { sleep } from "../../../sdk/backoff.ts";
import { MAX_PAYLOAD_BYTES } from "../../../sdk/delivery.ts";
import { rightsOf } from "../../access/assignments.ts";
import { authenticate, bearerToken, type Caller } from "../../access/callers.ts";
import { WORK } from "../../access/rights.ts";
import { ANNOUNCEMENTS } from "../../base/announcements.ts";
import { ApiError, asApiError, forbidden } from "../../base/errors.ts";
import { PeriodicTask } from "../../base/periodic-task.ts";
import { actionsWithWork } from "../../jobs/leases.ts";
import type { JobServices } from "../../jobs/lifecycle.ts";
import { mayWork, WorkerConnection } from "./connection.ts";

const SOCKET_PATH = /^(?:\/w\/([^/?]+))?\/v1\/workers\/socket(?:\?|$)/;
const MAX_SOCKETS_PER_ORGANIZATION = 1000;
const STOP_GRACE_MS = 30_000;

/** The workers that are connected to this node. */
export class WorkerHub {
  readonly #services: JobServices;
  readonly #connections = new Set<WorkerConnection>();
  // The limit leaves room for the frame around the largest result.
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: MAX_PAYLOAD_BYTES + 4096, autoPong: false });
  readonly #notifier: PeriodicTask;
  readonly #refresher: PeriodicTask;
  #stopping = false;

  constructor(services: JobServices) {
    const { database, log, settings, metrics } = services;
    this.#services = services;
    this.#notifier = new PeriodicTask("worker_prompt", 500, log, () => this.#notifyOfWork());
    this.#refresher = new PeriodicTask("worker_upkeep", settings.nodeLeaseMs / 4, log, async () => {
      for (const connection of this.#connections) connection.refresh();
    });
    database.onAnnouncement((message) => {
      if (message === ANNOUNCEMENTS.jobQueued) this.#notifier.runSoon();
      if (message === ANNOUNCEMENTS.recheckWorkers) this.#refresher.runSoon();
    });
    metrics.gauge("foyer_workers_connected", "Worker sockets on this node.", () => this.#connections.size);
  }

  /**
   * Accepts a worker's WebSocket. A refusal is sent as HTTP, before the upgrade, since a Mobius SDK worker redials
   * without pause after a socket that opens and closes.
   */
  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on("error", () => socket.destroy());
    try {
      const caller = await this.#admit(request);
      this.#server.handleUpgrade(request, socket, head, (webSocket) => {
        const connection = new WorkerConnection(this.#services, webSocket, caller, () => this.#notifier.runSoon());
        this.#connections.add(connection);
        void connection.ended.then(() => this.#connections.delete(connection));
      });
    } catch (error) {
      const { status, body } = asApiError(error, this.#services.log);
      const text = JSON.stringify(body);
      const headers = `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(text)}\r\nconnection: close`;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`, () => socket.destroy());
    }
  }

  /**
   * Waits a while for workers to finish their jobs, since a Mobius SDK worker loses a report if its socket closes. It
   * sends no drain frame, which would make the workers exit and not reconnect.
   */
  async stop(): Promise<void> {
    this.#stopping = true;
    for (const connection of this.#connections) connection.takeNoMoreJobs();
    const deadline = performance.now() + STOP_GRACE_MS;
    while ([...this.#connections].some(({ held }) => held.size > 0) && performance.now() < deadline) await sleep(50);
    await Promise.all([this.#notifier.stop(), this.#refresher.stop()]);
    for (const connection of this.#connections) connection.close();
    await Promise.all([...this.#connections].map(({ ended }) => ended));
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
    const open = [...this.#connections].filter(({ orgId }) => orgId === caller.orgId).length;
    if (this.#stopping || open >= MAX_SOCKETS_PER_ORGANIZATION)
      throw new ApiError(503, "service_unavailable", "This node takes no more workers.");
    return caller;
  }

  /**
   * Whether the key's principal is a service that can only work. Limits on the key are not enough: any key can read its
   * principal's jobs, and a person's key can approve calls.
   */
  async #canOnlyWork({ id, kind }: Caller): Promise<boolean> {
    const { permissions } = await rightsOf(this.#services.database, id);
    return kind === "service" && permissions.every((permission) => permission === WORK);
  }

  async #notifyOfWork(): Promise<void> {
    if (this.#connections.size === 0) return;
    const queued = await actionsWithWork(this.#services);
    for (const connection of this.#connections)
      connection.notifyOfWork(
        queued.flatMap(({ org_id, action_name }) => (org_id === connection.orgId ? [action_name] : [])),
      );
  }
}
