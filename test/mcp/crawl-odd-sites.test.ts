import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../support/clients.ts";
import { cacheEnv, FOYER, folder } from "../support/command.ts";
import { answering, openCrawled as open, slowly, webPage, website } from "../support/websites.ts";

const HOME = webPage("Home", "<p>Quokka.</p>");
const upTo = (count) => Array.from({ length: count }, (_, n) => n);
/** A word of letters alone that no other number has. */
const word = (n) => `w${String(n).replace(/\d/g, (digit) => "abcdefghij"[digit])}`;
const post = (n, links) =>
  webPage(
    "Post",
    `<p>${upTo(20)
      .map((k) => word(n * 20 + k))
      .join(" ")}</p>`,
    links,
  );

describe("a host that answers unknown addresses oddly", () => {
  test.each([
    [200, "text/plain", "Not found"],
    [200, "text/plain", ""],
    [200, "application/json", '{"error":"not found"}'],
    [200, "application/json", "[]"],
    [400, "text/plain", ""],
    [405, "text/html", ""],
    [500, "text/html", ""],
  ])("with %i, %s and %j is crawled, unless it has an llms.txt", async (status, type, body) => {
    const pages = { "/": HOME, "/robots.txt": "" };
    const site = await website((url) => pages[url] ?? answering(status, { "content-type": type }, body));
    expect((await (await open(site.url)).call("read_page", { url: "/" })).text).toContain("Quokka.");
    pages["/llms.txt"] = "# Kettle\n\nWombat.\n";
    expect(await (await open(site.url)).urls("wombat")).toEqual(["/llms.txt"]);
  });

  test("is not assumed where only an agent file fails", async () => {
    const site = await website({ "/": HOME, "/_mira/content.json": answering(400) });
    expect(await (await open(site.url)).error("search", { query: "quokka" })).toContain("HTTP 400");
  });
});

test("short pages that speak of signing in or of JavaScript are content", async () => {
  const site = await website({
    "/": webPage("Home", "", ["/help", "/contact", "/install", "/hours"]),
    "/help": webPage("Sign in", "<p>Click your avatar, then choose an account from the list.</p>"),
    "/contact": `${webPage("Contact", "<p>Call us for a new password.</p>")}<aside><input type="password"></aside>`,
    "/install": webPage("Install", "<p>The widget requires JavaScript. Run npm install widget.</p>"),
    "/hours": webPage(
      "Hours",
      "<p>We are open from nine to five, on every day but Sunday.</p><p>Enable JavaScript for a map.</p>",
    ),
  });
  expect(await (await open(site.url)).crawl()).toEqual(["/", "/contact", "/help", "/hours", "/install"]);
});

test("a page whose URL begins like the base path is read before any crawl", async () => {
  const site = await website({ "/docs/docs/a": webPage("Inner"), "/docs/b": webPage("Outer") });
  const { call } = await open(`${site.url}/docs/`);
  expect((await call("read_page", { url: "/docs/a" })).text).toContain("Inner");
  expect((await call("read_page", { url: "/docs/b" })).text).toContain("Outer");
});

test("under a long crawl delay, the first page is read without a wait and nothing else is asked", async () => {
  const site = await website({
    "/robots.txt": "User-agent: *\nCrawl-delay: 86400",
    "/": webPage("Home", '<link rel="stylesheet" href="/site.css"><p>Quokka.</p>', ["/a"]),
  });
  const { text, note } = await (await open(site.url)).call("search", { query: "quokka" });
  expect([JSON.parse(text).length, note]).toEqual([1, expect.stringContaining("86400 s between requests")]);
  expect(site.asked()).toEqual(["/robots.txt", "/"]);
});

test("an llms.txt that links Markdown and styled pages is read four requests at once", async () => {
  const sheets = upTo(6).map((n) => `<link rel="stylesheet" href="/${n}.css">`);
  const site = await website((url) => {
    if (url === "/llms.txt")
      return `# Kettle\n\n- [Page](/page.html)\n${upTo(12)
        .map((n) => `- [N](/${n}.md)\n`)
        .join("")}`;
    if (url === "/page.html") return webPage("Page", `${sheets.join("")}<p>Quokka.</p>`);
    return /\.(?:md|css)$/.test(url) ? slowly(300, "# Note") : undefined;
  });
  expect(await (await open(site.url)).urls("quokka")).toEqual(["/page.html"]);
  expect(site.mostAtOnce()).toBe(4);
});

test("a crawl ends when its client leaves", async () => {
  const links = upTo(500).map((n) => `/${word(n)}`);
  const site = await website({
    "/": webPage("Home", "", links),
    ...Object.fromEntries(links.map((url) => [url, slowly(300, HOME)])),
  });
  const server = spawn(process.execPath, [FOYER, "mcp", "--url", site.url], {
    env: { ...process.env, ...cacheEnv(folder()) },
  });
  onTestFinished(() => server.kill());
  const send = (id, method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return once(server.stdout, "data");
  };
  await send(1, "initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "a", version: "1" },
  });
  await send(2, "tools/call", { name: "list_pages", arguments: { limit: 1 } });
  server.stdin.end();
  expect(await once(server, "exit")).toEqual([0, null]);
  expect(site.asked().length).toBeLessThan(200);
});

