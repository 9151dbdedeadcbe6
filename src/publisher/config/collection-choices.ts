import { childOf, isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import type { ConfigChecker } from "./checker.ts";
import { collectionChoices } from "./schema.ts";

/** The front matter and slug of each published entry of a collection, in order. */
export type EntriesOf = (collection: string) => readonly JsonObject[];

function choicesFrom(check: ConfigChecker, path: string[], source: JsonObject, entriesOf: EntriesOf): Json[] {
  const { collection, field = "title" } = check.section(path, source, collectionChoices);
  if (collection === undefined) return [];
  const entries = entriesOf(collection);
  const values = entries.flatMap((entry) => {
    const value = childOf(entry, field) ?? [];
    return isList(value) ? value : [value];
  });
  if (entries.length === 0) {
    const message = `names ${mention(collection)}, and content/${collection}/ has no published entry.`;
    check.refuse([...path, "collection"], message, "Add an entry, or correct the name.");
  } else if (values.length === 0) {
    const message = `is ${mention(field)}, which no entry of ${collection} has.`;
    check.refuse([...path, "field"], message, "Name a key of their front matter, or slug.");
  }
  return [...new Set(values)];
}

/** An action's input in which each `enum` that names a collection has become the list of its entries' values. */
export function withCollectionChoices(
  check: ConfigChecker,
  path: readonly string[],
  input: JsonObject,
  entriesOf: EntriesOf,
): JsonObject {
  const fields = Object.entries(input).map(([name, declared]) => {
    if (!isObject(declared) || !isObject(declared.enum)) return [name, declared];
    const { enum: source, ...options } = declared;
    const choices = choicesFrom(check, [...path, name, "enum"], source, entriesOf);
    // With no choices the cause has been reported, and an empty list would add a second error.
    return [name, choices.length > 0 ? { ...options, enum: choices } : options];
  });
  return Object.fromEntries(fields);
}
