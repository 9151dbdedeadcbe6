import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build, checkSite, indexFolder } from "../src/app/index.ts";
import { filesIn, folder, foyer, page, save } from "./support/command.ts";
import { html } from "./support/indexing.ts";
import { pdf, text } from "./support/pdf.ts";
import { host, serve } from "./support/servers.ts";
import { bookTable, kettleSite } from "./support/sites.ts";

const SHELL = (response) => response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html><p>App");
const addressPolicy = { allows: () => true, resolve: async () => [{ address: "127.0.0.1", family: 4 }] };
const ACTIONS = { actions: { book_table: bookTable("https://api.example.test/b") } };

/** The kettle site, built for a loopback host and served there under /kettle/. */
async function deployed({ config = {}, builtFor = (url) => url, ...hosting } = {}) {
  const root = folder();
  const dist = join(root, "dist");
  const server = await host(dist, { base: "/kettle", ...hosting });
  const url = `${server.url}/kettle/`;
  save(root, kettleSite({ site: { title: "Kettle", url: builtFor(url) }, ...config }));
  await build({ root });
  return { root, dist, server, url, check: (options) => checkSite(url, { addressPolicy, ...options }) };
}

/** Each problem's code, with the names of what has it. */
const found = ({ errors, warnings }) =>
  Object.fromEntries([...errors, ...warnings].map(({ code, items = [] }) => [code, items.map(({ name }) => name)]));

test("a sound site passes, by GET requests below its address alone", async () => {
  const { url, server } = await deployed();
  expect(await foyer(["check", url, "--strict"])).toEqual({
    code: 0,
    stdout: "",
    stderr: `Checked 6 pages and 0 actions at ${url}: nothing is wrong.\n`,
  });
  expect(server.requests.filter((seen) => seen.method !== "GET" || !seen.url.startsWith("/kettle/"))).toEqual([]);
  expect((await foyer(["check", url, "--sample", "2"])).stderr).toContain("Checked 2 of 6 pages");
});

test("a sound site passes with odd page names, on a host that answers 403 for a missing file", async () => {
  const { root, check } = await deployed({ config: ACTIONS, missing: (response) => response.writeHead(403).end() });
  save(root, {
    "routes/меню.md": "Борщ & un**salt**ed café",
    "routes/100% C# (new).md": "1. Sharp[^1]\n\n[^1]: Very.",
  });
  await build({ root });
  expect(await check()).toMatchObject({ pages: 8, actions: 1, errors: [], warnings: [] });
});

test("a sound site passes with a PDF and an API viewer, whose words are not in any HTML", async () => {
  const { root, check } = await deployed();
  const paths = { "/boil": { post: { summary: "Start boiling", responses: { 204: { description: "Started" } } } } };
  save(root, {
    "routes/api.md": '# API\n\nRead [the leaflet](/leaflet.pdf).\n\n<redoc spec-url="/openapi.json"></redoc>',
    "public/leaflet.pdf": pdf([text(50, 50, "Holds 1.7 litres")]),
    "public/openapi.json": { openapi: "3.1.0", info: { title: "Kettle control 2000" }, paths },
  });
  await build({ root });
  expect(await check()).toMatchObject({ pages: 9, errors: [], warnings: [] });
});

test("each missing file is named, in one problem", async () => {
  const { dist, check } = await deployed({ config: ACTIONS });
  const files = Object.keys(filesIn(dist)).map((path) => `/${path.replaceAll("\\", "/")}`);
  const gone = [
    ...["/_mira/actions.json", "/_mira/collections/teas.json", "/_mira/data/opening_hours.json"],
    ...["/guide/lid.md", "/llms-full.txt"],
    files.find((path) => /index\/[\da-f]{16}/.test(path)),
    files.find((path) => path.endsWith(".png")),
  ];
  for (const path of gone) rmSync(join(dist, path));
  const report = await check();
  expect(found(report)).toEqual({ missing_file: gone.sort() });
  expect(report.errors[0].message).toMatch(/ and 2 more\.$/);
});

test.each(["/_mira/content.json", "/_mira/search.json", "/_mira/index/manifest.json", "/llms.txt", "/media.json"])(
  "%s is missed",
  async (gone) => {
    const { check } = await deployed({ hides: (path) => path === `/kettle${gone}` });
    expect(found(await check())).toEqual({ missing_file: [gone] });
  },
);

