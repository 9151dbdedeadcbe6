import {
  addDays,
  asOfToday,
  type DateRange,
  localNow,
  secondsOfDay,
  timeOfDay,
} from "../../../core/fields/calendar.ts";
import { checkDeclared } from "../../../core/fields/check.ts";
import { type Capacity, choicesOf, FREE, slotFields } from "../../../core/fields/rules.ts";
import type { Field } from "../../../core/fields/types.ts";
import { childOf, type Json, type JsonObject } from "../../../core/json.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { fieldsOf, rulesOf } from "../../catalog/input.ts";
import type { Queries } from "../../store/database.ts";
import { sql } from "../../store/sql.ts";

/** The condition on a request that holds its seats. */
export const HOLDS_SEATS = sql`status in ('new', 'confirmed', 'done')`;

/** How far a search goes from the date at which it begins. */
export const SEARCH_DAYS = 366;
const NEAREST_SLOTS = 3;

/** An action's capacity, with the fields that make a slot. */
export interface Schedule {
  readonly actionId: string;
  readonly capacity: Capacity;
  readonly timeZone: string;
  readonly fields: readonly Field[];
  readonly dateField: Field | undefined;
}

export function scheduleOf(action: ActionRow): Schedule | undefined {
  const { capacity, time_zone: timeZone = "UTC" } = rulesOf(action);
  if (!capacity) return undefined;
  const fields = slotFields(fieldsOf(action) ?? [], capacity).map(asOfToday);
  return { actionId: action.id, capacity, timeZone, fields, dateField: fields.find(({ type }) => type === "date") };
}

function inOneSpelling({ type, name }: Field, values: JsonObject): Json {
  const value = childOf(values, name) ?? null;
  const seconds = type === "time" ? secondsOfDay(String(value)) : Number.NaN;
  return seconds < 86_400 && seconds >= 0 ? timeOfDay(seconds) : value;
}

/** The text that stands for a slot in the database. */
export function slotKey(fields: readonly Field[], values: JsonObject): string {
  return JSON.stringify(fields.map((field) => inOneSpelling(field, values)));
}

/** A slot's date. All slots of a schedule with no date count as one day, with an empty name. */
export function slotDate({ dateField }: Schedule, values: JsonObject): string {
  return dateField ? String(childOf(values, dateField.name)).slice(0, 10) : "";
}

function fits(field: Field, value: Json): boolean {
  return checkDeclared([field], { [field.name]: value }).length === 0;
}

/** Each combination of the values that the fields other than the date take. */
function slotsOfADay({ fields, dateField }: Schedule): JsonObject[] {
  let slots: JsonObject[] = [{}];
  for (const field of fields.filter((other) => other !== dateField)) {
    const choices = (choicesOf(field) ?? []).filter((choice) => fits(field, choice));
    slots = slots.flatMap((slot) => choices.map((choice) => ({ ...slot, [field.name]: choice })));
  }
  return slots;
}

async function seatsTaken(queries: Queries, { actionId }: Schedule, range: DateRange): Promise<Map<string, number>> {
  const rows = await queries.query<{ slot: string; taken: number }>(sql`
    select slot, cast(sum(seats) as bigint) as taken from inbox_requests
    where action_id = ${actionId} and slot_date between ${range.first} and ${range.last} and ${HOLDS_SEATS} group by slot`);
  return new Map(rows.map(({ slot, taken }) => [slot, taken]));
}

interface Search {
  /** The dates to look at, best first. A schedule with no date ignores them. */
  readonly dates: readonly string[];
  /** The slots to look at on each date, best first. */
  readonly slots: readonly JsonObject[];
  readonly seats: number;
  readonly limit: number;
}

/** Finds slots that have room and have not begun, and gives each with its free seats. */
async function search(
  queries: Queries,
  schedule: Schedule,
  { dates, slots, seats, limit }: Search,
): Promise<JsonObject[]> {
  const { dateField, fields, capacity } = schedule;
  const now = localNow(schedule.timeZone);
  const timeField = fields.find(({ type }) => type === "time");
  const open = dateField ? dates.filter((date) => date >= now.date && fits(dateField, date)) : [""];
  if (open.length === 0 || seats > capacity.max) return [];
  const sorted = [...open].sort();
  const taken = await seatsTaken(queries, schedule, { first: sorted[0] ?? "", last: sorted.at(-1) ?? "" });
  const found: JsonObject[] = [];
  for (const date of open) {
    for (const rest of slots) {
      if (timeField && date === now.date && String(rest[timeField.name]) < now.time) continue;
      const slot = { ...(dateField && { [dateField.name]: date }), ...rest };
      const free = capacity.max - (taken.get(slotKey(fields, slot)) ?? 0);
      if (free >= seats) found.push({ ...slot, [FREE]: free });
      if (found.length === limit) return found;
    }
  }
  return found;
}

/** The free slots in a range of dates that have the `wanted` time and choices, earliest first. */
export function freeSlots(
  queries: Queries,
  schedule: Schedule,
  { first, last }: DateRange,
  wanted: JsonObject,
  limit: number,
): Promise<JsonObject[]> {
  const given = schedule.fields.filter((field) => field !== schedule.dateField && Object.hasOwn(wanted, field.name));
  const slots = slotsOfADay(schedule).filter((slot) => slotKey(given, slot) === slotKey(given, wanted));
  const dates = Array.from({ length: SEARCH_DAYS }, (_, days) => addDays(first, days)).filter((date) => date <= last);
  return search(queries, schedule, { dates, slots, seats: 1, limit });
}

/** How far a slot is from the wanted one, on one day. Another choice, such as a doctor, is further than any time. */
function distance({ fields, dateField }: Schedule, slot: JsonObject, wanted: JsonObject): number {
  let total = 0;
  for (const { name, type } of fields.filter((field) => field !== dateField && Object.hasOwn(wanted, field.name))) {
    if (type === "time") total += Math.abs(secondsOfDay(String(slot[name])) - secondsOfDay(String(wanted[name]))) || 0;
    else if (slot[name] !== wanted[name]) total += 86_400;
  }
  return total;
}

/** The slots with room for `seats` that are nearest to the wanted one: on its day, and then on the days around it. */
export function nearestFreeSlots(
  queries: Queries,
  schedule: Schedule,
  wanted: JsonObject,
  seats: number,
): Promise<JsonObject[]> {
  const date = slotDate(schedule, wanted);
  const offsets = Array.from({ length: SEARCH_DAYS }, (_, days) => (days === 0 ? [0] : [days, -days])).flat();
  const dates = Number.isNaN(Date.parse(date)) ? [] : offsets.map((days) => addDays(date, days));
  const slots = slotsOfADay(schedule).sort((a, b) => distance(schedule, a, wanted) - distance(schedule, b, wanted));
  return search(queries, schedule, { dates, slots, seats, limit: NEAREST_SLOTS });
}
