import { expect, test } from "vitest";
import { built, page } from "../support/command.ts";
import { png } from "../support/media.ts";

const forAgents = (files) => JSON.stringify(Object.entries(files).filter(([path]) => !path.endsWith(".html")));
const NOINDEX = '<meta name="robots" content="noindex">';

test.each([
  ["its front matter", { "content/posts/b.md": page({ title: "Zanzibar", robots: "noindex" }) }],
  ["a meta tag", { "content/posts/b.md": page({ title: "Zanzibar" }, NOINDEX) }],
  [
    "its layout",
    { "content/posts/b.md": page({ title: "Zanzibar", layout: "quiet" }), "layouts/quiet.mira": `${NOINDEX}<slot />` },
  ],
])("an entry that is hidden by %s is in no list, neighbour or picture for agents", async (_name, sources) => {
  const { files } = await built({
    "content/posts/a.md": page({ title: "Open" }),
    "routes/pic.png": png(2, 2),
    "routes/index.mira": "{#each collections.posts as post}<p>{{ post.title }}, then {{ post.next.title }}</p>{/each}",
    "routes/posts/[slug].mira": '<img src="../pic.png" alt="{{ entry.next.title }}"><slot />',
    ...sources,
  });
  expect(files["index.html"]).toContain("Open, then Zanzibar");
  expect(files["index.md"]).toContain("Open, then");
  expect(forAgents(files)).not.toContain("Zanzibar");
});

test.each([
  "<p>Shown</p>\n<!--\n\nZanzibar\n\n-->",
  '<div class="box">Shown\n<div hidden>\n\nZanzibar\n\n</div><!-- Zanzibar -->\n</div>',
  "Shown\n\n[^unused]: Zanzibar",
])("what a visitor cannot see of %j is not in its copy", async (text) => {
  const { files } = await built({ "index.md": `${text}\n\nAfter[^a]\n\n[^a]: A note` });
  expect(files["index.md"]).toMatch(/Shown.*After.*A note/s);
  expect(forAgents(files)).not.toContain("Zanzibar");
});

const STYLES = ".h,main td .cell{display:none}.o{text-decoration:line-through}";
const LINK = '<link rel="stylesheet" href="/s.css">';
const STYLED_TEXT = [
  '# Menu\n\nWas <span class="o">£10</span> £8 <span class="h">Zanzibar</span> <b class="cell">today</b>',
  '<div class="h">\n\nZanzibar\n\n</div>',
  '| A |\n|-|\n| a <b class="cell">Zanzibar</b> |',
  '<ul class="o"><li><a href="../">Soup</a></li><li>Tea</li></ul>',
  '<div class="o">\n\n- Pie\n\n</div>',
  '`<span class="h">code</span>`',
].join("\n\n");

test.each([
  ["its layout's stylesheet", { "layouts/default.mira": `${LINK}<main><slot /></main>`, "routes/m.md": STYLED_TEXT }],
  ["its own style element", { "routes/m.md": `${STYLED_TEXT}\n\n<style>${STYLES.replace("main ", "")}</style>` }],
  ["its own link", { "routes/m.md": `${STYLED_TEXT}\n\n${LINK}` }],
  [
    "its route",
    { "routes/[slug].mira": page({ collection: "posts" }, `${LINK}<slot />`), "content/posts/m.md": STYLED_TEXT },
  ],
])("raw HTML in Markdown is hidden and struck out by %s", async (_name, sources) => {
  const { files } = await built({ "routes/index.md": "# Home", "public/s.css": STYLES, ...sources });
  expect(forAgents(files)).not.toContain("Zanzibar");
  expect(files["m.md"]).toMatch(/~~£10~~<\/span> £8 .*today/);
  expect(files["m.md"]).toContain('<li>~~<a href="/">Soup</a>~~</li><li>~~Tea~~</li>');
  expect(files["m.md"]).toContain("<del>\n\n- Pie\n\n</del>");
  expect(files["m.md"]).toContain('`<span class="h">code</span>`');
});

test("what a template's copy lacks is reported, unless the page has no copy", async () => {
  const table = '<table><tr><th>Dish<th>Nuts<tr><td>Soup<td><svg><path d="M1 1"/></svg></table>';
  const template = `<h1>Menu</h1>${table}<div id="specials"></div><p>Ask us.</p><mjx-container><svg></svg></mjx-container>`;
  const { report } = await built({
    "layouts/default.mira": '<slot /><script src="/specials.js"></script>',
    "public/specials.js": 'document.getElementById("specials").innerHTML = "Pie";',
    "routes/index.mira": template,
    "routes/quiet.mira": NOINDEX + template,
  });
  const losses = report.warnings.filter(({ code }) => code === "lost_content");
  expect(losses.map(({ file, message }) => `${file} ${message}`)).toEqual([
    expect.stringMatching(/^routes\/index.mira A script draws <div#specials>/),
    expect.stringMatching(/^routes\/index.mira .*formula/),
    expect.stringMatching(/^routes\/index.mira A table has 1 cell/),
  ]);
});

const SHOP = {
  "layouts/default.mira": `<title>Tab</title><div>Call 555</div><nav><a href="/">Start</a> <a href="/a/">About</a></nav>
    <main><h1>{{ page.title }}</h1><slot /></main><p class="h">Zanzibar</p><style>.h{display:none}</style>
    <aside>{#each collections.news as item}<p>{{ item.title }}</p>{/each}</aside><footer><h2>Hours</h2>Open 9 to 5</footer>`,
  "content/news/a.md": page({ title: "New oven" }),
  "content/news/b.md": page({ title: "Zanzibar", robots: "noindex" }),
  "content/news/c.md": page({ title: "Zanzibar", draft: true }),
  "routes/a.md": "# A",
};

test("what the home page's layout says is kept once, without its navigation or anything hidden", async () => {
  const { files } = await built({ ...SHOP, "routes/index.md": page({ title: "Shop" }, "Welcome") });
  expect(files["index.md"]).toMatch(/Welcome\n\n## On every page\n\nCall 555\n\nNew oven\n\nHours\n\nOpen 9 to 5\n$/);
  expect(files["llms-full.txt"].match(/Call 555/g)).toHaveLength(1);
  expect(forAgents(files)).not.toContain("Zanzibar");
});

test.each([{ robots: "noindex" }, { draft: true }])("the layout of a home page with %j says nothing", async (meta) => {
  const { files } = await built({ ...SHOP, "routes/index.md": page(meta, "Welcome") });
  expect(forAgents(files)).not.toContain("Call 555");
});
