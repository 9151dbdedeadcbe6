import { isList, isObject, type Json, type JsonObject } from "../json.ts";
import { suggest } from "../suggest.ts";
import { mention } from "../text.ts";
import { isTimeZone, timesOf } from "./calendar.ts";
import type { DeclarationFault } from "./declare.ts";
import type { Field } from "./types.ts";

/** How many seats each slot has. A slot is one value for each field in `per`, such as a date and a time. */
export type Capacity = {
  readonly per: readonly string[];
  /** The field that says how many seats a request takes. Without it, each takes one. */
  readonly sum?: string;
  readonly max: number;
};

/** The rules that belong to a whole action, and not to one field. */
export interface Rules {
  readonly time_zone?: string;
  readonly capacity?: Capacity;
}

export type DeclaredRules = { readonly [Key in keyof Rules]?: Json };

/** The key beside a slot's fields that says how many of its seats are left. */
export const FREE = "free";

const CAPACITY_KEYS = ["per", "sum", "max"];
const MAX_SEATS = 1_000_000;
const MAX_SLOTS_A_DAY = 2000;

/** Every value that a slot's field can have, unless it is a date or has no fixed list. */
export function choicesOf(field: Field): readonly Json[] | undefined {
  if (field.enum) return field.enum;
  if (field.step) return timesOf(field, field.step);
  return field.type === "boolean" ? [true, false] : undefined;
}

export function slotFields(fields: readonly Field[], { per }: Capacity): Field[] {
  return per.flatMap((name) => fields.find((field) => field.name === name) ?? []);
}

type Complaint = [message: string, hint: string];

function namingFault(name: Json, fields: readonly Field[]): Complaint | undefined {
  const names = fields.map((field) => field.name);
  const field = fields.find((known) => known.name === name);
  if (!field) return [`names ${mention(name)}, which is not a field.`, suggest(String(name), names)];
  if (field.optional) return [`names ${field.name}, which a request may leave out.`, "Make that field required."];
  return undefined;
}

/** A field that takes any text or any minute would let a request make up a slot of its own. */
function slotFieldFault(field: Field): Complaint | undefined {
  const { name, type } = field;
  if (name === FREE) return [`names ${FREE}, which is the word for a slot's free seats.`, "Rename the field."];
  if (type === "datetime" || type.endsWith("[]"))
    return [`names ${name}, of the type ${type}.`, "Use a date field, a time field or a field with one choice."];
  if (type === "date" || choicesOf(field)) return undefined;
  if (type === "time")
    return [`names ${name}, so 19:01 would be a slot of its own.`, 'Give that field a step, such as "step": 30.'];
  return [`names ${name}, so each spelling would be a slot of its own.`, "Give that field an enum."];
}

function perFault(per: Json | undefined, fields: readonly Field[]): Complaint | undefined {
  if (!isList(per) || new Set(per).size < per.length)
    return ["must be a list of different fields.", 'Write ["date", "time"], or [] for one slot.'];
  const named = fields.filter(({ name }) => per.includes(name));
  const fault = [...per.map((name) => namingFault(name, fields)), ...named.map(slotFieldFault)].find(Boolean);
  if (fault) return fault;
  const others = named.filter(({ type }) => type !== "date");
  if (named.length - others.length > 1) return ["names more than one date.", "Keep one."];
  const slots = others.reduce((total, field) => total * (choicesOf(field)?.length ?? 1), 1);
  if (slots <= MAX_SLOTS_A_DAY) return undefined;
  return [`makes ${slots} slots a day, and the limit is ${MAX_SLOTS_A_DAY}.`, "Use a longer step, or fewer choices."];
}

function sumFault(sum: Json | undefined, fields: readonly Field[]): Complaint | undefined {
  if (sum === undefined) return undefined;
  const field = fields.find(({ name }) => name === sum);
  if (!field || field.optional) return namingFault(sum, fields);
  const limits = [field.min ?? 1, field.max ?? 1, ...(field.enum ?? [])];
  if (["integer", "number"].includes(field.type) && limits.every(Number.isSafeInteger)) return undefined;
  return [`names ${field.name}, which is not a whole number.`, "Name an integer field, or leave sum out."];
}

function maxFault(max: Json | undefined): Complaint | undefined {
  if (Number.isInteger(max) && Number(max) >= 0 && Number(max) <= MAX_SEATS) return undefined;
  return [`must be a whole number from 0 to ${MAX_SEATS}.`, "Give the seats of one slot, without quotes."];
}

function capacityFaults(capacity: JsonObject, fields: readonly Field[]): DeclarationFault[] {
  const unknown = Object.keys(capacity).filter((key) => !CAPACITY_KEYS.includes(key));
  const complaints: [string, Complaint | undefined][] = [
    ...unknown.map((key): [string, Complaint] => [key, ["is not a key of capacity.", suggest(key, CAPACITY_KEYS)]]),
    ["per", perFault(capacity.per, fields)],
    ["sum", sumFault(capacity.sum, fields)],
    ["max", maxFault(capacity.max)],
  ];
  return complaints.flatMap(([key, complaint]) =>
    complaint ? [{ path: ["capacity", key], message: complaint[0], hint: complaint[1] }] : [],
  );
}

function timeZoneFaults(timeZone: Json | undefined): DeclarationFault[] {
  if (timeZone === undefined || isTimeZone(timeZone)) return [];
  const hint = 'Give an IANA name, such as "Europe/Lisbon".';
  return [{ path: ["time_zone"], message: `must be a time zone, got ${mention(timeZone)}.`, hint }];
}

/** Validates an action's rules against its fields. */
export function readRules(
  { time_zone: timeZone, capacity }: DeclaredRules,
  fields: readonly Field[],
): { rules: Rules; faults: DeclarationFault[] } {
  const faults = timeZoneFaults(timeZone);
  if (isObject(capacity)) faults.push(...capacityFaults(capacity, fields));
  else if (capacity !== undefined) {
    const hint = 'Write {"per": ["date", "time"], "sum": "party_size", "max": 40}.';
    faults.push({ path: ["capacity"], message: "must be an object.", hint });
  }
  if (faults.length > 0) return { rules: {}, faults };
  const { per, sum, max } = (capacity ?? {}) as Capacity;
  const rules = {
    ...(typeof timeZone === "string" && { time_zone: timeZone }),
    ...(capacity !== undefined && { capacity: { per, sum, max } }),
  };
  return { rules, faults };
}

/** Puts an action's rules into its fields, so that whatever checks a field or draws it follows them. */
export function underRules<F extends Field>(fields: readonly F[], { time_zone: timeZone, capacity }: Rules): F[] {
  return fields.map((field) => {
    if (field.type === "date" && timeZone) return { ...field, timeZone };
    // Zero, a fraction or a negative number of seats would get round the capacity.
    if (field.name === capacity?.sum) return { ...field, type: "integer", min: Math.max(1, Number(field.min ?? 1)) };
    return field;
  });
}
