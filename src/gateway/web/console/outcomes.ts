import type { Outcome } from "../../../core/outcome.ts";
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
  return badge(OUTCOME_WORDS[outcome], outcome === "unknown" ? "warn" : hasFailed ? "bad" : "good");
}

/** Who made a call. Those that came with no key have no principal. */
export function callerName(origin: string, id: string, names: ReadonlyMap<string, string>): string {
  return origin === "public_request" ? "A visitor" : origin === "inbox_email" ? "The inbox" : (names.get(id) ?? id);
}
