// Compares the copies that `foyer index` makes with what Chromium shows: node bench/fidelity/run.js <site folder>...
// README.md, beside this file, gives the rules.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { printTable } from "../support/report.js";
import { closeBrowser, viewPages } from "./browser.js";
import { indexSite } from "./foyer.js";
import { judgeSite, SHORTEST_RUN } from "./judge.js";

const LONGEST_QUOTE = 40;

async function measure(source) {
  const name = basename(source);
  const folder = mkdtempSync(join(tmpdir(), "foyer-fidelity-"));
  try {
    cpSync(source, folder, { recursive: true, dereference: true });
    const { pages, losses } = indexSite(folder);
    const viewed = [];
    const views = await viewPages(folder, pages);
    for (const page of pages) {
      const view = views.get(page);
      if (view.error) {
        console.error(`${name}/${page.file} was not judged: ${view.error}`);
        process.exitCode = 1;
      } else {
        viewed.push({ ...page, view });
      }
    }
    const { words, runs } = judgeSite(viewed);
    if (process.env.SHOW_MISSES) printMisses(name, runs);
    return { name, pages: viewed.length, losses, counts: countsOf(words, runs) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function causeOf(words) {
  if (words.every(({ isIconButton }) => isIconButton)) return ", icon buttons";
  return words.every(({ scripted }) => scripted) ? ", by script" : "";
}

function printMisses(site, runs) {
  for (const { kind, file, words } of runs) {
    const isShortMiss = kind === "missing" && process.env.SHOW_MISSES === "all";
    if (words.length < SHORTEST_RUN && !isShortMiss) continue;
    const cause = causeOf(words);
    const quote = words.slice(0, LONGEST_QUOTE).map(({ word }) => word);
    console.log(`${kind} ${site}/${file} (${words.length}${cause}): ${quote.join(" ")}`);
  }
}

function countsOf(words, runs) {
  const wordsIn = (place) => words.filter((word) => word.place === place);
  const longRuns = (kind) => runs.filter((run) => run.kind === kind && run.words.length >= SHORTEST_RUN).length;
  return {
    "Visible words": words.length,
    "As navigation": wordsIn("navigation").length,
    "Covered by losses": wordsIn("loss").length,
    "Missing words": wordsIn("missing").length,
    "Of those, by script": wordsIn("missing").filter(({ scripted }) => scripted).length,
    "Of those, icon buttons": wordsIn("missing").filter(({ isIconButton }) => isIconButton).length,
    "Missing runs": longRuns("missing"),
    "Added runs": longRuns("added"),
    "Unrevealed runs": longRuns("unrevealed"),
  };
}

function totalOf(sites) {
  const sum = (valueIn) => sites.reduce((total, site) => total + valueIn(site), 0);
  const columns = Object.keys(sites[0].counts);
  return {
    name: "Total",
    pages: sum((site) => site.pages),
    losses: sum((site) => site.losses),
    counts: Object.fromEntries(columns.map((column) => [column, sum((site) => site.counts[column])])),
  };
}

function rowOf({ name, pages, losses, counts }) {
  const share = 1 - counts["Missing words"] / counts["Visible words"];
  // Rounding down keeps a near miss from reading as a pass.
  const percent = Number.isNaN(share) ? "-" : `${(Math.floor(share * 10_000) / 100).toFixed(2)}%`;
  return [name, pages, percent, ...Object.values(counts), losses];
}

const folders = process.argv.slice(2);
if (folders.length === 0) {
  console.error("Name one or more folders of built HTML: npm run bench:fidelity -- <site folder>...");
  process.exit(2);
}
const sites = [];
try {
  for (const folder of folders) sites.push(await measure(folder));
} finally {
  await closeBrowser();
}
const header = ["Site", "Pages", "Accounted for", ...Object.keys(sites[0].counts), "Losses reported"];
printTable([header, ...[...sites, totalOf(sites)].map(rowOf)]);
