import type { Json } from "../json.ts";
import { type Field, valueType } from "./types.ts";

// Dates are YYYY-MM-DD text throughout, which sorts in the calendar's order.

const DAY_MS = 86_400_000;
const RELATIVE_DATE = /^today([+-]\d{1,4})?$/;

/** In the order of `Date.getUTCDay`. */
export const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"] as const;
type Weekday = (typeof WEEKDAYS)[number];

export interface DateRange {
  readonly first: string;
  readonly last: string;
}

/** Only names are taken. Whether an offset such as +01:00 is a zone differs between runtimes. */
export function isTimeZone(name: Json): name is string {
  if (typeof name !== "string" || !/^[A-Za-z]/.test(name)) return false;
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

/** What a calendar and a clock show now in a time zone. */
export function localNow(timeZone = "UTC"): { date: string; time: string } {
  // Swedish writes both as ISO 8601 does.
  const text = new Date().toLocaleString("sv-SE", { timeZone });
  return { date: text.slice(0, 10), time: text.slice(11, 16) };
}

export function addDays(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);
}

/** How many days from today a bound such as `today+90` is. It is undefined for any other bound. */
export function daysFromToday(bound: Json | undefined): number | undefined {
  const match = typeof bound === "string" && RELATIVE_DATE.exec(bound);
  return match ? Number(match[1] ?? 0) : undefined;
}

/** The field with each bound such as `today+90` replaced by the date that it means now. */
export function asOfToday(field: Field): Field {
  const [toMin, toMax] = [daysFromToday(field.min), daysFromToday(field.max)];
  if (toMin === undefined && toMax === undefined) return field;
  const today = localNow(field.timeZone).date;
  return {
    ...field,
    min: toMin === undefined ? field.min : addDays(today, toMin),
    max: toMax === undefined ? field.max : addDays(today, toMax),
  };
}

/** Reads a day's English name, or its first three letters, in any case. */
export function weekdayNamed(name: Json): Weekday | undefined {
  const wanted = typeof name === "string" && name.toLowerCase();
  return WEEKDAYS.find((day) => day.toLowerCase() === wanted || day.slice(0, 3).toLowerCase() === wanted);
}

export function isOnWeekdays(date: string, weekdays: readonly string[]): boolean {
  const day = WEEKDAYS[new Date(date).getUTCDay()];
  return weekdays.some((name) => weekdayNamed(name) === day);
}

/** Reads one date, or a first and a last with a slash between them. */
export function readDateRange(text: Json): DateRange | undefined {
  if (typeof text !== "string") return undefined;
  const [first = "", last = first, ...rest] = text.split("/");
  const isRange = rest.length === 0 && [first, last].every(valueType("date").accepts) && first <= last;
  return isRange ? { first, last } : undefined;
}

/** The item of a field's `closed` that holds this date. */
export function closureOn(date: string, closed: readonly string[]): string | undefined {
  return closed.find((range) => range.slice(0, 10) <= date && date <= range.slice(-10));
}

export function secondsOfDay(time: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = time.split(":").map(Number);
  return hours * 3600 + minutes * 60 + seconds;
}

/** Writes a time in its one shortest spelling, so that 19:30:00 is 19:30. */
export function timeOfDay(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(11, seconds % 60 === 0 ? 16 : 19);
}

/** Every time that a field with a step takes. Steps count from `min`, or from midnight. */
export function timesOf({ min = "00:00", max = "23:59:59" }: Field, step: number): string[] {
  const first = secondsOfDay(String(min));
  const length = Math.floor((secondsOfDay(String(max)) - first) / (step * 60)) + 1;
  return Array.from({ length }, (_, index) => timeOfDay(first + index * step * 60));
}

export function isOnStep(time: string, { min = "00:00" }: Field, step: number): boolean {
  return (secondsOfDay(time) - secondsOfDay(String(min))) % (step * 60) === 0;
}

/** Whether a field has a rule that a fixed `min` and `max` cannot state. */
export function hasCalendarRule({ min, max, weekdays, closed, step }: Field): boolean {
  return [daysFromToday(min), daysFromToday(max), weekdays, closed, step].some((rule) => rule !== undefined);
}

/** A bound, unless it moves with today's date. */
export function fixedBound(bound: Field["min"]): Field["min"] {
  return daysFromToday(bound) === undefined ? bound : undefined;
}
