import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { BASE, built, filesIn, folder, foyer, save } from "../support/command.ts";
import { html, indexAt, indexed } from "../support/indexing.ts";
import { png } from "../support/media.ts";
import { bookTable } from "../support/sites.ts";

const main = (body, head = "") => html(`<main><h1>T</h1>${body}</main>`, head);

test("awkward markup keeps its meaning", async () => {
  const cases = [
    [
      '<pre class="language-py"><code><span>if hot:<br></span><span>    cool("&amp;lt;")<br></span></code></pre>',
      '```py\nif hot:\n    cool("&lt;")\n```',
    ],
    ["<table><tr><td><pre>1\n2</pre></td><td><pre>a\n```</pre></td></tr></table>", "````\na\n```\n````"],
    [
      "<table><tr><th>A</th><th>B</th></tr><tr><td>a|b</td><td><pre>x\n  y</pre></td></tr></table>",
      "| A | B |\n| --- | --- |\n| a\\|b | `x`<br>`  y` |\n\nFrom row 1 of the table above:\n\n```\nx\n  y\n```",
    ],
    [
      '<div role="tablist"><button role="tab">Gas</button><button role="tab">Coal</button></div><div role="tabpanel">G</div><div role="tabpanel" hidden>C</div>',
      "**Gas**\n\nG\n\n**Coal**\n\nC",
    ],
    [
      '<div class="dish"><span>Set menu 2</span><span>18.50</span></div><p><b>un</b>salted</p>',
      "Set menu 2 18.50\n\n**un**salted",
    ],
    ['<h2 id="use">Use</h2><h2 id="use_1">Use</h2>', "## Use\n\n## Use {#use_1}"],
    ['<h3><button aria-controls="a">Dogs?</button></h3><div id="a" hidden><p>Yes.</p></div>', "### Dogs?\n\nYes."],
    [
      '<p><a href="../lid/#seal">a</a> <img src="pic.png" alt="b"> <code>../lid/</code></p>',
      "[a](/kettle/guide/lid/#seal) ![b](/kettle/guide/8/pic.png) `../lid/`",
    ],
    ["<p># 1. *a* &lt;b&gt;</p><p>- b</p>", "\\# 1. \\*a\\* \\<b>\n\n\\- b"],
  ];
  const { copy, report } = await indexed(
    Object.fromEntries(cases.map(([body], n) => [`guide/${n + 1}/index.html`, main(body)])),
    "--url",
    BASE,
  );
  expect(cases.map((_, n) => copy(`guide/${n + 1}.md`).slice("# T\n\n".length))).toEqual(
    cases.map(([, expected]) => expected),
  );
  expect(report.losses).toEqual([]);
});

