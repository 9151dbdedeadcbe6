import { expect, test } from "vitest";
import { built } from "../support/command.ts";
import { expectCopies, html, indexAt, indexed } from "../support/indexing.ts";

const LINK = '<link rel="stylesheet" href="/css/site.css?v=2">';

test("the site's stylesheets decide what is hidden, at every width and by the cascade", async () => {
  const css = `@import "more.css"; .gone { display: none } p.back { display: block } .loud { display: none !important }
    .wide { display: none } @media (min-width: 60em) { .wide { display: block } }
    @media (max-width: 700px) { .phone-off { display: none } } @media (width > 700px) { .desk-off { display: none } }
    @media print { .paper { display: none } } @layer base { #layered { display: none } } .over { display: block }
    .tip { visibility: hidden } b:hover + .tip { visibility: visible } .outer { & .inner { display: none } }
    .wow, .ghost { visibility: hidden } [x-cloak] { display: none } .broken { color: ; } p:unknown(a) { display: none }`;
  const shown = (markup) => [`<p>A</p>${markup}`, "A\n\nB"];
  const hidden = (markup) => [`<p>A</p>${markup}`, "A"];
  await expectCopies(
    [
      hidden('<p class="gone">B</p>'),
      hidden('<p class="imported">B</p>'),
      hidden('<p class="loud" style="display:block">B</p>'),
      hidden('<div class="phone-off"><p class="desk-off">B</p></div>'),
      hidden('<div class="outer"><p class="inner">B</p></div>'),
      hidden('<p class="ghost">B</p>'),
      hidden('<style>.own{display:none}</style><p class="own">B</p>'),
      shown('<p class="gone back">B</p>'),
      shown('<p class="gone" style="display:flex">B</p>'),
      shown('<p class="wide">B</p>'),
      shown('<p class="paper">B</p>'),
      shown('<p id="layered" class="over">B</p>'),
      shown('<p class="wow">B</p>'),
      shown("<p x-cloak>B</p>"),
      shown('<p class="phone-off">B</p><p class="desk-off">B</p>'),
      ['<b>A</b><p class="tip">B</p>', "**A**\n\nB"],
    ],
    { "css/site.css": css, "css/more.css": ".imported { display: none }" },
    LINK,
  );
});

test("what a style strikes out, adds or breaks into lines reads so in the copy", async () => {
  const css = `.was { text-decoration: red line-through } .was.not { text-decoration-line: none } .poem { white-space: pre-line }
    .yes::before { content: "\\2713" } .glyph::before { content: "\\f00c" } .clauses { list-style: upper-roman } .row { display: block }`;
  await expectCopies(
    [
      ['<p><span class="was">£95</span> £70</p>', "~~£95~~ £70"],
      ['<p><span class="was not">£95</span></p>', "£95"],
      ['<div class="was"><p>Soup</p>Bread</div><del><p>Pie</p></del>', "~~Soup~~\n\n~~Bread~~\n\n~~Pie~~"],
      ['<p class="poem">Mon 9-5\nTue 9-1</p>', "Mon 9-5\\\nTue 9-1"],
      [
        '<table><tr><th>A<th>B<tr><td>Wifi<td class="yes"></table><i class="glyph"></i>',
        "| A | B |\n| --- | --- |\n| Wifi | ✓ |",
      ],
      ['<ol class="clauses" start="4"><li>Pay</li></ol>', "- IV. Pay"],
      ['<p>Table 2<span class="row">18.50</span></p>', "Table 2 18.50"],
    ],
    { "css/site.css": css },
    LINK,
  );
});

