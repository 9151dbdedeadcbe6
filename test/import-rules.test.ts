import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const FOLDERS = { src: { low: [], high: ["low"] }, "src/high": { first: [], second: ["first"] } };
const FILES = {
  "src/low/a.ts": "export {};",
  "src/high/first/a.ts": 'import "../../low/a.ts";',
  "src/high/second/a.ts": 'import "../first/a.ts";',
  "src/high/top.ts": 'import "./second/a.ts";',
};

/** Runs the checker on a small project with these changes, and returns the lines that it printed. */
function check(files, { folders = FOLDERS, withoutNode = [] } = {}) {
  const root = mkdtempSync(join(tmpdir(), "foyer-imports-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const rules = Object.entries({ folders, withoutNode, portablePackages: ["zod"] })
    .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`)
    .join("\n");
  for (const [path, text] of Object.entries({ ...FILES, ...files, "rules.mjs": rules })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const args = [resolve("scripts/check-imports.js"), "rules.mjs"];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  expect(status).toBe(stderr === "" ? 0 : 1);
  return stderr.split("\n").filter(Boolean);
}

test("imports that follow the rules pass, and comments and strings are not imports", () => {
  expect(check({ "src/low/a.ts": `// import "../high/top.ts";\nconst text = 'import "../high/top.ts"';` })).toEqual([]);
});

test.each([
  'import "../high/top.ts";',
  'import type { A } from "../high/top.ts";',
  'export type { A } from "../high/top.ts";',
  'export * from "../high/top.ts";',
  'const load = () => import("../high/top.ts");',
  'type A = import("../high/top.ts").A;',
  'import "./../low/../high/top.ts";',
])("refuses an import of a later folder: %s", (line) => {
  expect(check({ "src/low/a.ts": line })).toEqual([
    "src/low/a.ts imports src/high/top.ts, but src/low may not import src/high.",
  ]);
});

test("refuses a later subfolder, directly or through the parent's own files", () => {
  expect(check({ "src/high/first/a.ts": 'import "../second/a.ts"; import "../top.ts";' })).toEqual([
    expect.stringContaining("src/high/first may not import src/high/second"),
    expect.stringContaining("src/high/first may not import src/high/*"),
  ]);
});

test("a folder's own files cannot import its subfolders once they are listed before them", () => {
  const folders = { ...FOLDERS, "src/high": { "*": [], first: ["*"], second: ["first"] } };
  expect(check({}, { folders })).toEqual([expect.stringContaining("src/high/* may not import src/high/second")]);
});

test("refuses a folder with no rule at any depth, and a path that it cannot follow", () => {
  expect(check({ "src/new/a.ts": "", "src/low/inner/a.ts": "", "src/low/b.ts": "import(name);" }).sort()).toEqual([
    expect.stringContaining("src/low/b.ts imports a computed path"),
    expect.stringContaining("src/low/inner has no rule"),
    expect.stringContaining("src/new has no rule"),
  ]);
});

test("refuses rules that would allow a cycle, or that name a missing folder", () => {
  const folders = { ...FOLDERS, src: { low: ["high"], high: ["low"], gone: [] } };
  expect(check({}, { folders })).toEqual([
    "The rule for src/low names high, which is not listed before it.",
    "The rules name src/gone, which does not exist.",
  ]);
});

test.each([
  ['import "node:fs";', "node:fs"],
  ['import type { Stats } from "fs";', "fs"],
  ['import "undici";', "undici"],
  ["let body: Buffer;", "Buffer"],
  ["const home = process.env.HOME;", "process"],
  ["const home = globalThis.process.env.HOME;", "process"],
])("finds Node behind two imports: %s", (line, name) => {
  expect(check({ "src/low/a.ts": line }, { withoutNode: ["src/high/second"] })).toEqual([
    `src/high/second must run without Node, but src/low/a.ts uses ${name}.`,
  ]);
});

test("a portable package, and a property that is called process, are not Node", () => {
  const files = { "src/low/a.ts": 'import "zod/mini"; const ip = { process() {} }; ip.process();' };
  expect(check(files, { withoutNode: ["src/low"] })).toEqual([]);
});
