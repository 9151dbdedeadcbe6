import { childOf, isList, type Json, type JsonObject } from "../json.ts";
import { suggest } from "../suggest.ts";
import { count, mention, shorten } from "../text.ts";
import { asOfToday, closureOn, isOnStep, isOnWeekdays, timesOf, weekdayNamed } from "./calendar.ts";
import { type Field, isListType, valueType } from "./types.ts";

type Rule = "type" | "enum" | "min" | "max" | "max_length" | "weekdays" | "closed" | "step";

/** A broken rule, and what it asks for, worded to follow "must be". */
type Breach = [rule: Rule, expected: string];

export interface FieldFault {
  readonly field: string;
  readonly kind: "missing" | "invalid" | "undeclared";
  /** The option that an invalid value breaks. */
  readonly rule?: Rule;
  /** A sentence that names the field. */
  readonly message: string;
}

function brokenCalendarRule(field: Field, value: string): Breach | undefined {
  const { weekdays, closed = [], step } = field;
  if (weekdays && !isOnWeekdays(value, weekdays))
    return ["weekdays", `on one of ${weekdays.map(weekdayNamed).join(", ")}`];
  const closure = closureOn(value, closed);
  if (closure) return ["closed", `a day that is not closed (closed: ${closure.replace("/", " to ")})`];
  if (!step || isOnStep(value, field, step)) return undefined;
  const times = timesOf(field, step);
  const nearest = [times.findLast((time) => time < value), times.find((time) => time > value)].filter(Boolean);
  return ["step", `in steps of ${count(step, "minute")}, such as ${nearest.join(" or ")}`];
}

/** Returns the first rule that a single value breaks. */
function brokenRule(field: Field, value: Json): Breach | undefined {
  const { accepts, expected, rank } = valueType(field.type);
  if (!accepts(value)) return ["type", expected];
  if (field.enum && !field.enum.includes(value))
    return ["enum", shorten(`one of ${field.enum.map(mention).join(", ")}`, 600)];
  if (!rank) return undefined;
  const numeric = typeof value === "number";
  if (field.min !== undefined && rank(value) < rank(field.min)) {
    return ["min", numeric ? `at least ${field.min}` : `${field.min} or later`];
  }
  if (field.max !== undefined && rank(value) > rank(field.max)) {
    return ["max", numeric ? `at most ${field.max}` : `${field.max} or earlier`];
  }
  return brokenCalendarRule(field, String(value));
}

function faultOf(field: Field, value: Json): FieldFault | undefined {
  const invalid = (rule: Rule, complaint: string): FieldFault => {
    return { field: field.name, kind: "invalid", rule, message: field.name + complaint };
  };
  const isListField = isListType(field.type);
  if (isListField && !isList(value)) return invalid("type", ` must be a list (${field.type}), got ${mention(value)}.`);
  const items = isListField && isList(value) ? value : [value];
  for (const [index, item] of items.entries()) {
    const [rule, expected] = brokenRule(field, item) ?? [];
    if (rule) return invalid(rule, `${isListField ? `[${index}]` : ""} must be ${expected}, got ${mention(item)}.`);
  }
  if (field.max_length === undefined) return undefined;
  const length = typeof value === "string" ? [...value].length : items.length;
  if (length <= field.max_length) return undefined;
  const limit = count(field.max_length, isListField ? "item" : "character");
  return invalid("max_length", ` must have at most ${limit}, got ${length}.`);
}

/** Checks the declared fields. Nothing is coerced, and null counts as absent. */
export function checkDeclared(fields: readonly Field[], values: JsonObject): FieldFault[] {
  return fields.flatMap((field): FieldFault[] => {
    const value = childOf(values, field.name) ?? null;
    if (value === null) {
      const expected = isListType(field.type) ? `a list (${field.type})` : valueType(field.type).expected;
      const message = `${field.name} is required, and must be ${expected}.`;
      return field.optional ? [] : [{ field: field.name, kind: "missing", message }];
    }
    const fault = faultOf(asOfToday(field), value);
    return fault ? [fault] : [];
  });
}

/** Checks the declared fields, and refuses every other key that is not `tolerated`. */
export function checkFields(
  fields: readonly Field[],
  values: JsonObject,
  tolerated: readonly string[] = [],
): FieldFault[] {
  const names = fields.map(({ name }) => name);
  const undeclared = Object.keys(values)
    .filter((key) => !names.includes(key) && !tolerated.includes(key))
    .slice(0, 20)
    .map((key): FieldFault => {
      return {
        field: key,
        kind: "undeclared",
        message: `${mention(key)} is not a known field. ${suggest(key, names)}`,
      };
    });
  return [...checkDeclared(fields, values), ...undeclared];
}

export function withoutNulls(values: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null && value !== undefined));
}
