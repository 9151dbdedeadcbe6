import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BASE, buildAt, built, errorsOf, FOYER, filesIn, folder, foyer, page, save } from "../support/command.ts";
import { bookTable, kettleSite, siteWithAction } from "../support/sites.ts";

const HOME = { "routes/index.md": "# Home" };

describe("files as people save them", () => {
  test("a byte-order mark and CRLF change nothing", async () => {
    const plain = { ...kettleSite(), "routes/secret.md": page({ draft: true }, "Zanzibar"), "data/nav.json": ["a"] };
    const asWindows = Object.entries(plain).map(([path, content]) => {
      const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
      return [path, Buffer.isBuffer(content) ? content : `\ufeff${text.replaceAll("\n", "\r\n")}`];
    });
    expect((await built(Object.fromEntries(asWindows))).files).toEqual((await built(plain)).files);
  });

  test("front matter after a blank line, or with spaces after its dashes, still counts", async () => {
    const { files } = await built({
      ...HOME,
      "routes/a.md": "\n---\ndraft: true\n---\nZanzibar",
      "routes/c.md": "<!-- lint off -->\n---yaml\n# Note\ndraft: true\n---\nZanzibar",
      "routes/b.md": "--- \ndraft: true\n--- \nZanzibar",
    });
    expect(JSON.stringify(files)).not.toContain("Zanzibar");
  });

  test("YAML values keep what was written", async () => {
    const yaml =
      "opens: 17:30\nday: 2027-03-01\ncountry: NO\nzip: 01234\nphone: +4930123456\nid: 12345678901234567890\nprice: 0.50\nbase: &b {x: 1}\nmore: {<<: *b}";
    const { json } = await built({ "routes/index.md": "---\ntitle: 1.10\n---", "data/d.yml": yaml });
    expect(json("_mira/data/d.json")).toEqual({
      ...{ opens: "17:30", day: "2027-03-01", country: "NO", zip: "01234", phone: "+4930123456" },
      ...{ id: "12345678901234567890", price: 0.5, base: { x: 1 }, more: { x: 1 } },
    });
    expect(json("_mira/search.json")[0].title).toBe("1.10");
  });

  test("all faults are reported in one run, each with its file and line", async () => {
    const errors = await errorsOf({
      "routes/colon.md": "---\ntitle: Fine\ndescription: Tea: hot\n---\nBody",
      "routes/open.md": "---\ndraft: true\nBody",
      "routes/tight.md": "---\ndraft:true\n---\nBody",
      "routes/toml.md": "+++\ndraft: true\n+++\nBody",
      "routes/latin1.md": Buffer.from("Fine\ncafé", "latin1"),
      "routes/utf16.md": Buffer.from("\ufeff# Hi", "utf16le"),
      "routes/layout.md": page({ title: "T", layout: "wdie" }),
      "layouts/wide.mira": "<slot />",
      "data/twice.json": '{\n"a": 1,\n"a": 2}',
      "data/long.json": "[12345678901234567890]",
      "data/loop.yaml": "a: &a [*a]",
    });
    expect(errors.map(({ file, line }) => `${file}:${line}`).sort()).toEqual([
      ...["data/long.json:1", "data/loop.yaml:1", "data/twice.json:3", "routes/colon.md:3", "routes/latin1.md:2"],
      ...["routes/layout.md:3", "routes/open.md:1", "routes/tight.md:1", "routes/toml.md:2", "routes/utf16.md:1"],
    ]);
    expect(errors.find(({ code }) => code === "unknown_layout").message).toContain('Did you mean "wide"?');
  });

  test.each([
    ['{\n  "site": {\n    "title": "A",\n  }\n}', 3, "no comma after the last item"],
    ['{\n  // note\n  "site": {}\n}', 2, "no comments"],
    ["{\n  “site”: {}\n}", 2, "quote mark"],
    ["", 1, "empty"],
  ])("a config that is not JSON names the line and the cause: %j", async (text, line, cause) => {
    expect(await errorsOf({ ...HOME, "mira.config.json": text })).toMatchObject([
      { file: "mira.config.json", line, message: expect.stringContaining(cause) },
    ]);
  });

  test("two sources for one name or URL are both named", async () => {
    const errors = await errorsOf({
      "data/a-b.json": {},
      "data/a_b.json": {},
      "routes/a.md": "",
      "routes/a/index.md": "",
    });
    expect(errors.map(({ message }) => message)).toEqual([
      expect.stringMatching(/data\/a-b\.json and data\/a_b\.json/),
      expect.stringMatching(/routes\/a\/index\.md and routes\/a\.md/),
    ]);
  });
});

