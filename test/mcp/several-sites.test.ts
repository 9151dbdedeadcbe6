import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSite } from "../../src/app/index.ts";
import { CLIENT_KINDS, connect, YES } from "../support/clients.ts";
import { buildAt, built, folder, foyer, page, save } from "../support/command.ts";
import { connectTo, startOverHttp } from "../support/http.ts";
import { host, serve } from "../support/servers.ts";
import { BOOKING, bookTable, kettleSite, siteWithAction } from "../support/sites.ts";

/** Writes each site into a folder of its name, and gives the flags that serve them all. */
function projects(sites) {
  const parent = folder();
  for (const [name, files] of Object.entries(sites)) save(join(parent, name), files);
  return { parent, flags: Object.keys(sites).flatMap((name) => ["--root", join(parent, name)]) };
}

async function builtFolder(name, files) {
  const root = join(projects({ [name]: files }).parent, name);
  expect((await buildAt(root)).ok).toBe(true);
  return join(root, "dist");
}

const GARDEN = { "index.md": "# Garden", "hose.md": "# The hose\n\nSoak its nozzle in vinegar." };
const namesOf = async ({ tools }) => (await tools())[0].inputSchema.properties.site.enum;
const actionsOf = async ({ tools }) => (await tools()).slice(7).map(({ name }) => name);

describe("reading", () => {
  test.each(CLIENT_KINDS)("a %s client searches a project, a folder and a host at once", async (kind) => {
    const { parent, flags } = projects({ garden: GARDEN });
    const kettle = await built(kettleSite());
    const pantry = await builtFolder("pantry", { "index.md": "# Pantry\n\nVinegar is on the top shelf." });
    const { url } = await host(kettle.dist, { base: "/kettle" });
    const sites = [...flags, "--url", `${url}/kettle/`, "--dir", pantry];
    const session = await connect(sites, { kind });
    const [, deployed] = await namesOf(session);
    expect(deployed).toMatch(/^site-127-0-0-1-[\da-f]{4}$/);

    const hits = await session.json("search", { query: "vinegar" });
    expect(hits.map(({ site, url }) => `${site} ${url}`)).toEqual([
      "garden /hose/",
      `${deployed} /guide/boil/`,
      "pantry /",
    ]);
    for (const { site, url, section } of hits)
      expect((await session.call("read_page", { site, url, section })).text).toMatch(/vinegar/i);
    expect(await session.json("search", { query: "vinegar", site: "pantry" })).toEqual([hits[2]]);
    expect(await session.json("search", { query: "vinegar", site: null, limit: 2 })).toEqual(hits.slice(0, 2));
    expect((await session.call("read_page", { url: `${url}/kettle/guide/lid/` })).text).toContain("rubber ring");
    expect((await session.json("list_entries", { site: deployed, collection: "teas" })).total).toBe(3);
    expect(await session.json("site_info", { site: deployed })).toMatchObject({ site: { title: "Kettle" } });
    expect(await session.json("site_info")).toMatchObject([
      { site: "garden", address: join(parent, "garden"), info: { page_count: 2 } },
      { site: deployed, address: `${url}/kettle/`, info: { site: { title: "Kettle" } } },
      { site: "pantry" },
    ]);
    expect(session.client.getInstructions()).toContain(`{"site":"${deployed}","address":"${url}/kettle/"}`);
  });

  test("a missing or unknown site gets the choices, and a bad query one error", async () => {
    const { error } = await connect(projects({ garden: GARDEN, shed: GARDEN }).flags);
    expect(await error("list_pages")).toBe('site is needed. Choose from "garden", "shed".');
    expect(await error("read_page", { url: "/hose/" })).toContain("site is needed");
    expect(await error("search", { query: "hose", site: 3 })).toBe('There is no site 3. Choose from "garden", "shed".');
    expect(await error("search", { query: " " })).toMatch(/^query is empty\.[^\n]*$/);
    expect(await error("serch")).toContain('Did you mean "search"?');
  });

  test("one site keeps its shapes, even when it is given twice", async () => {
    const root = folder(GARDEN);
    const { tools, json, client } = await connect(["--root", root, "--root", `${root}/`]);
    expect((await tools()).filter(({ inputSchema }) => "site" in inputSchema.properties)).toEqual([]);
    expect((await json("search", { query: "nozzle" }))[0]).not.toHaveProperty("site");
    expect(client.getInstructions()).toContain(`"address":"${root}"`);
  });

  test("a site with weak matches does not crowd out good ones, and each keeps its own order", async () => {
    const pages = (text) =>
      Object.fromEntries(
        [1, 2, 3, 4, 5].map((n) => [`p${n}.md`, page({ title: `Note ${n}` }, `${text} ${"Yes. ".repeat(n)}`)]),
      );
    const { flags } = projects({ weak: pages("Lend the kettle."), good: pages("Descaling kettles is quick.") });
    const { json } = await connect(flags);
    const query = "how do I descale a kettle";
    const hits = await json("search", { query });
    expect(hits.map(({ site }) => site).join(" ")).toBe("good good good good good weak weak weak");
    expect(hits.slice(0, 5)).toEqual(await json("search", { query, site: "good" }));
  });

  test("results of all sites together keep to --max-result", async () => {
    const long = Object.fromEntries(
      [1, 2, 3, 4].map((n) => [`p${n}.md`, `# Tea ${n}\n\n${`Tea number ${n}. `.repeat(40)}`]),
    );
    const { call } = await connect([...projects({ a: long, b: long, c: long }).flags, "--max-result", "1"]);
    for (const [tool, input] of [["search", { query: "tea", limit: 25 }], ["site_info"]]) {
      const { text, note = "" } = await call(tool, input);
      expect(JSON.parse(text).length).toBeGreaterThan(0);
      expect(Buffer.byteLength(text + note), tool).toBeLessThanOrEqual(1000);
    }
  });

  test("a site that fails or hangs gets a note, and the others answer", async () => {
    const failing = await serve((_request, response) => response.writeHead(401).end());
    const hanging = await serve(() => {});
    const flags = ["--url", failing.url, "--url", hanging.url, ...projects({ garden: GARDEN }).flags];
    const session = await connect(flags);
    const [failed, hung] = await namesOf(session);
    const [{ text, note }, command] = await Promise.all([
      session.call("search", { query: "nozzle" }),
      foyer(["call", "search", "query=nozzle", "limit=1", ...flags]),
    ]);
    expect(JSON.parse(text)).toMatchObject([{ site: "garden", url: "/hose/" }]);
    expect(note).toMatch(new RegExp(`^${failed} is left out: .*401.*\n${hung} is left out, since it has not answered`));
    expect(command).toEqual({ code: 0, stdout: `${text}\n`, stderr: `${note}\n` });
  });

  test("if no site answers, the search fails and says why for each", async () => {
    const { url } = await serve((_request, response) => response.writeHead(401).end());
    const { error } = await connect(["--url", `${url}/a/`, "--url", `${url}/b/`]);
    expect(await error("search", { query: "tea" })).toMatch(/^No site answered\.\n.*\/a\/.*401.*\n.*\/b\/.*401/);
  });
});

