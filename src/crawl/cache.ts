import { createHash, createHmac, randomBytes, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import envPaths from "env-paths";
import { errorCode } from "../core/problem.ts";
import { VERSION } from "../core/version.ts";
import type { Survey } from "./convert.ts";
import type { CrawlRecord } from "./record.ts";

/** What is kept of a crawl besides its pages. */
export interface CrawlState {
  /** When the pass that is under way, or was interrupted, began. */
  readonly passStartedAt?: number;
  /** When a pass last ended. */
  readonly finishedAt?: number;
  /** The value of --max-pages, if that stopped the last pass. */
  readonly stoppedAtPages?: number;
  readonly survey?: Survey;
  /** How many pages that survey saw. */
  readonly surveyed?: number;
}

/** The most that all sites take together. The sites that were used longest ago go first. */
const MAX_CACHE_BYTES = 512 * 1024 * 1024;
/** Another version converts pages differently, so it has a cache of its own. */
const FORMAT = `2 ${VERSION}`;
const STATE_FILE = "state.json";
const PAGE_FILE = /^[0-9a-f]{32}\.json$/;
const FILES_AT_ONCE = 50;

/** A cache only saves time, so a crawl goes on if its folder cannot be read or written. */
function ignoreFileFault(error: unknown): undefined {
  if (!errorCode(error)) throw error;
  return undefined;
}

// The sets of a site's template are stored as `{ "set": [...] }`.

function toJson(value: unknown): string {
  return JSON.stringify(value, (_key, item) => (item instanceof Set ? { set: [...item] } : item));
}

function fromJson<T>(text: string): T {
  return JSON.parse(text, (_key, item) => (Array.isArray(item?.set) ? new Set(item.set) : item));
}

/** A folder's name comes from the site's address and credential, under a random key so that it reveals neither. */
async function folderFor(root: string, identity: string): Promise<string> {
  await mkdir(root, { recursive: true, mode: 0o700 });
  const keyFile = join(root, "key");
  await writeFile(keyFile, randomBytes(32), { flag: "wx", mode: 0o600 }).catch(ignoreFileFault);
  const name = createHmac("sha256", await readFile(keyFile))
    .update(`${FORMAT} ${identity}`)
    .digest("hex");
  const folder = join(root, name.slice(0, 32));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return folder;
}

async function sizeAndLastUse(folder: string): Promise<{ folder: string; bytes: number; usedAt: number }> {
  let bytes = 0;
  for (const name of await readdir(folder)) bytes += (await stat(join(folder, name)).catch(ignoreFileFault))?.size ?? 0;
  return { folder, bytes, usedAt: (await stat(folder)).mtimeMs };
}

/** Keeps one site's crawl in the user's cache folder, where only they can read it. Each address has a file. */
export class CrawlCache {
  readonly #root = join(envPaths("foyer", { suffix: "" }).cache, "crawls");
  readonly #folder: Promise<string | undefined>;

  constructor(address: string, headers: Readonly<Record<string, string>>) {
    const credential = Object.entries(headers).map(([name, value]) => `${name.toLowerCase()}: ${value}`);
    this.#folder = folderFor(this.#root, JSON.stringify([address, ...credential.sort()])).catch(ignoreFileFault);
  }

  async readState(): Promise<CrawlState> {
    return (await this.#read(STATE_FILE, fromJson<CrawlState>)) ?? {};
  }

  writeState(state: CrawlState): Promise<void> {
    return this.#write(STATE_FILE, toJson(state));
  }

  readRecord(key: string): Promise<CrawlRecord | undefined> {
    return this.#read<CrawlRecord>(fileOf(key), JSON.parse);
  }

  async readRecords(): Promise<CrawlRecord[]> {
    const folder = await this.#folder;
    const names = ((folder && (await readdir(folder).catch(ignoreFileFault))) || []).filter((name) =>
      PAGE_FILE.test(name),
    );
    const records: (CrawlRecord | undefined)[] = [];
    for (let next = 0; next < names.length; next += FILES_AT_ONCE) {
      const batch = names.slice(next, next + FILES_AT_ONCE);
      records.push(...(await Promise.all(batch.map((name) => this.#read<CrawlRecord>(name, JSON.parse)))));
    }
    return records.filter((record) => record !== undefined);
  }

  writeRecord(key: string, record: CrawlRecord): Promise<void> {
    return this.#write(fileOf(key), JSON.stringify(record));
  }

  async removeRecord(key: string): Promise<void> {
    const folder = await this.#folder;
    if (folder) await rm(join(folder, fileOf(key)), { force: true }).catch(ignoreFileFault);
  }

  /** Removes other sites' crawls until the cache is within its bound. */
  async prune(): Promise<void> {
    const own = await this.#folder;
    const entries = (await readdir(this.#root, { withFileTypes: true }).catch(ignoreFileFault)) ?? [];
    const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(this.#root, name));
    const sites = await Promise.all(folders.map((folder) => sizeAndLastUse(folder).catch(ignoreFileFault)));
    let bytes = 0;
    for (const site of sites.filter((found) => found !== undefined).sort((a, b) => b.usedAt - a.usedAt)) {
      bytes += site.bytes;
      if (bytes > MAX_CACHE_BYTES && site.folder !== own)
        await rm(site.folder, { recursive: true, force: true }).catch(ignoreFileFault);
    }
  }

  /** A file's first line is a checksum of its second, so one that is damaged in any way counts as absent. */
  async #read<T>(name: string, parse: (text: string) => T): Promise<T | undefined> {
    const folder = await this.#folder;
    const stored = folder && (await readFile(join(folder, name), "utf8").catch(ignoreFileFault));
    const [checksum, text = ""] = stored?.split("\n", 2) ?? [];
    return checksum === hashOf(text) ? parse(text) : undefined;
  }

  /** A file appears whole or not at all, so several servers can share a crawl, and one that is killed harms nothing. */
  async #write(name: string, text: string): Promise<void> {
    const folder = await this.#folder;
    if (!folder) return;
    const partial = join(folder, `${randomUUID()}.partial`);
    await writeFile(partial, `${hashOf(text)}\n${text}`, { mode: 0o600 })
      .then(() => rename(partial, join(folder, name)))
      .catch(ignoreFileFault);
  }
}

function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

function fileOf(key: string): string {
  return `${hashOf(key)}.json`;
}
