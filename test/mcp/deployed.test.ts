import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSite } from "../../src/app/index.ts";
import { pieceName } from "../../src/format/piece-name.ts";
import { CLIENT_KINDS, connect } from "../support/clients.ts";
import { buildAt, built, folder, foyer, save } from "../support/command.ts";
import { gate } from "../support/gateway.ts";
import { longTest } from "../support/quick-run.ts";
import { host, serve } from "../support/servers.ts";
import { kettleSite, siteWithAction } from "../support/sites.ts";

const open = ({ url }) => connect(["--url", url]);
const SHELL = (response) => response.writeHead(200).end("<!DOCTYPE html><html><body>App</body></html>");

test.each([
  "http://example.test",
  "ftp://example.test",
  "example.test",
  "https://user:pw@example.test",
  "https://example.test/?a",
])("%s is refused at the start", async (url) => {
  expect(await foyer(["mcp", "--url", url])).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(url) });
});

test("pages with non-Latin or odd names are separate, and read alike raw or encoded", async () => {
  const { dist } = await built({ "меню.md": "Борщ", "甜点.md": "蛋糕", "100% C#.md": "Sharp" });
  const { call } = await open(await host(dist));
  for (const [name, word] of [
    ["меню", "Борщ"],
    ["甜点", "蛋糕"],
    ["100% C#", "Sharp"],
  ]) {
    for (const form of [name, encodeURIComponent(name)])
      expect((await call("read_page", { url: `/${form}/` })).text).toContain(word);
  }
});

test("a site in the form that Mira publishes is read", async () => {
  const site = folder({
    "_mira/search.json": [
      {
        url: "/kiln/",
        title: "Kiln",
        headings: [
          { id: "cones", text: "Cones" },
          { id: "cooling", text: "Cooling" },
        ],
        text: "Kiln Hot. Cones They bend.",
      },
    ],
    "kiln.md":
      '---\ntitle: "Kiln"\nurl: "/kiln/"\n---\n\n# Kiln\n\nHot.\n\n## Cones\n\nThey bend.\n\n## Cooling\n\nSlowly.\n',
    "_mira/actions.json": {
      schema: 1,
      actions: [
        {
          name: "hold",
          description: "Hold it.",
          input: { day: "date" },
          input_schema: {},
          endpoint: "https://api.example.test/h",
          method: "POST",
          confirm: true,
        },
      ],
    },
  });
  const { json, call, tools } = await open(await host(site));
  expect(await json("site_info")).toEqual({
    site: {},
    languages: [{ language: "en", main: true, pages: 1 }],
    folders: [],
    collections: [],
    data: [],
    page_count: 1,
  });
  expect(await json("list_pages")).toEqual([{ url: "/kiln/", title: "Kiln", description: null }]);
  expect(await json("search", { query: "bending" })).toMatchObject([{ url: "/kiln/", section: "cones" }]);
  expect(await json("search", { query: "cooling" })).toMatchObject([{ section: "cooling" }]);
  expect((await call("read_page", { url: "/kiln/#cooling" })).text).toBe("## Cooling\n\nSlowly.\n");
  expect(await json("list_media")).toEqual([]);
  expect((await tools()).at(-1).inputSchema.required).toEqual(["day"]);
});

