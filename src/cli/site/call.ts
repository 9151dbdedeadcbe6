import { createInterface } from "node:readline";
import type { Command } from "commander";
import { openToolbox, type SiteLocations } from "../../app/open-site.ts";
import { fromText } from "../../core/fields/from-text.ts";
import { childOf, isObject, type JsonObject } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import type { Answer, ToolListing } from "../../core/tool.ts";
import { printMessage, printResult } from "../base/terminal.ts";

function parsePairs(pairs: readonly string[], command: Command): Map<string, string> {
  const texts = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, text = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name) command.error(`error: ${mention(pair)} is not name=value. Put quotes around a value that holds spaces.`);
    if (texts.has(name)) command.error(`error: ${mention(name)} is given twice.`);
    texts.set(name, text);
  }
  return texts;
}

function typedInput(texts: ReadonlyMap<string, string>, tool: ToolListing | undefined): JsonObject {
  const schemaOf = (name: string): JsonObject => {
    const schema = childOf(tool?.inputSchema.properties, name);
    return isObject(schema) ? schema : {};
  };
  return Object.fromEntries([...texts].map(([name, text]) => [name, fromText(text, schemaOf(name))]));
}

async function askAtTerminal(summary: string): Promise<Answer> {
  printMessage(summary);
  if (!process.stdin.isTTY) return "no";
  const lines = createInterface({ input: process.stdin, output: process.stderr, prompt: "Send this? [y/N] " });
  lines.prompt();
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^\s*y(?:es)?\s*$/i.test(value ?? "") ? "yes" : "no";
}

export async function runCall(
  location: SiteLocations,
  name: string,
  pairs: readonly string[],
  command: Command,
): Promise<void> {
  const texts = parsePairs(pairs, command);
  const { consent, maxResult, maxPages } = command.opts();
  const site = openToolbox(location, { consent, maxResultKb: maxResult, maxPages });
  try {
    const tool = await site.findTool(name);
    const result = await site.callTool(name, typedInput(texts, tool), { ask: askAtTerminal });
    const { text, notes = [], isError, outcome } = result;
    const declined = outcome === "not_sent" && !isError;
    const couldAsk = process.stdin.isTTY || consent === "browser";
    if (declined) printMessage(couldAsk ? "Not sent." : "Not sent: there is no terminal to ask at.");
    else if (isError) printMessage(text);
    else printResult(text);
    notes.forEach(printMessage);
    if (isError || declined) process.exitCode = 1;
  } finally {
    await site.close();
  }
}
