import { compareText, type Json } from "../core/json.ts";
import { compareMoments, instantOf, type Moment, readMoment } from "./dates.ts";

/** A value in each of the ways that it can be compared. */
export interface Comparable {
  readonly value: Json;
  /** Lowercased. */
  readonly text: string;
  readonly number: number | undefined;
  readonly moment: Moment | undefined;
}

/** JSON-LD and spreadsheets often give a number as text, such as "9.50". With a leading zero it is a code. */
const NUMBER = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;

export function comparable(value: Json): Comparable {
  const text = (typeof value === "string" ? value : JSON.stringify(value)).toLowerCase();
  return {
    value,
    // A date and its time may be joined by a space or a T.
    text: text.replace(/(?<=^\d{4}-\d\d-\d\d) (?=\d\d:)/, "t"),
    number: typeof value === "number" || NUMBER.test(text) ? Number(text) : undefined,
    moment: readMoment(text),
  };
}

/** 2027 can be read as a year, but alone it is a number. */
function kindOf({ number, moment }: Comparable): "number" | Moment["kind"] | "text" {
  return number === undefined ? (moment?.kind ?? "text") : "number";
}

function compareAsMoments({ moment }: Comparable, wanted: Comparable): number | undefined {
  return moment && moment.kind === wanted.moment?.kind ? compareMoments(moment, wanted.moment) : undefined;
}

/** Negative if an entry's value comes before the one in a query, and positive if it comes after. */
export function compare(held: Comparable, wanted: Comparable): number {
  if (held.number !== undefined && wanted.number !== undefined) return held.number - wanted.number;
  return compareAsMoments(held, wanted) ?? compareText(held.text, wanted.text);
}

export function isSame(held: Comparable, wanted: Comparable): boolean {
  // Two numbers in quotes are equal only as written, so that version "1.1" is not "1.10".
  const areTexts = typeof held.value === "string" && typeof wanted.value === "string";
  return areTexts && held.number !== undefined ? held.text === wanted.text : compare(held, wanted) === 0;
}

/** What a query must give in place of `wanted`, if it cannot be tested for equality with this value. */
export function neededToMatch(held: Comparable, wanted: Comparable): string | undefined {
  const isOddNumber = typeof wanted.value === "string" && String(Number(wanted.text)) !== wanted.text;
  if (typeof held.value === "number" && isOddNumber) return "a number, without quotes";
  if (typeof held.value === "boolean" && !["true", "false", "null"].includes(wanted.text)) return "true or false";
  return undefined;
}

/** The same for a test of order, such as 9 with "15", or a date with "March 1". */
export function neededToOrder(held: Comparable, wanted: Comparable): string | undefined {
  if (typeof held.value === "number" && typeof wanted.value === "string") return "a number, without quotes";
  if (compareAsMoments(held, wanted) !== undefined) return undefined;
  if (kindOf(held) === "date") return "a date written YYYY-MM-DD";
  if (kindOf(held) === "time") return "a time written HH:MM";
  const wantsMoment = kindOf(wanted) === "date" || kindOf(wanted) === "time";
  const wantsNumber = typeof wanted.value === "number" && typeof held.value === "string" && held.number === undefined;
  if (wantsMoment || wantsNumber) return "text, or read the entries and compare them yourself";
  return neededToMatch(held, wanted);
}

const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
const OTHER_FORMS = [
  /^\d\d?[-/.]\d\d?[-/.]\d{4}/,
  /^\d\d?[:h]\d\d/,
  new RegExp(`^${MONTH}\\.? \\d`),
  new RegExp(`^\\d\\d?(?:st|nd|rd|th)? ${MONTH}`),
];

/** Text that seems to be a date or a time, in a form that is not read: 5/3/2027, 9h30, March 5 or 5 March. */
export function isUnreadMoment(held: Comparable): boolean {
  return kindOf(held) === "text" && OTHER_FORMS.some((form) => form.test(held.text));
}

/** One order for a field's values: numbers, then dates and times, then text. */
export function sortOrderFor(values: readonly Comparable[]): (a: Comparable, b: Comparable) => number {
  // Among dates, 2027 is a year.
  const hasDates = values.some((held) => kindOf(held) === "date");
  const placeOf = ({ number, moment }: Comparable): { group: number; rank: number } => {
    if (moment && (hasDates || number === undefined)) return { group: 1, rank: instantOf(moment) };
    return number === undefined ? { group: 2, rank: 0 } : { group: 0, rank: number };
  };
  return (a, b) => {
    const first = placeOf(a);
    const second = placeOf(b);
    if (first.group !== second.group) return first.group - second.group;
    return first.group === 2 ? compareText(a.text, b.text) : first.rank - second.rank;
  };
}
