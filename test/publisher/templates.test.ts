import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { built, errorsOf, folder, foyer, page } from "../support/command.ts";

const DATA = {
  text: `<b>"T&J's"</b>`,
  list: ["a", "b"],
  rows: [[1, 2], [3]],
  none: [],
  zero: 0,
  empty: "",
  object: {},
  nil: null,
  "größe-1": 5,
};

test("the template language prints, branches and loops as Mira's does", async () => {
  const cases = {
    "{{ data.d.text }}": "&lt;b&gt;&quot;T&amp;J&#39;s&quot;&lt;/b&gt;",
    "{{ unsafe data.d.text }}": DATA.text,
    "{{data.d.list}}": "[&quot;a&quot;,&quot;b&quot;]",
    "{{ data.d.missing.deeper }}{{ data.d.nil }}{{ data.d.constructor }}{{ data.d.text.length }}{{ entry.title }}": "",
    "{{ data.d.list.1 }}{{ data.d.list.length }}{{ data.d.zero }}{{ data.d.größe-1 }}": "b205",
    "{#if data.d.none}1{/if}{#if data.d.zero}2{/if}{#if data.d.empty}3{/if}{#if data.d.nil}4{/if}{#if data.d.object}5{/if}":
      "5",
    "{#if !data.d.list}a{:else}b{/if}{#if !data.d.missing}c{:else}d{/if}": "bc",
    "{#each data.d.rows as x}({#each x as x}{{ x }}{/each}){/each}{#each data.d.object as x}no{/each}": "(12)(3)",
    "{#raw}{{ kept }} {#if}{/raw} { plain }": "{{ kept }} {#if} { plain }",
    "{{ site.title }} {{ page.title }} {{ page.url }}<slot />": "Mira site Cases /",
  };
  const markup = Object.keys(cases).map((source) => `«${source}»`);
  const { files, report } = await built({
    "data/d.json": DATA,
    "routes/index.mira": page({ title: "Cases" }, `<template>${markup.join("\n")}</template>`),
  });
  expect([...files["index.html"].matchAll(/«(.*)»/g)].map(([, text]) => text)).toEqual(Object.values(cases));
  expect(report.warnings).toMatchObject([
    { code: "unknown_name", message: expect.stringContaining("data.d.missing") },
    { code: "unknown_name", message: expect.stringContaining("data.d.constructor") },
    { code: "unsafe_html", file: "routes/index.mira", line: 5 },
  ]);
});

test("every malformed tag is reported with its line", async () => {
  const body = "<template>\n{{ a | upper }}\n{:else}\n{#each a}{/each}\n{/if}\n{#if a}\n</template>";
  const errors = await errorsOf({ "routes/index.mira": page({ title: "T" }, body) });
  expect(errors.map(({ line }) => line)).toEqual([5, 6, 7, 8, 9]);
  expect(errors[4].message).toContain("never closed");
});

test("layouts wrap pages, with their CSS in layers", async () => {
  const { files } = await built({
    "layouts/default.mira":
      "<template><header>{{ page.title }}</header><main><slot></slot></main></template><style>p{color:red}</style>",
    "layouts/wide.mira": '<div class="wide"><slot></div>',
    "routes/a.md": page({ title: "A" }, "It costs $& and {{ stays }}."),
    "routes/b.mira": page({ layout: "wide" }, "<p>B</p><style>p{color:{{blue}}}</style>"),
    "routes/c.md": page({ layout: false }, "C"),
  });
  expect(files["a/index.html"]).toContain(
    '<header>A</header><main><article class="prose"><p>It costs $&amp; and {{ stays }}.</p>',
  );
  expect(files["a/index.html"]).toContain("@layer layout{p{color:red}}");
  expect(files["b/index.html"]).toMatch(
    /@layer page\{p\{color:\{\{blue\}\}\}\}.*<div class="wide"><p>B<\/p>\s*<\/div>/s,
  );
  expect(files["c/index.html"]).toContain('llms.txt.</p>\n<article class="prose"><p>C</p>');
});

