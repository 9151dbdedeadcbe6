import { html } from "hono/html";
import { resolveRequest } from "../../../sdk/wire/jobs.ts";
import { principalNames } from "../../access/principals.ts";
import { ADMIN, USE } from "../../access/rights.ts";
import { isOwnJob, resolveJob } from "../../jobs/control.ts";
import { findJobOrAuditRecord } from "../../jobs/history.ts";
import { type JobRow, presentJob } from "../../jobs/job.ts";
import { referenceForJob } from "../../kinds/inbox/requests.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { exactJson, facts, heading, time } from "./components.ts";
import { callerName, jobBadge } from "./outcomes.ts";
import { type ConsolePage, idIn, linkTo, type PageRequest, redirectTo, type View, valuesOf } from "./page.ts";

function resolveForm({ caller, formToken }: PageRequest, job: JobRow): Html {
  if (!isOwnJob(caller, job) && !caller.rights.has(ADMIN))
    return html`<p class="notice">Whoever made this call, or an admin, can resolve it.</p>`;
  return html`<form class="card stack" method="post">${formToken}
    <h2>Resolve this call</h2>
    <fieldset class="field"><legend>What did you find at the receiver?</legend>
      <label class="choice"><input type="radio" name="outcome" value="sent" required> It happened</label>
      <label class="choice"><input type="radio" name="outcome" value="not_sent"> It did not happen, so it is safe to repeat</label>
    </fieldset>
    <div class="field"><label for="note">How you know <span class="soft">optional</span></label><input id="note" name="note" maxlength="1000"></div>
    <p><button class="primary">Resolve</button></p>
  </form>`;
}

async function jobView(request: PageRequest, { database }: Gateway): Promise<View> {
  const job = await findJobOrAuditRecord(database, request.caller, idIn(request.query));
  const { id, input, output, error, outcome, created_at, finished_at, delivery_id } = presentJob(job);
  const people = [job.caller_id, job.driver_id, job.decided_by, job.resolved_by].filter((person) => person !== null);
  const names = await principalNames(database, job.org_id, people);
  const reference = await referenceForJob(database, job.id);
  const body = html`${heading(job.action_name, jobBadge(job), !outcome && html`<a class="button" href="${linkTo("call", { id })}">Refresh</a>`)}
    ${error && html`<p class="notice ${outcome === "unknown" ? "warn" : "bad"}">${error}</p>`}
    <section class="card stack">${facts([
      ["Input", exactJson(input)],
      ["Output", output && exactJson(output)],
      [
        "In the inbox",
        reference &&
          (request.caller.rights.has(USE)
            ? html`<a href="${linkTo("request", { id: reference })}">${reference}</a>`
            : reference),
      ],
      ["Called by", callerName(job.origin, job.caller_id, names)],
      ["Assistant", job.client_name ?? undefined],
      ["On behalf of", names.get(job.driver_id ?? "")],
      ["Decided by", names.get(job.decided_by ?? "")],
      ["Resolved by", names.get(job.resolved_by ?? "")],
      ["Note", job.resolution_note ?? undefined],
      ["Made", time(created_at)],
      ["Finished", finished_at && time(finished_at)],
      ["Attempts", job.attempt > 1 && String(job.attempt)],
      ["Job", html`<code>${id}</code>`],
      ["Request", job.request_id ? html`<code>${job.request_id}</code>` : undefined],
      ["Trace", job.traceparent ? html`<code>${job.traceparent}</code>` : undefined],
      ["Delivery", delivery_id && html`<code>${delivery_id}</code>`],
    ])}</section>
    ${outcome === "unknown" && resolveForm(request, job)}`;
  return { title: `Call of ${job.action_name}`, body };
}

async function resolve({ caller, query, form }: PageRequest, { database }: Gateway): Promise<Response> {
  const id = idIn(query);
  const finding = valuesOf(resolveRequest, form);
  try {
    await resolveJob(database, caller, id, finding);
  } catch (error) {
    // A form that was sent twice has worked.
    const job = await findJobOrAuditRecord(database, caller, id);
    if (job.resolved_by !== caller.id || job.outcome !== finding.outcome) throw error;
  }
  return redirectTo(linkTo("call", { id }));
}

export const jobPages: readonly ConsolePage[] = [
  { method: "GET", name: "call", permissions: [], handle: jobView },
  { method: "POST", name: "call", permissions: [], handle: resolve },
];