test("what a control shows is kept under its label, and what a form says once it is sent is not", async () => {
  const tabs = "**Gas**\n\nG\n\n**Coal**\n\nC";
  await expectCopies(
    [
      ['<button>Dogs?</button><div style="display:none">No.</div>', "**Dogs?**\n\nNo."],
      ['<div class="faq"><h3>Dogs?</h3><p class="answer">No.</p></div>', "### Dogs?\n\nNo."],
      [
        `<div><button onclick="go('g')">Gas</button><button onclick="go('c')">Coal</button></div><p id="g">G</p><p id="c" hidden>C</p>`,
        tabs,
      ],
      [
        '<ul class="nav"><li><a href="#g">Gas</a><li><a href="#c">Coal</a></ul><div><p id="g">G</p><p id="c" hidden>C</p></div>',
        tabs,
      ],
      [
        '<div><button>Gas</button><button>Coal</button></div><p class="pane">G</p><p class="pane" hidden>C</p><script></script>',
        tabs,
      ],
      ['<div class="quote">One</div><div class="quote" hidden>Two</div><script></script>', "One\n\nTwo"],
      ["<dialog><p>Closed in May.</p><button>×</button></dialog>", "Closed in May."],
      ['<form><button>Send</button><p hidden>Sent!</p></form><div class="done">Thanks</div><script></script>', "Send"],
      ["<p>A</p><div hidden>Margin: 40%</div><noscript>Turn on scripts</noscript><template>B</template>", "A"],
    ],
    { "css/site.css": ".answer, .done { display: none } .faq.is-open .answer, .done.show { display: block }" },
    LINK,
  );
});

test("icons, roles and text for screen readers are read as a screen reader would", async () => {
  const cell = (icon, name) => [
    `<table><tr><th>A<th>B<tr><td>Sauna<td>${icon}</table>`,
    `| A | B |\n| --- | --- |\n| Sauna | ${name} |`,
  ];
  await expectCopies([
    cell('<svg aria-hidden="true"></svg><span class="sr-only">No</span>', "No"),
    cell("<svg><title>Yes</title></svg>", "Yes"),
    cell('<i class="fa fa-check" title="Yes"></i>', "Yes"),
    cell('<span role="img" aria-label="Yes">👍</span>', "Yes"),
    cell('<span aria-hidden="true">✓</span>', "✓"),
    cell('<span aria-hidden="true">✓</span><span class="visually-hidden">Yes</span>', "Yes"),
    cell('<span class="material-icons">check</span>', "check"),
    [
      '<div role="table"><div role="row"><b role="columnheader">A</b><b role="columnheader">B</b></div><div><p role="row"><i role="cell">1</i><i role="cell">2</i></p></div></div>',
      "| A | B |\n| --- | --- |\n| 1 | 2 |",
    ],
    [
      '<table><tr><th>Sat<th>Sun<th>Mon<tr><td colspan="2">Closed<td>9</table>',
      "| Sat | Sun | Mon |\n| --- | --- | --- |\n| Closed | Closed | 9 |",
    ],
    ['<div role="heading" aria-level="3">Hours</div><div aria-hidden="true">Nine</div>', "### Hours\n\nNine"],
    [
      '<div><p>Fresh fish</p><p aria-hidden="true">Fresh fish</p></div><p><i class="material-icons">call</i> 555</p>',
      "Fresh fish\n\n555",
    ],
    ["<svg><text>North gate</text><text>Car park</text></svg>", "North gate; Car park"],
  ]);
});

test("a form is described by its labels, types and options", async () => {
  await expectCopies([
    [
      `<form method="post"><input type="hidden" name="token" value="secret"><label for="n">Guests</label>
      <select id="n" required><optgroup label="Inside"><option>Two<option disabled>Six (£30)</optgroup></select>
      <input type="date" aria-label="Day" min="2027-01-01"><label><input type="checkbox" checked> Cot</label>
      <input type="password" name="pin" value="secret"><textarea placeholder="Notes"></textarea><input type="submit" value="Book"></form>`,
      "**Form**\n\nGuests (choose one, required: Inside: Two; Inside: Six (£30) (unavailable))\\\nDay (date, from 2027-01-01)\\\n(checkbox, chosen) Cot\\\npin (password)\\\nNotes (text)\\\nBook",
    ],
    ['<p>A</p><form action="/find"><input type="search" name="q"><button>Go</button></form>', "A"],
  ]);
});

