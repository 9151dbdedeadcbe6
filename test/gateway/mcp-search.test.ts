import { expect, test } from "vitest";
import { CLIENT_KINDS } from "../support/clients.ts";
import { agentOn, gatewayOn, onEachStore, startNode } from "../support/gateway.ts";
import { connectToGateway } from "../support/gateway-mcp.ts";

const ORDER = { type: "object", properties: { order: { type: "string" } }, required: ["order"] };

async function searching(gateway, key = gateway.key, kind = undefined) {
  const session = await connectToGateway(gateway, key, kind, "?tools=search");
  const find = async (query, limit = undefined) =>
    JSON.parse((await session.call("foyer_find_tools", { query, limit }))[0]).tools;
  const names = async (...request) => (await find(...request)).map(({ name }) => name);
  const run = (name, input = {}, meta = undefined) => session.call("foyer_call_tool", { name, input }, meta);
  return { ...session, find, names, run };
}

function register(gateway, name, fields = {}) {
  return gateway.post("/v1/actions", { name, endpoint_kind: "inbox", ...fields });
}

test.each(CLIENT_KINDS)("a %s client lists three tools, finds an action with its schema, and runs it", async (kind) => {
  const gateway = await gatewayOn("sqlite");
  const refund = { description: "Pay a customer back for an order.", input_schema: ORDER };
  const { requests } = await gateway.httpAction("shop.refund", undefined, refund);
  await register(gateway, "shop.delete_order");
  const { tools, find, names, run } = await searching(gateway, gateway.key, kind);
  const listed = await tools();
  expect(listed.map(({ name }) => name)).toEqual(["foyer_find_tools", "foyer_call_tool", "foyer_job_result"]);
  expect(JSON.stringify(listed).length).toBeLessThan(3000);

  const whole = await (await connectToGateway(gateway, gateway.key, kind)).tools();
  expect(await find("paying customers back", 1)).toEqual(whole.filter(({ name }) => name === "shop_refund"));
  expect(await names("remove an order")).toEqual(["shop_delete_order", "shop_refund"]);
  expect(await run("shop_refund", { order: "A-1" })).toEqual(['{"count":1}']);
  expect(JSON.parse(requests[0].body).parameters).toEqual({ order: "A-1" });
});

