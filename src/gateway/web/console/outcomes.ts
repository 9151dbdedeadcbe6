import { labelOf } from "../../../core/fields/form.ts";
import type { Outcome } from "../../../core/outcome.ts";
import { type JobRow, presentJob } from "../../jobs/job.ts";
import type { Html } from "../pages/document.ts";
import { badge } from "./components.ts";

export const OUTCOME_WORDS: Readonly<Record<Outcome, string>> = {
  sent: "Sent",
  not_sent: "Not sent",
  unconfirmed: "Unconfirmed",
  unknown: "Unknown",
};

export function outcomeBadge(outcome: Outcome, hasFailed: boolean): Html {
  if (outcome === "sent" && hasFailed) return badge("Sent, then failed", "bad");
  if (outcome === "unknown") return badge(OUTCOME_WORDS.unknown, "warn");
  return badge(OUTCOME_WORDS[outcome], hasFailed ? "bad" : "good");
}

/** How a job ended, or what it waits for. */
export function jobBadge(job: JobRow): Html {
  const { outcome } = presentJob(job);
  if (outcome) return outcomeBadge(outcome, job.state === "failed");
  return badge(job.state === "waiting" ? "Waiting for approval" : labelOf(job.state), "warn");
}

/** Who made a call. Those that came with no key have no principal. */
export function callerName(origin: string, id: string, names: ReadonlyMap<string, string>): string {
  if (origin === "public_request") return "A visitor";
  if (origin === "approval_email") return "A waiting approval";
  if (origin === "inbox_email") return "The inbox";
  return names.get(id) ?? id;
}
