import { expect, test } from "vitest";
import { browserTest, openPage } from "../support/browser.ts";
import { built, foyer } from "../support/command.ts";
import { signedIn } from "../support/console.ts";
import { apiOf, contentsOf, gatewayOn, inDatabase, OWNER_KEY, onEachStore, startNode } from "../support/gateway.ts";
import { BOOKING, BOOKING_FIELDS, inboxOn, postJson } from "../support/inbox.ts";
import { serve } from "../support/servers.ts";

const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const DAY = inDays(30);

/** A gateway whose action `table` has ten seats at each time. `book` gives the reference. */
async function restaurantOn(store) {
  const gateway = await gatewayOn(store, { flags: ["--public-rate-limit", "0"] });
  const { public_url: url } = await gateway.post("/v1/actions", {
    name: "table",
    endpoint_kind: "inbox",
    public: true,
    input_fields: {
      name: "string",
      born: "date?",
      date: "date",
      time: { type: "time", min: "18:00", max: "21:00", step: 30 },
      party_size: { type: "integer", min: 1, max: 10 },
    },
    capacity: { per: ["date", "time"], sum: "party_size", max: 10 },
  });
  const book = async (name, party_size = 2, time = "19:00", others = {}) => {
    const { body } = await postJson(url, { name, party_size, time, date: DAY, ...others });
    expect(body.error).toBeUndefined();
    return body.reference;
  };
  const statuses = async () =>
    Object.fromEntries((await gateway.get("/v1/inbox")).items.map(({ input, status }) => [input.name, status]));
  return { ...gateway, book, statuses };
}

