import { createScanner, findNodeAtLocation, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import type { Json } from "../../core/json.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { lineAt, mention } from "../../core/text.ts";
import { MAX_NESTING } from "../../format/limits.ts";

function syntaxAdvice(text: string, offset: number, code: string): [message: string, hint: string] {
  const next = text[offset] ?? "";
  if (!text.trim()) return ["The file is empty.", "Write a JSON value, such as {}, or delete the file."];
  if (code === "InvalidCommentToken") return ["JSON has no comments.", "Remove the comment."];
  if (/['“”‘’]/.test(next)) return [`JSON does not take the quote mark ${next}.`, 'Use straight double quotes: ".'];
  if (/[^\S \t\n]/.test(next))
    return ["JSON does not take this special space.", "Type an ordinary space in its place."];
  const words = code.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  const rest = text.slice(offset).split("\n", 1)[0] ?? "";
  return [
    `This is not valid JSON: ${words} at ${rest ? mention(rest) : "the end"}.`,
    "Check commas, quotes and brackets here.",
  ];
}

/** Parses strict JSON. It also refuses what JSON.parse would silently change: repeated keys and overlong numbers. */
export function parseJson(text: string, file: string): Json {
  const refuse = (offset: number, message: string, hint: string): never => {
    const problem: Problem = { code: "invalid_json", file, line: lineAt(text, offset), message, hint };
    throw new Failure(problem);
  };
  const open: Set<string>[] = [];
  const enter = (offset: number): void => {
    if (open.push(new Set()) > MAX_NESTING) refuse(offset, `Values nest over ${MAX_NESTING} deep.`, "Flatten them.");
  };
  const leave = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty: (key, offset) => {
        if (open.at(-1)?.has(key)) refuse(offset, `The key ${mention(key)} appears twice.`, "Keep one of them.");
        open.at(-1)?.add(key);
      },
      onLiteralValue: (value, offset, length) => {
        if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return;
        const written = text.slice(offset, offset + length);
        if (Number.isFinite(value) && /[.e]/i.test(written)) return;
        refuse(offset, `The number ${written} is too long to keep exactly.`, "Put it in double quotes.");
      },
      onError: (code, offset) => {
        const before = text.slice(0, offset).trimEnd();
        if (before.endsWith(",") && /[\]}]/.test(text[offset] ?? "")) {
          refuse(before.length - 1, "JSON allows no comma after the last item.", "Remove the trailing comma.");
        }
        refuse(offset, ...syntaxAdvice(text, offset, printParseErrorCode(code)));
      },
    },
    { disallowComments: true },
  );
  return JSON.parse(text);
}

/** Where the object that opens at `start` closes, or the end of the text if it never does. */
export function jsonObjectEnd(text: string, start: number): number {
  const scanner = createScanner(text);
  scanner.setPosition(start);
  let depth = 0;
  do {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === "{") depth++;
    if (first === "}") depth--;
  } while (depth > 0 && scanner.getPosition() < text.length);
  return scanner.getPosition();
}

/** The line of a key, or of the nearest enclosing one that exists. */
export function lineOfKey(text: string, path: readonly (string | number)[]): number {
  const tree = parseTree(text);
  for (let depth = path.length; tree && depth > 0; depth--) {
    const node = findNodeAtLocation(
      tree,
      path.slice(0, depth).map((step) => (/^\d+$/.test(String(step)) ? Number(step) : step)),
    );
    if (node) return lineAt(text, node.offset);
  }
  return 1;
}
