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