onEachStore((store) => {
  test("search finds words in any field, whatever their case or accents, and counts them", async () => {
    const gateway = await inboxOn(store, { fields: { first: "string", last: "string", notes: "string?" } });
    const { reference } = (await gateway.book({ first: "Ana", last: "Silva" })).body;
    await gateway.book({ first: "Émile", last: "O’Neill", notes: 'The "big" table\nby Ana' });
    await gateway.book({ first: "Ольга", last: "Weiß" });
    const expected = {
      "Ana Silva": ["Ana"],
      "silva ": ["Ana"],
      emile: ["Émile"],
      "E\u0301MILE o'neill": ["Émile"],
      '"big"': ["Émile"],
      "ОЛЬГА weiss": ["Ольга"],
      ana: ["Émile", "Ana"],
      [reference.toLowerCase()]: ["Ana"],
      notes: [],
      _: [],
      " ": ["Ольга", "Émile", "Ana"],
    };
    const check = async () => {
      for (const [search, names] of Object.entries(expected)) {
        const { items, total } = await gateway.get(`/v1/inbox?${new URLSearchParams({ search })}`);
        expect([items.map(({ input }) => input.first), total], search).toEqual([names, names.length]);
      }
    };
    await check();
    // An earlier version stored no search text.
    await inDatabase(gateway.database, "update inbox_requests set search_text = null");
    await check();
    expect(await gateway.get("/v1/inbox?search=ana&limit=1")).toMatchObject({ total: 2, has_more: true });
    expect((await (await signedIn(gateway.url, OWNER_KEY)).get("inbox?search=ana")).text).toContain("2 requests match");
  });

  test("many requests are marked or deleted at once, and one refusal does not stop the rest", async () => {
    const gateway = await restaurantOn(store);
    const [first, second] = [await gateway.book("Pills one", 6), await gateway.book("Pills two", 4)];
    const spam = { filter: { search: "pills" }, status: "spam" };
    expect(await gateway.post("/v1/inbox/mark", spam)).toEqual({ changed: 2, refused: [], has_more: false });
    expect(await gateway.post("/v1/inbox/mark", spam)).toMatchObject({ changed: 0 });
    await gateway.book("Guest", 5);
    expect(await gateway.post("/v1/inbox/mark", { ...spam, status: "confirmed" })).toMatchObject({ changed: 0 });

    const back = { ids: [first, second, "BBBB-BBBB"], status: "confirmed", message: "Welcome" };
    expect(await gateway.post("/v1/inbox/mark", back)).toMatchObject({
      changed: 1,
      refused: [
        { id: first, code: "slot_full" },
        { id: "BBBB-BBBB", code: "not_found" },
      ],
    });
    expect(await gateway.get(`/v1/inbox/${second}`)).toMatchObject({ status: "confirmed", message: "Welcome" });

    for (const body of [{}, { filter: {} }, { filter: { search: " " } }, { ids: [first], filter: { status: "new" } }])
      expect((await gateway.send("POST", "/v1/inbox/delete", body)).status).toBe(400);
    const env = { FOYER_URL: gateway.url, FOYER_API_KEY: OWNER_KEY };
    const command = (...args) => foyer(["gateway", "inbox", ...args], { env });
    expect(await command("mark-many", "done", second, "BBBB-BBBB")).toMatchObject({ code: 1 });
    expect(await command("delete-many", "--status", "spam")).toMatchObject({ code: 0 });
    expect(await gateway.statuses()).toEqual({ Guest: "new", "Pills two": "done" });
    expect(JSON.stringify(await contentsOf(gateway.database))).not.toMatch(/pills one/i);
  });

  test("retention prunes old requests with their copies, but none that holds seats for a day to come", async () => {
    const gateway = await restaurantOn(store);
    await gateway.book("To come");
    await gateway.book("Today", 2, "19:00", { date: inDays(0) });
    await gateway.book("Forget past", 2, "19:00", { date: inDays(-5) });
    await gateway.ok("PATCH", `/v1/inbox/${await gateway.book("Forget declined")}`, { status: "declined" });
    await gateway.post("/v1/actions", { name: "free", endpoint_kind: "inbox" });
    await gateway.invoke("free", { name: "Forget note" });
    await gateway.invoke("free", { name: "Long stay", from: inDays(-9), to: inDays(3) });
    const course = { input_fields: { name: "string" }, capacity: { per: [], max: 3 } };
    await gateway.post("/v1/actions", { name: "course", endpoint_kind: "inbox", ...course });
    await gateway.invoke("course", { name: "No date" });
    await inDatabase(gateway.database, "update inbox_requests set created_at = 1");
    await gateway.invoke("free", { name: "Recent" });

    await startNode(gateway.database, { flags: ["--inbox-retention", "30d"] });
    await expect
      .poll(async () => Object.keys(await gateway.statuses()).sort(), { timeout: 15_000 })
      .toEqual(["Long stay", "No date", "Recent", "To come", "Today"]);
    expect(JSON.stringify(await contentsOf(gateway.database))).not.toMatch(/forget/i);
  });

  test("one client stores fifty requests a day, and others can still book", async () => {
    const gateway = await inboxOn(store, { flags: ["--public-rate-limit", "1000", "--trust-proxy", "127.0.0.1"] });
    const book = (name, client = "192.0.2.1") => gateway.book({ ...BOOKING, name }, { "x-forwarded-for": client });
    const first = await book("First");
    expect((await book(5)).status).toBe(400);
    const rush = await Promise.all(Array.from({ length: 52 }, (_, index) => book(`Guest ${index}`)));
    expect(rush.flatMap(({ status, body }) => (status === 200 ? [] : `${status} ${body.error.code}`))).toEqual(
      Array(3).fill("429 client_limit_reached"),
    );
    expect((await book("First")).body).toEqual(first.body);
    expect((await book("Neighbour", "192.0.2.2")).status).toBe(200);
    expect((await gateway.get("/v1/inbox")).total).toBe(51);
    await inDatabase(gateway.database, "update daily_counts set day = day - 1");
    expect((await book("Tomorrow")).status).toBe(200);
  });

  test("the Inbox role reads and answers requests, and can do nothing else", async () => {
    const gateway = await inboxOn(store);
    const { reference } = (await gateway.book()).body;
    const host = apiOf(gateway.url, (await gateway.post("/v1/api-keys", { name: "desk", role: "Inbox" })).key);
    expect((await host.get("/v1/inbox")).total).toBe(1);
    await host.ok("PATCH", `/v1/inbox/${reference}`, { status: "confirmed" });
    await host.post("/v1/inbox/mark", { ids: [reference], status: "done" });
    for (const request of [
      ["DELETE", `/v1/inbox/${reference}`],
      ["POST", "/v1/inbox/delete", { ids: [reference] }],
      ["GET", "/v1/catalog/actions"],
      ["GET", "/v1/action-invocations"],
      ["PATCH", "/v1/actions/book_table", { public: false }],
      ["POST", "/v1/actions/book_table/invoke", { input: BOOKING }],
      ["POST", "/v1/api-keys", { name: "more" }],
    ])
      expect((await host.send(...request)).status, request[1]).toBe(403);

    const session = await signedIn(gateway.url, host.key);
    const { text } = await session.get("inbox");
    expect(["Mark new", 'href="day"', 'href="catalog"', "Delete them"].map((part) => text.includes(part))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  test("the day's view is in order of time, and totals only what holds seats on that day", async () => {
    const gateway = await restaurantOn(store);
    await gateway.book("Late", 3, "20:30");
    await gateway.book("Early", 4, "18:00");
    await gateway.ok("PATCH", `/v1/inbox/${await gateway.book("Also", 2, "18:00:00")}`, { status: "confirmed" });
    const gone = await gateway.book("Gone", 4, "18:00");
    await gateway.ok("PATCH", `/v1/inbox/${gone}`, { status: "cancelled" });
    await gateway.ok("PATCH", `/v1/inbox/${await gateway.book("Junk")}`, { status: "spam" });
    await gateway.book("Other", 2, "19:00", { date: inDays(31), born: DAY });
    const { get, post } = await signedIn(gateway.url, OWNER_KEY);
    expect((await post("day", { id: gone, shown: "new", status: "confirmed" })).status).toBe(409);
    const { text } = await get(`day?date=${DAY}`);
    expect(text).toContain("3 requests · 9 seats · 2 not yet answered");
    expect(text.match(/(?<=<h3>)[\d:]+|\d+ of 10|1 declined or cancelled|(?<=Name<.dt><dd>)\w+/g).join()).toBe(
      "18:00,6 of 10,Early,Also,20:30,3 of 10,Late,1 declined or cancelled,Gone",
    );
    expect((await get("day?date=2027-02-30")).status).toBe(400);
  });
});

browserTest("on a phone, an owner confirms, declines with a message, and clears spam", async () => {
  const gateway = await restaurantOn("sqlite");
  const [yes, no] = [await gateway.book("Yes"), await gateway.book("No")];
  const junk = [await gateway.book("Junk one"), await gateway.book("Junk two")];
  const { page, errors } = await openPage({ viewport: { width: 360, height: 740 } });
  const press = (name, role = "button") => page.getByRole(role, { name, exact: true }).click();
  await page.goto(`${gateway.url}/console/day?date=${DAY}`);
  await page.getByLabel("API key").fill(OWNER_KEY);
  await press("Sign in");
  await press(`Confirm ${yes}`);
  await page.getByText("3 not yet answered").waitFor();
  await press(`Answer… ${no}`, "link");
  await page.getByLabel("Message to the guest").fill("We are full.\nTry <b>Friday</b>?");
  await press("Decline");
  await page.getByText("Try <b>Friday</b>?").waitFor();
  expect((await gateway.get(`/v1/inbox/${no}`)).message).toBe("We are full.\nTry <b>Friday</b>?");

  await page.goto(`${gateway.url}/console/inbox`);
  for (const reference of junk) await page.getByLabel(`Select ${reference}`).check();
  await page.getByText("Change many at once").click();
  await press("Mark spam");
  await page.getByText("Marked 2 requests.").waitFor();
  expect(await page.getByText("Junk").count()).toBe(0);

  await page.goto(`${gateway.url}/console/inbox?status=spam`);
  await gateway.ok("PATCH", `/v1/inbox/${await gateway.book("Unseen")}`, { status: "spam" });
  await page.getByText("Change many at once").click();
  await page.getByLabel("All that match (2)").check();
  await page.getByText("Delete them", { exact: true }).click();
  await press("Delete them for good");
  await page.getByText("Deleted 2 requests.").waitFor();
  expect([await gateway.statuses(), errors]).toEqual([{ Yes: "confirmed", No: "declined", Unseen: "spam" }, []]);
});

browserTest("a site's form has a honeypot that nobody sees, and a person caught by it can send again", async () => {
  const gateway = await inboxOn("sqlite");
  const action = (endpoint) => ({ description: "Book a table.", input: BOOKING_FIELDS, endpoint });
  const { files } = await built({
    "mira.config.json": { actions: { book_table: action(gateway.publicUrl), own: action(`${gateway.url}/own`) } },
    "routes/index.md": '# Book\n\n<mira-action name="book_table" />',
    "routes/own.md": '# Own\n\n<mira-action name="own" />',
  });
  expect(Object.keys(files).filter((path) => files[path].includes("_gotcha"))).toEqual(["index.html"]);
  const site = await serve((_request, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(files["index.html"]),
  );
  const { page } = await openPage();
  const send = async (name, trapped) => {
    await page.goto(site.url);
    expect(await page.locator("[name=_gotcha]").isVisible()).toBe(false);
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Party size").fill("2");
    await page.evaluate(`document.forms[0]._gotcha.value = "${trapped}"`);
    await page.getByRole("button", { name: "Send" }).click();
  };
  await send("Person", "");
  await page.waitForURL("**/requests/*");
  await send("Autofilled", "Main Street");
  await page.getByRole("alert").waitFor();
  expect(await gateway.requests()).toHaveLength(1);
  expect((await gateway.get("/v1/inbox-unpushed")).items).toEqual([]);
  await page.getByRole("button", { name: "Send again" }).click();
  await page.waitForURL("**/requests/*");

  expect((await gateway.book({ ...BOOKING, _gotcha: "x" })).body.error.code).toBe("spam_suspected");
  await gateway.book({ ...BOOKING, _gotcha: "" });
  expect((await gateway.requests()).map(({ input }) => input)).toEqual(
    ["Guest", "Autofilled", "Person"].map((name) => ({ name, party_size: 2 })),
  );
});
