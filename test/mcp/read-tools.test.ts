import { describe, expect, test } from "vitest";
import { CLIENT_KINDS, connect } from "../support/clients.ts";
import { BASE, built, folder, page } from "../support/command.ts";
import { host } from "../support/servers.ts";
import { kettleSite } from "../support/sites.ts";

const open = (sources, ...flags) => connect(["--root", folder(sources), ...flags]);

test.each(CLIENT_KINDS)("a %s client gets the same answers from a project, a folder and a host", async (kind) => {
  const { root, dist, files } = await built(kettleSite());
  const { url } = await host(dist, { base: "/kettle" });
  const calls = [
    ["site_info"],
    ["list_pages"],
    ["read_page", { url: "/guide/boil/" }],
    ["search", { query: "How do I remove limescale?" }],
    ["list_entries", { collection: "teas", offset: 1, limit: 1 }],
    ["read_data", { name: "opening_hours" }],
    ["list_media"],
    ["read_page", { url: "/guide/boyl/" }],
  ];
  const answers = [];
  for (const flags of [
    ["--root", root],
    ["--dir", dist],
    ["--url", `${url}/kettle/`],
  ]) {
    const { call, tools } = await connect(flags, { kind });
    const listed = await tools();
    expect(listed.map(({ name }) => name)).toEqual(calls.slice(0, 7).map(([name]) => name));
    for (const { annotations } of listed) {
      expect(annotations).toEqual({
        readOnlyHint: true,
        destructiveHint: false,
        idempotentHint: true,
        openWorldHint: false,
      });
    }
    answers.push(await Promise.all(calls.map(([name, input]) => call(name, input))));
  }
  expect(answers[1]).toEqual(answers[0]);
  expect(answers[2]).toEqual(answers[0]);

  const [info, pages, copy, hits, entries, data, media, unknown] = answers[0];
  const { search_index: _onlyForReaders, ...content } = JSON.parse(files["_mira/content.json"]);
  expect(JSON.parse(info.text)).toEqual({ ...content, page_count: 6 });
  expect(JSON.parse(pages.text)[0]).toEqual({
    url: "/guide/boil/",
    title: "Boiling",
    description: "From cold to hot.",
  });
  expect(copy.text).toBe(files["guide/boil.md"]);
  expect(JSON.parse(hits.text)).toEqual([
    {
      url: "/guide/boil/",
      title: "Boiling",
      section: "descaling",
      heading: "Descaling",
      snippet: "Vinegar removes limescale. See the seal.",
    },
  ]);
  expect(JSON.parse(entries.text)).toMatchObject({
    collection: "teas",
    total: 3,
    offset: 1,
    entries: [{ slug: "sencha", price: 14.5 }],
  });
  expect(data.text).toBe(files["_mira/data/opening_hours.json"]);
  expect(JSON.parse(media.text)).toMatchObject([
    { alt: "A steel kettle", caption: "On the hob", width: 40, height: 30 },
  ]);
  expect(unknown).toMatchObject({ isError: true, text: expect.stringContaining('The nearest are "/guide/boil/"') });
});