test.each([
  "/guide/lid.md",
  "/llms.txt",
  "/llms-full.txt",
  "/_mira/index/manifest.json",
  "/_mira/collections/teas.json",
  "/_mira/actions.json",
])("%s from an earlier build is stale", async (path) => {
  const { root, dist, check } = await deployed({ config: ACTIONS });
  const earlier = folder();
  cpSync(dist, earlier, { recursive: true });
  const { actions, ...config } = JSON.parse(readFileSync(join(root, "mira.config.json"), "utf8"));
  save(root, { "mira.config.json": config, "routes/guide/lid.md": page({ title: "The lid" }, "It is glued.") });
  rmSync(join(root, "content/teas/assam.md"));
  await build({ root });
  cpSync(join(earlier, "_mira/index"), join(dist, "_mira/index"), { recursive: true, force: false });
  cpSync(join(earlier, path), join(dist, path));
  expect(found(await check())).toEqual({ stale_file: [path] });
});

test("pages that changed or went since foyer index ran are a warning, which --strict fails", async () => {
  const soup = (price) => html(`<main><h1>Soup</h1><p>Leek &amp; potato, ${price} a bowl.</p></main>`);
  const root = folder({
    "index.html": html("<h1>Home</h1><p>Hello.</p>"),
    "soup.html": soup("18.50"),
    "old/index.html": html("<h1>Old</h1><p>Closed.</p>"),
  });
  const { url } = await host(root);
  await indexFolder({ folder: root, url });
  expect(found(await checkSite(url))).toEqual({});
  save(root, { "soup.html": soup("19.50") });
  rmSync(join(root, "old"), { recursive: true });
  expect(await foyer(["check", url])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(
      /^warning: .*"\/old\/" \(the page is gone\), "\/soup.html" \(the page lacks "18.50"\)/,
    ),
  });
  expect((await foyer(["check", url, "--strict"])).code).toBe(1);
});

test("files that the host has changed are damaged", async () => {
  const { dist, check } = await deployed();
  const [piece, text] = Object.entries(filesIn(join(dist, "_mira/index")))[0];
  save(dist, {
    [`_mira/index/${piece}`]: `${text}\n`,
    "_mira/data/opening_hours.json": "{",
    "index.md": Buffer.from([255]),
  });
  expect(found(await check())).toEqual({
    damaged_file: ["/_mira/data/opening_hours.json", `/_mira/index/${piece}`, "/index.md"],
  });
});

test("a file over 16 MB is an error, except llms-full.txt, which readers do not need", async () => {
  const { dist, check } = await deployed();
  const large = Buffer.alloc(17 * 2 ** 20, " ");
  save(dist, { "guide/lid.md": large, "llms-full.txt": large });
  expect(found(await check())).toEqual({ file_too_large: ["/guide/lid.md"] });
});

test("a fallback page is a warning, and an error where it stands in for a file", async () => {
  const { dist, check } = await deployed({ missing: SHELL });
  // This host answers a folder's address with the shell too, so its pages seem changed.
  expect(await check()).toMatchObject({ errors: [], warnings: [{ code: "no_404" }, { code: "stale_page" }] });
  rmSync(join(dist, "guide/lid.md"));
  expect(found(await check()).fallback_page).toEqual(["/guide/lid.md"]);
  expect(found(await checkSite((await host(folder(), { missing: SHELL })).url))).toEqual({
    not_a_site: [],
    fallback_page: ["/_mira/search.json"],
  });
});

test("a redirect is named with its target, and not followed", async () => {
  const target = await serve();
  const moved = await serve(({ url }, response) =>
    response.writeHead(301, { location: `${target.url}/www${url}` }).end(),
  );
  expect((await checkSite(moved.url)).errors).toMatchObject([
    { code: "redirect", message: expect.stringContaining(`"${target.url}/www/"`) },
  ]);
  const { check } = await deployed({
    hides: (path) => path.endsWith("/lid.md"),
    missing: (response) => response.writeHead(302, { location: `${target.url}/sign-in` }).end(),
  });
  expect((await check()).errors).toMatchObject([
    { code: "redirect", items: [{ name: "/guide/lid.md", detail: `to "${target.url}/sign-in"` }] },
  ]);
  expect(target.connections()).toBe(0);
});

test.each([
  ["another base path", (url) => url.replace("kettle", "pot"), "errors", "wrong_base_path"],
  ["no address", () => undefined, "errors", "wrong_base_path"],
  ["another host", () => "https://docs.example.test/kettle/", "warnings", "other_origin"],
])("a site built for %s is told the address to set", async (_, builtFor, severity, code) => {
  const { url, check } = await deployed({ builtFor });
  expect(await check()).toMatchObject({
    errors: [],
    warnings: [],
    [severity]: [{ code, hint: expect.stringContaining(url) }],
  });
});

