// What Chromium shows of each page, kept on disk so that a second run needs no browser.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { serveSite } from "./server.js";

const CACHE = join(tmpdir(), "foyer-fidelity-cache");
const IN_PAGE = fileURLToPath(new URL("in-page.js", import.meta.url));
const NARROW = { width: 390, height: 2000 };
const WIDE = { width: 1440, height: 2000 };
const TABS = 2;
const PAGE_TIMEOUT_MS = 60_000;

let launched;

function launch() {
  const executablePath = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome.exe"]
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error("Chromium is not on PATH. Install it, and run this again.");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-software-rasterizer",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    ],
  });
}

export async function closeBrowser() {
  await (await launched)?.close();
}

function digest(parts) {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part);
  return hash.digest("hex");
}

/** Besides its own file, a page's view depends on the site's styles and scripts, and on how it is read. */
function digestOfAssets(folder) {
  const assets = readdirSync(folder, { recursive: true })
    .filter((name) => /\.(?:css|m?js)$/.test(name))
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
  return digest([IN_PAGE, ...assets].map((path) => readFileSync(path)));
}

async function readView(tab, url) {
  await tab.setViewportSize(NARROW);
  await tab.goto(url);
  await tab.evaluate(() => window.fidelityBench.look());
  await tab.setViewportSize(WIDE);
  await tab.evaluate(() => window.fidelityBench.look());
  return tab.evaluate(() => window.fidelityBench.read());
}

/** A page that hangs or leaves gives an `error`, which is not cached. */
async function visit(tab, url) {
  try {
    const timeout = sleep(PAGE_TIMEOUT_MS, { error: "It did not settle." }, { ref: false });
    return await Promise.race([readView(tab, url), timeout]);
  } catch (error) {
    return { error: error.message.split("\n")[0] };
  }
}

async function visitAll(folder, pages, onView) {
  launched ??= launch();
  const browser = await launched;
  const { origin, close } = await serveSite(folder);
  const context = await browser.newContext({
    proxy: { server: origin, bypass: "<-loopback>" },
    serviceWorkers: "block",
    reducedMotion: "reduce",
  });
  try {
    await context.addInitScript({ path: IN_PAGE });
    const queue = pages.values();
    const work = async () => {
      let tab;
      for (const page of queue) {
        tab ??= await context.newPage();
        const view = await visit(tab, origin + encodeURI(page.url));
        onView(page, view);
        if (view.error) {
          await tab.close();
          tab = undefined;
        }
      }
    };
    await Promise.all(Array.from({ length: TABS }, work));
  } finally {
    await context.close();
    close();
  }
}

/** Maps each page to its view. */
export async function viewPages(folder, pages) {
  mkdirSync(CACHE, { recursive: true });
  const assets = digestOfAssets(folder);
  const cacheFile = (page) => join(CACHE, `${digest([assets, page.url, readFileSync(join(folder, page.file))])}.json`);
  const views = new Map();
  for (const page of pages) {
    if (existsSync(cacheFile(page))) views.set(page, JSON.parse(readFileSync(cacheFile(page), "utf8")));
  }
  const unseen = pages.filter((page) => !views.has(page));
  if (unseen.length === 0) return views;
  await visitAll(folder, unseen, (page, view) => {
    views.set(page, view);
    if (!view.error) writeFileSync(cacheFile(page), JSON.stringify(view));
  });
  return views;
}
