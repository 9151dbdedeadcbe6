import { expect, test } from "vitest";
import { html, indexed } from "../support/indexing.ts";

// Each fixture is our own text, in the markup that the generator emits. "Menu" and "Edit" stand only in its furniture.
const CODE = '```py\nif hot:\n    cool("&lt;")\n```';
const [LINE_1, LINE_2] = ['<span class="k">if</span> hot:', "    cool(&quot;&amp;lt;&quot;)"];
const TABS = "**Gas**\n\nLight it.\n\n**Coal**\n\nStoke it.";
const CALLOUT = "> **Hot**\n>\n> Steam burns.";
const links = '<ul><li><a href="/a/">Menu one</a></li><li><a href="/b/">Menu two</a></li></ul>';

const GENERATORS = {
  Docusaurus: [
    `<div role="region"><a class="skipToContent_fXgn" href="#x">Menu</a></div><nav class="navbar">${links}</nav>
    <main class="docMainContainer_TBSr"><div class="col"><article><nav class="theme-doc-breadcrumbs">${links}</nav><div class="theme-doc-markdown"><header><h1>Boiling</h1></header>
    <h2 class="anchor" id="use-1">Use<a href="#use-1" class="hash-link" aria-label="Direct link to Use">\u200b</a></h2>
    <div class="language-py codeBlockContainer_Ckt0"><div><pre class="prism-code language-py"><code><span class="token-line">${LINE_1}<br></span><span class="token-line">${LINE_2}<br></span></code></pre><div><button class="clean-btn">Edit</button></div></div></div>
    <div class="theme-admonition alert alert--warning"><div class="admonitionHeading_Gvgb"><span><svg></svg></span>Hot</div><div class="admonitionContent_BuS1"><p>Steam burns.</p></div></div>
    <div class="tabs-container"><ul role="tablist"><li role="tab">Gas</li><li role="tab">Coal</li></ul><div><div role="tabpanel">Light it.</div><div role="tabpanel" hidden="">Stoke it.</div></div></div>
    <p><span class="katex"><span class="katex-mathml"><math><semantics><mi>a</mi><annotation encoding="application/x-tex">a^2</annotation></semantics></math></span><span class="katex-html" aria-hidden="true">a2</span></span></p></div>
    <footer class="theme-doc-footer"><a class="theme-edit-this-page" href="https://example.test/">Edit this page</a></footer></article></div>
    <div class="col col--3"><div class="tableOfContents_bqdL"><ul class="table-of-contents"><li><a href="#use-1">Use</a></li></ul></div></div></main>`,
    ["# Boiling", "## Use {#use-1}", CODE, CALLOUT, TABS, "$a^2$"],
  ],
  Starlight: [
    `<nav class="sidebar">${links}</nav><aside class="right-sidebar-container">${links}</aside><main data-pagefind-body><h1 id="_top">Boiling</h1><div class="sl-markdown-content">
    <div class="sl-heading-wrapper level-h2"><h2 id="use">Use</h2><a class="sl-anchor-link" href="#use"><span aria-hidden="true"><svg></svg></span><span class="sr-only">Menu section</span></a></div>
    <div class="expressive-code"><figure class="frame"><figcaption class="header"><span class="sr-only">Menu window</span></figcaption><pre data-language="py"><code><div class="ec-line"><div class="code">${LINE_1}</div></div><div class="ec-line"><div class="code">${LINE_2}</div></div></code></pre><div class="copy"><button>Edit</button></div></figure></div>
    <aside aria-label="Hot" class="starlight-aside starlight-aside--caution"><p class="starlight-aside__title" aria-hidden="true"><svg></svg>Hot</p><div class="starlight-aside__content"><p>Steam burns.</p></div></aside>
    <starlight-tabs><div class="tablist-wrapper"><ul role="tablist"><li role="presentation"><a role="tab" href="#p0" id="t0">Gas</a></li><li role="presentation"><a role="tab" href="#p1" id="t1">Coal</a></li></ul></div><div id="p0" aria-labelledby="t0" role="tabpanel">Light it.</div><div id="p1" aria-labelledby="t1" role="tabpanel" hidden>Stoke it.</div></starlight-tabs></div>
    <footer><div class="meta"><a href="https://example.test/">Edit page</a></div><div class="pagination-links"><a href="/a/" rel="next">Menu</a></div></footer></main>`,
    ["# Boiling {#_top}", "## Use", CODE, CALLOUT, TABS],
  ],
  VitePress: [
    `<header class="VPNav">${links}</header><aside class="VPSidebar">${links}</aside><main class="main"><div class="vp-doc"><h1 id="boiling">Boiling <a class="header-anchor" href="#boiling">\u200b</a></h1>
    <div class="language-py line-numbers-mode"><button title="Copy Code" class="copy"></button><span class="lang">py</span><pre class="shiki"><code><span class="line">${LINE_1}</span>\n<span class="line">${LINE_2}</span></code></pre><div class="line-numbers-wrapper" aria-hidden="true"><span class="line-number">1</span><br><span class="line-number">2</span><br></div></div>
    <div class="warning custom-block"><p class="custom-block-title">Hot</p><p>Steam burns.</p></div>
    <div class="vp-code-group"><div class="tabs"><input type="radio" id="a" checked><label for="a">Gas</label><input type="radio" id="b"><label for="b">Coal</label></div><div class="blocks"><div class="active">Light it.</div><div>Stoke it.</div></div></div>
    <p><mjx-container class="MathJax"><svg></svg><mjx-assistive-mml><math><msup><mi>a</mi><mn>2</mn></msup></math></mjx-assistive-mml></mjx-container></p></div></main><footer class="VPDocFooter"><a href="https://example.test/">Edit</a></footer>`,
    ["# Boiling", CODE, CALLOUT, TABS, "$a^{2}$"],
  ],
  "MkDocs Material": [
    `<main class="md-main"><div class="md-sidebar"><nav class="md-nav">${links}</nav></div><article class="md-typeset"><a href="https://example.test/" title="Edit this page" class="md-content__button md-icon"><svg></svg></a>
    <h1 id="boiling">Boiling<a class="headerlink" href="#boiling">¶</a></h1><p>Safe.<sup id="fnref:1"><a class="footnote-ref" href="#fn:1">1</a></sup> <span class="arithmatex">\\(a^2\\)</span></p>
    <div class="language-py highlight"><table class="highlighttable"><tr><td class="linenos"><div class="linenodiv"><pre><span class="normal">1</span>\n<span class="normal">2</span></pre></div></td><td class="code"><div><pre><span></span><code>${LINE_1}\n${LINE_2}\n</code></pre></div></td></tr></table></div>
    <div class="admonition warning"><p class="admonition-title">Hot</p><p>Steam burns.</p></div>
    <div class="tabbed-set"><input checked id="t1" type="radio"><input id="t2" type="radio"><div class="tabbed-labels"><label for="t1">Gas</label><label for="t2">Coal</label></div><div class="tabbed-content"><div class="tabbed-block"><p>Light it.</p></div><div class="tabbed-block"><p>Stoke it.</p></div></div></div>
    <div class="footnote"><hr><ol><li id="fn:1"><p>Mostly.&#160;<a class="footnote-backref" href="#fnref:1">↩</a></p></li></ol></div></article></main>`,
    ["# Boiling", "Safe.[^1] $a^2$", CODE, CALLOUT, TABS, "[^1]: Mostly."],
  ],
  Hugo: [
    `<nav id=TableOfContents>${links}</nav><h1>Boiling</h1><p>Safe.<div class=highlight><div style=color:#fff><table style=border:0><tr><td><pre tabindex=0><code><span style=user-select:none>1\n</span><span style=user-select:none>2\n</span></code></pre></td><td><pre tabindex=0><code class=language-py data-lang=py><span style=display:flex><span>${LINE_1}\n</span></span><span style=display:flex><span>${LINE_2}\n</span></span></code></pre></td></tr></table></div></div><dl><dt>Spout<dd>Pours.</dl>`,
    ["# Boiling", "Safe.", CODE, "**Spout**", "Pours."],
  ],
  Sphinx: [
    `<div class="related" role="navigation">${links}</div><div class="body" role="main"><section id="boiling-water"><span id="id1"></span><h1>Boiling<a class="headerlink" href="#boiling-water">¶</a></h1>
    <div class="highlight-py notranslate"><div class="highlight"><pre><span></span><span class="linenos">1</span>${LINE_1}\n<span class="linenos">2</span>${LINE_2}\n</pre></div></div>
    <dl class="py function"><dt class="sig sig-object py" id="kettle.boil"><span class="sig-prename"><span class="pre">kettle.</span></span><span class="sig-name">boil</span><span class="sig-paren">(</span><em class="sig-param">water</em><span class="sig-paren">)</span><a class="headerlink" href="#kettle.boil">¶</a></dt><dd><p>Boils.</p></dd></dl>
    <figure><img alt="A kettle" src="../_images/pic.png"><figcaption><p><span class="caption-text">On the hob</span><a class="headerlink" href="#id2">¶</a></p></figcaption></figure></section></div><div class="sphinxsidebar" role="navigation">${links}</div>`,
    [
      "# Boiling {#boiling-water}",
      CODE,
      "## `kettle.boil(water)` {#kettle.boil}",
      "Boils.",
      "![A kettle](/_images/pic.png)",
      "On the hob",
    ],
  ],
  DocBook: [
    `<div class="navheader"><table><tr><th colspan="3">Menu: Boiling</th></tr><tr><td><a accesskey="p" href="a.html">Prev</a></td><th>Chapter 1</th><td><a accesskey="n" href="b.html">Next</a></td></tr></table><hr></div>
    <div class="sect1" id="BOIL"><div class="titlepage"><div><div><h2 class="title">Boiling</h2></div></div></div><div class="toc"><dl class="toc"><dt><a href="index.html#USE">Menu</a></dt></dl></div>
    <div class="sect2"><div class="titlepage"><h3 class="title"><a name="USE"></a>Use</h3></div><pre class="programlisting">\nif hot:\n${LINE_2}\n</pre><div class="warning"><h3 class="title">Hot</h3><p>Steam burns.</p></div></div></div>
    <div class="navfooter"><hr><table><tr><td><a accesskey="p" href="a.html">Prev</a></td></tr><tr><td>Menu before</td></tr></table></div>`,
    ["# Boiling", "## Boiling {#BOIL}", "### Use {#USE}", CODE.replace("py", ""), CALLOUT],
  ],
};

