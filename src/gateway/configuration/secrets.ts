import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { mapSecretPlaces, VARIABLE, variablesInText } from "../../sdk/variables.ts";
import { badField } from "../base/errors.ts";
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
    if (secret === undefined || !fitsAround(text, secret))
      throw badField(path, `needs the variable ${variable}, which is not set, and no stored secret fits there.`);
    kept.push({ path, variable });
    return secret;
  });
  return { entry, kept };
}

/** Whether a stored value still has the text that the file puts round its variables, such as an address's host. */
function fitsAround(template: string, secret: string): boolean {
  const literals = template.split(VARIABLE).filter((_part, index) => index % 2 === 0);
  const isWithin = literals.every((literal) => secret.includes(literal));
  return isWithin && secret.startsWith(literals[0] ?? "") && secret.endsWith(literals.at(-1) ?? "");
}

/** Otherwise anyone who can edit the file could have a stored secret sent to a server of their own. */
export function checkSecretsStay({ kept }: Filled, credentials: JsonObject, stored: Json | undefined): void {
  const [first] = kept;
  if (!first || (isObject(stored) && isSameAddress(credentials, stored))) return;
  throw badField(first.path, `needs the variable ${first.variable} to be set, because the account's address changes.`);
}
