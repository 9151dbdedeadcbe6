// How faithful and how fast `foyer index` is on two large real manuals: node bench/ingest/run.js [python docs] [PostgreSQL docs]
// Expectations come from each manual's own markup, through a second HTML parser, and copies are read by a second Markdown parser.
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { indexFolder } from "../../dist/app/index.js";
import { copyPath } from "../../dist/format/paths.js";
import { htmlConverter } from "../../dist/publisher/convert/html/converter.js";
import { ProjectFiles } from "../../dist/publisher/input/files.js";
import { readResources } from "../../dist/publisher/sources/html-folder/resources.js";
import { documentFiles } from "../../dist/publisher/sources/html-folder/source.js";
import { survey, urlOfFile } from "../../dist/publisher/sources/html-folder/survey.js";
import { installPeer, requirePeer } from "../support/peers.js";
import { printMachine, printTable } from "../support/report.js";

const [python = "/usr/share/doc/python3.11/html", postgres = "/usr/share/doc/postgresql-doc-15/html"] =
  process.argv.slice(2);
const MANUALS = [
  {
    name: "Python",
    source: python,
    main: "[role=main]",
    boilerplate: ".headerlink, script, .linenos",
    idOf: (heading) => heading.querySelector(".headerlink")?.getAttribute("href").slice(1),
    navigation:
      /^#+ (?:Previous topic|Next topic|This Page|Navigation)$|\[(?:Show Source|Report a Bug|previous|next)\]\(|\[modules\]\([^)]*py-modindex|\[¶\]/m,
  },
  {
    name: "PostgreSQL",
    source: postgres,
    main: "body",
    boilerplate: ".navheader, .navfooter",
    idOf: (heading) =>
      heading.id ||
      heading.closest(".titlepage")?.parentNode.id ||
      (heading.parentNode.querySelector("h2, h3, h4") === heading &&
        /^refsect/.test(heading.parentNode.className) &&
        heading.parentNode.id),
    navigation: /\[(?:Prev|Up|Next|Home)\]\(/,
  },
];

installPeer("turndown", "7.2.1");
installPeer("turndown-plugin-gfm", "1.0.2");
const [Turndown, domino] = [requirePeer("turndown"), requirePeer("@mixmark-io/domino")];
const markdown = new MarkdownIt({ html: true });
const all = (root, selector) => Array.from(root.querySelectorAll(selector));
const codeOf = (pre) => pre.textContent.replace(/\n$/, "");
const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");

function mainOf(manual, file) {
  const document = domino.createDocument(readFileSync(file, "utf8"));
  return document.querySelector(manual.main) ?? document.body;
}

/** A heading's id is its final {#id}, or else what its text gives. */
function idsIn(tokens) {
  const ids = new Set();
  for (const [index, token] of tokens.entries()) {
    if (token.type !== "heading_open" || token.level > 0) continue;
    const text = tokens[index + 1].content;
    const slug = text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-");
    let id = /\{#(\S+)\}$/.exec(text)?.[1] ?? slug;
    for (let repeat = 1; ids.has(id); repeat++) id = `${slug}-${repeat}`;
    ids.add(id);
  }
  return ids;
}

/** A table's rows as the letters of their cells. A cell that spans rows or columns stands in each place that it covers. */
function gridOf(table) {
  const grid = Array.from(table.rows, () => []);
  for (const [top, row] of Array.from(table.rows).entries()) {
    for (const cell of Array.from(row.cells)) {
      let left = 0;
      while (grid[top][left]) left++;
      const rows = grid.slice(top, top + Number(cell.getAttribute("rowspan") ?? 1));
      const width = Number(cell.getAttribute("colspan") ?? 1);
      const text = letters(cell.textContent);
      for (const covered of rows) for (let step = 0; step < width; step++) covered[left + step] = { text, top, left };
    }
  }
  return grid;
}

/** Each cell that has text, once, with its place in its table. */
function cellsOf(grid) {
  const cells = grid.flat().filter(({ text }) => text);
  return [...new Set(cells.map(({ text, top, left }) => `row ${top}, column ${left}: ${text}`))];
}

/** Markdown gives every table a header row, which is empty if the page's table had none. */
function cellsInCopy(copy) {
  const tables = all(domino.createDocument(markdown.render(copy)), "table");
  for (const { rows } of tables) if (!rows[0].textContent.trim()) rows[0].remove();
  return tables.flatMap((table) => cellsOf(gridOf(table)));
}

function fidelity(manual, folder, names) {
  const tally = { code: [0, 0], ids: [0, 0], cells: [0, 0], navigation: 0 };
  const score = (kind, file, wanted, found) => {
    for (const item of wanted) {
      const index = found.indexOf(item);
      if (index !== -1) found.splice(index, 1);
      else if (process.env.SHOW_MISSES) console.error(kind, file, JSON.stringify(item).slice(0, 100));
      tally[kind] = [tally[kind][0] + Number(index !== -1), tally[kind][1] + 1];
    }
  };
  for (const file of names) {
    const path = join(folder, copyPath(urlOfFile(file)));
    const copy = existsSync(path)
      ? readFileSync(path, "utf8")
          .replace(/^---\n[\s\S]*?\n---\n/, "")
          .split("\n## On every page\n")[0]
      : "";
    const tokens = markdown.parse(copy, {});
    const main = mainOf(manual, join(folder, file));
    score("ids", file, all(main, "h1, h2, h3, h4, h5, h6").map(manual.idOf).filter(Boolean), [...idsIn(tokens)]);
    for (const element of all(main, manual.boilerplate)) element.remove();
    score(
      "code",
      file,
      all(main, "pre")
        .map(codeOf)
        .filter((code) => code.trim()),
      tokens.filter(({ type }) => type === "fence").map(({ content }) => content.replace(/\n$/, "")),
    );
    const dataTables = all(main, "table").filter((table) => table.querySelector("th"));
    const cells = dataTables.flatMap((table) => cellsOf(gridOf(table)));
    score("cells", file, cells, cellsInCopy(copy));
    if (manual.navigation.test(copy)) tally.navigation++;
  }
  return tally;
}

/** Reading, parsing, choosing the content and converting it, for each tool. */
function seconds(manual, folder, names) {
  const timed = (work) => {
    const started = performance.now();
    work();
    return (performance.now() - started) / 1000;
  };
  const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced" }).use(
    requirePeer("turndown-plugin-gfm").tables,
  );
  turndown.addRule("pre", { filter: "pre", replacement: (_text, pre) => `\n\n\`\`\`\n${codeOf(pre)}\n\`\`\`\n\n` });
  const peer = timed(() => {
    for (const file of names) {
      const main = mainOf(manual, join(folder, file));
      for (const element of all(main, manual.boilerplate)) element.remove();
      turndown.turndown(main);
    }
  });
  const ours = timed(() => {
    const files = new ProjectFiles(folder);
    const context = {
      ...survey(files, names, {}),
      options: { drop: [], exclude: [] },
      resources: readResources(files),
    };
    for (const file of names)
      htmlConverter.convert(htmlConverter.parse(files.bytes(file), file), urlOfFile(file), context);
  });
  return { ours, peer };
}

const share = ([found, wanted]) => `${((found / wanted) * 100).toFixed(2)}% of ${wanted}`;
const rows = [
  [
    "Manual",
    "Pages",
    "Code exact",
    "Heading ids",
    "Table cells",
    "Pages with navigation",
    "Reported losses",
    "Foyer s",
    "turndown s",
    "Ratio",
  ],
];
for (const manual of MANUALS) {
  if (!existsSync(manual.source))
    throw new Error(
      `${manual.source} is missing. Install python3.11-doc and postgresql-doc-15, or give their folders.`,
    );
  const folder = mkdtempSync(join(tmpdir(), "foyer-ingest-"));
  try {
    cpSync(manual.source, folder, { recursive: true, filter: (path) => !/_sources/.test(path) });
    const names = documentFiles(new ProjectFiles(folder), () => {});
    const { pages, losses } = await indexFolder({ folder, url: "https://docs.example.test/" });
    if (process.env.SHOW_MISSES) console.error(losses);
    const { code, ids, cells, navigation } = fidelity(manual, folder, names);
    const { ours, peer } = seconds(manual, folder, names);
    rows.push([
      manual.name,
      pages.length,
      share(code),
      share(ids),
      share(cells),
      navigation,
      losses.length,
      ours.toFixed(1),
      peer.toFixed(1),
      (peer / ours).toFixed(1),
    ]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
printMachine();
printTable(rows);
