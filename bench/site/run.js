// Search and build figures, each beside its peer.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { printMachine } from "../support/report.js";
import { building } from "./building.js";
import { crawling } from "./crawling.js";
import { copyCorpus, copyManyTimes } from "./data.js";
import { handler } from "./handler.js";
import { indexing } from "./indexing.js";
import { manuals } from "./manuals.js";
import { ranking } from "./ranking.js";
import { scale } from "./scale.js";
import { serving } from "./serving.js";

const PARTS = { ranking, manuals, crawling, handler, building, serving, scale };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    questions: { type: "string" },
    only: { type: "string" },
    times: { type: "string", default: "10" },
    rounds: { type: "string", default: "5" },
  },
});
const [source, ...judged] = positionals;
if (!source || (flags.only && flags.only !== "indexing" && !PARTS[flags.only])) {
  console.error(
    "npm run bench -- <PowerShell manual's Markdown> [judged collection ...] [--questions file] [--only ranking|manuals|crawling|handler|building|serving|scale] [--times 10]",
  );
  console.error("npm run bench -- --only indexing <folder of HTML> ... [--rounds 5]");
  console.error("It needs hugo and GNU time on PATH. docs/performance.md says where the data comes from.");
  process.exit(2);
}

const [times, rounds] = [Number(flags.times), Number(flags.rounds)];

async function runOnCorpus(scratch) {
  const corpus = copyCorpus(source, join(scratch, "corpus"));
  const needsLarge = [undefined, "building"].includes(flags.only);
  const large = needsLarge ? copyManyTimes(corpus, join(scratch, "large"), times) : undefined;
  for (const [name, part] of Object.entries(PARTS))
    if (!flags.only || flags.only === name)
      await part({ corpus, large, judged, questionsFile: flags.questions, times, rounds, scratch });
}

const scratch = mkdtempSync(join(tmpdir(), "foyer-bench-"));
try {
  printMachine();
  if (flags.only === "indexing") indexing({ folders: positionals, rounds, scratch });
  else await runOnCorpus(scratch);
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
