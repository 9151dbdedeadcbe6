import { expect, test } from "vitest";
import { folder, foyer } from "../support/command.ts";
import { signedIn } from "../support/console.ts";
import { gatewayOn, inDatabase, OWNER_KEY, onEachStore, startNode } from "../support/gateway.ts";
import { connectToGateway } from "../support/gateway-mcp.ts";
import { BOOKING, cancelAt, inboxOn, postForm, statusAt, textOfMail } from "../support/inbox.ts";
import { mailServer } from "../support/providers.ts";

const PATIENCE = { timeout: 15_000 };
const mark = (gateway, reference, status, message = undefined) =>
  gateway.send("PATCH", `/v1/inbox/${reference}`, { status, message });

onEachStore((store) => {
  test("a guest reads the answer at their status_url, and cancels only by a POST", async () => {
    const gateway = await inboxOn(store);
    const { reference, status_url: url } = (await gateway.book()).body;
    expect(url.replace(gateway.publicUrl, "")).toMatch(/^\/requests\/[\w-]{32}$/);
    expect(await statusAt(url)).toEqual({ status: "new" });
    await mark(gateway, reference, "confirmed", "<b>By the window.");
    expect(await statusAt(url)).toEqual({ status: "confirmed", message: "<b>By the window." });
    expect(await (await fetch(url)).text()).toContain("&lt;b&gt;By the window.");

    const strangers = [`${url}x`, url.replace("book_table", "other"), `${gateway.publicUrl}/requests/${reference}`];
    for (const wrong of [...strangers, `${url}/cancel`]) expect((await fetch(wrong)).status).toBe(404);
    expect(await statusAt(url)).toMatchObject({ status: "confirmed" });
    expect([await cancelAt(url), await cancelAt(url)]).toEqual(Array(2).fill([200, { status: "cancelled" }]));

    await mark(gateway, reference, "spam", "A note of our own.");
    expect(await statusAt(url)).toEqual({ status: "declined" });
    expect(await cancelAt(url)).toMatchObject([409, { error: { details: { status: "declined" } } }]);
    await mark(gateway, reference, "done");
    await gateway.ok("DELETE", "/v1/actions/book_table");
    expect(await statusAt(url)).toEqual({ status: "done" });
    await gateway.ok("DELETE", `/v1/inbox/${reference}`);
    expect((await fetch(url)).status).toBe(404);
  });

  test("only new, confirmed and done hold seats, and going back to one checks the capacity", async () => {
    const gateway = await inboxOn(store);
    await gateway.ok("PATCH", "/v1/actions/book_table", { capacity: { per: [], sum: "party_size", max: 2 } });
    const { reference } = (await gateway.book()).body;
    for (const status of ["confirmed", "done", "new"]) {
      expect((await mark(gateway, reference, status)).status).toBe(200);
      expect((await gateway.book({ ...BOOKING, name: "Other" })).status).toBe(409);
    }
    for (const status of ["declined", "cancelled", "spam"]) {
      await mark(gateway, reference, status);
      const other = (await gateway.book({ ...BOOKING, name: status })).body;
      for (const back of ["new", "confirmed", "done"])
        expect((await mark(gateway, reference, back)).body.error.code).toBe("slot_full");
      expect((await gateway.get(`/v1/inbox/${reference}`)).status).toBe(status);
      await cancelAt(other.status_url);
    }
    const references = (await gateway.requests()).map((request) => request.reference);
    const race = await Promise.all(references.map((each) => mark(gateway, each, "confirmed")));
    expect(race.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
  });

  test("a repeat gets the status_url only with its key or from its client, and never joins a withdrawn request", async () => {
    const gateway = await inboxOn(store, { flags: ["--public-rate-limit", "0", "--trust-proxy", "127.0.0.1"] });
    const from = async (client, headers = {}) =>
      (await gateway.book(BOOKING, { "x-forwarded-for": `192.0.2.${client}`, ...headers })).body;
    const [first, twin] = await Promise.all([from(1), from(1)]);
    expect(first).toHaveProperty("status_url");
    expect(twin).toEqual(first);
    expect(await from(2)).toEqual({ status: "received", reference: first.reference });
    for (const accept of ["*/*", "text/html"]) {
      const { page } = await postForm(gateway.publicUrl, BOOKING, { "x-forwarded-for": "192.0.2.2", accept });
      expect(page).toContain(first.reference);
      expect(page).not.toContain(first.status_url.split("/").pop());
    }
    const keyed = await from(1, { "idempotency-key": "a" });
    await mark(gateway, keyed.reference, "declined");
    expect(await from(2, { "idempotency-key": "a" })).toEqual(keyed);

    await mark(gateway, first.reference, "declined");
    const second = await from(1);
    await cancelAt(second.status_url);
    const third = await from(1);
    expect(new Set([first, second, third].map(({ reference }) => reference)).size).toBe(3);
    expect(await from(1)).toEqual(third);
  });

  test("a guest is emailed once for each yes or no, in their language, and never with a sender's own words", async () => {
    const fields = { name: "string", friend: "string?", email: "email", date: "date" };
    const gateway = await inboxOn(store, { fields });
    const { mails, credentials } = await mailServer();
    const input = { name: "Buy pills", friend: "friend@example.test", email: "guest@example.test", date: "2027-03-05" };
    const { reference, status_url: url } = (await gateway.book(input)).body;
    const emailed = () => expect.poll(() => gateway.get(`/v1/inbox/${reference}`), PATIENCE);
    await mark(gateway, reference, "confirmed");
    await emailed().toMatchObject({
      guest_email_status: "failed",
      guest_email_error: expect.stringMatching(/account/),
    });

    await gateway.notifyThrough(credentials());
    await gateway.ok("PATCH", "/v1/actions/book_table", {
      guest_pages: { site_name: "Zur Linde", lang: "de", labels: { date: "Tag" } },
    });
    await mark(gateway, reference, "confirmed", "Bis bald!");
    await emailed().toMatchObject({ guest_email_status: "sent" });
    await mark(gateway, reference, "confirmed", "Bis bald!");
    await cancelAt(url);
    for (const status of ["new", "done", "spam", "declined"]) await mark(gateway, reference, status);
    await emailed().toMatchObject({ guest_email_status: "sent" });

    expect(mails.map(({ to }) => to)).toEqual(Array(2).fill(["guest@example.test"]));
    const [confirmed, declined] = mails.map(textOfMail);
    for (const words of ["wurde bestätigt", "Bis bald!", "Tag: Freitag, 5. März 2027", url, "Zur Linde"])
      expect(confirmed).toContain(words);
    expect(declined).toContain(`Subject: Zur Linde: Abgelehnt (${reference})`);
    expect(confirmed + declined).not.toMatch(/pills|friend/);
  });

  test("a request for an action, field or choice that was never pushed is kept for the owner", async () => {
    const gateway = await inboxOn(store, { fields: { name: "string", cut: { type: "string?", enum: ["Short"] } } });
    const unpushed = async (api = gateway) => (await api.get("/v1/inbox-unpushed")).items;
    await gateway.book({ name: 5 });
    await postForm(gateway.publicUrl.replace("default", "nobody"), "name=Ana");
    expect(await unpushed()).toEqual([]);

    await gateway.book({ name: "Ana", cut: "Long" });
    await postForm(gateway.publicUrl, "name=Ben&phone=123");
    expect((await postForm(gateway.publicUrl, "name=Ben&phone=123")).page).toContain("cannot be taken at the moment");
    expect((await postForm(`${gateway.publicUrl}s`, "name=Cy")).status).toBe(404);
    expect(await unpushed()).toMatchObject([
      { action_name: "book_tables", input: { name: "Cy" }, cause: expect.stringContaining("no public action") },
      { input: { name: "Ben", phone: "123" }, cause: expect.stringContaining('"phone" is not a known field') },
      { input: { name: "Ana", cut: "Long" }, cause: expect.stringContaining('got "Long"') },
    ]);
    expect([await gateway.requests(), await unpushed(await gateway.otherOrganization())]).toEqual([[], []]);
    const env = { FOYER_URL: gateway.url, FOYER_API_KEY: OWNER_KEY };
    expect((await foyer(["gateway", "inbox", "unpushed"], { env })).stdout).toContain("book_tables");

    const owner = await signedIn(gateway.url, OWNER_KEY);
    expect((await owner.get("inbox")).text).toContain("3 requests could not be taken");
    expect((await owner.get("unpushed")).text).toMatch(/Phone.*123/s);
    await owner.post("unpushed", { id: (await unpushed())[0].id });
    await gateway.ok("DELETE", `/v1/inbox-unpushed/${(await unpushed())[0].id}`);
    expect(await unpushed()).toMatchObject([{ input: { name: "Ana" } }]);
    for (let number = 0; number < 50; number++) await gateway.book({ number });
    expect(await inDatabase(gateway.database, "select id from unpushed_requests")).toHaveLength(50);
    await inDatabase(gateway.database, "update unpushed_requests set created_at = created_at - 172800000");
    await startNode(gateway.database, { flags: ["--inbox-retention", "1d"] });
    await expect.poll(() => unpushed(), PATIENCE).toEqual([]);
  });
});

test("over the gateway's MCP, the same call after a decline is a new request", async () => {
  const gateway = await inboxOn("sqlite");
  const { call } = await connectToGateway(gateway, OWNER_KEY);
  await call("book_table", BOOKING);
  await call("book_table", BOOKING);
  const [{ reference }] = await gateway.requests();
  await mark(gateway, reference, "declined");
  await call("book_table", BOOKING);
  expect((await gateway.requests()).map(({ status }) => status)).toEqual(["new", "declined"]);
});

test("export and apply carry an action's guest pages to another gateway", async () => {
  const [source, target] = [await inboxOn("sqlite"), await gatewayOn("sqlite")];
  const pages = { site_name: "Zur Linde", lang: "de", labels: { name: "Wer" }, strings: { back: "Heim zu {site}" } };
  await source.ok("PATCH", "/v1/actions/book_table", { guest_pages: pages });
  const run = ({ url }, args, cwd = undefined) =>
    foyer(["gateway", ...args], { cwd, env: { FOYER_URL: url, FOYER_API_KEY: OWNER_KEY } });
  const cwd = folder({ "gateway.yaml": (await run(source, ["export"])).stdout });
  expect(await run(target, ["apply", "gateway.yaml"], cwd)).toMatchObject({ code: 0 });
  expect((await target.get("/v1/catalog/actions/book_table")).guest_pages).toEqual(pages);
});