onEachStore((store) => {
  test("an agent finds and runs only what it is granted, and nobody finds another's private action", async () => {
    const gateway = await gatewayOn(store);
    for (const name of ["parcel.track", "parcel.cancel"]) await register(gateway, name);
    const person = await gateway.member("User", { kind: "human" });
    await register(person, "parcel.hide", { owner: { kind: "person", id: person.id }, visibility: "private" });
    expect(await (await searching(gateway, person.key)).names("parcel")).toContain("parcel_hide");
    expect((await (await searching(gateway)).names("parcel")).sort()).toEqual(["parcel_cancel", "parcel_track"]);

    const agent = await agentOn(gateway, [{ selector: "parcel.track" }]);
    const { names, run } = await searching(gateway, agent.key);
    expect(await names("parcel_cancel")).toEqual(["parcel_track"]);
    expect((await run("parcel_cancel"))[0]).toContain("There is no tool");
    expect((await run("parcel_track"))[0]).toContain("reference");
    await gateway.ok("PATCH", `/v1/agents/${agent.id}`, { tool_selectors: [] });
    expect([await names("parcel"), (await run("parcel_track"))[0]]).toEqual([[], expect.stringContaining("no tool")]);
  });

  test("a held call waits for a person, and its repeats join it by either address", async () => {
    const gateway = await gatewayOn(store);
    const approval = { approver_ids: [(await gateway.get("/v1/me")).principal.id] };
    const { requests } = await gateway.httpAction("refund", undefined, { approval });
    const { key } = await agentOn(gateway);
    const [{ run, call }, direct] = [await searching(gateway, key), await connectToGateway(gateway, key)];
    const [held] = await run("refund", { order: "A-1" });
    const [, interaction, job] = /approval \((\w+), job (\w+)\)\. Call foyer_job_result/.exec(held);
    expect(requests).toEqual([]);
    await gateway.post(`/v1/interactions/${interaction}/respond`, { value: true });
    expect(await call("foyer_job_result", { job_id: job })).toEqual(['{"count":1}']);
    const joined = ['{"count":1}', expect.stringContaining(`joined job ${job}`)];
    expect(await run("refund", { order: "A-1" })).toEqual(joined);
    expect(await direct.call("refund", { order: "A-1" })).toEqual(joined);
    expect(requests).toHaveLength(1);
  });

  test("a tool is looked up by its listed name alone, however that was made", async () => {
    const gateway = await gatewayOn(store);
    const long = "x".repeat(60);
    const actions = ["a.b", "a_b", "a-b", "a.bc", "1st", `${long}.a`, `${long}.b`, "c_0123abcd", "foyer_call_tool"];
    for (const name of actions) await register(gateway, name, { description: name });
    const listed = await (await connectToGateway(gateway, gateway.key)).tools();
    const { run } = await searching(gateway);
    for (const action of actions) {
      await run(listed.find(({ description }) => description === action).name);
      expect((await gateway.get("/v1/jobs")).items[0].action_name).toBe(action);
    }
    for (const name of ["a_b", "a.b", "a", "a%", "(", "A-B"]) expect((await run(name))[0]).toContain("no tool");
  });

  test("a search sees at once what another node has changed", async () => {
    const gateway = await gatewayOn(store);
    const other = store === "postgres" ? await startNode(gateway.database) : gateway;
    const { names, find } = await searching(gateway);
    expect(await names("giraffe")).toEqual([]);
    await register(other, "feed", { description: "Feed the giraffe." });
    expect(await names("giraffe")).toEqual(["feed"]);
    await other.ok("PATCH", "/v1/actions/feed", { input_schema: ORDER });
    expect((await find("giraffe"))[0].inputSchema.required).toEqual(["order"]);
    await other.ok("PATCH", "/v1/actions/feed", { description: "Feed the walrus." });
    expect([await names("giraffe"), await names("walrus")]).toEqual([[], ["feed"]]);
    await other.ok("DELETE", "/v1/actions/feed");
    expect(await names("walrus")).toEqual([]);
  });
});

test("an idempotency key in _meta reaches the action's call", async () => {
  const gateway = await gatewayOn("sqlite");
  await gateway.httpAction("charge");
  const { run } = await searching(gateway);
  const results = [];
  for (const key of ["a", "b", "a"]) results.push(...(await run("charge", {}, { idempotency_key: key })));
  expect(results).toEqual(['{"count":1}', '{"count":2}', '{"count":1}']);
});

test("namesakes do not fill a result, and large schemas do not swell it", async () => {
  const gateway = await gatewayOn("sqlite");
  const input_schema = { type: "object", properties: { note: { description: "word ".repeat(3000) } } };
  for (const service of ["north", "south", "east", "west"])
    await register(gateway, `${service}.create_account`, { input_schema });
  await register(gateway, "enrol", { description: "Take on a new member of staff, who then has an account." });
  const { names, find, call } = await searching(gateway);
  expect((await names("create account"))[2]).toBe("enrol");
  const [text, note] = await call("foyer_find_tools", { query: "create account" });
  expect([text.length < 24_000, note]).toEqual([true, expect.stringContaining("left out")]);
  expect((await find("west.create_account"))[0]).toMatchObject({ name: "west_create_account", inputSchema: {} });
});

test("a mistake is named", async () => {
  const gateway = await gatewayOn("sqlite");
  await register(gateway, "refund", { input_schema: ORDER });
  const { call, run } = await searching(gateway);
  expect((await call("foyer_find_tools", { query: " " }))[0]).toContain("query");
  expect((await call("foyer_find_tools", { query: "?!" }))[1]).toContain("Try other words");
  expect((await call("foyer_call_tool", { name: "refund", order: "A-1" }))[0]).toContain("order");
  expect((await run("refund", '{"order":"A-1"}'))[0]).toContain("input");
  expect((await run("refund"))[0]).toContain("input.order");
  expect((await run("refnud"))[0]).toContain("refund");
  expect((await gateway.get("/v1/jobs")).items).toEqual([]);
  const { status, body } = await gateway.send("POST", "/mcp?tools=serch", {});
  expect([status, body.error.message]).toEqual([400, expect.stringContaining("must be search")]);
});
