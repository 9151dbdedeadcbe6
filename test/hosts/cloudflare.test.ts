import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLIENT_KINDS, connect } from "../support/clients.ts";
import { built, folder, foyer, save } from "../support/command.ts";
import { connectTo, onCloudflare } from "../support/hosts.ts";
import { html, indexAt } from "../support/indexing.ts";
import { longTest } from "../support/quick-run.ts";
import { host } from "../support/servers.ts";
import { builtFor, linkIn, MARKDOWN } from "./sites.ts";

const CALLS = [
  ["site_info", {}],
  ["list_pages", {}],
  ["read_page", { url: "/boil/", section: "descaling" }],
  ["read_page", { url: "/none/" }],
  ["search", { query: "limescael", queries: ["haus"] }],
  ["list_entries", { collection: "teas" }],
  ["read_data", { name: "hours" }],
  ["list_media", {}],
];

test("each client gets the answers of foyer mcp, from two instances in turn, and a link for an action", async () => {
  const { root, dist } = await builtFor("cloudflare");
  const addresses = (await Promise.all([onCloudflare(root), onCloudflare(root)])).map((origin) => `${origin}/mcp`);
  const local = await connect(["--dir", dist]);
  for (const kind of CLIENT_KINDS) {
    const { call, error, tools } = await connectTo(addresses, kind);
    expect((await tools()).slice(0, 7)).toEqual((await local.tools()).slice(0, 7));
    for (const [name, input] of CALLS) expect(await call(name, input), name).toEqual(await local.call(name, input));

    const answer = await call("book", { name: "A (B) *c*", guests: 2 });
    expect(answer.text).toContain("nothing has been sent yet");
    const { pathname, search, hash } = new URL(linkIn(answer));
    expect([pathname, search]).toEqual(["/mcp/confirm", ""]);
    expect(Object.fromEntries(new URLSearchParams(hash.slice(1)))).toEqual({
      action: "book",
      input: '{"guests":2,"name":"A (B) *c*"}',
      key: expect.stringMatching(/^[\da-f-]{36}$/),
    });
    expect(await error("book", { name: "A", guests: 9 })).toContain("at most 8");
  }
});

test.each(["", "/docs"])("pages, copies, headers and redirects are served under %j", async (base) => {
  const { root, files } = await builtFor("cloudflare", { site: { url: `https://kettle.example.test${base}/` } });
  const site = (await onCloudflare(root)) + base;
  const get = (path, init) => fetch(site + path, { redirect: "manual", ...init });
  const copy = await get("/boil/", MARKDOWN);
  expect([await copy.text(), copy.headers.get("content-type")]).toEqual([
    files["boil.md"],
    "text/markdown; charset=utf-8",
  ]);
  expect(await (await get("/quiet/", MARKDOWN)).text()).toContain("<!doctype html>");
  expect(Object.fromEntries((await get("/boil/")).headers)).toMatchObject({
    "content-type": expect.stringContaining("text/html"),
    vary: expect.stringContaining("accept"),
    "x-content-type-options": "nosniff",
    "strict-transport-security": "max-age=63072000",
  });
  const piece = Object.keys(files).find((path) => /index\/[\da-f]{16}/.test(path));
  expect((await get(`/${piece}`)).headers.get("cache-control")).toContain("immutable");
  expect((await get("/_mira/index/manifest.json")).headers.get("cache-control")).not.toContain("immutable");
  expect((await get("/boil.md")).headers.get("content-type")).toBe("text/markdown; charset=utf-8");
  for (const path of ["/old", "/old/", "/boil"]) {
    const { status, headers } = await get(path);
    expect([status, new URL(headers.get("location"), site).pathname]).toEqual([
      path === "/boil" ? 307 : 301,
      `${base}/boil/`,
    ]);
  }
  expect((await get("/_worker.js")).status).toBe(404);
  expect(files["llms.txt"]).toContain(`https://kettle.example.test${base}/mcp`);
  expect(await (await connectTo(`${site}/mcp`)).json("search", { query: "vinegar" })).toMatchObject([
    { url: "/boil/" },
  ]);
});

