/** FOYER_FUZZ_RUNS makes the property tests run that many times as long, and FOYER_FUZZ_SEED starts them elsewhere. */
export const RUNS = Number(process.env.FOYER_FUZZ_RUNS ?? 1);

/** Random choices that are the same in every run. */
export function seeded(seed) {
  let state = Math.imul(seed + Number(process.env.FOYER_FUZZ_SEED ?? 0), 0x9e3779b1) || 1;
  const fraction = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  for (let round = 0; round < 4; round++) fraction();
  const below = (limit) => Math.floor(fraction() * limit);
  return {
    fraction,
    below,
    pick: (choices) => choices[below(choices.length)],
    /** Up to `most` of the pieces, joined. */
    text: (pieces, most) => Array.from({ length: below(most + 1) }, () => pieces[below(pieces.length)]).join(""),
    list: (length, make) => Array.from({ length }, (_, at) => make(at)),
  };
}

/** Checks a property on `cases` seeded inputs, and names the seed of one that fails. */
export function forSeeds(cases, check) {
  for (let seed = 1; seed <= cases * RUNS; seed++) {
    try {
      check(seeded(seed));
    } catch (error) {
      error.message = `Seed ${seed}: ${error.message}`;
      throw error;
    }
  }
}
