import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { openSite } from "../../src/app/index.ts";
import { connect } from "../support/clients.ts";
import { buildAt, built, filesIn, folder, page, save } from "../support/command.ts";
import { sampler } from "../support/properties.ts";
import { longTest } from "../support/quick-run.ts";
import { host } from "../support/servers.ts";
import { kettleSite } from "../support/sites.ts";

/** A site large enough for several pieces of each kind, with common and rare words. */
function generatedSite(pages) {
  const draw = sampler();
  const listOf = (length, item) => fc.array(item, { minLength: length, maxLength: length });
  const syllable = fc.tuple(fc.constantFrom(..."bdfgklmnprst"), fc.constantFrom(..."aeiou"));
  const vocabulary = draw(listOf(6000, listOf(3, syllable))).map((syllables) => syllables.flat().join(""));
  // Cubing makes the first words of the vocabulary far more common than the last.
  const word = fc.nat(999_999).map((n) => vocabulary[Math.floor((n / 1e6) ** 3 * vocabulary.length)]);
  const words = (count) => draw(listOf(count, word)).join(" ");
  const section = () => `## ${words(2)}\n\n${words(20 + draw(fc.nat(199)))}.`;
  const text = () => page({ title: words(3), description: words(6) }, Array.from({ length: 4 }, section).join("\n\n"));
  const sources = Object.fromEntries(Array.from({ length: pages }, (_, n) => [`routes/v${n % 3}/p${n}.md`, text()]));
  return { draw, sources, words, text };
}

function piecesIn(dist) {
  return readdirSync(join(dist, "_mira/index")).filter((name) => name !== "manifest.json");
}

longTest("the index in pieces gives the hits of the index in memory, and a query fetches few pieces", async () => {
  const { sources, words } = generatedSite(600);
  const { dist, json } = await built({ ...sources, "content/tips/a.md": page({ title: words(2) }, words(30)) });
  const plain = folder();
  cpSync(dist, plain, { recursive: true });
  rmSync(join(plain, "_mira/index"), { recursive: true });
  save(plain, { "_mira/content.json": { ...json("_mira/content.json"), search_index: undefined } });

  const site = await host(dist);
  const [inPieces, inMemory] = await Promise.all([connect(["--url", site.url]), connect(["--dir", plain])]);
  await inPieces.json("search", { query: words(2) });
  expect(site.requests.length).toBeLessThan(piecesIn(dist).length / 2);
  expect(site.requests.map(({ url }) => url)).not.toContain("/_mira/search.json");

  const forms = [
    () => words(1),
    () => words(5),
    () => `"${words(2)}"`,
    () => words(1).slice(0, -1),
    () => `${words(1)}x`,
  ];
  let found = 0;
  for (let n = 0; n < 80; n++) {
    const input = { query: forms[n % forms.length](), ...(n % 4 === 0 && { prefix: "/v1/", limit: 20 }) };
    const answer = await inPieces.call("search", input);
    expect(answer, input.query).toEqual(await inMemory.call("search", input));
    found += JSON.parse(answer.text).length;
  }
  expect(found).toBeGreaterThan(300);
  expect(await inPieces.call("list_pages", { prefix: "/v2/" })).toEqual(
    await inMemory.call("list_pages", { prefix: "/v2/" }),
  );
});

longTest("a long list of pages is paged as search.json has it, and one answer fetches little of it", async () => {
  // Entries are listed by their `order`, which here has nothing to do with their URLs.
  const count = 2400;
  const description = "A long description, so that the list takes many pieces. ".repeat(6);
  const sources = Array.from({ length: count }, (_, n) =>
    n % 3 > 0
      ? [`content/notes/n${n}.md`, page({ title: `Note ${n}`, description, order: (n * 7919) % count })]
      : [`routes/${n % 2 ? "de" : "guide"}/p${n}.md`, page({ title: `Seite ${n} für Käufer`, description })],
  );
  const { dist, json } = await built({
    ...Object.fromEntries(sources),
    "routes/index.md": "# Home",
    "routes/notes/[slug].mira": "<h1>{{ entry.title }}</h1>",
  });
  const content = json("_mira/content.json");
  const plain = folder({
    "_mira/search.json": json("_mira/search.json"),
    "_mira/content.json": { ...content, search_index: undefined },
  });
  const [inPieces, whole] = await Promise.all([connect(["--dir", dist]), connect(["--dir", plain])]);
  for (const prefix of ["", "/de/", "/guide/p1", "/notes/", "/notes/n1", "/notes/n77/"]) {
    for (const paging of [{}, { offset: 100 }, { offset: 390, limit: 30 }, { limit: 900 }, { offset: count }]) {
      const input = { prefix, ...paging };
      const answer = await inPieces.call("list_pages", input);
      expect(answer, JSON.stringify(input)).toEqual(await whole.call("list_pages", input));
    }
  }

  // An earlier build's content.json has no outline.
  save(dist, { "_mira/content.json": { ...content, languages: undefined } });
  const site = await host(dist);
  const firstCalls = [
    ["site_info", {}, 10_000],
    ["list_pages", {}, 60_000],
    ["list_pages", { offset: 2000 }, 110_000],
    ["list_pages", { prefix: "/notes/" }, 160_000],
    ["list_pages", { prefix: "/giude/" }, 110_000],
    ["read_page", { url: "/notes/n77.md" }, 60_000],
  ];
  for (const [name, input, maxBytes] of firstCalls) {
    const visitor = openSite({ url: site.url });
    expect((await visitor.callTool(name, input)).isError).toBeUndefined();
    await visitor.close();
    const bytes = site.requests.splice(0).reduce((sum, { url }) => sum + statSync(join(dist, url)).size, 0);
    expect(bytes, `${name} ${JSON.stringify(input)}`).toBeLessThan(maxBytes);
  }

  // The start of the list does not need the one piece that grows with the site.
  rmSync(join(dist, `_mira/index/${json("_mira/index/manifest.json").order.rows}.json`));
  expect(await (await connect(["--dir", dist])).call("list_pages")).toEqual(await whole.call("list_pages"));
});

