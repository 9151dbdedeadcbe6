// Large manuals repeat themselves: in translations, versions, listings and generated indexes.
import { expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { built, page } from "../support/command.ts";
import { html, indexed } from "../support/indexing.ts";

async function searchIn(dist) {
  const { call, json, error } = await connect(["--dir", dist]);
  const urls = async (query, extra = {}) => (await json("search", { query, ...extra })).map(({ url }) => url);
  return { call, json, error, urls };
}

const MANUAL = {
  "routes/v1/install.md": "# Install\n\nInstall from a floppy.",
  "routes/v1/limits.md": "# Limits\n\nThe upload limit is ten.",
  "routes/v2/install.md": "# Install\n\nInstall from the network.",
  "routes/v2/limits.md": "# Limits\n\nThe upload limit is ten.",
  "routes/fr/v2/install.md": "# Installer\n\nLancez install depuis le réseau.",
  "routes/fr/v2/limits.md": "# Limites\n\nLa limite est dix.",
  "routes/about.md": "# About\n\nWe help you install.",
};

test("search keeps to the main language and the current version, unless it is told otherwise", async () => {
  const { dist, report, files } = await built(MANUAL);
  const { call, json, error, urls } = await searchIn(dist);
  expect(await urls("install")).toEqual(["/v2/install/", "/about/"]);
  expect(await urls("install", { language: "fr" })).toEqual(["/fr/v2/install/"]);
  expect(await urls("install", { prefix: "/fr/" })).toEqual(["/fr/v2/install/"]);
  expect(await urls("install", { prefix: "/v1/" })).toEqual(["/v1/install/"]);
  expect(await error("search", { query: "install", language: "sv" })).toContain('"en", "fr"');

  expect(await urls("réseaux")).toEqual(["/fr/v2/install/"]);
  expect((await urls("install floppy"))[0]).toBe("/v1/install/");
  expect((await call("search", { query: "floppy" })).note).toContain('"floppy"');

  expect(await urls("upload limit")).toEqual(["/v2/limits/"]);
  expect(await urls("upload limit", { prefix: "/v1/" })).toEqual(["/v1/limits/"]);
  expect(report.folded).toEqual([{ url: "/v1/limits/", into: "/v2/limits/", reason: "equal" }]);

  expect(await json("site_info")).toMatchObject({
    languages: [
      { language: "en", main: true },
      { language: "fr", prefix: "/fr/", pages: 2 },
    ],
    versions: [{ version: "v2", prefix: "/v2/", current: true }, { version: "v1" }],
    folders: [{ prefix: "/v2/", pages: 2 }],
  });
  expect(files["llms.txt"].match(/(?<=^## ).*/gm)).toEqual(["Pages", "Data", "MCP", "Language fr", "Version v1"]);
});

test("the config sets the language and the version, and lowers or raises paths", async () => {
  const withConfig = (search) => built({ ...MANUAL, "mira.config.json": { foyer: { search } } });
  const urlsWith = async (search) => (await searchIn((await withConfig(search)).dist)).urls("install");
  expect(await urlsWith({ version: "v1" })).toEqual(["/v1/install/", "/about/"]);
  expect(await urlsWith({ language: "fr" })).toEqual(["/fr/v2/install/"]);
  expect(await urlsWith({ weights: { "/v2/": 0.2 } })).toEqual(["/about/", "/v2/install/"]);
  const { report } = await withConfig({ version: "v9", language: "sv", weights: { "/blog/": 2 } });
  expect(report.warnings.map(({ code }) => code)).toEqual(Array(3).fill("unmatched_option"));
});

test("years, chapters, release notes and a folder called it are neither versions nor languages", async () => {
  const paths = ["2023/menu", "2024/menu", "week/1/quiz", "week/2/quiz", "it/help", "it/desk"];
  const { dist } = await built({
    ...Object.fromEntries(paths.map((path) => [`routes/${path}.md`, `# Notes\n\nKettle ${path}.`])),
    "routes/releases/1.0/index.md": "# Release 1.0\n\nA kettle.",
    "routes/releases/1.1/index.md": "# Release 1.1\n\nAnother kettle.",
  });
  expect(await (await searchIn(dist)).urls("kettle")).toHaveLength(8);
});

test("a large site's llms.txt is grouped by folder", async () => {
  const pages = Array.from({ length: 21 }, (_, n) => [`routes/${["", "guide/", "api/"][n % 3]}p${n}.md`, `Text ${n}`]);
  const { files } = await built(Object.fromEntries(pages));
  expect(files["llms.txt"].match(/(?<=^## ).*/gm).slice(0, 3)).toEqual(["Pages", "Pages in /api/", "Pages in /guide/"]);
});

test("a canonical link is honoured, unless it names the home page for another page", async () => {
  const naming = (target, body) => html(body, `<link rel="canonical" href="${target}">`);
  const { root, report } = await indexed({
    "index.html": html("<h1>Home</h1><p>Welcome.</p>"),
    "kettle.html": html("<h1>Kettle</h1><p>Boil water.</p>"),
    "print/kettle.html": naming("https://other.test/kettle.html", "<h1>Kettle, to print</h1><p>Boil water, boil.</p>"),
    "pan.html": naming("/", "<h1>Pan</h1><p>Boil eggs slowly in it.</p>"),
  });
  const { urls } = await searchIn(root);
  expect(await urls("boil")).toEqual(["/kettle.html", "/pan.html"]);
  expect(await urls("boil", { prefix: "/print/" })).toEqual(["/print/kettle.html"]);
  expect(report.folded).toEqual([{ url: "/print/kettle.html", into: "/kettle.html", reason: "canonical" }]);
});

test("an equal section is shown once, and listings and indexes come after prose", async () => {
  const shared = "Descale the kettle with vinegar.";
  const { dist } = await built({
    "routes/a.md": `# Steel\n\n## 1.2 Care\n\n${shared}`,
    "routes/b.md": `# Glass\n\n## 3.4 Care\n\n${shared}`,
    "routes/source.md": page({ title: "Code" }, `\`\`\`\n${"descale(kettle);\n".repeat(9)}\`\`\``),
    "routes/all.md": page({ title: "All" }, "- [Descale a kettle](/a/)\n- [Descale the kettle](/b/)"),
  });
  const { urls } = await searchIn(dist);
  expect(await urls("descale kettle")).toEqual(["/a/", "/source/", "/all/"]);
  expect((await urls("descale glass kettle"))[0]).toBe("/b/");
});

test("text past the searchable limit gets a warning", async () => {
  const { report } = await built({ "routes/long.md": "Plain filler words in a row.\n\n".repeat(145_000) });
  expect(report.warnings).toMatchObject([{ code: "search_shortened", message: expect.stringContaining("/long/") }]);
});
