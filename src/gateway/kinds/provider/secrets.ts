import { childOf, isList, isObject, type Json } from "../../../core/json.ts";

// A server may quote what it was sent, so an account's secrets are removed from what it says.

const HIDDEN = "[secret]";
const MIN_SECRET_LENGTH = 4;
/** How a URL, JSON and HTML each write one character. */
const ESCAPES = [/%[\da-f]{2}/gi, /\\(?:u[\da-f]{4}|["\\/t])/gi, /&(?:#x[\da-f]{1,4}|#\d{1,4}|amp|lt|gt|quot|apos);/gi];
const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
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
    .flatMap((secret) => [secret, encodeURIComponent(secret.toWellFormed())])
    .sort((a, b) => b.length - a.length);
}

function characterOf(escaped: string): string {
  const [, hex, decimal] = /^(?:%|\\u|&#x)([\da-f]+)|^&#(\d+)/i.exec(escaped) ?? [];
  if (hex || decimal) return String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number(decimal));
  return ENTITIES[escaped.slice(1, -1).toLowerCase()] ?? (escaped === "\\t" ? "\t" : escaped.slice(-1));
}

/** Hides a secret in which any characters are escaped, and leaves the rest of the text as it is written. */
function hideEscaped(text: string, secret: string, escapes: RegExp): string {
  const between = text.replace(escapes, characterOf).split(secret);
  if (between.length === 1) return text;
  const writtenCharacters = text.match(new RegExp(`${escapes.source}|[^]`, "gi")) ?? [];
  let position = 0;
  const kept = between.map(({ length }) => {
    const written = writtenCharacters.slice(position, position + length).join("");
    position += length + secret.length;
    return written;
  });
  return kept.join(HIDDEN);
}

function hide(text: string, secret: string): string {
  const rest = text.replaceAll(secret, HIDDEN);
  return /[%\\&]/.test(rest) ? ESCAPES.reduce((left, escapes) => hideEscaped(left, secret, escapes), rest) : rest;
}

function removerFor(credentials: Json): (text: string) => string {
  const secrets = [...new Set(secretsOf(credentials))];
  return (text) => secrets.reduce(hide, text);
}

export function withoutSecrets(text: string, credentials: Json): string {
  return removerFor(credentials)(text);
}

export function jsonWithoutSecrets(json: Json, credentials: Json): Json {
  const remove = removerFor(credentials);
  const clean = (value: Json): Json => {
    if (typeof value === "string") return remove(value);
    if (typeof value === "number") return remove(String(value)) === HIDDEN ? HIDDEN : value;
    if (isList(value)) return value.map(clean);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, child = null]) => [remove(key), clean(child)]));
  };
  return clean(json);
}
