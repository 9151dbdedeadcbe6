import { canonicalJson, isObject, type Json, type JsonObject } from "../../core/json.ts";
import { quote, shorten } from "../../core/text.ts";
import type { Change } from "../../sdk/wire/configuration.ts";
import { withSecretsHidden } from "../manage/hidden-secrets.ts";

const MAX_SHOWN_LENGTH = 300;

function isSame(field: string, one: Json = null, other: Json = null): boolean {
  // The order of an inbox action's fields is the order of its form.
  const asText = field === "input_fields" ? JSON.stringify : canonicalJson;
  return asText(one) === asText(other);
}

export function changedFields(before: JsonObject, after: JsonObject): string[] {
  return Object.keys({ ...after, ...before }).filter((field) => !isSame(field, before[field], after[field]));
}

function shown(value: Json | undefined): string | undefined {
  return value === undefined ? undefined : shorten(quote(value), MAX_SHOWN_LENGTH);
}

interface Side {
  readonly real: Json | undefined;
  readonly hidden: Json | undefined;
}

function childSide({ real, hidden }: Side, key: string): Side {
  return { real: isObject(real) ? real[key] : undefined, hidden: isObject(hidden) ? hidden[key] : undefined };
}

function linesOf(path: readonly string[], before: Side, after: Side): Change["fields"] {
  const keys = isObject(before.real) && isObject(after.real) ? changedFields(before.real, after.real) : [];
  if (keys.length === 0) return [{ field: path.join("."), from: shown(before.hidden), to: shown(after.hidden) }];
  return keys.flatMap((key) => linesOf([...path, key], childSide(before, key), childSide(after, key)));
}

/** A line for each value that differs between two entries. A secret's line says only that it changed. */
export function describeDifference(before: JsonObject, after: JsonObject): Change["fields"] {
  if (changedFields(before, after).length === 0) return [];
  return linesOf(
    [],
    { real: before, hidden: withSecretsHidden(before) },
    { real: after, hidden: withSecretsHidden(after) },
  );
}
