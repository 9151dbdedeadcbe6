import { getHeapStatistics } from "node:v8";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { Failure } from "../../core/problem.ts";

const MB = 2 ** 20;
/** What a build needs beside its largest file. */
const RESERVE = 100 * MB;
/** This much is never refused, so that a small site builds on a heap below the reserve. */
const NEGLIGIBLE = 4 * MB;

// Other threads have a slightly larger heap. They take the main thread's limit, so that all refuse the same files.
const LIMIT_KEY = "foyer heap limit";
const limit = Number(getEnvironmentData(LIMIT_KEY) ?? getHeapStatistics().heap_size_limit);
setEnvironmentData(LIMIT_KEY, limit);

export function fitsInMemory(neededBytes: number): boolean {
  return neededBytes <= NEGLIGIBLE || neededBytes + RESERVE <= limit;
}

/**
 * Refuses a file whose conversion would need more memory than Node may use, since running out ends the process with no
 * word of the cause. `neededBytes` is an estimate from the file's size or its number of elements.
 */
export function checkFitsInMemory(file: string | undefined, neededBytes: number): void {
  if (fitsInMemory(neededBytes)) return;
  const enough = 2 ** Math.ceil(Math.log2((neededBytes + RESERVE) / MB));
  throw new Failure({
    code: "out_of_memory",
    file,
    message: `This file needs about ${Math.round((neededBytes + RESERVE) / MB)} MB of memory, and Node may use ${Math.round(limit / MB)} MB.`,
    hint: `Split the file, or set NODE_OPTIONS=--max-old-space-size=${enough}.`,
  });
}
