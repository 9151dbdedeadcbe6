import { html } from "hono/html";
import { labelOf } from "../../../core/fields/form.ts";
import { childOf, isObject, type Json } from "../../../core/json.ts";
import { mention } from "../../../core/text.ts";
import { type Interaction, respondRequest } from "../../../sdk/wire/interactions.ts";
import type { Caller } from "../../access/callers.ts";
import { principalNames } from "../../access/principals.ts";
import { USE } from "../../access/rights.ts";
import { getInteraction, listInteractions, respond } from "../../approvals/interactions.ts";
import { ApiError } from "../../base/errors.ts";
import { validate } from "../../base/validation.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { badge, decidedNotice, emptyCard, exactJson, facts, heading, pager, time } from "./components.ts";
import { type ConsolePage, idIn, linkTo, PAGE_SIZE, type PageRequest, redirectTo, type View } from "./page.ts";

function textIn(value: Json | undefined, key: string): string | undefined {
  const text = childOf(value, key);
  return typeof text === "string" ? text : undefined;
}

function answerField({ id, spec }: Interaction): Html {
  const options = spec.options?.map(({ value, label }) => html`<option value="${value}">${label ?? value}</option>`);
  const control = options
    ? html`<select id="${id}-answer" name="value" required><option value=""></option>${options}</select>`
    : html`<textarea id="${id}-answer" name="value" rows="3" maxlength="10000" required></textarea>`;
  return html`<div class="field"><label for="${id}-answer">Your answer</label>${control}</div>`;
}

function answerButtons({ spec, job_id: jobId }: Interaction): Html {
  if (spec.mode !== "confirm") return html`<button class="primary">Send answer</button>`;
  const yes = jobId ? "Approve and run" : "Yes";
  const no = jobId ? "Deny" : "No";
  return html`<button class="primary" name="value" value="true">${yes}</button><button class="danger" name="value" value="false">${no}</button>`;
}

function answerForm({ formToken }: PageRequest, asked: Interaction): Html {
  const { id } = asked;
  // The comment is a textarea, since Enter in a one-line control would press Approve.
  return html`<form class="stack" method="post" action="${linkTo("answer", { id })}">${formToken}
    ${asked.spec.mode !== "confirm" && answerField(asked)}
    <div class="field"><label for="${id}-comment">Comment <span class="soft">optional</span></label><textarea id="${id}-comment" name="comment" rows="1" maxlength="2000"></textarea></div>
    <p class="buttons">${answerButtons(asked)}</p>
  </form>`;
}

/**
 * Whose key drove the agent that made a held call. Anyone can write the context of a plain question, so that is not
 * read.
 */
function driverOf({ job_id: jobId, context }: Interaction): string | undefined {
  return jobId && textIn(context?.caller, "driven_by");
}

function titleOf({ job_id: jobId, context, title }: Interaction): string {
  return jobId ? (textIn(context?.action, "title") ?? labelOf(textIn(context?.action, "name") ?? "")) : title;
}

function card(request: PageRequest, asked: Interaction, nameOf: (id: string) => string): Html {
  const { job_id: jobId, context, target_user_ids: targets, responses } = asked;
  const action = jobId ? context?.action : undefined;
  const shown = jobId ? context?.input : context;
  const driver = driverOf(asked);
  const awaited = targets.filter((id) => !responses.some(({ responder_user_id }) => responder_user_id === id));
  return html`<article class="card stack">
    <div class="line">
      <h2>${titleOf(asked)}</h2>
      ${jobId ? badge("Held call", "warn") : badge("Question")}<div class="end">${time(asked.created_at)}</div>
    </div>
    ${facts([
      ["Asked by", `${nameOf(asked.created_by)}${driver ? `, for ${nameOf(driver)}` : ""}`],
      ["Action", jobId && html`<code>${textIn(action, "name")}</code>`],
      ["About", textIn(action, "description") ?? asked.description],
      ["Goes to", textIn(action, "endpoint_url")],
      ["Account", textIn(action, "account_id")],
      ["Policies", asked.requirements?.flatMap(({ policy }) => policy ?? []).join(", ")],
      ["Expires", time(asked.expires_at)],
      [jobId ? "Exact input" : "Context", isObject(shown) && exactJson(shown)],
    ])}
    ${awaited.includes(request.caller.id) ? answerForm(request, asked) : html`<p class="notice">Waiting for ${awaited.map(nameOf).join(", ")}.</p>`}
  </article>`;
}

