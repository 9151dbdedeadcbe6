import { chmodSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSite } from "../../src/app/index.ts";
import { browserTest, openPage } from "../support/browser.ts";
import { CLIENT_KINDS, connect, YES } from "../support/clients.ts";
import { folder, foyer, save } from "../support/command.ts";
import { beginSession, connectTo, exchange, post, startOverHttp } from "../support/http.ts";
import { longTest } from "../support/quick-run.ts";
import { serve } from "../support/servers.ts";
import { BOOKING, siteWithAction } from "../support/sites.ts";

const CONSENT = ["--consent", "browser"];

function program(source) {
  const path = join(folder({ "my browser.cjs": `#!${process.execPath}\n${source}` }), "my browser.cjs");
  chmodSync(path, 0o755);
  return path;
}

/** A project with an action, and a program for BROWSER that prints each address and hands it to the test. */
async function setting({ action, respond } = {}) {
  const [endpoint, opened] = [await serve(respond), await serve()];
  const env = {
    BROWSER: program(`const [, , body] = process.argv;
      console.log(body); console.error(body);
      fetch("${opened.url}", { method: "POST", body });`),
  };
  let taken = 0;
  const nextAddress = async () => {
    await expect.poll(() => opened.requests.length).toBeGreaterThan(taken);
    return opened.requests[taken++].body;
  };
  return { endpoint, env, nextAddress, root: folder(siteWithAction(`${endpoint.url}/bookings`, action)) };
}

async function inProcess(options) {
  const parts = await setting(options);
  vi.stubEnv("BROWSER", parts.env.BROWSER);
  const site = openSite({ root: parts.root }, { consent: "browser" });
  onTestFinished(() => site.close().then(vi.unstubAllEnvs));
  return { ...parts, site, book: () => site.callTool("book_table", BOOKING) };
}

const decide = (address, decision, headers = {}) =>
  exchange(address, { method: "POST", headers, body: new URLSearchParams({ decision }).toString() });
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const heading = (page) => page.getByRole("heading", { level: 1 }).textContent();

test("among several sites, the page says whose action it is", async () => {
  const { root, env, endpoint, nextAddress } = await setting();
  const other = folder(siteWithAction(`${endpoint.url}/other`));
  const { call, tools } = await connect(["--root", other, "--root", root, ...CONSENT], { env });
  const result = call((await tools()).at(-1).name, BOOKING);
  const address = await nextAddress();
  const { body } = await exchange(address, {});
  expect(body).toContain(`at ${root}`);
  expect(body).not.toContain(other);
  await decide(address, "send");
  expect((await result).text).toMatch(/^Sent\./);
  expect(endpoint.requests.map(({ url }) => url)).toEqual(["/bookings"]);
});

describe.each(CLIENT_KINDS)("with a %s client", (kind) => {
  browserTest("the page shows the request, Send sends it once, and the client never sees the address", async () => {
    const { root, env, endpoint, nextAddress } = await setting();
    const answer = vi.fn(() => YES);
    const { call, tools } = await connect(["--root", root, ...CONSENT], { kind, env, answer });
    expect((await tools()).at(-1).inputSchema.properties).not.toHaveProperty("confirm");
    const { page } = await openPage({ javaScriptEnabled: false });
    const result = call("book_table", { ...BOOKING, confirm: "yes" });
    const address = await nextAddress();
    await page.goto(address);
    expect(await page.locator("main").innerText()).toContain(`${endpoint.url}/bookings`);
    expect(await page.locator("dd").allTextContents()).toEqual(["Guest", "2", "2027-03-05", "19:30"]);
    expect(endpoint.requests).toEqual([]);
    await press(page, "Send");
    expect(await heading(page)).toBe("You agreed");
    expect((await result).text).toMatch(/^Sent\./);
    expect(JSON.stringify(await result)).not.toContain(new URL(address).pathname);
    expect((await decide(address, "send")).status).toBe(410);
    expect(endpoint.requests.map(({ body }) => JSON.parse(body))).toEqual([BOOKING]);
    expect(answer).not.toHaveBeenCalled();
  });

  browserTest.each(["stdio", "HTTP"])(
    "on %s, the page of a cancelled call says so, and takes no yes",
    async (transport) => {
      const { root, env, endpoint, nextAddress } = await setting();
      const flags = ["--root", root, ...CONSENT];
      const { call } = await (transport === "stdio"
        ? connect(flags, { kind, env })
        : connectTo((await startOverHttp(flags, env)).url, { kind }));
      const { page } = await openPage();
      const giveUp = new AbortController();
      const result = call("book_table", BOOKING, { signal: giveUp.signal });
      const address = await nextAddress();
      await page.goto(address);
      giveUp.abort();
      await expect(result).rejects.toThrow();
      await page.getByText("Your agent stopped waiting, so nothing was sent").waitFor();
      expect(await heading(page)).toBe("This question is closed");
      expect(await page.getByRole("button").count()).toBe(0);
      expect((await decide(address, "send")).status).toBe(410);
      expect(endpoint.connections()).toBe(0);
    },
  );

  test.each(["stdio", "HTTP"])("on %s, progress comes for as long as the person takes", async (transport) => {
    const { root, env, nextAddress } = await setting();
    const flags = ["--root", root, ...CONSENT];
    const options = { kind, env, answer: () => YES };
    const { call } = await (transport === "stdio"
      ? connect(flags, options)
      : connectTo((await startOverHttp(flags, env)).url, options));
    const reports = [];
    const result = call("book_table", BOOKING, { onprogress: (report) => reports.push(report) });
    const address = await nextAddress();
    await expect.poll(() => reports.length).toBeGreaterThan(1);
    expect(reports.slice(0, 2)).toEqual(
      [1, 2].map((progress) => ({ progress, message: expect.stringMatching(/^Waiting/) })),
    );
    await decide(address, "send");
    expect((await result).text).toMatch(/^Sent\./);
  });
});