test("markup that the browser completes as it loads is read complete", async () => {
  await expectCopies([
    [
      '<!--$?--><template id="B:0"></template><p>Wait</p><!--/$--><p>End</p><div hidden id="S:0"><p>Rates</p></div><script>$RC("B:0","S:0")</script>',
      "Rates\n\nEnd",
    ],
    [
      '<x-card><template shadowrootmode="open"><h2><slot name="t">None</slot></h2><p>From <slot></slot></p></template><b slot="t">Van</b>£60</x-card>',
      "## **Van**\n\nFrom £60",
    ],
    [
      '<a href="/cdn-cgi/l/email-protection#107150723e64756364"><span data-cfemail="107150723e64756364">[hidden]</span></a>',
      "[a@b.test](mailto:a@b.test)",
    ],
    [
      '<img alt="A" src="blank.gif" data-original="a.jpg"><noscript><img alt="A" src="a.jpg"></noscript>',
      "![A](/a.jpg)",
    ],
    ['<img alt="B" src="data:,"><noscript><img alt="B" src="b.jpg"></noscript>', "![B](/b.jpg)"],
    ['<iframe src="javascript:false"></iframe><a href=" JavaScript:go()"><p>Open</p></a>', "Open"],
  ]);
});

test("numbers and signs that carry meaning are kept, and line numbers are not", async () => {
  const fence = (code, language = "") => `\`\`\`${language}\n${code}\n\`\`\``;
  await expectCopies([
    ['<ol type="a"><li>Full<li>Half</ol><ol reversed><li>B<li>A</ol>', "- a. Full\n- b. Half\n\n2. B\n1. A"],
    ['<ol><li>Book<li value="7">Pay<li>Go</ol>', "1. Book\n7. Pay\n8. Go"],
    [
      '<pre>a\n<span class="line diff remove">b</span>\n<ins>c</ins>\nd(<del>1</del>)</pre>',
      fence("a\n-b\n+c\nd([-1-])"),
    ],
    ['<pre><span class="hljs-deletion">-b</span>\n<span class="mi">1</span> row</pre>', fence("-b\n1 row")],
    ['<pre><a href="#L1">1</a>a\n<span class="source-line-no">002</span>b</pre>', fence("a\nb")],
    ['<div><pre><span id="1">1</span>\n<span id="2">2</span></pre><pre>a\nb</pre></div>', fence("a\nb")],
    ['<div class="mermaid">\n  graph TD\n    A--&gt;B\n</div>', fence("graph TD\n  A-->B", "mermaid")],
    ['<mjx-container><svg><g data-latex="x^2"></g></svg></mjx-container>', "$x^2$"],
  ]);
});

test("a class word alone drops nothing, and a menu's facts outlive its links", async () => {
  await expectCopies([
    ['<section class="pager-duty"><h2>On call</h2><a href="r">Rota</a></section>', "## On call\n\n[Rota](/r)"],
    ['<div class="skip-hire"><p>From £90</p><a href="b">Book</a></div>', "From £90\n\n[Book](/b)"],
    [
      '<div class="sidebar">No dogs, please.</div><div class="feedback">Superb</div><div class="nav">Sails</div>',
      "No dogs, please.\n\nSuperb\n\nSails",
    ],
    ['<nav><a href="a">Home</a><a href="b">Shop</a><span>Open 9 to 5</span></nav>', "Open 9 to 5"],
  ]);
});

test("text beside the main landmark is in the page's copy, or kept once if the site repeats it", async () => {
  const page = (own) =>
    html(
      `<div><span>Open 8 to 6</span> <a href="/">Home</a></div><nav><a href="/a.html">A</a></nav>${own}<footer><p>Since 1990</p></footer>`,
    );
  const { copy, files } = await indexed({
    "index.html": page("<section><h1>Mill</h1><p>Shut in August</p></section><main>Rye</main>"),
    "a.html": page("<main><h1>A</h1></main><aside>Ask for Sam.</aside>"),
    "b.html": page("<main><h1>B</h1></main>"),
  });
  expect(copy("index.md")).toBe("# Mill\n\nShut in August\n\nRye\n\n## On every page\n\nOpen 8 to 6\n\nSince 1990");
  expect(copy("a.html.md")).toBe("# A\n\nAsk for Sam.");
  expect(files["llms-full.txt"].match(/Open 8/g)).toHaveLength(1);
});

