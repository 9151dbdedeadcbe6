import { expect, test } from "vitest";
import { verifyDelivery } from "../../dist/sdk/receiver.js";
import { visit } from "../support/console.ts";
import { apiOf, inDatabase, onEachStore } from "../support/gateway.ts";
import { connectToGateway } from "../support/gateway-mcp.ts";
import { cancelAt, postJson, statusAt } from "../support/inbox.ts";
import { serve } from "../support/servers.ts";
import { itemsOf, readFixture, restore, serveFixture, tablesAfter } from "../support/stored-database.ts";
import { runWorker, untilReady } from "../support/workers.ts";

const BOOKING = { name: "Guest é 山 🍜 '", party_size: 2 };

const dumpOf = (store) => readFixture(`gateway-1/${store}.sql`);

async function restored(store, moreRows = "") {
  const location = await restore(store, dumpOf(store) + moreRows);
  const requestsBefore = await inDatabase(location, "select * from inbox_requests");
  return { ...(await serveFixture(location, `gateway-1/${store}.json`)), requestsBefore };
}

onEachStore((store) => {
  test("the database of version 1 has rows in every table", () => {
    expect(tablesAfter("CREATE TABLE", dumpOf(store)).size).toBe(19);
    expect(tablesAfter("INSERT INTO", dumpOf(store))).toEqual(tablesAfter("CREATE TABLE", dumpOf(store)));
  });

  test("its keys, roles, sign-in and private action are as they were", async () => {
    const { url, output, cookie, owner, service, person, otherOrganization } = await restored(store);
    expect(output.stdout).not.toContain("key");
    expect((await owner.get("/v1/me")).permissions).toContain("mobius.org.owner");
    expect(await service.get("/v1/me")).toMatchObject({
      principal: { name: "Checkout", kind: "service" },
      permissions: ["actions.execute.refund"],
    });
    expect(await itemsOf(owner, "/v1/principals?kind=service")).toMatchObject([{ tags: { team: "shop" } }]);
    expect((await otherOrganization.get("/v1/me")).organization.slug).toBe("second-shop");
    expect(await itemsOf(otherOrganization, "/v1/jobs")).toEqual([]);
    expect((await person.get("/v1/catalog/actions/notes")).visibility).toBe("private");
    expect((await owner.send("GET", "/v1/catalog/actions/notes")).status).toBe(404);
    expect(await itemsOf(owner, "/v1/audit-events")).toMatchObject([{ type: "key.created_for_person" }]);
    expect((await visit(url, "inbox", { cookie })).status).toBe(200);
    const desk = apiOf(url, (await owner.post("/v1/api-keys", { name: "desk", role: "Inbox" })).key);
    const [{ reference }] = await itemsOf(desk, "/v1/inbox");
    expect(await itemsOf(desk, `/v1/inbox?search=${reference}`)).toMatchObject([{ reference }]);
  });

  test("its idempotency keys replay, and its sealed secrets open", async () => {
    const { signingSecret, owner, service } = await restored(store);
    const { url, requests } = await serve();
    await owner.ok("PATCH", "/v1/actions/refund", { endpoint_url: url });
    expect(
      (await itemsOf(owner, "/v1/action-invocations")).map(({ source, outcome }) => `${source} ${outcome}`),
    ).toEqual([
      "agent_tool_call sent",
      "inbox_email sent",
      "public_request sent",
      "direct_action_invoke unknown",
      "direct_action_invoke sent",
    ]);
    expect((await service.invoke("refund", { order: "A-1" }, "refund-1")).body.output).toEqual({ refunded: "A-1" });
    expect((await service.invoke("refund", { order: "A-2" }, "refund-2")).body.outcome).toBe("unknown");
    expect((await service.invoke("refund", { order: "A-9" }, "refund-1")).status).toBe(409);
    expect((await service.invoke("refund", {})).body.error.details.field).toBe("input.order");
    expect(requests).toEqual([]);

    await service.invoke("refund", { order: "A-4" });
    expect(await verifyDelivery(requests[0], { secret: { 2: signingSecret } })).toMatchObject({
      parameters: { order: "A-4" },
      invocation: { action: { name: "refund" } },
    });
    // With no new credentials, this opens the stored ones and checks them again.
    const [{ id }] = await itemsOf(owner, "/v1/accounts");
    expect(await owner.ok("PATCH", `/v1/accounts/${id}`, {})).toMatchObject({ name: "Shop", actions: ["email.send"] });
  });

  test("a call from /mcp that was still held is joined and runs once, and one that had finished counts as given", async () => {
    const { url, owner, person } = await restored(store, readFixture(`gateway-1-mcp/${store}.sql`));
    const { call } = await connectToGateway({ url }, owner.key);
    const weighed = [];
    runWorker(url, owner.key, { weigh: ({ parcel }) => ({ count: weighed.push(parcel) }) });
    await untilReady(owner, "weigh");
    const [held] = await itemsOf(person, "/v1/interactions?status=pending");
    expect(held.context.input).toEqual({ parcel: 8 });
    await person.post(`/v1/interactions/${held.id}/respond`, { value: true });
    await expect.poll(async () => (await owner.get(`/v1/jobs/${held.job_id}`)).status).toBe("completed");
    await owner.invoke("book_table", BOOKING);
    expect(await call("weigh", { parcel: 8 })).toEqual(['{"count":1}', expect.stringContaining(held.job_id)]);
    expect(await call("weigh", { parcel: 9 })).toEqual([expect.stringContaining("Not run yet")]);
    expect(weighed).toEqual([8]);
  });

  test("its inbox holds the request, and knows a repeat of it", async () => {
    const { url, reference, owner } = await restored(store);
    const book = (input) => postJson(`${url}/public/default/book_table`, input, { "idempotency-key": "visit-1" });
    expect((await book(BOOKING)).body.reference).toBe(reference);
    expect((await book({ ...BOOKING, party_size: 9 })).status).toBe(400);
    expect(await itemsOf(owner, "/v1/inbox")).toMatchObject([
      { reference, input: BOOKING, status: "new", email_status: "sent" },
    ]);
    expect((await owner.get("/v1/inbox?status=new")).total).toBe(1);
    expect((await owner.get("/v1/catalog/actions/book_table")).notify).toEqual({ to: ["owner@example.test"] });
  });

  test("its request keeps every stored value, takes seats, and can be answered and cancelled", async () => {
    const { url, reference, owner, location, requestsBefore } = await restored(store);
    expect(requestsBefore).toHaveLength(1);
    const asText = (rows) =>
      rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, `${value}`])));
    expect(asText(await inDatabase(location, "select * from inbox_requests"))).toMatchObject(asText(requestsBefore));

    const book = (key) => postJson(`${url}/public/default/book_table`, BOOKING, { "idempotency-key": key });
    await owner.ok("PATCH", "/v1/actions/book_table", { capacity: { per: [], sum: "party_size", max: 3 } });
    expect((await book("visit-2")).status).toBe(409);
    await owner.ok("PATCH", `/v1/inbox/${reference}`, { status: "confirmed", message: "Welcome." });
    const { status_url: statusUrl } = (await book("visit-1")).body;
    expect(await statusAt(statusUrl)).toEqual({ status: "confirmed", message: "Welcome." });
    await cancelAt(statusUrl);
    expect((await book("visit-2")).status).toBe(200);
  });

  test("its held call runs once approved, and its open turn goes on", async () => {
    const { url, owner, person, agent } = await restored(store);
    runWorker(url, owner.key, { weigh: ({ parcel }) => ({ grams: parcel * 100 }) });
    await untilReady(owner, "weigh");
    const [approval] = await itemsOf(person, "/v1/interactions?status=pending");
    expect(await itemsOf(person, "/v1/interactions?inbox=true")).toEqual([approval]);
    await person.post(`/v1/interactions/${approval.id}/respond`, { value: true });
    expect((await owner.invoke("weigh", { parcel: 7 }, "weigh-1")).body).toMatchObject({
      job_id: approval.job_id,
      output: { grams: 700 },
    });

    const session = `/v1/sessions/${(await itemsOf(agent, "/v1/sessions"))[0].id}`;
    const turn = `${session}/turns/${(await itemsOf(agent, `${session}/turns`))[0].id}`;
    const call = { id: "call-1", name: "refund", input: { order: "A-3" } };
    expect((await agent.post(`${turn}/tool-calls`, call)).context).toEqual([
      { name: "orders", content: "Refunded: A-3" },
    ]);
    expect((await agent.send("POST", `${turn}/tool-calls`, { id: "call-2", name: "time.now" })).status).toBe(403);
    await agent.post(`${turn}/complete`, { content: "Done." });
    expect(
      (await itemsOf(agent, `${session}/messages?include=context`)).map(({ content }) => content[0]),
    ).toMatchObject([
      { text: "Refund A-3." },
      { type: "tool_use", ...call },
      { type: "tool_result", content: '{"refunded":"A-3"}' },
      { type: "reminder", name: "app-orders", content: "Refunded: A-3" },
      { text: "Done." },
    ]);
  });
});
