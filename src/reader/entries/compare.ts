import { compareText, type Json } from "../../core/json.ts";
import { compareDatesOrTimes, type DateOrTime, instantOf, parseDateOrTime } from "./dates.ts";

/** A value in each of the ways that it can be compared. */
export interface Comparable {
  readonly value: Json;
  /** Lowercased. */
  readonly text: string;
  readonly number: number | undefined;
  readonly dateOrTime: DateOrTime | undefined;
}

/** JSON-LD and spreadsheets often give a number as text, such as "9.50". With a leading zero it is a code. */
const NUMBER = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;

/** Prepares a value from an entry or a query for comparison. */
export function comparable(value: Json): Comparable {
  const text = (typeof value === "string" ? value : JSON.stringify(value)).toLowerCase();
  return {
    value,
    // A date and its time may be joined by a space or a T.
    text: text.replace(/(?<=^\d{4}-\d\d-\d\d) (?=\d\d:)/, "t"),
    number: typeof value === "number" || NUMBER.test(text) ? Number(text) : undefined,
    dateOrTime: parseDateOrTime(text),
  };
}

/** A value such as 2027 parses as both a number and a year. It counts as a number. */
function kindOf({ number, dateOrTime }: Comparable): "number" | DateOrTime["kind"] | "text" {
  return number === undefined ? (dateOrTime?.kind ?? "text") : "number";
}

function compareAsDates({ dateOrTime }: Comparable, wanted: Comparable): number | undefined {
  return dateOrTime && dateOrTime.kind === wanted.dateOrTime?.kind
    ? compareDatesOrTimes(dateOrTime, wanted.dateOrTime)
    : undefined;
}

/** Negative if an entry's value comes before the one in a query, and positive if it comes after. */
export function compare(actual: Comparable, wanted: Comparable): number {
  if (actual.number !== undefined && wanted.number !== undefined) return actual.number - wanted.number;
  return compareAsDates(actual, wanted) ?? compareText(actual.text, wanted.text);
}

export function isSame(actual: Comparable, wanted: Comparable): boolean {
  // Two numbers in quotes are equal only as written, so that version "1.1" is not "1.10".
  const areTexts = typeof actual.value === "string" && typeof wanted.value === "string";
  return areTexts && actual.number !== undefined ? actual.text === wanted.text : compare(actual, wanted) === 0;
}

/** If the two cannot be tested for equality, says what the query should give in place of `wanted`. */
export function equalityMismatch(actual: Comparable, wanted: Comparable): string | undefined {
  const isNonNumericText = typeof wanted.value === "string" && String(Number(wanted.text)) !== wanted.text;
  if (typeof actual.value === "number" && isNonNumericText) return "a number, without quotes";
  if (typeof actual.value === "boolean" && !["true", "false", "null"].includes(wanted.text)) return "true or false";
  return undefined;
}

/** If the two cannot be put in order, such as 9 and "15", says what the query should give in place of `wanted`. */
export function orderMismatch(actual: Comparable, wanted: Comparable): string | undefined {
  if (typeof actual.value === "number" && typeof wanted.value === "string") return "a number, without quotes";
  if (compareAsDates(actual, wanted) !== undefined) return undefined;
  if (kindOf(actual) === "date") return "a date written YYYY-MM-DD";
  if (kindOf(actual) === "time") return "a time written HH:MM";
  const wantsDateOrTime = kindOf(wanted) === "date" || kindOf(wanted) === "time";
  const wantsNumber =
    typeof wanted.value === "number" && typeof actual.value === "string" && actual.number === undefined;
  if (wantsDateOrTime || wantsNumber) return "text, or read the entries and compare them yourself";
  return equalityMismatch(actual, wanted);
}

const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
const OTHER_FORMS = [
  /^\d\d?[-/.]\d\d?[-/.]\d{4}/,
  /^\d\d?[:h]\d\d/,
  new RegExp(`^${MONTH}\\.? \\d`),
  new RegExp(`^\\d\\d?(?:st|nd|rd|th)? ${MONTH}`),
];

/** Whether text looks like a date or a time in a form that is not parsed, such as 5/3/2027, 9h30 or March 5. */
export function isUnparsedDate(actual: Comparable): boolean {
  return kindOf(actual) === "text" && OTHER_FORMS.some((form) => form.test(actual.text));
}

/** Returns the comparator for a field's values. Numbers come first, then dates and times, then text. */
export function sortOrderFor(values: readonly Comparable[]): (a: Comparable, b: Comparable) => number {
  // Among dates, 2027 is a year.
  const hasDates = values.some((actual) => kindOf(actual) === "date");
  const sortKeyOf = ({ number, dateOrTime }: Comparable): { group: number; rank: number } => {
    if (dateOrTime && (hasDates || number === undefined)) return { group: 1, rank: instantOf(dateOrTime) };
    return number === undefined ? { group: 2, rank: 0 } : { group: 0, rank: number };
  };
  return (a, b) => {
    const first = sortKeyOf(a);
    const second = sortKeyOf(b);
    if (first.group !== second.group) return first.group - second.group;
    return first.group === 2 ? compareText(a.text, b.text) : first.rank - second.rank;
  };
}
