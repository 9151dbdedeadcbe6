import { getHeapStatistics } from "node:v8";
import { Failure } from "../../core/problem.ts";

const MB = 2 ** 20;
/** What a build needs beside its largest file. */
const RESERVE = 100 * MB;

/**
 * Refuses a file whose conversion would need more memory than Node may use, since running out ends the process with no
 * word of the cause. `neededBytes` is an estimate from the file's size or its number of elements.
 */
export function checkFitsInMemory(file: string, neededBytes: number): void {
  const limit = getHeapStatistics().heap_size_limit;
  if (neededBytes + RESERVE <= limit) return;
  const enough = 2 ** Math.ceil(Math.log2((neededBytes + RESERVE) / MB));
  throw new Failure({
    code: "out_of_memory",
    file,
    message: `This file needs about ${Math.round((neededBytes + RESERVE) / MB)} MB of memory, and Node may use ${Math.round(limit / MB)} MB.`,
    hint: `Split the file, or set NODE_OPTIONS=--max-old-space-size=${enough}.`,
  });
}
