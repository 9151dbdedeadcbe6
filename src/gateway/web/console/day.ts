import { html } from "hono/html";
import * as z from "zod";
import { addDays } from "../../../core/fields/calendar.ts";
import { count } from "../../../core/text.ts";
import type { InboxRequest } from "../../../sdk/wire/inbox.ts";
import { READ_INBOX } from "../../access/rights.ts";
import { type ActionDay, readDay, type Sitting, todayFor } from "../../kinds/inbox/day.ts";
import type { Gateway } from "../http/gateway.ts";
import type { Html } from "../pages/document.ts";
import { badge, emptyCard, heading } from "./components.ts";
import { changeNotice, markHandlerFor } from "./marking.ts";
import { type ConsolePage, linkTo, type PageRequest, type View, valuesOf } from "./page.ts";
import { requestRow } from "./request-rows.ts";

const dayQuery = z.object({ date: z.iso.date("must be a date such as 2027-03-05").optional() });

function totals({ schedule, sittings }: ActionDay): string {
  const requests = sittings.flatMap((sitting) => sitting.requests);
  const seats = sittings.reduce((sum, sitting) => sum + sitting.seats, 0);
  const unanswered = requests.filter(({ status }) => status === "new").length;
  const parts = [
    count(requests.length, "request"),
    schedule?.capacity.sum && count(seats, "seat"),
    unanswered > 0 && `${unanswered} not yet answered`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function sittingHeading({ schedule }: ActionDay, { name, requests, seats }: Sitting): Html {
  const max = schedule?.dateField && schedule.capacity.max;
  const taken = max && badge(`${seats} of ${max} taken`, seats >= max ? "warn" : "");
  return html`<div class="line sitting"><h3>${name || "All day"}</h3>
    <span class="soft">${count(requests.length, "request")}</span> ${taken}</div>`;
}

function actionSection(request: PageRequest, date: string, day: ActionDay): Html {
  const rows = (requests: readonly InboxRequest[]): Html =>
    html`<ul class="card rows">${requests.map((found) => requestRow(request, found, linkTo("day", { date })))}</ul>`;
  return html`<section class="stack group">
    <div class="line"><h2>${day.title}</h2><p class="soft">${totals(day)}</p></div>
    ${day.sittings.map((sitting) => html`${sittingHeading(day, sitting)}${rows(sitting.requests)}`)}
    ${day.released.length > 0 && html`<details><summary>${day.released.length} declined or cancelled</summary>${rows(day.released)}</details>`}
  </section>`;
}

async function dayView(request: PageRequest, { database }: Gateway): Promise<View> {
  const today = await todayFor(database, request.caller);
  const { date = today } = valuesOf(dayQuery, request.query);
  const days = await readDay(database, request.caller, date);
  const title = new Date(date).toLocaleDateString("en-GB", { dateStyle: "full", timeZone: "UTC" });
  const dayLink = (words: string, to: string): Html =>
    html`<a class="button quiet" href="${linkTo("day", { date: to })}">${words}</a>`;
  const body = html`
    ${heading(title, "The requests for this day, by time.")}
    ${await changeNotice(request, database)}
    <form class="filters" action="day">
      <label>Date<input type="date" name="date" value="${date}" required></label><button>Show</button>
      <nav class="buttons" aria-label="Days">
        ${dayLink("Day before", addDays(date, -1))}${dayLink("Today", today)}${dayLink("Day after", addDays(date, 1))}
      </nav>
    </form>
    ${days.length > 0 ? days.map((day) => actionSection(request, date, day)) : emptyCard("Nothing for this day", "A request is here if one of its fields holds this date.")}`;
  return { title, body };
}

export const dayPages: readonly ConsolePage[] = [
  { method: "GET", name: "day", permissions: [READ_INBOX], handle: dayView },
  markHandlerFor("day"),
];
