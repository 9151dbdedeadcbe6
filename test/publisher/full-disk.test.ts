import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { built, FOYER, filesIn, folder, foyer, run, save } from "../support/command.ts";

/** util-linux's `prlimit` makes a write fail part of the way, as a full disk does. */
const CAN_LIMIT = spawnSync("prlimit", ["--version"]).status === 0;
const withLittleRoom = (...args) => run("prlimit", ["--fsize=20000", process.execPath, FOYER, ...args]);
const LONG_TEXT = "Words that fill the disk. ".repeat(2000);
const ONE_MESSAGE = { code: 1, stderr: expect.not.stringContaining("    at ") };

describe.runIf(CAN_LIMIT)("when a write fails", () => {
  test.each([1, 60])("a build of %i long pages says so, and leaves the old output whole", async (pages) => {
    const { root, dist, files } = await built({ "routes/index.md": "Home" });
    save(root, Object.fromEntries(Array.from({ length: pages }, (_, n) => [`routes/p${n}.md`, LONG_TEXT])));
    const failed = await withLittleRoom("build", "--root", root);
    expect(failed).toMatchObject(ONE_MESSAGE);
    expect(failed.stderr).toContain("Check the free space");
    expect([filesIn(dist), readdirSync(root).sort()]).toEqual([files, ["dist", "routes"]]);
  });

  test("foyer index says so, leaves no half file, and finishes on the next run", async () => {
    const sources = { "index.html": `<title>Home</title><main><p>${LONG_TEXT}</p></main>` };
    const [root, clean] = [folder(sources), folder(sources)];
    const failed = await withLittleRoom("index", root);
    expect(failed).toMatchObject(ONE_MESSAGE);
    expect(failed.stderr).toContain("Check the free space");
    expect(Object.keys(filesIn(root))).toEqual(["_mira/written.json", "index.html"]);
    for (const site of [root, clean]) await foyer(["index", site]);
    expect(filesIn(root)).toEqual(filesIn(clean));
  });

  test("--root says so, and answers once there is room", async () => {
    const call = ["call", "search", "query=disk", "--root", folder({ "index.md": LONG_TEXT })];
    const failed = await withLittleRoom(...call);
    expect(failed).toMatchObject(ONE_MESSAGE);
    expect(failed.stderr).toContain("Check the free space");
    expect(JSON.parse((await foyer(call)).stdout)).toHaveLength(1);
  });
});
