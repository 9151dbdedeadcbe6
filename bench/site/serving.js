import { join } from "node:path";
import { openSite } from "../../dist/app/index.js";
import { installPeer } from "../support/peers.js";
import { median, percentile, printTable, withSpread } from "../support/report.js";
import { coldBuild, connect, FOYER, millisecondsOf } from "./commands.js";
import { QUESTIONS } from "./data.js";
import { documentsIn, flexSearch, plainBm25, tunedMiniSearch } from "./search-peers.js";
import { firstSearchBytes } from "./static-host.js";

const HITS = 8;
const PASSES = 6;

/** Each search's median time in each pass. All run in one process, so that none pays for a transport. */
async function searchTimes(corpus, built) {
  const site = openSite({ dir: built });
  const documents = documentsIn(corpus);
  const [miniSearch, flex, bm25] = [tunedMiniSearch(documents), flexSearch(documents), plainBm25(documents)];
  const searches = {
    Foyer: async (query) => JSON.parse((await site.callTool("search", { query, limit: HITS })).text),
    MiniSearch: (query) => miniSearch(query).slice(0, HITS),
    FlexSearch: (query) => flex(query, HITS),
    "Plain BM25": (query) => bm25(query).slice(0, HITS),
  };
  const passes = [];
  for (let pass = 0; pass < PASSES; pass++) {
    const times = Object.fromEntries(Object.keys(searches).map((name) => [name, []]));
    for (const { text } of QUESTIONS) {
      for (const [name, search] of Object.entries(searches)) {
        const time = await millisecondsOf(async () => {
          if ((await search(text)).length === 0) throw new Error(`${name} found nothing for: ${text}`);
        });
        times[name].push(time);
      }
    }
    passes.push(Object.fromEntries(Object.entries(times).map(([name, all]) => [name, median(all)])));
  }
  await site.close();
  return passes;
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
  const rounds = [];
  for (let round = 0; round < 15; round++) {
    const Foyer = await toFirstList(FOYER, "mcp", "--dir", built);
    rounds.push({ Foyer, "server-filesystem": await toFirstList(peer, built) });
  }
  return rounds;
}

function against(peer, rounds) {
  const time = (name) => `${median(rounds.map((round) => round[name])).toFixed(2)} ms`;
  const ratios = rounds.map((round) => round.Foyer / round[peer]);
  return [time("Foyer"), `${peer}: ${time(peer)}`, withSpread(ratios, 1)];
}

export async function serving({ corpus, scratch }) {
  const built = join(scratch, "served");
  coldBuild(corpus, built, scratch);
  const starts = await startTimes(built);
  const fetched = await firstSearchBytes(
    built,
    QUESTIONS.map(({ text }) => text),
  );
  const bytes = fetched.map(({ gzip }) => gzip);
  const kilobytes = (share) => `${Math.round(percentile(bytes, share) / 1000)} KB`;
  // Only in the first pass does Foyer read and analyse its pieces.
  const [first, ...warm] = await searchTimes(corpus, built);
  printTable([
    ["Serving the corpus", "Foyer", "Peer", "Times the peer's time"],
    ...["MiniSearch", "FlexSearch", "Plain BM25"].map((peer) => [
      `A warm search for ${HITS} hits`,
      ...against(peer, warm),
    ]),
    ["A question that is new to the server", `${first.Foyer.toFixed(2)} ms`, "", ""],
    ["Start to first tools/list", ...against("server-filesystem", starts)],
    ["Fetched by a first --url search, gzip, p50 and p95", `${kilobytes(0.5)}, ${kilobytes(0.95)}`, "", ""],
  ]);
}