test("templates and Markdown follow the same rules under foyer build", async () => {
  const faq = "<button>Dogs?</button><div hidden>No.</div><p>Ask</p><p hidden>Zanzibar</p>";
  const { files } = await built({
    "layouts/default.mira": `${LINK}<slot />`,
    "public/css/site.css": ".was { text-decoration: line-through }",
    "routes/index.mira": `<h1>T</h1>${faq}<p><span class="was">£9</span> <svg role="img" aria-label="Vegan"></svg></p><footer>Since 1990</footer>`,
    "routes/faq.md": `# T\n\n${faq}`,
    "routes/own.mira":
      '<template><p>Shown</p><p class="note">Zanzibar</p></template><style>.note { display: none }</style>',
  });
  expect(files["index.md"]).toContain("**Dogs?**\n\nNo.\n\nAsk\n\n~~£9~~ Vegan\n\nSince 1990");
  expect(files["faq.md"]).toContain("No.");
  expect(files["llms-full.txt"]).not.toContain("Zanzibar");
});

test("slides with no class are kept, and an item that was hidden by hand is not", async () => {
  const style = "<style>.slides li { display: none } .slides li:first-child { display: block }</style>";
  const slides = '<ul class="slides"><li>Sea views</li><li>Free parking</li></ul>';
  const list = '<ul><li>Soup</li><li style="display: none">Zanzibar</li></ul>';
  const { files } = await built({
    "routes/index.mira": `<template>${slides}${list}<script></script></template>${style}`,
  });
  expect(files["index.md"]).toContain("- Sea views\n- Free parking");
  expect(files["index.md"]).not.toContain("Zanzibar");
});

test("what only a style, an icon or an attribute says is not misread", async () => {
  const css = `.blank { visibility: hidden } .cents { vertical-align: super } .side { float: right }
    .plain { list-style: none } .line { display: block }`;
  await expectCopies(
    [
      [
        '<table><tfoot><tr><td>All<td>1<td>5</tfoot><thead><tr><th>Item<th>Small<th>Large</thead><tr><td>Pie<td class="blank">1<td>5</table>',
        "| Item | Small | Large |\n| --- | --- | --- |\n| Pie |  | 5 |\n| All | 1 | 5 |",
      ],
      [
        '<ul><li><i class="fa fa-check"></i> Towels<li><svg class="lucide-x"></svg> Sauna</ul>',
        "- ✓ Towels\n- ✗ Sauna",
      ],
      ['<ul><li><i class="fa fa-check"></i> Towels</ul>', "- Towels"],
      ['<p>19<span class="cents">99</span> Pie<span class="side">4</span></p>', "19<sup>99</sup> Pie 4"],
      ['<p><span data-count="1500">0</span> guests</p>', "1500 guests"],
      ['<ol class="plain"><li>5.1 Terms</ol>', "- 5.1 Terms"],
      ['<pre><span class="line">a = 1</span><span class="line">b = 2</span></pre>', "```\na = 1\nb = 2\n```"],
      [
        '<section class="pager-duty"><a href="https://rota.example.test/">Rota</a></section>',
        "[Rota](https://rota.example.test/)",
      ],
      [
        '<form><input type="radio" id="a" checked><label for="a">In</label><input type="radio" id="b" disabled><label for="b">Out</label></form>',
        "**Form**\n\nIn (option, chosen)\\\nOut (option, unavailable)",
      ],
    ],
    { "css/site.css": css },
    LINK,
  );
});

