import { isList, isObject, type JsonObject } from "../core/json.ts";

// A configuration has `${VARIABLE}` only where a secret can go. Anywhere else, as in a description, it is plain text.

export const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

/** Whether the text at this dotted path of an action, account or policy could be a secret, or hold one. */
function canHoldSecret(path: string, text: string): boolean {
  if (path === "credentials.document") return /^\s*(?:https?:|\$\{)/i.test(text);
  return /^(?:endpoint_url|(?:approval\.)?notify\.url|credentials\.(?:[^.]+|headers\..+))$/.test(path);
}

const SECRET_PARENTS = /^(?:approval|(?:approval\.)?notify|credentials|credentials\.headers)$/;

/** Copies an entry, and replaces each text that can hold a secret. */
export function mapSecretPlaces(
  entry: JsonObject,
  replace: (text: string, path: string) => string,
  prefix = "",
): JsonObject {
  return Object.fromEntries(
    Object.entries(entry).map(([key, value]) => {
      const path = prefix + key;
      if (typeof value === "string" && canHoldSecret(path, value)) return [key, replace(value, path)];
      if (isObject(value) && SECRET_PARENTS.test(path)) return [key, mapSecretPlaces(value, replace, `${path}.`)];
      return [key, value];
    }),
  );
}

export function variablesInText(text: string): string[] {
  return [...text.matchAll(VARIABLE)].map(([, name = ""]) => name);
}

/** The names of the variables that a configuration uses. */
export function variablesIn(configuration: JsonObject): string[] {
  const names = new Set<string>();
  for (const entry of Object.values(configuration).filter(isList).flat().filter(isObject)) {
    mapSecretPlaces(entry, (text) => {
      for (const name of variablesInText(text)) names.add(name);
      return text;
    });
  }
  return [...names];
}
