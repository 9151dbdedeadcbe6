import { cpSync, readdirSync, rmSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { FRIDAY } from "./support/bookings.ts";
import { browserTest, openPage } from "./support/browser.ts";
import { connect, officialClient, sessionOf, YES } from "./support/clients.ts";
import { buildAt, folder, foyer, page as markdown, REPOSITORY, save } from "./support/command.ts";
import { startDev } from "./support/dev.ts";
import { gatewayOn, OWNER_KEY } from "./support/gateway.ts";
import { postJson } from "./support/inbox.ts";
import { mailServer } from "./support/providers.ts";
import { serve } from "./support/servers.ts";
import { BOOKING, bookTable, kettleSite } from "./support/sites.ts";

async function newSite() {
  const root = join(folder(), "corner-workshop");
  expect(await foyer(["new", root])).toMatchObject({ code: 0, stderr: expect.stringContaining("foyer dev") });
  return root;
}

async function agentAt(url) {
  const client = officialClient("v2 modern", { answer: () => YES });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  onTestFinished(() => client.close());
  return sessionOf(client, "v2 modern");
}

async function inputsIn(gateway) {
  return (await gateway.get("/v1/inbox")).items.map(({ input }) => input);
}

test("a new site builds with no warning, and a folder in use is refused", async () => {
  const root = await newSite();
  expect(await buildAt(root, "--strict")).toMatchObject({
    ok: true,
    report: { warnings: [], actions: ["book_visit"] },
  });
  const taken = folder({ "mine.txt": "Mine" });
  expect(await foyer(["new", taken])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not an empty folder"),
  });
  expect(readdirSync(taken)).toEqual(["mine.txt"]);
});

