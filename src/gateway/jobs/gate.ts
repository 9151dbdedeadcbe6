import type { Definition } from "../catalog/action-kind.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Services } from "../services/services.ts";
import type { Queries } from "../store/database.ts";
import type { Call } from "./call.ts";
import type { JobRow } from "./job.ts";
/** A decision that a job must wait for a person. */
export interface Hold {
  readonly interactionId: string;
  readonly definitionHash: string;
  readonly expiresInMs: number;
  /** Puts the question, in the transaction that stores the job. */
  ask(transaction: Queries, job: JobRow): Promise<unknown>;
}

/** A rule from a higher layer that jobs must pass, whatever their kind. `gateway.ts` lists the gates. */
export interface Gate {
  /** Holds a new call, or throws to refuse it. `inputJson` is its input as it will be stored. */
  hold?(services: Services, call: Call, definition: Definition, inputJson: string): Promise<Hold | undefined>;
  /** Throws an ApiError if a job that has waited may no longer start. */
  checkBeforeStart(queries: Queries, job: JobRow, definition: Definition): void | Promise<void>;
}

/** What deciding whether a job may run needs, beside the basic services. */
export interface DispatchServices extends Services {
  readonly catalog: Catalog;
  readonly gates: readonly Gate[];
}
