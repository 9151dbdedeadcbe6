import { expect, test } from "vitest";
import { CLIENT_KINDS } from "../support/clients.ts";
import { agentOn, gatewayOn, inDatabase, json, onEachStore, turnOf } from "../support/gateway.ts";
import { connectToGateway as connect } from "../support/gateway-mcp.ts";
import { mailServer, upstreamServer } from "../support/providers.ts";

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
      expect((await tools()).map(({ name }) => name)).toEqual(["locker_hold", "foyer_job_result"]);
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
  expect(new Set(listed.map(({ name }) => name)).size).toBe(7);
  for (const { name, inputSchema } of listed) {
    expect(name).toMatch(/^[a-z_][\w-]{0,55}$/);
    expect(JSON.stringify(inputSchema)).not.toMatch(/\$ref|\$defs|oneOf|"format"/);
  }
  expect(listed[0].inputSchema).toMatchObject({
    type: "object",
    properties: {
      a: { anyOf: [{ properties: { tags: { items: {} } } }, {}] },
      b: { anyOf: [{}, { anyOf: [{ type: "string" }, { type: "null" }] }] },
    },
  });
  expect((await call(listed[0].name))[0]).toContain("oneOf");
  const post = (headers) => fetch(`${gateway.url}/mcp`, { method: "POST", headers, body: "{}" });
  expect([
    (await post({})).status,
    (await post({ authorization: `Bearer ${gateway.key}`, origin: "https://other.example.test" })).status,
  ]).toEqual([401, 403]);
});

test("a listing keeps every variant, names the fields that it cannot list, and calls a write destructive by default", async () => {
  const gateway = await gatewayOn("sqlite");
  const variant = (method, field) => ({
    type: "object",
    properties: { method: { const: method }, [field]: { type: "string" } },
    required: ["method", field],
    additionalProperties: false,
  });
  await gateway.httpAction("pay", undefined, {
    input_schema: { oneOf: [variant("card", "token"), variant("bank", "iban")] },
  });
  await gateway.httpAction("size", undefined, {
    input_schema: { properties: { größe: { type: "integer" } }, required: ["größe"], additionalProperties: false },
    annotations: { destructive: false },
  });
  const tools = Object.fromEntries(
    (await (await connect(gateway, gateway.key)).tools()).map((tool) => [tool.name, tool]),
  );
  expect(tools.pay.inputSchema).toMatchObject({
    properties: { method: { enum: ["card", "bank"] }, token: { type: "string" }, iban: { type: "string" } },
    required: ["method"],
  });
  expect(tools.size.inputSchema).toEqual({
    type: "object",
    properties: {},
    description: 'It also takes these fields. "größe" (required): {"type":"integer"}',
  });
  expect(["pay", "size", "time_now"].map((name) => tools[name].annotations.destructiveHint)).toEqual([
    true,
    false,
    false,
  ]);
});

test("an upstream server's images and resources reach the client as such, beside its structured content", async () => {
  const gateway = await gatewayOn("sqlite");
  const image = { type: "image", data: "aGVsbG8=", mimeType: "image/png" };
  const file = { type: "resource", resource: { uri: "file:///a.pdf", blob: "aGVsbG8=" } };
  const results = {
    plain: { content: [image, file] },
    structured: { content: [image], structuredContent: { width: 4 } },
  };
  const { credentials } = await upstreamServer({ answer: (note) => results[note] });
  await gateway.post("/v1/accounts", { provider: "mcp", name: "CRM", prefix: "crm", credentials });
  const { client } = await connect(gateway, gateway.key);
  const contentOf = async (text) => (await client.callTool({ name: "crm_addNote", arguments: { text } })).content;
  expect(await contentOf("plain")).toEqual([image, file]);
  expect(await contentOf("structured")).toEqual([{ type: "text", text: '{"width":4}' }, image]);
});
