import { html } from "hono/html";
import { count } from "../../../core/text.ts";
import { type ChangedMany, type InboxRequest, inboxFilter } from "../../../sdk/wire/inbox.ts";
import { ADMIN, ANSWER_INBOX, BUILD, READ_INBOX, USE } from "../../access/rights.ts";
import { ApiError } from "../../base/errors.ts";
import { deleteMany, markMany, type Selection } from "../../kinds/inbox/many.ts";
import type { RequestFilter } from "../../kinds/inbox/requests.ts";
import type { Html } from "../pages/document.ts";
import { decidedNotice } from "./components.ts";
import { messageField, updateIn, VERBS } from "./marking.ts";
import { type ConsolePage, linkTo, type PageRequest, redirectTo, type View, valuesOf } from "./page.ts";

/** The inbox page shows spam only when it is asked for. */
export function filterIn(query: URLSearchParams): RequestFilter {
  const filter = valuesOf(inboxFilter, query);
  return filter.status ? filter : { ...filter, exceptStatus: ["spam"] };
}

export function tickFor({ caller }: PageRequest, { reference }: InboxRequest): Html | false {
  return (
    caller.rights.has(ANSWER_INBOX) &&
    html`<label class="select"><input type="checkbox" form="many" name="id" value="${reference}" aria-label="Select ${reference}"></label>`
  );
}

/** `newest` is the first request on the page. One that arrives later has not been seen, so "all" leaves it out. */
export function manyForm({ caller, query, formToken }: PageRequest, total: number, newest: InboxRequest): Html | false {
  if (!caller.rights.has(ANSWER_INBOX)) return false;
  const filter = valuesOf(inboxFilter, query);
  const buttons = Object.entries(VERBS).map(
    ([status, verb]) => html`<button class="quiet" name="status" value="${status}">${verb}</button>`,
  );
  return html`<details><summary>Change many at once</summary>
    <form id="many" class="card stack" method="post" action="${linkTo("mark-many", filter)}">
      ${formToken}<input type="hidden" name="newest" value="${newest.id}">
      <fieldset class="field"><legend>Which requests</legend>
        <label class="choice"><input type="radio" name="which" value="ticked" checked>Those that are ticked</label>
        ${!query.get("cursor") && html`<label class="choice"><input type="radio" name="which" value="all">All that match (${total})</label>`}
      </fieldset>
      ${messageField("Message to each guest")}
      <p class="buttons">${buttons}</p>
      ${
        caller.rights.has(ADMIN) &&
        html`<details><summary>Delete them</summary>
          <button class="danger" formaction="${linkTo("delete-many", filter)}">Delete them for good</button></details>`
      }
    </form></details>`;
}

function selectionIn({ query, form }: PageRequest): Selection {
  if (form.get("which") === "all") return { filter: { ...filterIn(query), newestId: form.get("newest") ?? "" } };
  const ids = form.getAll("id");
  if (ids.length > 0) return { ids };
  throw new ApiError(400, "bad_request", "No request is ticked, so nothing was changed.");
}

export function manyNotice({ query }: PageRequest): Html | undefined {
  const [, verb, total] = /^(Marked|Deleted) (\d{1,4})$/.exec(query.get("changed") ?? "") ?? [];
  return verb ? decidedNotice(`${verb} ${count(Number(total), "request")}.`) : undefined;
}

function outcome({ query }: PageRequest, verb: string, { changed, refused, has_more }: ChangedMany): View | Response {
  const filter = valuesOf(inboxFilter, query);
  if (refused.length === 0 && !has_more)
    return redirectTo(linkTo("inbox", { ...filter, changed: `${verb} ${changed}` }));
  const title = `${verb} ${count(changed, "request")}`;
  const reasons = refused.map(
    ({ id, message }) => html`<li><a href="${linkTo("request", { id })}">${id}</a>: ${message}</li>`,
  );
  const body = html`<h1>${title}</h1>
    ${refused.length > 0 && html`<div class="notice warn" role="alert"><p>These were left as they were:</p><ul>${reasons}</ul></div>`}
    ${has_more && html`<p class="notice warn">More requests match than are changed at once. Do it again for the rest.</p>`}
    <p><a href="${linkTo("inbox", filter)}">Back to the inbox</a></p>`;
  return { title, body };
}

export const manyPages: readonly ConsolePage[] = [
  {
    method: "POST",
    name: "mark-many",
    permissions: [READ_INBOX, ANSWER_INBOX],
    handle: async (request, { database }) =>
      outcome(
        request,
        "Marked",
        await markMany(database, request.caller, selectionIn(request), updateIn(request.form)),
      ),
  },
  {
    method: "POST",
    name: "delete-many",
    permissions: [USE, BUILD],
    handle: async (request, { database }) =>
      outcome(request, "Deleted", await deleteMany(database, request.caller, selectionIn(request))),
  },
];
