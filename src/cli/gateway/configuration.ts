import { readFileSync } from "node:fs";
import { isObject } from "../../core/json.ts";
import { Failure, messageOf } from "../../core/problem.ts";
import { count, lineAt } from "../../core/text.ts";
import type { Applied, Change, Configuration } from "../../sdk/client.ts";
import { printMessage, printResult } from "../base/terminal.ts";

const SIGNS = { created: "+", changed: "~", deleted: "-" };

/** The gateway checks what the file holds. */
export function readConfiguration(file: string): Configuration {
  let text = "";
  try {
    const bytes = readFileSync(file);
    // Windows PowerShell saves redirected output as UTF-16.
    const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    const parsed: unknown = JSON.parse(text);
    if (!isObject(parsed)) throw new Error("it must hold an object");
    return parsed;
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const where = position ? `, at line ${lineAt(text, Number(position))}` : "";
    throw new Failure({
      code: "invalid_configuration",
      message: `${file} cannot be read as JSON${where}: ${messageOf(error)}`,
      hint: "`foyer gateway export` prints a file of the right form.",
    });
  }
}

export function printConfiguration(configuration: unknown): void {
  // JSON may hold these control characters as they are, but the terminal's output would replace them.
  const escaped = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
  printResult(JSON.stringify(configuration, undefined, 2).replace(/[\x7f-\x9f]/g, escaped));
}

function linesOf({ section, name, change, fields, secrets = {} }: Change): string[] {
  return [
    `${SIGNS[change]} ${section}: ${name}`,
    ...fields.map(
      ({ field, from = "none", to = "none" }) => `    ${field}: ${change === "changed" ? `${from} -> ${to}` : to}`,
    ),
    ...Object.entries(secrets).map(([field, secret]) => `    ${field}: ${secret}`),
  ];
}

export function printChanges(reply: unknown): void {
  const { changes, dry_run: isDryRun } = reply as Applied;
  if (changes.length === 0) {
    printMessage("The gateway matches the file. Nothing was changed.");
    return;
  }
  printResult(changes.flatMap(linesOf).join("\n"));
  const total = count(changes.length, "change");
  printMessage(isDryRun ? `This was a dry run. Without --dry-run, it makes ${total}.` : `Made ${total}.`);
  if (changes.some(({ secrets }) => secrets)) printMessage("Store the signing secrets now. They are not shown again.");
}