describe("hosts", () => {
  test("a fallback page is an error, and is not kept", async () => {
    const { dist } = await built(kettleSite());
    let hidden = true;
    const { error, call, tools } = await open(
      await host(dist, { missing: SHELL, hides: (path) => hidden && path.endsWith(".md") }),
    );
    expect(await tools()).toHaveLength(7);
    expect(await error("read_page", { url: "/" })).toContain("fallback page");
    hidden = false;
    expect((await call("read_page", { url: "/" })).text).toContain("Welcome.");
    const unpublished = await open(await host(folder(), { missing: SHELL }));
    expect(await unpublished.error("read_page", { url: "/a/" })).toContain("fallback page");
  });

  test.each(["<h1>Not found</h1>", '\ufeff\n<div id="app"></div>', "<?xml version='1.0'?><html/>", "Not found", ""])(
    "an HTML answer of %j is a fallback page",
    async (body) => {
      const { dist } = await built({ "a.md": "A" });
      const missing = (response) => response.writeHead(200, { "content-type": "Text/HTML; charset=utf-8" }).end(body);
      const { error } = await open(await host(dist, { missing, hides: (path) => path.endsWith(".md") }));
      expect(await error("read_page", { url: "/a/" })).toContain("fallback page");
    },
  );

  test("a real file is read though its host calls it HTML, and Markdown though it begins with a tag", async () => {
    const files = {
      "/llms.txt": ["text/html", "# Kiln\n\n## Docs\n\n- [Cones](/cones.md)\n"],
      "/cones.md": ["text/markdown", '<h1 align="center">Cones</h1>\n\nThey bend.'],
    };
    const server = await serve(({ url }, response) => {
      const [type, body] = files[url] ?? ["text/html", "<div>App</div>"];
      response.writeHead(200, { "content-type": type }).end(body);
    });
    expect((await (await open(server)).call("read_page", { url: "/cones.md" })).text).toContain("They bend.");
  });

  test.each([
    ["503", (response) => response.writeHead(503).end()],
    ["429", (response) => response.writeHead(429, { "retry-after": "0" }).end()],
    ["a dropped connection", (response) => response.destroy()],
    ["half a file", (response) => response.write("{", () => response.destroy())],
  ])("a search succeeds though each file first fails twice with %s", async (_, fail) => {
    const { dist } = await built(kettleSite());
    const server = await serve(({ url }, response) => {
      const attempts = server.requests.filter((request) => request.url === url).length;
      return attempts <= 2 ? fail(response) : response.end(readFileSync(join(dist, url)));
    });
    expect(await (await open(server)).json("search", { query: "limescale" })).toMatchObject([{ url: "/guide/boil/" }]);
  });

  test.each([
    // After four attempts, two further requests tell an outage from a host that answers 500 for a missing file.
    [500, {}, 6],
    [401, {}, 1],
    [429, { "retry-after": "60" }, 1],
    [503, { "retry-after": new Date(Date.now() + 86_400_000).toUTCString() }, 1],
  ])("a host that keeps answering %i with %j is asked %i times", async (status, headers, attempts) => {
    const server = await serve((_request, response) => response.writeHead(status, headers).end());
    const site = openSite({ url: server.url });
    onTestFinished(() => site.close());
    expect((await site.callTool("list_media", {})).text).toContain(`HTTP ${status}`);
    expect(server.requests).toHaveLength(attempts);
  });

  test.each(CLIENT_KINDS)("a %s client gets the read tools from a silent host, and its actions later", async (kind) => {
    const { dist } = await built(siteWithAction("https://api.example.test/b"));
    const silence = gate();
    const server = await serve(async ({ url }, response) => {
      await silence.opened;
      response.end(readFileSync(join(dist, url)));
    });
    const onToolsChanged = vi.fn();
    const { tools } = await connect(["--url", server.url], { kind, onToolsChanged });
    expect(await tools()).toHaveLength(7);
    silence.open();
    await expect.poll(() => onToolsChanged.mock.calls.length).toBe(1);
    expect((await tools()).at(-1).name).toBe("book_table");
    expect(server.requests.filter(({ url }) => url === "/_mira/content.json")).toHaveLength(1);
  });

  test("403 for a missing optional file counts as absent", async () => {
    const { dist } = await built({ "a.md": "A" });
    const { json } = await open(await host(dist, { missing: (response) => response.writeHead(403).end() }));
    expect(await json("site_info")).toMatchObject({ page_count: 1 });
  });

  test("a redirect is not followed, and the error gives the address to use", async () => {
    const target = await serve();
    const moved = await serve(({ url }, response) =>
      response.writeHead(301, { location: `${target.url}/www${url}` }).end(),
    );
    expect(await (await open(moved)).error("list_pages")).toContain(`--url ${target.url}/www/`);
    expect(target.requests).toEqual([]);
  });

  test("a host that hides _ folders is named as the cause", async () => {
    const { dist } = await built({ "a.md": "A" });
    const { error } = await open(await host(dist, { hides: (path) => path.startsWith("/_") }));
    expect(await error("site_info")).toMatch(/probably hides.*\.nojekyll/);
  });

  test.each([
    ["over 16 MB", {}, Buffer.alloc(17 * 2 ** 20, " "), "larger than 16 MB"],
    [
      "over 16 MB once unzipped",
      { "content-encoding": "gzip" },
      gzipSync(Buffer.alloc(17 * 2 ** 20, " ")),
      "larger than 16 MB",
    ],
    ["of the wrong shape", {}, '{"pages":1}', "damaged"],
    ["that is not UTF-8", {}, Buffer.from([0x5b, 0xff, 0x5d]), "not UTF-8"],
  ])("a file %s is an error result", async (_, headers, body, message) => {
    const server = await serve(({ url }, response) =>
      /\/(?:content|search)\.json$/.test(url)
        ? response.writeHead(200, headers).end(body)
        : response.writeHead(404).end(),
    );
    const { error } = await open(server);
    expect(await error("list_pages")).toContain(message);
  });

  test("an index in hundreds of pieces is read over at most 32 connections", async () => {
    const pages = Array.from({ length: 300 }, (_, order) => ({ url: `/${1000 + order}/`, title: "Page", order }));
    const pieces = pages.map((page) => JSON.stringify([page]));
    const directory = pages.map(({ url, order }) => [url, pieceName(pieces[order]), order]);
    const manifest = { version: 1, documents: 300, page_count: 300, languages: [], terms: [], words: [], texts: [] };
    const server = await host(
      folder({
        "_mira/content.json": { search_index: "/_mira/index/manifest.json" },
        "_mira/index/manifest.json": { ...manifest, pages: directory },
        ...Object.fromEntries(pieces.map((text) => [`_mira/index/${pieceName(text)}.json`, text])),
      }),
    );
    expect(await (await open(server)).json("list_pages", { limit: 300 })).toHaveLength(300);
    expect(server.connections()).toBeLessThanOrEqual(32);
  });

  longTest("a host that drips bytes is given up after 20 seconds", async () => {
    const { error } = await open(
      await serve((_request, response) => {
        const drip = setInterval(() => response.write(" "), 200);
        response.on("close", () => clearInterval(drip));
      }),
    );
    expect(await error("list_pages")).toContain("within 20 seconds");
  });
});

test("files are kept for 30 seconds, then revalidated, and changed actions are announced", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const { root, dist } = await built({ "routes/index.md": "First" });
  const server = await host(dist);
  const site = openSite({ url: server.url });
  onTestFinished(() => site.close());
  const changed = vi.fn();
  site.onToolsChanged(changed);
  const read = async () => (await site.callTool("read_page", { url: "/" })).text;
  const copyRequests = () => server.requests.filter(({ url }) => url === "/index.md");
  await site.listTools();
  await read();

  vi.setSystemTime(Date.now() + 30_000);
  expect(await read()).toContain("First");
  expect(copyRequests().map(({ headers }) => "if-none-match" in headers)).toEqual([false, true]);

  save(root, siteWithAction("https://api.example.test/b"));
  await buildAt(root);
  vi.setSystemTime(Date.now() + 29_000);
  expect(await read()).toContain("First");
  expect(copyRequests()).toHaveLength(2);
  vi.setSystemTime(Date.now() + 1000);
  expect(await read()).toContain("# Home");
  await expect.poll(() => changed.mock.calls.length).toBe(1);
  expect((await site.listTools()).at(-1).name).toBe("book_table");
});