describe("names", () => {
  test("folders of one name differ, whatever their order", async () => {
    const { flags } = projects({ "a/docs": GARDEN, "b/docs": GARDEN });
    const names = await namesOf(await connect(flags));
    expect(new Set(names).size).toBe(2);
    expect(await namesOf(await connect([...flags.slice(2), ...flags.slice(0, 2)]))).toEqual(names.toReversed());
  });

  test("foyer connect gives paths on one host different names", async () => {
    const paths = ["", "docs/", "a/b/", "a-b/", "日本/", "中文/", "a/very/long/path/one/", "a/very/long/path/two/"];
    const names = [];
    for (const path of paths) {
      const { stdout } = await foyer(["connect", "--stdio", "--url", `https://example.test/${path}`]);
      names.push(...Object.keys(JSON.parse(stdout).mcpServers));
    }
    expect(names.slice(0, 3)).toEqual(["example-test", "example-test-docs", "example-test-a-b"]);
    expect(new Set(names).size).toBe(paths.length);
    for (const name of names) expect(name).toMatch(/^[a-z][a-z\d-]{0,19}$/);
  });

  test("foyer connect passes on every site, and --max-pages", async () => {
    const { parent, flags } = projects({ garden: GARDEN, shed: GARDEN });
    const { stdout } = await foyer(["connect", "--root", "garden", "--root", "shed", "--max-pages", "50"], {
      cwd: parent,
    });
    expect(JSON.parse(stdout).mcpServers["garden-shed"].args.slice(2)).toEqual([...flags, "--max-pages", "50"]);
  });

  test("an action's tool has at most 64 characters, and is never another's or a built-in", async () => {
    const endpoint = await serve();
    const long = "a".repeat(62);
    const actions = Object.fromEntries(
      ["info", `${long}_1`, `${long}_2`].map((name) => [
        name,
        bookTable(`${endpoint.url}/${name}`, { confirm: false }),
      ]),
    );
    const files = { "routes/index.md": "# Home", "mira.config.json": { actions } };
    const session = await connect(projects({ site: files, shop: files }).flags);
    const names = await actionsOf(session);
    expect(new Set(names).size).toBe(6);
    for (const name of names) expect(name).toMatch(/^(site|shop)__[\w-]{1,58}$/);
    for (const name of names.slice(0, 3)) await session.call(name, BOOKING);
    expect(endpoint.requests.map(({ url }) => url.slice(1)).sort()).toEqual(Object.keys(actions).sort());
  });
});

