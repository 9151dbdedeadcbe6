import type { Outcome } from "../../core/outcome.ts";

/** A job's state or, once it has failed, its outcome. Lists and counts are kept by stage. */
export type Stage = "waiting" | "queued" | "completed" | Outcome;

const OUTCOMES: readonly Outcome[] = ["sent", "not_sent", "unconfirmed", "unknown"];

/** The stages of finished jobs that have this state and this outcome. A completed job's outcome is always `sent`. */
export function finishedStages(state: string | undefined, outcome: Outcome | undefined): Stage[] {
  const outcomes = outcome ? [outcome] : OUTCOMES;
  const stages: Stage[] = [];
  if ((state ?? "completed") === "completed" && outcomes.includes("sent")) stages.push("completed");
  if ((state ?? "failed") === "failed") stages.push(...outcomes);
  return stages;
}