test("what a script opens is kept under its label, and its messages are not", async () => {
  const script = '<script>$("#more").fadeIn(); $("#thanks").show()</script>';
  await expectCopies(
    [
      [`<h3>Parking</h3><div class="answer">Free</div>${script}`, "### Parking\n\nFree"],
      [`<p>Open</p><p id="more" hidden>daily</p><p id="thanks" hidden>Sent</p>${script}`, "Open\n\ndaily"],
      [
        '<div><button>Month</button><button>Year</button><p x-show="a">5</p><p x-show="b">50</p></div>',
        "**Month**\n\n5\n\n**Year**\n\n50",
      ],
    ],
    { "css/site.css": ".answer { display: none }" },
    LINK,
  );
});

test("a framework on another host still hides and strikes out", async () => {
  const head = `<link rel="stylesheet" href="https://cdn.example.test/bootstrap.min.css">
    <script src="https://cdn.example.test/tailwind.js"></script>`;
  await expectCopies(
    [
      [
        '<p><span class="text-decoration-line-through">30</span> <span class="line-through">25</span> 20</p>',
        "~~30~~ ~~25~~ 20",
      ],
      [
        '<p class="d-none">A</p><p class="hidden">B</p><p class="d-none d-md-block">C</p><p class="hidden md:flex">D</p>',
        "C\n\nD",
      ],
    ],
    {},
    head,
  );
});

test("an icon button's name is kept once if pages share it, and otherwise where the button stands", async () => {
  const icon = (name) => `<button aria-label="${name}"><svg></svg></button>`;
  const shared = `${icon("Switch theme")}<pre>bake()<button>copy</button></pre>`;
  const menu = `<nav><a href="/">Home</a>${icon("Open menu")}</nav>`;
  const { root, copy, report } = await indexed({
    "app.html": html(`${icon("Start")}<div id="app"></div><script></script>`, "<title>App</title>"),
    "index.html": html(`<main><h1>Mill</h1>${shared}</main>`),
    "rye.html": html(`${menu}<main><h1>Rye</h1><p>£4 ${icon("Add to basket")}</p>${shared}</main>`),
  });
  expect(copy("index.md")).toBe(
    "# Mill\n\n```\nbake()\n```\n\n## On every page\n\nSwitch theme (button)\n\ncopy (button)",
  );
  expect(copy("rye.html.md")).toBe("# Rye\n\n£4 Add to basket (button)\n\n```\nbake()\n```");
  expect(report.left_out).toMatchObject([{ file: "app.html" }]);
  const { explanation } = (await indexAt(root, "--explain", "rye.html")).report;
  expect(explanation.slice(-4).map(({ destination, text }) => `${destination}: ${text}`)).toEqual([
    "navigation: Open menu",
    "copy: Add to basket",
    "site_wide: Switch theme",
    "site_wide: copy",
  ]);
});

test("hidden text is kept if a script looks it up by an attribute, or a bar has a button for it", async () => {
  const script = `<script>for (const one of document.querySelectorAll("[data-season]")) one.style.display = ""</script>`;
  const bar = '<div><button onclick="show(0)">Flour</button><button onclick="show(1)">Uses</button></div>';
  await expectCopies([
    [`<h2 data-season="may" style="display:none">Asparagus</h2><p data-old hidden>Gone</p>${script}`, "## Asparagus"],
    [
      `<style>#panes > div { display: none }</style>${bar}<div id="panes"><div>Rye</div><div>Toast</div></div>${script}`,
      "**Flour**\n\nRye\n\n**Uses**\n\nToast",
    ],
  ]);
});

test("a dialog that only confirms a sent form is not published", async () => {
  const modal = (id, text) => `<div class="modal" id="${id}" style="display:none"><p>${text}</p></div>`;
  const body = `${modal("confirmModal", "Booking received")}${modal("terms", "No dogs")}<script></script>`;
  await expectCopies([[body, "No dogs"]]);
});

test("an Index.html beside a folder's index.html is a page of its own", async () => {
  const { copy, report } = await indexed({
    "index.html": html("<h1>Manual</h1>"),
    "Index.html": html("<h1>A to Z</h1>"),
  });
  expect([copy("index.md"), copy("Index.html.md"), report.losses]).toEqual(["# Manual", "# A to Z", []]);
});
