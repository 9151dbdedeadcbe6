import { headerFault } from "../../../../core/headers.ts";
import { type Json, type JsonObject, withoutKeys } from "../../../../core/json.ts";
import {
  type Api,
  type Body,
  entriesOf,
  listOf,
  type Operation,
  type Parameter,
} from "../../../../core/openapi/api.ts";
import type { References } from "../../../../core/openapi/references.ts";
import { messageOf } from "../../../../core/problem.ts";
import { mention, shorten } from "../../../../core/text.ts";
import { checkSchema } from "../../../base/json-schema.ts";
import type { OperationTool, PlannedBody, PlannedParameter } from "./plan.ts";
import { hasDotSegment, PLACEHOLDER, Unusable } from "./plan.ts";
import { SchemaWriter, unfollowed } from "./schemas.ts";

// Makes an action of one operation, or says why it cannot be one.

export interface Source {
  readonly api: Api;
  readonly references: References;
  /** The names of the account's headers, in lower case. */
  readonly accountHeaders: readonly string[];
}

/** One field of an action's input. */
interface Field {
  readonly name: string;
  readonly isRequired: boolean;
  readonly description: string;
  readonly schema: Json | undefined;
}

/** Each place that a parameter may have, with its styles. The first is the default. */
const STYLES: Readonly<Record<PlannedParameter["location"], readonly string[]>> = {
  path: ["simple", "label", "matrix", "json"],
  query: ["form", "spaceDelimited", "pipeDelimited", "tabDelimited", "deepObject", "json"],
  header: ["simple", "json"],
  cookie: ["form", "json"],
};
const LOCATIONS = ["path", "query", "header", "cookie"] as const;

/** OpenAPI has a parameter of these names ignored. */
const IGNORED_HEADERS = ["accept", "content-type", "authorization"];

/** In order of preference. */
const ENCODINGS: readonly (readonly [PlannedBody["encoding"], RegExp])[] = [
  ["json", /^(?:application\/(?:[\w.-]+\+)?json|\*\/\*)(?:;[ -~]*)?$/i],
  ["form", /^application\/x-www-form-urlencoded(?:;[ -~]*)?$/i],
  ["multipart", /^multipart\/form-data(?:;[ -~]*)?$/i],
  ["text", /^(?:text\/[\w.+-]+|application\/(?:[\w.-]+\+)?(?:xml|yaml|x-yaml|x-ndjson))(?:;[ -~]*)?$/i],
];

/** With any of these, a schema can have fields that its `properties` do not list. */
const OPENING_KEYWORDS = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "if"];

/** A schema that is too large is written again with fewer levels, and the API checks what lies below them. */
const DEPTHS = [24, 4, 2, 0];

/** An operation with no id is named for its method and path, as `get_pets_by_id`. */
export function operationName({ id, method, path }: Operation): string {
  const words = `${method.toLowerCase()} ${path.replace(PLACEHOLDER, " by $1 ")}`.match(/[A-Za-z0-9]+/g) ?? [];
  return id || words.join("_");
}

