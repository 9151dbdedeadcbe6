import { expect, test } from "vitest";
import { Client } from "../../src/sdk/client.ts";
import { foyer } from "../support/command.ts";
import { inDatabase, OWNER_KEY, onEachStore, startNode } from "../support/gateway.ts";
import { BOOKING, inboxOn, postJson } from "../support/inbox.ts";
import { mailServer } from "../support/providers.ts";

const PATIENCE = { timeout: 15_000 };
const firstRequest = (gateway) => expect.poll(async () => (await gateway.requests())[0], PATIENCE);

onEachStore((store) => {
  test("a request is stored once, and its owner gets one email in which the visitor's text is only quoted", async () => {
    const gateway = await inboxOn(store);
    const { mails, credentials } = await mailServer();
    await gateway.notifyThrough(credentials());
    const other = await startNode(gateway.database);
    const input = { notes: "Window\r\nBcc: x@example.test", email: "guest@example.test", ...BOOKING };
    const urls = [gateway.publicUrl, gateway.publicUrl.replace(gateway.url, other.url)];
    const answers = await Promise.all(
      [...urls, ...urls].map((url) => postJson(url, input, { "idempotency-key": "a" })),
    );
    const { reference, status_url } = answers[0].body;
    expect(reference).toMatch(/^\w{4}-\w{4}$/);
    const receipts = answers.map(({ body }) => ({
      ...body,
      status_url: body.status_url.replace(other.url, gateway.url),
    }));
    expect(receipts).toEqual(Array(4).fill({ status: "received", reference, status_url }));

    await firstRequest(gateway).toMatchObject({ reference, input, status: "new", email_status: "sent" });
    const { items } = await new Client({ url: gateway.url, apiKey: OWNER_KEY }).inbox.list();
    expect(items.map((item) => Object.keys(item.input))).toEqual([["name", "party_size", "email", "notes"]]);
    expect(mails.map(({ to }) => to)).toEqual([["owner@example.test"]]);
    expect(mails[0].raw).toContain(`Subject: Book table: new request ${reference}`);
    expect(mails[0].raw).toContain("Reply-To: guest@example.test");
    expect(mails[0].raw).toContain("Party size: 2\r\n");
    expect(mails[0].raw).toContain("Notes:\r\n> Window\r\n> Bcc: x@example.test");
  });

  test("a failed email keeps the request, and is tried again", async () => {
    const gateway = await inboxOn(store);
    const { mails, credentials } = await mailServer();
    await gateway.notifyThrough({ ...credentials(), password: "not-the-password" });
    expect((await gateway.book()).status).toBe(200);
    await firstRequest(gateway).toMatchObject({
      email_status: "pending",
      email_error: expect.stringContaining("Nothing was sent"),
    });

    const [account] = (await gateway.get("/v1/accounts")).items;
    await gateway.ok("PATCH", `/v1/accounts/${account.id}`, { credentials: credentials() });
    await inDatabase(gateway.database, "update inbox_requests set email_due_at = 0");
    await firstRequest(gateway).toMatchObject({ email_status: "sent" });

    await gateway.ok("DELETE", `/v1/accounts/${account.id}`);
    await gateway.book({ ...BOOKING, party_size: 3 });
    await firstRequest(gateway).toMatchObject({ input: { party_size: 3 }, email_status: "failed" });
    expect(mails).toHaveLength(1);
  });

  test("a repeat is the same key with the same input, or the same input within ten minutes", async () => {
    const gateway = await inboxOn(store);
    const referenceOf = async (input, key = undefined) =>
      (await gateway.book(input, key ? { "idempotency-key": key } : {})).body.reference;
    const keyed = await referenceOf(BOOKING, "a");
    const unkeyed = await referenceOf(BOOKING);
    await referenceOf({ ...BOOKING, party_size: 3 }, "a");
    await referenceOf(BOOKING, "b");
    await inDatabase(gateway.database, "update jobs set finished_at = finished_at - 540000");
    expect(await referenceOf({ party_size: 2, name: "Guest", notes: null })).toBe(unkeyed);
    expect(await gateway.requests()).toHaveLength(4);

    await inDatabase(gateway.database, "update jobs set finished_at = finished_at - 60000");
    expect(await referenceOf(BOOKING, "a")).toBe(keyed);
    expect(await referenceOf(BOOKING)).not.toBe(unkeyed);
    expect(await gateway.requests()).toHaveLength(5);
  });

  test("a day's limits refuse new requests and hold back emails, and a repeat is still answered", async () => {
    const gateway = await inboxOn(store, { flags: ["--public-daily-limit", "3", "--email-daily-limit", "1"] });
    await gateway.notifyThrough((await mailServer()).credentials());
    const first = await gateway.book();
    await gateway.book();
    const rush = await Promise.all([3, 4, 5, 6].map((size) => gateway.book({ ...BOOKING, party_size: size })));
    expect(rush.map(({ status }) => status).sort()).toEqual([200, 200, 429, 429]);
    expect(rush.find(({ status }) => status === 429).body.error.code).toBe("daily_limit_reached");
    expect((await gateway.book()).body).toEqual(first.body);
    await expect
      .poll(async () => (await gateway.requests()).map((found) => found.email_status), PATIENCE)
      .toEqual(["over_limit", "over_limit", "sent"]);

    await inDatabase(gateway.database, "update daily_counts set day = day - 1");
    expect((await gateway.book({ ...BOOKING, party_size: 8 })).status).toBe(200);
  });

  test("a request whose node died before answering is finished, and not stored again", async () => {
    const gateway = await inboxOn(store);
    const { body } = await gateway.book();
    await inDatabase(
      gateway.database,
      "update jobs set state = 'running', finished_at = null, output = null, due_at = 0",
    );
    expect((await gateway.book()).body).toEqual(body);
    expect(await gateway.requests()).toHaveLength(1);
  });

  test("requests outlive their jobs and their action, and deleting one removes its copies", async () => {
    const gateway = await inboxOn(store);
    await gateway.notifyThrough((await mailServer()).credentials());
    await gateway.book();
    const { reference } = (await gateway.book({ name: "Forget me", party_size: 1 })).body;
    await firstRequest(gateway).toMatchObject({ email_status: "sent" });
    const copies = () => inDatabase(gateway.database, "select id from jobs where input like '%Forget me%'");
    expect(await copies()).toHaveLength(2);

    expect((await (await gateway.member("User")).send("DELETE", `/v1/inbox/${reference}`)).status).toBe(403);
    expect((await (await gateway.otherOrganization()).send("DELETE", `/v1/inbox/${reference}`)).status).toBe(404);
    await gateway.ok("DELETE", `/v1/inbox/${reference}`);
    expect(await copies()).toEqual([]);
    expect((await gateway.get("/v1/audit-events")).items.filter(({ type }) => type.startsWith("inbox."))).toMatchObject(
      [{ type: "inbox.deleted", details: { reference } }],
    );

    await gateway.ok("DELETE", "/v1/actions/book_table");
    await inDatabase(gateway.database, "update jobs set finished_at = 1");
    await inDatabase(gateway.database, "update inbox_requests set created_at = 1");
    await startNode(gateway.database);
    await expect.poll(() => inDatabase(gateway.database, "select id from jobs"), PATIENCE).toEqual([]);
    expect(await gateway.requests()).toMatchObject([{ input: BOOKING }]);
  });

  test("only an admin makes an action public, only an inbox action can be, and the rest stay unseen", async () => {
    const gateway = await inboxOn(store);
    const user = await gateway.member("User", { kind: "human" });
    const inbox = { name: "notes", endpoint_kind: "inbox" };
    const statusOf = async (api, ...request) => (await api.send(...request)).status;
    expect(await statusOf(user, "POST", "/v1/actions", { ...inbox, public: true })).toBe(403);
    expect(await statusOf(user, "PATCH", "/v1/actions/book_table", { input_fields: {} })).toBe(403);
    expect(await statusOf(gateway, "POST", "/v1/actions", { ...inbox, endpoint_kind: "worker", public: true })).toBe(
      400,
    );
    expect(await statusOf(gateway, "POST", "/v1/actions", { ...inbox, public: true, visibility: "private" })).toBe(400);
    expect(await statusOf(gateway, "PATCH", "/v1/actions/book_table", { approval: { approver_ids: [user.id] } })).toBe(
      400,
    );

    await user.post("/v1/actions", inbox);
    const { output } = (await user.invoke("notes", { text: "mine" })).body;
    expect((await user.get("/v1/inbox")).items).toMatchObject([output]);
    expect(await gateway.requests()).toEqual([]);
    expect(await statusOf(await gateway.member("Worker"), "GET", "/v1/inbox")).toBe(403);

    expect((await gateway.get("/v1/catalog/actions/book_table")).public_url).toBe(
      `${gateway.url}/public/default/book_table`,
    );
    expect((await gateway.ok("PATCH", "/v1/actions/book_table", { public: false })).public_url).toBeUndefined();
    const paths = ["default/book_table", "default/notes", "default/time.now", "default/none", "nobody/book_table"];
    const answers = await Promise.all(paths.map((path) => postJson(`${gateway.url}/public/${path}`, BOOKING)));
    expect(answers.map(({ status, body }) => [status, body])).toEqual(Array(5).fill([404, answers[3].body]));
  });

  test("an action made private takes its requests with it, and deleting an approved one removes the approval's copy", async () => {
    const gateway = await inboxOn(store);
    const [admin, user] = [await gateway.member("Admin", { kind: "human" }), await gateway.member("User")];
    await gateway.notifyThrough((await mailServer()).credentials());
    const { id } = await gateway.ok("PATCH", "/v1/actions/book_table", {
      public: false,
      approval: { approver_ids: [admin.id] },
    });
    const held = (await user.invoke("book_table", BOOKING)).body;
    expect(await gateway.requests()).toEqual([]);
    await admin.post(`/v1/interactions/${held.interaction_id}/respond`, { value: true });
    await firstRequest(gateway).toMatchObject({ job_id: held.job_id, email_status: "sent" });

    await gateway.ok("PATCH", `/v1/resources/action/${id}/ownership`, {
      owner: { kind: "person" },
      visibility: "private",
    });
    expect([(await admin.get("/v1/inbox")).items, (await admin.get("/v1/jobs")).items]).toEqual([[], []]);
    await gateway.ok("DELETE", `/v1/inbox/${(await gateway.requests())[0].id}`);
    expect(await inDatabase(gateway.database, "select id from interactions")).toEqual([]);
  });

  test("the command lists, searches, marks and deletes requests", async () => {
    const gateway = await inboxOn(store);
    const command = (...args) =>
      foyer(["gateway", "inbox", ...args], { env: { FOYER_URL: gateway.url, FOYER_API_KEY: OWNER_KEY } });
    await gateway.book({ ...BOOKING, notes: "1000 nuts" });
    const { reference } = (await gateway.book({ ...BOOKING, notes: "100% Vegan" })).body;
    expect(await gateway.requests("search=100%25")).toMatchObject([{ reference }]);
    expect((await command("list", "--search", "vegan")).stdout.trim().split("\n").slice(1)).toEqual([
      expect.stringContaining(reference),
    ]);
    await command("mark", reference, "declined", "--message", "We are closed.");
    await command("mark", reference, "declined");
    expect(await gateway.requests("status=declined")).toMatchObject([{ reference, message: "We are closed." }]);
    await command("mark", reference.toLowerCase(), "done");
    expect((await gateway.get(`/v1/inbox/${reference}`)).message).toBeUndefined();
    expect(await gateway.requests("status=done")).toMatchObject([{ reference }]);
    await command("delete", reference);
    expect(await command("show", reference)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("There is no request"),
    });
  });
});