describe("read_page", () => {
  test("takes a page's address in any usual form, and a section by id or text", async () => {
    const { call, error } = await open(kettleSite());
    const { text } = await call("read_page", { url: "/guide/boil/" });
    for (const url of [
      "guide/boil",
      "/guide/boil.md",
      "/guide/boil/index.html",
      "/guide/boil/?ref=1",
      "/kettle/guide/boil/",
      `${BASE}guide/boil/`,
    ]) {
      expect((await call("read_page", { url })).text).toBe(text);
    }
    expect((await call("read_page", { url: BASE })).text).toContain("Welcome.");
    for (const input of [
      { url: "/guide/boil/#filling" },
      { url: "/guide/boil/#descaling", section: "Filling" },
      { url: "/guide/boil/", section: "#filling" },
    ]) {
      expect((await call("read_page", input)).text).toMatch(/^## Filling\n.*### Level\n\nCover the element\.\n$/s);
    }
    expect(await error("read_page", { url: "/guide/boil/#descalng" })).toContain('The nearest are "descaling"');
    expect(await error("read_page", { url: "https://other.example.test/kettle/guide/boil/" })).toContain(
      "not on this site",
    );
  });

  test("takes no line of code for a heading", async () => {
    const { call } = await open({
      "a.md": "## Run\n\n```sh\n# Comment\n```\n\n- ```\n  ## Inner\n  ```\n\nEnd.\n\n## Next",
    });
    expect((await call("read_page", { url: "/a/#run" })).text).toMatch(/End\.\n$/);
  });

  test("gives a long page in bounded pieces that rejoin exactly", async () => {
    const paragraphs = Array.from({ length: 4000 }, (_, n) => `Paragraph ${n} 🍜👩‍🍳 が`);
    const { dist, files } = await built({
      "a.md": `${paragraphs.join("\n\n")}\n\n\`\`\`\n${"🍜".repeat(25_000)}\n\`\`\`\n\n## Last`,
    });
    const { call } = await connect(["--dir", dist]);
    for (const max_chars of [undefined, 9999]) {
      const pieces = [];
      for (let offset = 0; offset !== undefined; ) {
        const { text, note = "" } = await call("read_page", { url: "/a/", offset, max_chars });
        expect(text.isWellFormed()).toBe(true);
        expect(max_chars ? text.length : Buffer.byteLength(text + note)).toBeLessThanOrEqual(max_chars ?? 24_000);
        pieces.push(text);
        offset = note ? Number(/offset: (\d+)/.exec(note)[1]) : undefined;
      }
      expect(pieces.join("")).toBe(files["a.md"]);
    }
    expect((await call("read_page", { url: "/a/", max_chars: 10_000_000 })).text).toBe(files["a.md"]);
  });

  test("names the target of a page that only redirects", async () => {
    const { error, json } = await open({
      "routes/new.md": "New",
      "routes/old.mira": '<meta http-equiv="refresh" content="0; url=/new/">',
      "mira.config.json": { redirects: { "/older": "/new/" } },
    });
    expect((await json("list_pages")).map(({ url }) => url)).toEqual(["/new/"]);
    for (const url of ["/old/", "/older/"]) expect(await error("read_page", { url })).toContain('redirects to "/new/"');
  });
});

test("no argument reaches outside the site", async () => {
  const { dist } = await built({ ...kettleSite(), "private.md": "Zanzibar", "private.json": '"Zanzibar"' });
  const site = await host(dist, { base: "/kettle" });
  for (const flags of [
    ["--dir", dist],
    ["--url", `${site.url}/kettle`],
  ]) {
    const { error } = await connect(flags);
    for (const url of [
      "/../private",
      "/%2e%2e/private",
      "/..%2fprivate",
      "..\\private",
      "//other.example.test/",
      "file:///private",
      "/a\0",
    ]) {
      expect(await error("read_page", { url })).not.toContain("Zanzibar");
    }
    expect(await error("read_data", { name: "../../../private" })).toContain("no data file");
    expect(await error("list_entries", { collection: "../content" })).toContain("no collection");
  }
  expect(site.requests.map(({ url }) => url)).toEqual(["/kettle/_mira/content.json"]);
});

test("unknown names and bad arguments are error results that say what to do", async () => {
  const { error } = await open(kettleSite());
  expect(await error("list_entries", { collection: "tea" })).toContain('Did you mean "teas"?');
  expect(await error("read_data", { name: "opening_hour" })).toContain('Did you mean "opening_hours"?');
  expect(await error("read_data", { name: "opening_hours", path: "days.0.open" })).toContain('Did you mean "opens"?');
  expect(await error("list_entries", { collection: "teas", where: { prize: 9 } })).toContain('Did you mean "price"?');
  expect(await error("list_entries", { collection: "teas", where: { price: { below: 9 } } })).toContain(
    "not an operator",
  );
  expect(await error("list_entries", { collection: "teas", where: { price: { lt: "15" } } })).toContain(
    "Give a number",
  );
  expect(await error("search", { query: "tea", limit: "2" })).toBe('limit must be a whole number, got "2".');
  expect(await error("search", {})).toContain("query is required");
  expect(await error("serach")).toContain('Did you mean "search"?');
});

test("list_entries filters, sorts and picks fields", async () => {
  const { json } = await open(kettleSite());
  const slugs = async (query) =>
    (await json("list_entries", { collection: "teas", ...query })).entries.map(({ slug }) => slug).join();
  expect(await slugs({ where: { price: { gt: 9, lte: 100 } }, sort: "-price" })).toBe("yunnan,sencha");
  expect(await slugs({ where: { tags: "strong" } })).toBe("assam");
  expect(await slugs({ where: { title: { contains: "NCH" } } })).toBe("sencha");
  expect(await slugs({ where: { slug: { in: ["assam", "yunnan"] }, cost: { lt: 5 } } })).toBe("assam");
  expect(await slugs({ where: { tags: { ne: "green" } }, sort: "tags.0" })).toBe("assam,yunnan");
  expect(await json("list_entries", { collection: "teas", where: { price: 9 }, fields: ["title", "tags.0"] })).toEqual({
    collection: "teas",
    total: 1,
    offset: 0,
    entries: [{ title: "Assam", "tags.0": "black" }],
  });
});

test("list_pages, read_data and list_media narrow their results", async () => {
  const { json } = await open(kettleSite());
  expect((await json("list_pages", { prefix: "/teas/", offset: 1, limit: 1 })).map(({ url }) => url)).toEqual([
    "/teas/sencha/",
  ]);
  expect(await json("read_data", { name: "opening-hours", path: "days.1.opens" })).toBe("17:30");
  expect(await json("read_data", { name: "opening_hours", path: "days", offset: 1, limit: 1 })).toEqual([
    { name: "Friday", opens: "17:30" },
  ]);
  expect(await json("list_media", { page: "/guide/boil" })).toHaveLength(1);
  expect(await json("list_media", { page: "/" })).toEqual([]);
});

test("large results stay within --max-result as valid JSON, and say how to go on", async () => {
  const entries = Array.from({ length: 230 }, (_, n) => [
    `content/items/i${n}.md`,
    page({ title: `Item ${n}`, order: n }, "Common words."),
  ]);
  const root = folder({
    ...Object.fromEntries(entries),
    "routes/items/[slug].mira": "<slot />",
    "content/big/one.md": page({ title: "One" }, "Long text. ".repeat(9000)),
    "data/deep.json": { small: 1, rows: Array.from({ length: 9000 }, (_, n) => ({ n })) },
  });
  const { call } = await connect(["--root", root, "--max-result", "4"]);
  const urls = [];
  for (let note = "first"; note; ) {
    const result = await call("list_pages", { offset: urls.length });
    expect(Buffer.byteLength(result.text + (result.note ?? ""))).toBeLessThanOrEqual(4000);
    urls.push(...JSON.parse(result.text).map(({ url }) => url));
    note = result.note;
    if (note) expect(note).toContain(`offset: ${urls.length}`);
  }
  expect(new Set(urls).size).toBe(230);
  for (const [name, input] of [
    ["list_entries", { collection: "big" }],
    ["read_data", { name: "deep", offset: 1 }],
    ["read_data", { name: "deep", path: "rows" }],
  ]) {
    const { text, note } = await call(name, input);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4000);
    expect(JSON.parse(text)).toBeTypeOf("object");
    expect(note).toMatch(/too large|offset/);
  }

  const { json } = await connect(["--root", root]);
  expect((await json("list_entries", { collection: "items" })).entries).toHaveLength(50);
  expect((await json("list_entries", { collection: "items", limit: 500 })).entries).toHaveLength(200);
  expect(await json("search", { query: "common" })).toHaveLength(8);
  expect(await json("search", { query: "common", limit: 99 })).toHaveLength(25);
});

