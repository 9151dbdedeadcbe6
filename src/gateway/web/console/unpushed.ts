import { html } from "hono/html";
import { labelOf } from "../../../core/fields/form.ts";
import { count } from "../../../core/text.ts";
import type { UnpushedRequest } from "../../../sdk/wire/inbox.ts";
import type { Caller } from "../../access/callers.ts";
import { ANSWER_INBOX, READ_INBOX } from "../../access/rights.ts";
import { plainText } from "../../base/plain-text.ts";
import { countUnpushed, dismissUnpushed, listUnpushed } from "../../kinds/inbox/unpushed.ts";
import type { Queries } from "../../store/database.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { emptyCard, facts, heading, time } from "./components.ts";
import { type ConsolePage, idIn, type PageRequest, redirectTo, type View } from "./page.ts";

/** The warning at the top of the inbox. */
export async function unpushedNotice(queries: Queries, caller: Caller): Promise<Html | undefined> {
  const total = await countUnpushed(queries, caller);
  if (total === 0) return undefined;
  return html`<p class="notice warn"><a href="unpushed">${count(total, "request")} could not be taken</a>. The site may have changed since its actions were pushed.</p>`;
}

function unpushedCard({ caller, formToken }: PageRequest, found: UnpushedRequest): Html {
  const entries = Object.entries(found.input).map(
    ([name, value]) => [labelOf(name), html`${plainText(value)}`] as const,
  );
  const dismiss = html`<form method="post" action="unpushed">${formToken}<button class="quiet" name="id" value="${found.id}">Dismiss</button></form>`;
  return html`<section class="card stack">
    <div class="line"><h2>${labelOf(found.action_name)}</h2><div class="end">${time(found.created_at)} ${caller.rights.has(ANSWER_INBOX) && dismiss}</div></div>
    <p class="notice warn">${found.cause}</p>${facts(entries)}
  </section>`;
}

async function unpushedView(request: PageRequest, { database }: Gateway): Promise<View> {
  const { items } = await listUnpushed(database, request.caller);
  const title = "Requests that could not be taken";
  const advice = html`They name something that the gateway does not know, and their senders were told that they failed. If the site has changed, run <code>foyer gateway actions push</code> in its folder.`;
  const cards = items.map((found) => unpushedCard(request, found));
  const none = emptyCard("None are left", html`<a href="inbox">Back to the inbox</a>`);
  return { title, body: html`${heading(title, advice)}${cards.length > 0 ? cards : none}` };
}

export const unpushedPages: readonly ConsolePage[] = [
  { method: "GET", name: "unpushed", permissions: [READ_INBOX], handle: unpushedView },
  {
    method: "POST",
    name: "unpushed",
    permissions: [READ_INBOX, ANSWER_INBOX],
    handle: async ({ caller, form }, { database }) => {
      await dismissUnpushed(database, caller, idIn(form));
      return redirectTo("unpushed");
    },
  },
];
