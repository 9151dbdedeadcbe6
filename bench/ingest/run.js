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
    furniture: ".headerlink, script, .linenos",
    idOf: (heading) => heading.querySelector(".headerlink")?.getAttribute("href").slice(1),
    navigation:
      /^#+ (?:Previous topic|Next topic|This Page|Navigation)$|\[(?:Show Source|Report a Bug|previous|next)\]\(|\[modules\]\([^)]*py-modindex|\[¶\]/m,
  },
  {
    name: "PostgreSQL",
    source: postgres,
    main: "body",
    furniture: ".navheader, .navfooter",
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

/** The rows of each table, and the letters of its first row's first cell. */
function tablesIn(copy) {
  return all(domino.createDocument(markdown.render(copy)), "table").map((table) => {
    const rows = all(table, "tr").filter((row, index) => index > 0 || row.textContent.trim());
    return `${rows.length} ${letters(rows[0]?.firstElementChild.textContent ?? "")}`;
  });
}

function fidelity(manual, folder, names) {
  const tally = { code: [0, 0], ids: [0, 0], tables: [0, 0], navigation: 0 };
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
    for (const element of all(main, manual.furniture)) element.remove();
    score(
      "code",
      file,
      all(main, "pre")
        .map(codeOf)
        .filter((code) => code.trim()),
      tokens.filter(({ type }) => type === "fence").map(({ content }) => content.replace(/\n$/, "")),
    );
    const dataTables = all(main, "table").filter((table) => table.querySelector("th"));
    score(
      "tables",
      file,
      dataTables.map((table) => `${table.rows.length} ${letters(table.rows[0].firstElementChild.textContent)}`),
      tablesIn(copy),
    );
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
      for (const element of all(main, manual.furniture)) element.remove();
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
    "Tables",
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
    cpSync(manual.source, folder, { recursive: true, filter: (path) => !/_static|_sources/.test(path) });
    const names = documentFiles(new ProjectFiles(folder), () => {});
    const { pages, losses } = await indexFolder({ folder, url: "https://docs.example.test/" });
    if (process.env.SHOW_MISSES) console.error(losses);
    const { code, ids, tables, navigation } = fidelity(manual, folder, names);
    const { ours, peer } = seconds(manual, folder, names);
    rows.push([
      manual.name,
      pages.length,
      share(code),
      share(ids),
      share(tables),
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
