import { chromium } from "playwright-core";
import { inject, onTestFinished, test } from "vitest";

/** A test that needs Chromium on PATH. */
export const browserTest = test.skipIf(!inject("chromiumPath"));

/** A page in a browser of its own, which resolves no name but localhost. `errors` gathers what its scripts throw. */
export async function openPage({ args = [], ...options } = {}) {
  const browser = await chromium.launch({
    executablePath: inject("chromiumPath"),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "--no-proxy-server", ...args],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage(options);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  return { page, errors };
}
