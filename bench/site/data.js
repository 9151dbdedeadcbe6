import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const lines = (path) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));

export const QUESTIONS = lines(new URL("questions.tsv", import.meta.url)).map((line) => {
  const [text, pages] = line.split("\t");
  return { text, pages: pages.split(" ") };
});

/** A folder with docs.jsonl, queries.jsonl and qrels.tsv. Queries that nobody judged are dropped. */
export function readJudged(folder) {
  const gains = new Map();
  for (const [query, document, gain] of lines(join(folder, "qrels.tsv")).map((line) => line.split("\t")))
    gains.set(query, (gains.get(query) ?? new Map()).set(document, Number(gain)));
  const queries = lines(join(folder, "queries.jsonl")).map((line) => JSON.parse(line));
  return {
    documents: lines(join(folder, "docs.jsonl")).map((line) => JSON.parse(line)),
    queries: queries.filter(({ id }) => gains.has(id)).map((query) => ({ ...query, gains: gains.get(query.id) })),
  };
}

export function writeAsMarkdown(documents, root) {
  mkdirSync(root, { recursive: true });
  for (const { id, title, text } of documents)
    writeFileSync(
      join(root, `${id}.md`),
      `---\ntitle: ${JSON.stringify(title)}\n---\n${text.replace(/[\\`*_<[#]/g, "\\$&")}\n`,
    );
}

/** Copies the manual. One page's front matter is not YAML, which would stop Hugo, so its bare symbols are quoted. */
export function copyCorpus(source, target) {
  cpSync(source, target, { recursive: true, filter: (path) => !path.includes(".mira") });
  for (const name of markdownFiles(target).filter((file) => /(?:ForEach|Where)-Object\.md$/.test(file))) {
    const path = join(target, name);
    writeFileSync(path, readFileSync(path, "utf8").replace(/^( +- )([%?])$/m, '$1"$2"'));
  }
  return target;
}

export function markdownFiles(root) {
  return readdirSync(root, { recursive: true })
    .filter((file) => file.endsWith(".md") && !file.startsWith(".mira"))
    .sort();
}

export function copyManyTimes(source, target, times) {
  for (let copy = 1; copy <= times; copy++) copyCorpus(source, join(target, `v${copy}`));
  return target;
}

/** Writes pages of about 1 KB, 100 to a folder. Each is a different mix of runs of the corpus's words, with one link. */
export function writeDistinctPages(corpus, root, count) {
  const words = markdownFiles(corpus).flatMap((file) => readFileSync(join(corpus, file), "utf8").match(/\b[a-z]+\b/gi));
  let seed = 1;
  const run = (length) => {
    seed = (seed * 48_271) % 2_147_483_647;
    const start = seed % (words.length - length);
    return words.slice(start, start + length).join(" ");
  };
  const paragraph = () => `${run(15)}. ${run(15)}. ${run(15)}.`;
  for (let page = 0; page < count; page++) {
    const folder = join(root, `part-${Math.floor(page / 100)}`);
    const blocks = [
      `---\ntitle: Page ${page} ${run(3)}\ndescription: On ${run(8)}\n---`,
      paragraph(),
      `## ${run(3)}`,
      paragraph(),
      `## ${run(3)}`,
      `${paragraph()} See [${run(2)}](page-${page - (page % 100)}.md).\n`,
    ];
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `page-${page}.md`), blocks.join("\n\n"));
  }
  return root;
}
