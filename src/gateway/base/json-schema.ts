import { createContext, Script } from "node:vm";
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";
import { type Json, type JsonObject, nestsDeeperThan, valueAt } from "../../core/json.ts";
import { messageOf } from "../../core/problem.ts";
import { mention, shorten } from "../../core/text.ts";
import { type ApiError, badField } from "./errors.ts";

const MAX_SCHEMA_BYTES = 64 * 1024;
const MAX_SCHEMA_DEPTH = 32;
const COMPILE_BUDGET_MS = 1500;
const CHECK_BUDGET_MS = 250;
/** Below this product of sizes, a schema with none of the costly keywords cannot take long, and skips the watchdog. */
const CHEAP_WORK = 2_000_000;
const COSTLY_KEYWORDS = /"(?:\$ref|\$dynamicRef|\$recursiveRef|uniqueItems|pattern|patternProperties|format)":/;

/** RE2 never backtracks. It lacks lookarounds, so those patterns use the native engine, under the watchdog. */
function compilePattern(pattern: string, flags: string): { test(text: string): boolean } {
  const native = new RegExp(pattern, flags);
  try {
    const linear = RE2JS.compile(RE2JS.translateRegExp(pattern));
    // Ajv tells patterns apart by their text.
    return Object.assign({ test: (text: string) => linear.matcher(text).find() }, { toString: () => String(native) });
  } catch {
    return native;
  }
}

const AJV_OPTIONS: Options = {
  strict: false,
  logger: false,
  ownProperties: true,
  inlineRefs: false,
  multipleOfPrecision: 9,
  code: { regExp: Object.assign(compilePattern, { code: "compilePattern" }) },
};

const watchdog = { context: createContext({ work: undefined }), script: new Script("work()") };

/** V8 stops the work when its time is up, whatever it is doing. */
function withinBudget<T>(milliseconds: number, work: () => T): T {
  watchdog.context.work = work;
  return watchdog.script.runInContext(watchdog.context, { timeout: milliseconds });
}

/** The timeout is made in the watchdog's context, so it is no instance of our Error. */
function isOverBudget(error: unknown): boolean {
  return (error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" || error instanceof RangeError;
}

const metaCheckers = { old: new Ajv({ strict: false }), current: new Ajv2020({ strict: false }) };

function compile({ $schema, ...schema }: JsonObject): ValidateFunction {
  const isOld = /draft-0[467]/.test(String($schema));
  const meta = isOld ? metaCheckers.old : metaCheckers.current;
  if (!meta.validateSchema(schema)) throw new Error(meta.errorsText(meta.errors?.slice(0, 1), { dataVar: "#" }));
  return withinBudget(COMPILE_BUDGET_MS, () => {
    // Each schema gets its own instance, since a shared one would share $id between organizations.
    const ajv = new (isOld ? Ajv : Ajv2020)({ ...AJV_OPTIONS, meta: false, validateSchema: false });
    const validate = formats.default(ajv).compile(schema);
    // An async validator returns a promise, which would pass every input.
    if ("$async" in validate) throw new Error("$async is not supported");
    return validate;
  });
}

const compiled = new LRUCache<string, ValidateFunction>({
  max: 2000,
  maxSize: 8 * 1024 * 1024,
  sizeCalculation: (_validate, text) => text.length,
  memoMethod: (text) => compile(JSON.parse(text)),
});

/** Refuses a schema that is invalid or too costly. */
export function checkSchema(field: string, schema: JsonObject | null | undefined): void {
  if (!schema) return;
  const text = JSON.stringify(schema);
  if (Buffer.byteLength(text) > MAX_SCHEMA_BYTES)
    throw badField(field, `is larger than ${MAX_SCHEMA_BYTES / 1024} KB.`);
  if (nestsDeeperThan(schema, MAX_SCHEMA_DEPTH)) throw badField(field, `nests over ${MAX_SCHEMA_DEPTH} deep.`);
  try {
    const validate = compiled.memo(text);
    withinBudget(CHECK_BUDGET_MS, () => validate({}));
  } catch (error) {
    throw badField(
      field,
      isOverBudget(error)
        ? "is too costly to check. Simplify its references."
        : `is not a usable JSON Schema: ${shorten(messageOf(error), 300)}.`,
    );
  }
}

function errorFor({ instancePath, keyword, params, message }: ErrorObject, input: JsonObject): ApiError {
  const steps = instancePath
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const field = (last?: string): string =>
    shorten(["input", ...steps, ...(last === undefined ? [] : [last])].join("."), 200);
  if (params.missingProperty !== undefined) return badField(field(params.missingProperty), "is required.");
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra !== undefined) return badField(field(extra), "is not a field that this action takes.");
  const rule =
    keyword === "enum" ? `must be one of ${mention(params.allowedValues)}` : shorten(message ?? "is not valid", 300);
  const value: Json | undefined = steps.length > 0 ? valueAt(input, steps.join(".")) : undefined;
  return badField(field(), value === undefined ? `${rule}.` : `${rule}, got ${mention(value)}.`);
}

/**
 * Checks an input against a stored schema. `size` is the length of its JSON. `isCertain` is false if the check ran out
 * of time.
 */
export function findViolation(
  schemaText: string,
  input: JsonObject,
  size: number,
): { error: ApiError; isCertain: boolean } | undefined {
  const validate = compiled.memo(schemaText);
  try {
    const isCheap = schemaText.length * size < CHEAP_WORK && !COSTLY_KEYWORDS.test(schemaText);
    if (isCheap ? validate(input) : withinBudget(CHECK_BUDGET_MS, () => validate(input))) return undefined;
  } catch (error) {
    if (!isOverBudget(error)) throw error;
    return {
      error: badField(
        "input",
        "is too costly to check against this action's schema. Send less, or simplify the schema.",
      ),
      isCertain: false,
    };
  }
  // The last error is the outermost: for anyOf, the choice and not one of its branches.
  const error = validate.errors?.at(-1);
  return { error: error ? errorFor(error, input) : badField("input", "is not valid."), isCertain: true };
}
