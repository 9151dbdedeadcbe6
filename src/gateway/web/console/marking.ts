import { html } from "hono/html";
import {
  type InboxRequest,
  REQUEST_STATUSES,
  type RequestStatus,
  type UpdateRequest,
  updateRequest,
} from "../../../sdk/wire/inbox.ts";
import { ANSWER_INBOX, READ_INBOX } from "../../access/rights.ts";
import { conflict } from "../../base/errors.ts";
import { findRequest, getRequest, hasDeleted, markRequest } from "../../kinds/inbox/requests.ts";
import type { Database } from "../../store/database.ts";
import type { Html } from "../pages/document.ts";
import { decidedNotice } from "./components.ts";
import { type ConsolePage, idIn, linkTo, type PageRequest, redirectTo, valuesOf } from "./page.ts";

export const VERBS: Readonly<Record<RequestStatus, string>> = {
  new: "Mark new",
  confirmed: "Confirm",
  declined: "Decline",
  cancelled: "Mark cancelled",
  done: "Mark done",
  spam: "Mark spam",
};

/** The buttons in a list, by a request's status. Declining is not one, since it wants a reason and cannot be unsent. */
const NEXT_STEPS: Readonly<Record<RequestStatus, readonly RequestStatus[]>> = {
  new: ["confirmed", "done"],
  confirmed: ["done"],
  declined: [],
  cancelled: [],
  done: ["new"],
  spam: ["new"],
};

function shownAs(reference: string, status: RequestStatus): Html {
  return html`<input type="hidden" name="id" value="${reference}"><input type="hidden" name="shown" value="${status}">`;
}

/** `page` is where the form posts, and where the person stays. */
export function quickAnswers(
  { caller, formToken }: PageRequest,
  { reference, status }: InboxRequest,
  page: string,
): Html | undefined {
  if (!caller.rights.has(ANSWER_INBOX)) return undefined;
  const which = html`<span class="unseen"> ${reference}</span>`;
  return html`<form class="buttons quick" method="post" action="${page}">${formToken}${shownAs(reference, status)}
    ${NEXT_STEPS[status].map((next) => html`<button class="quiet" name="status" value="${next}">${VERBS[next]}${which}</button>`)}
    <a class="button quiet" href="${linkTo("request", { id: reference })}#answer">Answer…${which}</a></form>`;
}

export function messageField(label: string): Html {
  return html`<div class="field"><label for="message">${label} <span class="soft">(optional)</span></label>
    <p class="hint" id="message-hint">It is shown on their status page. If you confirm or decline, and email is set up, it is emailed too.</p>
    <textarea id="message" name="message" rows="3" maxlength="2000" aria-describedby="message-hint"></textarea></div>`;
}

/** The form on a request's own page, with every status and a message. */
export function answerCard({ caller, formToken }: PageRequest, { reference, status, message }: InboxRequest): Html {
  const said = message && html`<dl><dt>Your message to the guest</dt><dd>${message}</dd></dl>`;
  if (!caller.rights.has(ANSWER_INBOX)) return html`${said && html`<section class="card stack">${said}</section>`}`;
  const button = (next: RequestStatus, style: string, words = VERBS[next]): Html =>
    html`<button class="${style}" name="status" value="${next}">${words}</button>`;
  const others = REQUEST_STATUSES.filter((next) => next !== status);
  const isAnswer = (next: RequestStatus): boolean => next === "confirmed" || next === "declined";
  return html`<form id="answer" class="card stack" method="post" action="${linkTo("request", { id: reference })}">
    ${formToken}${shownAs(reference, status)}
    <h2>Answer</h2>${said}${messageField(message ? "A new message" : "Message to the guest")}
    <p class="buttons">${others.filter(isAnswer).map((next) => button(next, next === "confirmed" ? "primary" : "danger"))}
      ${button(status, "", "Save message")}</p>
    <p class="buttons">${others.filter((next) => !isAnswer(next)).map((next) => button(next, "quiet"))}</p>
  </form>`;
}

/**
 * Names the request that was just marked or deleted. It is looked up, so that a link cannot make the page say anything
 * else.
 */
export async function changeNotice({ caller, query }: PageRequest, database: Database): Promise<Html | undefined> {
  const deleted = query.get("deleted");
  if (deleted && (await hasDeleted(database, caller, deleted)))
    return decidedNotice(`The request was deleted: ${deleted}.`);
  const marked = query.get("marked");
  const found = marked ? await findRequest(database, caller, marked) : undefined;
  return found && decidedNotice(`Marked ${found.status}: ${found.title} ${found.reference}.`);
}

/** Takes the buttons of the page with this name, and leads back to it. */
export function markHandlerFor(name: string): ConsolePage {
  return {
    method: "POST",
    name,
    permissions: [READ_INBOX, ANSWER_INBOX],
    handle: async ({ caller, query, form }, { database }) => {
      const update = updateIn(form);
      const { reference, status } = await getRequest(database, caller, idIn(form));
      // A page can be hours old, and its Confirm must not undo a guest's cancellation.
      if (status !== update.status && status !== (form.get("shown") ?? status))
        throw conflict(`${reference} has become ${status} since that page was shown, so it was not changed.`);
      await markRequest(database, caller, reference, update);
      return redirectTo(`${linkTo(name, { ...Object.fromEntries(query), marked: reference })}#${reference}`);
    },
  };
}

/** A browser counts a line break as one character, and sends it as two. */
export function updateIn(form: URLSearchParams): UpdateRequest {
  const entries = [...form].map(([name, text]): [string, string] => [name, text.replaceAll("\r\n", "\n")]);
  return valuesOf(updateRequest, new URLSearchParams(entries));
}
