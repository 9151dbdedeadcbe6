import { html } from "hono/html";
import { labelOf } from "../../../core/fields/form.ts";
import { count, oneLine, shorten } from "../../../core/text.ts";
import type { InboxRequest } from "../../../sdk/wire/inbox.ts";
import { plainText } from "../../base/plain-text.ts";
import type { Html } from "../pages/document.ts";
import { badge, time } from "./components.ts";
import { quickAnswers } from "./marking.ts";
import { linkTo, type PageRequest } from "./page.ts";

const FIELDS_AT_A_GLANCE = 6;
const TONES = { new: "warn", confirmed: "good", declined: "bad", cancelled: "bad", done: "", spam: "" } as const;

function emailBadge({ email_status: status, email_error: error }: InboxRequest): Html | undefined {
  if (status === "failed") return badge("Email failed", "bad");
  if (status === "over_limit") return badge("Not emailed", "warn");
  return error ? badge("Email delayed", "warn") : undefined;
}

export function badges(found: InboxRequest): Html {
  return html`${badge(labelOf(found.status), TONES[found.status])} ${emailBadge(found)}`;
}

/** One request in a list. `page` is where its buttons post, and `tick` is a checkbox that selects it. */
export function requestRow(request: PageRequest, found: InboxRequest, page: string, tick?: Html | false): Html {
  const entries = Object.entries(found.input);
  const link = linkTo("request", { id: found.reference });
  const glance = entries.slice(0, FIELDS_AT_A_GLANCE).map(([name, value]) => {
    const text = shorten(
      oneLine(Array.isArray(value) ? plainText(value).replaceAll("\n", ", ") : plainText(value)),
      140,
    );
    return html`<div class="${text.length > 16 ? "long" : ""}"><dt>${shorten(labelOf(name), 40)}</dt><dd>${text}</dd></div>`;
  });
  const more = entries.length - glance.length;
  return html`<li id="${found.reference}" class="${["new", "confirmed"].includes(found.status) ? "" : "done"}">
    <div class="line">
      ${tick}<h2><a href="${link}">${found.title}</a></h2> <code class="soft">${found.reference}</code> ${badges(found)}
    </div>
    <dl class="glance">${glance}</dl>
    ${more > 0 && html`<p class="hint"><a href="${link}">${count(more, "more field")}</a></p>`}
    <div class="line"><span class="hint">Received ${time(found.created_at)}</span>${quickAnswers(request, found, page)}</div>
  </li>`;
}
