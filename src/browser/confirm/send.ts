import type { JsonObject } from "../../core/json.ts";
import { OUTCOME_HEADER } from "../../core/outcome.ts";
import { startWithinBytes } from "../../core/text.ts";
import type { Action } from "../../format/action.ts";
import { formPairs, jsonBody } from "../../format/action-body.ts";
import { MAX_ACTION_REPLY_BYTES, REQUEST_TIMEOUT_MS } from "../../format/limits.ts";
import { isRefusal, reasonIn } from "../../format/refusal.ts";
import type { Report } from "./sent-links.ts";

export const UNKNOWN: Report = {
  title: "Unknown",
  text: "This page could not read an answer, so the request may or may not have arrived. Do not send it again: check with the site.",
};

export const HANDED_OVER: Report = {
  title: "Already sent",
  text: "This browser has sent this request, and the site's own page gave the answer. If you did not see that, check with the site.",
};

/** Sends as a form does, so the browser leaves this page for the site's answer. */
export function sendForm(action: Action, input: JsonObject): void {
  const form = Object.assign(document.createElement("form"), {
    method: "post",
    action: action.endpoint,
    acceptCharset: "utf-8",
  });
  const fields = formPairs(action, input).map(([name, value]) =>
    Object.assign(document.createElement("input"), { type: "hidden", name, value }),
  );
  document.body.append(form);
  form.append(...fields);
  // A field called "submit" would hide the form's own method.
  HTMLFormElement.prototype.submit.call(form);
}

export async function sendJson(action: Action, input: JsonObject, key: string): Promise<Report> {
  let response: Response;
  try {
    response = await fetch(action.endpoint, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json", "idempotency-key": key },
      body: jsonBody(action, input),
      credentials: "omit",
      redirect: "manual",
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
  } catch {
    return UNKNOWN;
  }
  // A browser does not tell a page the status of a redirect.
  if (response.type === "opaqueredirect") return UNKNOWN;
  const { ok, status } = response;
  const reply = startWithinBytes(await response.text().catch(() => ""), MAX_ACTION_REPLY_BYTES);
  if (isRefusal(status, response.headers.get(OUTCOME_HEADER)))
    return { title: "Refused", text: "The site did not take the request.", reply: reasonIn(reply) };
  if (ok || action.success?.includes(status)) return { title: "Sent", text: "The site has taken the request.", reply };
  const text = `The site answered HTTP ${status}. The request may not have been taken, but it could have, so check before you repeat it.`;
  return { title: "Unconfirmed", text, reply };
}
