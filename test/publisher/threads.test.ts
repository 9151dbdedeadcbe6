import { join } from "node:path";
import { expect, test } from "vitest";
import { filesIn, folder, foyer, page } from "../support/command.ts";
import { html } from "../support/indexing.ts";
import { png } from "../support/media.ts";
import { pdf, text } from "../support/pdf.ts";
import { kettleSite } from "../support/sites.ts";

const WORDS = ["kettle", "boilWater", "Kürbissuppe", "1,500", "os.path.join", "温泉", "limescale", "steam"];

/** Enough text for many batches, in pages of uneven length that use everything which the main thread must read. */
function notes(prefix) {
  const files = { [`${prefix}shown.png`]: png(4, 3), [`${prefix}unguessed name.png`]: png(8, 6) };
  for (let number = 0; number < 120; number++) {
    const words = Array.from({ length: (number * 37) % 900 }, (_, at) => `${WORDS[(at * number) % 8]} w${at % number}`);
    files[`${prefix}note-${number}.md`] = page(
      { title: `Note ${number}`, lang: number % 5 === 0 ? "de" : "en" },
      `See [the next](note-${number + 1}.md).\n\n## Part\n\n${words.join(" ")}\n\n![One](shown.png) ![Two](<unguessed name.png>)`,
    );
  }
  files[`${prefix}note-7.md`] = "<mira-frame src='shown.png'></mira-frame>";
  return files;
}

async function buildWith(threads, root) {
  const out = join(folder(), "site");
  const flags = ["--root", root, "--out", out, "--json", "--keep-going"];
  const { stdout, stderr } = await foyer(["build", ...flags], { env: { FOYER_THREADS: threads } });
  expect(stderr).toBe("");
  const { report, errors } = JSON.parse(stdout);
  return errors ? { errors } : { files: filesIn(out), warnings: report.warnings, leftOut: report.left_out };
}

test.each([
  ["a folder", notes("")],
  ["a project", { ...kettleSite(), ...notes("routes/notes/"), ...notes("content/tips/") }],
])("the files and the problems of %s do not depend on the number of threads", async (_kind, sources) => {
  const root = folder(sources);
  const alone = await buildWith("1", root);
  expect(Object.keys(alone.files).length).toBeGreaterThan(240);
  expect(JSON.stringify(alone.leftOut)).toContain("has no alt text");
  expect(await buildWith("2", root)).toEqual(alone);
  expect(await buildWith("4", root)).toEqual(alone);
});

/** A built site with a page of each kind that a thread cannot finish alone, or that becomes no page. */
function builtSite() {
  const api = { openapi: "3.0.0", info: { title: "Kettle API" }, paths: { "/boil": { post: { summary: "Boil" } } } };
  const files = {
    "site.css": ".old { display: none }",
    "other.css": ".old::before { content: 'Formerly ' }",
    "shown.png": png(4, 3),
    "manual.pdf": pdf([text(50, 50, "Descale the kettle monthly.")]),
    "api.json": api,
    "p30-api.html": html("<redoc spec-url='api.json'></redoc>"),
    "p40-deep.html": html("<div>".repeat(600)),
    "p50-moved.html": html("", '<meta http-equiv="refresh" content="0; url=/p1.html">'),
    "p60-large.html": " ".repeat(17 * 1024 * 1024),
  };
  for (let number = 0; number < 120; number++) {
    const words = Array.from({ length: (number * 37) % 900 }, (_, at) => `<b>${WORDS[(at * number) % 8]}</b>`);
    const link = number > 70 ? `<a href="manual.pdf">Manual ${number}</a>` : "";
    files[`p${number}.html`] = html(
      `<main><h1>Page ${number}</h1><p>${words.join(" ")}</p><p class="old">blue</p><img src="shown.png" alt="One">${link}</main><footer>Open daily</footer>`,
      `<link rel="stylesheet" href="${number % 7 === 0 ? "other" : "site"}.css">`,
    );
  }
  return files;
}

test("the files and the report of foyer index do not depend on the number of threads", async () => {
  const indexWith = async (threads) => {
    const root = folder(builtSite());
    const flags = ["--json", "--explain", "p99.html"];
    const { stdout } = await foyer(["index", root, ...flags], { cwd: root, env: { FOYER_THREADS: threads } });
    const { "p60-large.html": _, ...files } = filesIn(root);
    return { files, report: { ...JSON.parse(stdout).report, milliseconds: undefined } };
  };
  const alone = await indexWith("1");
  expect(alone.report.losses.map(({ file }) => file)).toEqual(["p40-deep.html", "p60-large.html"]);
  expect(alone.report.explanation).toContainEqual(expect.objectContaining({ destination: "hidden", text: "blue" }));
  expect(alone.files["p7.html.md"]).toContain("Formerly blue");
  expect(alone.files["p8.html.md"]).not.toContain("blue");
  expect(alone.files["manual.pdf.md"]).toContain("Manual 100");
  expect(alone.files["p30-api.html.md"]).toContain("Kettle API");
  expect(await indexWith("3")).toEqual(alone);
});

test("a number of threads that is no number is refused", async () => {
  const { errors } = await buildWith("many", folder({ "index.md": "# Home" }));
  expect(errors).toMatchObject([{ message: 'FOYER_THREADS is "many", and must be a number from 1 to 64.' }]);
});