function answerOf(caller: Caller, { responses }: Interaction): Interaction["outcome"] {
  return responses.find(({ responder_user_id }) => responder_user_id === caller.id)?.value;
}

function answeredNotice({ caller }: PageRequest, asked: Interaction): Html | false {
  const { job_id: jobId, context, status } = asked;
  const subject = jobId ? html`${titleOf(asked)} <code>${mention(context?.input ?? {})}</code>` : titleOf(asked);
  if (status === "cancelled")
    return decidedNotice(html`Withdrawn, so nothing was sent: ${subject}. ${asked.cancel_reason}`, "warn");
  if (answerOf(caller, asked) === undefined) return false;
  if (!jobId) return decidedNotice(html`Your answer was recorded: ${subject}`);
  if (status === "pending") return decidedNotice(html`Your yes was recorded. Another rule still needs one: ${subject}`);
  if (status === "expired") return decidedNotice(html`Expired, so nothing was sent: ${subject}`, "warn");
  if (!asked.outcome) return decidedNotice(html`Denied. The call was not sent: ${subject}`);
  const link = caller.rights.has(USE) && html`<a href="${linkTo("call", { id: jobId })}">See how the call went</a>`;
  return decidedNotice(html`Approved. ${subject} ${link}`);
}

async function approvalsView(request: PageRequest, gateway: Gateway): Promise<View> {
  const { database } = gateway;
  const { caller, query } = request;
  const page = await listInteractions(gateway, caller, {
    status: "pending",
    cursor: query.get("cursor") || undefined,
    limit: PAGE_SIZE,
  });
  const answered = query.has("id") ? await getInteraction(gateway, caller, idIn(query)) : undefined;
  // A notice links to one question, which comes first whatever page it is on.
  const isLinked = answered?.status === "pending";
  const shown = isLinked ? [answered, ...page.items.filter(({ id }) => id !== answered.id)] : page.items;
  const names = await principalNames(
    database,
    caller.orgId,
    shown.flatMap((asked) => [asked.created_by, driverOf(asked) ?? "", ...asked.target_user_ids]),
  );
  const body = html`
    ${heading("Approvals", "A held call runs only after a yes, with exactly the input shown.")}
    ${answered && answeredNotice(request, answered)}
    ${shown.map((asked) => card(request, asked, (id) => names.get(id) ?? id))}
    ${shown.length === 0 && emptyCard("Nothing is waiting", "Calls that need a person’s approval appear here.")}
    ${pager("approvals", query, page)}`;
  return { title: "Approvals", body };
}

async function answer({ caller, query, form }: PageRequest, gateway: Gateway): Promise<Response> {
  const { id, spec } = await getInteraction(gateway, caller, idIn(query));
  const typedIn = (name: string): string | undefined => form.get(name)?.replaceAll("\r\n", "\n") || undefined;
  const text = typedIn("value");
  const comment = typedIn("comment");
  const value = spec.mode === "confirm" && (text === "true" || text === "false") ? text === "true" : text;
  try {
    await respond(gateway, caller, id, validate(respondRequest, { value, comment }, "body"));
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 409) throw error;
    // A form that was sent twice has worked, and the list's notice says why a question was withdrawn.
    const current = await getInteraction(gateway, caller, id);
    if (answerOf(caller, current) !== value && current.status !== "cancelled") throw error;
  }
  return redirectTo(linkTo("approvals", { id }));
}

export const approvalPages: readonly ConsolePage[] = [
  { method: "GET", name: "approvals", permissions: [], handle: approvalsView },
  { method: "POST", name: "answer", permissions: [], handle: answer },
];
