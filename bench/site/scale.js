import { join } from "node:path";
import { printTable } from "../support/report.js";
import { coldBuild } from "./commands.js";
import { writeDistinctPages } from "./data.js";
import { firstCallBytes } from "./static-host.js";

const PAGES = 100_000;

/** Builds a site whose pages all differ, so that search can fold none of them. */
export async function scale({ corpus, scratch }) {
  const root = writeDistinctPages(corpus, join(scratch, "distinct"), PAGES);
  const built = join(scratch, "built-distinct");
  const { seconds, mebibytes } = coldBuild(root, built, scratch);
  const calls = [["list_pages"], ["site_info"], ["search", { query: "remove a registry key" }]];
  const fetched = await firstCallBytes(built, calls);
  printTable([
    [`${PAGES.toLocaleString("en")} distinct pages`, "Foyer"],
    ["A cold build", `${seconds.toFixed(0)} s, ${Math.round(mebibytes)} MiB at its peak`],
    ...fetched.map(({ plain, gzip }, at) => [
      `Fetched by a first ${calls[at][0]}`,
      `${Math.round(plain / 1000)} KB, ${Math.round(gzip / 1000)} KB with gzip`,
    ]),
  ]);
}
