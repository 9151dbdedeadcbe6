import { html } from "hono/html";
import { jobQuery } from "../../../sdk/wire/jobs.ts";
import type { JobRow } from "../../jobs/job.ts";
import { listOwnJobs } from "../../jobs/lists.ts";
import { isoTime } from "../../store/rows.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { emptyCard, heading, pager, time } from "./components.ts";
import { jobBadge } from "./outcomes.ts";
import { type ConsolePage, linkTo, PAGE_SIZE, type PageRequest, type View, valuesOf } from "./page.ts";

function callTable(jobs: readonly JobRow[]): Html {
  const rows = jobs.map(
    (job) => html`<tr>
      <td><a href="${linkTo("call", { id: job.id })}">${job.action_name}</a></td>
      <td>${jobBadge(job)}</td>
      <td class="soft">${time(isoTime(job.created_at))}</td></tr>`,
  );
  return html`<div class="card"><table><thead><tr><th>Action</th><th>Status</th><th>Made</th></tr></thead><tbody>${rows}</tbody></table></div>`;
}

async function myCallsView({ caller, query }: PageRequest, { database }: Gateway): Promise<View> {
  const { cursor } = valuesOf(jobQuery.pick({ cursor: true }), query);
  const page = await listOwnJobs(database, caller, { cursor, limit: PAGE_SIZE });
  const body = html`${heading("My calls", "The calls that you made, or that an agent made for you, newest first.")}
    ${page.items.length > 0 ? callTable(page.items) : emptyCard("No calls yet", "A call shows here as soon as it is made, even while it waits for approval.")}
    ${pager("my-calls", query, page)}`;
  return { title: "My calls", body };
}

export const myCallsPage: ConsolePage = { method: "GET", name: "my-calls", permissions: [], handle: myCallsView };