describe("actions", () => {
  test.each(CLIENT_KINDS)("a %s client's question names the site", async (kind) => {
    const endpoint = await serve();
    const { parent, flags } = projects({
      north: siteWithAction(`${endpoint.url}/north`),
      south: siteWithAction(`${endpoint.url}/south`),
    });
    const answer = vi.fn(() => YES);
    const { call } = await connect(flags, { kind, answer });
    expect((await call("south__book_table", BOOKING)).text).toMatch(/^Sent\./);
    expect(answer.mock.calls[0][0].message).toContain(`Site: "south, at ${join(parent, "south")}"\n`);
    expect(endpoint.requests.map(({ url }) => url)).toEqual(["/south"]);
  });

  test("a confirmation works for its own site only, even for the same request", async () => {
    const endpoint = await serve();
    const { call, error } = await connect(
      projects({ north: siteWithAction(endpoint.url), south: siteWithAction(endpoint.url) }).flags,
    );
    const { text } = await call("north__book_table", BOOKING);
    const [, confirm] = /call north__book_table again .*confirm: "(\w+)"/.exec(text);
    expect(await error("south__book_table", { ...BOOKING, confirm })).toContain("never issued");
    expect(await error("book_table", { ...BOOKING, confirm })).toContain("There is no tool");
    expect(endpoint.requests).toEqual([]);
    expect((await call("north__book_table", { ...BOOKING, confirm })).text).toMatch(/^Sent\./);
  });

  test("each site keeps its own trust", async () => {
    const endpoint = await serve();
    const { flags } = projects({ own: siteWithAction(endpoint.url, { confirm: false }) });
    const other = await builtFolder("other", siteWithAction(endpoint.url, { confirm: false }));
    const session = await connect([...flags, "--dir", other]);
    expect(await actionsOf(session)).toEqual(["own__book_table"]);
    expect(await session.error("other__book_table", BOOKING)).toMatch(/^Not sent/);
    expect(endpoint.requests).toEqual([]);
    expect((await session.call("own__book_table", BOOKING)).text).toMatch(/^Sent\./);
  });

  test("an action's own field named site reaches its endpoint, typed by foyer call", async () => {
    const endpoint = await serve();
    const camp = siteWithAction(endpoint.url, { confirm: false, input: { site: "number" } });
    const { code } = await foyer(["call", "camp__book_table", "site=7", ...projects({ camp, garden: GARDEN }).flags]);
    expect(code).toBe(0);
    expect(endpoint.requests[0].body).toContain('"site":7');
  });

  test("the client is told when one site's actions change", async () => {
    const { parent, flags } = projects({
      garden: GARDEN,
      shed: { "routes/index.md": "# Shed", "mira.config.json": {} },
    });
    const onToolsChanged = vi.fn();
    const session = await connect(flags, { kind: "v1", onToolsChanged });
    expect(await actionsOf(session)).toEqual([]);
    save(join(parent, "shed"), siteWithAction((await serve()).url));
    await vi.waitFor(() => expect(onToolsChanged).toHaveBeenCalled(), 10_000);
    expect(await actionsOf(session)).toEqual(["shed__book_table"]);
  });
});

test("a shared server gives a client with no token the read tools with site, and no folder's path", async () => {
  const { parent, flags } = projects({ garden: GARDEN, shed: GARDEN });
  const session = await connectTo((await startOverHttp([...flags, "--allow-host", "mcp.example.test"])).url);
  expect(await namesOf(session)).toEqual(["garden", "shed"]);
  expect(await session.json("search", { query: "nozzle" })).toHaveLength(2);
  expect(session.client.getInstructions() + (await session.call("site_info")).text).not.toContain(parent);
});

test("openSite takes a list", async () => {
  const { parent } = projects({ garden: GARDEN, shed: GARDEN });
  const sites = openSite([{ root: join(parent, "garden") }, { root: join(parent, "shed") }]);
  onTestFinished(() => sites.close());
  const { text } = await sites.callTool("search", { query: "nozzle" });
  expect(JSON.parse(text).map(({ site }) => site)).toEqual(["garden", "shed"]);
  expect(() => openSite([])).toThrow("The list of sites is empty.");
});
