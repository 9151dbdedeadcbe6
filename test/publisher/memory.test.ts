import { expect, test } from "vitest";
import { filesIn, folder, foyer } from "../support/command.ts";
import { html } from "../support/indexing.ts";
import { pdf, text } from "../support/pdf.ts";

// A small heap keeps these files small. Each of them would exhaust it.
const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=96" };
const REMEDY = /needs about \d+ MB of memory.*Split the file, or set NODE_OPTIONS=--max-old-space-size=\d+/s;

async function runIn(root, args, env = SMALL_HEAP) {
  const { stdout, stderr } = await foyer([...args, "--json"], { cwd: root, env });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

function api(operations) {
  const paths = Array.from({ length: operations }, (_, number) => `  /p${number}: {get: {tags: [a, b, c, d, e, f]}}\n`);
  return `openapi: 3.0.0\ninfo: {title: Kettles}\npaths:\n${paths.join("")}`;
}

test.each(["1", "2"])("on %s threads, a document too large for the heap is a loss with a remedy", async (threads) => {
  const large = {
    "api.yaml": api(50_000),
    "cells.pdf": pdf([
      text(50, 50, "1")
        .concat(text(300, 90, "2"))
        .repeat(100_000),
    ]),
    "dense.html": html("<b>a</b> ".repeat(400_000)),
    "lines.html": html(`<div style="white-space: pre-line">${"a\n".repeat(500_000)}</div>`),
    "spans.html": html(`<table>${"<tr><td colspan=100 rowspan=100>wide<td>x".repeat(1000)}</table>`),
    "stars.html": html("*_".repeat(1_500_000)),
    "table.html": html(`<table>${`<tr>${"<td>12</td>".repeat(8)}</tr>`.repeat(50_000)}</table>`),
  };
  const root = folder({
    ...large,
    "index.html": html('<h1>Kettles</h1><p>See <a href="api.yaml">the API</a> and <a href="cells.pdf">the list</a>.'),
    "long.html": html(`<h1>Long</h1>${`<p>${"Plain words in a row. ".repeat(50)}</p>`.repeat(1000)}<p>The end.`),
  });
  const { report } = await runIn(root, ["index", root], { ...SMALL_HEAP, FOYER_THREADS: threads });
  expect(report.losses.map(({ file }) => file).sort()).toEqual(Object.keys(large));
  for (const { reason } of report.losses) expect(reason).toMatch(REMEDY);
  expect(filesIn(root)["long.html.md"]).toMatch(/The end\.\n$/);
});

test("a data file too large for the heap is an error with a remedy", async () => {
  const columns = Array.from({ length: 200 }, (_, number) => `One of a survey's many questions ${number}`);
  const data = {
    "data/cells.csv": `id\n${"1\n".repeat(1_000_000)}`,
    "data/flow.yaml": `[${"a,".repeat(600_000)}a]`,
    "data/lists.toml": `a = [${"{},[1],".repeat(400_000)}0]`,
    "data/objects.json": `[${"{},[1],".repeat(1_500_000)}0]`,
    "data/sparse.csv": `${columns.join()}\n${"1\n".repeat(20_000)}`,
  };
  const named = Object.keys(data).map((file) => file.slice("data/".length));
  const root = folder({ ...data, "routes/index.md": "# Shop", "mira.config.json": { foyer: { data: named } } });
  const { errors } = await runIn(root, ["build"]);
  expect(errors.map(({ code, file }) => [code, file])).toEqual(
    Object.keys(data).map((file) => ["out_of_memory", file]),
  );
  for (const { message, hint } of errors) expect(`${message} ${hint}`).toMatch(REMEDY);
});

test("the heap that the remedy names is enough", async () => {
  const root = folder({ "index.html": html(`<h1>Dense</h1>${"<b>a</b> ".repeat(80_000)}<p>The end.`) });
  const { report } = await runIn(root, ["index", root]);
  const [, NODE_OPTIONS] = /NODE_OPTIONS=(\S+)\./.exec(report.losses[0].reason);
  expect((await runIn(root, ["index", root], { NODE_OPTIONS })).report.losses).toEqual([]);
  expect(filesIn(root)["index.md"]).toContain("The end.");
});
