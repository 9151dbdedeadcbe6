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
