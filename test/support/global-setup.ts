import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { startPostgres } from "../../scripts/postgres.js";

const CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  return CHROMIUM_NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Provides PostgreSQL and Chromium, and warns before and after the run if either is missing. */
async function setUpFullRun(provide) {
  const [chromium, postgres] = [findChromium(), await startPostgres()];
  provide("chromiumPath", chromium ?? "");
  provide("postgresUrl", postgres?.url ?? "");
  const gaps = [
    !postgres && "PostgreSQL is not installed, so the gateway is tested on SQLite ONLY.",
    !chromium && "Chromium is not on PATH, so the tests in a browser are SKIPPED.",
  ].filter(Boolean);
  const warn = () => gaps.length > 0 && console.warn(`\n${"!".repeat(80)}\n${gaps.join("\n")}\n${"!".repeat(80)}\n`);
  if (gaps.length > 0 && process.env.FOYER_REQUIRE_ALL_TESTS) {
    postgres?.stop();
    throw new Error(`FOYER_REQUIRE_ALL_TESTS forbids skipping tests. ${gaps.join(" ")}`);
  }
  warn();
  return () => {
    postgres?.stop();
    warn();
  };
}

function setUpQuickRun(provide) {
  provide("chromiumPath", "");
  provide("postgresUrl", "");
  return () =>
    console.log("That was the quick run. `npm run test:all` adds PostgreSQL, the browser and the long tests.");
}

export default async function setUp({ provide, vite }) {
  const isQuickRun = vite.config.mode === "quick";
  provide("isQuickRun", isQuickRun);
  const finish = isQuickRun ? setUpQuickRun(provide) : await setUpFullRun(provide);
  // Tests that open a site in their own process must not crawl into the user's cache folder.
  const cache = mkdtempSync(join(tmpdir(), "foyer-cache-"));
  process.env.XDG_CACHE_HOME = cache;
  return () => {
    finish();
    rmSync(cache, { recursive: true, force: true });
  };
}
