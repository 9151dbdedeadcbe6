import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { CLIENT_KINDS } from "../support/clients.ts";
import { folder, REPOSITORY } from "../support/command.ts";
import { connectTo } from "../support/hosts.ts";
import { builtFor, linkIn, MARKDOWN } from "./sites.ts";

const hasDeno = spawnSync("deno", ["--version"]).status === 0;

/** Stands in for Netlify's router: it calls the function where its config says, and serves files everywhere else. */
function netlifyRouter(root) {
  const listen = hasDeno
    ? 'Deno.serve({ hostname: "127.0.0.1", port: 0, onListen: ({ port }) => console.log(port) }, route);'
    : `(await import(${JSON.stringify(pathToFileURL(join(REPOSITORY, "node_modules/@hono/node-server/dist/index.mjs")))}))
        .serve({ hostname: "127.0.0.1", port: 0, fetch: route }, ({ port }) => console.log(String(port)));`;
  return `import { readFile } from "node:fs/promises";
    import answer, { config } from "./foyer.mjs";
    const matches = (pattern, path) => new RegExp("^" + pattern.replaceAll(".", "[.]").replaceAll("*", ".*") + "$").test(path);
    const file = (path) => readFile(${JSON.stringify(join(root, "dist"))} + path.replace(/[/]$/, "/index.html"))
      .then((body) => new Response(body), () => new Response(null, { status: 404 }));
    function route(request) {
      const path = new URL(request.url).pathname;
      const runs = matches(config.path, path) && !config.excludedPath.some((pattern) => matches(pattern, path));
      return runs ? answer(request, { next: () => file(path) }) : file(path);
    }
    ${listen}`;
}

async function expectToWork(site, files) {
  for (const kind of CLIENT_KINDS) {
    const { json, call } = await connectTo(`${site}/mcp`, kind);
    expect(await json("search", { query: "vinegar" })).toMatchObject([{ url: "/boil/", section: "descaling" }]);
    const link = linkIn(await call("book", { name: "A", guests: 1 }));
    expect(link.startsWith(`${site}/mcp/confirm#`)).toBe(true);
    expect((await fetch(link)).headers.get("x-frame-options")).toBe("DENY");
  }
  expect(await (await fetch(`${site}/boil/`, MARKDOWN)).text()).toBe(files["boil.md"]);
  expect(await (await fetch(`${site}/quiet/`, MARKDOWN)).text()).toBe(files["quiet/index.html"]);
}

test(`Netlify's edge function works, on ${hasDeno ? "Deno" : "Node"}`, async () => {
  const { root, files } = await builtFor("netlify");
  expect(files._redirects).toContain("\n/old /boil/ 301!\n");
  expect(files._headers).toContain("/*.md\n  Content-Type: text/markdown");
  expect(readFileSync(join(root, "netlify.toml"), "utf8")).toContain('publish = "dist"');

  const cwd = folder({
    "router.mjs": netlifyRouter(root),
    "foyer.mjs": readFileSync(join(root, "netlify/edge-functions/foyer.js")),
  });
  const [command, ...args] = hasDeno
    ? ["deno", "run", "--no-remote", "--allow-read", "--allow-net=127.0.0.1"]
    : [process.execPath];
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DENO_DIR: cwd, NO_COLOR: "1" };
  const child = spawn(command, [...args, "router.mjs"], { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => child.kill());
  const [port] = await once(createInterface(child.stdout), "line");
  await expectToWork(`http://127.0.0.1:${port}`, files);
});

test("Vercel's function works from its own folder, and its routes lead there", async () => {
  const { root, files } = await builtFor("vercel", { site: { url: "https://kettle.example.test/docs/" } });
  const output = join(root, ".vercel/output");
  const { handler } = JSON.parse(readFileSync(join(output, "functions/mcp.func/.vc-config.json"), "utf8"));
  const server = createServer((await import(pathToFileURL(join(output, "functions/mcp.func", handler)).href)).default);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  await expectToWork(`http://127.0.0.1:${server.address().port}/docs`, files);

  const { routes } = JSON.parse(readFileSync(join(output, "config.json"), "utf8"));
  const early = routes.slice(
    0,
    routes.findIndex(({ handle }) => handle === "filesystem"),
  );
  const matching = (path) => early.filter(({ src }) => new RegExp(src).test(path));
  for (const path of ["/docs/mcp", "/docs/mcp/confirm"]) expect(matching(path)[0]).toMatchObject({ dest: "/mcp" });
  expect(matching("/docs/old/")).toContainEqual(
    expect.objectContaining({ status: 301, headers: { Location: "/docs/boil/" } }),
  );
  expect(matching("/docs/boil/").filter(({ dest }) => dest)).toMatchObject([{ has: [{ key: "accept" }] }]);
  expect(matching("/docs/boil.md").filter(({ dest }) => dest)).toEqual([]);
  expect(existsSync(join(output, "static/docs/boil/index.html"))).toBe(true);
});

test("another tool's Vercel output is kept", async () => {
  const { root, report } = await builtFor("vercel", {}, { ".vercel/output/config.json": "{}" });
  expect(readFileSync(join(root, ".vercel/output/config.json"), "utf8")).toBe("{}");
  expect(report.warnings).toMatchObject([{ code: "file_kept", file: ".vercel/output" }]);
});
