import type { ConnectedWorker } from "../../../sdk/wire/jobs.ts";
import type { Caller } from "../../access/callers.ts";
import { notFound } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { DAY_MS } from "../../base/settings.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { privateTo } from "../../catalog/custom-action.ts";
import { one, type Queries } from "../../store/database.ts";
import { isoTime } from "../../store/rows.ts";
import { assignments, NOW, row, sql } from "../../store/sql.ts";

/** A worker that is connected to some node. */
export interface OnlineWorker {
  readonly id: string;
  readonly principal_id: string;
  readonly owner_id: string | null;
  readonly instance_id: string;
  readonly action_names: string;
  readonly draining: number;
  readonly created_at: number;
}

export function onlineWorkers(queries: Queries, orgId: string): Promise<OnlineWorker[]> {
  return queries.query(sql`select * from workers where org_id = ${orgId} and present_until > now_ms() order by id`);
}

/** A private action's input reaches only its owner's own workers. */
export function serves(worker: OnlineWorker, action: ActionRow): boolean {
  const owner = privateTo(action);
  const isTrusted = owner === null || owner === worker.principal_id || owner === worker.owner_id;
  return isTrusted && !worker.draining && JSON.parse(worker.action_names).includes(action.name);
}

export interface Registration {
  readonly instanceId: string;
  readonly sessionToken: string;
  readonly actionNames: readonly string[];
}

/**
 * Returns the id of the new registration, or nothing if another live worker has the same instance id.
 * A worker that reconnects with its session token replaces its own earlier registration.
 */
export async function register(
  queries: Queries,
  caller: Caller,
  registration: Registration,
  leaseMs: number,
): Promise<string | undefined> {
  const columns = {
    id: newId("wrk"),
    principal_id: caller.id,
    owner_id: caller.ownerId,
    session_token: registration.sessionToken,
    action_names: JSON.stringify(registration.actionNames),
    draining: 0,
    present_until: sql`now_ms() + ${leaseMs}`,
    created_at: NOW,
  };
  const registered = await one<{ id: string }>(
    queries,
    sql`insert into workers ${row({ ...columns, org_id: caller.orgId, instance_id: registration.instanceId })}
      on conflict (org_id, instance_id) do update set ${assignments(columns)}
      where workers.session_token = ${registration.sessionToken} or workers.present_until <= now_ms() returning id`,
  );
  return registered?.id;
}

export function presentWorker({ id, instance_id, principal_id, draining, created_at }: OnlineWorker): ConnectedWorker {
  return {
    id,
    worker_instance_id: instance_id,
    principal_id,
    draining: draining === 1,
    connected_at: isoTime(created_at),
  };
}

/** Marks a worker, by its id or its instance id, as draining. The node that has its socket passes that on. */
export async function drainWorker(queries: Queries, caller: Caller, id: string): Promise<ConnectedWorker> {
  const worker = await one<OnlineWorker>(
    queries,
    sql`update workers set draining = 1 where org_id = ${caller.orgId} and ${id} in (id, instance_id) returning *`,
  );
  if (!worker) throw notFound("connected worker", id);
  return presentWorker(worker);
}

export const WORKER_PRUNING = sql`delete from workers where present_until < now_ms() - ${DAY_MS / 24} returning id`;
