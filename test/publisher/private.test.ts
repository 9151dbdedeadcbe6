import { describe, expect, test } from "vitest";
import { BASE, built, errorsOf, page } from "../support/command.ts";
import { png } from "../support/media.ts";

const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const bodyOf = (copy) => copy.replace(/^---\n.*?\n---\n\n# .*?\n\n/s, "").trimEnd();
const SECRET = "Zanzibar ![](zanzibar.png) [Plan](zanzibar.pdf)";

/** A site with the same source as a route and as an entry with a page and without, each with files of its own. */
function siteWith(source) {
  const secrets = ["routes", "content/posts", "content/notes"].flatMap((folder) => [
    [`${folder}/secret.md`, source],
    [`${folder}/zanzibar.png`, png(2, 2)],
    [`${folder}/zanzibar.pdf`, "PDF"],
  ]);
  return {
    "mira.config.json": { site: { url: BASE }, collections: { notes: { fields: { title: "string?" } } } },
    "routes/index.mira": "{#each collections.posts as post}{{ post.url }}{/each}<mira-search />",
    "routes/posts/[slug].mira": "<slot />",
    "content/posts/open.md": "Open",
    ...Object.fromEntries(secrets),
  };
}

describe("marks", () => {
  test.each([
    "publish: false",
    "published: false",
    'Published: "no"',
    "public: off",
    "private: true",
    "private: yes",
    "unlisted: true",
    "hidden: 1",
    "status: Draft",
    "visibility: private",
  ])("%s leaves no trace in any file, and the build says so", async (mark) => {
    const { files, report } = await built(siteWith(`---\ntitle: Zanzibar\n${mark}\n---\n${SECRET}`), "--strict");
    expect(JSON.stringify(files)).not.toMatch(/zanzibar|secret/i);
    expect(report.warnings).toMatchObject(Array(3).fill({ code: "private_page", line: 3 }));
  });

  test.each([
    '{\n  "title": "Zanzibar }",\n  "draft": true\n}',
    '{"draft": true}',
    '<!-- lint off -->\n\n{ "private": true }',
    '---json\n{ "draft": true }\n---',
    '---\n{ "draft": true }\n---',
    ';;;\n{ "published": false }\n;;;',
    "--- YAML\ndraft: true\n---",
    "title: Zanzibar\ndraft: true\n---",
    "Title: Zanzibar\nStatus: draft",
    "<!-- draft: true -->",
    "public:: false",
  ])("a mark in %j counts", async (header) => {
    const { files } = await built(siteWith(`${header}\n\n${SECRET}`));
    expect(JSON.stringify(files)).not.toMatch(/zanzibar|secret/i);
  });

  test("front matter in a language that is not read is an error, and never text", async () => {
    const headers = [
      "---\ndraft = true\n---",
      "---js\n{ draft: true }\n---",
      ';;;\n"draft": true\n;;;',
      '{ "draft": true, }',
      '{ "draft": true',
    ];
    const sources = Object.fromEntries(headers.map((header, at) => [`${at}.md`, `${header}\nZanzibar`]));
    const errors = await errorsOf({ "index.md": "Hi", ...sources });
    expect(errors.map(({ file }) => file)).toEqual(Object.keys(sources));
  });

  test("JSON front matter is read as YAML's is", async () => {
    const { files } = await built({ "index.md": '{\n  "title": 1.10,\n  "draft": false\n}\n\nHello' });
    expect(files["index.md"]).toMatch(/^---\ntitle: "1.10"\n.*---\n\n# 1.10\n\nHello\n$/s);
  });

  test("what only looks like a mark is published", async () => {
    const sources = {
      "a.md": page({ published: "2027-03-01", private: false, publish: true, status: "accepted" }),
      "b.md": "# Options\nprivate: true",
      "c.md": "```yaml\ndraft: true\n```",
      "d.md": "Private: rooms for up to twelve.",
      "drafts/e.md": "{{ name }}",
    };
    const { report } = await built(sources);
    expect(report.pages.map(({ source }) => source)).toEqual(Object.keys(sources));
    expect(report.warnings).toMatchObject([{ code: "unread_syntax", file: "drafts/e.md" }]);
  });

  test("a declared field is data, but draft stays a mark", async () => {
    const { json, report } = await built({
      "mira.config.json": { collections: { rooms: { fields: { private: "boolean", draft: "boolean?" } } } },
      "routes/index.md": "Hi",
      "content/rooms/cellar.md": page({ private: true }),
      "content/rooms/loft.md": page({ private: true, draft: true }),
    });
    expect(json("_mira/collections/rooms.json")).toMatchObject([{ slug: "cellar", private: true }]);
    expect(report.warnings).toEqual([]);
  });

  test("noindex: true is robots: noindex", async () => {
    const { files } = await built({ "index.md": "Hi", "a.md": page({ noindex: true }, "Zanzibar") });
    expect(Object.keys(files).filter((path) => files[path].includes("Zanzibar"))).toEqual(["a/index.html"]);
    expect(files["a/index.html"]).toContain('<meta name="robots" content="noindex">');
  });

  test.each([
    ["a plain folder", { "index.md": "[Plan](_drafts/plan.txt)", "_drafts/plan.txt": "Zanzibar" }, ["_drafts"]],
    [
      "a project",
      { "routes/index.md": "Hi", "content/team/a.md": "Zanzibar", "routes/_drafts/team/[slug].mira": "<slot />" },
      ["content/_drafts", "content/posts/_drafts", "routes/_drafts"],
    ],
  ])("_drafts/ in %s is left out, even if it is broken", async (_name, sources, folders) => {
    const drafts = folders.flatMap((folder) => [
      [`${folder}/zanzibar.md`, "Zanzibar"],
      [`${folder}/deep/broken.md`, "---\nZanzibar"],
    ]);
    const { files, report } = await built({ ...sources, ...Object.fromEntries(drafts) });
    expect(JSON.stringify(files)).not.toMatch(/zanzibar/i);
    expect(report.warnings.filter(({ code }) => code === "private_page").map(({ file }) => file)).toEqual(folders);
  });
});

describe("comments", () => {
  test.each([
    "%%Zanzibar%%",
    "%% Zanzibar `%%` Zanzibar %%",
    "\n\n%%\nZanzibar\n\n# Zanzibar\n\n```\nZanzibar\n```\n%%\n\n",
    "%%Zanzibar\n\nZanzibar%%",
    "50%% more\n\n%%\nZanzibar\n%%\n",
    "%% ![](zanzibar.png) [Plan](zanzibar.pdf) %%",
    "\n\n<div>%%Zanzibar%%</div>\n\n",
    "{% comment %}Zanzibar{% endcomment %}",
    "{%- comment -%}\n\n    Zanzibar\n\n    {%- endcomment -%}",
    "{% comment %}{% comment %}a{% endcomment %}Zanzibar{% endcomment %}",
    "{% comment %}\n```\n{% endcomment %} %%Zanzibar%%",
    "{% # Zanzibar %}",
  ])("%j is in no file", async (comment) => {
    const source = `Before 🍵 ${comment} after.`;
    const { files } = await built({ ...siteWith(source), "routes/other.mdx": source });
    expect(JSON.stringify(files)).not.toMatch(/zanzibar/i);
    for (const path of ["secret.md", "other.md", "posts/secret/index.html"])
      expect(files[path]).toMatch(/Before.*after\./s);
  });

  test("code keeps its comments", async () => {
    const text = [
      "Use `%%a%%` or `{% comment %}b{% endcomment %}`, or <code>%%c%%</code>.",
      "```mermaid\n%% d\n%% e\n```",
      "    %%time",
      "- Step\n\n  ~~~\n  {% comment %}\n  ~~~",
      "{% raw %}{% # f %}{% endraw %}",
      "Write \\%\\% for one.",
    ].join("\n\n");
    const { files, report } = await built({ "index.md": text });
    expect(bodyOf(files["index.md"])).toBe(text);
    expect(report.warnings).toMatchObject([{ code: "unread_syntax", line: 16 }]);
  });

  test("where a comment may not have been meant, the build says so, and later lines keep their numbers", async () => {
    const { files, report } = await built({
      "a.md": "One %%x%% two.\n\n%%\nx\n%%\n\n[Gone](gone.md)",
      "b.md": "Seen\n\n%%\nZanzibar",
      "c.md": "Seen {% comment %} Zanzibar",
      "d.md": "Use %% for a remainder.\n\nOr %% again.",
    });
    expect(report.warnings.map(({ file, line, code }) => `${file}:${line} ${code}`)).toEqual([
      "a.md:1 note_comment",
      "b.md:3 unclosed_comment",
      "c.md:1 unclosed_comment",
      "d.md:1 stray_comment_mark",
      "a.md:7 broken_link",
    ]);
    expect(files["a.md"]).toContain("One two.");
    expect(bodyOf(files["d.md"])).toBe("Use %% for a remainder.\n\nOr %% again.");
    expect(JSON.stringify(files)).not.toContain("Zanzibar");
  });

  test("a vault's comments need no warning, and are not in its title", async () => {
    const { files, report } = await built({ ".obsidian/app.json": {}, "index.md": "# Notes %%Zanzibar%%" });
    expect(JSON.stringify(files)).not.toContain("Zanzibar");
    expect(report.warnings).toEqual([]);
  });
});

describe("robots.txt", () => {
  const site = (config, more = {}) => built({ "routes/index.md": "Hi", "mira.config.json": config, ...more });

  test("search: disallow bars every crawler, unless agents.robots says otherwise", async () => {
    const { files, report } = await site({ agents: { search: "disallow" } });
    expect(files["robots.txt"]).toBe(
      "User-agent: *\nContent-Signal: search=no, ai-input=yes, ai-train=yes\nDisallow: /\n",
    );
    expect(report.warnings).toEqual([]);
    const outranked = await site({ agents: { search: "disallow", robots: { "*": "allow" } } });
    expect(outranked.files["robots.txt"]).not.toContain("Disallow");
  });

  test.each([
    ["a base path", { site: { url: BASE }, agents: { robots: { CCBot: "disallow" } } }, {}],
    ["a base path, in the site's own file", { site: { url: BASE } }, { "public/robots.txt": "" }],
    ["the site's own file", { agents: { training: "disallow" } }, { "public/robots.txt": "" }],
  ])("rules that are lost under %s get a warning", async (_name, config, more) => {
    expect(codesOf((await site(config, more)).report)).toEqual(["robots_unread"]);
  });
});
