import { html } from "hono/html";
import { labelOf } from "../../../core/fields/form.ts";
import { count, oneLine, shorten } from "../../../core/text.ts";
import { type InboxRequest, inboxFilter, updateRequest } from "../../../sdk/wire/inbox.ts";
import { BUILD, USE } from "../../access/rights.ts";
import { plainText } from "../../base/plain-text.ts";
import {
  countRequestsByAction,
  deleteRequest,
  findRequest,
  getRequest,
  hasDeleted,
  listRequests,
  markRequest,
  mayDeleteRequest,
} from "../../kinds/inbox/requests.ts";
import type { Queries } from "../../store/database.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { badge, decidedNotice, emptyCard, facts, filterSelect, heading, pager, time } from "./components.ts";
import { csvResponse } from "./csv.ts";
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
import { unpushedNotice } from "./unpushed.ts";

const FIELDS_AT_A_GLANCE = 6;
const STATUSES = [
  ["", "All"],
  ["new", "New"],
  ["done", "Done"],
] as const;
const EMAIL_WORDS = {
  pending: "Waiting to be sent",
  sent: "Sent",
  failed: "Failed",
  over_limit: "Not sent, since the day’s limit on emails was reached",
};

function emailBadge({ email_status: status, email_error: error }: InboxRequest): Html | undefined {
  if (status === "failed") return badge("Email failed", "bad");
  if (status === "over_limit") return badge("Not emailed", "warn");
  return error ? badge("Email delayed", "warn") : undefined;
}

function badges(found: InboxRequest): Html {
  return html`${found.status === "new" ? badge("New", "good") : badge("Done")} ${emailBadge(found)}`;
}

/** `page` is where the form posts, and where the person stays. */
function markForm(
  { caller, formToken }: PageRequest,
  { reference, status }: InboxRequest,
  page: string,
  style: string,
): Html | undefined {
  if (!caller.rights.has(BUILD)) return undefined;
  const next = status === "new" ? "done" : "new";
  return html`<form method="post" action="${page}">${formToken}<input type="hidden" name="id" value="${reference}">
      <button class="${style}" name="status" value="${next}">Mark ${next}<span class="unseen"> ${reference}</span></button></form>`;
}

function requestRow(request: PageRequest, found: InboxRequest): Html {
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
  return html`<li id="${found.reference}" class="${found.status}">
    <div class="line">
      <h2><a href="${link}">${found.title}</a></h2> <code class="soft">${found.reference}</code> ${badges(found)}
      <div class="end">${time(found.created_at)} ${markForm(request, found, linkTo("inbox", withoutNotice(request.query)), "quiet")}</div>
    </div>
    <dl class="glance">${glance}</dl>
    ${more > 0 && html`<p class="hint"><a href="${link}">${count(more, "more field")}</a></p>`}
  </li>`;
}

/**
 * Names the request that was just marked or deleted. It is looked up, so that a link cannot make the page say anything
 * else.
 */
async function changeNotice({ caller, query }: PageRequest, queries: Queries): Promise<Html | undefined> {
  const deleted = query.get("deleted");
  if (deleted && (await hasDeleted(queries, caller, deleted)))
    return decidedNotice(`The request was deleted: ${deleted}.`);
  const marked = query.get("marked");
  const found = marked ? await findRequest(queries, caller, marked) : undefined;
  return found && decidedNotice(`Marked ${found.status}: ${found.title} ${found.reference}.`);
}

async function inboxView(request: PageRequest, { database }: Gateway): Promise<View> {
  const { caller, query } = request;
  const filter = valuesOf(inboxFilter, query);
  const [page, tally] = await Promise.all([
    listRequests(database, caller, { ...filter, cursor: query.get("cursor") || undefined, limit: PAGE_SIZE }),
    countRequestsByAction(database, caller),
  ]);
  const title = "Inbox";
  const notice = html`${await changeNotice(request, database)}${await unpushedNotice(database, caller)}`;
  if (tally.length === 0) {
    const advice = html`When someone uses an action on your site, their request arrives here.<br>To connect a site, run <code>foyer gateway actions push</code> in its folder.`;
    return {
      title,
      body: html`${heading(title, "Requests from your site’s visitors and their agents.")}${notice}${emptyCard("No requests yet", advice)}`,
    };
  }
  const total = tally.reduce((sum, action) => sum + action.total, 0);
  const actions = tally.map(({ action_name: name }) => [name, labelOf(name)] as const);
  const body = html`
    ${heading(title, `${count(total, "request")} from your site’s visitors and their agents.`, html`<a class="button" href="${linkTo("inbox.csv", filter)}">Export CSV</a>`)}
    ${notice}
    <form class="filters" role="search" action="inbox">
      <label class="grow">Search<input type="search" name="search" value="${filter.search}" maxlength="200" placeholder="Name, date or reference"></label>
      ${filterSelect("Action", "action_name", [["", "All"], ...actions], filter.action_name)}
      ${filterSelect("Status", "status", STATUSES, filter.status)}
      <button>Filter</button>
    </form>
    ${page.items.length > 0 ? html`<ul class="card rows">${page.items.map((found) => requestRow(request, found))}</ul>` : emptyCard("Nothing matches", html`<a href="inbox">Show all requests</a>`)}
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
    ${heading(found.title, html`<code>${reference}</code> ${badges(found)}`, markForm(request, found, linkTo("request", { id: reference }), found.status === "new" ? "primary" : ""))}
    ${await changeNotice(request, database)}
    <section class="card stack"><h2>What they sent</h2>${entries.length > 0 ? facts(entries) : html`<p class="soft">No fields were filled in.</p>`}</section>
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

function markHandlerFor(name: string): ConsolePage {
  return {
    method: "POST",
    name,
    permissions: [USE, BUILD],
    handle: async ({ caller, query, form }, { database }) => {
      const { reference } = await markRequest(database, caller, idIn(form), valuesOf(updateRequest, form));
      return redirectTo(`${linkTo(name, { ...Object.fromEntries(query), marked: reference })}#${reference}`);
    },
  };
}

export const inboxPages: readonly ConsolePage[] = [
  { method: "GET", name: "inbox", permissions: [USE], handle: inboxView },
  { method: "GET", name: "request", permissions: [USE], handle: requestView },
  {
    method: "GET",
    name: "inbox.csv",
    permissions: [USE],
    handle: async ({ caller, query }, { database }) => csvResponse(database, caller, valuesOf(inboxFilter, query)),
  },
  markHandlerFor("inbox"),
  markHandlerFor("request"),
  { method: "POST", name: "delete-request", permissions: [USE, BUILD], handle: deleteForGood },
];
