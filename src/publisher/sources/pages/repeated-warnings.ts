import type { Problem } from "../../../core/problem.ts";
import { count } from "../../../core/text.ts";

/** A folder written for another generator may have these on every page. */
const OFTEN_REPEATED = ["unread_syntax", "broken_include"];

/** Gives each such warning once, at its first place, with the number of other files that have it. */
export function withRepeatsMerged(warnings: readonly Problem[]): Problem[] {
  const repeats = new Map<string, { first: Problem; files: Set<string | undefined> }>();
  for (const warning of warnings.filter(({ code }) => OFTEN_REPEATED.includes(code))) {
    const repeat = repeats.get(warning.message) ?? { first: warning, files: new Set() };
    repeat.files.add(warning.file);
    repeats.set(warning.message, repeat);
  }
  const merged = [...repeats.values()].map(({ first, files }) => {
    const others = files.size > 1 ? ` The same goes for ${count(files.size - 1, "other file")}.` : "";
    return { ...first, message: first.message + others };
  });
  return [...warnings.filter(({ code }) => !OFTEN_REPEATED.includes(code)), ...merged];
}
