import { basename, join } from "node:path";
import { printTable } from "../support/report.js";
import { coldBuild, connect, FOYER } from "./commands.js";
import { QUESTIONS, readJudged, writeAsMarkdown } from "./data.js";
import { documentsIn, plainBm25, tunedMiniSearch } from "./search-peers.js";

/** With linear gains. */
function ndcgAt10(ids, gains) {
  const discounted = (values) => values.slice(0, 10).reduce((sum, gain, place) => sum + gain / Math.log2(place + 2), 0);
  return discounted(ids.map((id) => gains.get(id) ?? 0)) / discounted([...gains.values()].sort((a, b) => b - a));
}

async function meanOver(items, score) {
  let sum = 0;
  for (const item of items) sum += await score(item);
  return sum / items.length;
}

/** Scores each way of searching: the real tool on a built site, and the peers on the same documents. */
async function compare(root, documents, scratch, score) {
  coldBuild(root, join(scratch, "ranked"), scratch);
  const { client, search } = await connect(FOYER, "mcp", "--dir", join(scratch, "ranked"));
  const miniSearch = tunedMiniSearch(documents);
  const scores = [
    await score(async (query) => (await search(query, 10)).map(({ url }) => url.slice(1, -1))),
    await score(plainBm25(documents)),
    await score((query) => miniSearch(query).map(({ id }) => id)),
  ];
  await client.close();
  return scores;
}

export async function ranking({ corpus, judged, scratch }) {
  const rows = [["Ranking", "Foyer", "Plain BM25", "Tuned MiniSearch"]];
  for (const folder of judged) {
    const { documents, queries } = readJudged(folder);
    const root = join(scratch, basename(folder));
    writeAsMarkdown(documents, root);
    const scores = await compare(root, documents, scratch, (search) =>
      meanOver(queries, async ({ text, gains }) => ndcgAt10(await search(text), gains)),
    );
    rows.push([`nDCG@10, ${basename(folder)}`, ...scores.map((score) => score.toFixed(3))]);
  }
  if (corpus) {
    const isRight = (ids, pages) => ids.slice(0, 3).some((id) => pages.includes(basename(id)));
    const scores = await compare(corpus, documentsIn(corpus), scratch, (search) =>
      meanOver(QUESTIONS, async ({ text, pages }) => Number(isRight(await search(text), pages))),
    );
    rows.push([
      `Right page in the first 3, ${QUESTIONS.length} questions`,
      ...scores.map((score) => `${Math.round(score * 100)}%`),
    ]);
  }
  printTable(rows);
}
