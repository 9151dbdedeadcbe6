import { styleText } from "node:util";
import { describeLocation, type Problem } from "../../core/problem.ts";

/** Replaces control characters, with which a site's text could move the cursor or rewrite the screen. */
function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, "\ufffd");
}

/** Prints a message for people, on stderr. Results go to stdout. */
export function printMessage(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printResult(text: string): void {
  const line = text.endsWith("\n") ? text : `${text}\n`;
  process.stdout.write(process.stdout.isTTY ? printable(line) : line);
}

interface JsonResult {
  readonly ok: boolean;
  readonly report?: object;
  readonly errors?: readonly Problem[];
  readonly warnings?: readonly Problem[];
}

/** The one line that `--json` prints. `error` is the first of the errors, where Mira's callers look. */
export function printJson({ ok, ...rest }: JsonResult): void {
  if (!ok) process.exitCode = 1;
  printResult(JSON.stringify({ ok, schema: 1, error: rest.errors?.[0], ...rest }));
}

export function printProblems(severity: "error" | "warning" | "left out", problems: readonly Problem[]): void {
  const coloured = process.stderr.isTTY && process.stderr.hasColors();
  const colour = severity === "error" ? "red" : "yellow";
  const label = coloured ? styleText(colour, severity, { validateStream: false }) : severity;
  for (const problem of problems) {
    const location = describeLocation(problem);
    process.stderr.write(`${label}: `);
    printMessage(`${location && `${location}: `}${problem.message}\n  ${problem.hint}`);
  }
}

/** More would push the errors and the summary off the screen. */
const WARNINGS_SHOWN_PER_KIND = 10;

export function printWarnings(warnings: readonly Problem[]): void {
  for (const code of new Set(warnings.map((warning) => warning.code))) {
    const ofKind = warnings.filter((warning) => warning.code === code);
    printProblems("warning", ofKind.slice(0, WARNINGS_SHOWN_PER_KIND));
    if (ofKind.length > WARNINGS_SHOWN_PER_KIND)
      printMessage(`… and ${ofKind.length - WARNINGS_SHOWN_PER_KIND} more of this kind. --json lists them all.`);
  }
}
