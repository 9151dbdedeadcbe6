import { expect, test } from "vitest";
import { BASE, built, errorsOf, page } from "../support/command.ts";
import { png } from "../support/media.ts";
import { kettleSite, siteWithAction } from "../support/sites.ts";

test("scheme, theme and fonts reach every page, under the base path", async () => {
  const { files, report } = await built({
    ...kettleSite({
      scheme: "light",
      theme: { clay: { dark: "#422" }, measure: 60 },
      fonts: [{ family: "Kettle Sans", src: "/fonts/k.woff2", weight: "100 900", preload: true }],
    }),
    "public/fonts/k.woff2": "font",
  });
  expect(report.warnings).toEqual([]);
  for (const html of [files["index.html"], files["404.html"]]) {
    expect(html).toContain('<meta name="color-scheme" content="light">');
    expect(html).toContain(":root{--clay-dark:#422;--measure:60}");
    expect(html).toContain('font-family:"Kettle Sans";src:url("/kettle/fonts/k.woff2");font-weight:100 900');
    expect(html).toContain('<link rel="preload" as="font" href="/kettle/fonts/k.woff2" crossorigin="">');
  }
});

test.each([
  [{ scheme: "sepia" }, "scheme"],
  [{ theme: { ink: "red}</style>" } }, "theme.ink"],
  [{ theme: { "my ink": "red" } }, "theme.my ink"],
  [{ fonts: [{ family: "A" }] }, "fonts.0.src"],
  [{ fonts: [{ family: "A", src: "/gone.woff2" }] }, "fonts"],
  [{ site: { image: "/gone.png" } }, "site.image"],
  [{ site: { twitter: "kettle" } }, "site.twitter"],
  [{ agents: { training: "no" } }, "agents.training"],
  [{ agents: { robots: { GPTBot: true } } }, "agents.robots.GPTBot"],
])("%j is refused by its key", async (config, key) => {
  expect(await errorsOf({ "routes/index.md": "Home", "mira.config.json": config })).toMatchObject([{ key }]);
});

