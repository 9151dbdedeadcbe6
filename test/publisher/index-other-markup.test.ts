import { expect, test } from "vitest";
import { expectCopies, html, indexed } from "../support/indexing.ts";

// Our own text, in the markup of generators that have no recipe, and of pages written by hand.

test("tags that are left open end where a reader sees them end", async () => {
  await expectCopies([
    [
      "<table><tr><th>A<th>B<tr><td><font>a<td><p>b<tr><td>c<th>d</table>",
      "| A | B |\n| --- | --- |\n| a | b |\n| c | d |",
    ],
    ["<ul><li><p>a<li><b>b<li>c<ul><li>d</ul></ul>", "- a\n- **b**\n- c\n  - d"],
    ["<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"],
    ["<dl><dt>a<dd><p>b<dt>c<dd>d</dl>", "**a**\n\nb\n\n**c**\n\nd"],
    ...["nav", "button", "select", "svg"].map((name) => [`<${name}><p>After ${name}.`, `After ${name}.`]),
    ['<div><nav><a href="a">Menu</a></div>Text', "Text"],
  ]);
});

test("code is exact outside <pre> too, and keeps its language and its link", async () => {
  const line = (n, code) =>
    `<div class="line"><a name="l${n}"></a><span class="lineno"> ${n}</span>&#160;${code}</div>\n`;
  await expectCopies([
    [
      `<div class="fragment">${line(1, "f() {")}${line(2, "  *a;")}<div class="ttc">Tip</div></div>`,
      "```\nf() {\n  *a;\n```",
    ],
    ['<code style="white-space: pre-wrap">a\n  b</code><xmp><b>c</b></xmp>', "```\na\n  b\n```\n\n```\n<b>c</b>\n```"],
    ['<pre><pre class="playground"><code class="language-rust">a</code></pre></pre>', "```rust\na\n```"],
    ['<pre><code class="hljs go">a</code></pre><pre class="src src-c">b</pre>', "```go\na\n```\n\n```c\nb\n```"],
    ["<pre><table><tr><td>1</td><td>a\n</td></tr><tr><td>2</td><td>3\n</td></tr></table></pre>", "```\na\n3\n```"],
    ['<code><a href="a.html">boil()</a></code>', "[`boil()`](/a.html)"],
  ]);
});

test("headings, callouts, notes and marks keep their meaning", async () => {
  await expectCopies([
    ['<details><summary><h3 id="q">Dogs?</h3></summary>Yes.</details>', "### Dogs? {#q}\n\nYes."],
    ['<p><a name="d"></a></p><h2>Drinks</h2><h2><a href="#e">◆&nbsp;</a>Eggs</h2>', "## Drinks {#d}\n\n## Eggs {#e}"],
    ['<section id="m.f">1.0<a href="#m.f">§</a><h4>fn f()</h4></section>', "1.0\n\n#### fn f() {#m.f}"],
    ['<div class="admonitionblock"><table><tr><td>Note</td><td>Hot.</td></tr></table></div>', "> Note\n>\n> Hot."],
    [
      'A<sup><a href="#1">1</a></sup><div id="1"><sup class="footnote-definition-label">1</sup><p>B</p></div>',
      "A[^1]\n\n[^1]: B",
    ],
    ["<strike>5</strike> 4 <ruby>茶<rt>cha</rt></ruby>", "~~5~~ 4 茶(cha)"],
  ]);
});

