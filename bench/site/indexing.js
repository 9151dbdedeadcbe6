import { cpSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { median, printTable } from "../support/report.js";
import { FOYER, measured, pagefind } from "./commands.js";

function htmlSizes(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => /\.html$/.test(file));
  return files.map((file) => statSync(join(folder, file)).size);
}

/** Each tool gets a new copy, with nothing in it from an earlier run, and with its files in the system's cache. */
function onCopy(folder, scratch, index) {
  const site = join(scratch, "site");
  cpSync(folder, site, { recursive: true, dereference: true });
  const run = index(site);
  rmSync(site, { recursive: true });
  return run;
}

function compare(folder, rounds, scratch) {
  const foyer = (site) => measured(process.execPath, [FOYER, "index", site], scratch);
  const ours = [];
  const peer = [];
  // Interleaved, so that a noisy moment is shared.
  for (let round = 0; round < rounds; round++) {
    ours.push(onCopy(folder, scratch, foyer));
    peer.push(onCopy(folder, scratch, (site) => pagefind(site, scratch)));
  }
  const sizes = htmlSizes(folder);
  const ratios = ours.map(({ seconds }, round) => peer[round].seconds / seconds);
  const spread = `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;
  return [
    folder,
    sizes.length,
    Math.round(sizes.reduce((sum, size) => sum + size, 0) / 1e6),
    ...[ours, peer].map((runs) => median(runs.map(({ seconds }) => seconds)).toFixed(2)),
    `${median(ratios).toFixed(2)} (${spread})`,
    ...[ours, peer].map((runs) => Math.round(median(runs.map(({ mebibytes }) => mebibytes)))),
  ];
}

/** Times `foyer index` and Pagefind on folders of HTML. */
export function indexing({ folders, rounds, scratch }) {
  printTable([
    ["Site", "Pages", "MB", "Foyer, s", "Pagefind, s", "Times as fast", "Foyer, peak MiB", "Pagefind, peak MiB"],
    ...folders.map((folder) => compare(folder, rounds, scratch)),
  ]);
}
