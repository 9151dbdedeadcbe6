import type { JsonObject } from "../../core/json.ts";
import { mapSecretPlaces } from "../../sdk/variables.ts";
import { redactUrl } from "../catalog/redaction.ts";

/** Any other field of any provider's credentials counts as a secret, so that a new one is hidden by default. */
const PLAIN_CREDENTIALS = /^credentials\.(?:host|from|from_name|user|security)$/;
const ADDRESSES = /^(?:endpoint_url|credentials\.(?:url|document))$/;

/** `path` is one of the places that `mapSecretPlaces` visits. An address is a secret if it may hold a token. */
export function isSecret(text: string, path: string): boolean {
  if (ADDRESSES.test(path)) return !URL.canParse(text) || redactUrl(text) !== text;
  return !PLAIN_CREDENTIALS.test(path);
}

/** An action, account or policy in a form that can be shown or logged. */
export function withSecretsHidden(entry: JsonObject): JsonObject {
  return mapSecretPlaces(entry, (text, path) => {
    if (!isSecret(text, path)) return text;
    return ADDRESSES.test(path) && URL.canParse(text) ? redactUrl(text) : "***";
  });
}
