import { isList, isObject, type Json, type JsonObject, valueAt } from "../core/json.ts";
import { Failure } from "../core/problem.ts";
import { suggest } from "../core/suggest.ts";
import { count, mention } from "../core/text.ts";
import {
  type Comparable,
  comparable,
  compare,
  isSame,
  isUnreadMoment,
  neededToMatch,
  neededToOrder,
  sortOrderFor,
} from "./compare.ts";

export interface EntryQuery {
  readonly where?: JsonObject;
  readonly sort?: string;
  readonly fields?: readonly string[];
}

export interface FoundEntries {
  readonly entries: readonly JsonObject[];
  /** Where the answer may not be what was meant. */
  readonly notes: readonly string[];
}

const MAX_NOTES = 2;

interface Operator {
  test(held: Comparable, wanted: Comparable): boolean;
  /** What the query must give instead, if the two cannot be compared. */
  needed?(held: Comparable, wanted: Comparable): string | undefined;
}

interface Condition {
  holdsFor(entry: JsonObject): boolean;
  readonly note?: string;
}

function fieldOf(entry: JsonObject, field: string): Comparable {
  return comparable(valueAt(entry, field) ?? null);
}

function equals(held: Comparable, wanted: Comparable): boolean {
  if (isList(held.value) && !isList(wanted.value)) return held.value.some((item) => isSame(comparable(item), wanted));
  return isSame(held, wanted);
}

function contains(held: Comparable, wanted: Comparable): boolean {
  return typeof held.value === "string" ? held.text.includes(wanted.text) : equals(held, wanted);
}

function isAmong(held: Comparable, { value }: Comparable): boolean {
  return (isList(value) ? value : [value]).some((choice) => equals(held, comparable(choice)));
}

function range(accepts: (order: number) => boolean): Operator {
  return {
    test: (held, wanted) => held.value !== null && !neededToOrder(held, wanted) && accepts(compare(held, wanted)),
    needed: neededToOrder,
  };
}

const OPERATORS = new Map<string, Operator>([
  ["eq", { test: equals, needed: neededToMatch }],
  ["ne", { test: (held, wanted) => !equals(held, wanted), needed: neededToMatch }],
  ["gt", range((order) => order > 0)],
  ["gte", range((order) => order >= 0)],
  ["lt", range((order) => order < 0)],
  ["lte", range((order) => order <= 0)],
  ["contains", { test: contains, needed: neededToMatch }],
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

/** Refuses a comparison whose empty answer an agent would believe. A few odd values, such as "TBA", only get a note. */
function conditionOn(entries: readonly JsonObject[], field: string, operator: Operator, given: Json): Condition {
  const wanted = comparable(given);
  const holdsFor = (entry: JsonObject): boolean => operator.test(fieldOf(entry, field), wanted);
  const values = entries.map((entry) => fieldOf(entry, field)).filter(({ value }) => value !== null && value !== "");
  const odd = values.filter((held) => operator.needed?.(held, wanted));
  const [example] = odd;
  if (!example) return { holdsFor };
  const message = `${mention(field)} holds values such as ${mention(example.value)}, and cannot be compared with ${mention(given)}`;
  if (odd.length < values.length / 2) {
    return { holdsFor, note: `In ${count(odd.length, "entry", "entries")}, ${message}. Check those yourself.` };
  }
  throw new Failure({
    code: "invalid_query",
    message: `${message}.`,
    hint: `Give ${operator.needed?.(example, wanted)}.`,
  });
}

function conditionsOf(where: JsonObject, entries: readonly JsonObject[]): Condition[] {
  return Object.entries(where).flatMap(([field, tests]) =>
    Object.entries(isObject(tests) ? tests : { eq: tests }).map(([name, given = null]) =>
      conditionOn(entries, field, operatorNamed(name), given),
    ),
  );
}

function sorted(entries: readonly JsonObject[], field: string, direction: 1 | -1): FoundEntries {
  const rows = entries.map((entry) => ({ entry, key: fieldOf(entry, field) }));
  const keys = rows.map(({ key }) => key);
  const order = sortOrderFor(keys);
  // As in Mira and PostgreSQL, a missing value counts as the greatest.
  rows.sort(
    ({ key: a }, { key: b }) => direction * (Number(a.value === null) - Number(b.value === null) || order(a, b)),
  );
  const unread = keys.find(isUnreadMoment);
  return {
    entries: rows.map(({ entry }) => entry),
    notes: unread
      ? [`Values such as ${mention(unread.value)} are sorted as text, not by time. Order those yourself.`]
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

export function queryEntries(
  entries: readonly JsonObject[],
  declared: readonly string[],
  { where = {}, sort, fields }: EntryQuery,
): FoundEntries {
  const sortField = sort?.replace(/^-/, "");
  checkNames([...Object.keys(where), ...(sortField ? [sortField] : []), ...(fields ?? [])], entries, declared);
  const conditions = conditionsOf(where, entries);
  const matching = entries.filter((entry) => conditions.every(({ holdsFor }) => holdsFor(entry)));
  const found = sortField ? sorted(matching, sortField, sortField === sort ? 1 : -1) : { entries: matching, notes: [] };
  return {
    entries: fields?.length
      ? found.entries.map((entry) => Object.fromEntries(fields.map((field) => [field, valueAt(entry, field)])))
      : found.entries,
    notes: [...conditions.flatMap(({ note }) => note ?? []).slice(0, MAX_NOTES), ...found.notes],
  };
}
