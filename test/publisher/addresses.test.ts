import { expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { BASE, built, errorsOf, page } from "../support/command.ts";

test.each([
  { "/old": "/old/" },
  { "/old/": "/old?a=1#b" },
  { "/old": "/old/index.html" },
  { "/é": "/%C3%A9/" },
  { "/old": `${BASE}old/` },
  { "/a": "/b/", "/b": "/a/" },
])("the redirect %j is refused, since it leads back to itself", async (redirects) => {
  const errors = await errorsOf({ "index.md": "Hi", "mira.config.json": { site: { url: BASE }, redirects } });
  expect(errors.map(({ key }) => key)).toEqual(Object.keys(redirects).map((from) => `redirects.${from}`));
  expect(errors[0].message).toContain("leads back here");
});

test.each([
  ["/guide/lid/", `${BASE}guide/lid/`],
  ["/kettle/guide/lid", `${BASE}guide/lid/`],
  ["../lid/?a=1", `${BASE}guide/lid/?a=1`],
  ["lid.md", `${BASE}guide/lid/`],
  ["/guide/boil", `${BASE}guide/boil/`],
  ["https://other.example.test/a", "https://other.example.test/a"],
])("canonical: %s is %s", async (canonical, address) => {
  const { files } = await built({
    "mira.config.json": { site: { url: BASE } },
    "guide/boil.md": page({ canonical }),
    "guide/lid.md": "Lid",
  });
  expect(files["guide/boil/index.html"]).toContain(`<link rel="canonical" href="${address}">`);
  expect(files["sitemap.xml"].includes("guide/boil/")).toBe(address === `${BASE}guide/boil/`);
});

test("a + is encoded in every link, and stays raw in the JSON", async () => {
  const { files, json, dist } = await built(
    {
      "mira.config.json": { site: { url: "https://example.test/a+b/" }, redirects: { "/cpp": "/c++/?q=a+b" } },
      "index.md": "[One](c++/) [Two](c++.md) [Three](/c%2B%2B/)",
      "c++.md": "# Templates",
    },
    "--strict",
  );
  for (const path of ["index.html", "index.md", "llms.txt", "sitemap.xml", "cpp/index.html"]) {
    expect(files[path]).toContain("/a%2Bb/c%2B%2B");
    expect(files[path]).not.toMatch(/c\+\+|a\+b\//);
  }
  expect(files["cpp/index.html"]).toContain("?q=a+b");
  expect(json("_mira/search.json").map(({ url }) => url)).toContain("/c++/");
  const { call } = await connect(["--dir", dist]);
  for (const url of ["/c++/", "/a%2Bb/c%2B%2B.md"])
    expect((await call("read_page", { url })).text).toContain("# Templates");
});
