import { join } from "node:path";
import { expect, test } from "vitest";
import { filesIn, folder, foyer, page } from "../support/command.ts";
import { png } from "../support/media.ts";
import { kettleSite } from "../support/sites.ts";

const WORDS = ["kettle", "boilWater", "Kürbissuppe", "1,500", "os.path.join", "温泉", "limescale", "steam"];

/** Enough text for many batches, in pages of uneven length that use everything which the main thread must read. */
function notes(prefix) {
  const files = { [`${prefix}shown.png`]: png(4, 3), [`${prefix}unguessed name.png`]: png(8, 6) };
  for (let number = 0; number < 120; number++) {
    const text = Array.from({ length: (number * 37) % 900 }, (_, at) => `${WORDS[(at * number) % 8]} w${at % number}`);
    files[`${prefix}note-${number}.md`] = page(
      { title: `Note ${number}`, lang: number % 5 === 0 ? "de" : "en" },
      `See [the next](note-${number + 1}.md).\n\n## Part\n\n${text.join(" ")}\n\n![One](shown.png) ![Two](<unguessed name.png>)`,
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

test("a number of threads that is no number is refused", async () => {
  const { errors } = await buildWith("many", folder({ "index.md": "# Home" }));
  expect(errors).toMatchObject([{ message: 'FOYER_THREADS is "many", and must be a number from 1 to 64.' }]);
});
