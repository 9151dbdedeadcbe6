/**
 * How a send ended.
 * - `not_sent`: nothing left this machine.
 * - `sent`: the endpoint answered 2xx.
 * - `unconfirmed`: it answered another status, so the action may or may not have happened.
 * - `unknown`: the request left and no answer came.
 */
export type Outcome = "not_sent" | "sent" | "unconfirmed" | "unknown";

/** With the value `refused` on a 4xx answer, an endpoint says that it certainly did nothing. */
export const OUTCOME_HEADER = "foyer-outcome";
