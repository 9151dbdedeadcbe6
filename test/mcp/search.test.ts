import { expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { folder, page } from "../support/command.ts";
import { kettleSite } from "../support/sites.ts";

async function searcher(sources) {
  const { call, json } = await connect(["--root", folder(sources)]);
  const hits = (query, extra = {}) => json("search", { query, ...extra });
  return { call, hits, urls: async (query, extra = {}) => (await hits(query, extra)).map(({ url }) => url) };
}

test("words are matched whole, across accents, endings and scripts", async () => {
  const { urls } = await searcher({
    "a.md": "当店は自家製味噌を使います",
    "b.md": "自転車で来店",
    "c1.md": "Our café opens at the start of the day.",
    "d.md": "Written in C++. Raise max_connections.",
    "e.md": "Written in C, with max speed and many connections.",
  });
  expect(await urls("味噌")).toEqual(["/a/"]);
  expect(await urls("自転車")).toEqual(["/b/"]);
  expect(await urls("CAFE opening")).toEqual(["/c1/"]);
  expect(await urls("C++")).toEqual(["/d/"]);
  expect(await urls("max_connections")).toEqual(["/d/", "/e/"]);
  expect(await urls("art")).toEqual([]);
});

test("a question finds the page about its rare words, not the one that repeats its common ones", async () => {
  const { urls } = await searcher({
    "faq.md": "# Questions\n\nWhat is it? What is there to do? How do I do it, and can I? The kettle.",
    "scale.md": "# Descaling\n\nDescale the kettle monthly.",
  });
  expect((await urls("What do I do to descale the kettle?"))[0]).toBe("/scale/");
});

test("a word in the last paragraph of a 200 KB page is found, with its section", async () => {
  const { hits } = await searcher({
    "long.md": `# Long\n\n${"Plain filler words here.\n\n".repeat(8000)}## The end\n\nA quokka.`,
  });
  expect(await hits("quokka")).toEqual([
    { url: "/long/", title: "Long", section: "the-end", snippet: "The end A quokka." },
  ]);
});

test("each page is stemmed by its own language, with or without its accents", async () => {
  const { urls } = await searcher({
    "de.md": page({ lang: "de-AT" }, "Die Häuser an den Straßen."),
    "en.md": "Boiling kettles.",
    "es.md": page({ lang: "es" }, "Las canciones tradicionales."),
    "fr.md": page({ lang: "fr" }, "Les chevaux sont réservés."),
    "ru.md": page({ lang: "ru" }, "Мы продаём красивые книги."),
    "ko.md": page({ lang: "ko" }, "서울에서 김치찌개를 먹었습니다."),
    "th.md": page({ lang: "th" }, "ร้านอาหารของเราเปิดทุกวัน"),
    "zh.md": page({ lang: "zh" }, "我们的数据库支持全文搜索。"),
  });
  const expected = {
    de: ["haus", "strasse"],
    en: ["boiled", "kettle"],
    es: ["canción", "tradicional"],
    fr: ["cheval", "reserver", "réserver"],
    ru: ["книга", "КРАСИВЫЙ"],
    ko: ["김치찌개", "서울"],
    th: ["อาหาร"],
    zh: ["数据库", "搜索"],
  };
  for (const [name, queries] of Object.entries(expected))
    for (const query of queries) expect(await urls(query), query).toEqual([`/${name}/`]);
});

test("an identifier is found whole, ahead of its scattered parts, and by each part", async () => {
  const { urls } = await searcher({
    "a.md": "Call `Get-ChildItem`, then `os.path.join`.",
    "b.md": "Get the child item. Join the path of the OS.",
  });
  expect((await urls("get-childitem"))[0]).toBe("/a/");
  expect(await urls("os.path.join")).toEqual(["/a/", "/b/"]);
  for (const query of ["child", "join", "path.join"]) expect(await urls(query), query).toContain("/a/");
});

test("a title outweighs a heading, and a heading the text", async () => {
  const filler = "Some other words stand here.";
  const { urls } = await searcher({
    "a.md": `# One\n\n## Two\n\n${filler} Gasket.`,
    "b.md": `# One\n\n## Gasket\n\n${filler} Two.`,
    "c.md": `# Gasket\n\n## Two\n\n${filler} One.`,
  });
  expect(await urls("gasket")).toEqual(["/c/", "/b/", "/a/"]);
});

test("a quoted phrase must stand as written", async () => {
  const { urls } = await searcher({ "a.md": "Pour the hot water.", "b.md": "The water is hot." });
  expect(await urls('"hot water"')).toEqual(["/a/"]);
  expect(await urls("“water is hot”")).toEqual(["/b/"]);
  expect(await urls('"water hot"')).toEqual([]);
});

test("a typo or an unfinished word is mended only when the site lacks it, and the answer says so", async () => {
  const { call, urls } = await searcher({ "a.md": "Remove the limescale.", "b.md": "A ladder.", "c.md": "A larder." });
  expect(await urls("limescael")).toEqual(["/a/"]);
  expect(await urls("limesc")).toEqual(["/a/"]);
  expect(await urls("ladder")).toEqual(["/b/"]);
  expect((await call("search", { query: "limescael" })).note).toContain('"limescale" was sought instead');
});

test("prefix keeps to one part of a site", async () => {
  const { urls } = await searcher({ "v1/a.md": "Install it.", "v2/a.md": "Install it.", "v20/a.md": "Install it." });
  expect(await urls("install", { prefix: "/v2/" })).toEqual(["/v2/a/"]);
});

test("an entry with no page is a hit, unless content is not published", async () => {
  expect(await (await searcher(kettleSite())).hits("swirl")).toMatchObject([
    { url: null, collection: "tips", slug: "warm", title: "Warm the pot" },
  ]);
  expect(await (await searcher(kettleSite({ agents: { content: false } }))).hits("swirl")).toEqual([]);
});

test("a word is found with its hyphen or without", async () => {
  const { urls } = await searcher({ "a.md": "Free Wi-Fi, and racks for e-bikes.", "b.md": "Send an email." });
  for (const query of ["wifi", "ebike"]) expect(await urls(query), query).toEqual(["/a/"]);
  expect(await urls("e-mail")).toContain("/b/");
});

test("prefix may begin with the base path", async () => {
  expect(await (await searcher(kettleSite())).urls("seal", { prefix: "/kettle/guide/l" })).toEqual(["/guide/lid/"]);
});
