import type * as z from "zod";

const TYPE_NAMES: Record<string, string> = {
  int: "a whole number",
  array: "a list",
  object: "an object",
  record: "an object",
  boolean: "true or false",
};

/** What the limits of a string or a list count. A number's limits have no unit. */
const UNITS: Record<string, string> = { string: "characters", array: "items" };

function describeLimit(direction: "at least" | "at most", limit: number | bigint, origin: string): string {
  const unit = UNITS[origin];
  if (!unit) return `must be ${direction} ${limit}`;
  if (direction === "at least" && limit === 1) return "must not be empty";
  return `must have ${direction} ${limit} ${unit}`;
}

/**
 * Words the rule that a value broke, to follow the name of its key: "must be a list".
 * `fallback` is used for an issue that has no wording here and none in its schema.
 */
export function describeIssue(issue: z.core.$ZodIssue, fallback = "is not valid"): string {
  if (issue.code === "invalid_type") return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
  // Messages in our schemas continue a sentence, while zod's defaults begin with a capital.
  if (/^[a-z]/.test(issue.message)) return issue.message;
  switch (issue.code) {
    case "invalid_value":
      return `must be one of ${issue.values.map((value) => JSON.stringify(value)).join(", ")}`;
    case "too_big":
      return describeLimit("at most", issue.maximum, issue.origin);
    case "too_small":
      return describeLimit("at least", issue.minimum, issue.origin);
    case "invalid_key":
      return `has a name that ${issue.issues[0] ? describeIssue(issue.issues[0], fallback) : "is not valid"}`;
    case "invalid_format":
      if (issue.format === "datetime") return "must be a time such as 2027-03-01T12:00:00Z";
      return issue.format === "regex" ? issue.message : `must be a valid ${issue.format}`;
    default:
      return fallback;
  }
}
