import { isList, isObject, type Json, type JsonObject, valueAt } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { suggest } from "../../core/suggest.ts";
import { count, mention } from "../../core/text.ts";
import {
  type Comparable,
  comparable,
  compare,
  equalityMismatch,
  isSame,
  isUnparsedDate,
  orderMismatch,
  sortOrderFor,
} from "./compare.ts";

export interface EntryQuery {
  readonly where?: JsonObject;
  readonly sort?: string;
  readonly fields?: readonly string[];
}

export interface EntryResult {
  readonly entries: readonly JsonObject[];
  /** Warnings that the result may not be what the agent meant. */
  readonly notes: readonly string[];
}

const MAX_NOTES = 2;

interface Operator {
  test(actual: Comparable, wanted: Comparable): boolean;
  /** What the query must give instead, if the two cannot be compared. */
  mismatch?(actual: Comparable, wanted: Comparable): string | undefined;
}

interface Condition {
  matches(entry: JsonObject): boolean;
  readonly note?: string;
}

function fieldOf(entry: JsonObject, field: string): Comparable {
  return comparable(valueAt(entry, field) ?? null);
}

function equals(actual: Comparable, wanted: Comparable): boolean {
  if (isList(actual.value) && !isList(wanted.value))
    return actual.value.some((item) => isSame(comparable(item), wanted));
  return isSame(actual, wanted);
}

function contains(actual: Comparable, wanted: Comparable): boolean {
  return typeof actual.value === "string" ? actual.text.includes(wanted.text) : equals(actual, wanted);
}

function isAmong(actual: Comparable, { value }: Comparable): boolean {
  return (isList(value) ? value : [value]).some((choice) => equals(actual, comparable(choice)));
}

function range(accepts: (order: number) => boolean): Operator {
  return {
    test: (actual, wanted) => {
      if (actual.value === null || orderMismatch(actual, wanted)) return false;
      return accepts(compare(actual, wanted));
    },
    mismatch: orderMismatch,
  };
}

const OPERATORS = new Map<string, Operator>([
  ["eq", { test: equals, mismatch: equalityMismatch }],
  ["ne", { test: (actual, wanted) => !equals(actual, wanted), mismatch: equalityMismatch }],
  ["gt", range((order) => order > 0)],
  ["gte", range((order) => order >= 0)],
  ["lt", range((order) => order < 0)],
  ["lte", range((order) => order <= 0)],
  ["contains", { test: contains, mismatch: equalityMismatch }],
  ["in", { test: isAmong }],
]);

function operatorNamed(name: string): Operator {
  const operator = OPERATORS.get(name);
  if (operator) return operator;
  throw new Failure({
    code: "invalid_query",
    message: `${mention(name)} in where is not an operator.`,
    hint: `Use ${[...OPERATORS.keys()].join(", ")}. Reach into an object with a dotted field.`,
  });
}

/**
 * Throws if most of a field's values cannot be compared, since an agent would believe the empty result. If only a few
 * cannot, such as "TBA", the condition gets a note.
 */
function conditionOn(entries: readonly JsonObject[], field: string, operator: Operator, given: Json): Condition {
  const wanted = comparable(given);
  const matches = (entry: JsonObject): boolean => operator.test(fieldOf(entry, field), wanted);
  const values = entries.map((entry) => fieldOf(entry, field)).filter(({ value }) => value !== null && value !== "");
  const incomparable = values.filter((actual) => operator.mismatch?.(actual, wanted));
  const [example] = incomparable;
  if (!example) return { matches };
  const message = `${mention(field)} holds values such as ${mention(example.value)}, and cannot be compared with ${mention(given)}`;
  if (incomparable.length < values.length / 2) {
    return { matches, note: `In ${count(incomparable.length, "entry", "entries")}, ${message}. Check those yourself.` };
  }
  throw new Failure({
    code: "invalid_query",
    message: `${message}.`,
    hint: `Give ${operator.mismatch?.(example, wanted)}.`,
  });
}

function conditionsOf(where: JsonObject, entries: readonly JsonObject[]): Condition[] {
  return Object.entries(where).flatMap(([field, tests]) =>
    Object.entries(isObject(tests) ? tests : { eq: tests }).map(([name, given = null]) =>
      conditionOn(entries, field, operatorNamed(name), given),
    ),
  );
}

function sorted(entries: readonly JsonObject[], field: string, direction: 1 | -1): EntryResult {
  const rows = entries.map((entry) => ({ entry, key: fieldOf(entry, field) }));
  const keys = rows.map(({ key }) => key);
  const order = sortOrderFor(keys);
  // As in Mira and PostgreSQL, a missing value counts as the greatest.
  rows.sort(({ key: a }, { key: b }) => {
    const missingLast = Number(a.value === null) - Number(b.value === null);
    return direction * (missingLast || order(a, b));
  });
  const unparsed = keys.find(isUnparsedDate);
  return {
    entries: rows.map(({ entry }) => entry),
    notes: unparsed
      ? [`Values such as ${mention(unparsed.value)} are sorted as text, not by time. Order those yourself.`]
      : [],
  };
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

/** Filters and sorts a collection's entries. `declared` names the fields in the collection's config. */
export function queryEntries(
  entries: readonly JsonObject[],
  declared: readonly string[],
  { where = {}, sort, fields }: EntryQuery,
): EntryResult {
  const sortField = sort?.replace(/^-/, "");
  checkNames([...Object.keys(where), ...(sortField ? [sortField] : []), ...(fields ?? [])], entries, declared);
  const conditions = conditionsOf(where, entries);
  const matching = entries.filter((entry) => conditions.every(({ matches }) => matches(entry)));
  const direction = sort?.startsWith("-") ? -1 : 1;
  const found = sortField ? sorted(matching, sortField, direction) : { entries: matching, notes: [] };
  return {
    entries: fields?.length
      ? found.entries.map((entry) => Object.fromEntries(fields.map((field) => [field, valueAt(entry, field)])))
      : found.entries,
    notes: [...conditions.flatMap(({ note }) => note ?? []).slice(0, MAX_NOTES), ...found.notes],
  };
}
