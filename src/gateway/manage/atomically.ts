import { JobLifecycle, type JobServices } from "../jobs/lifecycle.ts";
import { inDeferredTransaction } from "../store/deferred-transaction.ts";

/** Gives `work` services whose writes are all kept, or none. */
export function atomically<Given extends JobServices, T>(
  services: Given,
  work: (scoped: Given) => Promise<T>,
): Promise<T> {
  return inDeferredTransaction(services.database, (database) =>
    work({ ...services, database, jobs: new JobLifecycle({ ...services, database }) }),
  );
}
