import type { Definition } from "../catalog/action-kind.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Services } from "../services/services.ts";
import type { Queries } from "../store/database.ts";
import type { Call } from "./call.ts";
import type { JobRow } from "./job.ts";

/** A gate's decision that a job must be stored as `waiting`, until a person approves it. */
export interface Hold {
  readonly interactionId: string;
  /** A hash of the action as the approver sees it. The job runs only if the action still has this hash. */
  readonly definitionHash: string;
  readonly expiresInMs: number;
  /** Stores the interaction that asks the approvers, in the transaction that stores the job. */
  storeInteraction(transaction: Queries, job: JobRow): Promise<unknown>;
}

/** A rule from a higher layer that jobs must pass, whatever their kind. `gateway.ts` lists the gates. */
export interface Gate {
  /** Holds a new call, or throws to refuse it. `inputJson` is its input as it will be stored. */
  hold?(services: Services, call: Call, definition: Definition, inputJson: string): Promise<Hold | undefined>;
  /** Throws an ApiError if a job that is taken from the queue may no longer start. */
  checkBeforeStart(queries: Queries, job: JobRow, definition: Definition): void | Promise<void>;
}

/** The basic services, with the catalog and the gates. They are enough to decide whether a job may run. */
export interface CatalogServices extends Services {
  readonly catalog: Catalog;
  readonly gates: readonly Gate[];
}
