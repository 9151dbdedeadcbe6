import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { CLIENT_KINDS, connect } from "../support/clients.ts";
import { filesIn, folder, foyer, page, save } from "../support/command.ts";
import { png } from "../support/media.ts";
import { kettleSite, siteWithAction } from "../support/sites.ts";

test("an answer reflects the last save, however quickly saves follow each other", async () => {
  const root = folder(kettleSite());
  const { call, json, error } = await connect(["--root", root]);
  for (let n = 0; n < 10; n++) {
    save(root, { "routes/note.md": `Version ${n}` });
    expect((await call("read_page", { url: "/note/" })).text).toContain(`Version ${n}`);
  }
  save(root, { "routes/guide/pic.png": png(7, 5), "routes/note.md": page({ draft: true }, "Version 9") });
  expect(await json("list_media")).toMatchObject([{ width: 7 }]);
  expect(await json("search", { query: "version" })).toEqual([]);
  expect(JSON.stringify(filesIn(join(root, ".mira")))).not.toContain("Version");
  rmSync(join(root, "routes/guide/lid.md"));
  expect(await error("read_page", { url: "/guide/lid/" })).toContain("There is no page");
});

test("a page that comes or goes changes the pages that link to it, as a fresh build would", async () => {
  const root = folder({
    "index.md": "# Home\n\n[By file](guide/lid.md), [by folder](guide), [[Lid]] and [[Cover]].",
    "tea.md": page({ canonical: "guide/lid.md" }, "# Tea"),
  });
  const { call } = await connect(["--root", root]);
  const home = async () => (await call("read_page", { url: "/" })).text;
  const before = await home();
  save(root, { "guide/lid.md": page({ aliases: ["Cover"] }, "# Lid\n\nIt keeps tea hot.") });
  expect(await home()).toContain(
    "[By file](/guide/lid/), [by folder](/guide/), [Lid](/guide/lid/) and [Cover](/guide/lid/)",
  );
  expect((await call("search", { query: "tea" })).text).not.toContain('"/tea/"');
  rmSync(join(root, "guide"), { recursive: true });
  expect(await home()).toBe(before);
});

test("it writes only under .mira/mcp/, and nothing when nothing changed", async () => {
  const root = folder(kettleSite());
  const sources = filesIn(root);
  const { json } = await connect(["--root", root]);
  await json("site_info");
  const home = join(root, ".mira/mcp");
  const stamps = () =>
    ["", ...readdirSync(home, { recursive: true })].map((path) => [path, statSync(join(home, path)).ctimeMs]);
  const before = stamps();
  await json("list_pages");
  await (await connect(["--root", root])).json("list_pages");
  expect(stamps()).toEqual(before);
  expect(Object.fromEntries(Object.entries(filesIn(root)).filter(([path]) => !path.startsWith(".mira/mcp/")))).toEqual(
    sources,
  );
});

test("two servers on one project both stay right", async () => {
  const root = folder(kettleSite());
  const servers = await Promise.all([connect(["--root", root]), connect(["--root", root])]);
  for (let n = 0; n < 15; n++) {
    save(root, { "routes/note.md": `Version ${n}.` });
    const answers = await Promise.all([...servers, ...servers].map(({ call }) => call("read_page", { url: "/note/" })));
    for (const { text } of answers) expect(text).toContain(`Version ${n}.`);
  }
  await servers[0].client.close();
  expect((await servers[1].call("read_page", { url: "/note/" })).text).toContain("Version 14.");
});

test("a broken page is left out and named, and a broken config is an error until it is fixed", async () => {
  const root = folder({ "routes/index.md": "Home", "routes/bad.md": "---\na: b: c\n---", "mira.config.json": "{,}" });
  const { call, error, tools } = await connect(["--root", root]);
  expect(await tools()).toHaveLength(7);
  expect(await error("list_pages")).toContain("mira.config.json:1");
  save(root, { "mira.config.json": {} });
  const { text, note } = await call("list_pages");
  expect(JSON.parse(text)).toHaveLength(1);
  expect(note).toContain("routes/bad.md:2");
  save(root, { "routes/bad.md": "Mended" });
  expect(await call("read_page", { url: "/bad/" })).toEqual({
    text: expect.stringContaining("Mended"),
    isError: false,
  });
});

test.each(CLIENT_KINDS)("a %s client is told when the actions change", async (kind) => {
  const root = folder({ "routes/index.md": "Home" });
  const onToolsChanged = vi.fn();
  const { tools } = await connect(["--root", root], { kind, onToolsChanged });
  expect(await tools()).toHaveLength(7);
  save(root, siteWithAction("https://api.example.test/b"));
  await expect.poll(() => onToolsChanged.mock.calls.length).toBe(1);
  expect((await tools()).at(-1).name).toBe("book_table");
});

test("with no site named, the server reads the working folder only if it is a project", async () => {
  const cwd = folder({ "mira.config.json": { site: { title: "Kettle" } }, "routes/index.md": "Home" });
  expect(await (await connect([], { cwd })).json("site_info")).toMatchObject({ site: { title: "Kettle" } });
  const refusal = { code: 2, stderr: expect.stringContaining("name the site") };
  expect(await foyer(["mcp"], { cwd: folder({ "index.md": "Home" }) })).toMatchObject(refusal);
  expect(await foyer(["mcp", "--url", ""], { cwd })).toMatchObject(refusal);
});