test("a piece that was read while it was being deployed is read again", async () => {
  const { dist, files } = await built(kettleSite());
  const { json, error } = await connect(["--url", (await host(dist)).url]);
  for (const name of piecesIn(dist)) save(dist, { [`_mira/index/${name}`]: "[" });
  expect(await error("list_pages")).toContain("damaged");
  for (const name of piecesIn(dist)) save(dist, { [`_mira/index/${name}`]: files[`_mira/index/${name}`] });
  expect(await json("list_pages")).toHaveLength(6);
});

longTest("an incremental build gives the bytes of a cold one", async () => {
  const { sources, draw, text, words } = generatedSite(120);
  const root = folder({ ...kettleSite(), ...sources });
  const { json } = await connect(["--root", root]);
  const somePage = () => draw(fc.constantFrom(...Object.keys(sources)));
  const edits = [
    () => save(root, { [somePage()]: text() }),
    () => save(root, { [`routes/v1/new-${draw(fc.nat(999))}.md`]: text() }),
    () => rmSync(join(root, somePage()), { force: true }),
    () => save(root, { [somePage()]: page({ draft: true }, words(9)) }),
    () => save(root, { [somePage()]: page({ lang: "fr" }, `${words(9)} [Lid](../guide/lid.md)`) }),
    () => save(root, { "content/teas/assam.md": page({ title: words(1), price: 4 }, words(9)) }),
    () => save(root, { "content/tips/warm.md": page({ title: words(1) }, words(9)) }),
    () =>
      save(root, { "mira.config.json": { site: { title: words(1), url: `https://${words(1)}.test/${words(1)}/` } } }),
    () => save(root, { "layouts/default.mira": `<main>${words(3)}<slot /></main>` }),
    () => rmSync(join(root, "routes/guide/lid.md")),
  ];
  await json("site_info");
  for (const [step, edit] of edits.entries()) {
    edit();
    await json("site_info");
    await buildAt(root);
    const cold = filesIn(join(root, "dist"));
    const kept = Object.entries(filesIn(join(root, ".mira/mcp"))).flatMap(([path, content]) => {
      const published = /\/((?:_mira|v\d|guide|teas)\/.*)$/.exec(path)?.[1];
      return published ? [[published, content]] : [];
    });
    const forOurReader = Object.entries(cold).filter(([path]) =>
      /^(?:_mira\/(?!search)|(?:v\d|guide|teas)\/.*\.md$)/.test(path),
    );
    expect(Object.fromEntries(kept), `after edit ${step}`).toEqual(Object.fromEntries(forOurReader));
  }
});

test("when a deploy removes a piece, the answer comes wholly from the new index", async () => {
  const { root, dist } = await built({ "routes/index.md": "# Home", "routes/a.md": "Old quokka." });
  const { json } = await connect(["--url", (await host(dist)).url]);
  await json("list_pages");
  rmSync(join(root, "routes/a.md"));
  save(root, { "routes/b.md": "# New\n\nA fresh quokka." });
  await buildAt(root);
  expect(await json("search", { query: "quokka" })).toMatchObject([
    { url: "/b/", snippet: expect.stringContaining("fresh") },
  ]);
});

test.each([
  ["cut short", (path) => writeFileSync(path, readFileSync(path).subarray(0, 20)), "damaged"],
  ["changed", (path) => writeFileSync(path, "[]"), "not the file that the build wrote"],
  ["missing", (path) => rmSync(path), "which is missing"],
])("a piece that is %s is a clear error", async (_name, damage, words) => {
  const { dist } = await built(kettleSite());
  for (const name of piecesIn(dist)) damage(join(dist, "_mira/index", name));
  const { error } = await connect(["--url", (await host(dist)).url]);
  expect(await error("search", { query: "kettle" })).toContain(words);
});

test("an index of a later version is passed over for search.json", async () => {
  const { dist } = await built(kettleSite());
  save(dist, { "_mira/index/manifest.json": { version: 99 } });
  const { json } = await connect(["--dir", dist]);
  expect(await json("search", { query: "limescale" })).toMatchObject([{ url: "/guide/boil/" }]);
});

longTest("a site whose text and collection pass 16 MB is searched and listed whole", async () => {
  const filler = "Plain filler words in a long row. ".repeat(15_000);
  const sources = Array.from({ length: 36 }, (_, n) => [
    [`routes/p${n}.md`, `${filler}\n\n## End\n\nlast${n}x`],
    [`content/notes/n${n}.md`, page({ title: `Note ${n}`, number: n }, filler)],
  ]);
  const { dist, files, report } = await built(Object.fromEntries(sources.flat()));
  expect(report.warnings.map(({ code }) => code)).toEqual(["search_shortened"]);
  for (const [path, text] of Object.entries(files))
    if (path.startsWith("_mira/")) expect(text.length, path).toBeLessThanOrEqual(16 * 1024 * 1024);
  const { json } = await connect(["--url", (await host(dist)).url]);
  expect(await json("search", { query: "last35x" })).toMatchObject([{ url: "/p35/", section: "end" }]);
  expect(
    await json("list_entries", { collection: "notes", sort: "-number", fields: ["number"], limit: 1 }),
  ).toMatchObject({
    total: 36,
    entries: [{ number: 35 }],
  });
});
