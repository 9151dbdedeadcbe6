import { randomUUID } from "node:crypto";
import { childOf, isList, isObject, type Json, type JsonObject } from "../../../../core/json.ts";
import { entriesOf } from "../../../../core/openapi/api.ts";
import { shorten } from "../../../../core/text.ts";
import { type ApiError, badField } from "../../../base/errors.ts";
import type { PlannedBody, PlannedParameter, RequestPlan } from "./plan.ts";
import { hasDotSegment, PLACEHOLDER } from "./plan.ts";

// Writes an action's input as a request. Every value is encoded or refused, so none can change the request's shape.

export interface ApiRequest {
  /** The path and query, which follow the API's base. */
  readonly target: string;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

const DELIMITERS: Readonly<Record<string, string>> = {
  spaceDelimited: "%20",
  pipeDelimited: "%7C",
  tabDelimited: "%09",
};

function refusal(field: string, complaint: string): ApiError {
  return badField(shorten(`input.${field}`, 200), complaint);
}

function textOf(value: Json | undefined, field: string): string {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (!text.isWellFormed()) throw refusal(field, "holds half of a surrogate pair.");
  return text;
}

function encoded(value: Json | undefined, field: string): string {
  return encodeURIComponent(textOf(value, field));
}

/** A value as the items that its style joins. */
function itemsOf(
  { style, explode }: PlannedParameter,
  value: Json,
  write: (item: Json | undefined) => string,
): string[] {
  if (style === "json") return [write(JSON.stringify(value))];
  if (isList(value)) return value.map(write);
  if (!isObject(value)) return [write(value)];
  return entriesOf(value).map(([key, item]) => `${write(key)}${explode ? "=" : ","}${write(item)}`);
}

function pathText(parameter: PlannedParameter, value: Json): string {
  const { field, style, explode } = parameter;
  const items = itemsOf(parameter, value, (item) => encoded(item, field));
  if (items.join("") === "") throw refusal(field, "must not be empty, since it is part of the path.");
  if (style === "label") return `.${items.join(explode ? "." : ",")}`;
  if (style !== "matrix") return items.join(",");
  const start = `;${encodeURIComponent(parameter.name)}=`;
  return start + items.join(explode ? start : ",");
}

function pathOf({ path, parameters }: RequestPlan, input: JsonObject): string {
  const segments = path.split("/").map((template) => {
    let field = "";
    const segment = template.replace(PLACEHOLDER, (_placeholder, name) => {
      const parameter = parameters.find((each) => each.location === "path" && each.name === name);
      field = parameter?.field ?? name;
      const value = childOf(input, field);
      if (!parameter || value === undefined || value === null) throw refusal(field, "is required.");
      return pathText(parameter, value);
    });
    // A slash is sent as %2F. Some proxies decode that before they resolve dots, so "a/../b" is refused too.
    if (hasDotSegment(segment)) throw refusal(field, 'must not be, or hold a step that is, "." or "..".');
    return segment;
  });
  return segments.join("/");
}

/** A parameter as the `name=value` pairs of a query or a cookie. */
function pairsOf(parameter: PlannedParameter, value: Json): string[] {
  const { field, style, explode, properties = [] } = parameter;
  const name = encodeURIComponent(parameter.name);
  const write = (item: Json | undefined): string => encoded(item, field);
  if (isObject(value) && style === "deepObject") {
    return entriesOf(value).map(([key, item]) => {
      if (/[[\]]/.test(key)) throw refusal(`${field}.${key}`, "must have no bracket in its name.");
      return `${name}%5B${write(key)}%5D=${write(item)}`;
    });
  }
  const items = itemsOf(parameter, value, write);
  if (items.length === 0) return [];
  if (!explode || style === "json") return [`${name}=${items.join(DELIMITERS[style] ?? ",")}`];
  if (!isObject(value)) return items.map((item) => `${name}=${item}`);
  // Each key becomes a parameter of its own, so it must be one that the operation declares.
  const undeclared = Object.keys(value).find((key) => !properties.includes(key));
  if (undeclared !== undefined) throw refusal(`${field}.${undeclared}`, "is not a field that this action takes.");
  return items;
}

function headerText(parameter: PlannedParameter, value: Json): string {
  const text = itemsOf(parameter, value, (item) => textOf(item, parameter.field)).join(",");
  if (/[^ -~]/.test(text)) throw refusal(parameter.field, "must be one line of ASCII, since it is a header.");
  return text;
}

/** A list gives its field once for each item, and an object is sent as JSON. */
function formEntries(body: Json): [name: string, text: string][] {
  if (!isObject(body)) throw refusal("body", "must be an object, since it is sent as a form.");
  return entriesOf(body).flatMap(([name, value]) =>
    (isList(value) ? value : [value])
      .filter((item) => item !== null)
      .map((item): [string, string] => [textOf(name, "body"), textOf(item, `body.${name}`)]),
  );
}

function bodyOf({ encoding, mediaType }: PlannedBody, body: Json): { type: string; text: string } {
  if (encoding === "json") return { type: mediaType, text: JSON.stringify(body) };
  if (encoding === "text") return { type: mediaType, text: textOf(body, "body") };
  if (encoding === "form") return { type: mediaType, text: String(new URLSearchParams(formEntries(body))) };
  const boundary = randomUUID();
  const parts = formEntries(body).map(([name, text]) => {
    const quoted = name.replace(/["\\\r\n]/g, encodeURIComponent);
    return `--${boundary}\r\nContent-Disposition: form-data; name="${quoted}"\r\n\r\n${text}\r\n`;
  });
  return { type: `multipart/form-data; boundary=${boundary}`, text: `${parts.join("")}--${boundary}--\r\n` };
}

/** Throws an ApiError that names the field, if a value cannot be sent as what it is. */
export function requestFor(plan: RequestPlan, input: JsonObject): ApiRequest {
  const headers: Record<string, string> = {};
  const pairs = { query: [] as string[][], cookie: [] as string[][] };
  for (const parameter of plan.parameters) {
    const { location, name, field } = parameter;
    const value = childOf(input, field);
    if (value === undefined || value === null || location === "path") continue;
    if (location === "header") headers[name.toLowerCase()] = headerText(parameter, value);
    else pairs[location].push(pairsOf(parameter, value));
  }
  const cookie = pairs.cookie.flat().join("; ");
  if (cookie) headers.cookie = cookie;
  const body = plan.body && input.body !== undefined ? bodyOf(plan.body, input.body) : undefined;
  if (body) headers["content-type"] = body.type;
  const query = pairs.query.flat().join("&");
  return { target: pathOf(plan, input) + (query && `?${query}`), headers, body: body?.text };
}
