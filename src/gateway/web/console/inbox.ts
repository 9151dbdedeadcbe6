import { html } from "hono/html";
import { labelOf } from "../../../core/fields/form.ts";
import { count } from "../../../core/text.ts";
import { inboxFilter, REQUEST_STATUSES } from "../../../sdk/wire/inbox.ts";
import { BUILD, READ_INBOX, USE } from "../../access/rights.ts";
import { plainText } from "../../base/plain-text.ts";
import {
  countRequests,
  countRequestsByAction,
  deleteRequest,
  getRequest,
  hasDeleted,
  listRequests,
  mayDeleteRequest,
} from "../../kinds/inbox/requests.ts";
import type { Gateway } from "../http/gateway.ts";
import { emptyCard, facts, filterSelect, heading, pager, time } from "./components.ts";
import { csvResponse } from "./csv.ts";
import { filterIn, manyForm, manyNotice, manyPages, tickFor } from "./many.ts";
import { answerCard, changeNotice, markHandlerFor } from "./marking.ts";
import {
  type ConsolePage,
  idIn,
  linkTo,
  PAGE_SIZE,
  type PageRequest,
  redirectTo,
  type View,
  valuesOf,
  withoutNotice,
} from "./page.ts";
import { badges, requestRow } from "./request-rows.ts";
import { unpushedNotice } from "./unpushed.ts";

const STATUSES = [["", "Not spam"], ...REQUEST_STATUSES.map((status) => [status, labelOf(status)] as const)] as const;
const EMAIL_WORDS = {
  pending: "Waiting to be sent",
  sent: "Sent",
  failed: "Failed",
  over_limit: "Not sent, since the day’s limit on emails was reached",
};

async function inboxView(request: PageRequest, { database }: Gateway): Promise<View> {
  const { caller, query } = request;
  const filter = valuesOf(inboxFilter, query);
  const [page, matches, tally] = await Promise.all([
    listRequests(database, caller, { ...filterIn(query), cursor: query.get("cursor") || undefined, limit: PAGE_SIZE }),
    countRequests(database, caller, filterIn(query)),
    countRequestsByAction(database, caller),
  ]);
  const title = "Inbox";
  const notice = html`${await changeNotice(request, database)}${await unpushedNotice(database, caller)}`;
  if (tally.length === 0) {
    const advice = html`When someone uses an action on your site, their request arrives here.<br>To connect a site, run <code>foyer gateway actions push</code> in its folder.`;
    return {
      title,
      body: html`${heading(title, "Requests from your site’s visitors and their agents.")}${notice}${manyNotice(request)}${emptyCard("No requests yet", advice)}`,
    };
  }
  const total = tally.reduce((sum, action) => sum + action.total, 0);
  const actions = tally.map(({ action_name: name }) => [name, labelOf(name)] as const);
  const [newest] = page.items;
  const here = linkTo("inbox", withoutNotice(query));
  const rows = page.items.map((found) => requestRow(request, found, here, tickFor(request, found)));
  const body = html`
    ${heading(title, `${count(total, "request")} from your site’s visitors and their agents.`, html`<a class="button" href="${linkTo("inbox.csv", filter)}">Export CSV</a>`)}
    ${notice}${manyNotice(request)}
    <form class="filters" role="search" action="inbox">
      <label class="grow">Search<input type="search" name="search" value="${filter.search}" maxlength="200" placeholder="Name, date or reference"></label>
      ${filterSelect("Action", "action_name", [["", "All"], ...actions], filter.action_name)}
      ${filterSelect("Status", "status", STATUSES, filter.status)}
      <button>Filter</button>
    </form>
    ${newest && (matches < total || filter.search) && html`<p class="soft">${count(matches, "request matches", "requests match")}.</p>`}
    ${newest && manyForm(request, matches, newest)}
    ${newest ? html`<ul class="card rows">${rows}</ul>` : emptyCard("Nothing matches", html`<a href="inbox">Show all requests</a>`)}
    ${pager("inbox", query, page)}`;
  return { title, body };
}

async function requestView(request: PageRequest, { database }: Gateway): Promise<View> {
  const found = await getRequest(database, request.caller, idIn(request.query));
  const { reference, email_status: email, email_error: emailError, guest_email_status: guestEmail } = found;
  const entries = Object.entries(found.input).map(
    ([name, value]) => [labelOf(name), html`${plainText(value)}`] as const,
  );
  const body = html`
    ${heading(found.title, html`<code>${reference}</code> ${badges(found)}`)}
    ${await changeNotice(request, database)}
    <section class="card stack"><h2>What they sent</h2>${entries.length > 0 ? facts(entries) : html`<p class="soft">No fields were filled in.</p>`}</section>
    ${answerCard(request, found)}
    <section class="card stack"><h2>About this request</h2>${facts([
      ["Received", time(found.created_at)],
      ["Through", found.source === "public_request" ? "The action’s public address" : "A call with a key"],
      ["Email to you", email ? `${EMAIL_WORDS[email]}. ${emailError ?? ""}` : "Not set up for this action"],
      ["Email to the guest", guestEmail ? `${EMAIL_WORDS[guestEmail]}. ${found.guest_email_error ?? ""}` : "None"],
    ])}</section>
    ${
      (await mayDeleteRequest(database, request.caller, found.id)) &&
      html`<details><summary>Delete this request</summary>
        <form class="stack" method="post" action="${linkTo("delete-request", { id: reference })}">${request.formToken}
          <p>This also removes its copies in the invocations, and cannot be undone.</p>
          <p><button class="danger">Delete for good</button></p>
        </form></details>`
    }`;
  return { title: `${found.title} ${reference}`, body };
}

async function deleteForGood({ caller, query }: PageRequest, { database }: Gateway): Promise<Response> {
  const id = idIn(query);
  try {
    await deleteRequest(database, caller, id);
  } catch (error) {
    // A form that was sent twice has worked.
    if (!(await hasDeleted(database, caller, id))) throw error;
  }
  return redirectTo(linkTo("inbox", { deleted: id }));
}

export const inboxPages: readonly ConsolePage[] = [
  { method: "GET", name: "inbox", permissions: [READ_INBOX], handle: inboxView },
  { method: "GET", name: "request", permissions: [READ_INBOX], handle: requestView },
  {
    method: "GET",
    name: "inbox.csv",
    permissions: [READ_INBOX],
    handle: async ({ caller, query }, { database }) => csvResponse(database, caller, filterIn(query)),
  },
  markHandlerFor("inbox"),
  markHandlerFor("request"),
  ...manyPages,
  { method: "POST", name: "delete-request", permissions: [USE, BUILD], handle: deleteForGood },
];
