import { localNow } from "../../../core/fields/calendar.ts";
import { childOf, compareText, type JsonObject } from "../../../core/json.ts";
import type { InboxRequest } from "../../../sdk/wire/inbox.ts";
import type { Caller } from "../../access/callers.ts";
import { plainText } from "../../base/plain-text.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { type Database, one, type Queries } from "../../store/database.ts";
import { list, sql } from "../../store/sql.ts";
import { HOLDS_SEATS, type Schedule, scheduleOf } from "./free-slots.ts";
import type { RequestRow } from "./request-row.ts";
import { present, visibleTo } from "./requests.ts";

interface DayRow extends RequestRow {
  readonly action_id: string;
  readonly seats: number | null;
  readonly holds_seats: number;
}

/** The requests of one action that share a time, and any other choice that its capacity counts by. */
export interface Sitting {
  /** Such as `19:30, Terrace`. It is empty if the requests name no time. */
  readonly name: string;
  readonly requests: InboxRequest[];
  seats: number;
}

/** One action's requests for a day. */
export interface ActionDay {
  readonly title: string;
  readonly schedule: Schedule | undefined;
  /** These hold seats, and are in the order of the day. */
  readonly sittings: readonly Sitting[];
  /** These were declined or cancelled. */
  readonly released: readonly InboxRequest[];
}

/** The capacity says which field is the day. With no capacity, any field that holds the date does. */
function isFor(date: string, input: JsonObject, schedule: Schedule | undefined): boolean {
  const values = schedule?.dateField ? [childOf(input, schedule.dateField.name)] : Object.values(input);
  return values.some((value) => typeof value === "string" && value.split("T")[0] === date);
}

function timeIn(values: readonly unknown[]): string | undefined {
  const times = values.map((value) => /^(?:[\d-]{10}T)?(\d\d:\d\d)(?::[\d.]+)?(?:Z|[+-][\d:]+)?$/.exec(String(value)));
  return times.find(Boolean)?.[1];
}

function sittingName(input: JsonObject, schedule: Schedule | undefined): string {
  if (!schedule?.dateField) return timeIn(Object.values(input)) ?? "";
  const fields = schedule.fields.filter((field) => field !== schedule.dateField);
  const time = timeIn(fields.filter(({ type }) => type === "time").map(({ name }) => childOf(input, name)));
  const choices = fields.filter(({ type }) => type !== "time").map(({ name }) => plainText(childOf(input, name)));
  return [time, ...choices].filter(Boolean).join(", ");
}

function actionDay(date: string, rows: readonly DayRow[], schedule: Schedule | undefined): ActionDay {
  const sittings = new Map<string, Sitting>();
  const released: InboxRequest[] = [];
  const found = rows.map((row) => ({ row, request: present(row) }));
  const timeOf = ({ request }: (typeof found)[number]): string => timeIn(Object.values(request.input)) ?? "";
  for (const { row, request } of found.sort((a, b) => compareText(timeOf(a), timeOf(b)))) {
    if (!isFor(date, request.input, schedule)) continue;
    if (!row.holds_seats) {
      released.push(request);
      continue;
    }
    const name = sittingName(request.input, schedule);
    const sitting = sittings.get(name) ?? { name, requests: [], seats: 0 };
    sittings.set(name, sitting);
    sitting.requests.push(request);
    sitting.seats += row.seats ?? 1;
  }
  const inOrder = [...sittings.values()].sort((a, b) => compareText(a.name, b.name));
  return { title: rows.at(-1)?.title ?? "", schedule, sittings: inOrder, released };
}

/** What each action has for a date, without spam. */
export async function readDay({ lists: queries }: Database, caller: Caller, date: string): Promise<ActionDay[]> {
  // A cross join makes SQLite start from the first table.
  const rows = await queries.query<DayRow>(sql`
    select inbox_requests.*, case when ${HOLDS_SEATS} then 1 else 0 end as holds_seats
    from request_dates cross join inbox_requests
    where id = request_id and date = ${date} and ${visibleTo(caller)} and status <> 'spam' order by request_id`);
  const actionIds = [...new Set(rows.map(({ action_id }) => action_id))];
  const actions = await queries.query<ActionRow>(sql`select * from actions where id in ${list(actionIds)}`);
  const days = actionIds.map((id) => {
    const action = actions.find((known) => known.id === id);
    const own = rows.filter(({ action_id }) => action_id === id);
    return actionDay(date, own, action && scheduleOf(action));
  });
  return days
    .filter(({ sittings, released }) => sittings.length + released.length > 0)
    .sort((a, b) => compareText(a.title, b.title));
}

/** Today's date in the time zone of the organization's first action that names one, or in UTC. */
export async function todayFor(queries: Queries, { orgId }: Caller): Promise<string> {
  const action = await one<{ time_zone: string }>(
    queries,
    sql`select time_zone from actions where org_id = ${orgId} and time_zone is not null order by id limit 1`,
  );
  return localNow(action?.time_zone).date;
}