describe("the config", () => {
  test("each mistake in an action names its key", async () => {
    const good = bookTable("https://api.example.test/b");
    const { endpoint, ...lacking } = good;
    const actions = {
      typo: { ...lacking, endpont: endpoint },
      "Book-Table": good,
      search: good,
      items: good,
      plain: bookTable("http://api.example.test/b"),
      secret: bookTable("https://user:pass@api.example.test/b"),
      blank: { ...good, description: " ", confirm: "no" },
      fields: {
        ...good,
        input: {
          a: "strng",
          confirm: "boolean",
          b: { type: "date", min: "2027-02-30" },
          c: { type: "number", min: 2, max: 1 },
          d: { type: "string", maxlength: 3 },
        },
      },
    };
    const errors = await errorsOf({ ...HOME, "mira.config.json": { actions } });
    expect(errors.map(({ key }) => key.replace("actions.", ""))).toEqual([
      ...[
        "typo.endpont",
        "typo.endpoint",
        "Book-Table",
        "search",
        "items",
        "plain.endpoint",
        "secret.endpoint",
        "blank.confirm",
        "blank.description",
      ],
      ...[
        "fields.input.confirm",
        "fields.input.a",
        "fields.input.b.min",
        "fields.input.c.min",
        "fields.input.d.maxlength",
      ],
    ]);
    expect(errors[0]).toMatchObject({ line: 12, hint: 'Did you mean "endpoint"?' });
  });

  test("options that Foyer does not act on are named, and a remote source is refused", async () => {
    const { report } = await built({
      "routes/index.mira": '<mira-pixels text="Hi" />',
      "mira.config.json": { hosts: { s3: {} }, transitions: {} },
    });
    expect(report.warnings.map(({ message }) => message.split(" ")[0])).toEqual([
      "transitions",
      "hosts.s3",
      "mira-pixels",
    ]);
    const errors = await errorsOf({
      ...HOME,
      "content/a/x.md": "",
      "mira.config.json": { collections: { a: { source: {} } } },
    });
    expect(errors).toMatchObject([{ key: "collections.a.source" }]);
  });

  test("a local endpoint on a public site is a warning", async () => {
    const sources = siteWithAction("http://localhost:9/b");
    expect((await built(sources)).report.warnings).toEqual([]);
    sources["mira.config.json"].site = { url: BASE };
    expect((await built(sources)).report.warnings).toMatchObject([
      { code: "local_endpoint", key: "actions.book_table.endpoint" },
    ]);
  });

  test("entries are checked against their schema, drafts too", async () => {
    const fields = { title: "string", day: "date", seats: { type: "integer", max: 8 } };
    const errors = await errorsOf({
      ...HOME,
      "mira.config.json": { collections: { classes: { fields } } },
      "content/classes/a.md": "---\nday: 2027-02-30\nseats: 9\ntitel: A\ndraft: true\n---",
    });
    expect(errors.map(({ line, message }) => `${line} ${message}`)).toEqual([
      "1 title is required, and must be a string.",
      '2 day must be a real date, written YYYY-MM-DD, got "2027-02-30".',
      "3 seats must be at most 8, got 9.",
      '4 "titel" is not a known field. Did you mean "title"?',
    ]);
  });
});

test("nothing outside the project is read or written", async () => {
  const outside = folder({ "secret.md": "Zanzibar", "secret.png": "Zanzibar" });
  const root = folder({
    "routes/index.md": "Fine",
    "routes/image.md": `![x](../../${outside.split("/").at(-1)}/secret.png)`,
    "routes/posts/[slug].mira": "<slot />",
    "content/posts/a.md": page({ slug: ".." }),
    "public/ok.txt": "",
  });
  symlinkSync(join(outside, "secret.md"), join(root, "routes/link.md"));
  symlinkSync(outside, join(root, "public/link"));
  symlinkSync(join(root, "routes"), join(root, "routes/loop"));
  const { errors } = await buildAt(root);
  expect(errors.map(({ file }) => file).sort()).toEqual([
    "content/posts/a.md",
    "public/link",
    "routes/image.md",
    "routes/link.md",
  ]);
  await buildAt(root, "--keep-going");
  expect(JSON.stringify(filesIn(join(root, "dist")))).not.toContain("Zanzibar");
});

