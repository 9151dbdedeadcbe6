import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { mapSecretPlaces, VARIABLE, variablesInText } from "../../sdk/variables.ts";
import { badField } from "../base/errors.ts";
import { fitsParts } from "../base/patterns.ts";
import { isSameAddress } from "../manage/credentials.ts";

function secretsByPath(entry: JsonObject): Map<string, string> {
  const secrets = new Map<string, string>();
  mapSecretPlaces(entry, (text, path) => {
    secrets.set(path, text);
    return text;
  });
  return secrets;
}

/** An entry with its variables filled in, and the fields in which a stored secret stands in for one. */
export interface Filled {
  readonly entry: JsonObject;
  readonly kept: readonly { readonly path: string; readonly variable: string }[];
}

/** An empty variable counts as unset, since that is how CI passes a secret that it lacks. */
export function fillVariables(
  given: JsonObject,
  variables: ReadonlyMap<string, string>,
  stored: JsonObject = {},
): Filled {
  const secrets = secretsByPath(stored);
  const kept: Filled["kept"][number][] = [];
  const entry = mapSecretPlaces(given, (text, path) => {
    const variable = variablesInText(text).find((name) => !variables.get(name));
    if (!variable) return text.replace(VARIABLE, (_whole, name) => variables.get(name) ?? "");
    const secret = secrets.get(path);
    // The stored value must have all that the file does say, such as an address's host.
    if (secret === undefined || !fitsParts(secret, knownParts(text, variables)))
      throw badField(path, `needs the variable ${variable}, which is not set, and no stored secret fits there.`);
    kept.push({ path, variable });
    return secret;
  });
  return { entry, kept };
}

/** The text round the variables that are unset, with the others filled in. */
function knownParts(template: string, variables: ReadonlyMap<string, string>): string[] {
  const parts: string[] = [];
  let part = "";
  for (const [index, piece] of template.split(VARIABLE).entries()) {
    const isVariable = index % 2 === 1;
    if (isVariable && !variables.get(piece)) {
      parts.push(part);
      part = "";
    } else part += isVariable ? variables.get(piece) : piece;
  }
  return [...parts, part];
}

/** Otherwise anyone who can edit the file could have a stored secret sent to a server of their own. */
export function checkSecretsStay({ kept }: Filled, credentials: JsonObject, stored: Json | undefined): void {
  const [first] = kept;
  if (!first || (isObject(stored) && isSameAddress(credentials, stored))) return;
  throw badField(first.path, `needs the variable ${first.variable} to be set, because the account's address changes.`);
}
