import { html } from "hono/html";
import * as z from "zod";
import { count } from "../../../core/text.ts";
import { type Invocation, invocationQuery } from "../../../sdk/wire/jobs.ts";
import { principalNames } from "../../access/principals.ts";
import { ADMIN, USE } from "../../access/rights.ts";
import { DAY_MS } from "../../base/settings.ts";
import { countInvocations } from "../../jobs/counts.ts";
import { listInvocations } from "../../jobs/lists.ts";
import { isoTime } from "../../store/rows.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { chart } from "./chart.ts";
import { emptyCard, filterSelect, heading, pager, time } from "./components.ts";
import { callerName, OUTCOME_WORDS, outcomeBadge } from "./outcomes.ts";
import { type ConsolePage, linkTo, PAGE_SIZE, type PageRequest, type View, valuesOf } from "./page.ts";

const PERIODS = {
  day: { label: "Last 24 hours", stepMs: DAY_MS / 24, steps: 24 },
  week: { label: "Last 7 days", stepMs: DAY_MS, steps: 7 },
  month: { label: "Last 30 days", stepMs: DAY_MS, steps: 30 },
  quarter: { label: "Last 90 days", stepMs: DAY_MS, steps: 90 },
};
const UNKNOWNS_SHOWN = 5;

const filters = invocationQuery
  .pick({ action_name: true, outcome: true, cursor: true })
  .extend({ period: z.enum(["day", "week", "month", "quarter"]).default("month") });

function callTable(calls: readonly Invocation[], names: ReadonlyMap<string, string>): Html {
  const rows = calls.map(
    (call) => html`<tr>
      <td><a href="${linkTo("call", { id: call.job_id })}">${call.action_name}</a></td>
      <td>${outcomeBadge(call.outcome, call.status === "failed")}</td>
      <td class="soft">${callerName(call.source, call.actor_principal_id, names)}</td>
      <td class="soft">${time(call.finished_at)}</td></tr>`,
  );
  return html`<div class="card"><table><thead><tr><th>Action</th><th>Outcome</th><th>Called by</th><th>Finished</th></tr></thead><tbody>${rows}</tbody></table></div>`;
}

/** Lists the unknown outcomes. The filters do not apply to them, since they wait for a person however old they are. */
function unknownsNotice(calls: readonly Invocation[], hasMore: boolean): Html {
  const links = calls.map(
    (call) =>
      html`<li><a href="${linkTo("call", { id: call.job_id })}">Resolve ${call.action_name}</a>, from ${time(call.finished_at)}</li>`,
  );
  return html`<section class="notice warn">
    <h2>${hasMore ? "Over " : ""}${count(calls.length, "call has", "calls have")} an unknown outcome</h2>
    <p>No answer came. Check with the receiver, then record what you found.</p><ul>${links}</ul></section>`;
}

async function invocationsView({ caller, query }: PageRequest, { database, catalog }: Gateway): Promise<View> {
  const { period, cursor, ...chosen } = valuesOf(filters, query);
  const { stepMs, steps } = PERIODS[period];
  const firstStep = Math.floor(Date.now() / stepMs) - steps + 1;
  const filter = { ...chosen, finished_after: isoTime(firstStep * stepMs) };
  const [page, counts, unknown, actions] = await Promise.all([
    listInvocations(database, caller, { ...filter, cursor, limit: PAGE_SIZE }),
    countInvocations(database, caller, chosen, { stepMs, firstStep }),
    listInvocations(database, caller, { outcome: "unknown", limit: UNKNOWNS_SHOWN }),
    catalog.list(caller),
  ]);
  const names = await principalNames(
    database,
    caller.orgId,
    page.items.map((call) => call.actor_principal_id),
  );
  const eventsLink = caller.rights.has(ADMIN) && html`<a class="button" href="events">Audit events</a>`;
  const body = html`${heading("Invocations", "Every finished call, and how it ended.", eventsLink)}
    ${unknown.items.length > 0 && unknownsNotice(unknown.items, unknown.has_more)}
    <form class="filters" action="invocations">
      ${filterSelect("Action", "action_name", [["", "All"], ...actions.map(({ name }) => [name, name] as const)], chosen.action_name)}
      ${filterSelect("Outcome", "outcome", [["", "All"], ...Object.entries(OUTCOME_WORDS)], chosen.outcome)}
      ${filterSelect(
        "Period",
        "period",
        Object.entries(PERIODS).map(([value, { label }]) => [value, label]),
        period,
      )}
      <button>Filter</button>
    </form>
    ${page.items.length > 0 ? [chart(counts, { stepMs, firstStep, steps }), callTable(page.items, names)] : emptyCard("No calls to show", html`Widen the filters, or try an action from the <a href="catalog">catalog</a>.`)}
    ${pager("invocations", query, page)}`;
  return { title: "Invocations", body };
}

export const invocationsPage: ConsolePage = {
  method: "GET",
  name: "invocations",
  permissions: [USE],
  handle: invocationsView,
};
