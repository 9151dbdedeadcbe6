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
  return (typeof value === "string" ? value : JSON.stringify(value)).toLowerCase();
}

/** Two numbers compare as numbers, and anything else as lowercased text. */
function compare(a: Json, b: Json): number {
  return typeof a === "number" && typeof b === "number" ? a - b : compareText(asText(a), asText(b));
}

function equals(value: Json, wanted: Json): boolean {
  if (isList(value) && !isList(wanted)) return value.some((item) => compare(item, wanted) === 0);
  return compare(value, wanted) === 0;
}

function ordered(test: (order: number) => boolean): (value: Json, wanted: Json, field: string) => boolean {
  return (value, wanted, field) => {
    // As text, 9 would come after "15".
    if (typeof value === "number" && typeof wanted !== "number") {
      const message = `${mention(field)} holds numbers, and cannot be compared with ${mention(wanted)}.`;
      throw new Failure({ code: "invalid_query", message, hint: "Give a number, without quotes." });
    }
    return value !== null && test(compare(value, wanted));
  };
}

const OPERATORS = new Map<string, (value: Json, wanted: Json, field: string) => boolean>([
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

function conditions(where: JsonObject): ((entry: JsonObject) => boolean)[] {
  return Object.entries(where).flatMap(([field, condition]) =>
    Object.entries(isObject(condition) ? condition : { eq: condition }).map(([name, wanted = null]) => {
      const operator = OPERATORS.get(name);
      if (operator) return (entry: JsonObject) => operator(valueAt(entry, field) ?? null, wanted, field);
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
  const tests = conditions(where);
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
