import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { browserTest, openPage } from "../support/browser.ts";
import { connect, YES } from "../support/clients.ts";
import { folder, foyer } from "../support/command.ts";
import { gatewayOn, inDatabase, OWNER_KEY } from "../support/gateway.ts";
import { textOfMail } from "../support/inbox.ts";
import { mailServer } from "../support/providers.ts";
import { serve } from "../support/servers.ts";

const PHONE = { viewport: { width: 360, height: 740 } };
const SLOT = { date: "2099-01-02", time: "19:00" };
const ACTION = {
  description: "Einen Tisch reservieren.",
  endpoint: "http://localhost:1/",
  title: "Tischreservierung",
  labels: { email: "E-Mail", party_size: "Personen", date: "Tag", time: "Uhrzeit", notes: "Wünsche" },
  input: {
    name: { type: "string", max_length: 20 },
    email: "email",
    party_size: { type: "integer", max: 6 },
    date: { type: "date", min: "today", weekdays: ["Fri", "Sat"] },
    time: { type: "time", min: "19:00", max: "20:00", step: 60 },
    notes: { type: "string?", max_length: 300 },
  },
  capacity: { per: ["date", "time"], sum: "party_size", max: 6 },
};

function projectWith(action, site) {
  return folder({
    "mira.config.json": JSON.stringify({ site, actions: { book_table: { ...ACTION, ...action } } }),
    "routes/index.md": '# Zur Linde\n\n<mira-action name="book_table" submit="Reservieren" />\n',
    "routes/danke.md": "# Danke\n",
  });
}

/** A German site under /linde/, pushed to a gateway on another origin, and then built and served. */
async function restaurant(action = {}) {
  const gateway = await gatewayOn("sqlite", { flags: ["--public-rate-limit", "0"] });
  const host = await serve(({ url }, response) => {
    const file = join(root, "dist", url.replace(/^\/linde/, ""), url.endsWith("/") ? "index.html" : "");
    if (!url.startsWith("/linde/") || !existsSync(file)) return response.writeHead(404).end();
    return response.writeHead(200, { "content-type": "text/html" }).end(readFileSync(file));
  });
  const siteUrl = `http://localhost:${new URL(host.url).port}/linde/`;
  const root = projectWith(action, { title: "Zur Linde", lang: "de", url: siteUrl });
  const run = (...args) => foyer(args, { cwd: root, env: { FOYER_URL: gateway.url, FOYER_API_KEY: OWNER_KEY } });
  expect(await run("gateway", "actions", "push", "--write")).toMatchObject({ code: 0 });
  expect(await run("build")).toMatchObject({ code: 0 });
  return { gateway, root, siteUrl, run, requests: async () => (await gateway.get("/v1/inbox")).items };
}

async function fillIn(page, changes = {}) {
  const typed = { Name: "Jürgen", "E-Mail": "gast@example.test", Personen: "4", Tag: SLOT.date, ...changes };
  for (const [label, text] of Object.entries(typed)) await page.getByLabel(label).fill(text);
  const time = page.getByLabel("Uhrzeit");
  await ((await time.evaluate(({ tagName }) => tagName)) === "SELECT"
    ? time.selectOption(SLOT.time)
    : time.fill(SLOT.time));
}

async function expectPage(page, heading) {
  await page.getByRole("heading", { level: 1, name: heading }).waitFor();
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(PHONE.viewport.width);
}