test("with no layout, a page gets a heading, a main landmark and a way home", async () => {
  const { files } = await built({ "routes/a.md": page({ title: "A & B" }, "Text") });
  expect(files["a/index.html"]).toMatch(/<header><a href="\/">.*<main>.*<h1>A &amp; B<\/h1>/s);
});

test("a dynamic route renders entries in order, with their neighbours, outline and reading time", async () => {
  const { files, json } = await built({
    "routes/notes/[any].mira": page(
      { collection: "posts" },
      "{{ entry.prev.title }}|{{ entry.next.url }}|{{ entry.reading_time }}|{#each entry.toc as h}{{ h.level }}{{ h.id }} {/each}<slot />",
    ),
    "content/posts/old.md": page(
      { date: "2026-01-01" },
      `## What's a kiln?\n### Use\n## Use\n#### Deep\n${"word ".repeat(240)}`,
    ),
    "content/posts/2027/new.md": page({ title: "New", date: "2027-01-01" }),
    "content/posts/z.md": page({ order: 1, slug: "first" }),
    "content/posts/undated.md": "",
  });
  expect(json("_mira/collections/posts.json").map(({ url }) => url)).toEqual([
    "/notes/first/",
    "/notes/new/",
    "/notes/old/",
    "/notes/undated/",
  ]);
  expect(files["notes/old/index.html"]).toContain("New|/notes/undated/|2|2what-s-a-kiln 3use 2use-1 <h2");
});

test("Markdown keeps its features, and its headings get the same ids on the page and in the copy", async () => {
  const body = [
    "Setext title\n===",
    "## See [the docs](https://example.test/x)",
    "## Own {#mine}",
    "## GET /users/{id}",
    '> [!NOTE]\n> "Smart" -- ~~no~~[^1]',
    "| a |\n|---|\n| 1 |",
    "- [x] done",
    "[^1]: Foot.",
  ];
  const { files, json } = await built({ "routes/index.md": body.join("\n\n") });
  const html = files["index.html"];
  for (const part of [
    '<h2 id="see-the-docs">',
    '<h2 id="mine">Own</h2>',
    ">GET /users/{id}</h2>",
    'class="markdown-alert-note"',
    "“Smart” – <del>",
    "<table>",
    "checked",
    "Foot.",
  ]) {
    expect(html).toContain(part);
  }
  expect(files["index.md"]).toContain(
    "# Setext title\n\n## See [the docs](https://example.test/x) {#see-the-docs}\n\n## Own {#mine}\n",
  );
  expect(json("_mira/search.json")[0].headings.map(({ id }) => id)).toEqual(["see-the-docs", "mine", "get-users-id"]);
});

test("a template's copy holds what it says, and not its menus or hidden text", async () => {
  const html = `<h1>Menu</h1><nav><a href="/">Skip</a></nav><p hidden>Skip</p>
    <div class="dish"><span>Set menu 2</span><span>18.50</span></div><p><b>un</b>salted, 2 * 3</p>
    <a href="/"><h2>Card</h2><p>Words</p></a>
    <ol start="3"><li>One<ul><li>Inner</li></ul></li></ol>
    <table><tr><th>A</th><th>B</th></tr><tr><td rowspan="2">a|b</td><td>1</td></tr><tr><td>2</td></tr></table>
    <pre><code class="language-py">if hot:\n    cool("&amp;lt;")</code></pre>`;
  const { files } = await built({ "routes/index.mira": html });
  expect(files["index.md"].split("---\n\n")[1]).toBe(
    [
      "# Menu",
      "Set menu 2 18.50",
      "**un**salted, 2 \\* 3",
      "## [Card](/) {#card}",
      "Words",
      "3. One\n   - Inner",
      "| A | B |\n| --- | --- |\n| a\\|b | 1 |\n| a\\|b | 2 |",
      '```py\nif hot:\n    cool("&lt;")\n```\n',
    ].join("\n\n"),
  );
});

