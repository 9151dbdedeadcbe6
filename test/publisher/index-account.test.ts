import { expect, test } from "vitest";
import { accountFor, describeLosses, piecesOf } from "../../src/publisher/convert/html/account.ts";
import { parseHtml, removeElement } from "../../src/publisher/html/tree.ts";
import { folder, foyer } from "../support/command.ts";
import { html, indexAt, indexed } from "../support/indexing.ts";

const page = (own) => html(`<nav><a href="/">Home page</a></nav><main>${own}</main><footer>Open all week</footer>`);
const SITE = {
  "index.html": page("<h1>Mill</h1><p hidden>Old offer here now</p>"),
  "shop/index.html": page("<h1>Rye bread</h1>"),
};

test("the report counts where every word went", async () => {
  const { report } = await indexed(SITE);
  expect(report.words).toEqual({ copy: 3, site_wide: 6, navigation: 4, hidden: 4, excluded: 0, lost: 0 });
});

test("--explain shows each passage of a page with its place and the reason", async () => {
  const root = folder(SITE);
  const { stdout } = await foyer(["index", root, "--explain", "/"], { cwd: root });
  expect(stdout).toMatch(
    /^navigation Home page\n +\(it is a menu.*\ncopy +Mill\n.*\nhidden +Old offer.*\n +\(it is hidden at every width.*\nsite-wide +Open all week\n/,
  );
  for (const name of ["shop/index.html", "/shop", "https://mill.example.test/shop/"])
    expect((await indexAt(root, "--explain", name)).report.explanation[1]).toMatchObject({
      destination: "copy",
      text: "Rye bread",
    });
  expect((await indexAt(root, "--explain", "shpo")).errors[0].message).toContain("no page");
});

test("text that a step drops with no reason, or that the copy lacks, is a loss with its first words", () => {
  const root = parseHtml(
    "<p>Kept</p><p>Dropped in silence</p><p>Also kept</p><p>Never written</p><p>Menu</p>",
    "a.html",
  );
  const pieces = piecesOf(root);
  root.children[1].children = [];
  removeElement(root.children[4], { destination: "navigation", reason: "it is a menu" });
  expect(describeLosses(accountFor(pieces, root, "Kept\n\nAlso kept"))).toEqual([
    expect.stringMatching(/^"Dropped in silence" is not in the copy/),
    expect.stringMatching(/^"Never written" is not in the copy/),
  ]);
});

test("cells with only a picture, regions that a script draws and formulas with no source are losses", async () => {
  const cases = {
    cells: [
      '<table><tr><th>Dish<th>Nuts<tr><td>Pesto<td><i class="fa fa-check"></i><tr><td>Soup<td></table>',
      /1 cell with a picture.*"Pesto"/,
    ],
    glyph: [
      '<style>.y::before { content: "\\f00c" }</style><table><tr><th>Dish<th>Nuts<tr><td>Pesto<td class="y"></table>',
      /1 cell with a picture/,
    ],
    rows: [
      "<table><thead><tr><th>Day</thead><tbody></tbody></table><script></script>",
      /script draws <tbody> after "Day"/,
    ],
    helper: [
      `<div id="hours"></div><p>Welcome</p><script>
        async function load(id, file) { document.getElementById(id).innerHTML = await (await fetch(file)).text(); }
        load("hours", "/hours.txt");
      </script>`,
      /script draws <div#hours>/,
    ],
    inline: [
      '<div id="hours"></div><script>document.getElementById("hours").innerHTML = load()</script>',
      /script draws <div#hours>/,
    ],
    file: ['<ul id="dishes"></ul><script src="app.js"></script>', /script draws <ul#dishes>/],
    waiting: ["<div>Loading prices…</div><script></script>", /says only "Loading prices…"/],
    widget: [
      '<h2>Book</h2><div data-venue="7"></div><script src="https://widget.example.test/w.js"></script>',
      /script draws <div>/,
    ],
    beside: [
      '<div class="quote"></div><script>document.currentScript.previousSibling.innerHTML = ask()</script>',
      /script draws <div.quote>/,
    ],
    translated: [
      '<p data-i18n="a">Hi</p><script>for (const p of document.querySelectorAll("[data-i18n]")) p.textContent = t(p)</script>',
      /replaces the text that is marked with data-i18n/,
    ],
    bound: ['<ul><template x-for="d in dishes"><li x-text="d"></li></template></ul><script></script>', /script draws/],
    formula: [
      '<mjx-container><svg><use data-c="1D465"></use><use data-c="32"></use></svg></mjx-container>',
      /formula "x2" has no source/,
    ],
  };
  const quiet =
    '<div id="spacer"></div><p>A</p><form><div id="sent"></div></form><script>document.getElementById("sent").innerText = 1</script>';
  const pages = Object.entries({ ...cases, quiet: [quiet] }).map(([name, [body]]) => [
    `${name}.html`,
    html(`<main><h1>${name}</h1>${body}</main>`),
  ]);
  const { report, root } = await indexed({ ...Object.fromEntries(pages), "app.js": '$("#dishes").append(items)' });
  expect(Object.fromEntries(report.losses.map(({ file, reason }) => [file, reason]))).toEqual(
    Object.fromEntries(
      Object.entries(cases).map(([name, [, reason]]) => [`${name}.html`, expect.stringMatching(reason)]),
    ),
  );
  expect((await indexAt(root, "--strict")).code).toBe(1);
});
