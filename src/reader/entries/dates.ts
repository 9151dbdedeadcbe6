/** A date or a time of day, as an entry or a query wrote it. Times are in milliseconds. */
export interface DateOrTime {
  readonly kind: "date" | "time";
  /** The date and time as written, ignoring any UTC offset. */
  readonly local: number;
  /** How far `local` is ahead of UTC, if the text says. */
  readonly offset?: number;
  /** For a year, a month or a day: where the next one begins. */
  readonly localEnd?: number;
}

const MINUTE = 60_000;

const TIME = /^(\d{1,2})(?::([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?(?:\s?([ap])\.?m\.?)?$/i;
const PERIOD = /^([1-9]\d{3})(?:-(0[1-9]|1[0-2]))?$/;
const DAY = /^([1-9]\d{3})[-/](\d\d?)[-/](\d\d?)(?:[t ]\s?(.{1,40}))?$/i;
const OFFSET = /\s?(?:z|utc|gmt|([+-])(\d\d):?(\d\d)?)$/i;

/** Reads 9:30, 19:30:15 and 7 pm. */
function timeOfDay(text: string): number | undefined {
  const [, hours, minutes, seconds = "0", half] = TIME.exec(text) ?? [];
  if (minutes === undefined && half === undefined) return undefined;
  let hour = Number(hours);
  if (half) hour = (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0);
  return (hour * 60 + Number(minutes ?? 0)) * MINUTE + Number(seconds) * 1000;
}

function offsetIn(text: string): number | undefined {
  const match = OFFSET.exec(text);
  if (!match) return undefined;
  const [, sign, hours = "0", minutes = "0"] = match;
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
}

/** Reads 2027 and 2027-03. */
function readPeriod(text: string): DateOrTime | undefined {
  const [, year, month] = PERIOD.exec(text) ?? [];
  if (year === undefined) return undefined;
  const local = Date.UTC(Number(year), Number(month ?? 1) - 1);
  return { kind: "date", local, localEnd: Date.UTC(Number(year), Number(month ?? 12)) };
}

/** Reads 2027-03-05, with or without a time and an offset. */
function readDay(text: string): DateOrTime | undefined {
  const [, year, month, day, clock] = DAY.exec(text) ?? [];
  const midnight = Date.UTC(Number(year), Number(month) - 1, Number(day));
  // Date rolls 30 February over into March.
  if (new Date(midnight).getUTCMonth() !== Number(month) - 1) return undefined;
  if (clock === undefined) return { kind: "date", local: midnight, localEnd: midnight + 24 * 60 * MINUTE };
  const time = timeOfDay(clock.replace(OFFSET, ""));
  return time === undefined ? undefined : { kind: "date", local: midnight + time, offset: offsetIn(clock) };
}

export function parseDateOrTime(text: string): DateOrTime | undefined {
  const trimmed = text.trim();
  const time = timeOfDay(trimmed);
  return time === undefined ? (readPeriod(trimmed) ?? readDay(trimmed)) : { kind: "time", local: time };
}

/** Returns the time since the epoch. A value with no offset counts as UTC. */
export function instantOf({ local, offset = 0 }: DateOrTime): number {
  return local - offset;
}

/**
 * Negative if the value comes before what was asked for, and zero if it falls within it. A query with no offset means
 * the entry's own calendar and clock, so an evening in New York belongs to its day, though in UTC it is the next.
 */
export function compareDatesOrTimes(value: DateOrTime, wanted: DateOrTime): number {
  if (wanted.offset !== undefined) return instantOf(value) - instantOf(wanted);
  const isWithin = wanted.localEnd !== undefined && value.local >= wanted.local && value.local < wanted.localEnd;
  return isWithin ? 0 : value.local - wanted.local;
}
