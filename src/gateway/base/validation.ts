import * as z from "zod";
import { type Json, valueAt } from "../../core/json.ts";
import { describeIssue } from "../../core/schema-issue.ts";
import { suggest } from "../../core/suggest.ts";
import { mention, shorten } from "../../core/text.ts";
import { MAX_PAYLOAD_DEPTH } from "../../sdk/delivery.ts";
import { badField } from "./errors.ts";

/** A secret in the wrong form must not come back in a message that gets logged. */
const SECRET_FIELDS = /(?:^|\.)(?:(?:credentials|variables)(?:\.|$)|(?:endpoint_url|notify|notify\.url)$)/;

/**
 * Refuses JSON that could not be stored and delivered unchanged: a number that has lost digits, or too deep a nesting.
 * A field whose path ends with `except` is not checked.
 */
export function checkStorable(value: unknown, path: string[] = [], except?: string): void {
  if (except !== undefined && `.${path.join(".")}`.endsWith(`.${except}`)) return;
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw badField(
      shorten(path.join("."), 200) || "body",
      "is a number too large to keep exactly. Send it as a string.",
    );
  }
  if (typeof value !== "object" || value === null) return;
  if (path.length > MAX_PAYLOAD_DEPTH) throw badField(path[0] ?? "body", `nests over ${MAX_PAYLOAD_DEPTH} deep.`);
  for (const [key, child] of Object.entries(value)) {
    path.push(key);
    checkStorable(child, path, except);
    path.pop();
  }
}

/** Checks one part of a request, and refuses it by naming the first field at fault. */
export function validate<T>(schema: z.ZodType<T>, given: Json, whole: "body" | "query" | "headers"): T {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  // A misspelt field also makes the right one missing, and is the better thing to tell.
  const issue = result.error.issues.find(({ code }) => code === "unrecognized_keys") ?? result.error.issues[0];
  const path = issue?.path.map(String) ?? [];
  if (issue?.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    const hint =
      path.length === 0 && schema instanceof z.ZodObject ? ` ${suggest(key, Object.keys(schema.shape))}` : "";
    throw badField(shorten([...path, key].join("."), 200), `is not a known field.${hint}`);
  }
  const value = path.length > 0 ? valueAt(given, path.join(".")) : given;
  const field = shorten(path.join("."), 200) || whole;
  if (!issue || value === undefined) throw badField(field, "is required.");
  const quoted = SECRET_FIELDS.test(path.join(".")) ? "" : `, got ${mention(value)}`;
  throw badField(field, `${describeIssue(issue, "is not in a form that this route takes")}${quoted}.`);
}

/** Like `validate`, for the value of one field. */
export function validateField<T>(schema: z.ZodType<T>, given: Json, field: string): T {
  return validate(z.object({ [field]: schema }), { [field]: given }, "body")[field] as T;
}
