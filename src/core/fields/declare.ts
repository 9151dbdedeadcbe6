import { isList, isObject, type Json, type JsonObject, withoutKeys } from "../json.ts";
import { suggest } from "../suggest.ts";
import { mention } from "../text.ts";
import { daysFromToday, readDateRange, weekdayNamed } from "./calendar.ts";
import { type Field, isListType, TYPE_NAMES, type TypeName, valueType } from "./types.ts";

export interface DeclarationFault {
  /** The keys that lead to it, such as a field's name and its option. */
  readonly path: readonly string[];
  readonly message: string;
  readonly hint: string;
}

type OptionError = Omit<DeclarationFault, "path">;
type OptionCheck = (value: Json, type: TypeName) => OptionError | undefined;

const MAX_CLOSURES = 500;

function notForType(type: TypeName, hint: string): OptionError {
  return { message: `does not apply to the type ${type}.`, hint };
}

const checkBound: OptionCheck = (value, type) => {
  const { rank, accepts, expected } = valueType(type);
  if (!rank) return notForType(type, "It bounds numbers, dates and times. Text takes max_length.");
  if (accepts(value)) return undefined;
  if (type === "date") {
    if (daysFromToday(value) !== undefined) return undefined;
    const hint = 'Write a date, "today", or a number of days from it, such as "today+90".';
    return { message: `must be ${expected}, got ${mention(value)}.`, hint };
  }
  return { message: `must be ${expected}, got ${mention(value)}.`, hint: "Write it as a value of the field." };
};

const OPTION_CHECKS: Record<string, OptionCheck> = {
  description: (value) => {
    if (typeof value === "string") return undefined;
    return { message: "must be a string.", hint: "Put it in double quotes." };
  },
  optional: (value) => {
    if (typeof value === "boolean") return undefined;
    return { message: "must be true or false.", hint: "Write it without quotes." };
  },
  enum: (value, type) => {
    const { accepts, expected } = valueType(type);
    if (type.startsWith("object")) return notForType(type, "Remove it.");
    if (isList(value) && value.length > 0 && value.every(accepts)) return undefined;
    return {
      message: `must be a list in which each choice is ${expected}.`,
      hint: "List at least one choice, in square brackets.",
    };
  },
  min: checkBound,
  max: checkBound,
  max_length: (value, type) => {
    const hasLength = isListType(type) || ["string", "email", "url"].includes(type);
    if (!hasLength) return notForType(type, "It bounds text and lists. Numbers, dates and times take max.");
    if (Number.isSafeInteger(value) && Number(value) > 0) return undefined;
    return { message: `must be a whole number above 0, got ${mention(value)}.`, hint: "Write it without quotes." };
  },
  weekdays: (value, type) => {
    if (type !== "date") return notForType(type, "It is for a date.");
    if (isList(value) && value.length > 0 && value.every(weekdayNamed)) return undefined;
    return { message: "must be a list of days of the week.", hint: 'Write their English names, as in ["Fri", "Sat"].' };
  },
  closed: (value, type) => {
    if (type !== "date") return notForType(type, "It is for a date.");
    const hint = 'Write real dates or ranges, as in ["2027-12-25", "2027-08-01/2027-08-15"].';
    if (!isList(value) || value.length > MAX_CLOSURES)
      return { message: `must be a list of up to ${MAX_CLOSURES} dates.`, hint };
    const stray = value.find((item) => !readDateRange(item));
    return stray === undefined ? undefined : { message: `has ${mention(stray)}, which is no date or range.`, hint };
  },
  step: (value, type) => {
    if (type !== "time") return notForType(type, "It is for a time.");
    if (Number.isInteger(value) && Number(value) > 0 && Number(value) <= 1440) return undefined;
    return { message: `must be from 1 to 1440 minutes, got ${mention(value)}.`, hint: "Write it without quotes." };
  },
};

function checkOption(option: string, value: Json, type: TypeName): OptionError | undefined {
  if (Object.hasOwn(OPTION_CHECKS, option)) return OPTION_CHECKS[option]?.(value, type);
  return { message: "is not an option of a field.", hint: suggest(option, Object.keys(OPTION_CHECKS)) };
}

function hasEmptyRange({ type, min, max }: Field): boolean {
  const { rank } = valueType(type);
  if (!rank || min === undefined || max === undefined) return false;
  // A fixed date has no number of days, and a relative one has no rank, so a mixed pair is never empty.
  return rank(min) > rank(max) || Number(daysFromToday(min)) > Number(daysFromToday(max));
}

function readField(name: string, declared: Json | undefined): Field | DeclarationFault[] {
  const declaration = typeof declared === "string" ? { type: declared } : declared;
  if (!isObject(declaration) || typeof declaration.type !== "string") {
    const hint = 'Write a type such as "string", or an object such as {"type": "string"}.';
    return [{ path: [name], message: "has no type.", hint }];
  }
  const typeName = declaration.type.replace(/\?$/, "");
  const type = TYPE_NAMES.find((known) => known === typeName);
  if (!type) {
    const message = `has the unknown type ${mention(declaration.type)}.`;
    return [{ path: [name], message, hint: `The types are ${TYPE_NAMES.join(", ")}.` }];
  }

  const options = withoutKeys(declaration, ["type"]);
  const faults = Object.entries(options).flatMap(([option, value = null]) => {
    const error = checkOption(option, value, type);
    return error ? [{ path: [name, option], ...error }] : [];
  });
  if (faults.length > 0) return faults;

  const hasQuestionMark = typeName !== declaration.type;
  if (hasQuestionMark && options.optional === false) {
    return [{ path: [name, "optional"], message: "contradicts the type's ?.", hint: "Keep one." }];
  }
  const field: Field = { ...options, name, type, optional: hasQuestionMark || options.optional === true };
  if (hasEmptyRange(field)) {
    return [{ path: [name, "min"], message: "is above max, so no value fits.", hint: "Swap them, or remove one." }];
  }
  return field;
}

/** Reads `{name: "type?"}` and `{name: {type, ...}}`, keeping the order in which they were written. */
export function readFields(declared: JsonObject): { fields: Field[]; faults: DeclarationFault[] } {
  const fields: Field[] = [];
  const faults: DeclarationFault[] = [];
  for (const [name, declaration] of Object.entries(declared)) {
    const field = readField(name, declaration);
    if (Array.isArray(field)) faults.push(...field);
    else fields.push(field);
  }
  return { fields, faults };
}

export function plainType({ type, optional }: Field): string {
  return optional ? `${type}?` : type;
}

export function plainTypes(fields: readonly Field[]): Record<string, string> {
  return Object.fromEntries(fields.map((field) => [field.name, plainType(field)]));
}

/** Returns the full declaration of each field that has options, or undefined if none has. */
export function fieldDetails(fields: readonly Field[]): JsonObject | undefined {
  const detailed = fields.flatMap(({ name, type, optional, timeZone: _timeZone, ...details }) =>
    Object.keys(details).length > 0 ? [[name, { type, optional, ...details }] as const] : [],
  );
  return detailed.length > 0 ? Object.fromEntries(detailed) : undefined;
}
