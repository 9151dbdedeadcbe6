import { setFlagsFromString } from "node:v8";

/** V8's defaults suit a server that runs for days. The library leaves them alone, since it shares its process. */
export function tuneEngineForOneBuild(): void {
  // Each thread compiles its own hot code, and deep inlining costs more time than one build wins back.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
}

/**
 * On a large machine the heap would grow to four times its live size before it is collected. This does not suit
 * `foyer index`, where the trees of long pages would then set off one full collection after another.
 */
export function limitHeapGrowth(): void {
  setFlagsFromString("--heap-growing-percent=30");
}
