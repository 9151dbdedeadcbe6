import { distance } from "fastest-levenshtein";
import { mention } from "./text.ts";

/** The known names most like `wanted`, best first. */
export function nearest(wanted: string, known: Iterable<string>, limit: number): string[] {
  const target = wanted.toLowerCase().slice(0, 200);
  const lastSegment = target.split("/").findLast(Boolean) ?? target;
  return [...known]
    .map((name) => {
      const lower = name.toLowerCase();
      const edits = distance(target, lower) / Math.max(target.length, lower.length);
      // A page asked for in the wrong folder is closer than its edit distance says.
      return { name, score: lastSegment.length > 2 && lower.includes(lastSegment) ? edits / 3 : edits };
    })
    .sort((a, b) => a.score - b.score)
    .slice(0, limit)
    .map(({ name }) => name);
}

/** Words a hint for an unknown name. It names the likely typo if there is one, and otherwise lists the choices. */
export function suggest(wanted: string, known: readonly string[]): string {
  const [best] = nearest(wanted, known, 1);
  if (best === undefined) return "There are none.";
  const edits = distance(wanted.toLowerCase().slice(0, 200), best.toLowerCase());
  if (edits <= Math.min(3, Math.ceil(best.length / 3))) return `Did you mean ${mention(best)}?`;
  return known.length <= 12
    ? `Choose from ${known.map(mention).join(", ")}.`
    : `The nearest are ${nearest(wanted, known, 5).map(mention).join(", ")}.`;
}