test("foyer check tries the address, and foyer connect prints it", async () => {
  const { root, dist } = await builtFor("cloudflare", { actions: {} });
  const site = await onCloudflare(root);
  const errorsAt = async (url) =>
    JSON.parse((await foyer(["check", url, "--json"])).stdout).errors.map(({ code }) => code);
  expect(await errorsAt(site)).toEqual([]);
  expect(await errorsAt((await host(dist)).url)).toEqual(["broken_mcp"]);

  const setup = (...flags) => foyer(["connect", "--url", site, ...flags]);
  const generic = await setup();
  expect(Object.values(JSON.parse(generic.stdout).mcpServers)).toEqual([{ type: "http", url: `${site}/mcp` }]);
  expect(generic.stderr).toMatch(/Claude\.ai.*ChatGPT/s);
  expect((await setup("--client", "chatgpt")).stdout).toBe(`${site}/mcp\n`);
  expect((await setup("--stdio")).stdout).toContain('"command"');
  const plain = await host((await built({ "a.md": "A" })).dist);
  expect(await foyer(["connect", "--url", plain.url, "--client", "claude-ai"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--target"),
  });
});

test("an indexed site gets the same, from the config's hosts and headers", async () => {
  const root = folder({
    "public/index.html": html("<h1>Home</h1><p>Welcome.</p>"),
    "public/lid.html": html("<h1>Lid</h1><p>A gasket.</p>"),
    "mira.config.json": { hosts: { cloudflare: { project: "kettle" } }, headers: { hsts: false } },
  });
  for (const _run of [1, 2])
    expect(await foyer(["index", "public"], { cwd: root })).toMatchObject({
      code: 0,
      stderr: expect.not.stringContaining("kept"),
    });
  expect(JSON.parse(readFileSync(join(root, "wrangler.json"), "utf8"))).toMatchObject({
    name: "kettle",
    main: "public/_worker.js",
  });
  const site = await onCloudflare(root);
  expect(await (await fetch(`${site}/lid`, MARKDOWN)).text()).toContain("# Lid");
  expect((await fetch(site)).headers.has("strict-transport-security")).toBe(false);
  expect(await (await connectTo(`${site}/mcp`)).json("search", { query: "gasket" })).toMatchObject([
    { url: "/lid.html" },
  ]);
});

test("a file that Foyer did not write is kept, and the warning says what to add", async () => {
  const own = { "wrangler.toml": 'name = "mine"\n', "public/_headers": "/*\n  X-Mine: 1\n" };
  const { root, files, report } = await builtFor("cloudflare", {}, own);
  expect(files._headers).toBe(own["public/_headers"]);
  expect(existsSync(join(root, "wrangler.json"))).toBe(false);
  expect(report.warnings).toMatchObject([
    { code: "file_kept", file: "dist/_headers", hint: expect.stringContaining("Content-Type: text/markdown") },
    { code: "file_kept", file: "wrangler.toml", hint: expect.stringContaining("dist/_worker.js") },
  ]);

  const site = folder({ "index.html": html("<p>Hi.</p>") });
  await indexAt(site, "--target", "cloudflare");
  const edited = `${readFileSync(join(site, "_worker.js"), "utf8")}// Mine.\n`;
  save(site, { "_worker.js": edited });
  expect((await indexAt(site, "--target", "cloudflare")).report.warnings).toContainEqual(
    expect.objectContaining({ file: "_worker.js" }),
  );
  expect(readFileSync(join(site, "_worker.js"), "utf8")).toBe(edited);
});

longTest("llms-full.txt is split to fit, or left out, and a deploy that would be refused gets a warning", async () => {
  const long = `\`\`\`\n${`${"-".repeat(999)}\n`.repeat(3000)}\`\`\``;
  const pages = Object.fromEntries(Array.from({ length: 9 }, (_, n) => [`routes/p${n}.md`, `# Page ${n}\n\n${long}`]));
  const { files, report } = await builtFor(
    "cloudflare",
    {},
    { ...pages, "public/film.mp4": Buffer.alloc(26 * 2 ** 20) },
  );
  expect(files["llms-full.txt"].length).toBeLessThan(25 * 2 ** 20);
  expect((files["llms-full.txt"] + files["llms-full-2.txt"]).match(/^# Page/gm)).toHaveLength(9);
  expect(files["llms.txt"]).toContain("(/llms-full-2.txt)");
  expect(report.warnings.filter(({ code }) => code === "host_limit")).toMatchObject([{ file: "film.mp4" }]);

  const many = Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`${n % 100}/${n}.gif`, ""]));
  const site = folder({
    ...many,
    "index.html": html("<p>Hi.</p>"),
    "mira.config.json": { foyer: { llms_full: false } },
  });
  const { warnings } = (await indexAt(site, "--target", "cloudflare")).report;
  expect(warnings).toContainEqual(
    expect.objectContaining({ code: "host_limit", message: expect.stringContaining("20000") }),
  );
  expect(existsSync(join(site, "llms-full.txt"))).toBe(false);
  expect(readFileSync(join(site, "llms.txt"), "utf8")).not.toContain("llms-full");
});
