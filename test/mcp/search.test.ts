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
    { url: "/long/", title: "Long", section: "the-end", heading: "The end", snippet: "A quokka." },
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

test("a quoted phrase must stand as written, and one with no hit falls back to its words", async () => {
  const { call, urls } = await searcher({ "a.md": "Pour the hot water.", "b.md": "The water is hot." });
  expect(await urls('"hot water"')).toEqual(["/a/"]);
  expect(await urls("“water is hot”")).toEqual(["/b/"]);
  expect((await urls('"water hot"')).sort()).toEqual(["/a/", "/b/"]);
  expect((await call("search", { query: '"water hot"' })).note).toContain("exact phrase was not found");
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

test("a long pasted query is cut, and its quotation marks do not filter", async () => {
  const { call, urls } = await searcher({ "a.md": "The gasket leaks.", "b.md": "Some hot water." });
  const pasted = `My gasket leaks "hot water" ${"and then more of this and that, ".repeat(6)}`;
  expect(await urls(pasted)).toContain("/a/");
  const answer = await call("search", { query: pasted.repeat(100) });
  expect(answer.text).toContain("/a/");
  expect(answer.note).toContain("only its start was used");
});

test("a word is found however it is written", async () => {
  const pairs = [
    ["de", "Kürbissuppe", "Suppe", "Suppen", "Kürbis", "Kuerbissuppe"],
    ["de", "Fahrradverleih", "Verleih"],
    ["de", "Kräutertee", "Tee"],
    ["de", "Muenchen", "München"],
    ["nl", "Fietsverhuur", "verhuur"],
    ["en", "1,500 guests", "1500", "1.500", "1 500"],
    ["en", "27500 seats", "27,500", "27 500"],
    ["en", "Call 020 7946 0123", "02079460123", "020-7946-0123"],
    ["en", "Ring 01614960999", "0161 496 0999", "(0161) 4960999"],
    ["en", "Dial +44 (0)113 496 0777", "0113 496 0777", "01134960777", "+44 113 496 0777"],
    ["en", "Toll-free 1-800-555-0199", "8005550199"],
    ["en", "A flat of 85 m²", "85m2", "85m²"],
    ["hi", "कीमत ७५० रुपये", "750"],
    ["th", "ราคา ๖๕๐ บาท", "650"],
    ["fa", "کتاب\u200cها", "کتاب", "کتابها"],
    ["fa", "یک کتاب", "کتاب"],
    ["en", "Takes 64MB", "64 MB"],
    ["en", "Weighs 35 kg", "35kg"],
    ["en", "Node.js", "nodejs", "node js"],
    ["en", "vuejs", "Vue.js"],
    ["en", "sha256", "SHA-256"],
    ["fa", "چای و کیک ۸۹۰", "چاي", "كيك", "890"],
    ["ja", "ラーメンの店", "らーめん", "ﾗｰﾒﾝ"],
    ["ja", "<ruby>温<rt>おん</rt>泉<rp>(</rp><rt>せん</rt><rp>)</rp></ruby>です", "温泉", "おんせん"],
  ];
  const { urls } = await searcher({
    ...Object.fromEntries(pairs.map(([lang, text], n) => [`p${n}.md`, page({ lang, title: "Page" }, text)])),
    "soup.md": page({ lang: "de" }, "Eine Suppe, ein Kürbis. Der Preis. Torte mit Mandel."),
  });
  for (const [n, [, , ...queries]] of pairs.entries())
    for (const query of queries) expect((await urls(query)).slice(0, 2), query).toContain(`/p${n}/`);
  expect(await urls("Mandeltorte", { language: "de" })).toEqual(["/soup/"]);
  expect(await urls("Eis")).toEqual([]);
});

test("a hit names its section's headings, and the page's other good sections", async () => {
  const { hits } = await searcher({
    "filters.md": `# Filters\n\n## Video\n\n### On a card\n\nRotate video, rotate fast.\n\n### transpose\n\nRotate video anywhere.
      \n### spin\n\nRotate video by any angle.\n\n## Sound\n\nLouder.`,
  });
  const [hit, ...others] = await hits("rotate video");
  expect(others).toEqual([]);
  expect(hit).toMatchObject({ url: "/filters/", section: "on-a-card", heading: "Video > On a card" });
  expect(hit.also).toEqual([
    { section: "transpose", heading: "Video > transpose", snippet: "Rotate video anywhere." },
    { section: "spin", heading: "Video > spin", snippet: "Rotate video by any angle." },
  ]);
});

test.each([
  ["bold", (term, text) => `**${term}**\n\n${text}`],
  ["colon", (term, text) => `${term}\n: ${text}`],
])("a %s term in a long list is a section, ahead of pages that only mention it", async (_form, define) => {
  const filler = (n) => Array.from({ length: 60 }, (_, word) => `w${n}x${word}`).join(" ");
  const terms = Array.from({ length: 30 }, (_, n) => define(n === 17 ? "MaxBody" : `Option${n}`, filler(n)));
  const notes = Array.from({ length: 9 }, (_, n) => [`note${n}.md`, `Topic ${n} is not affected by MaxBody.`]);
  const { call, hits } = await searcher({
    "reference.md": `# Reference\n\n## Options\n\n${terms.join("\n\n")}`,
    ...Object.fromEntries(notes),
  });
  const [hit] = await hits("MaxBody");
  expect(hit).toMatchObject({ url: "/reference/", heading: "Options > MaxBody" });
  expect((await call("read_page", { url: hit.url, section: hit.section })).text).toBe(`${terms[17]}\n`);
});

test("other wordings are searched in the same call", async () => {
  const { urls } = await searcher({
    "a.md": "# Descaling\n\nUse vinegar.",
    "b.md": "White stuff is milk.",
    "c.md": "Lid.",
  });
  expect(await urls("white stuff")).toEqual(["/b/"]);
  expect(await urls("white stuff", { queries: ["descaling"] })).toEqual(["/a/", "/b/"]);
});

test("a field that is false does not match, and a snippet shows no field's name", async () => {
  const { hits, urls } = await searcher({
    "mira.config.json": { collections: { menu: { fields: { vegetarian: "boolean", main_part: "string" } } } },
    "routes/menu/[slug].mira": "<slot />",
    "content/menu/pie.md": page({ vegetarian: false, main_part: "beef" }, "A pie."),
    "content/menu/soup.md": page({ vegetarian: true, main_part: "leek" }, "A soup."),
  });
  expect(await urls("vegetarian")).toEqual(["/menu/soup/"]);
  expect(await hits("leek")).toMatchObject([{ snippet: "vegetarian · leek · A soup." }]);
});
