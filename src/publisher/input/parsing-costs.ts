import { checkFitsInMemory, fitsInMemory } from "./memory.ts";
import { asBuffer } from "./text.ts";

/**
 * How many bytes of heap a format takes, from parsing a file to publishing it. A file's size says little, since each
 * element or value costs far more than its text. These were measured on files that repeat one construct, and rounded up.
 */
export interface ParsingCosts {
  readonly perByte: number;
  /** What each match of a global pattern costs beyond that. */
  readonly marks: readonly (readonly [RegExp, number])[];
}

export const HTML_COSTS: ParsingCosts = {
  perByte: 12,
  marks: [
    [/<[^/]/g, 800],
    [/<(?:img|video)/gi, 700],
    [/=/g, 200],
    // A style can turn each line's end into a <br>.
    [/\n/g, 360],
    // Markdown's own marks are escaped one by one.
    [/[*_[\]~`\\|]/g, 60],
  ],
};

export const JSON_COSTS: ParsingCosts = {
  perByte: 8,
  marks: [
    [/[{[]/g, 60],
    [/[:,]/g, 25],
  ],
};

export const YAML_COSTS: ParsingCosts = {
  perByte: 8,
  marks: [
    [/:/g, 500],
    [/[{[,]|-\s/g, 350],
  ],
};

export const TOML_COSTS: ParsingCosts = {
  perByte: 12,
  marks: [
    [/[={[.]/g, 220],
    [/,/g, 30],
  ],
};

export const TABLE_COSTS: ParsingCosts = {
  perByte: 8,
  marks: [
    [/\r\n?|\n/g, 200],
    [/[,;|\t]/g, 60],
  ],
};

/** No format costs more than this for a byte. */
const MAX_COST = 1000;

function countMatches(text: string, pattern: RegExp): number {
  let count = 0;
  while (pattern.test(text)) count++;
  return count;
}

export function memoryToParse(bytes: Uint8Array, { perByte, marks }: ParsingCosts): number {
  const text = asBuffer(bytes).toString("latin1");
  return marks.reduce((sum, [pattern, cost]) => sum + countMatches(text, pattern) * cost, bytes.length * perByte);
}

/** Refuses a file that would exhaust the heap, before any of it is parsed. Most files are too small to need a count. */
export function checkParsingFits(file: string, bytes: Uint8Array, costs: ParsingCosts): void {
  if (!fitsInMemory(bytes.length * MAX_COST)) checkFitsInMemory(file, memoryToParse(bytes, costs));
}
