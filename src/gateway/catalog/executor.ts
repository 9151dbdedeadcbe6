import type { JsonObject } from "../../core/json.ts";
import type { Outcome } from "../../core/outcome.ts";
import type { Caller } from "../access/callers.ts";
import type { Services } from "../services/services.ts";

/** The columns of a job that an executor may read. */
export interface JobToRun {
  readonly id: string;
  readonly org_id: string;
  readonly action_name: string;
  /** The input, as JSON. */
  readonly input: string;
  readonly caller_id: string;
  readonly caller_kind: Caller["kind"];
  /** The way by which the call came in, such as `direct_action_invoke`. */
  readonly origin: string;
  readonly session_id: string | null;
  readonly turn_id: string | null;
  readonly tool_call_id: string | null;
  readonly request_id: string | null;
  readonly traceparent: string | null;
}

interface AttemptBase {
  readonly httpStatus?: number;
  readonly secretVersion?: number;
}

export interface SuccessfulAttempt extends AttemptBase {
  readonly outcome: "sent";
  readonly output: JsonObject;
  /** Context for the agent's session, which is stored with the job until it is written there. */
  readonly context?: object;
}

export interface FailedAttempt extends AttemptBase {
  readonly outcome: Outcome;
  readonly errorType: string;
  readonly error: string;
  /** Whether another attempt might end better. One is made only if the action is idempotent. */
  readonly isRetryable?: boolean;
  /** Whether the lease ran out. Whoever held it may still report how the attempt really ended. */
  readonly isLeaseExpiry?: boolean;
}

/** How one attempt at a job ended. */
export type Attempt = SuccessfulAttempt | FailedAttempt;

/** Checks again that the job may run. It returns nothing if so, and otherwise the failed attempt to record. */
export type Reauthorize = () => Promise<FailedAttempt | undefined>;

/** Runs jobs inside the gateway. */
export interface Executor<Action> {
  /**
   * Makes one attempt, and says honestly how far it got. An executor that takes time to connect calls `reauthorize` just
   * before the step that has an effect.
   */
  execute(services: Services, job: JobToRun, definition: Action, reauthorize: Reauthorize): Promise<Attempt>;
}

/** Stands in place of an executor where jobs stay queued until a connected worker claims them. */
export const RUN_BY_WORKERS = "run by workers";
