import { loadStemmers } from "../../../search/analysis/languages.ts";
import { type Counted, type CountInput, TermCounter } from "../../../search/write/counts.ts";
import type { CountAll } from "../../../search/write/indexer.ts";
import type { ThreadPool } from "../../threads/pool.ts";
import { outputOf, type Task, type Work } from "../../threads/task.ts";

/** Its context is the languages that need a stemmer. */
export const termCountsTask: Task<ReadonlySet<string>, CountInput, Counted> = {
  name: "termCounts",
  async start(languages): Promise<Work<CountInput, Counted>> {
    const counter = new TermCounter(await loadStemmers(languages));
    return (input) => counter.count(input);
  },
  sizeOf: ({ document }) => document.text.length,
};

export function countOn(threads: ThreadPool): CountAll {
  return async function* (inputs) {
    const languages = new Set(inputs.map(({ language }) => language));
    const jobs = inputs.map((input) => ({ input }));
    for await (const [{ input }, outcome] of threads.run(termCountsTask, languages, jobs))
      yield [input, outputOf(outcome)];
  };
}