test("a page comes with its title and canonical URL, and site_info with counts and field types", async () => {
  const { call, json } = await open(kettleSite());
  expect((await call("read_page", { url: "/guide/lid/" })).text).toContain(
    `title: "The lid"\nurl: "${BASE}guide/lid/"\n`,
  );
  expect(await json("site_info")).toMatchObject({
    site: { title: "Kettle", description: "All about kettles." },
    collections: [
      { name: "teas", count: 3, fields: { price: "number", tags: "string[]?" } },
      { name: "tips", count: 1 },
    ],
    data: [{ name: "opening_hours" }],
  });
});

test("search gives 8 hits, or from 1 to 25", async () => {
  const { json } = await open(Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`${at}.md`, "Steam rises."])));
  for (const [limit, hits] of [
    [undefined, 8],
    [0, 1],
    [25, 25],
    [26, 25],
  ])
    expect(await json("search", { query: "steam", limit })).toHaveLength(hits);
});

test("with agents.content false, a project's pages are read and its collections and data are not", async () => {
  const { json, error } = await open(kettleSite({ agents: { content: false } }));
  expect(await json("site_info")).toMatchObject({ page_count: 6, collections: [], data: [] });
  expect(await error("list_entries", { collection: "teas" })).toContain("no collection");
  expect(await error("read_data", { name: "opening_hours" })).toContain("no data file");
});

test("numbers that are written as text compare as numbers, and other text refuses to", async () => {
  const entry = (price) => page({ price, cost: `€${price}` });
  const { json, error } = await open({
    "routes/index.md": "Home",
    "content/teas/a.md": entry("100"),
    "content/teas/b.md": entry("9.50"),
  });
  const slugs = async (query) =>
    (await json("list_entries", { collection: "teas", ...query })).entries.map(({ slug }) => slug);
  expect(await slugs({ where: { price: { lt: 20 } } })).toEqual(["b"]);
  expect(await slugs({ sort: "price" })).toEqual(["b", "a"]);
  expect(await error("list_entries", { collection: "teas", where: { cost: { lt: 20 } } })).toContain(
    "cannot be compared",
  );
});
