import * as fc from "fast-check";

/** FOYER_FUZZ_RUNS makes the property tests run that many times as long. */
export const RUNS = Number(process.env.FOYER_FUZZ_RUNS ?? 1);
/** The seed is fixed, so that every run tries the same inputs unless FOYER_FUZZ_SEED is set. */
const SEED = Number(process.env.FOYER_FUZZ_SEED ?? 1);

/** Checks a property on `cases` inputs. A failure is shrunk, and reported with its seed. */
export async function checkProperty(cases, property, options = {}) {
  await fc.assert(property, { numRuns: cases * RUNS, seed: SEED, ...options });
}

/** Text made of up to `maxPieces` of the given pieces. */
export function textOf(pieces, maxPieces) {
  return fc.array(fc.constantFrom(...pieces), { maxLength: maxPieces, size: "max" }).map((chosen) => chosen.join(""));
}

/** Returns a function that draws one value from an arbitrary, for a test that only needs repeatable data. */
export function sampler() {
  let seed = SEED;
  return (arbitrary) => fc.sample(arbitrary, { numRuns: 1, seed: seed++, unbiased: true })[0];
}
