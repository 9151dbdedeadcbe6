import { expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { folder } from "../support/command.ts";

async function searcher(sources) {
  const { json } = await connect(["--root", folder(sources)]);
  const hits = (query, extra = {}) => json("search", { query, ...extra });
  return { hits, urls: async (query, extra = {}) => (await hits(query, extra)).map(({ url }) => url) };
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