test("navigation is known by its shape, and content that looks like it is kept", async () => {
  await expectCopies([
    ...[
      '<div class="navheader"><table><tr><th>Ch. 2</th></tr><tr><td><a href="a"><img src="p.png"></a></td></tr></table></div>',
      '<p>Next: <a href="#b" rel="next">B</a>, Up: <a href="#a" rel="up">A</a> [<a href="#i">Index</a>]</p>',
      '<div><a href="/">Home</a> &gt; <a href="a">A</a> &gt; <a href="b">B</a></div>',
      '<div><a href="#head"><img alt="top" src="up.gif"></a></div><p><a href="#">Back to top</a></p>',
    ].map((body) => [`${body}<p>Text</p>`, "Text"]),
    ['<p>We go on with this in <a rel="next" href="b">part 2</a>.</p>', "We go on with this in [part 2](/b)."],
    ['<ul class="menu"><li><a href="r">Rye loaf</a> 4</li></ul>', "- [Rye loaf](/r) 4"],
    ['<div id="menu"><a href="r">Rye loaf €4</a></div>', "[Rye loaf €4](/r)"],
    ['<div class="cookies">Oat</div><div class="copy">From $2</div>', "Oat\n\nFrom $2"],
    ["<form><p>Order by noon.</p><input></form>", "**Form**\n\nOrder by noon.\n\n(text)"],
    ['<a href="tel:5550100"><i class="icon"></i></a>', "[5550100](tel:5550100)"],
  ]);
});

test("a page is not named after its site or its first chapter", async () => {
  const page = (name, body) =>
    `<title>${name} :: Kiln</title><body class="has-nav"><header><h1>The kiln book</h1><a href="${name}.json">Open this page as JSON: ${name}</a></header>${body}`;
  const { copy, files } = await indexed({
    "index.html": page("Home", "<p>Welcome.</p>"),
    "a.html": page("Clay", '<p>Wedge <a href="b.html">it</a>.</p>'),
    "b.html": page("Glaze", "<h1>Overview</h1><p>Dip it.</p><h1>Faults</h1>"),
  });
  expect(copy("a.html.md")).toBe("# Clay\n\nWedge [it](/b.html).");
  expect(files["llms.txt"]).toMatch(/^# Kiln\n.*\[Clay\].*\[Glaze\]/s);
});

test("each language's template is dropped, and its facts are kept once", async () => {
  const hours = { en: "Open Tuesday", fr: "Ouvert mardi", de: "Dienstag offen" };
  const pages = Object.entries(hours).flatMap(([lang, text]) =>
    [1, 2].map((n) => [`${lang}/${n}.html`, `<html lang="${lang}"><p>Page ${lang}${n}</p><div>${text}</div>`]),
  );
  const { files, copy } = await indexed(Object.fromEntries(pages));
  for (const text of Object.values(hours)) expect(files["llms-full.txt"].split(text)).toHaveLength(2);
  expect(copy("de/1.html.md")).toMatch(/On every page.*Ouvert mardi/s);
});

test("a template around a script's empty place is a loss, and a script's redirect is a stub", async () => {
  const page = (own) => html(`<header>Kiln</header>${own}<footer>Open Tuesday</footer><script src="a.js"></script>`);
  const { report } = await indexed({
    "a.html": page("<p>Clay</p>"),
    "app.html": page('<div id="app"></div>'),
    "wait.html": page("<div>Loading the shop, please wait…</div>"),
    "old.html": '<title>Redirecting</title><script>location.replace("a.html")</script><p>One moment.',
  });
  expect([report.pages, report.losses.map(({ file }) => file)]).toEqual([
    [{ url: "/a.html", source: "a.html" }],
    ["app.html", "wait.html"],
  ]);
  expect(report.left_out).toContainEqual({ file: "old.html", reason: "It only redirects to /a.html." });
});

test("XHTML's empty tags and a charset late in the head are honoured", async () => {
  const { copy } = await indexed({
    "a.html": '<?xml version="1.0"?><html><head><script src="a.js"/></head><body><p>Clay</p></body></html>',
    "b.html": Buffer.from(html("Café", `<!--${"-x".repeat(1000)}--><meta charset="latin1">`), "latin1"),
  });
  expect([copy("a.html.md"), copy("b.html.md")]).toEqual([
    expect.stringMatching(/Clay$/),
    expect.stringMatching(/Café$/),
  ]);
});
