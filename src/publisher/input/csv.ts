import { createRequire } from "node:module";
import { decodeBuffer } from "encoding-sniffer";
import type { JsonObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { count, lineAt, mention, oneLine } from "../../core/text.ts";
import { checkFitsInMemory } from "./memory.ts";
import { TABLE_COSTS } from "./parsing-costs.ts";
import { asBuffer } from "./text.ts";

// Data files are read synchronously, so `require` is the way to load the parser only for a site that has a table.
const require = createRequire(import.meta.url);

interface Row {
  readonly line: number;
  readonly cells: readonly string[];
}

/** A spreadsheet writes semicolons in a country whose decimal mark is the comma. */
const DELIMITERS = ["\t", ";", ",", "|"];
/** Excel's own way to name the delimiter, on the first line. */
const DELIMITER_LINE = /^"?sep=(.)"?[^\S\n]*(?=\n)/i;
const SAMPLE_LENGTH = 65_536;
const BYTE_ORDER_MARK_LENGTH = 3;
/** The bytes of heap that a record takes, and each of its cells, and each letter of a cell's name. */
const ROW_COST = 200;
const CELL_COST = 60;
const NAME_COST = 4;

function refusal(file: string, line: number, message: string, hint: string): Failure {
  return new Failure({ code: "invalid_csv", file, line, message, hint });
}

function unclosedQuote(file: string, line: number): Failure {
  const hint = 'Close the quote. Inside quotes, write a quote mark twice: "".';
  return refusal(file, line, "A quoted cell in this row does not end where it should.", hint);
}

/** Excel's "Unicode text" is UTF-16 with a byte-order mark. Nothing in a file tells one older encoding from another. */
function decode(bytes: Uint8Array, file: string): string {
  const decoded = decodeBuffer(asBuffer(bytes), { defaultEncoding: "utf-8", maxBytes: BYTE_ORDER_MARK_LENGTH });
  const text = decoded.replace(/\r\n?/g, "\n");
  const garbled = text.search(/[\ufffd\0]/);
  if (garbled === -1) return text;
  throw new Failure({
    code: "not_utf8",
    file,
    line: lineAt(text, garbled),
    message: "The file is not UTF-8 text.",
    hint: 'Save it again as "CSV UTF-8".',
  });
}

/** Takes the delimiter that is on the most lines, since a title or a decimal comma may hold another. */
function delimiterOf(text: string, file: string): string {
  if (/\.tsv$/i.test(file) && text.includes("\t")) return "\t";
  const lines = text
    .slice(0, SAMPLE_LENGTH)
    .replace(/"[^"]*"/g, "")
    .trim()
    .split("\n");
  const linesWith = (mark: string): number => lines.filter((line) => line.includes(mark)).length;
  const firstRow = lines.find((line) => DELIMITERS.some((mark) => line.includes(mark))) ?? "";
  const inFirstRow = (mark: string): number => firstRow.split(mark).length;
  const [best = ","] = DELIMITERS.toSorted((a, b) => linesWith(b) - linesWith(a) || inFirstRow(b) - inFirstRow(a));
  return best;
}

function readRows(text: string, file: string): Row[] {
  const { parse, CsvError }: typeof import("csv-parse/sync") = require("csv-parse/sync");
  const delimiter = DELIMITER_LINE.exec(text)?.[1] ?? delimiterOf(text, file);
  const rows: Row[] = [];
  let line = 1;
  try {
    parse(text.replace(DELIMITER_LINE, ""), {
      delimiter,
      ltrim: true,
      relax_column_count: true,
      // People type a 12" pizza without quoting the cell.
      relax_quotes: true,
      on_record: (record: string[], { lines }) => {
        // With relaxed quotes, a quote that is never closed would swallow the rows up to the next quote mark.
        if (record.some((cell) => /^"[^"]*\n[^"]*"[^"]/.test(cell))) throw unclosedQuote(file, line);
        rows.push({ line, cells: record.map((cell) => cell.trim()) });
        line = lines + 1;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw unclosedQuote(file, line);
  }
  return rows.filter(({ cells }) => cells.some(Boolean));
}

function filledCount({ cells }: Row): number {
  return cells.filter(Boolean).length;
}

function columnNames(header: Row, records: readonly Row[], file: string): string[] {
  if (filledCount(header) === 1 && records.some((row) => filledCount(row) > 1)) {
    const message = `The first row has only ${mention(header.cells.find(Boolean) ?? "")}, and later rows have more cells.`;
    const hint = "Delete any title above the columns' names, and put quotes around a cell that holds a comma.";
    throw refusal(file, header.line, message, hint);
  }
  const names = header.cells.map(oneLine);
  const repeated = names.find((name, index) => name && names.indexOf(name) !== index);
  if (repeated) throw refusal(file, header.line, `Two columns are named ${mention(repeated)}.`, "Rename one of them.");
  return names;
}

function recordOf({ line, cells }: Row, names: readonly string[], file: string): JsonObject {
  const unnamed = cells.findIndex((cell, index) => cell && !names[index]);
  if (unnamed !== -1) {
    const columns = count(names.filter(Boolean).length, "column");
    const message = `${mention(cells[unnamed] ?? "")} is in column ${unnamed + 1}, which has no name. The first row names ${columns}.`;
    throw refusal(file, line, message, "Name every column, and put quotes around a cell that holds the delimiter.");
  }
  return Object.fromEntries(names.flatMap((name, index) => (name ? [[name, cells[index] ?? ""]] : [])));
}

/**
 * Reads CSV or TSV as a list of records, whose keys are in the first row. Every cell stays text, since a table does not
 * say whether 007, 1.234 or 01/02 is a number, a date or a code.
 */
export function parseCsv(bytes: Uint8Array, file: string): JsonObject[] {
  const [header, ...records] = readRows(decode(bytes, file), file);
  if (!header) throw refusal(file, 1, "The file is empty.", "Write the columns' names in the first row.");
  const names = columnNames(header, records, file);
  // As JSON, every record repeats the names of all columns, however few of its cells are written.
  const recordCost = names.reduce((sum, name) => sum + CELL_COST + name.length * NAME_COST, ROW_COST);
  checkFitsInMemory(file, bytes.length * TABLE_COSTS.perByte + records.length * recordCost);
  return records.map((row) => recordOf(row, names, file));
}