browserTest("a guest and an agent each book, are confirmed by email and cancel, and the seats return", async () => {
  const { gateway, root, siteUrl, run, requests } = await restaurant();
  const { mails, credentials } = await mailServer();
  const account = { provider: "email", name: "Shop", owner: { kind: "organization" }, credentials: credentials() };
  await gateway.post("/v1/accounts", account);
  const questions = [];
  const agent = await connect(["--root", root], { answer: (question) => questions.push(question) && YES });
  const freeSeats = async () =>
    (await agent.json("foyer_availability", { action: "book_table", ...SLOT })).slots[0]?.free ?? 0;
  const confirmLatest = async () => {
    const [{ reference }] = await requests();
    const sent = mails.length;
    await run("gateway", "inbox", "mark", reference, "confirmed", "--message", "Bis bald!");
    await expect.poll(() => mails.length, { timeout: 15_000 }).toBe(sent + 1);
    return { to: mails[sent].to, link: /http\S+\/requests\/\S+/.exec(textOfMail(mails[sent]))[0] };
  };
  expect([await freeSeats(), questions.length]).toEqual([6, 0]);

  const { page, errors } = await openPage(PHONE);
  await page.goto(siteUrl);
  await fillIn(page);
  await page.getByRole("button", { name: "Reservieren" }).click();
  await expectPage(page, "Anfrage erhalten");
  expect(await page.locator("main").innerText()).toMatch(
    /Zur Linde.*Tischreservierung.*Jürgen.*Personen\s+4.*2. Januar/s,
  );
  expect([await freeSeats(), mails]).toEqual([2, []]);
  const guestMail = await confirmLatest();
  expect(guestMail).toEqual({ to: ["gast@example.test"], link: page.url() });

  const party = { name: "Ana", email: "ana@example.test", party_size: 2, ...SLOT };
  const [statusUrl] = /http[^"]+\/requests\/[\w-]+/.exec((await agent.call("book_table", party)).text);
  expect(await confirmLatest()).toEqual({ to: ["ana@example.test"], link: statusUrl });
  expect((await agent.call("foyer_request_status", { status_url: statusUrl })).text).toMatch(/confirmed.*Bis bald!/s);
  expect([await freeSeats(), questions.length]).toEqual([0, 1]);

  await page.goto(siteUrl);
  await fillIn(page, { Name: "Zu spät" });
  await page.getByRole("button", { name: "Reservieren" }).click();
  await expectPage(page, "Ihre Anfrage wurde nicht gesendet");
  expect(await page.getByRole("alert").innerText()).toMatch(/nicht mehr genug Platz.*Freitag, 2. Januar 2099, 20:00/s);

  await page.goto(guestMail.link);
  await expectPage(page, "Bestätigt");
  expect(await page.locator("main").innerText()).toContain("Bis bald!");
  await page.getByText("Anfrage stornieren").click();
  await page.getByRole("button", { name: "Ja, stornieren" }).click();
  await expectPage(page, "Storniert");
  expect([await freeSeats(), page.url()]).toEqual([4, guestMail.link]);
  expect((await agent.call("foyer_request_status", { status_url: statusUrl, cancel: true })).text).toContain(
    "cancelled",
  );
  expect([await freeSeats(), questions.length, mails.length, errors]).toEqual([6, 2, 2, []]);

  await agent.call("book_table", party);
  expect(await freeSeats()).toBe(4);
});

browserTest("reload and Back on the receipt book nothing, and its link leads under the site's path", async () => {
  const { gateway, siteUrl, requests } = await restaurant();
  const { page } = await openPage(PHONE);
  await page.goto(siteUrl);
  await fillIn(page);
  await page.getByRole("button", { name: "Reservieren" }).click();
  await expectPage(page, "Anfrage erhalten");
  await inDatabase(gateway.database, "update jobs set finished_at = finished_at - 660000");
  await page.reload();
  await expectPage(page, "Anfrage erhalten");
  await page.goBack();
  expect(page.url()).toBe(siteUrl);
  await page.goForward();
  await page.getByRole("link", { name: "Zurück zu Zur Linde" }).click();
  await page.waitForURL(siteUrl);
  expect(await requests()).toHaveLength(1);

  // A paste that is too long is stopped by the browser in a line, and by the gateway in a textarea.
  await fillIn(page, { Name: "", Personen: "2" });
  for (const label of ["Name", "Wünsche"]) {
    await page.getByLabel(label).focus();
    await page.keyboard.insertText("x".repeat(301));
  }
  expect(await page.locator("input:invalid").inputValue()).toHaveLength(301);
  await page.getByLabel("Name").fill("Ana");
  await page.getByRole("button", { name: "Reservieren" }).click();
  expect(await page.getByRole("alert").innerText()).toContain("auf 300 Zeichen. Er hat 301.");
  await page.getByLabel("Wünsche").fill("Am Fenster");
  await page.getByRole("button", { name: "Erneut senden" }).click();
  await expectPage(page, "Anfrage erhalten");
  await page.goBack();
  await expectPage(page, "Ihre Anfrage wurde nicht gesendet");
  await page.goBack();
  expect([page.url(), (await requests()).length]).toEqual([siteUrl, 2]);
});

browserTest("a corrected form ends at the declared success_url, under the site's path", async () => {
  const { siteUrl, run } = await restaurant({ success_url: "/danke/", strings: { send_again: "Noch einmal" } });
  expect((await run("gateway", "actions", "push")).stdout).toContain("unchanged");
  const { page } = await openPage(PHONE);
  await page.goto(siteUrl);
  await fillIn(page, { Tag: "2099-01-05" });
  await page.getByRole("button", { name: "Reservieren" }).click();
  await expectPage(page, "Ihre Anfrage wurde nicht gesendet");
  await page.getByLabel("Tag").fill(SLOT.date);
  await page.getByRole("button", { name: "Noch einmal" }).click();
  await page.waitForURL(`${siteUrl}danke/`);
});

test("a build refuses a label, a string or a success_url that could not work", async () => {
  const action = { labels: { partysize: "Personen" }, strings: { bak: "", too_low: "{max}" }, success_url: "/danke/" };
  const { code, stderr } = await foyer(["build"], { cwd: projectWith(action, {}) });
  expect(code).toBe(1);
  for (const words of ["labels.partysize is not a field", "strings.bak is not", 'too_low has "{max}"', "Set site.url"])
    expect(stderr).toContain(words);
});
