import { addDays, type DateRange, localNow, readDateRange } from "../../../core/fields/calendar.ts";
import { checkDeclared } from "../../../core/fields/check.ts";
import { fromText } from "../../../core/fields/from-text.ts";
import { valueType } from "../../../core/fields/types.ts";
import type { JsonObject } from "../../../core/json.ts";
import { suggest } from "../../../core/suggest.ts";
import { mention, shorten } from "../../../core/text.ts";
import type { Availability } from "../../../sdk/wire/availability.ts";
import { ApiError, badField } from "../../base/errors.ts";
import type { Queries } from "../../store/database.ts";
import { freeSlots, nearestFreeSlots, type Schedule, SEARCH_DAYS } from "./free-slots.ts";

const MAX_SLOTS = 200;

function datesAsked({ dateField, timeZone }: Schedule, query: URLSearchParams): DateRange {
  const text = dateField && query.get(dateField.name);
  const today = localNow(timeZone).date;
  if (!dateField || !text) return { first: today, last: addDays(today, SEARCH_DAYS - 1) };
  const range = readDateRange(text);
  if (range && Date.parse(range.last) - Date.parse(range.first) < SEARCH_DAYS * 86_400_000) return range;
  throw badField(
    dateField.name,
    `must be a date, or a range of up to ${SEARCH_DAYS} days such as 2027-03-01/2027-03-07, got ${mention(text)}.`,
  );
}

/** The time and the choices that a query asks for. Each is checked as it would be in a request. */
function valuesAsked({ fields, dateField }: Schedule, query: URLSearchParams): JsonObject {
  const names = fields.map(({ name }) => name);
  for (const name of query.keys()) {
    if (!names.includes(name)) throw badField(shorten(name, 200), `is not a field of a slot. ${suggest(name, names)}`);
    if (query.getAll(name).length > 1) throw badField(name, "is given twice.");
  }
  const given = fields.filter((field) => field !== dateField && query.get(field.name));
  const values = Object.fromEntries(
    given.map(({ name, type }) => [name, fromText(query.get(name) ?? "", valueType(type).schema)]),
  );
  const [fault] = checkDeclared(given, values);
  if (fault) throw new ApiError(400, "bad_request", fault.message, { field: fault.field });
  return values;
}

/** Answers a question about free slots. The answer holds only the declaration's own values, and numbers of seats. */
export async function readAvailability(
  queries: Queries,
  schedule: Schedule,
  query: URLSearchParams,
): Promise<Availability> {
  const wanted = valuesAsked(schedule, query);
  const dates = datesAsked(schedule, query);
  const slots = await freeSlots(queries, schedule, dates, wanted, MAX_SLOTS + 1);
  const around = { ...wanted, ...(schedule.dateField && { [schedule.dateField.name]: dates.first }) };
  return {
    time_zone: schedule.timeZone,
    slots: slots.slice(0, MAX_SLOTS),
    has_more: slots.length > MAX_SLOTS,
    nearest: slots.length === 0 ? await nearestFreeSlots(queries, schedule, around, 1) : undefined,
  };
}
