import type { CustomDefinition, CustomKind, NotReady, Readiness } from "../../catalog/action-kind.ts";
import { RUN_BY_WORKERS } from "../../catalog/executor.ts";
import { onlineWorkers, serves } from "./presence.ts";

function noWorker(actionName: string): NotReady {
  return {
    reason: "provider_unavailable",
    label: "No worker connected",
    message: `No connected worker serves ${actionName}. Start one, and try again.`,
  };
}

/** Actions that run in the user's own program, which connects to the gateway and claims their jobs. */
export const workerKind: CustomKind = {
  source: "custom",
  name: "worker",
  label: "Worker",
  executor: RUN_BY_WORKERS,

  async readiness(queries, orgId): Promise<Readiness<CustomDefinition>> {
    const workers = await onlineWorkers(queries, orgId);
    return { of: ({ row }) => (workers.some((worker) => serves(worker, row)) ? undefined : noWorker(row.name)) };
  },
};
