import * as z from "zod";
import { type Json, valueAt } from "../../core/json.ts";
import { suggest } from "../../core/suggest.ts";
import { mention, shorten } from "../../core/text.ts";
import { MAX_PAYLOAD_DEPTH } from "../../sdk/delivery.ts";
import { badField } from "./errors.ts";

/** Refuses what could not be stored and delivered as it was sent. */
export function checkStorable(value: unknown, path: string[] = []): void {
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
    checkStorable(child, path);
    path.pop();
  }
}

const TYPE_WORDS: Record<string, string> = {
  int: "a whole number",
  array: "a list",
  object: "an object",
  record: "an object",
  boolean: "true or false",
};

function ruleOf(issue: z.core.$ZodIssue): string {
  const unit =
    "origin" in issue
      ? ({ string: " characters", array: " items" } as Record<string, string>)[issue.origin ?? ""]
      : undefined;
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_WORDS[issue.expected] ?? `a ${issue.expected}`}`;
    case "invalid_value":
      return `must be one of ${issue.values.map((value) => JSON.stringify(value)).join(", ")}`;
    case "too_big":
      return `must ${unit ? "have" : "be"} at most ${issue.maximum}${unit ?? ""}`;
    case "too_small":
      return unit && issue.minimum === 1
        ? "must not be empty"
        : `must ${unit ? "have" : "be"} at least ${issue.minimum}${unit ?? ""}`;
    case "invalid_key":
      return `has a name that ${issue.issues[0] ? ruleOf(issue.issues[0]) : "is not valid"}`;
    case "invalid_format":
      return issue.format === "datetime"
        ? "must be a time such as 2027-03-01T12:00:00Z"
        : issue.format === "regex"
          ? issue.message
          : `must be a valid ${issue.format}`;
    default:
      return /^[a-z]/.test(issue.message) ? issue.message : "is not in a form that this route takes";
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
  // A credential in the wrong form must not come back in a message that gets logged.
  throw badField(field, `${ruleOf(issue)}${path.includes("credentials") ? "" : `, got ${mention(value)}`}.`);
}

/** The same for a value that lies under one field. */
export function validateField<T>(schema: z.ZodType<T>, given: Json, field: string): T {
  return validate(z.object({ [field]: schema }), { [field]: given }, "body")[field] as T;
}
