import { describe, expect, test } from "vitest";
import { BASE, built, foyer, page } from "../support/command.ts";
import { html, indexAt, indexed } from "../support/indexing.ts";
import { pdf, SCAN, text } from "../support/pdf.ts";

const says = (words) => pdf([text(50, 50, words)]);

function linking(files) {
  const links = Object.keys(files).map((name) => `<a href="${name}">Download</a>`);
  return { "index.html": html(`<main><h1>Home</h1><p>Our files are here: ${links.join(", ")}.</p></main>`), ...files };
}

async function copyOf(pages, options) {
  const { copy } = await indexed(linking({ "a.pdf": pdf(pages, options) }));
  return copy("a.pdf.md");
}

async function call(root, ...args) {
  const { stdout, code } = await foyer(["call", ...args, "--dir", root]);
  expect(code).toBe(0);
  return stdout;
}

test("a linked PDF is searched, listed and read by its own address, with its outline as headings", async () => {
  const chapters = ["Washing", "Cutting", "Drying"];
  const pages = chapters.map(
    (chapter, index) =>
      text(50, 30, "Salon handbook") +
      text(50, 100, `${index + 1} ${chapter}`) +
      text(50, 130, `All about ${chapter.toLowerCase()} *hair*.`) +
      text(290, 800, String(index + 7)),
  );
  const outline = [...chapters.map((chapter, index) => [chapter, index, 90]), ["Not on the page", 2, 120]];
  const { root, copy, report } = await indexed(
    {
      "index.html": html(`<nav><a href="/kettle/files/price%20list.PDF?v=2#page=1">Prices</a></nav><main>Hello</main>`),
      "files/price list.PDF": pdf(pages, { title: "Handbook", outline }),
    },
    "--url",
    BASE,
  );
  expect(report.losses).toEqual([]);
  expect(copy("files/price list.PDF.md").split("\n\n")).toEqual([
    "# Handbook",
    "Salon handbook",
    "## 1 Washing",
    "All about washing \\*hair\\*.",
    "## 2 Cutting",
    "All about cutting \\*hair\\*.",
    "## 3 Drying",
    "## Not on the page",
    "All about drying \\*hair\\*.",
  ]);
  expect(await call(root, "search", "query=cutting")).toContain("/files/price list.PDF");
  expect(await call(root, "list_pages")).toContain("/files/price list.PDF");
  expect(await call(root, "read_page", `url=${BASE}files/price%20list.PDF#2-cutting`)).toContain("All about cutting");
});

describe("a dish stays beside its price", () => {
  const DISHES = ["Leek soup", "Crab cakes", "Lamb pie", "Sea bass", "Plum tart", "Ice cream"];
  const lines = (copy) => copy.split("\n").filter((line) => /\d/.test(line));

  test.each([1, 2, 3])("in %i columns, whose prices are drawn last", async (columns) => {
    const perColumn = DISHES.length / columns;
    const width = 540 / columns;
    const place = (index) => [30 + Math.floor(index / perColumn) * width, 100 + (index % perColumn) * 50];
    const names = DISHES.map((dish, index) => {
      const [x, y] = place(index);
      return text(x, y, dish) + text(x, y + 14, "made here today", 10);
    });
    const prices = DISHES.map((_, index) =>
      text(place(index)[0] + width - 60, place(index)[1] + 2, `£${index + 4}.50`),
    );
    const copy = await copyOf([text(200, 50, "The menu of the whole long day", 20) + names.join("") + prices.join("")]);
    expect(lines(copy)).toEqual(DISHES.map((dish, index) => `${dish} — £${index + 4}.50`));
    expect(copy).toContain("## The menu of the whole long day\n\nLeek soup — £4.50\nmade here today\n\nCrab cakes");
  });

  test("in columns that have each price below its dish", async () => {
    const drawn = DISHES.map((dish, index) => {
      const x = index < 3 ? 80 : 350;
      const y = 100 + (index % 3) * 60;
      return text(x, y, dish) + text(x + 20, y + 14, String(index + 4));
    });
    const copy = await copyOf([drawn.join("")]);
    expect(copy.split("\n\n").slice(1)).toEqual(DISHES.map((dish, index) => `${dish}\n${index + 4}`));
  });

  test("and under its heading, where a table has empty cells", async () => {
    const row = (y, ...cells) => cells.map((cell, index) => text([50, 300, 400][index], y, cell)).join("");
    const copy = await copyOf([
      row(100, "Wine", "Glass", "Bottle") + row(120, "Rioja", "6.00", "24.00") + row(140, "Barolo", "", "60.00"),
    ]);
    expect(copy).toContain(
      "| Wine | Glass | Bottle |\n| --- | --- | --- |\n| Rioja | 6.00 | 24.00 |\n| Barolo |  | 60.00 |",
    );
  });
});

