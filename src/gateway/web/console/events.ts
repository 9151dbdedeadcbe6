import { html } from "hono/html";
import * as z from "zod";
import { pageQuery } from "../../../sdk/wire/common.ts";
import type { AuditEvent } from "../../../sdk/wire/interactions.ts";
import { listAuditEvents } from "../../access/audit-events.ts";
import { principalNames } from "../../access/principals.ts";
import { ADMIN } from "../../access/rights.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { emptyCard, exactJson, heading, pager, time } from "./components.ts";
import { type ConsolePage, PAGE_SIZE, type PageRequest, type View, valuesOf } from "./page.ts";

const position = z.object({ cursor: pageQuery.cursor });

function eventRow(event: AuditEvent, names: ReadonlyMap<string, string>): Html {
  const { type, actor_principal_id: actorId, subject_id, details, created_at } = event;
  return html`<li><div class="line"><h2>${type}</h2> ${typeof details.name === "string" && details.name}
      <span class="end"><span>${names.get(actorId) ?? actorId}</span> ${time(created_at)}</span></div>
    <details><summary>Details</summary>${exactJson({ subject_id, ...details })}</details></li>`;
}

async function eventsView({ caller, query }: PageRequest, { database }: Gateway): Promise<View> {
  const page = await listAuditEvents(database, caller, { ...valuesOf(position, query), limit: PAGE_SIZE });
  const actorIds = page.items.map((event) => event.actor_principal_id);
  const names = await principalNames(database, caller.orgId, actorIds);
  const rows = page.items.map((event) => eventRow(event, names));
  const body = html`${heading("Audit events", "Every administrative change, and who made it.")}
    ${rows.length > 0 ? html`<ul class="card rows">${rows}</ul>` : emptyCard("No events", "Nothing has been changed yet.")}
    ${pager("events", query, page)}`;
  return { title: "Audit events", body };
}

export const eventsPage: ConsolePage = { method: "GET", name: "events", permissions: [ADMIN], handle: eventsView };
