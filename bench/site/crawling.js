// Crawls a manual's English folder from a slow host, and compares the answers with those of `foyer index` on its files.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { printTable } from "../support/report.js";
import { connect, FOYER, millisecondsOf } from "./commands.js";
import { askAll, indexedCopy, readManuals } from "./manuals.js";
import { staticHost } from "./static-host.js";

const DELAY_MS = 50;

async function startServer(url, cache) {
  const client = new Client({ name: "bench", version: "1.0.0" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [FOYER, "mcp", "--url", url],
    env: { XDG_CACHE_HOME: cache },
  });
  await client.connect(transport);
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  };
  const peakMegabytes = () =>
    /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${transport.pid}/status`, "utf8"))[1] * 1.024e-3;
  return { client, call, peakMegabytes };
}

export async function crawling({ questionsFile, scratch }) {
  const manual = questionsFile && readManuals(questionsFile).find(({ name }) => name === "apache");
  if (!manual) return;
  const served = join(scratch, "served");
  for (const name of ["en", "style"])
    cpSync(join(manual.folder, name), join(served, name), { recursive: true, dereference: true });
  const host = await staticHost(served, DELAY_MS);
  const start = () => startServer(`${host.url}en/`, join(scratch, "cache"));
  const query = manual.questions[0].question;

  const first = await start();
  const firstPage = await millisecondsOf(() => first.call("read_page", { url: "/" }));
  const crawlStarted = performance.now();
  const firstSearch = await millisecondsOf(() => first.call("search", { query }));
  while (JSON.parse(await first.call("site_info")).coverage.crawling) await sleep(250);
  const whole = performance.now() - crawlStarted;
  const crawled = await askAll(first.client, manual.questions);
  const { page_count } = JSON.parse(await first.call("site_info"));
  const peak = first.peakMegabytes();
  await first.client.close();

  const second = await start();
  const secondSearch = await millisecondsOf(() => second.call("search", { query }));
  await second.client.close();
  host.close();

  const { client } = await connect(
    FOYER,
    "mcp",
    "--dir",
    await indexedCopy(join(manual.folder, "en"), join(scratch, "english")),
  );
  const indexed = await askAll(client, manual.questions);
  await client.close();
  const seconds = (milliseconds) => `${(milliseconds / 1000).toFixed(1)} s`;
  printTable([
    [`Crawling ${page_count} pages, with ${DELAY_MS} ms of delay`, "Foyer"],
    ["The first page is read", seconds(firstPage)],
    ["The first search answers", seconds(firstSearch)],
    ["The crawl ends", seconds(whole)],
    ["The first search of a second start", seconds(secondSearch)],
    ["Peak memory", `${Math.round(peak)} MB`],
    [
      `Of ${manual.questions.length} plain questions, answered`,
      `${crawled.answered}, against ${indexed.answered} for foyer index`,
    ],
  ]);
}
