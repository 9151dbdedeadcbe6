// Large manuals repeat themselves: in translations, versions, listings and generated indexes.
import { expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { built, folder, foyer, page } from "../support/command.ts";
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

const TOPICS = {
  fill: "Fill the kettle to the mark, and close the lid of the kettle.",
  boil: "Put the kettle on the base, and press the switch to boil the water.",
  pour: "Lift the kettle by the handle, and pour the water into the pot.",
};
const FRENCH = {
  fill: "Remplissez la bouilloire (kettle) jusqu’au repère, puis fermez son couvercle avec soin.",
  boil: "Posez la bouilloire (kettle) sur son socle, puis appuyez sur son bouton rouge.",
  pour: "Soulevez la bouilloire (kettle) par sa poignée, puis versez doucement votre eau.",
};
const OTHER_TOPICS = {
  fill: "Ask the desk for a kettle if the printer room is out of toner.",
  boil: "A kettle must not share the socket of the server in the basement.",
  pour: "Report the loss of a laptop or a kettle to the desk on the same day.",
};

/** The same three pages in a folder. Each has words of its own, so that none equals another. */
function manualIn(place, { texts = TOPICS, lang, suffix = "" } = {}) {
  const pages = Object.entries(texts).map(([name, text]) => [
    `routes${place}${name}.md`,
    page({ title: name + suffix, ...(lang && { lang }) }, `${text} See ${place.replace(/\W/g, "")}.`),
  ]);
  return Object.fromEntries(pages);
}

const manualsIn = (...places) => Object.assign({}, ...places.map((place) => manualIn(place)));

async function foldersSearched(sources) {
  const { urls } = await searchIn((await built(sources)).dist);
  const found = await urls("kettle", { limit: 25 });
  return [...new Set(found.map((url) => url.replace(/[^/]*\/$/, "")))].sort();
}

test.each([
  [
    "Docusaurus",
    { ...manualsIn("/docs/", "/docs/next/", "/docs/1.0.0/"), ...manualIn("/zh-Hans/docs/", { lang: "zh-Hans" }) },
    "/docs/",
  ],
  [
    "Read the Docs",
    {
      ...manualIn("/en/latest/", { suffix: " — Pot 3.1.dev0 documentation" }),
      ...manualIn("/en/stable/", { suffix: " — Pot 3.0 documentation" }),
      ...manualIn("/pt_BR/latest/", { lang: "pt-BR" }),
    },
    "/en/stable/",
  ],
  ["mike", { ...manualsIn("/1.9/", "/1.10/", "/dev/"), ...manualIn("/1.10/fr/", { texts: FRENCH }) }, "/1.10/"],
  [
    "Hugo",
    { ...manualsIn("/en/"), ...manualIn("/fil/", { lang: "fil" }), ...manualIn("/fr/", { texts: FRENCH }) },
    "/en/",
  ],
  ["releases by year", manualsIn("/2023.2/", "/2024.1/"), "/2024.1/"],
  ["prereleases", manualsIn("/2.0/", "/3.0b1/", "/3.0.0-SNAPSHOT/"), "/2.0/"],
  [
    "an announced version",
    {
      ...manualsIn("/v1/", "/v2/"),
      ...manualIn("/v2/more/"),
      ...manualIn("/v1/more/"),
      "routes/v3/soon.md": "A kettle.",
    },
    "/v2/",
    "/v2/more/",
  ],
])("the current version and main language are found in the layout of %s", async (_name, sources, ...folders) => {
  expect(await foldersSearched(sources)).toEqual(folders);
});

test.each([
  ["numbered lessons", { ...manualIn("/1.1/"), ...manualIn("/1.2/", { texts: OTHER_TOPICS }) }],
  ["age groups", { ...manualIn("/3-5/"), ...manualIn("/6-8/", { texts: OTHER_TOPICS }) }],
  ["teams", { ...manualIn("/main/"), ...manualIn("/dev/", { texts: OTHER_TOPICS }) }],
  ["departments", { ...manualIn("/"), ...manualIn("/it/", { texts: OTHER_TOPICS }) }],
  ["countries", { ...manualIn("/"), ...manualIn("/uk/", { lang: "en-GB" }) }],
  [
    "a name that begins like a language tag",
    { ...manualIn("/de/", { lang: "de" }), ...manualIn("/de/de-luxe/", { lang: "de" }) },
  ],
])("folders of %s are all searched, though their pages have the same paths and titles", async (_name, sources) => {
  expect(await foldersSearched(sources)).toHaveLength(2);
});

test("release notes that share a title are all searched", async () => {
  const notes = (text) => page({ title: "Release notes" }, text);
  const sources = { "routes/v1.0/index.md": notes(TOPICS.fill), "routes/v1.1/index.md": notes(OTHER_TOPICS.boil) };
  expect(await (await searchIn((await built(sources)).dist)).urls("kettle")).toHaveLength(2);
});

test("a build and a short answer say what is set aside, and the config can undo it", async () => {
  const root = folder(MANUAL);
  const { stderr } = await foyer(["build", "--root", root]);
  expect(stderr).toContain("sets aside 2 pages in other languages: fr.");
  expect(stderr).toContain("sets aside 2 pages in other versions: /v1/.");

  const { call } = await searchIn(`${root}/dist`);
  const noteOn = async (extra) => (await call("search", { query: "install", ...extra })).note;
  expect(await noteOn({})).toContain("leaves out 4 pages");
  expect(await noteOn({ prefix: "/v2/", language: "fr" })).toContain("leaves out 2 pages");
  expect(await noteOn({ prefix: "/fr/", language: "fr" })).toBeUndefined();

  const withVersion = (version, sources) =>
    foldersSearched({ ...sources, "mira.config.json": { foyer: { search: { version } } } });
  expect(await withVersion("all", manualsIn("/v1/", "/v2/"))).toEqual(["/v1/", "/v2/"]);
  expect(await withVersion("/v1/", manualsIn("/v1/", "/v2/"))).toEqual(["/v1/"]);
  expect(await withVersion("1.1", { ...manualIn("/1.1/"), ...manualIn("/1.2/", { texts: OTHER_TOPICS }) })).toEqual([
    "/1.1/",
  ]);
});

test("a default answer fits in 5 KB, and each of its hits can be read", async () => {
  const pages = Array.from({ length: 9 }, (_, n) => {
    const long = `${n}${"長い見出し".repeat(40)}`;
    const sections = [1, 2, 3].map(
      (part) => `### ${long}${part} {#s${part}}\n\n温泉${`${n}と${part}の説明文です。`.repeat(40)}`,
    );
    return [`routes/${"folder-".repeat(10)}/p${n}.md`, `# ${long}\n\n## ${long}\n\n${sections.join("\n\n")}`];
  });
  const { call } = await searchIn((await built(Object.fromEntries(pages))).dist);
  const { text, note = "" } = await call("search", { query: "温泉" });
  expect(Buffer.byteLength(text + note)).toBeLessThanOrEqual(5000);
  const hits = JSON.parse(text);
  expect(hits).toHaveLength(8);
  for (const { url, section, snippet } of hits) {
    expect(snippet).toContain("温泉");
    expect((await call("read_page", { url, section })).text).toMatch(/^### .*温泉/s);
  }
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
