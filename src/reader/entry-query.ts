import { compareText, isList, isObject, type Json, type JsonObject, valueAt } from "../core/json.ts";
import { Failure } from "../core/problem.ts";
import { suggest } from "../core/suggest.ts";
import { mention } from "../core/text.ts";

export interface EntryQuery {
  readonly where?: JsonObject;
  readonly sort?: string;
  readonly fields?: readonly string[];
}

function asText(value: Json): string {
  return (typeof value === "string" ? value : JSON.stringify(value))
    .toLowerCase()
    .replace(/(?<=^\d{4}-\d\d-\d\d) (?=\d\d:)/, "t");
}

/** Refuses a comparison whose empty answer an agent would believe, such as 9 with "15", or a date with "March 1". */
function checkComparable(value: Json, wanted: Json, field: string, operator: string): void {
  const isRange = /^[gl]te?$/.test(operator);
  const text = asText(wanted);
  const needed =
    (typeof value === "number" &&
      typeof wanted === "string" &&
      (isRange || String(Number(text)) !== text) &&
      "a number, without quotes") ||
    (isRange &&
      typeof wanted === "number" &&
      typeof value === "string" &&
      asNumber(value) === undefined &&
      !/^\d{4}-\d\d-|^\d\d:\d\d/.test(value) &&
      "text, or read the entries and compare them yourself") ||
    (typeof value === "boolean" && !/^(?:true|false|null)$/.test(text) && operator !== "in" && "true or false") ||
    (isRange &&
      /^\d{4}-\d\d-\d\d/.test(asText(value)) &&
      !/^\d{4}(?:-\d\d){0,2}(?:t|$)/.test(text) &&
      "a date written YYYY-MM-DD") ||
    (isRange && /^\d\d:\d\d/.test(asText(value)) && !/^\d\d:\d\d/.test(text) && "a time written HH:MM");
  if (!needed) return;
  const message = `${mention(field)} holds values such as ${mention(value)}, and cannot be compared with ${mention(wanted)}.`;
  throw new Failure({ code: "invalid_query", message, hint: `Give ${needed}.` });
}

/** JSON-LD and spreadsheets often give a number as text, such as "9.50". With a leading zero it is a code. */
function asNumber(value: Json): number | undefined {
  const isNumeric =
    typeof value === "number" || (typeof value === "string" && /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/.test(value));
  return isNumeric ? Number(value) : undefined;
}

/** Numbers compare as numbers, and anything else as lowercased text. */
function compare(a: Json, b: Json): number {
  const [first, second] = [asNumber(a), asNumber(b)];
  return first !== undefined && second !== undefined ? first - second : compareText(asText(a), asText(b));
}

/** Two texts are equal only as written, so that version "1.1" is not "1.10". */
function isSame(a: Json, b: Json): boolean {
  return typeof a === "string" && typeof b === "string" ? asText(a) === asText(b) : compare(a, b) === 0;
}

function equals(value: Json, wanted: Json): boolean {
  if (isList(value) && !isList(wanted)) return value.some((item) => isSame(item, wanted));
  return isSame(value, wanted);
}

function ordered(test: (order: number) => boolean): (value: Json, wanted: Json) => boolean {
  return (value, wanted) => value !== null && test(compare(value, wanted));
}

const OPERATORS = new Map<string, (value: Json, wanted: Json) => boolean>([
  ["eq", equals],
  ["ne", (value, wanted) => !equals(value, wanted)],
  ["gt", ordered((order) => order > 0)],
  ["gte", ordered((order) => order >= 0)],
  ["lt", ordered((order) => order < 0)],
  ["lte", ordered((order) => order <= 0)],
  [
    "contains",
    (value, wanted) => (typeof value === "string" ? asText(value).includes(asText(wanted)) : equals(value, wanted)),
  ],
  ["in", (value, wanted) => (isList(wanted) ? wanted : [wanted]).some((choice) => equals(value, choice))],
]);

function conditions(where: JsonObject, entries: readonly JsonObject[]): ((entry: JsonObject) => boolean)[] {
  return Object.entries(where).flatMap(([field, condition]) =>
    Object.entries(isObject(condition) ? condition : { eq: condition }).map(([name, wanted = null]) => {
      const operator = OPERATORS.get(name);
      if (operator) {
        const sample = entries.map((entry) => valueAt(entry, field) ?? null).find((value) => value !== null);
        checkComparable(sample ?? null, wanted, field, name);
        return (entry: JsonObject) => operator(valueAt(entry, field) ?? null, wanted);
      }
      const message = `${mention(name)} in where is not an operator.`;
      throw new Failure({
        code: "invalid_query",
        message,
        hint: `Use ${[...OPERATORS.keys()].join(", ")}. Reach into an object with a dotted field.`,
      });
    }),
  );
}

/** A misspelt field would match nothing, which an agent would take for an answer. */
function checkNames(names: readonly string[], entries: readonly JsonObject[], declared: readonly string[]): void {
  const unknown = names.find(
    (name) =>
      !declared.includes(name.split(".")[0] ?? "") && entries.every((entry) => valueAt(entry, name) === undefined),
  );
  if (unknown === undefined || entries.length === 0) return;
  const known = [...new Set([...declared, ...entries.flatMap(Object.keys)])];
  throw new Failure({
    code: "invalid_query",
    message: `No entry has the field ${mention(unknown)}.`,
    hint: suggest(unknown, known),
  });
}

export function queryEntries(
  entries: readonly JsonObject[],
  declared: readonly string[],
  { where = {}, sort, fields }: EntryQuery,
): JsonObject[] {
  const sortField = sort?.replace(/^-/, "");
  checkNames([...Object.keys(where), ...(sortField ? [sortField] : []), ...(fields ?? [])], entries, declared);
  const tests = conditions(where, entries);
  const found = entries.filter((entry) => tests.every((test) => test(entry)));
  if (sortField) {
    const direction = sortField === sort ? 1 : -1;
    // As in Mira and PostgreSQL, a missing value counts as the greatest.
    found.sort((first, second) => {
      const [a, b] = [valueAt(first, sortField) ?? null, valueAt(second, sortField) ?? null];
      return direction * (a === null || b === null ? Number(a === null) - Number(b === null) : compare(a, b));
    });
  }
  return fields?.length
    ? found.map((entry) => Object.fromEntries(fields.map((field) => [field, valueAt(entry, field)])))
    : found;
}
