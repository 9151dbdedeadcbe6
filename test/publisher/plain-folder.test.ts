import { expect, test } from "vitest";
import { buildAt, built, errorsOf, filesIn, page } from "../support/command.ts";

test("a folder of Markdown becomes a site, with titles from headings and links between pages", async () => {
  const { root, dist, files, json, report } = await built({
    "README.md":
      '<h1 align="center">Kettle</h1>\n\n[Guide](guide) [Lid](guide/The%20lid.md#whats-new) [Terms](terms.txt) ![Badge](https://img.example.test/b.svg)',
    "guide/index.md": page({ layout: "post" }, "# The `boil` guide\n\n[Home](../README.md) [Notes](/guide/README.md)"),
    "guide/README.md": "No heading here.",
    "guide/The lid.md": "# Lid\n\n## What's new",
    "terms.txt": "Terms",
    ".github/a.md": "Skipped",
    "node_modules/a/README.md": "Skipped",
  });
  expect(report.warnings).toEqual([]);
  expect(json("_mira/search.json").map(({ url, title }) => [url, title])).toEqual([
    ["/", "Kettle"],
    ["/guide/README/", "README"],
    ["/guide/The lid/", "Lid"],
    ["/guide/", "The boil guide"],
  ]);
  expect(files["index.md"]).toMatch(
    /\[Guide\]\(\/guide\/\) \[Lid\]\(\/guide\/The%20lid\/#whats-new\) \[Terms\]\(\/media\/terms-\w{4}\.txt\)/,
  );
  expect(files["guide.md"]).toContain("[Home](/) [Notes](/guide/README/)");
  expect(files["guide/The lid/index.html"]).toContain('id="whats-new"');
  expect(files["llms.txt"]).toMatch(/^# Kettle\n/);

  await buildAt(root);
  expect(filesIn(dist)).toEqual(files);
});

test("a folder with no README gets a list of its pages for visitors", async () => {
  const { files, report } = await built({ "a.md": "# First" });
  expect(files["index.html"]).toContain('<a href="/a/">First</a>');
  expect(report.pages).toEqual([{ url: "/a/", source: "a.md" }]);
});

test("a link to a draft does not publish its source", async () => {
  const { files, report } = await built({
    "a.md": "[Next](b.md) [Keys](.env)",
    "b.md": page({ draft: true }, "Zanzibar"),
    ".env": "Zanzibar",
  });
  expect(JSON.stringify(files)).not.toContain("Zanzibar");
  expect(report.warnings.map(({ code }) => code)).toEqual(["broken_link", "broken_link"]);
});

test("a folder with no pages is an error", async () => {
  expect(await errorsOf({ "notes.txt": "" })).toMatchObject([{ code: "no_pages" }]);
});

test("a tag named in a sentence, a rule at the top and a heading in HTML lose nothing", async () => {
  const { files, json } = await built({
    "routes/users.js": "",
    "a.md":
      '---\n\n# First\n\n---\n\nCommit -m <title> and reset <head> in <filename>.\n\n<h2 id="raw">Two</h2>\n\nUse <style> or <kbd>q</kbd>.',
  });
  expect(json("_mira/search.json")).toMatchObject([
    {
      title: "First",
      headings: [{ id: "raw" }],
      text: "First Commit -m <title> and reset <head> in <filename>. Two Use <style> or q.",
    },
  ]);
  expect(files["a/index.html"]).toContain("-m &lt;title");
});

test("a server's routes/ with a README does not make a project, and a name that Windows lacks is a warning", async () => {
  const { report } = await built({ "aux.md": "Hi", "routes/README.md": "Routes", "routes/users.js": "" });
  expect(report.pages.map(({ url }) => url)).toEqual(["/aux/", "/routes/"]);
  expect(report.warnings.map(({ code }) => code)).toContain("unportable_name");
});

test.each([
  [["README.md", "routes/users.md"]],
  [["guide.md", "routes/users.md"]],
  [["index.md", "routes/index.md", "routes/users.md"]],
])("a manual with a chapter called routes keeps every page: %j", async (names) => {
  const { report } = await built(Object.fromEntries(names.map((name) => [name, "{}"])));
  expect(report.pages.map(({ source }) => source).sort()).toEqual(names.filter((name) => name.endsWith(".md")));
});

test("a config and a page in routes/ make a project, whatever lies beside them", async () => {
  const { report } = await built({ "mira.config.json": {}, "routes/about.md": "Hi", "notes.md": "", "b/c.md": "" });
  expect(report.pages).toEqual([{ url: "/about/", source: "routes/about.md" }]);
  expect(report.warnings).toMatchObject([
    { message: expect.stringContaining("b/c.md, notes.md"), hint: expect.stringContaining("plain Markdown") },
  ]);
});

test("a project keeps the notes beside it to itself, and says so where it could pass for a plain folder", async () => {
  const sources = { "README.md": "Zanzibar", "notes/plan.md": "Zanzibar", "routes/index.md": "Hi" };
  const doubtful = await built(sources);
  const certain = await built({ ...sources, "layouts/default.mira": "<slot />" });
  expect(JSON.stringify([doubtful.files, certain.files])).not.toContain("Zanzibar");
  expect(doubtful.report.warnings).toMatchObject([{ code: "ignored_file", file: "notes/plan.md" }]);
  expect(certain.report.warnings).toEqual([]);
});