browserTest("a visitor with no script books on a new site, and the owner sees it", async () => {
  const { site, inbox, gateway } = await startDev(await newSite());
  const { page } = await openPage({ javaScriptEnabled: false });
  await page.goto(site);
  expect(await page.title()).toContain("Corner Workshop");
  await page.getByRole("link", { name: "Book a visit" }).click();
  await page.getByLabel("Name").fill("Zoë <b>山田</b>");
  await page.getByLabel("Email").fill("guest@example.test");
  await page.getByLabel("Service").selectOption("Tune-up");
  await page.getByLabel("Date").fill(FRIDAY);
  await page.getByLabel("Time").fill("10:00");
  await page.getByRole("button", { name: "Send request" }).click();
  await page.waitForURL(/\/public\//);

  const { items } = await gateway.get("/v1/inbox");
  expect(items.map(({ input }) => input)).toEqual([
    { name: "Zoë <b>山田</b>", email: "guest@example.test", service: "Tune-up", date: FRIDAY, time: "10:00" },
  ]);
  expect(await page.textContent("body")).toContain(items[0].reference);
  await page.goto(inbox);
  expect(await page.textContent("main")).toContain("Zoë <b>山田</b>");
});

test("a service added to a new site can be booked, a deleted one cannot, and its slots fill", async () => {
  const root = await newSite();
  const { site, gateway } = await startDev(root);
  const entry = { description: "Trued.", price: 20, minutes: 30 };
  save(root, {
    "content/services/wheel.md": markdown({ title: "Wheel truing", ...entry }),
    "content/services/paint.md": markdown({ title: "Paint job", ...entry, draft: true }),
  });
  rmSync(join(root, "content/services/tune-up.md"));
  const choices = async () => (await (await fetch(`${site}book/`)).text()).match(/(?<=<option value=")[^"]+/g).sort();
  await expect.poll(choices).toEqual(["Full service", "Puncture repair", "Wheel truing"]);
  const { public_url: url } = await gateway.get("/v1/catalog/actions/book_visit");
  const book = async (name, service) =>
    (await postJson(url, { name, email: "guest@example.test", service, date: FRIDAY, time: "10:00" })).status;
  expect(await book("A", "Tune-up")).toBe(400);
  expect([await book("A", "Wheel truing"), await book("B", "Wheel truing")]).toEqual([200, 200]);
  expect(await book("C", "Wheel truing")).toBe(409);
});

browserTest("a form sends every type of field as an agent would", async () => {
  const input = {
    count: "integer",
    price: "number",
    at: "datetime",
    agrees: "boolean",
    wants: "boolean",
    sizes: "number[]",
    extras: { type: "string[]", enum: ["a, b", "c", "d"] },
    notes: "string",
    more: "object",
    unused: "time?",
  };
  const { site, gateway } = await startDev(
    folder({
      "mira.config.json": { actions: { order: bookTable("https://api.example.test/order", { input }) } },
      "routes/index.mira": '<mira-action name="order" label-at="Wann"></mira-action>',
    }),
  );
  const { page } = await openPage();
  await page.goto(site);
  const typed = { Count: "2", Price: "1.5", Wann: "2027-03-05T19:30", Sizes: "1\n2.5", Notes: "a\nb", More: '{"a":1}' };
  for (const [label, text] of Object.entries(typed)) await page.getByLabel(label).fill(text);
  for (const label of ["Agrees", "a, b", "d"]) await page.getByLabel(label, { exact: true }).check();
  await page.getByRole("button").click();
  await page.waitForURL(/\/public\//);
  expect(await inputsIn(gateway)).toEqual([
    {
      count: 2,
      price: 1.5,
      at: "2027-03-05T19:30",
      agrees: true,
      wants: false,
      sizes: [1, 2.5],
      extras: ["a, b", "d"],
      notes: "a\nb",
      more: { a: 1 },
    },
  ]);
});

browserTest("a browser's agent fills the form in, and only the person sends it", async () => {
  const { site, gateway } = await startDev(await newSite());
  const { page } = await openPage({ args: ["--enable-features=WebMCP"] });
  await page.goto(`${site}book/`);
  const input = { name: "Guest", email: "guest@example.test", service: "Tune-up", date: FRIDAY, time: "10:00" };
  const names = await page.evaluate(async (values) => {
    const tools = await document.modelContext.getTools();
    document.modelContext.executeTool(tools[0], values).catch(() => {});
    return tools.map(({ name }) => name);
  }, input);
  expect(names).toEqual(["book_visit"]);
  await expect.poll(() => page.getByLabel("Date").inputValue()).toBe(input.date);
  expect(await inputsIn(gateway)).toEqual([]);
  await page.getByRole("button", { name: "Send request" }).click();
  await expect.poll(() => inputsIn(gateway)).toEqual([input]);
});

browserTest("search works by keyboard under a base path, in each language, and shows text as text", async () => {
  const { site } = await startDev(
    folder({
      ...kettleSite(),
      "routes/index.md": "<mira-search />",
      "routes/sv.md": markdown({ lang: "sv", title: "<img src=x>" }, "Vi säljer cyklarna."),
    }),
  );
  const { page, errors } = await openPage();
  await page.goto(site);
  await page.getByRole("searchbox").waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("cyklar");
  await page.getByRole("link", { name: "<img src=x>" }).waitFor();
  await page.getByRole("searchbox").fill("limescael");
  await page.getByRole("link", { name: "Boiling" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.waitForURL(`${site}guide/boil/#descaling`);
  expect([site.endsWith("/kettle/"), errors]).toEqual([true, []]);
});

browserTest("a page reloads on a save, shows the build's errors, and recovers", async () => {
  const root = folder({ "routes/index.md": "First" });
  const { page } = await openPage();
  await page.goto((await startDev(root)).site);
  save(root, { "routes/index.md": "Second", "routes/bad.md": "---\na: b: c\n---" });
  await page.getByText("Second").waitFor();
  expect(await page.getByRole("alert").textContent()).toContain("routes/bad.md:2");
  save(root, { "mira.config.json": { "<b>": 1 } });
  await page.getByText("<b> is not a known key").waitFor();
  save(root, { "mira.config.json": {}, "routes/bad.md": "Mended" });
  await page.getByText("Second").waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("the preview answers as a static host, shows drafts to the author alone, and only on its own name", async () => {
  const root = folder({
    ...kettleSite(),
    "public/a.txt": "A",
    "routes/soon.md": markdown({ draft: true }, "Zanzibar"),
  });
  const { site, mcp } = await startDev(root);
  const get = (path, headers = {}) => fetch(site + path, { headers, redirect: "manual" });
  const copy = await get("guide/boil/", { accept: "text/markdown, text/html" });
  expect([copy.headers.get("content-type"), await copy.text()]).toEqual([
    "text/markdown; charset=utf-8",
    await (await get("guide/boil.md")).text(),
  ]);
  expect((await get("guide/boil/")).headers.get("content-type")).toContain("text/html");
  expect((await get("guide/boil")).headers.get("location")).toBe("/kettle/guide/boil/");
  const [{ formats }] = await (await get("media.json")).json();
  expect((await get(formats[0].src.slice(1))).headers.get("content-type")).toBe("image/png");
  for (const path of ["nothing/", "mira.config.json", "..%2f.mira/dev/owner.key"])
    expect((await get(path)).status).toBe(404);

  save(root, { "public/.well-known/security.txt": "Contact" });
  expect(await (await get(".well-known/security.txt")).text()).toBe("Contact");
  expect(await (await get("soon/")).text()).toContain("Zanzibar");
  expect(await (await agentAt(mcp)).json("search", { query: "Zanzibar" })).toEqual([]);
  const foreign = await new Promise((resolve) =>
    request(site, { headers: { host: "other.example.test" } }, resolve).end(),
  );
  expect(foreign.resume().statusCode).toBe(403);
});

test("an agent's request lands in the preview's inbox, which lasts, and a local backend keeps its own", async () => {
  const backend = await serve();
  const actions = { book_table: bookTable("https://api.example.test/book"), book_local: bookTable(backend.url) };
  const root = folder({ "routes/index.md": "Home", "mira.config.json": { actions } });
  const first = await startDev(root);
  const { call } = await agentAt(first.mcp);
  for (const name of Object.keys(actions)) expect((await call(name, BOOKING)).text).toMatch(/^Sent\./);
  expect(backend.requests).toHaveLength(1);
  expect(await first.stop()).toEqual([0, null]);
  expect(await inputsIn((await startDev(root)).gateway)).toEqual([BOOKING]);
});

test("an agent books on the example site, the request is in the inbox once, and the email arrives", async () => {
  const root = folder();
  cpSync(join(REPOSITORY, "examples/bistro"), root, { recursive: true, filter: (path) => !/\.mira[\\/]/.test(path) });
  const [gateway, mail] = await Promise.all([gatewayOn("sqlite"), mailServer()]);
  const manage = (...args) =>
    foyer(["gateway", ...args], { cwd: root, env: { FOYER_URL: gateway.url, FOYER_API_KEY: OWNER_KEY } });
  expect(
    await manage("accounts", "create", "email", "Mail", "--credentials", JSON.stringify(mail.credentials())),
  ).toMatchObject({ code: 0 });
  expect(await manage("actions", "push", "--write", "--notify", "owner@example.test")).toMatchObject({ code: 0 });

  const { call } = await connect(["--root", root], { answer: () => YES });
  const { text } = await call("book_table", BOOKING);
  const { items } = await gateway.get("/v1/inbox");
  expect(items).toMatchObject([{ action_name: "book_table", input: BOOKING }]);
  expect(text).toMatch(new RegExp(`^Sent\\..*${items[0].reference}`, "s"));
  await expect
    .poll(() => mail.mails)
    .toMatchObject([{ to: ["owner@example.test"], raw: expect.stringContaining(items[0].reference) }]);
});

browserTest("a form that was open before a restart gets the new address, and Enter goes to the best hit", async () => {
  const root = await newSite();
  const first = await startDev(root);
  const { page } = await openPage();
  await page.goto(`${first.site}book/`);
  await first.stop();
  const { gateway } = await startDev(root, new URL(first.site).port);
  const [{ public_url }] = (await gateway.get("/v1/catalog/actions")).items.filter(({ name }) => name === "book_visit");
  await page.locator(`form[action="${public_url}"]`).waitFor();
  await page.getByRole("searchbox").fill("tuneup");
  await page.keyboard.press("Enter");
  await page.waitForURL(/services\/tune-up/);
});