test("an example's style stays an example, and markup outside <template> is a warning", async () => {
  const { files, report } = await built({
    "routes/index.mira": "<mira-code><style>p{display:none}</style><template>a</template></mira-code>",
    "routes/a.mira": "<!-- A note -->\n<template>In</template>\n<p>Out</p>",
  });
  expect(files["index.md"]).toContain("<style>p{display:none}</style><template>a</template>");
  expect(files["index.html"]).not.toContain("@layer page");
  expect(report.warnings).toMatchObject([{ code: "outside_template", file: "routes/a.mira", line: 3 }]);
});

test("the starter keeps a price's cents, and a list of days with a comma", async () => {
  const root = join(folder(), "site");
  await foyer(["new", root]);
  const read = (file) => readFileSync(join(root, file), "utf8");
  const edit = (file, from, to) => writeFileSync(join(root, file), read(file).replace(from, to));
  edit("content/services/tune-up.md", "price: 35", "price: 37.50");
  edit("data/hours.yaml", "Tuesday to Friday", "Monday, Friday");
  const { stdout } = await foyer(["build", "--root", root, "--json"]);
  expect(JSON.parse(stdout).report.warnings.filter(({ file }) => file !== "mira.config.json")).toEqual([]);
  expect(read("dist/index.html")).toContain("<td>Monday, Friday</td>");
  for (const file of ["dist/index.html", "dist/services/tune-up/index.html"]) expect(read(file)).toContain("€37.50<");
});

test("money adds a missing zero and changes nothing else, and a comma inside braces is reported", async () => {
  const { files, report } = await built({
    "data/prices.yaml": "[37.50, 35, 0.5, 1.999, -2.10, ask us]",
    "data/hours.yaml": '- { days: Monday, Friday, opens: "08:00" }',
    "routes/index.mira": "{#each data.prices as price}{{ money price }};{/each}",
  });
  expect(files["index.html"]).toContain("37.50;35;0.50;1.999;-2.10;ask us;");
  expect(report.warnings).toContainEqual(
    expect.objectContaining({ file: "data/hours.yaml", line: 1, message: expect.stringContaining('"Friday"') }),
  );
});

test("a mistyped name is reported, in a template or in its data, and an optional field is not", async () => {
  const { report } = await built({
    "data/hours.json": [
      { days: "Monday", opens: "8", closes: "5", note: "Busy", vegan: true },
      { days: "Friday", open: "9", closes: "5" },
    ],
    "content/menu/soup.md": page({ title: "Soup", price: 4, origin: "Here" }, "Hot"),
    "content/menu/tea.md": page({ title: "Tea", price: 2 }, "Hot"),
    "routes/menu/[slug].mira":
      "{{ entry.cost }}\n{{ entry.origin }}{{ entry.next.title }}{#if entry.sale}!{/if}<slot />",
    "layouts/default.mira": "{{ page.subtitle }}{{ entry.author }}<slot />",
    "routes/index.mira": [
      "{#each data.hours as row}{{ row.note }}{#if row.holiday}{{ row.holiday }}{/if}",
      "{{ row.opens }}",
      "{{ row.clsoes }}",
      "{#if row.vegen}V{/if}",
      "{{ rwo.days }}{/each}",
      "{{ site.titel }}",
    ].join("\n"),
  });
  expect(report.warnings.map(({ file, line, message, hint }) => `${file}:${line} ${message} ${hint}`).sort()).toEqual([
    expect.stringMatching(/^routes.index.mira:2 An item of data.hours has "open" and no "opens"/),
    expect.stringMatching(/^routes.index.mira:3 There is no row.clsoes.*Did you mean "closes"/),
    expect.stringMatching(/^routes.index.mira:4 .*"vegan" and no "vegen"/),
    expect.stringMatching(/^routes.index.mira:5 There is no rwo,.*"row"/),
    expect.stringMatching(/^routes.index.mira:6 There is no site.titel.*Did you mean "title"/),
    expect.stringMatching(/^routes.menu..slug..mira:1 There is no entry.cost.*"price"/),
  ]);
});
