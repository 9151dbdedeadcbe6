import { childOf, isList, isObject, type Json } from "../../core/json.ts";
import { oneLine, quote, shorten } from "../../core/text.ts";
import { printResult, tell } from "../base/terminal.ts";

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

/** A list as a table, and one record as a line for each field. */
export function printReply(reply: Json | undefined, columns: readonly string[] | undefined): void {
  const items = childOf(reply, "items");
  if (!isObject(reply)) tell("Done.");
  else if (!columns || !isList(items)) {
    printResult(table(Object.entries(reply).flatMap(([name, value]) => (cell(value) ? [[name, cell(value)]] : []))));
    if (reply.key || reply.signing_secret)
      tell(`Store the ${reply.key ? "key" : "signing secret"} now. It is not shown again.`);
  } else if (items.length === 0) tell("There are none.");
  else {
    printResult(
      table([
        columns.map((name) => name.toUpperCase()),
        ...items.map((item) =>
          columns.map((name) => shorten(cell(childOf(item, name)), name.endsWith("_url") ? 2000 : 70)),
        ),
      ]),
    );
    if (reply.has_more) tell(`For more, add --cursor ${reply.next_cursor}`);
  }
}
