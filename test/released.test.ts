// What users already have must keep working. The fixtures were written by the release that their names give: never make them again.
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "./support/clients.ts";
import { filesIn, folder, foyer, REPOSITORY } from "./support/command.ts";
import { host } from "./support/servers.ts";
import { breaksBetween, SURFACES } from "./support/surface.ts";

const fixture = (name) => join(REPOSITORY, "test/fixtures", name);

test.each(["--dir", "--url"])("a site published in format 1 opens whole with %s", async (flag) => {
  const site = fixture("site-v1");
  const place = flag === "--dir" ? site : `${(await host(site, { base: "/kettle" })).url}/kettle/`;
  const { json, call, error, tools } = await connect([flag, place]);
  expect(await json("site_info")).toMatchObject({ site: { title: "Kettle" }, page_count: 4 });
  expect((await json("list_pages")).map(({ url }) => url)).toEqual(["/boil/", "/de/", "/ja/", "/teas/assam/"]);
  expect((await call("read_page", { url: "/boil/#scale" })).text).toMatch(/^## Descaling.*Vinegar/s);
  expect(await error("read_page", { url: "/old/" })).toContain("/boil/");

  const section = { url: "/boil/", section: "scale" };
  const hits = {
    removing: section,
    cafe: section,
    max_temperature: section,
    limescael: section,
    味噌: { url: "/ja/" },
    haus: { url: "/de/" },
    swirl: { url: null, slug: "warm" },
  };
  for (const [query, hit] of Object.entries(hits)) expect(await json("search", { query }), query).toMatchObject([hit]);

  expect((await json("list_entries", { collection: "teas" })).entries).toEqual([
    { title: "Assam", price: 9, slug: "assam", url: "/teas/assam/" },
  ]);
  expect(await json("read_data", { name: "hours" })).toEqual({ opens: "17:30" });
  expect(await json("list_media")).toMatchObject([{ alt: "A steel kettle", caption: "On the hob", width: 4 }]);
  expect((await tools()).at(-1)).toMatchObject({ name: "order_tea", inputSchema: { required: ["bags", "email"] } });
  expect(await error("order_tea", { email: "guest@example.test", bags: 5 })).toContain("at most 4");
});

test.each(["--dir", "--url"])("a site with an index of version 2 is searched through it with %s", async (flag) => {
  const site = folder();
  cpSync(fixture("site-index-v2"), site, { recursive: true });
  // A reader that could not use the index would fall back on this file.
  rmSync(join(site, "_mira/search.json"));
  const place = flag === "--dir" ? site : `${(await host(site, { base: "/kettle" })).url}/kettle/`;
  const { json, call } = await connect([flag, place]);
  expect(await json("site_info")).toMatchObject({
    page_count: 6,
    languages: [{ language: "en", main: true }, { language: "de" }],
    versions: [{ version: "v2", current: true }, { version: "v1" }],
  });

  const scale = { url: "/v2/boil/", section: "scale", heading: "Descaling" };
  const term = { url: "/v2/options/", section: "settings~max-temperature" };
  const hits = [
    ...["removing", "limescael", "1500", "02079460123"].map((query) => [{ query }, scale]),
    [{ query: "thermostat" }, term],
    [{ query: "whistle" }, { url: "/v1/boil/" }],
    [{ query: "gasket" }, { url: "/v2/lid/" }],
    [{ query: "gasket", prefix: "/v1/" }, { url: "/v1/lid/" }],
    [{ query: "Suppe", language: "de" }, { url: "/de/suppe/" }],
    [{ query: "swirl" }, { url: null, slug: "warm" }],
  ];
  for (const [input, hit] of hits) expect(await json("search", input), input.query).toMatchObject([hit]);
  expect((await call("read_page", term)).text).toMatch(/^\*\*max.*stops here\.\n$/s);
});

test("a folder indexed in format 1 is indexed again, and loses its stale files", async () => {
  const root = folder();
  cpSync(fixture("indexed-v1"), root, { recursive: true });
  expect(JSON.stringify(filesIn(root))).toContain("quokka");
  rmSync(join(root, "old.html"));
  expect(await foyer(["index", root])).toMatchObject({ code: 0, stderr: expect.not.stringContaining("is kept") });
  expect(JSON.stringify(filesIn(root))).not.toContain("quokka");
});

test.each(Object.keys(SURFACES))("the released %s are all still there, and demand nothing more", async (name) => {
  const released = readFileSync(fixture(`surface-v1/${name}.txt`), "utf8").split("\n");
  expect(breaksBetween(released, await SURFACES[name]())).toEqual([]);
});

test.each([
  [["search: query! limit prefix", "fetch: id!"], []],
  [["search: query limit"], []],
  [["search: query!"], ["search lost limit"]],
  [["search: query! limit!"], ["search now needs limit"]],
  [["search: query! limit site!"], ["search now needs site"]],
  [["find: query! limit"], ["search is gone"]],
])("a surface that becomes %j has the breaks %j", (current, breaks) => {
  expect(breaksBetween(["search: query! limit"], current)).toEqual(breaks);
});
