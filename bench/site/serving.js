import { existsSync } from "node:fs";
import { join } from "node:path";
import { openSite } from "../../dist/app/index.js";
import { installPeer } from "../support/peers.js";
import { median, percentile, printTable } from "../support/report.js";
import { coldBuild, connect, FOYER, millisecondsOf } from "./commands.js";
import { QUESTIONS } from "./data.js";
import { documentsIn, tunedMiniSearch } from "./search-peers.js";
import { firstSearchBytes } from "./static-host.js";

async function search(site, query) {
  const { text, isError } = await site.callTool("search", { query });
  if (isError || text === "[]") throw new Error(`${query}: ${text}`);
}

/** In one process with its peer, so that neither pays for a transport. The first pass reads and analyses the pieces. */
async function searchTimes(large, built) {
  const [site, miniSearch] = [openSite({ dir: built }), tunedMiniSearch(documentsIn(large))];
  const passes = [];
  for (let pass = 0; pass < 5; pass++) {
    const times = { ours: [], peer: [] };
    for (const { text } of QUESTIONS) {
      times.ours.push(await millisecondsOf(() => search(site, text)));
      times.peer.push(await millisecondsOf(() => miniSearch(text)));
    }
    passes.push(times);
  }
  await site.close();
  const middle = (some, who) => median(some.flatMap((times) => times[who]));
  return [passes.slice(1), passes.slice(0, 1)].map((some) => [middle(some, "ours"), middle(some, "peer")]);
}

async function startTimes(built) {
  const peer = join(installPeer("@modelcontextprotocol/server-filesystem", "2026.8.31"), "dist/index.js");
  const toFirstList = async (...command) => {
    let server;
    const time = await millisecondsOf(async () => {
      server = await connect(...command);
      await server.client.listTools();
    });
    await server.client.close();
    return time;
  };
  const times = [[], []];
  for (let round = 0; round < 15; round++) {
    times[0].push(await toFirstList(FOYER, "mcp", "--dir", built));
    times[1].push(await toFirstList(peer, built));
  }
  return times.map(median);
}

export async function serving({ large, times, scratch }) {
  const built = join(scratch, "built-large");
  if (!existsSync(built)) coldBuild(large, built, scratch);
  const start = await startTimes(built);
  const fetched = await firstSearchBytes(
    built,
    QUESTIONS.map(({ text }) => text),
  );
  const bytes = fetched.map(({ gzip }) => gzip);
  const [warm, first] = await searchTimes(large, built);
  const against = (name, [ours, peer]) => [
    `${ours.toFixed(2)} ms`,
    `${name}: ${peer.toFixed(2)} ms`,
    `${(ours / peer).toFixed(2)} of its time`,
  ];
  const kilobytes = (share) => `${Math.round(percentile(bytes, share) / 1000)} KB`;
  printTable([
    [`Serving the corpus ${times} times over`, "Foyer", "Peer", "Ratio"],
    ["A warm search with snippets, p50", ...against("MiniSearch, ranking alone", warm)],
    ["The same, when a question is new to the server", ...against("MiniSearch", first)],
    ["Fetched by a first --url search, gzip, p50 and p95", `${kilobytes(0.5)}, ${kilobytes(0.95)}`, "", ""],
    ["Start to first tools/list", ...against("server-filesystem", start)],
  ]);
}