test("the head has cards and linked data, in which text stays text", async () => {
  const faq = [{ q: "Why?", a: "</script><b>Because" }];
  const { files } = await built({
    "mira.config.json": { site: { title: "Kettle", url: BASE, image: "/card.png", twitter: "@kettle" } },
    "public/card.png": png(4, 4),
    "routes/post.md": page({ title: 'A "post"', date: "2027-03-01", author: "The editor", faq }, "Text"),
  });
  const html = files["post/index.html"];
  expect(html).toContain('<meta property="og:title" content="A &quot;post&quot;">');
  expect(html).toContain(`<meta property="og:image" content="${BASE}card.png">`);
  expect(html).toContain('<meta name="twitter:site" content="@kettle">');
  expect([...html.matchAll(/ld\+json">(.*?)<\/script>/g)].map(([, json]) => JSON.parse(json))).toMatchObject([
    { "@type": "Article", datePublished: "2027-03-01", author: { name: "The editor" } },
    { "@type": "FAQPage", mainEntity: [{ acceptedAnswer: { text: faq[0].a } }] },
  ]);
});

test("the sitemap and the feeds list what is public, and robots.txt says who may read it", async () => {
  const { files } = await built({
    "mira.config.json": { site: { url: BASE }, agents: { training: "disallow", robots: { CCBot: "allow" } } },
    "routes/меню.md": "Menu",
    "routes/news/[slug].mira": "<slot />",
    "content/news/a.md": page({ title: "Tea & cake", date: "2027-03-01", updated: "2027-04-02T09:00" }),
    "content/news/hidden.md": page({ robots: "noindex" }),
    "content/news/unfinished.md": page({ draft: true }),
  });
  expect(files["sitemap.xml"].match(/<url>.*/g)).toEqual([
    `<url><loc>${BASE}news/a/</loc><lastmod>2027-04-02</lastmod></url>`,
    `<url><loc>${BASE}${encodeURI("меню")}/</loc></url>`,
  ]);
  expect(files["news/rss.xml"].match(/<item>.*/g)).toEqual([
    `<item><title>Tea &amp; cake</title><link>${BASE}news/a/</link><guid>${BASE}news/a/</guid><pubDate>Mon, 01 Mar 2027 00:00:00 GMT</pubDate></item>`,
  ]);
  expect(files["news/a/index.html"]).toContain('type="application/rss+xml" href="/kettle/news/rss.xml"');
  const robots = files["robots.txt"];
  expect(robots).toContain("User-agent: *\nContent-Signal: search=yes, ai-input=yes, ai-train=no\nAllow: /");
  expect(robots).toContain("User-agent: GPTBot\nDisallow: /");
  expect(robots).not.toContain("CCBot\nDisallow");
  expect(robots).toContain(`Sitemap: ${BASE}sitemap.xml`);
});

test("mira-nav marks the link to this page or its part of the site", async () => {
  const links = ["/", "/guide/", "/guide/boil/", "/guide/lid/"].map((href) => `<a href="${href}" mira-nav>x</a>`);
  const { files } = await built({ ...kettleSite(), "layouts/default.mira": `${links.join("")}<slot />` });
  const current = (path) => [...files[path].matchAll(/href="([^"]*)" aria-current="page"/g)].map(([, href]) => href);
  expect(current("guide/boil/index.html")).toEqual(["/kettle/guide/", "/kettle/guide/boil/"]);
  expect(current("index.html")).toEqual(["/kettle/"]);
  expect(files["index.html"]).not.toContain("mira-nav");
});

test.each(["mira", "md", "mdx"])("<mira-code> in a .%s page is literal, dedented and coloured", async (extension) => {
  const { files } = await built({
    [`routes/index.${extension}`]:
      '<mira-code lang="js">\n    if (a < b) {\n\n      say("{{ <b>x</b> }}");\n    }\n</mira-code>\n',
  });
  expect(files["index.md"]).toContain('```js\nif (a < b) {\n\n  say("{{ <b>x</b> }}");\n}\n```');
  expect(files["index.html"]).toContain(
    '<pre class="mira-code" data-lang="js"><code class="language-js"><span class="hl-keyword">if</span>',
  );
  expect(files["index.html"]).not.toContain("<b>");
});

test("a form for an action that is not declared is an error that suggests the right one", async () => {
  const sources = {
    ...siteWithAction("https://api.example.test/b"),
    "routes/a.md": 'Hi\n\n<mira-action name="book_tabel" />',
  };
  expect(await errorsOf(sources)).toMatchObject([
    { file: "routes/a.md", line: 3, message: expect.stringContaining("book_table") },
  ]);
});

test.each([
  [{ "routes/a.md": '<mira-action name="book_table" submit=“Send it” />' }, "straight quotes"],
  [{ "routes/a.md": '<mira-action name="book_table" sumbit="Go" />' }, 'mean "submit"'],
  [{ "routes/a.mira": '<mira-acton name="book_table" />' }, 'mean "mira-action"'],
  [{ "routes/a.md": "<Tip>Hi</Tip>", "components/Tip.mira": "<slot />" }, "to .mdx"],
  [{ "routes/a.mdx": "<Tip>Hi</Tip>", "components/Tip.mira": "<hr>" }, "Add <slot />"],
  [{ "layouts/default.mira": "<main></main>" }, "Add <slot />"],
  [{ "mira.config.json": { redirects: { "/old/": "/abuot/" } } }, "Correct it"],
])("the slip in %j fails a strict build", async (sources, words) => {
  const errors = await errorsOf({ ...siteWithAction("https://api.example.test/b"), ...sources }, "--strict");
  expect(errors).toMatchObject([{ hint: expect.stringContaining(words) }]);
});

test("redirects may not loop, and Markdown goes on straight after an element", async () => {
  const looping = { "routes/index.md": "Home", "mira.config.json": { redirects: { "/a/": "/b/", "/b/": "/a/" } } };
  expect(await errorsOf(looping)).toHaveLength(2);
  const { files } = await built({ "routes/index.md": "<mira-search />\n## Bus\n\n`<mira-search x=“>`" }, "--strict");
  expect(files["index.html"]).toContain('<h2 id="bus">');
});
