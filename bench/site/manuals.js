// Questions on real manuals, asked through the search tool. Each answer is checked by reading the section that it names.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { indexFolder } from "../../dist/app/index.js";
import { median, printTable } from "../support/report.js";
import { connect, FOYER } from "./commands.js";
import { firstSearchBytes } from "./static-host.js";

const CHARACTERS_READ = 4000;
const SECTIONS_READ = 8;

const WORDINGS = {
  "Plain words": ({ question }) => ({ query: question }),
  "The manual's words": ({ expert }) => ({ query: expert }),
  "Both in one call": ({ question, expert }) => ({ query: question, queries: [expert] }),
};

async function textOf(client, name, input) {
  const { content, isError } = await client.callTool({ name, arguments: input });
  if (isError) throw new Error(content[0].text);
  return content[0].text;
}

/** Whether one of the first sections of a search's answer holds what the question asks for. */
export async function isAnswered(client, hits, { page, answer }) {
  const sections = hits.flatMap(({ url, section, also = [] }) =>
    [section, ...also.map((other) => other.section)].map((id) => ({ url, section: id })),
  );
  for (const place of sections.slice(0, SECTIONS_READ).filter(({ url }) => new RegExp(page).test(url))) {
    const text = await textOf(client, "read_page", place);
    if (new RegExp(answer).test(text.slice(0, CHARACTERS_READ))) return true;
  }
  return false;
}

export async function askAll(client, questions, wording = WORDINGS["Plain words"]) {
  let answered = 0;
  const sizes = [];
  for (const question of questions) {
    const text = await textOf(client, "search", wording(question));
    sizes.push(Buffer.byteLength(text));
    if (await isAnswered(client, JSON.parse(text), question)) answered++;
    else if (process.env.SHOW_MISSES) console.error(`Missed: ${JSON.stringify(wording(question))}`);
  }
  return { answered, sizes };
}

/** The manuals that a file of questions names, each with the folder in which Debian installs it. */
export function readManuals(file) {
  const { sites } = JSON.parse(readFileSync(file, "utf8"));
  return Object.entries(sites).map(([name, { folder, questions }]) => ({ name, folder: `/${folder}`, questions }));
}

export async function indexedCopy(folder, target) {
  cpSync(folder, target, { recursive: true, dereference: true });
  await indexFolder({ folder: target });
  return target;
}

export async function manuals({ questionsFile, scratch }) {
  if (!questionsFile) return;
  const kilobytes = (bytes) => `${(bytes / 1000).toFixed(bytes < 10_000 ? 1 : 0)} KB`;
  const rows = [["Manual", "Questions", ...Object.keys(WORDINGS), "First search, median", "Answer, median and most"]];
  for (const { name, folder, questions } of readManuals(questionsFile)) {
    const site = await indexedCopy(folder, join(scratch, name));
    const { client } = await connect(FOYER, "mcp", "--dir", site);
    const results = [];
    for (const wording of Object.values(WORDINGS)) results.push(await askAll(client, questions, wording));
    await client.close();
    const fetched = await firstSearchBytes(
      site,
      questions.map(({ question }) => question),
    );
    const sizes = results.flatMap((result) => result.sizes);
    rows.push([
      name,
      questions.length,
      ...results.map(({ answered }) => answered),
      kilobytes(median(fetched.map(({ plain }) => plain))),
      `${kilobytes(median(sizes))}, ${kilobytes(Math.max(...sizes))}`,
    ]);
  }
  printTable(rows);
}
