import type { Json } from "../../../../core/json.ts";
import { entriesOf, isOpenApi, type Operation, readApi } from "../../../../core/openapi/api.ts";
import { References, referenceOf } from "../../../../core/openapi/references.ts";
import { Failure } from "../../../../core/problem.ts";
import { suggest } from "../../../../core/suggest.ts";
import { mention, shorten } from "../../../../core/text.ts";
import { parseYaml } from "../../../../core/yaml.ts";
import type { SkippedOperation } from "../../../../sdk/wire/accounts.ts";
import { badField } from "../../../base/errors.ts";
import { actionNameOf, type Listing } from "../provider.ts";
import { operationName, type Source, toolFor } from "./operation.ts";
import { DOCUMENT_FIELD, type OperationTool, Unusable } from "./plan.ts";
import { unfollowed } from "./schemas.ts";

const MAX_OPERATIONS = 5000;
const MAX_SCHEMA_MEGABYTES = 32;

export interface DocumentToRead {
  readonly text: string;
  readonly prefix: string;
  readonly only: readonly string[] | undefined;
  readonly accountHeaders: readonly string[];
}

function parseDocument(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    // The YAML parser also reads JSON, and says on which line it is broken.
  }
  try {
    return parseYaml(text, DOCUMENT_FIELD);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw badField(
      DOCUMENT_FIELD,
      `is not JSON or YAML, at line ${error.problems[0]?.line}. ${error.problems[0]?.message}`,
    );
  }
}

function chosen(operations: readonly Operation[], only: readonly string[] | undefined): readonly Operation[] {
  if (!only) return operations;
  const namesOf = (operation: Operation): string[] => [operationName(operation), ...operation.tags];
  const known = new Set(operations.flatMap(namesOf));
  for (const [index, name] of only.entries()) {
    if (!known.has(name))
      throw badField(
        `credentials.only.${index}`,
        `${mention(name)} is no operation's id or tag. ${suggest(name, [...known])}`,
      );
  }
  const wanted = new Set(only);
  return operations.filter((operation) => namesOf(operation).some((name) => wanted.has(name)));
}

function listOperations(
  operations: readonly Operation[],
  source: Source,
  prefix: string,
): Required<Listing<OperationTool>> {
  const tools = new Map<string, OperationTool>();
  const skipped: SkippedOperation[] = [];
  let schemaLength = 0;
  for (const operation of operations) {
    try {
      const tool = toolFor(operation, source);
      const name = actionNameOf(prefix, tool);
      if (tools.has(name)) throw new Unusable(`An earlier operation has the name ${name}.`);
      tools.set(name, tool);
      schemaLength += tool.inputSchema?.length ?? 0;
    } catch (error) {
      if (!(error instanceof Unusable || error instanceof RangeError)) throw error;
      const reason = error instanceof Unusable ? error.message : "Its schemas nest too deep.";
      skipped.push({ operation: shorten(operationName(operation), 200), reason });
    }
    if (schemaLength > MAX_SCHEMA_MEGABYTES * 1024 * 1024)
      throw badField(DOCUMENT_FIELD, `gives over ${MAX_SCHEMA_MEGABYTES} MB of schemas. Pick operations with only.`);
  }
  return { tools: [...tools.values()], skipped };
}

/** Lists a document's operations as tools. It reads no file and no address. */
export function readDocument({ text, prefix, only, accountHeaders }: DocumentToRead): Listing<OperationTool> {
  const document = parseDocument(text.replace(/^\uFEFF/, ""));
  if (!isOpenApi(document))
    throw badField(DOCUMENT_FIELD, "is not an OpenAPI 2, 3.0 or 3.1 document, nor an http(s) address that serves one.");
  const references = new References();
  references.add("", document);
  const api = readApi(document, references);
  const operations = chosen(
    api.operations.filter(({ isWebhook }) => !isWebhook),
    only,
  );
  if (operations.length > MAX_OPERATIONS)
    throw badField(DOCUMENT_FIELD, `has over ${MAX_OPERATIONS} operations. Pick some with only.`);

  const { tools, skipped } = listOperations(operations, { api, references, accountHeaders }, prefix);
  // A path that is described in another file has no operations here to skip, so the path itself is listed.
  const unread = entriesOf(only ? undefined : document.paths).flatMap(([path, item]) => {
    const reference = referenceOf(item);
    if (reference === undefined || !references.unresolved.has(reference)) return [];
    return { operation: shorten(path, 200), reason: unfollowed(reference).message };
  });
  const [first] = [...skipped, ...unread];
  if (tools.length === 0)
    throw badField(
      DOCUMENT_FIELD,
      `has no operation that can be used.${first ? ` ${first.operation}: ${first.reason}` : ""}`,
    );
  return { tools, skipped: [...skipped, ...unread] };
}
