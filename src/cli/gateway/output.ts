import { childOf, isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import { count, oneLine, quote, shorten } from "../../core/text.ts";
import { printMessage, printResult } from "../base/terminal.ts";

function cell(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  const isFlat = typeof value !== "object" || (isList(value) && value.every((item) => typeof item === "string"));
  return isFlat ? oneLine([value].flat().join(", ")) : quote(value);
}

function table(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0))) ?? [];
  return rows
    .map((cells) =>
      cells
        .map((text, column) => text.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

function printRecord(record: JsonObject): void {
  const rows = Object.entries(record).map(([name, value]) => [name, cell(value)]);
  printResult(table(rows.filter(([, text]) => text !== "")));
  if (record.key || record.signing_secret) {
    printMessage(`Store the ${record.key ? "key" : "signing secret"} now. It is not shown again.`);
  }
}

function printList(items: readonly Json[], columns: readonly string[]): void {
  const header = columns.map((name) => name.toUpperCase());
  const maxWidth = (name: string): number => (name.endsWith("_url") || ["action", "reason"].includes(name) ? 2000 : 70);
  const rows = items.map((item) => columns.map((name) => shorten(cell(childOf(item, name)), maxWidth(name))));
  printResult(table([header, ...rows]));
}

/** Prints a list as a table, and one record as a line for each field. */
export function printReply(reply: Json | undefined, columns: readonly string[] | undefined): void {
  if (!isObject(reply)) {
    printMessage("Done.");
  } else if (!columns || !isList(reply.items)) {
    printRecord(reply);
  } else if (reply.items.length === 0) {
    printMessage("There are none.");
  } else {
    printList(reply.items, columns);
    if (typeof reply.total === "number") printMessage(`${count(reply.total, "match", "matches")}.`);
    if (reply.has_more) printMessage(`For more, add --cursor ${reply.next_cursor}`);
  }
}