describe("traps and listings", () => {
  async function crawled(links, pages) {
    const site = await website({ "/": webPage("Home", "", links), ...Object.fromEntries(pages) });
    return (await open(site.url)).crawl();
  }

  test.each([
    ["dated posts", (n) => `/2020/01/${n + 10}/`],
    ["ids that look like dates", (n) => `/post?id=${20230010 + n}`],
    ["stories by sid", (n) => `/story?sid=${n}`],
    ["products by ref", (n) => `/product?ref=A${n}`],
  ])("%s are followed from each to the next", async (_name, address) => {
    const pages = upTo(20).map((n) => [address(n), post(n, [address(n + 1)])]);
    expect(await crawled([address(0)], pages)).toHaveLength(21);
  });

  test("a script's real pages are read after its sort orders have been dropped", async () => {
    const orders = upTo(20).map((n) => [`/?sort=${n}`, HOME]);
    const posts = upTo(20).map((n) => [`/?p=${n}`, post(n)]);
    const urls = await crawled(
      [...orders, ...posts].map(([url]) => url),
      [...orders, ...posts],
    );
    expect(urls.filter((url) => url.includes("?p="))).toHaveLength(20);
    expect(urls.filter((url) => url.includes("?sort=")).length).toBeLessThan(15);
  });

  test("a listing that is marked noindex is followed to its end", async () => {
    const noindex = '<meta name="robots" content="noindex">';
    const lists = upTo(15).map((n) => [`/list?page=${n}`, webPage("List", noindex, [`/${word(n)}`, `?page=${n + 1}`])]);
    const posts = upTo(15).map((n) => [`/${word(n)}`, post(n)]);
    expect(await crawled(["/list?page=0"], [...lists, ...posts])).toHaveLength(16);
  });

  test("one page under ever new addresses is soon left", async () => {
    let made = 0;
    const site = await website((url) =>
      /_mira|\./.test(url) ? undefined : webPage("Home", "", [`/${word(made++)}/`, `/${word(made++)}/`]),
    );
    expect((await (await open(site.url)).crawl()).length).toBeLessThan(20);
  });

  test("a calendar with the names of months in its addresses is left", async () => {
    const months = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
    const address = (n) => `/calendar/${2020 + Math.floor(n / 12)}/${months[n % 12]}`;
    const pages = upTo(200).map((n) => [address(n), webPage(address(n), "", [address(n + 1)])]);
    expect((await crawled([address(0)], pages)).length).toBeLessThan(70);
  });
});

describe("the cache", () => {
  test.each(["null", "{}", "[1"])("whose files hold %j is made afresh", async (damage) => {
    const site = await website({ "/": HOME });
    const home = folder();
    const first = await open(site.url, { env: cacheEnv(home) });
    await first.crawl();
    await first.client.close();
    const files = readdirSync(home, { recursive: true }).filter((path) => path.endsWith(".json"));
    expect(files).toHaveLength(2);
    for (const path of files) writeFileSync(join(home, path), damage);
    expect(await (await open(site.url, { env: cacheEnv(home) })).urls("quokka")).toEqual(["/"]);
  });

  test("does not pass for a finished crawl once --max-pages is raised", async () => {
    const site = await website({ "/": webPage("Home", "", ["/a"]), "/a": slowly(1000, HOME) });
    const env = cacheEnv(folder());
    expect(await (await open(site.url, { env, flags: ["--max-pages", "1"] })).crawl()).toEqual(["/"]);
    expect(await (await open(site.url, { env })).urls("quokka")).toEqual(["/a"]);
  });
});

test("a default search of several sites stays within 5 KB", async () => {
  const section = (n) =>
    `<h2>Quokka ${word(n)} ${"très long ".repeat(12)}</h2><p>${`A quokka ${word(n)} éats. `.repeat(40)}</p>`;
  const links = upTo(8).map((n) => `/${word(n)}`);
  const pages = upTo(8).map((n) => [
    links[n],
    webPage(
      `Quokka ${"name ".repeat(30)}`,
      upTo(4)
        .map((k) => section(n * 4 + k))
        .join(""),
    ),
  ]);
  const start = () => website({ "/": webPage("Home", "", links), ...Object.fromEntries(pages) });
  const sites = [await start(), await start(), await start()];
  const { call } = await connect(sites.flatMap(({ url }) => ["--url", url]));
  const { text, note } = await call("search", { query: "quokka" });
  expect(JSON.parse(text).length).toBeGreaterThan(5);
  expect(Buffer.byteLength(text + note)).toBeLessThanOrEqual(5000);
});

test("Index.html is a page of its own", async () => {
  const site = await website({ "/": webPage("Home", "", ["Index.html"]), "/Index.html": webPage("Index") });
  expect(await (await open(site.url)).crawl()).toEqual(["/", "/Index.html"]);
});
