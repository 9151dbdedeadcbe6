import type { JsonObject } from "../../../core/json.ts";
import {
  type Api,
  type Content,
  entriesOf,
  listOf,
  type Operation,
  type Parameter,
  textOf,
} from "../../../core/openapi/api.ts";
import type { References } from "../../../core/openapi/references.ts";
import { oneLine } from "../../../core/text.ts";
import { codeBlock, escapeInline } from "../../markdown/syntax.ts";
import { blockDescription, inlineDescription } from "./descriptions.ts";
import { literal, SchemaWriter } from "./schemas.ts";

const SCHEME_KEYS = ["type", "scheme", "bearerFormat", "in", "name", "openIdConnectUrl"];
const FLOW_KEYS = ["authorizationUrl", "tokenUrl"];

function plain(text: string): string {
  return escapeInline(oneLine(text));
}

function item(label: string, description: string): string {
  return description ? `- ${label}: ${inlineDescription(description)}` : `- ${label}`;
}

function labelledList(label: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`**${label}**`, lines.join("\n")] : [];
}

function serverList(servers: Api["servers"]): string[] {
  return labelledList(
    "Servers",
    servers.map(({ url, description }) => item(literal(url), description)),
  );
}

function schemeLines(name: string, scheme: JsonObject, references: References): string[] {
  // In version 2, a scheme is its own one flow.
  const flows = [scheme, ...entriesOf(scheme.flows).map(([, flow]) => references.resolve(flow))];
  const valuesOf = (object: JsonObject, keys: readonly string[]): string[] =>
    keys.flatMap((key) => (object[key] ? [`${key} ${literal(object[key])}`] : []));
  const facts = [...valuesOf(scheme, SCHEME_KEYS), ...flows.flatMap((flow) => valuesOf(flow, FLOW_KEYS))];
  const scopes = new Map(flows.flatMap((flow) => entriesOf(flow.scopes)));
  return [
    item(`${literal(name)} (${facts.join(", ")})`, textOf(scheme.description)),
    ...[...scopes].map(([scope, meaning]) => `  ${item(literal(scope), textOf(meaning))}`),
  ];
}

function securityText(requirements: Operation["security"]): string {
  const choices = requirements.map((requirement) => {
    const schemes = entriesOf(requirement).map(([name, scopes]) => [name, ...listOf(scopes)].map(literal).join(" "));
    return schemes.join(" and ") || "none";
  });
  return choices.join(", or ");
}

function parameterLines(parameter: Parameter, schemas: SchemaWriter): string[] {
  const { name, location, isRequired, isDeprecated, example, description, schema } = parameter;
  const notes = [`in ${plain(location)}`];
  if (isRequired) notes.push("required");
  if (isDeprecated) notes.push("deprecated");
  if (example !== undefined) notes.push(`example ${literal(example)}`);
  return schemas.field({ label: literal(name), schema, notes, description });
}

/** Media types that have the same schema, as JSON and XML often do, are written once. */
function contentBlocks(contents: readonly Content[], schemas: SchemaWriter): string[] {
  const bySchema = new Map<string, Content[]>();
  for (const content of contents) {
    const key = JSON.stringify(content.schema ?? null);
    bySchema.set(key, [...(bySchema.get(key) ?? []), content]);
  }
  return [...bySchema.values()].flatMap((alike) => {
    const schema = alike[0]?.schema;
    const example = alike.find((content) => content.example !== undefined)?.example;
    const blocks = [
      `${alike.map(({ mediaType }) => literal(mediaType)).join(", ")}: ${schemas.typeOf(schema)}`,
      schemas.fields(schema).join("\n"),
    ];
    if (example === undefined) return blocks;
    return [
      ...blocks,
      typeof example === "string" ? codeBlock(example, "") : codeBlock(JSON.stringify(example), "json"),
    ];
  });
}

function* operationBlocks(operation: Operation, level: number, schemas: SchemaWriter): Generator<string> {
  const { method, path, summary, id, tags, security, parameters, body } = operation;
  const heading = `${operation.isWebhook ? "Webhook " : ""}${method} ${path}${summary && `: ${summary}`}`;
  yield `${"#".repeat(level)} ${plain(heading)}`;
  if (operation.isDeprecated) yield "**Deprecated.**";
  yield blockDescription(operation.description);
  const facts = {
    "Operation id": id && literal(id),
    Tags: plain(tags.join(", ")),
    Authentication: securityText(security),
  };
  yield Object.entries(facts)
    .flatMap(([label, value]) => (value ? [item(label, value)] : []))
    .join("\n");
  yield* serverList(operation.servers);
  yield* labelledList(
    "Parameters",
    parameters.flatMap((parameter) => parameterLines(parameter, schemas)),
  );
  if (body) {
    yield body.isRequired ? "**Request body** (required)" : "**Request body**";
    yield blockDescription(body.description);
    yield* contentBlocks(body.contents, schemas);
  }
  for (const { status, description, headers, contents } of operation.responses) {
    yield `**Response ${plain(status)}**${description && `: ${inlineDescription(description)}`}`;
    yield headers.flatMap((header) => parameterLines(header, schemas)).join("\n");
    yield* contentBlocks(contents, schemas);
  }
  for (const callback of operation.callbacks) yield* operationBlocks(callback, level + 1, schemas);
}

/** Yields the blocks of an API's page, some of them empty, so that the caller can stop at a limit. */
export function* apiBlocks(api: Api, references: References): Generator<string> {
  const schemas = new SchemaWriter(references);
  if (api.version) yield `Version ${plain(api.version)}`;
  yield blockDescription(api.description);
  yield* serverList(api.servers);
  yield* labelledList(
    "Authentication",
    [...api.securitySchemes].flatMap(([name, scheme]) => schemeLines(name, scheme, references)),
  );
  yield* labelledList(
    "Tags",
    api.tags.map(({ name, description }) => item(plain(name), description)),
  );
  for (const operation of api.operations) yield* operationBlocks(operation, 2, schemas);

  const sections = schemas.sections();
  const first = sections.next();
  if (first.done) return;
  yield "## Schemas";
  yield first.value;
  yield* sections;
}
