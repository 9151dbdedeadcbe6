import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { afterUse } from "./cleanup.ts";
import { canShareProcess, NODE_FLAGS } from "./quick-run.ts";
import { WarmCommand } from "./warm-command.ts";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const FOYER = join(REPOSITORY, "dist/cli/main.js");
export const BASE = "https://docs.example.test/kettle/";

/** Writes files. An object is saved as JSON. */
export function save(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(root, path), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

export function folder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "foyer-test-")));
  afterUse(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  save(root, files);
  return root;
}

/** Keeps the crawls of a test out of the user's own cache folder, on every system. */
export function cacheEnv(home = folder()) {
  return { HOME: home, XDG_CACHE_HOME: home, LOCALAPPDATA: home };
}

async function resultOf(child) {
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}

export function run(command, args, options = {}) {
  const child = spawn(command, args, {
    stdio: ["ignore", "pipe", "pipe"],
    ...options,
    env: { ...process.env, ...options.env },
  });
  return resultOf(child);
}

export function foyer(args, options = {}) {
  if (canShareProcess(args, options.env) && !options.stdio)
    return resultOf(new WarmCommand(FOYER, args, { cwd: options.cwd, env: { ...process.env, ...options.env } }));
  return run(process.execPath, [...NODE_FLAGS, FOYER, ...args], options);
}

/** Every file below a folder, by its relative path. */
export function filesIn(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path, "utf8")]));
}

export async function buildAt(root, ...flags) {
  const { stdout, stderr } = await foyer(["build", "--root", root, "--json", ...flags]);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

/** Builds a project that must succeed. */
export async function built(sources, ...flags) {
  const root = folder(sources);
  const { errors, report } = await buildAt(root, ...flags);
  expect(errors).toBeUndefined();
  const dist = join(root, "dist");
  const files = filesIn(dist);
  return { root, dist, report, files, json: (path) => JSON.parse(files[path]) };
}

/** The errors of a project that must fail. */
export async function errorsOf(sources, ...flags) {
  const { ok, errors } = await buildAt(folder(sources), ...flags);
  expect(ok).toBe(false);
  for (const error of errors) expect(error.hint).not.toBe("");
  return errors;
}

export function page(meta, body = "") {
  const lines = Object.entries(meta).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  return `---\n${lines.join("")}---\n${body}\n`;
}