function checkTarget({ method, path, servers, unresolved }: Operation, api: Api): void {
  if (unresolved[0] !== undefined) throw unfollowed(unresolved[0]);
  if (method === "TRACE") throw new Unusable("TRACE would send the account's headers back.");
  const literal = path.replace(PLACEHOLDER, "x");
  if (!literal.startsWith("/") || /[?#\\{}\p{Cc}]/u.test(literal) || hasDotSegment(literal))
    throw new Unusable("Its path is not a plain path that begins with /.");
  const isElsewhere = servers.length > 0 && !servers.some(({ url }) => api.servers.some((own) => own.url === url));
  if (isElsewhere) throw new Unusable("It has a server of its own, and calls go only to url.");
}

/** The parameters that a caller may give. Each placeholder in the path is one, whether or not it is declared. */
function offeredParameters({ path, parameters }: Operation, { accountHeaders }: Source): Parameter[] {
  const inPath = [...new Set([...path.matchAll(PLACEHOLDER)].map(([, name = ""]) => name))].map(
    (name) =>
      parameters.find((each) => each.location === "path" && each.name === name) ?? {
        name,
        location: "path",
        isRequired: true,
        isDeprecated: false,
        description: "",
        schema: { type: ["string", "integer"] },
        example: undefined,
      },
  );
  const isOffered = ({ name, location }: Parameter): boolean => {
    if (location === "cookie") return !accountHeaders.includes("cookie");
    if (location !== "header") return location !== "path";
    return ![...IGNORED_HEADERS, ...accountHeaders].includes(name.toLowerCase()) && !headerFault(name, "any");
  };
  return [...inPath, ...parameters.filter(isOffered)];
}

function planParameter(parameter: Parameter, taken: Set<string>, references: References): PlannedParameter {
  const { name } = parameter;
  const location = LOCATIONS.find((known) => known === parameter.location);
  if (!location) throw new Unusable(`The parameter ${mention(name)} is in no known part of a request.`);
  if (!name.isWellFormed()) throw new Unusable("A parameter's name holds half of a surrogate pair.");
  const style = parameter.style ?? STYLES[location][0] ?? "";
  if (!STYLES[location].includes(style))
    throw new Unusable(`The parameter ${mention(name)} has the style ${mention(style)}, which is not supported.`);
  let field = name;
  while (taken.has(field)) field = `${location}_${field}`;
  taken.add(field);
  const properties = entriesOf(references.resolve(parameter.schema).properties).map(([property]) => property);
  const explode = parameter.explode ?? style === "form";
  return { field, name, location, style, explode, properties: properties.length > 0 ? properties : undefined };
}

/** A form's schema without its files, which JSON input cannot carry. */
function withoutFiles(schema: Json | undefined, references: References): Json | undefined {
  const form = references.resolve(schema);
  const isFile = (value: Json | undefined): boolean => {
    const field = references.resolve(value);
    const { type, format, contentMediaType } = field.items ? references.resolve(field.items) : field;
    return type === "file" || format === "binary" || contentMediaType !== undefined;
  };
  const fields = entriesOf(form.properties);
  const files = fields.filter(([, value]) => isFile(value)).map(([name]) => name);
  if (files.length === 0) return schema;
  if (files.length === fields.length || files.some((name) => listOf(form.required).includes(name)))
    throw new Unusable("It uploads a file.");
  return { ...form, properties: withoutKeys(Object.fromEntries(fields), files), additionalProperties: false };
}

/** Many servers read a form's fields as they do a query's, `_method` too, so a form that lists its own takes no other. */
function closedForm(schema: Json | undefined, references: References): Json | undefined {
  const form = references.resolve(schema);
  const hasOtherFields = OPENING_KEYWORDS.some((keyword) => form[keyword] !== undefined);
  return form.properties === undefined || hasOtherFields ? schema : { ...form, additionalProperties: false };
}

function planBody({ contents, isRequired, description }: Body, references: References): [PlannedBody, Field] {
  for (const [encoding, pattern] of ENCODINGS) {
    const content = contents.find(({ mediaType }) => pattern.test(mediaType));
    if (!content) continue;
    let { schema } = content;
    if (encoding === "text") schema = { type: "string" };
    else if (encoding !== "json") schema = closedForm(withoutFiles(schema, references), references);
    const mediaType = content.mediaType.replace("*/*", "application/json");
    return [
      { encoding, mediaType },
      { name: "body", isRequired, description, schema },
    ];
  }
  throw new Unusable(`Its body is ${mention(contents[0]?.mediaType ?? "")}, and not JSON, a form or text.`);
}

function inputSchemaOf(fields: readonly Field[], references: References): string {
  let fault: unknown;
  for (const depth of DEPTHS) {
    const writer = new SchemaWriter(references, depth);
    const required = fields.filter(({ isRequired }) => isRequired).map(({ name }) => name);
    const properties = fields.map(({ name, schema, description }) => [name, writer.field(schema, description)]);
    const text = JSON.stringify({
      type: "object",
      properties: Object.fromEntries(properties),
      required: required.length > 0 ? required : undefined,
      additionalProperties: false,
      $defs: Object.keys(writer.definitions).length > 0 ? writer.definitions : undefined,
    });
    try {
      checkSchema("Its input", JSON.parse(text) as JsonObject);
      return text;
    } catch (error) {
      fault = error;
    }
  }
  throw new Unusable(messageOf(fault));
}

/** Throws `Unusable` if the operation cannot be an action. */
export function toolFor(operation: Operation, source: Source): OperationTool {
  const { method, path, summary, description } = operation;
  const { references } = source;
  checkTarget(operation, source.api);
  const isRead = method === "GET" || method === "HEAD";
  if (isRead && operation.body?.isRequired) throw new Unusable(`It needs a body, which a ${method} cannot have.`);
  const [body, bodyField] = operation.body && !isRead ? planBody(operation.body, references) : [];
  const taken = new Set(body ? ["body"] : []);
  const fields: Field[] = [];
  const parameters = offeredParameters(operation, source).map((parameter) => {
    const planned = planParameter(parameter, taken, references);
    fields.push({ ...parameter, name: planned.field });
    return planned;
  });
  return {
    tool: operationName(operation),
    title: shorten(summary, 200) || undefined,
    description: shorten([...new Set([summary, description])].join("\n\n").trim(), 2000) || `${method} ${path}`,
    inputSchema: inputSchemaOf(bodyField ? [...fields, bodyField] : fields, references),
    annotations: isRead ? { read_only: true, idempotent: true } : { destructive: method === "DELETE" || undefined },
    request: { method, path, parameters, body },
  };
}
