import { expect, test } from "vitest";
import { verifyDelivery } from "../../dist/sdk/receiver.js";
import { adminJson } from "../support/admin.ts";
import { visit } from "../support/console.ts";
import { contentsOf, onEachStore } from "../support/gateway.ts";
import { postJson, statusAt } from "../support/inbox.ts";
import { assistantAt, listToolsAt } from "../support/oauth.ts";
import { serve } from "../support/servers.ts";
import { itemsOf, readFixture, restore, serveFixture, tablesAfter } from "../support/stored-database.ts";
import { runWorker, untilReady } from "../support/workers.ts";

/** The fixture's tokens were issued for this address. */
const PUBLIC_URL = "https://gateway.example.test";
const BOOKING = { name: "Guest é 山 🍜 '", party_size: 2, date: "2199-03-05", email: "guest@example.test" };

const dumpOf = (store) => readFixture(`gateway-11/${store}.sql`);

async function restored(store) {
  const location = await restore(store, dumpOf(store));
  return serveFixture(location, `gateway-11/${store}.json`, ["--public-url", PUBLIC_URL]);
}

onEachStore((store) => {
  test("the database of version 11 has rows in every table, and opens with all of them", async () => {
    const dump = dumpOf(store);
    const tables = tablesAfter("CREATE TABLE", dump);
    expect(tables.size).toBe(30);
    expect(tablesAfter("INSERT INTO", dump)).toEqual(tables);
    const contents = await contentsOf(await restore(store, dump));
    for (const table of [...tables].filter((name) => !name.endsWith("migrations")))
      expect(contents[table.replace("public.", "")], table).toHaveLength(
        dump.split(`INSERT INTO ${table} VALUES`).length - 1,
      );
  });

  test("its calls replay and are found by their filters, its secrets open, and its assistant is still signed in", async () => {
    const { url, owner, service, agent, cookie, signingSecret, assistant } = await restored(store);
    expect((await service.invoke("refund", { order: "A-1" }, "refund-1")).body.output).toEqual({ refunded: "A-1" });
    expect(await itemsOf(owner, "/v1/jobs?outcome=unknown")).toMatchObject([{ input: { order: "A-2" } }]);
    expect(await itemsOf(owner, "/v1/action-invocations?correlation_id=order-A-1")).toMatchObject([
      { outcome: "sent" },
    ]);
    const [session] = await itemsOf(agent, "/v1/sessions");
    expect((await itemsOf(agent, `/v1/sessions/${session.id}/messages`)).at(-1).content).toMatchObject([
      { type: "tool_result", content: '{"refunded":"A-3"}' },
    ]);

    const endpoint = await serve();
    const changed = await owner.ok("PATCH", "/v1/actions/refund", { endpoint_url: endpoint.url });
    expect(changed).toMatchObject({ timeout_seconds: 30, standard_webhooks: true });
    await service.invoke("refund", { order: "A-4" });
    await verifyDelivery(endpoint.requests[0], { secret: signingSecret });
    const accounts = await itemsOf(owner, "/v1/accounts");
    expect(accounts.flatMap(({ actions }) => actions).sort()).toEqual(["crm.addNote", "email.send"]);
    // With no new credentials, this opens the stored ones and checks them again.
    await owner.ok("PATCH", `/v1/accounts/${accounts.find(({ name }) => name === "Shop").id}`, {});

    expect((await visit(url, "approvals", { cookie })).text).toContain("Shipping");
    expect((await listToolsAt(url, assistant.access_token)).status).toBe(200);
    expect((await assistantAt(url, undefined, `${PUBLIC_URL}/mcp`).refresh(assistant)).status).toBe(200);
  });

  test("its booking keeps its answer, its link and its seats", async () => {
    const { url, owner, reference, statusPath } = await restored(store);
    const book = (key) => postJson(`${url}/public/default/book_table`, BOOKING, { "idempotency-key": key });
    expect(await owner.get("/v1/inbox?status=confirmed")).toMatchObject({
      total: 1,
      items: [{ reference, input: BOOKING, email_status: "sent" }],
    });
    expect(await statusAt(url + statusPath)).toMatchObject({ status: "confirmed", message: "Willkommen." });
    expect((await book("visit-1")).body.reference).toBe(reference);
    expect((await book("visit-2")).status).toBe(409);
    expect(await itemsOf(owner, "/v1/inbox-unpushed")).toMatchObject([{ action_name: "order_cake" }]);
  });

  test("its queue is still on hold, and the call that its policy holds runs once approved and released", async () => {
    const { url, owner, service, person, location } = await restored(store);
    const { items } = await adminJson(location, "queue list");
    expect(items).toMatchObject([{ about: "weigh" }, { about: "ship" }, { type: "notice" }]);
    const handle = ({ parcel }) => ({ parcel });
    runWorker(url, owner.key, { weigh: handle, ship: handle });
    await untilReady(owner, "ship");
    const [approval] = await itemsOf(person, "/v1/interactions?status=pending");
    await person.post(`/v1/interactions/${approval.id}/respond`, { value: true });
    await adminJson(location, `queue release ${items[0].id} ${items[1].id}`);
    expect((await service.invoke("weigh", { parcel: 6 }, "weigh-0")).body).toMatchObject({
      job_id: items[0].id,
      output: { parcel: 6 },
    });
    expect((await service.invoke("ship", { parcel: 7 }, "ship-1")).body).toMatchObject({
      job_id: approval.job_id,
      output: { parcel: 7 },
    });
  });
});