test.each(Object.keys(GENERATORS))("%s", async (name) => {
  const [body, blocks] = GENERATORS[name];
  const { copy, report } = await indexed({ "boil/index.html": html(body) });
  expect(copy("boil.md")).toBe(blocks.join("\n\n"));
  expect(report.losses).toEqual([]);
});

test("hand-written pages with no landmarks lose their template, and its facts are kept once", async () => {
  const page = (own) =>
    html(
      `<div class="top"><h1>Kiln Lane</h1></div><table><tr><td><a href="index.html">Home</a> | <a href="a.html">Glazes</a> | <a href="b.html">Clay</a></td><td>${own}</td></tr></table>
      <div class="bottom">Open Tuesday to Friday. <a href="tel:+15550100">Call us</a></div>`,
      "<title>Kiln Lane</title>",
    );
  const { copy, files } = await indexed({
    "index.html": page("<p>Welcome.</p>"),
    "a.html": page("<h2>Glazes</h2><p>Wear gloves.</p><p>Celadon.</p>"),
    "b.html": page("<h2>Clay</h2><p>Stoneware.</p><p>Wear gloves.</p><p>Porcelain.</p>"),
  });
  expect(copy("b.html.md")).toMatch(/^# .*\n\n## Clay\n\nStoneware\.\n\nWear gloves\.\n\nPorcelain\.$/);
  expect(copy("index.md")).toContain("Open Tuesday to Friday. [Call us](tel:+15550100)");
  expect(files["llms-full.txt"].match(/Open Tuesday/g)).toHaveLength(1);
  expect(files["llms-full.txt"]).not.toContain("[Home]");
});
