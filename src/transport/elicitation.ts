import type { ClientCapabilities, ElicitRequestFormParams } from "@modelcontextprotocol/server";
import { childOf, type Json } from "../core/json.ts";
import type { Answer } from "../core/tool.ts";

export const QUESTION_LIFETIME_MS = 10 * 60_000;

const NO = "do not send";
const YES = "send";

/** The form has one required choice and no default, because some clients accept an empty form without showing it. */
export function consentForm(summary: string): Pick<ElicitRequestFormParams, "message" | "requestedSchema"> {
  return {
    message: summary,
    requestedSchema: {
      type: "object",
      properties: { decision: { type: "string", title: "Send this request?", enum: [NO, YES] } },
      required: ["decision"],
    },
  };
}

/** Only the exact yes counts. An accept with empty content is a no. */
export function answerIn(response: unknown): Answer {
  const given = response as Json | undefined;
  if (childOf(given, "action") !== "accept") return "no";
  return childOf(childOf(given, "content"), "decision") === YES ? "yes" : "no";
}

export function supportsForms(capabilities: ClientCapabilities | undefined): boolean {
  const elicitation = capabilities?.elicitation;
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}