test("what cannot be read is a loss that names the cause", async () => {
  const password = `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(${"o".repeat(32)})/U(${"u".repeat(32)})>>/ID[(a)(a)]`;
  const { root, report, copy } = await indexed(
    linking({
      "broken.pdf": says("Cut short").subarray(0, 60),
      "huge.pdf": Buffer.alloc(51 * 1024 * 1024),
      "locked.pdf": pdf([text(50, 50, "Secret")], { trailer: password }),
      "long.pdf": pdf(Array(2001).fill("")),
      "partly.pdf": pdf([
        SCAN + text(50, 50, "Starters", 30),
        SCAN,
        "",
        SCAN + text(50, 800, "Scanned by an app"),
        SCAN.replace("Im1", "Gone"),
      ]),
      "scan.pdf": pdf([SCAN]),
    }),
  );
  expect(report.losses).toEqual([
    { file: "broken.pdf", reason: expect.stringContaining("not a readable PDF") },
    { file: "huge.pdf", reason: expect.stringContaining("larger than 50 MB") },
    { file: "locked.pdf", reason: expect.stringContaining("needs a password") },
    { file: "long.pdf", reason: expect.stringContaining("more than 2000 pages") },
    { file: "partly.pdf", reason: "Pages 2, 4, 5 have a scan or a picture, whose words cannot be read." },
    { file: "scan.pdf", reason: expect.stringContaining("Page 1 has a scan") },
  ]);
  expect(report.pages.map(({ url }) => url)).toEqual(["/", "/partly.pdf"]);
  expect(copy("partly.pdf.md")).toMatch(/Missing from this copy: Pages 2, 4, 5[\s\S]*Starters/);
  expect((await indexAt(root, "--strict")).code).toBe(1);
});

describe("only a PDF that a visitor is led to is published", () => {
  const HIDDEN_LINKS = `<p>Welcome.</p><a href="/shown.pdf">Menu</a><object data="/embedded.pdf"></object>
<a hidden href="/hidden.pdf">Old</a><div class="gone"><a href="/styled.pdf">Old</a></div>
<!-- <a href="/comment.pdf">Old</a> --><a href="https://elsewhere.example.test/foreign.pdf">Theirs</a>`;
  const PRIVATE = ["hidden", "styled", "comment", "foreign", "noindex", "draft", "unlinked"];
  const pdfsIn = (folder) =>
    Object.fromEntries([
      ...["shown", "embedded"].map((name) => [`${folder}${name}.pdf`, says("Soup")]),
      ...PRIVATE.map((name) => [`${folder}${name}.pdf`, says("Payroll")]),
    ]);
  const leaks = (files) => Object.keys(files).filter((path) => !path.endsWith(".pdf") && /payroll/i.test(files[path]));
  const pdfPages = (report) => report.pages.map(({ url }) => url).filter((url) => url.endsWith(".pdf"));

  test("by foyer index", async () => {
    const { files, report } = await indexed({
      ...pdfsIn(""),
      "mira.config.json": { foyer: { index: { exclude: ["staff"] } } },
      "index.html": html(`${HIDDEN_LINKS}<a href="staff/pay.pdf">Staff</a>`, "<style>.gone{display:none}</style>"),
      "staff/pay.pdf": says("Payroll"),
      "noindex.html": html('<p>See <a href="noindex.pdf">this</a>.', '<meta name="robots" content="noindex">'),
      "_drafts/new.html": html('<p>See <a href="/draft.pdf">this</a>.'),
    });
    expect(pdfPages(report)).toEqual(["/embedded.pdf", "/shown.pdf"]);
    expect(leaks(files)).toEqual([]);
  });

  test("by foyer build, from a layout too", async () => {
    const { files, report } = await built({
      ...pdfsIn("public/"),
      "layouts/default.mira": `<template><nav>${HIDDEN_LINKS}</nav><slot /></template><style>.gone{display:none}</style>`,
      "routes/index.md": "# Home",
      "routes/noindex.md": page({ robots: "noindex" }, "[This](/noindex.pdf)"),
      "routes/draft.md": page({ draft: true }, "[This](/draft.pdf)"),
    });
    expect(pdfPages(report)).toEqual(["/embedded.pdf", "/shown.pdf"]);
    expect(leaks(files)).toEqual([]);
  });
});

test("in a folder of Markdown, a PDF's page is where its link leads, and a scan gets a warning", async () => {
  const { root, files, report } = await built({
    "README.md": "# Home\n\nSee [the menu](docs/menu.pdf) and [the old one](docs/scan.pdf).",
    "docs/menu.pdf": says("Gazpacho 5.00"),
    "docs/scan.pdf": pdf([SCAN]),
  });
  const [, url] = /\[the menu\]\((.*?)\)/.exec(files["index.md"]);
  expect(files[`${url.slice(1)}.md`]).toContain("Gazpacho 5.00");
  expect(report.warnings).toMatchObject([{ code: "lost_content", file: "docs/scan.pdf" }]);
  expect((await foyer(["call", "search", "query=gazpacho", "--root", root])).stdout).toContain(url);
});