test("an address below or above the site's root is answered with the root", async () => {
  const { url, server } = await deployed({
    missing: (response) =>
      response.writeHead(...(response.req.url === "/" ? [302, { location: "/kettle/" }] : [404])).end(),
  });
  for (const given of [`${url}guide/boil/`, server.url])
    expect((await checkSite(given)).errors).toMatchObject([
      { code: "wrong_base_path", message: expect.stringContaining(`"${url}"`) },
    ]);
});

test("a host that hides _ folders, or serves no .md and .txt files, is named as the cause", async () => {
  const jekyll = await deployed({ hides: (path) => path.includes("/_") });
  expect((await jekyll.check()).errors).toMatchObject([
    { code: "hidden_folder", hint: expect.stringContaining(".nojekyll") },
  ]);
  const choosy = await deployed({ hides: (path) => /\.(?:md|txt)$/.test(path) });
  expect(found(await choosy.check())).toEqual({ no_copies: [] });
});

test("a local endpoint fails the check, and gets no connection", async () => {
  const endpoint = await serve();
  const { url } = await deployed({ config: { actions: { book_table: bookTable(endpoint.url, { confirm: false }) } } });
  const { code, stdout } = await foyer(["check", url, "--json"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { ok: false, errors: [{ code: "refused_endpoint", items: [{ name: "book_table" }] }] },
  ]);
  expect(endpoint.connections()).toBe(0);
});

test("an endpoint's name is looked up and never connected to, and a broken action is named", async () => {
  const endpoint = await serve();
  const { dist, check } = await deployed({ config: ACTIONS });
  const action = (name) => ({ name, ...bookTable(`https://${name}.test:${endpoint.port}/`) });
  save(dist, { "_mira/actions.json": { actions: ["sound", "inner", "typo", "search"].map(action) } });
  const resolve = (name) =>
    name === "typo.test" ? Promise.reject(new Error("no such name")) : addressPolicy.resolve();
  const report = await check({ addressPolicy: { allows: (_address, name) => name === "sound.test", resolve } });
  expect(found(report)).toEqual({ unusable_action: [], refused_endpoint: ["inner"], unknown_endpoint: ["typo"] });
  expect(report.errors[0].message).toContain("built-in tool");
  expect(endpoint.connections()).toBe(0);
});

test("a long cache life is a warning", async () => {
  const { dist } = await deployed();
  const files = filesIn(dist);
  const { url } = await serve(({ url: path }, response) => {
    const seconds = path.endsWith("manifest.json") ? 31_536_000 : 600;
    const body = files[join(path.slice(1))];
    response.writeHead(body ? 200 : 404, { "cache-control": `public, max-age=${seconds}` }).end(body);
  });
  expect(found(await checkSite(url)).long_cache).toEqual(["/_mira/index/manifest.json"]);
});

test("no site, only llms.txt, a sign-in, a closed port and a bad address each get their own answer", async () => {
  const check = async ({ url }) => found(await checkSite(url));
  expect(await check(await host(folder()))).toEqual({ not_a_site: [] });
  expect(await check(await host(folder({ "llms.txt": "# Site" })))).toEqual({ llms_only: [] });
  const locked = await serve((_request, response) => response.writeHead(401).end());
  expect((await foyer(["check", locked.url])).stderr).toMatch(/answered HTTP 401.*sign-in/s);
  locked.close();
  expect(await check(locked)).toEqual({ unreachable: ["/_mira/search.json"] });
  const { code, stdout } = await foyer(["check", "example.test", "--json"]);
  expect([code, JSON.parse(stdout).errors[0].code]).toEqual([1, "invalid_url"]);
});

test("a page list cannot lead the check out of the site, or forge a line of its report", async () => {
  const urls = ["/../outside/", "/a\nerror: forged/"];
  const root = folder({ "_mira/search.json": urls.map((url) => ({ url })), "llms.txt": "# Site" });
  const server = await host(root, { base: "/site" });
  const { stderr } = await foyer(["check", `${server.url}/site/`]);
  expect(stderr.match(/^error: .*/gm)).toEqual([expect.stringContaining("not a path within the site")]);
  expect(server.requests.filter(({ url }) => url.includes("outside"))).toEqual([]);
});

test("a missing search script or font is named", async () => {
  const { root, dist, url, check } = await deployed();
  save(root, {
    "mira.config.json": { site: { url }, fonts: [{ family: "A", src: "/a.woff2" }] },
    "public/a.woff2": "font",
    "routes/index.md": "<mira-search />",
  });
  await foyer(["build", "--root", root]);
  for (const path of ["a.woff2", "_mira/search.js"]) rmSync(join(dist, path));
  expect(found(await check()).missing_file.sort()).toEqual(["/_mira/search.js", "/a.woff2"]);
});
