import { createRequire } from "node:module";
import { type JsonObject, nestsDeeperThan } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { MAX_NESTING } from "../../format/limits.ts";

// Front matter is read synchronously, so `require` is the way to load the parser only for a site that has TOML.
const require = createRequire(import.meta.url);

const STRING = /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'/s.source;
const COMMENT = /#[^\n]*/.source;
const TIME = /\d\d:\d\d(?::\d\d(?:\.\d+)?)?/.source;
const DATE = `\\d{4}-\\d\\d-\\d\\d(?:[Tt ]${TIME}(?:[Zz]|[+-]\\d\\d:\\d\\d)?)?`;
const TOKEN = new RegExp(`${STRING}|${COMMENT}|(?<![\\w:-])(${DATE}|${TIME})(?![\\w:-])`, "gs");

/** The parser would turn a date into a `Date`, which forgets how it was written and moves 30 February into March. */
function quoteDates(text: string): string {
  return text.replace(TOKEN, (token, date?: string) => (date ? `"${date}"` : token));
}

/** A long id, `inf` and `nan` become text, since no JSON number says the same. */
function keepExact(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "number" || Number.isFinite(value)) return value;
  return Number.isNaN(value) ? "nan" : String(value).replace("Infinity", "inf");
}

/** Dates and times stay the strings that were written. `firstLine` is where the text begins in its file. */
export function parseToml(text: string, file: string, firstLine = 1): JsonObject {
  const { parse, TomlError }: typeof import("smol-toml") = require("smol-toml");
  const refusal = (line: number, reason: string, hint: string): Failure =>
    new Failure({
      code: "invalid_toml",
      file,
      line: firstLine + line - 1,
      message: `This is not valid TOML: ${reason}.`,
      hint,
    });
  let table: unknown;
  try {
    table = parse(quoteDates(text), { integersAsBigInt: "asNeeded", maxDepth: MAX_NESTING });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [reason = ""] = error.message.replace("Invalid TOML document: ", "").split("\n", 1);
    if (/[^\S \t]/.test(text.split("\n")[error.line - 1] ?? "")) {
      throw refusal(error.line, `${reason}, on a line with a special space`, "Type an ordinary space in its place.");
    }
    throw refusal(error.line, reason, 'Write each key once, as key = "value", with straight quotes around text.');
  }
  if (nestsDeeperThan(table, MAX_NESTING))
    throw refusal(1, `its values nest over ${MAX_NESTING} deep`, "Flatten them.");
  return JSON.parse(JSON.stringify(table, keepExact));
}