test("broken links and missing images are warnings, and errors under --strict", async () => {
  const sources = {
    "layouts/default.mira": '<slot />\n{#if page.url}\n<a href="/gone/">x</a>{/if}',
    "routes/index.md": page(
      { title: "T" },
      "[ok](/a) [ok](/a.md) [ok](/f.txt) [ok](mailto:a@example.test)\n[x](/a/#none)\n\n![x](none.png)",
    ),
    "routes/a.md": "A",
    "public/f.txt": "",
  };
  const expected = [
    { code: "missing_image", file: "routes/index.md", line: 7 },
    { code: "broken_link", file: "layouts/default.mira", line: 3 },
    { code: "broken_anchor", file: "routes/index.md", line: 5 },
  ];
  expect((await built(sources)).report.warnings).toMatchObject(expected);
  expect(await errorsOf(sources, "--strict")).toMatchObject(expected);
});

test("--keep-going leaves out broken pages, and those that need a broken file, and lists them", async () => {
  const root = folder({
    ...HOME,
    "routes/bad.md": "---\na: b: c\n---\nZanzibar",
    "data/d.json": "{",
    "routes/uses.mira": "{{ data.d.x }}",
  });
  const { code, stdout, stderr } = await foyer(["build", "--keep-going"], { cwd: root });
  expect([code, stdout]).toEqual([0, ""]);
  expect(stderr).toMatch(
    /left out: data\/d\.json:1.*left out: routes\/bad\.md:2.*left out: routes\/uses\.mira.*Built 1 page/s,
  );
  expect(JSON.stringify(filesIn(join(root, "dist")))).not.toMatch(/Zanzibar|uses/);
});

describe("the output folder", () => {
  test("stays whole after a failed build", async () => {
    const { root, dist, files } = await built(kettleSite());
    save(root, { "routes/index.md": "Changed", "routes/bad.mira": "{#if" });
    expect((await foyer(["build", "--root", root])).code).toBe(1);
    expect(filesIn(dist)).toEqual(files);
  });

  test("stays whole when a build is killed while writing, and the next build tidies up", async () => {
    const { root, dist, files } = await built(HOME);
    save(root, Object.fromEntries(Array.from({ length: 1500 }, (_, n) => [`routes/p${n}.md`, "Page"])));
    const child = spawn(process.execPath, [FOYER, "build", "--root", root]);
    const isWriting = () => readdirSync(root).some((name) => name.startsWith(`.dist.foyer-${child.pid}`));
    await expect.poll(isWriting, { interval: 1 }).toBe(true);
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(filesIn(dist)).toEqual(files);
    await buildAt(root);
    expect(readdirSync(root).sort()).toEqual(["dist", "routes"]);
  });

  test("is never one that a build did not make, or a source folder", async () => {
    const root = folder({ ...HOME, "dist/mine.txt": "Mine" });
    const before = filesIn(root);
    for (const out of ["dist", ".", "..", "routes/out", "public"])
      expect((await buildAt(root, "--out", out)).ok).toBe(false);
    expect(filesIn(root)).toEqual(before);
  });

  test("keeps a .git inside it, and lets public files beat generated ones", async () => {
    const { root, dist } = await built({ ...HOME, "public/llms.txt": "Mine", "public/.well-known/a": "A" });
    save(dist, { ".git/HEAD": "ref" });
    await buildAt(root);
    expect(filesIn(dist)).toMatchObject({ ".git/HEAD": "ref", "llms.txt": "Mine", ".well-known/a": "A" });
  });
});

test.each(
  [
    ["routes/a.mira", '<mira-frame\xa0src="a.png" alt="" />', "no-break space"],
    ["routes/a.mira", "<div>".repeat(100_000), "nest over 512"],
    ["routes/a.md", "<div>".repeat(100_000), "nest over 512"],
    ["routes/a.mira", "{#raw}".repeat(50_000), "has no {/raw}"],
    ["routes/a.mira", "<mira-code>".repeat(50_000), "never closed"],
    ["routes/a.md", "<mira-code>".repeat(50_000), "never closed"],
  ].map(([file, text, words]) => ({ file, text, words })),
)("$file gets one error that says $words", async ({ file, text, words }) => {
  expect(await errorsOf({ [file]: text })).toMatchObject([{ file, message: expect.stringContaining(words) }]);
});
