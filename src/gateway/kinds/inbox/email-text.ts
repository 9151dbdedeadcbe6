import { labelOf } from "../../../core/fields/form.ts";
import type { JsonObject } from "../../../core/json.ts";
import { count, oneLine } from "../../../core/text.ts";
import { EMAIL_ADDRESS } from "../../../sdk/wire/common.ts";
import { plainText } from "../../base/plain-text.ts";
import type { Settings } from "../../base/settings.ts";
import type { RequestRow } from "./request-row.ts";

/** Every line of a value is marked as quoted, so that a visitor cannot write a field or a line of ours. */
function fieldLines(input: JsonObject): string[] {
  return Object.entries(input).map(([name, value]) => {
    const lines = plainText(value)
      .split(/\r\n|[\n\v\f\r\x85\u2028\u2029]/)
      .map(oneLine);
    const label = oneLine(labelOf(name));
    return lines.length === 1 ? `${label}: ${lines[0]}` : [`${label}:`, ...lines.map((line) => `> ${line}`)].join("\n");
  });
}

/** The input of `email.send` for a request. A reply goes to the first address that the visitor gave. */
export function emailAbout(request: RequestRow, to: readonly string[], gatewayUrl: string | undefined): JsonObject {
  const input: JsonObject = JSON.parse(request.input);
  const address = new RegExp(EMAIL_ADDRESS);
  return {
    to,
    reply_to: Object.values(input).find(
      (value) => typeof value === "string" && value.length <= 254 && address.test(value),
    ),
    subject: `${request.title}: new request ${request.reference}`,
    text: [
      `Request ${request.reference} is in your inbox${gatewayUrl ? `:\n${gatewayUrl}/console/request?id=${request.reference}` : "."}`,
      "What follows is in the sender's own words.",
      `${fieldLines(input).join("\n")}\n`,
    ].join("\n\n"),
  };
}

/** The input of `email.send` for the last email of a day whose limit was reached. */
export function limitNotice(to: readonly string[], { emailDailyLimit, publicUrl }: Settings): JsonObject {
  return {
    to,
    subject: "Daily limit reached: no more emails about requests today",
    text: [
      `The limit of ${count(emailDailyLimit, "email")} a day has been reached, so this is the last until midnight UTC.`,
      `New requests are still stored, and some are waiting. Read them in your inbox${publicUrl ? `:\n${publicUrl}/console/inbox` : "."}`,
      "To raise the limit, start the gateway with --email-daily-limit.\n",
    ].join("\n\n"),
  };
}
