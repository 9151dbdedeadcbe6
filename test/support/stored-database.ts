import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "./command.ts";
import { apiOf, newDatabase, runScript, startNode } from "./gateway.ts";

/** So that nothing in a fixture is pruned, however old it gets. */
const KEEP_ALL = ["--job-retention", "36500d", "--audit-retention", "36500d"];

export function readFixture(path) {
  return readFileSync(join(REPOSITORY, "test/fixtures", path), "utf8");
}

/** The tables that a dump names after these words. */
export function tablesAfter(words, dump) {
  return new Set(dump.match(new RegExp(`(?<=^${words} )[\\w.]+`, "gm")));
}

/** Restores a dump as an operator would, with none of the gateway's code. */
export async function restore(store, dump) {
  const location = await newDatabase(store);
  await runScript(location, dump);
  return location;
}

/** Starts `foyer serve` on a restored fixture. It gives what the fixture's JSON file knows, with a caller for each key. */
export async function serveFixture(location, jsonPath, flags = []) {
  const { secretKey, keys, ...known } = JSON.parse(readFixture(jsonPath));
  const env = { FOYER_SECRET_KEY: secretKey };
  const { url, output } = await startNode(location, { flags: [...KEEP_ALL, ...flags], env });
  const callers = Object.fromEntries(Object.entries(keys).map(([name, key]) => [name, apiOf(url, key)]));
  return { ...known, ...callers, url, output, location };
}

export async function itemsOf(api, path) {
  return (await api.get(path)).items;
}
