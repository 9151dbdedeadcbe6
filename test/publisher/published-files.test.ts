import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BASE, buildAt, built, filesIn, page, save } from "../support/command.ts";
import { png } from "../support/media.ts";
import { longTest } from "../support/quick-run.ts";
import { bookTable, kettleSite } from "../support/sites.ts";

test("a project publishes a copy of each page, the indexes, collections, data and media", async () => {
  const { files, json, report } = await built(kettleSite());
  expect(report.warnings).toEqual([]);
  expect(files["guide/lid.md"]).toBe(
    `---\ntitle: "The lid"\nurl: "${BASE}guide/lid/"\nindex: "${BASE}llms.txt"\n---\n\n# The lid\n\n## Seal\n\nReplace the rubber ring yearly.\n`,
  );
  expect(json("_mira/content.json")).toMatchObject({
    schema: 1,
    site: { title: "Kettle", description: "All about kettles.", url: BASE, lang: "en" },
    pages: "/_mira/search.json",
    media: "/media.json",
    actions: null,
    collections: [
      { name: "teas", count: 3, fields: { price: "number", tags: "string[]?" }, url: "/_mira/collections/teas.json" },
      { name: "tips", count: 1, fields: null },
    ],
    data: [{ name: "opening_hours", url: "/_mira/data/opening_hours.json" }],
  });
  expect(json("_mira/search.json")[0]).toMatchObject({
    url: "/guide/boil/",
    title: "Boiling",
    description: "From cold to hot.",
    headings: [
      { id: "filling", text: "Filling" },
      { id: "descaling", text: "Descaling" },
      { id: "level", text: "Level" },
    ],
    text: expect.stringMatching(/^Boiling Fill it first\..* See the seal\.$/),
  });
  expect(json("_mira/collections/teas.json")[1]).toEqual({
    title: "Sencha",
    price: 14.5,
    tags: ["green"],
    slug: "sencha",
    url: "/teas/sencha/",
  });
  expect(json("_mira/collections/tips.json")).toEqual([
    { title: "Warm the pot", slug: "warm", url: null, markdown: "Swirl hot water in it." },
  ]);
  expect(json("_mira/data/opening_hours.json").days[1]).toEqual({ name: "Friday", opens: "17:30" });
  expect(files["teas/assam.md"]).toContain("# Assam\n\n- price: 9\n- tags: black, Strong\n- cost: 3.25\n\nMalty.\n");
  expect(files["llms-full.txt"]).toContain(`---\n\n${files["guide/lid.md"]}\n`);
  expect(files["llms.txt"]).toMatch(/^# Kettle\n\n> All about kettles\.\n.*## Pages.*## Teas.*## Data.*## MCP/s);
  expect(files["guide/lid/index.html"]).toContain("<title>The lid · Kettle</title>");
  expect(files["guide/lid/index.html"]).toContain(
    '<link rel="alternate" type="text/markdown" href="/kettle/guide/lid.md">',
  );
  expect(Object.keys(files)).toEqual(expect.arrayContaining([".nojekyll", "404.html"]));
});

test("the same input gives the same bytes, in any folder and time zone", async () => {
  const first = await built(kettleSite());
  process.env.TZ = "Pacific/Kiritimati";
  const second = await built(kettleSite()).finally(() => delete process.env.TZ);
  expect(second.files).toEqual(first.files);
});

test("actions are published with plain types for Mira, details beside them, and a line in llms.txt", async () => {
  const action = bookTable("https://api.example.test/bookings");
  action.input.party_size = { type: "integer", min: 1, max: 8, description: "People." };
  const { files, json } = await built(kettleSite({ actions: { book_table: action }, agents: { content: false } }));
  expect(json("_mira/actions.json")).toEqual({
    schema: 1,
    actions: [
      {
        name: "book_table",
        description: "Book a table for dinner.",
        input: { name: "string", party_size: "integer", date: "date", time: "time", notes: "string?" },
        field_details: { party_size: { type: "integer", optional: false, min: 1, max: 8, description: "People." } },
        input_schema: {
          type: "object",
          properties: {
            name: { type: "string" },
            party_size: { type: "integer", minimum: 1, maximum: 8, description: "People." },
            date: { type: "string", format: "date" },
            time: { type: "string", pattern: "^[0-2][0-9]:[0-5][0-9](:[0-5][0-9])?$" },
            notes: { type: "string" },
          },
          required: ["date", "name", "party_size", "time"],
          additionalProperties: false,
        },
        endpoint: "https://api.example.test/bookings",
        method: "POST",
        confirm: true,
      },
    ],
  });
  expect(files["llms.txt"]).toContain(
    "## Actions\n\n- book_table: Book a table for dinner. `POST https://api.example.test/bookings` with date (date), name (string), notes (string?), party_size (integer), time (time)\n",
  );
});

describe("under a base path", () => {
  test.each([BASE, BASE.slice(0, -1)])("%s gives links that resolve from every file", async (url) => {
    const code = "`[x](../lid/)`\n\n```\n![y](pic.png)\n```";
    const { files, json } = await built({
      ...kettleSite({ site: { url } }),
      "routes/guide/boil.md": `[a](../lid/#seal) [b](lid.md) [c](#top) [d](/kettle/guide/lid/) [e][ref] <a href="../lid/">f</a>\n\n![p](pic.png)\n\n${code}\n\n[ref]: /teas/assam/ "Tea"`,
      "layouts/default.mira":
        '<a href="/">Home</a><form action="/find"></form><slot /><style>a { background: url(/dot.png) }</style>',
    });
    expect(files["llms.txt"]).toContain(`(${BASE}index.md)`);
    expect(files["llms.txt"]).toContain(`(${BASE}guide/boil.md)`);
    const [{ formats }] = json("media.json");
    expect(files[formats[0].src.slice(1)]).toBeDefined();
    for (const text of [files["guide/boil.md"], files["llms-full.txt"]]) {
      expect(text).toContain(
        '[a](/kettle/guide/lid/#seal) [b](/kettle/guide/lid/) [c](/kettle/guide/boil/#top) [d](/kettle/guide/lid/) [e][ref] <a href="/kettle/guide/lid/">f</a>',
      );
      expect(text).toContain(`![p](/kettle${formats[0].src})\n\n${code}\n\n[ref]: /kettle/teas/assam/ "Tea"`);
    }
    const html = files["guide/boil/index.html"];
    for (const part of [
      '<a href="/kettle/">',
      'action="/kettle/find"',
      "url(/kettle/dot.png)",
      'href="/kettle/teas/assam/"',
    ]) {
      expect(html).toContain(part);
    }
  });
});

describe("what is left out", () => {
  const secret = (meta) => `---\ntitle: Zanzibar\nprice: 1\n${meta}\n---\nZanzibar ![Zanzibar](/zanzibar.png)`;

  test.each(["draft: true", 'draft: "true"', "draft: yes", "Draft: TRUE"])("%s has no output at all", async (meta) => {
    const { files } = await built({
      "routes/index.md": "Hi",
      "routes/secret.md": secret(meta),
      "content/posts/secret.md": secret(meta),
      "routes/posts/[slug].mira": "<slot />",
    });
    expect(JSON.stringify(files)).not.toMatch(/zanzibar|secret/i);
  });

  test.each(["robots: noindex", "robots: NOINDEX, follow", "robots: [nofollow, noindex]", "robots: none"])(
    "%s keeps the HTML, and leaves no trace in an agent file",
    async (meta) => {
      const sources = {
        "routes/secret.md": secret(meta),
        "content/teas/secret.md": secret(meta),
        "content/tips/secret.md": secret(meta),
      };
      const { files, json } = await built({ ...kettleSite(), ...sources, "public/zanzibar.png": png(1, 1) });
      const mentions = Object.keys(files).filter((path) => /zanzibar|secret/i.test(files[path]));
      expect(mentions).toEqual(["secret/index.html", "teas/secret/index.html"]);
      expect(files["secret/index.html"]).toContain('<meta name="robots"');
      expect(json("_mira/content.json").collections.map(({ count }) => count)).toEqual([3, 1]);
    },
  );

  test("a page that becomes a draft, or is deleted, loses its old files", async () => {
    const { root, dist } = await built({
      "routes/index.md": "Hi",
      "routes/a.md": "Zanzibar",
      "routes/b.md": "Zanzibar",
    });
    save(root, { "routes/a.md": page({ draft: true }, "Zanzibar") });
    rmSync(join(root, "routes/b.md"));
    await buildAt(root);
    expect(JSON.stringify(filesIn(dist))).not.toContain("Zanzibar");
  });

  test("comments, scripts and hidden elements stay out of agent files", async () => {
    const body =
      "Seen <!-- zanzibar --> <span hidden>zanzibar</span>.\n\n<script>zanzibar()</script>\n\n<div hidden>\n\nzanzibar\n\n</div>\n\n[//]: # (zanzibar)\n\nAlso seen. `<!-- code -->`";
    const { files } = await built({ "routes/index.md": body });
    expect(Object.keys(files).filter((path) => files[path].includes("zanzibar"))).toEqual(["index.html"]);
    expect(files["index.md"]).toMatch(/Seen.*Also seen\. `<!-- code -->`/s);
  });

  test("agents.content false publishes only what a visitor sees", async () => {
    const { files, json } = await built(kettleSite({ agents: { content: false } }));
    expect(Object.keys(files).filter((path) => /^_mira\/(?!index\/)/.test(path))).toEqual([
      "_mira/content.json",
      "_mira/search.json",
    ]);
    expect(json("_mira/content.json")).toMatchObject({ collections: [], data: [] });
    expect(files["teas/assam.md"]).toContain("- price: 9\n");
    expect(JSON.stringify(files)).not.toMatch(/3\.25|Swirl|Monday/);
  });

  test("agents.twins false drops the copies and both llms files", async () => {
    const { files } = await built(kettleSite({ agents: { twins: false } }));
    expect(Object.keys(files).filter((path) => /\.(md|txt)$/.test(path))).toEqual(["robots.txt"]);
    expect(files["index.html"]).not.toContain("text/markdown");
    expect(files["_mira/search.json"]).toContain("Vinegar");
  });
});

longTest("past 16 MB, search.json cuts the longest pages to one length and keeps short ones whole", async () => {
  const long = (size) => `${"Water boils at one hundred degrees 🍵. ".repeat(25)}\n\n`.repeat(size);
  const { files, json, report } = await built({ "a.md": long(9000), "b.md": long(10_000), "c.md": "Short and whole." });
  const size = Buffer.byteLength(files["_mira/search.json"]);
  expect(size).toBeLessThanOrEqual(16 * 2 ** 20);
  expect(size).toBeGreaterThan(15.8 * 2 ** 20);
  const [a, b, c] = json("_mira/search.json");
  expect(a.text.length).toBe(b.text.length);
  expect(a.text.isWellFormed()).toBe(true);
  expect(c.text).toBe("c Short and whole.");
  expect(report.warnings.map(({ code }) => code)).toEqual(Array(3).fill("search_shortened"));
});

test.each([
  ["a draft", page({ draft: true }, "<slot />")],
  ["a broken template", "{{ a"],
  ["broken front matter", "---\nrobots: noindex: x\n---"],
])("entries whose route is %s are not published in its place", async (_, route) => {
  const { files } = await built(
    { "routes/index.md": "Hi", "routes/team/[slug].mira": route, "content/team/a.md": "Zanzibar" },
    "--keep-going",
  );
  expect(JSON.stringify(files)).not.toContain("Zanzibar");
});

test("a list of entries shows a noindex one to visitors, and not in its copy", async () => {
  const { files } = await built({
    "routes/index.mira": "{#each collections.posts as post}<p>{{ post.title }}</p>{/each}",
    "content/posts/a.md": page({ title: "Open" }),
    "content/posts/b.md": page({ title: "Zanzibar", robots: "noindex" }),
  });
  expect(Object.keys(files).filter((path) => files[path].includes("Zanzibar"))).toEqual(["index.html"]);
  expect(files["index.md"]).toContain("Open");
});

test("with agents.content false, an entry's text and fields count only where its template shows them", async () => {
  const { files } = await built({
    ...kettleSite({ agents: { content: false } }),
    "routes/teas/[slug].mira": "<h1>{{ entry.title }}</h1><!-- {{ entry.cost }} -->",
  });
  expect(files["teas/assam.md"]).toMatch(/---\n\n# Assam\n$/);
});

test("each section of llms.txt has its own title, and is a list of links as the convention's parser reads them", async () => {
  const { files } = await built({
    ...kettleSite(),
    "routes/list.md": page({ title: "Array[0]" }),
    "routes/data/[slug].mira": "<slot />",
    "content/data/a.md": "A",
  });
  const lines = files["llms.txt"].slice(files["llms.txt"].indexOf("## ")).split("\n").filter(Boolean);
  const titles = lines.filter((line) => line.startsWith("## "));
  expect(titles).toEqual(["## Pages", "## Data collection", "## Teas", "## Data", "## MCP"]);
  expect(lines.filter((line) => !/^- \[[^\]]+\]\([^)]+\)/.test(line))).toEqual(titles);
  expect(lines.at(-1)).toContain(`\`foyer mcp --url ${BASE}\``);
});

test("an entry that nests as deep as is allowed is indexed", async () => {
  const nested = `${"{a: ".repeat(90)}samovar${"}".repeat(90)}`;
  const { files } = await built({ "routes/index.md": "Hi", "content/tips/a.md": `---\nnested: ${nested}\n---` });
  const pieces = Object.keys(files).filter((path) => path.startsWith("_mira/index/"));
  expect(pieces.map((path) => files[path]).join()).toContain('"text":"samovar"');
});
