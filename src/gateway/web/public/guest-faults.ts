import { asOfToday, timesOf, WEEKDAYS, weekdayNamed } from "../../../core/fields/calendar.ts";
import { checkDeclared, type FieldFault } from "../../../core/fields/check.ts";
import { type Field, isListType, type TypeName } from "../../../core/fields/types.ts";
import type { StringKey } from "../../../core/guest-pages.ts";
import { childOf, isList, type Json, type JsonObject } from "../../../core/json.ts";
import type { ApiError } from "../../base/errors.ts";
import { SLOT_FULL } from "../../kinds/inbox/capacity.ts";
import type { GuestWords } from "../../kinds/inbox/guest-words.ts";

// An ApiError is worded for a programmer. This says the same to a guest.

const WRONG_TYPE: Partial<Record<TypeName, StringKey>> = {
  number: "not_number",
  "number[]": "not_number",
  integer: "not_integer",
  date: "not_date",
  time: "not_time",
  datetime: "not_datetime",
  email: "not_email",
  url: "not_url",
};
/** A Sunday, from which the names of the other days are counted. */
const FIRST_SUNDAY = Date.UTC(2023, 0, 1);

function dayName(words: GuestWords, name: string): string {
  const day = new Date(FIRST_SUNDAY);
  day.setUTCDate(1 + WEEKDAYS.indexOf(weekdayNamed(name) ?? "Sunday"));
  return day.toLocaleDateString(words.lang, { weekday: "long", timeZone: "UTC" });
}

function sayFault(words: GuestWords, field: Field, { kind, rule }: FieldFault, value: Json | undefined): string {
  if (kind === "missing") return words.say("required");
  const { type, min, max, weekdays = [], step = 1, max_length: maxLength = 0 } = asOfToday(field);
  switch (rule) {
    case "enum":
      return words.say(value === false ? "must_agree" : "not_a_choice");
    case "min":
      return words.say(typeof min === "number" ? "too_low" : "too_early", { min: words.value(field, min) });
    case "max":
      return words.say(typeof max === "number" ? "too_high" : "too_late", { max: words.value(field, max) });
    case "weekdays":
      return words.say("wrong_weekday", { days: words.anyOf(weekdays.map((name) => dayName(words, name))) });
    case "closed":
      return words.say("closed_day");
    case "step": {
      const times = timesOf(field, step);
      const nearest = [times.findLast((time) => time < String(value)), times.find((time) => time > String(value))];
      return words.say("off_step", { step, examples: words.anyOf(nearest.filter((time) => time !== undefined)) });
    }
    case "max_length":
      return words.say(isListType(type) ? "too_many" : "too_long", {
        max: maxLength,
        length: [...String(value)].length,
      });
    default:
      return words.say(WRONG_TYPE[type] ?? "invalid");
  }
}

/** The paths that an error blames, such as `input.date`. */
function blamedPaths({ details }: ApiError): string[] {
  const faults = isList(details?.faults) ? details.faults : [details];
  return faults.map((fault) => String(childOf(fault, "field")));
}

function isWithin(path: string, { name }: Field): boolean {
  return `${path}.`.startsWith(`input.${name}.`);
}

/** A sentence for each field that the error blames, by the field's name. */
export function fieldFaults(
  words: GuestWords,
  error: ApiError,
  fields: readonly Field[],
  input: JsonObject | undefined,
): Map<string, string> {
  const paths = blamedPaths(error);
  const sentenceFor = (field: Field): string => {
    if (error.details?.cause === "has_separator") return words.say("has_separator");
    // A JSON Schema can have rules that no field has, and then there is no fault to name.
    const [fault] = input ? checkDeclared([field], input) : [];
    return fault ? sayFault(words, field, fault, childOf(input, field.name)) : words.say("invalid");
  };
  const blamed = fields.filter((field) => paths.some((path) => isWithin(path, field)));
  return new Map(blamed.map((field) => [field.name, sentenceFor(field)]));
}

/** What is wrong with the request as a whole. It is undefined if the fields' own faults say it all. */
export function generalFault(error: ApiError, fields: readonly Field[]): StringKey | undefined {
  const { status, code, details } = error;
  if (status >= 500) return "try_again";
  if (status === 404) return "form_closed";
  if (status === 413) return "too_large";
  if (status === 429) return code === "rate_limit_exceeded" ? "too_soon" : "not_today";
  if (code === SLOT_FULL) return "slot_full";
  if (details?.cause === "wrong_encoding" || details?.cause === "no_files") return details.cause;
  const stray = blamedPaths(error).find((path) => !fields.some((field) => isWithin(path, field)));
  if (stray === undefined) return undefined;
  return stray.startsWith("input.") ? "form_changed" : "check_form";
}
