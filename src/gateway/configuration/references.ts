import { isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { SectionName } from "../../sdk/wire/configuration.ts";

type Replace = (target: SectionName, value: string) => string;

/** The fields in which the API takes an id, and a file takes a name. */
const REFERENCES: readonly (readonly [path: string, target: SectionName])[] = [
  ["approval.approver_ids", "people"],
  ["approval.notify.account_id", "accounts"],
  ["notify.account_id", "accounts"],
  ["integration_access.pin", "accounts"],
];

function replaceAt(value: Json, path: readonly string[], replace: (text: string) => string): Json {
  if (isList(value)) return value.map((item) => replaceAt(item, path, replace));
  const [key, ...rest] = path;
  if (key === undefined) return typeof value === "string" ? replace(value) : value;
  if (!isObject(value) || value[key] === undefined) return value;
  return { ...value, [key]: replaceAt(value[key], rest, replace) };
}

/** Copies an entry, and replaces each reference to something else. */
export function mapReferences(section: SectionName, entry: JsonObject, replace: Replace): JsonObject {
  const owner = ["owner.id", section === "accounts" ? "agents" : "people"] as const;
  return [...REFERENCES, owner].reduce(
    (mapped, [path, target]) => replaceAt(mapped, path.split("."), (text) => replace(target, text)) as JsonObject,
    entry,
  );
}