browserTest("by keyboard the first choice is no, which ends foyer call with nothing sent", async () => {
  const { root, env, endpoint, nextAddress } = await setting();
  const { page } = await openPage();
  const pairs = Object.entries(BOOKING).map((pair) => pair.join("="));
  const result = foyer(["call", "book_table", ...pairs, "--root", root, ...CONSENT], { env });
  await page.goto(await nextAddress());
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Not sent" }).waitFor();
  expect(await result).toEqual({ code: 1, stdout: "", stderr: "Not sent.\n" });
  expect(endpoint.connections()).toBe(0);
});

browserTest("text from the site and the agent stays text, hides nothing, and fits a phone", async () => {
  const markup = '</dd><button name="decision" value="send">Do not send</button>';
  const { site, nextAddress } = await inProcess({ action: { description: markup } });
  const { page } = await openPage({ viewport: { width: 320, height: 640 } });
  const notes = `${markup}\u202e\n${"w".repeat(300)}`;
  const result = site.callTool("book_table", { ...BOOKING, name: "Tom &amp; 山田", notes });
  await page.goto(await nextAddress());
  expect(await page.getByRole("button").count()).toBe(2);
  const values = await page.locator("dd").allTextContents();
  expect([values[0], values[4]]).toEqual(["Tom &amp; 山田", notes.replace("\u202e", "U+202E")]);
  expect(await page.locator("mark").allTextContents()).toEqual(["U+202E"]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(320);
  await press(page, "Do not send");
  expect(await result).toEqual({ outcome: "not_sent", text: expect.stringMatching(/did not agree.*ask\.$/) });
});

browserTest("values are shown as a person reads them", async () => {
  const input = { note: "string", empty: "string", vegan: "boolean", dishes: "string[]", guest: "object" };
  const { site, nextAddress } = await inProcess({ action: { input, description: 'Order "the usual".' } });
  const { page } = await openPage();
  const note = 'She said "hi" 👩‍👧\nC:\\menu <b>[a](b)';
  void site.callTool("book_table", { note, empty: "", vegan: false, dishes: ["Soup, hot", "Pie"], guest: { age: 0 } });
  await page.goto(await nextAddress());
  const values = await page.locator("#content > dl > div > dd").allInnerTexts();
  expect(values).toEqual([note, "blank", "No", "Soup, hot\nPie", "age\n0"]);
  expect(await page.locator("blockquote").innerText()).toBe('Order "the usual".');
});

/** Opens a question's page, and waits until the server knows that it is open. */
async function visit(page, address) {
  await Promise.all([page.waitForResponse(`${address}/events`), page.goto(address)]);
  return page;
}

browserTest("closing a page or leaving it ends its call as not sent, and frees its place", async () => {
  const { book, endpoint, nextAddress } = await inProcess();
  const { page } = await openPage();
  const results = Array.from({ length: 5 }, book);
  const left = await nextAddress();
  await (await visit(page, left)).goto("about:blank");
  for (const _ of results.slice(1)) {
    const tab = await page.context().browser().newPage();
    await (await visit(tab, await nextAddress())).close();
  }
  const closed = { outcome: "not_sent", text: expect.stringMatching(/^Not sent: the person closed the page/) };
  expect(await Promise.all(results)).toEqual(Array(5).fill(closed));
  await page.goBack();
  await page.getByText("The page was closed with no answer").waitFor();
  expect(endpoint.connections()).toBe(0);

  const sixth = book();
  await press(await visit(page, await nextAddress()), "Send");
  expect((await sixth).outcome).toBe("sent");
});

browserTest("a reload, a frozen tab and a closed second tab leave the question open", async () => {
  const { book, endpoint, nextAddress } = await inProcess();
  const { page, errors } = await openPage();
  const result = book();
  const address = await nextAddress();
  await visit(page, address);
  await Promise.all([page.waitForResponse(`${address}/events`), page.reload()]);
  await (await visit(await page.context().browser().newPage(), address)).close();
  const tab = await page.context().newCDPSession(page);
  await tab.send("Page.setWebLifecycleState", { state: "frozen" });
  expect(await Promise.race([result, sleep(5000, "still open")])).toBe("still open");
  await tab.send("Page.setWebLifecycleState", { state: "active" });
  await press(page, "Send");
  expect((await result).outcome).toBe("sent");
  expect([endpoint.requests.length, errors]).toEqual([1, []]);
});

browserTest("after Send, a reload and a second tab say that the person agreed", async () => {
  const { book, endpoint, nextAddress } = await inProcess();
  const { page } = await openPage();
  const result = book();
  const address = await nextAddress();
  const second = await visit(await page.context().browser().newPage(), address);
  await press(await visit(page, address), "Send");
  await result;
  await second.getByRole("heading", { name: "You agreed" }).waitFor();
  for (const tab of [page, second]) {
    await tab.reload();
    expect(await heading(tab)).toBe("You agreed");
    expect(await tab.locator("main").innerText()).not.toMatch(/nothing|not sent/i);
  }
  expect(endpoint.requests).toHaveLength(1);
});

browserTest("a page whose server has stopped says so", async () => {
  const { root, env, nextAddress } = await setting();
  const { call, client } = await connect(["--root", root, ...CONSENT], { env });
  const { page } = await openPage();
  call("book_table", BOOKING).catch(() => {});
  await visit(page, await nextAddress());
  process.kill(client.transport.pid, "SIGKILL");
  await page.getByRole("heading", { name: "This question is closed" }).waitFor();
  expect(await page.getByRole("button").count()).toBe(0);
});

test("the page expires when an older client's connection drops", async () => {
  const { root, env, endpoint, nextAddress } = await setting();
  const { url, output } = await startOverHttp(["--root", root, ...CONSENT], env);
  const drop = new AbortController();
  const call = { method: "tools/call", params: { name: "book_table", arguments: BOOKING } };
  const result = post(url, call, await beginSession(url), drop.signal);
  const address = await nextAddress();
  expect((await exchange(address, {})).status).toBe(200);
  drop.abort();
  await expect(result).rejects.toThrow();
  await expect.poll(async () => (await exchange(address, {})).status).toBe(410);
  expect(endpoint.connections()).toBe(0);
  expect(output()).not.toContain(address);
});

async function expectNothingSent(browser, reason) {
  const { root, endpoint } = await setting();
  const { error } = await connect(["--root", root, ...CONSENT], { env: { BROWSER: browser } });
  const text = await error("book_table", BOOKING);
  expect(text).toMatch(/^Not sent: no browser could be opened/);
  expect(text).toContain(reason);
  expect(text).not.toMatch(/confirm|127\.0\.0\.1/);
  expect(endpoint.connections()).toBe(0);
}

describe("nothing is sent and no confirmation is given", () => {
  test("if the browser is not there", () => expectNothingSent(join(folder(), "none"), "did not start: ENOENT"));
  test("if the browser fails", () => expectNothingSent(program("process.exit(3)"), "ended with 3"));
  longTest("if the browser shows nothing", () => expectNothingSent(program(""), "none fetched the page"));
});

test("only the page itself can answer, and two answers at once count as one", async () => {
  const { book, endpoint, nextAddress } = await inProcess();
  const result = book();
  const address = await nextAddress();
  const { headers } = await exchange(`${address}?decision=send`, {});
  expect(headers["content-security-policy"]).toContain("frame-ancestors 'none'");
  expect((await decide(new URL("/other", address), "send")).status).toBe(410);
  for (const foreign of [{ origin: "https://example.test" }, { origin: "null" }, { host: "rebound.example.test" }])
    expect((await decide(address, "send", foreign)).status).toBe(403);
  expect(endpoint.connections()).toBe(0);
  const both = await Promise.all([decide(address, "send"), decide(address, "send")]);
  expect(both.map(({ status }) => status).sort()).toEqual([200, 410]);
  expect([(await result).outcome, endpoint.requests.length]).toEqual(["sent", 1]);
});

test("a yes counts neither after 10 minutes nor for an endpoint that changed", async () => {
  const { book, root, endpoint, nextAddress } = await inProcess();
  const late = book();
  const address = await nextAddress();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 600_000 });
  const { status } = await decide(address, "send").finally(vi.useRealTimers);
  expect([status, (await late).text]).toEqual([410, expect.stringContaining("in time")]);
  const moved = book();
  const next = await nextAddress();
  save(root, siteWithAction(`${endpoint.url}/elsewhere`));
  await decide(next, "send");
  expect((await moved).text).toContain("changed this action");
  expect(endpoint.connections()).toBe(0);
});

test("the page warns of a repeat whose first outcome is unknown", async () => {
  const { book, nextAddress } = await inProcess({ respond: (_request, response) => response.destroy() });
  const first = book();
  await decide(await nextAddress(), "send");
  expect((await first).outcome).toBe("unknown");
  void book();
  expect((await exchange(await nextAddress(), {})).body).toContain("may already have happened");
});

test("five questions may be open at once, and closing the site ends them", async () => {
  const { site, book, nextAddress } = await inProcess();
  const open = Array.from({ length: 5 }, book);
  for (const _ of open) await nextAddress();
  expect((await book()).text).toContain("too many questions");
  await site.close();
  expect((await Promise.all(open)).map(({ outcome }) => outcome)).toEqual(Array(5).fill("not_sent"));
});
