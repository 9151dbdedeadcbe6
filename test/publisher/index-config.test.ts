import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BASE, built, filesIn, REPOSITORY, save } from "../support/command.ts";
import { html, indexAt, indexed } from "../support/indexing.ts";

const HOME = { "index.html": html("<main><h1>Home</h1><p>Welcome</p></main>") };
const SITE = { url: "https://example.test/" };
const told = ({ warnings }) => warnings.map(({ code, key }) => `${code} ${key}`);

test("rules for crawlers and redirects are written, written alike again, and removed with their keys", async () => {
  const { root, files, json, report } = await indexed({
    ...HOME,
    "mira.config.json": { site: SITE, agents: { training: "disallow" }, redirects: { "/old": "/" } },
  });
  expect(report.warnings).toEqual([]);
  expect(files["robots.txt"]).toContain("User-agent: GPTBot\nDisallow: /");
  expect(files["robots.txt"]).not.toContain("Sitemap");
  expect(files["old/index.html"]).toContain('content="0; url=/"');
  expect(json("_mira/content.json").redirects).toEqual({ "/old": "/" });
  await indexAt(root);
  expect(filesIn(root)).toEqual(files);

  save(root, { "mira.config.json": { site: SITE } });
  await indexAt(root);
  expect(filesIn(root)).toEqual((await indexed({ ...HOME, "mira.config.json": { site: SITE } })).files);
});

test("the site's own robots.txt and pages are kept, with a warning for each key that they defeat", async () => {
  const own = { ...HOME, "robots.txt": "User-agent: *", "old/index.html": html("<p>Old</p>"), "notes.txt": "" };
  const { files, json, report } = await indexed({
    ...own,
    "mira.config.json": {
      site: SITE,
      agents: { robots: { CCBot: "disallow" } },
      redirects: { "/old": "/", "/notes.txt": "/" },
    },
  });
  expect(files).toMatchObject(own);
  expect(json("_mira/content.json").redirects).toBeUndefined();
  expect(told(report)).toEqual([
    "robots_unread agents.robots",
    "file_kept redirects./old",
    "file_kept redirects./notes.txt",
  ]);
});

test("rules under a base path get a warning", async () => {
  const { report } = await indexed({ ...HOME, "mira.config.json": { agents: { search: "disallow" } } }, "--url", BASE);
  expect(told(report)).toEqual(["robots_unread agents.search"]);
});

test("every key of the config either changes what is written, or gets a warning", async () => {
  const examples = {
    site: {
      title: "Other",
      description: "Other",
      url: BASE,
      lang: "de",
      time_zone: "Asia/Tokyo",
      image: "/a.png",
      image_alt: "A",
      twitter: "@a",
      theme_color: "red",
      same_as: [BASE],
    },
    agents: {
      twins: false,
      content: false,
      robots: { CCBot: "disallow" },
      search: "disallow",
      answers: "disallow",
      training: "disallow",
    },
    headers: { emit: false, hsts: false },
    hosts: { cloudflare: {}, netlify: {}, vercel: {} },
    foyer: { highlight: false, llms_full: false, search: { version: "v2" }, index: { drop: ["p"] }, data: ["b.csv"] },
    collections: { a: {} },
    actions: { ask: { description: "Ask.", endpoint: BASE } },
    redirects: { "/old": "/" },
    scheme: "light",
    theme: { ink: "red" },
    fonts: [{ family: "A", src: "/a.woff2" }],
  };
  const { properties } = JSON.parse(readFileSync(join(REPOSITORY, "dist/config.schema.json"), "utf8"));
  const configs = Object.entries(properties).flatMap(([name, schema]) => {
    if (name === "$schema") return [];
    if (!schema.properties) return [{ [name]: examples[name] ?? {} }];
    return Object.keys(schema.properties).map((key) => ({ [name]: { [key]: examples[name][key] } }));
  });
  const outcomeOf = async (config) => {
    const { files, report } = await indexed({
      ...HOME,
      "data/a.json": [],
      "data/b.csv": "a\n1",
      // A time zone matters only to an action with a date.
      "mira.config.json": {
        actions: { book: { description: "Book.", endpoint: BASE, input: { day: { type: "date", min: "today" } } } },
        ...config,
      },
    });
    return [files["_mira/written.json"], report.warnings];
  };
  const plain = await outcomeOf({});
  for (const config of configs) expect(await outcomeOf(config), JSON.stringify(config)).not.toEqual(plain);
});

test("a build warns that the options of foyer index leave nothing out", async () => {
  const { report } = await built({ "a.md": "Hi", "mira.config.json": { foyer: { index: { exclude: ["a.md"] } } } });
  expect(told(report)).toEqual(["unsupported foyer.index"]);
});

test("a folder of drafts is not indexed", async () => {
  const { report } = await indexed({ ...HOME, "_drafts/a.html": html("<p>Soon</p>") });
  expect(report.pages).toEqual([{ url: "/", source: "index.html" }]);
  expect(report.left_out).toEqual([{ file: "_drafts/a.html", reason: "It is in a folder of drafts." }]);
});
