import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { connect } from "../support/clients.ts";
import { cacheEnv, FOYER, filesIn, folder, foyer } from "../support/command.ts";
import { pdf, text } from "../support/pdf.ts";
import { serve } from "../support/servers.ts";
import { answering, openCrawled as open, redirect, slowly, webPage, website } from "../support/websites.ts";

describe("reading", () => {
  test("read_page fetches one page and its stylesheet, and only a search starts the crawl", async () => {
    const site = await website({
      "/docs/": webPage("Home", "<p>Welcome.</p>", ["boil/", "menu.pdf", "/shop/", "logo.png"]),
      "/docs/boil/": webPage(
        "Boiling",
        '<link rel="stylesheet" href="/site.css"><h2>Scale</h2><p>Use vinegar.</p><p class="old">Use acid.</p>' +
          '<form method="post" action="order"><input name="a"></form><form action="find"><input name="q"></form>',
      ),
      "/docs/menu.pdf": pdf([text(72, 72, "Leek soup")]),
      "/site.css": ".old { display: none }",
      "/docs/_mira/actions.json": JSON.stringify({
        actions: [{ name: "order", description: "Order.", endpoint: "https://api.example.test/", input: {} }],
      }),
    });
    const { call, json, tools, urls } = await open(`${site.url}/docs/`);
    const { text: copy } = await call("read_page", { url: "/boil/" });
    expect(copy).toContain("Use vinegar.");
    expect(copy).not.toContain("acid");
    expect((await call("read_page", { url: `${site.url}/docs/boil/#scale` })).text).toMatch(/^## Scale/);
    expect(site.asked()).toEqual(["/robots.txt", "/docs/boil/", "/site.css"]);

    const answer = await call("search", { query: "vinegar" });
    expect(JSON.parse(answer.text)).toMatchObject([{ url: "/boil/", section: "scale" }]);
    expect(answer.note).toMatch(/crawl of 3 pages.*complete/);
    expect(await urls("leek")).toEqual(["/menu.pdf"]);
    expect(await json("site_info")).toMatchObject({ source: "crawl", page_count: 3, coverage: { complete: true } });
    expect(await tools()).toHaveLength(7);
    expect(site.asked().filter((url) => /shop|png|order|find/.test(url))).toEqual([]);
    for (const { method, headers } of site.requests)
      expect([method, headers["user-agent"]]).toEqual(["GET", expect.stringMatching(/^foyer\//i)]);
  });

  test("a page is decoded by its host's charset, and may have a query", async () => {
    const latin = (response) =>
      response
        .writeHead(200, { "content-type": "text/html; charset=iso-8859-1" })
        .end(Buffer.from(webPage("Carte", "<p>Crème brûlée</p>"), "latin1"));
    const site = await website({
      "/index.php": webPage("Home", "", ["?page=menu&utm_source=a"]),
      "/index.php?page=menu": latin,
    });
    const { call, urls } = await open(`${site.url}/index.php`);
    expect(await urls("creme")).toEqual(["/index.php?page=menu"]);
    expect((await call("read_page", { url: "/index.php?page=menu" })).text).toContain("Crème brûlée");
  });

  test("the web pages and PDFs that an llms.txt links are searched and read, and no others", async () => {
    const site = await website({
      "/llms.txt": "# Kettle\n\n- [Lid](/lid.html)\n- [Menu](/menu.pdf)\n",
      "/lid.html": webPage("Lid", "<h2>Ring</h2><p>Replace the gasket.</p>", ["/other.html"]),
      "/menu.pdf": pdf([text(72, 72, "Leek soup")]),
    });
    const { call, json, urls } = await open(site.url);
    expect(await json("search", { query: "gasket" })).toMatchObject([{ url: "/lid.html", section: "ring" }]);
    expect(await urls("leek")).toEqual(["/menu.pdf"]);
    expect((await call("read_page", { url: "/lid.html", section: "ring" })).text).toContain("Replace the gasket.");
    expect(site.asked().sort()).toEqual(["/lid.html", "/menu.pdf", "/robots.txt"]);
  });

  test.each([
    ["drawn by a script", '<!doctype html><div id="root"></div><script src="/app.js"></script>'],
    [
      "drawn by a script",
      "<title>App</title><noscript>You need to enable JavaScript to run this app.</noscript><script></script>",
    ],
    [
      "behind a sign-in",
      webPage("Log in", '<form method="post"><label>Password <input type="password"></label></form>'),
    ],
    ["behind a sign-in", redirect("https://login.example.test/oauth2?token=abc")],
    ["behind a sign-in", answering(401, {}, "")],
    ["bot challenge", answering(503, {}, "<title>Just a moment...</title><script></script>")],
    ["bot challenge", answering(403, { "cf-mitigated": "challenge" }, "Wait")],
    ["bot challenge", "<title>Are you a robot?</title><p>Tick the box.</p><form></form>"],
  ])("a page that is %s is named so, alone or as the whole site", async (words, barrier) => {
    const partly = await website({ "/": webPage("Home", "<p>Welcome.</p>", ["/inner"]), "/inner": barrier });
    const { call, error, crawl } = await open(partly.url);
    expect(await error("read_page", { url: "/inner" })).toContain(words);
    expect(await crawl()).toEqual(["/"]);
    expect((await call("search", { query: "welcome" })).note).toMatch(/Not read: 1 (drawn|behind)/);

    const wholly = await website(() => barrier);
    expect(await (await open(wholly.url)).error("search", { query: "a" })).toContain(words);
  });
});

describe("a good visitor", () => {
  test("follows five redirects within the site, and none to another origin or path", async () => {
    const other = await serve();
    const hops = (name, count) =>
      Object.fromEntries(
        Array.from({ length: count }, (_, n) => [`/a/${name}${n}`, redirect(`/a/${name}${n + 1}`, 301)]),
      );
    const site = await website({
      "/a/": webPage("Home", "", ["five0", "six0", "loop", "away", "out", `${other.url}/a/`]),
      ...hops("five", 5),
      ...hops("six", 6),
      "/a/five5": webPage("Five", "<p>Arrived.</p>"),
      "/a/six6": webPage("Six"),
      "/a/loop": redirect("/a/loop"),
      "/a/away": redirect(`${other.url}/a/x`),
      "/a/out": redirect("/b/"),
    });
    const { call, error, crawl } = await open(`${site.url}/a`);
    expect(await crawl()).toEqual(["/", "/five5"]);
    expect((await call("read_page", { url: "/five0" })).text).toContain("Arrived.");
    expect(await error("read_page", { url: "/loop" })).toContain("in a loop");
    expect(await error("read_page", { url: "/away" })).toContain("outside the site");
    expect(site.asked().filter((url) => /six6|^\/b/.test(url))).toEqual([]);
    expect(other.requests).toEqual([]);
  });

  test("obeys robots.txt, its crawl delay, and noindex", async () => {
    const site = await website({
      "/robots.txt": "User-agent: *\nDisallow: /\n\nUser-agent: Foyer\nDisallow: /private\nCrawl-delay: 0.3\n",
      "/": webPage("Home", "", ["/private/a", "/via", "/meta", "/header"]),
      "/via": redirect("/private/b"),
      "/meta": webPage("Meta", '<meta name="robots" content="noindex">', ["/behind"]),
      "/header": (response) =>
        response.writeHead(200, { "content-type": "text/html", "x-robots-tag": "noindex" }).end(webPage("H")),
      "/behind": webPage("Behind"),
    });
    const { error, crawl } = await open(site.url);
    expect(await crawl()).toEqual(["/", "/behind"]);
    expect(await error("read_page", { url: "/private/c" })).toContain("robots.txt");
    expect(await error("read_page", { url: "/meta" })).toContain("noindex");
    expect(site.asked().filter((url) => url.includes("private"))).toEqual([]);
    // The delay is not known until robots.txt has come, so it holds from the first page on.
    const times = site
      .crawled()
      .slice(1)
      .map(({ at }) => at);
    expect(times.at(-1) - times[0]).toBeGreaterThanOrEqual((times.length - 1) * 300 - 50);
  });

  test("fetches nothing while robots.txt fails", async () => {
    const site = await website({ "/robots.txt": (response) => response.writeHead(500).end(), "/": webPage("Home") });
    expect(await (await open(site.url)).error("list_pages")).toContain("robots.txt");
    expect(new Set(site.asked())).toEqual(new Set(["/robots.txt"]));
  });

  test("waits as long as Retry-After says, with all of its requests", async () => {
    let refusedAt = 0;
    const busyOnce = (response) => {
      if (refusedAt)
        return response.writeHead(200, { "content-type": "text/html" }).end(webPage("Home", "", ["/a", "/b"]));
      refusedAt = Date.now();
      return response.writeHead(429, { "retry-after": "2" }).end();
    };
    const site = await website({ "/": busyOnce, "/a": webPage("A"), "/b": webPage("B") });
    expect(await (await open(site.url)).crawl()).toEqual(["/", "/a", "/b"]);
    const later = site
      .crawled()
      .filter(({ url }) => !/robots|sitemap/.test(url))
      .slice(1);
    expect(later.map(({ at }) => at - refusedAt >= 1990)).toEqual([true, true, true]);
  });

  test("answers from what it has while a page hangs, and goes on past pages that fail", async () => {
    const names = Array.from({ length: 12 }, (_, n) => `/page-${"abcdefghijkl"[n]}`);
    const held = [];
    const site = await website({
      "/": webPage("Home", "<p>Quokka.</p>", ["/held", "/broken", "/dropped", "/huge", ...names]),
      "/held": (response) => held.push(response),
      "/broken": (response) => response.writeHead(500).end(),
      "/dropped": (response) => response.destroy(),
      "/huge": " ".repeat(17 * 2 ** 20),
      ...Object.fromEntries(names.map((name) => [name, slowly(50, webPage(name))])),
    });
    const { call, error, crawl, urls } = await open(site.url);
    const first = await call("search", { query: "quokka" });
    expect([JSON.parse(first.text).length, first.note]).toEqual([1, expect.stringContaining("The crawl goes on")]);
    held[0].writeHead(200, { "content-type": "text/html" }).end(webPage("Late", "<p>Wombat.</p>"));
    expect(await crawl()).toHaveLength(14);
    expect(await urls("wombat")).toEqual(["/held"]);
    expect((await call("list_pages")).note).toContain("Not read: 3 failed");
    expect(await error("read_page", { url: "/huge" })).toContain("16 MB");
    expect(site.mostAtOnce()).toBeLessThanOrEqual(4);
  });

  test("takes the nearest pages of a huge sitemap, and stops at --max-pages", async () => {
    const urlset = (paths) =>
      `<urlset>${paths.map((path) => `<url><loc>${site.url}${path}</loc></url>`).join("")}</urlset>`;
    const deep = Array.from({ length: 50_000 }, (_, n) => `/a/b/c/${n}`);
    const site = await website((url) => {
      if (url === "/robots.txt") return "Sitemap: /maps.xml\nSitemap: https://elsewhere.example.test/map.xml";
      if (url === "/maps.xml")
        return `<sitemapindex><sitemap><loc>${site.url}/all.xml.gz</loc></sitemap></sitemapindex>`;
      if (url === "/all.xml.gz") return gzipSync(urlset([...deep, "/near"]));
      return /_mira|llms/.test(url) ? undefined : webPage(url);
    });
    const { call, crawl } = await open(site.url, { flags: ["--max-pages", "10"] });
    expect(await crawl()).toEqual(expect.arrayContaining(["/", "/near"]));
    expect(site.asked()).toHaveLength(13);
    expect((await call("list_pages")).note).toContain("--max-pages (10)");
  });

  test("is not trapped by a calendar, by filters or by links that grow", async () => {
    const month = (n) => `/events/${2020 + Math.floor(n / 12)}-${(n % 12) + 1}`;
    const site = await website((url) => {
      const [, year, number] = /^\/events\/(\d+)-(\d+)/.exec(url) ?? [];
      const n = (year - 2020) * 12 + (number - 1);
      if (year) return webPage(`Events ${url} x${n}`, "", [month(n - 1), month(n + 1)]);
      if (url.startsWith("/shop"))
        return webPage(
          "Shop",
          "",
          [..."abcdef"].map((filter) => `${url}${url.includes("?") ? "&" : "?"}${filter}=1`),
        );
      if (url.startsWith("/deep/")) return webPage("Deep", "", ["deep/"]);
      return {
        "/": webPage("Home", "", [month(50), "/shop", "/deep/", "/about", "/?add-to-cart=1"]),
        "/about": webPage("About"),
      }[url];
    });
    const { call, crawl } = await open(site.url);
    expect(await crawl()).toContain("/about");
    expect(site.asked().length).toBeLessThan(45);
    expect(site.asked()).not.toContain("/?add-to-cart=1");
    expect((await call("list_pages")).note).toContain("calendars or repeats");
  });
});

describe("the cache", () => {
  test("a second start searches the saved crawl, then revalidates it, and only its user can read it", async () => {
    const pages = { "/": webPage("Home", "", ["/a", "/b"]), "/a": webPage("A", "<p>Quokka.</p>"), "/b": webPage("B") };
    const site = await website(pages);
    const home = folder();
    const first = await open(site.url, { env: cacheEnv(home) });
    expect(await first.crawl()).toEqual(["/", "/a", "/b"]);
    await first.client.close();
    const cached = readdirSync(home, { recursive: true }).filter((path) => path.includes("crawls"));
    expect(cached.length).toBeGreaterThan(4);
    for (const path of cached) expect(statSync(join(home, path)).mode & 0o077, path).toBe(0);

    const held = [];
    Object.assign(pages, {
      "/robots.txt": (response) => held.push(response),
      "/a": webPage("A", "<p>Wombat.</p>"),
      "/b": undefined,
    });
    site.requests.length = 0;
    const second = await open(site.url, { env: cacheEnv(home) });
    expect(await second.urls("quokka")).toEqual(["/a"]);
    await expect.poll(() => held.length).toBe(1);
    held[0].writeHead(404).end();
    expect(await second.crawl()).toEqual(["/", "/a"]);
    expect([await second.urls("quokka"), await second.urls("wombat")]).toEqual([[], ["/a"]]);
    expect(site.requests.filter(({ isUnchanged }) => isUnchanged).map(({ url }) => url)).toEqual(["/"]);
  });

  test("a crawl works where no cache can be written", async () => {
    const site = await website({ "/": webPage("Home", "<p>Quokka.</p>") });
    const env = cacheEnv(join(folder({ file: "" }), "file"));
    expect(await (await open(site.url, { env })).urls("quokka")).toEqual(["/"]);
  });
});

describe("foyer index <url>", () => {
  test("saves a crawl for --dir, with its losses, and resumes after an interruption", async () => {
    const held = [];
    const pages = {
      "/": webPage("Home", "<p>Welcome.</p>", ["/a.html", "/app", "/late"]),
      "/a.html": webPage("A", "<h2>Care</h2><p>Quokka.</p>"),
      "/app": "<div id=app></div><script src=app.min.js></script>",
      "/late": (response) => held.push(response),
    };
    const site = await website(pages);
    const [home, out] = [folder(), join(folder(), "saved")];
    const args = ["index", site.url, "--out", out];
    const child = spawn(process.execPath, [FOYER, ...args], { env: { ...process.env, ...cacheEnv(home) } });
    const isCached = ([path, text]) => !path.endsWith(".partial") && text.includes("Quokka");
    await expect.poll(() => held.length > 0 && Object.entries(filesIn(home)).some(isCached)).toBe(true);
    child.kill("SIGKILL");
    await once(child, "close");

    pages["/late"] = webPage("Late", "<p>Wombat.</p>");
    const { code, stderr } = await foyer(args, { env: cacheEnv(home) });
    expect([code, stderr]).toEqual([0, expect.stringMatching(/\/app: It is drawn by a script.*Indexed 3 pages/s)]);
    expect(site.asked().filter((url) => url === "/a.html")).toHaveLength(1);
    const { json, call } = await connect(["--dir", out]);
    expect(await json("search", { query: "quokka" })).toMatchObject([{ url: "/a.html", section: "care" }]);
    expect((await call("read_page", { url: "/late" })).text).toContain("Wombat.");
    expect((await foyer([...args, "--strict"], { env: cacheEnv(home) })).code).toBe(1);
  });

  test.each([[["https://example.test/"]], [[".", "--out", "x"]]])("%j is a wrong call", async (args) => {
    expect(await foyer(["index", ...args], { cwd: folder() })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--out"),
    });
  });
});