test("a title is never taken from code", async () => {
  const page = (code) => html(`<pre>${code}</pre>`, "<title>Spouts</title>");
  const { copy } = await indexed({ "a.html": page("&lt;h1>Hello&lt;/h1>"), "b.html": page("Passed\n======") });
  for (const path of ["a.html.md", "b.html.md"]) expect(copy(path)).toMatch(/^# Spouts\n/);
});

test("unclosed and stray tags lose no text", async () => {
  const body =
    "<title>T</title><p>one<b>two</i> three</div></span><h2>four<p>five<ul>six<li>seven<li><a href=x>eight</ul><table>nine<tr><td>ten<td>eleven<tr><td>x<td>y</table></p></body>twelve<pre>thirteen";
  const { copy } = await indexed({ "index.html": body });
  expect(
    copy("index.md").match(/one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen/g),
  ).toHaveLength(13);
});

test("every form of URL and any declared charset can be searched and read, and other pages are left out with a reason", async () => {
  const canonical = (path) => `<link rel="canonical" href="${BASE}${path}">`;
  const { root, report } = await indexed({
    "a/index.html": main("Folder", canonical("a/")),
    "a.html": Buffer.from(main("Café à 5\x80", '<meta charset="windows-1252">'), "latin1"),
    "меню/index.html": `\ufeff${main("Борщ\r\n<pre>a\r\nb</pre>", canonical("%D0%BC%D0%B5%D0%BD%D1%8E/"))}`,
    "甜点.html": Buffer.from(`\ufeff${main("蛋糕")}`, "utf16le"),
    "404.html": main("Zanzibar"),
    "secret.html": main("Zanzibar", '<meta name="ROBOTS" content="NOINDEX, follow">'),
    "old/index.html": '<meta http-equiv="refresh" content="0; url=../a/">',
  });
  expect(report).toMatchObject({
    url: BASE,
    pages: ["/a.html", "/a/", "/меню/", "/甜点.html"].map((url) => ({ url })),
    losses: [],
  });
  expect(report.left_out.map(({ file }) => file)).toEqual(["404.html", "old/index.html", "secret.html"]);
  const { call, json, error } = await connect(["--dir", root]);
  for (const [url, text] of [
    ["/a/", "Folder"],
    [`${BASE}a.html`, "Café à 5€"],
    ["/меню/", "Борщ\n\n```\na\nb\n```"],
    [encodeURI("/甜点.html"), "蛋糕"],
  ]) {
    expect((await call("read_page", { url })).text).toContain(text);
  }
  expect(await json("search", { query: "zanzibar" })).toEqual([]);
  expect(await error("read_page", { url: "/old/" })).toContain('redirects to "/a/"');
});

test("the address comes from the sitemap, media from the pages, and collections from JSON-LD", async () => {
  const data = (value) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;
  const shop = { "@type": "Restaurant", name: "Kiln" };
  const { json, report } = await indexed({
    "sitemap.xml": `<urlset><url><loc>${BASE}</loc></url><url><loc>${BASE}soup/</loc></url></urlset>`,
    "index.html": main("Home", data(shop)),
    "soup/index.html": main(
      '<figure><img src="/kettle/p.png" alt="Soup"><figcaption>Hot</figcaption></figure>',
      data({ "@graph": [shop, { "@type": "Recipe", name: "Leek soup" }] }),
    ),
    "p.png": png(4, 3),
  });
  expect(report.url).toBe(BASE);
  expect(json("media.json")).toMatchObject([
    { alt: "Soup", caption: "Hot", width: 4, height: 3, pages: ["/soup/"], formats: [{ src: "/p.png" }] },
  ]);
  expect(json("_mira/content.json").collections).toMatchObject([
    { name: "Recipe", count: 1 },
    { name: "Restaurant", count: 1 },
  ]);
  expect(json("_mira/collections/Recipe.json")).toEqual([
    { "@type": "Recipe", name: "Leek soup", slug: "leek-soup", url: "/soup/" },
  ]);
});

test("a config adds actions and data, chooses the content, drops parts and excludes paths", async () => {
  const index = { content: ".text", drop: [".ad"], exclude: ["/v1/"] };
  const project = folder({
    "mira.config.json": { actions: { book_table: bookTable("https://api.example.test/") }, foyer: { index } },
    "data/hours.yaml": "opens: 17:30",
  });
  const sources = {
    "index.html": main('Other<div class="text">Kept<p class="ad">Buy</p></div>'),
    "v1/a/index.html": main("Old"),
  };
  const { copy, json, report } = await indexed(sources, "--config", join(project, "mira.config.json"));
  expect([copy("index.md").split("\n\n").slice(1), report.pages, json("_mira/data/hours.json")]).toEqual([
    ["Kept"],
    [{ url: "/", source: "index.html" }],
    { opens: "17:30" },
  ]);
  expect(json("_mira/actions.json").actions).toHaveLength(1);
  expect(report.data).toEqual(["hours"]);
  save(project, { "mira.config.json": { foyer: { index: { content: "a[" } } } });
  expect((await indexAt(folder(sources), "--config", join(project, "mira.config.json"))).errors).toMatchObject([
    { key: "foyer.index.content" },
  ]);
});

test("it changes only its own files, gives the same bytes again, and removes what is stale", async () => {
  const sources = {
    "a.html": main("A"),
    "b.html": main("B"),
    "c.html": main("C"),
    "llms.txt": "Mine",
    "c.html.md": "Mine",
  };
  const { root, files, report } = await indexed(sources);
  expect(files).toMatchObject({ ...sources, ".nojekyll": "" });
  expect(report.warnings.filter(({ code }) => code === "file_kept").map(({ file }) => file)).toEqual([
    "c.html.md",
    "llms.txt",
  ]);
  await indexAt(root);
  expect(filesIn(root)).toEqual(files);

  for (const file of ["a.html", "b.html"]) rmSync(join(root, file));
  save(root, { "b.html.md": "Edited" });
  await indexAt(root);
  expect([filesIn(root)["a.html.md"], filesIn(root)["b.html.md"]]).toEqual([undefined, "Edited"]);

  const jekyll = await indexed({ "a.html": main("A"), "_config.yml": "" });
  expect([jekyll.files[".nojekyll"], jekyll.report.warnings[0].code]).toEqual([undefined, "jekyll_source"]);
  expect((await indexAt((await built({ "a.md": "A" })).dist)).errors).toMatchObject([{ code: "already_published" }]);
  const [linked, outside] = [folder({ "a.html": main("A") }), folder()];
  symlinkSync(outside, join(linked, "_mira"));
  expect([(await indexAt(linked)).ok, filesIn(outside)]).toEqual([false, {}]);
});

test("each loss is reported and the run goes on, and --strict fails on them", async () => {
  const root = folder({
    "fine.html": main("Fine"),
    "app.html": html('<div id="root"></div><script src="app.js"></script>'),
    "deep.html": main("<div>".repeat(50_000)),
    "huge.html": main("x".repeat(17 * 2 ** 20)),
    "latin.html": Buffer.from(main("Café"), "latin1"),
    "cell.html": main("<table><tr><th>A</th></tr><tr><td><h2>In a cell</h2></td></tr></table>"),
  });
  const { code, stderr } = await foyer(["index", root], { cwd: root });
  expect(code).toBe(0);
  expect(stderr).toMatch(
    /Losses:\n.*app.html.*script.*cell.html.*1 of its 2 headings.*deep.html.*nest.*huge.html.*16 MB.*latin.html.*charset.*Indexed 3 pages/s,
  );
  expect(await indexAt(root, "--strict")).toMatchObject({ code: 1, ok: false });
});

test("a page at /index/ does not take the home page's copy", async () => {
  const { copy, report } = await indexed({ "index.html": main("Welcome"), "index/index.html": main("A to Z") });
  expect(copy("index.md")).toContain("Welcome");
  expect(report.losses).toMatchObject([{ file: "index/index.html" }]);
});
