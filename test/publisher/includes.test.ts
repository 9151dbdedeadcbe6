import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildAt, built, errorsOf, filesIn, folder, foyer, page, save } from "../support/command.ts";
import { png } from "../support/media.ts";

const textOf = (copy) => copy.replace(/^---\n.*?\n---\n\n# T\n*/s, "").trimEnd();
const include = (path) => `<!--@include: ${path}-->`;

test("each generator's include is expanded, whole or in part", async () => {
  const includes = {
    "<!--@include: ../parts/one.md-->": "Unplug it.",
    "<!-- @include: @/parts/many.md#cool -->": "Wait.",
    "<!--@include: ../parts/many.md#later-->": "## Later\n\nOpen it.",
    "<!--@include: ../parts/many.md{1,1}-->": "First.",
    '--8<-- "docs/parts/one.md"': "Unplug it.",
    "--8<--\nparts/one.md\n; parts/none.md\nparts/many.md:1:1\n--8<--": "Unplug it.\nFirst.",
    "- {{#include ../parts/many.md:5:7}}": "- ## Later\n\n  Open it.",
    "{% include note.md %} {% include_relative ../parts/one.md %}": "Noted. Unplug it.",
    "> [!INCLUDE [label](~/parts/one.md)]": "> Unplug it.",
    "![[one]]": "Unplug it.",
    "<<< @/parts/main.rs#body{1 rust}": "```rust\nboil();\n```",
    ':::code language="rust" source="../parts/main.rs" range="1":::': "```rust\nfn main() {\n```",
    "```rust\n{{#include ../parts/main.rs:1}}\n```": "```rust\nfn main() {\n```",
    '!!! note\n    --8<-- "parts/one.md"': "> [!NOTE]\n> Unplug it.",
  };
  const sources = Object.fromEntries(Object.keys(includes).map((text, at) => [`guide/${at}.md`, `# T\n\n${text}\n`]));
  const { files } = await built(
    {
      ...sources,
      "parts/one.md": page({ title: "One" }, "Unplug it.{% comment %}Zanzibar{% endcomment %}"),
      "parts/many.md": "First.\n<!-- #region cool -->\nWait.\n<!-- #endregion -->\n## Later\n\nOpen it.\n",
      "parts/main.rs": "fn main() {\n    // #region body\n    boil();\n    // #endregion body\n}\n",
      "_includes/note.md": "Noted.",
    },
    "--strict",
  );
  expect(Object.keys(sources).map((file) => textOf(files[file]))).toEqual(Object.values(includes));
});

test("an included text's links start from its own file or from the page, and its problems name its own line", async () => {
  const { files, report } = await built({
    "a.md": `# T\n\n${include("parts/p.txt")}\n\n[gone](gone.md)`,
    "b.md": "Bee",
    "parts/p.txt": "[own](../b.md) [page's](b.md) ![Pic](pic.png)\n\n[lost](lost.md)",
    "parts/pic.png": png(1, 1),
  });
  expect(files["a.md"]).toContain("[own](/b/) [page's](/b/) ![Pic](/media/pic-");
  expect(report.warnings.map(({ file, line }) => `${file}:${line}`)).toEqual(["parts/p.txt:3", "a.md:5"]);
});

test("nothing private, and nothing outside the project, is included", async () => {
  const secrets = {
    "draft.md": page({ draft: true }, "Zanzibar"),
    "private.md": "+++\nprivate = true\n+++\nZanzibar",
    "draft.html": page({ published: false }, "Zanzibar"),
    "noindex.md": page({ robots: "noindex" }, "Zanzibar"),
    "meta.md": '<meta name="robots" content="noindex">\n\nZanzibar',
    "_private/a.txt": "Zanzibar",
    ".env": "Zanzibar",
    ".notes/a.md": "Zanzibar",
  };
  const links = { "out.txt": "../outside.txt", "env.txt": ".env", "alias.txt": "draft.md", up: ".." };
  const paths = [...Object.keys(secrets), "../outside.txt", "out.txt", "env.txt", "alias.txt", "up/outside.txt"];
  const root = join(folder({ "outside.txt": "Zanzibar" }), "site");
  const forms = paths.map((path) => `${include(path)}\n\n<<< ./${path}\n\n![[${path}]]`);
  save(root, { ...secrets, "index.md": `# T\n\n${forms.join("\n\n")}` });
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));

  const { report } = await buildAt(root);
  const files = filesIn(join(root, "dist"));
  const leaks = Object.keys(files).filter((path) => files[path].includes("Zanzibar"));
  expect(leaks).toEqual(["meta/index.html", "noindex/index.html"]);
  const messages = report.warnings.map(({ message }) => message).join("\n");
  for (const path of paths) expect(messages).toContain(`"${path}" is not included`);
});

test("a cycle, an include that multiplies and a missing one are cut short, and fail a strict build", async () => {
  const doubling = Array.from({ length: 14 }, (_, at) => [`${at}.txt`, `Word\n${include(`${at + 1}.txt`).repeat(9)}`]);
  const sources = {
    "a.md": `# T\n\nAy\n${include("b.txt")}`,
    "b.txt": `Bee\n${include("a.md")}${include("none.md")}${include("a.md#none")}`,
    "bomb.md": include("0.txt"),
    ...Object.fromEntries(doubling),
  };
  const { files } = await built(sources);
  expect(textOf(files["a.md"])).toBe("Ay\nBee");
  expect(files["bomb.md"].match(/Word/g)).toHaveLength(1000);
  const messages = (await errorsOf(sources, "--strict")).map(({ message }) => message).join("\n");
  expect(messages).toMatch(/include itself.*does not exist.*no such part.*includes too much/s);
});

test("--root follows an included file as it appears, changes and becomes a draft", async () => {
  const root = folder({ "index.md": `# T\n\n${include("part.html")}` });
  const read = async () => (await foyer(["call", "read_page", "url=/", "--root", root])).stdout;
  expect(await read()).toContain("# T");
  save(root, { "part.html": "First" });
  expect(await read()).toContain("First");
  save(root, { "part.html": "Second" });
  expect(await read()).toContain("Second");
  save(root, { "part.html": page({ draft: true }, "Second") });
  expect(await read()).toMatch(/^(?!.*Second).*# T/s);
});

test("a file's name may hold spaces", async () => {
  const includes = [
    "{{#include Plain Note.md}}",
    "{{#include Plain Note.md:2 }}",
    '{% include_relative "Plain Note.md" %}',
    "{{#playground my code.rs editable}}",
  ];
  const { files } = await built(
    { "a.md": includes.join("\n\n"), "Plain Note.md": "One\nTwo", "my code.rs": "fn a() {}" },
    "--strict",
  );
  expect(files["a.md"]).toContain("One\nTwo\n\nTwo\n\nOne\nTwo\n\n```rust\nfn a() {}\n```");
});

test("a file in _includes/ can be included, and is no page", async () => {
  const { files } = await built(
    { "docs/a.md": "{% include note.md %}", "docs/_includes/note.md": "Noted." },
    "--strict",
  );
  expect(files["docs/a.md"]).toContain("Noted.");
  expect(JSON.stringify(files)).not.toContain("_includes");
});
