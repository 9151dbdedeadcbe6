import { isObject, type Json, type JsonObject } from "../json.ts";

export interface Field {
  readonly name: string;
  readonly type: TypeName;
  readonly optional: boolean;
  readonly description?: string;
  readonly enum?: readonly Json[];
  readonly min?: number | string;
  readonly max?: number | string;
  /** Characters of a text, or items of a list. */
  readonly max_length?: number;
  /** The days of the week that a date may fall on. */
  readonly weekdays?: readonly string[];
  /** Dates, and ranges of dates, that are refused. */
  readonly closed?: readonly string[];
  /** The minutes between the times that are taken. */
  readonly step?: number;
  /** The zone whose date is "today". It comes from the action, and is not an option of the field. */
  readonly timeZone?: string;
}

interface ValueType {
  /** Describes a valid value, to follow the words "must be". */
  readonly expected: string;
  readonly schema: JsonObject;
  accepts(value: Json): boolean;
  /** Maps a value to a number for comparison. Only types that have this take `min` and `max`. */
  rank?(value: Json): number;
}

const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?$/;
const DATE_TIME = /^(.{10})[T ](\d\d:\d\d(?::\d\d)?)(\.\d+)?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?$/;
const EMAIL = /^[^\s\p{Cc}@<>()[\],;:"\\]+@[\p{L}\p{M}\p{N}-]+(?:\.[\p{L}\p{M}\p{N}-]+)+$/u;

function isDate(text: string): boolean {
  // Date rolls 30 February over into March, so the round trip is the calendar check.
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

/** Returns the time in milliseconds, or NaN if the value is no date and time. With no offset, it counts as UTC. */
function instantOf(value: Json): number {
  const [, date = "", time = "", fraction = "", zone = "Z"] = DATE_TIME.exec(String(value)) ?? [];
  if (!isDate(date) || !TIME.test(time)) return Number.NaN;
  return Date.parse(`${date}T${time}${zone}`) + Number(fraction) * 1000;
}

function textWhere(test: (text: string) => boolean): (value: Json) => boolean {
  return (value) => typeof value === "string" && test(value);
}

const VALUE_TYPES = {
  string: { expected: "a string", schema: { type: "string" }, accepts: textWhere(() => true) },
  number: { expected: "a number", schema: { type: "number" }, accepts: Number.isFinite, rank: Number },
  integer: { expected: "a whole number", schema: { type: "integer" }, accepts: Number.isSafeInteger, rank: Number },
  boolean: {
    expected: "true or false",
    schema: { type: "boolean" },
    accepts: (value: Json): boolean => typeof value === "boolean",
  },
  date: {
    expected: "a real date, written YYYY-MM-DD",
    schema: { type: "string", format: "date" },
    accepts: textWhere(isDate),
    rank: (value: Json): number => Date.parse(String(value)),
  },
  time: {
    expected: "a 24-hour time, written HH:MM or HH:MM:SS",
    // JSON Schema's own "time" format refuses 19:30.
    schema: { type: "string", pattern: "^[0-2][0-9]:[0-5][0-9](:[0-5][0-9])?$" },
    accepts: textWhere((text) => TIME.test(text)),
    rank: (value: Json): number => instantOf(`1970-01-01T${value}`),
  },
  datetime: {
    expected: "a real date and time, written like 2027-03-01T19:30",
    schema: { type: "string", format: "date-time" },
    accepts: textWhere((text) => !Number.isNaN(instantOf(text))),
    rank: instantOf,
  },
  url: {
    expected: "a URL that begins with /, http:// or https://",
    schema: { type: "string", format: "uri" },
    accepts: textWhere((text) => /^(?:\/|https?:\/\/[^\s/])/.test(text)),
  },
  email: {
    expected: "an email address",
    schema: { type: "string", format: "email" },
    accepts: textWhere((text) => text.length <= 254 && EMAIL.test(text)),
  },
  object: { expected: "an object", schema: { type: "object" }, accepts: isObject },
} satisfies Record<string, ValueType>;

type ValueTypeName = keyof typeof VALUE_TYPES;
export type TypeName = ValueTypeName | "string[]" | "number[]" | "object[]";

export const TYPE_NAMES = [...Object.keys(VALUE_TYPES), "string[]", "number[]", "object[]"] as readonly TypeName[];

export function isListType(type: TypeName): boolean {
  return type.endsWith("[]");
}

/** The type of a field's value or, for a list, of each item. */
export function valueType(type: TypeName): ValueType {
  return VALUE_TYPES[type.replace("[]", "") as ValueTypeName];
}
