import {
  CORE_SCHEMA,
  defineScalarTag,
  floatCoreTag,
  intCoreTag,
  loadAll,
  mergeTag,
  NOT_RESOLVED,
  type ScalarTagDefinition,
  YAMLException,
} from "js-yaml";
import { type Json, MAX_NESTING } from "./json.ts";
import { Failure, messageOf } from "./problem.ts";

/** A postcode such as 01234, a phone number, a long id and `.inf` stay text, since no JSON number says the same. */
function exactOnly(tag: ScalarTagDefinition<number>): ScalarTagDefinition<number> {
  return defineScalarTag(tag.tagName, {
    ...tag,
    resolve: (source, ...rest) => {
      const value = /^(?:-?0|\+\d{6})\d/.test(source) ? NOT_RESOLVED : tag.resolve(source, ...rest);
      const exact =
        typeof value === "number" && (/^-?\d+$/.test(source) ? Number.isSafeInteger(value) : Number.isFinite(value));
      return exact ? value : NOT_RESOLVED;
    },
  });
}

const SCHEMA = CORE_SCHEMA.withTags(mergeTag, exactOnly(intCoreTag), exactOnly(floatCoreTag));
const MAX_VALUES = 5_000_000;

/** Aliases can make a few lines stand for a cycle, or for billions of values. */
function expandsTooFar(document: unknown): boolean {
  let values = 0;
  const overflows = (value: unknown, depth: number): boolean =>
    ++values > MAX_VALUES ||
    depth > MAX_NESTING ||
    (typeof value === "object" && value !== null && Object.values(value).some((child) => overflows(child, depth + 1)));
  return overflows(document, 0);
}

/** Dates and times stay strings. `firstLine` is where the text begins in its file. */
export function parseYaml(text: string, file: string, firstLine = 1): Json {
  const refusal = (line: number, reason: string, hint: string): Failure =>
    new Failure({
      code: "invalid_yaml",
      file,
      line: firstLine + line,
      message: `This is not valid YAML: ${reason}.`,
      hint,
    });
  let documents: unknown[];
  try {
    documents = loadAll(text, { schema: SCHEMA, maxDepth: MAX_NESTING }).filter((document) => document !== null);
  } catch (error) {
    const known = error instanceof YAMLException ? error : undefined;
    const hint =
      'Write each key once, indent with spaces, and put quotes around a value that holds ": " or begins with a symbol.';
    throw refusal(known?.mark?.line ?? 0, known?.reason ?? messageOf(error), hint);
  }
  if (documents.length > 1) throw refusal(0, "it holds several documents", "Remove the --- lines, and make one list.");
  if (text.includes("*") && expandsTooFar(documents[0])) {
    throw refusal(0, "its aliases expand without bound", "Write the values out.");
  }
  return (documents[0] ?? null) as Json;
}
