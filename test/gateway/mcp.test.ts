import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { CLIENT_KINDS, officialClient } from "../support/clients.ts";
import { agentOn, gatewayOn, inDatabase, json, onEachStore, turnOf } from "../support/gateway.ts";
import { mailServer } from "../support/providers.ts";

async function connect(gateway, key, kind = "v2 modern") {
  const client = officialClient(kind);
  const Transport = kind === "v1" ? TransportV1 : StreamableHTTPClientTransport;
  await client.connect(
    new Transport(new URL(`${gateway.url}/mcp`), { requestInit: { headers: { authorization: `Bearer ${key}` } } }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input = {}, _meta = undefined) =>
    (await client.callTool({ name, arguments: input, _meta })).content.map(({ text }) => text);
  return { call, tools: async () => (await client.listTools()).tools };
}

const withContext = (_request, response) =>
  json(
    response,
    { output: { ok: true }, context: [{ name: "board", content: "B4" }] },
    "application/vnd.mobius.action+json",
  );

onEachStore((store) => {
  test.each(CLIENT_KINDS)(
    "a %s client gets its key's actions, with context for an agent and none for others",
    async (kind) => {
      const gateway = await gatewayOn(store);
      const { requests } = await gateway.httpAction("locker.hold", withContext);
      const agent = await agentOn(gateway, [{ selector: "locker.hold" }]);
      const { call, tools } = await connect(gateway, agent.key, kind);
      expect((await tools()).map(({ name }) => name)).toEqual(["locker_hold"]);
      expect(await call("locker_hold")).toEqual(['{"ok":true}', "Context app-board:\nB4"]);
      expect((await call("time_now"))[0]).toContain("There is no tool");
      const [session] = (await agent.get("/v1/sessions")).items;
      expect((await agent.get(`/v1/sessions/${session.id}/turns`)).items).toMatchObject([{ status: "completed" }]);

      const turn = await turnOf(agent, agent.id);
      const _meta = { session_id: turn.sessionId, turn_id: turn.id, idempotency_key: "c1" };
      expect(await call("locker_hold", {}, _meta)).toEqual(await call("locker_hold", {}, _meta));
      expect(await turn.messages("include=context")).toHaveLength(3);
      expect(await (await connect(gateway, gateway.key, kind)).call("locker_hold")).toEqual(['{"ok":true}']);
      expect(requests).toHaveLength(3);
    },
  );

  test("a resent call joins its job while that is open, unknown or under a minute old, and says so", async () => {
    const gateway = await gatewayOn(store);
    const { requests } = await gateway.httpAction("pay", ({ body }, response) =>
      body.includes("lost") ? response.destroy() : json(response, {}),
    );
    const agent = await agentOn(gateway);
    const { call } = await connect(gateway, agent.key);
    const answers = await Promise.all([1, 2, 3].map(() => call("pay", { cents: 1 })));
    expect(answers.filter(([, note]) => note?.includes("did not run it again"))).toHaveLength(2);
    expect((await agent.get("/v1/sessions")).items).toHaveLength(1);
    await call("pay", { lost: true });
    await inDatabase(gateway.database, "update jobs set finished_at = finished_at - 60000");
    expect(await call("pay", { lost: true })).toEqual([
      expect.stringContaining("Do not repeat it blindly"),
      expect.stringContaining("joined"),
    ]);
    expect(await call("pay", { cents: 1 })).toEqual(["{}"]);
    expect(requests).toHaveLength(3);
    expect(await call("uuid_generate")).not.toEqual(await call("uuid_generate"));
  });

  test("two people who drive one agent never share a job, since each may act through their own account", async () => {
    const gateway = await gatewayOn(store);
    const { mails, credentials } = await mailServer();
    const agent = await agentOn(gateway, undefined, { integration_access: [{ provider: "email", act_as_user: true }] });
    const mail = { to: "guest@example.test", subject: "Hello", text: "Hello" };
    for (const name of ["ana", "ben"]) {
      const person = await gateway.member("User", { kind: "human" });
      const account = { provider: "email", name, credentials: credentials(name), owner: { kind: "person" } };
      await person.post("/v1/accounts", account);
      const { id: session_id } = await person.post("/v1/sessions", { agent_id: agent.id });
      const { call } = await connect(gateway, person.key);
      for (const idempotency_key of [undefined, undefined, "k", "k"])
        await call("email_send", mail, { session_id, idempotency_key });
    }
    expect(mails.map(({ user }) => user)).toEqual(["ana", "ana", "ben", "ben"]);
  });
});

test("tool names and schemas are ones that clients accept, and the real schema still checks input", async () => {
  const gateway = await gatewayOn("sqlite");
  const input_schema = {
    $defs: { node: { type: "object", properties: { next: { $ref: "#/$defs/node" }, tags: { type: "array" } } } },
    oneOf: [
      { properties: { a: { $ref: "#/$defs/node" } }, required: ["a"] },
      { properties: { b: { type: ["string", "null"], format: "email" } }, required: ["b"] },
    ],
  };
  for (const name of ["a.b", "a_b", "9".repeat(128)]) await gateway.httpAction(name, undefined, { input_schema });
  const { tools, call } = await connect(gateway, gateway.key, "v1");
  const listed = await tools();
  expect(new Set(listed.map(({ name }) => name)).size).toBe(6);
  for (const { name, inputSchema } of listed) {
    expect(name).toMatch(/^[a-z_][\w-]{0,55}$/);
    expect(JSON.stringify(inputSchema)).not.toMatch(/\$ref|\$defs|oneOf|"format"/);
  }
  expect(listed[0].inputSchema).toMatchObject({
    type: "object",
    properties: { a: { properties: { tags: { items: {} } } }, b: { type: "string" } },
  });
  expect((await call(listed[0].name))[0]).toContain("oneOf");
  const post = (headers) => fetch(`${gateway.url}/mcp`, { method: "POST", headers, body: "{}" });
  expect([
    (await post({})).status,
    (await post({ authorization: `Bearer ${gateway.key}`, origin: "https://other.example.test" })).status,
  ]).toEqual([401, 403]);
});
