import { Readable } from "node:stream";
import { childOf, type Json, withoutKeys } from "../../../core/json.ts";
import { pagesOf } from "../../../sdk/every-page.ts";
import type { InboxRequest } from "../../../sdk/wire/inbox.ts";
import type { Caller } from "../../access/callers.ts";
import { plainText } from "../../base/plain-text.ts";
import { listRequests, type RequestFilter } from "../../kinds/inbox/requests.ts";
import type { Database } from "../../store/database.ts";

/** An action with no declared fields lets visitors name any number of them. */
const MAX_FIELD_COLUMNS = 200;
const OWN_COLUMNS = ["Reference", "Received (UTC)", "Action", "Status"];
/**
 * A formula can also start after a separator, since a spreadsheet that splits on semicolons or tabs ignores our
 * quotes.
 */
const FORMULA_START = /(^|[;\t\r\n])(?=[ "\p{Z}\p{Cf}\0-\b]{0,64}[=+\-@＝＋－＠])|^(?=[\s\p{Cc}])/gu;

/** A spreadsheet would run text that begins like a formula, so an apostrophe goes before it. */
function cell(value: Json | undefined): string {
  if (typeof value === "number") return String(value);
  return `"${plainText(value).replace(FORMULA_START, "$1'").replaceAll('"', '""')}"`;
}

function line(values: readonly (Json | undefined)[]): string {
  return `${values.map(cell).join(",")}\r\n`;
}

function batches(database: Database, caller: Caller, filter: RequestFilter): AsyncGenerator<InboxRequest[]> {
  return pagesOf((page) => listRequests(database, caller, { ...filter, ...page }));
}

/** Reads the requests twice, first for the columns, so that no export is held in memory. */
async function* csvText(database: Database, caller: Caller, filter: RequestFilter): AsyncGenerator<string> {
  const seen = new Set<string>();
  let newestId: string | undefined;
  for await (const requests of batches(database, caller, filter)) {
    newestId ??= requests[0]?.id;
    for (const name of requests.flatMap(({ input }) => Object.keys(input)))
      if (seen.size <= MAX_FIELD_COLUMNS) seen.add(name);
  }
  const names = [...seen].slice(0, MAX_FIELD_COLUMNS);
  const hasOthers = seen.size > names.length;
  // Excel reads UTF-8 only after a BOM.
  yield `\ufeff${line([...OWN_COLUMNS, ...names, ...(hasOthers ? ["Other fields"] : [])])}`;
  for await (const requests of batches(database, caller, filter)) {
    // A request that came after the first pass is left out, since it may have a field with no column.
    for (const { reference, created_at, action_name, status, input } of requests.filter(
      ({ id }) => id <= (newestId ?? ""),
    )) {
      const own = [reference, created_at.slice(0, 19).replace("T", " "), action_name, status];
      yield line([
        ...own,
        ...names.map((name) => childOf(input, name)),
        ...(hasOthers ? [withoutKeys(input, names)] : []),
      ]);
    }
  }
}

export function csvResponse(database: Database, caller: Caller, filter: RequestFilter): Response {
  const bytes = Readable.from(csvText(database, caller, filter), { objectMode: false });
  return new Response(Readable.toWeb(bytes) as ReadableStream, {
    headers: {
      "content-type": "text/csv; charset=utf-8",
      "content-disposition": `attachment; filename="inbox-${new Date().toISOString().slice(0, 10)}.csv"`,
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
    },
  });
}
