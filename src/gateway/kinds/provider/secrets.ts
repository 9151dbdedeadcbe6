import { childOf, isList, isObject, type Json } from "../../../core/json.ts";

// A server may quote what it was sent, so an account's secrets are removed from what it says.

const MIN_SECRET_LENGTH = 4;
/** These describe a request. Their values, such as `application/json`, are common in results too. */
const PLAIN_HEADERS = /^(?:accept(?:-.*)?|content-type|user-agent)$/i;

/** A header's value, and the token inside it: what follows a scheme such as `Bearer`, or each cookie's value. */
function secretsInHeader(name: string, value: string): string[] {
  if (PLAIN_HEADERS.test(name)) return [];
  if (/^cookie$/i.test(name)) return [value, ...value.split(";").map((pair) => pair.replace(/^[^=]*=/, "").trim())];
  return [value.trim(), value.trim().replace(/^[A-Za-z]+ +/, "")];
}

/** Longest first, so that no secret is left in part because it holds another. */
function secretsOf(credentials: Json): string[] {
  const headers = childOf(credentials, "headers");
  return [
    childOf(credentials, "password"),
    childOf(credentials, "token"),
    ...Object.entries(isObject(headers) ? headers : {}).flatMap(([name, value]) =>
      secretsInHeader(name, String(value)),
    ),
  ]
    .filter((secret) => typeof secret === "string")
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [secret, encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
}

function removerFor(credentials: Json): (text: string) => string {
  const secrets = [...new Set(secretsOf(credentials))];
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
}

export function withoutSecrets(text: string, credentials: Json): string {
  return removerFor(credentials)(text);
}

export function jsonWithoutSecrets(json: Json, credentials: Json): Json {
  const remove = removerFor(credentials);
  const clean = (value: Json): Json => {
    if (typeof value === "string") return remove(value);
    if (isList(value)) return value.map(clean);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, child = null]) => [remove(key), clean(child)]));
  };
  return clean(json);
}
