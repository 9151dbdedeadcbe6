import { expect, test } from "vitest";
import { agentOn, gate, gatewayOn, inDatabase, onEachStore, startNode, turnOf } from "../support/gateway.ts";
import { mailServer, upstreamServer } from "../support/providers.ts";

const MAIL = { to: "guest@example.test", subject: "Your table", text: "Friday at 19:30." };
const connectMail = (api, credentials, owner = undefined) =>
  api.post("/v1/accounts", { provider: "email", name: "Mail", credentials, owner });

onEachStore((store) => {
  test("email.send goes through an account whose credentials are never read back", async () => {
    const gateway = await gatewayOn(store);
    const { mails, credentials } = await mailServer();
    expect(await gateway.get("/v1/catalog/actions/email.send")).toMatchObject({
      definition_scope: "platform",
      readiness_reason: "not_configured",
    });
    expect((await gateway.invoke("email.send", MAIL)).status).toBe(409);
    const account = await connectMail(gateway, credentials());
    expect((await gateway.invoke("email.send", MAIL)).body).toMatchObject({
      status: "completed",
      output: { accepted: [MAIL.to] },
    });
    expect(mails).toMatchObject([
      { to: [MAIL.to], raw: expect.stringMatching(/Subject: Your table\r\n.*Friday at 19:30\./s) },
    ]);
    expect((await gateway.invoke("email.send", { ...MAIL, to: "nobody@example.test" })).body.outcome).toBe("not_sent");

    await gateway.ok("PATCH", `/v1/accounts/${account.id}`, {
      credentials: { ...credentials(), password: "old-password" },
    });
    const refused = (await gateway.invoke("email.send", MAIL)).body;
    expect(refused.outcome).toBe("not_sent");
    const seen = [
      account,
      refused,
      await gateway.get("/v1/accounts"),
      await inDatabase(gateway.database, "select * from accounts"),
      gateway.output,
    ];
    expect(JSON.stringify(seen)).not.toContain("-password");
  });

  test("an account revoked between its choice and the call is a denial, and no other is tried", async () => {
    const gateway = await gatewayOn(store);
    let pause = { reached: gate(), release: gate() };
    const holdUp = () => {
      pause?.reached.open();
      return Promise.resolve(pause?.release.opened);
    };
    const [mail, crm] = [await mailServer({ onLogin: holdUp }), await upstreamServer({ onRequest: holdUp })];
    const agent = await agentOn(gateway);
    for (const [name, input, fields] of [
      ["email.send", MAIL, { provider: "email", credentials: mail.credentials() }],
      ["crm.addNote", { text: "Hi" }, { provider: "mcp", prefix: "crm", credentials: crm.credentials }],
    ]) {
      pause = undefined;
      await gateway.post("/v1/accounts", { name: "Shared", ...fields });
      const own = await gateway.post("/v1/accounts", {
        name: "Own",
        owner: { kind: "agent", id: agent.id },
        ...fields,
      });
      pause = { reached: gate(), release: gate() };
      const answer = agent.invoke(name, input, "k");
      await pause.reached.opened;
      await gateway.ok("DELETE", `/v1/accounts/${own.id}`);
      pause.release.open();
      const { body } = await answer;
      expect(body).toMatchObject({ outcome: "not_sent", error_type: "account_denied" });
      expect((await agent.invoke(name, input, "k")).body).toEqual(body);
      expect((await gateway.get(`/v1/jobs/${body.job_id}`)).account_id).toBe(own.id);
    }
    expect([mail.mails, crm.calls]).toEqual([[], []]);
  });

  test("each caller gets its own account, then the organization's, and a pin allows no other", async () => {
    const gateway = await gatewayOn(store);
    const { mails, credentials } = await mailServer();
    const ana = await gateway.member("User", { kind: "human" });
    const shared = await connectMail(gateway, credentials("org"));
    const personal = await connectMail(ana, credentials("ana"), { kind: "person" });
    expect(
      (await ana.send("POST", "/v1/accounts", { provider: "email", name: "Ours", credentials: credentials() })).status,
    ).toBe(403);
    expect((await gateway.send("GET", `/v1/accounts/${personal.id}`)).status).toBe(404);
    expect((await gateway.invoke("email.send", MAIL, undefined, { account_id: personal.id })).status).toBe(403);

    const asAgent = async (access) =>
      (
        await turnOf(
          ana,
          (
            await agentOn(gateway, undefined, { integration_access: [{ provider: "email", ...access }] })
          ).id,
        )
      ).call;
    const [plain, asUser, pinned] = [
      await asAgent({}),
      await asAgent({ act_as_user: true }),
      await asAgent({ act_as_user: true, pin: shared.id }),
    ];
    for (const call of [gateway.invoke, ana.invoke, plain, asUser, pinned]) await call("email.send", MAIL);
    expect(mails.map(({ user }) => user)).toEqual(["org", "ana", "org", "ana", "org"]);
    await gateway.ok("DELETE", `/v1/accounts/${shared.id}`);
    expect((await pinned("email.send", MAIL)).body.error.code).toBe("account_denied");
  });

  test("only an admin puts a shared action in front of the tool of another person's account", async () => {
    const gateway = await gatewayOn(store);
    const { calls, credentials } = await upstreamServer({ tool: "note" });
    const [ana, ben] = [
      await gateway.member("User", { kind: "human" }),
      await gateway.member("User", { kind: "human" }),
    ];
    await ana.post("/v1/accounts", {
      provider: "mcp",
      name: "CRM",
      prefix: "crm",
      credentials,
      owner: { kind: "person" },
    });
    const action = { name: "crm.note", endpoint_kind: "worker" };
    const shared = { visibility: "organization" };
    expect((await ben.send("POST", "/v1/actions", { ...action, ...shared })).status).toBe(403);
    const { id } = await ben.post("/v1/actions", action);
    const share = { ...shared, confirm_audience_expansion: true };
    expect((await ben.send("PATCH", `/v1/resources/action/${id}/ownership`, share)).status).toBe(403);
    await ben.post("/v1/actions", { ...action, ...shared, name: "crm.other" });
    await ana.invoke("crm.note", { text: "Mine" });
    expect(calls).toEqual(["Mine"]);
  });

  test("an MCP server's tools join the catalog under the account's prefix", async () => {
    const gateway = await gatewayOn(store);
    const { calls, credentials } = await upstreamServer();
    const connect = (fields) =>
      gateway.send("POST", "/v1/accounts", { provider: "mcp", name: "CRM", prefix: "crm", credentials, ...fields });
    expect((await connect({ credentials: { ...credentials, token: "wrong" } })).body.error.details.field).toBe(
      "credentials",
    );
    expect((await connect({ prefix: "time" })).body.error.details.field).toBe("prefix");
    expect((await connect({})).body.actions).toEqual(["crm.addNote"]);
    expect(await gateway.get("/v1/catalog/actions/crm.addNote")).toMatchObject({
      integration: "crm",
      readiness: "ready",
      input_schema: { required: ["text"] },
    });
    const note = async (text) => (await gateway.invoke("crm.addNote", { text })).body;
    expect((await note("Hi")).output).toEqual({ content: [{ type: "text", text: "Noted: Hi" }] });
    expect([(await note("fail")).outcome, (await note("drop")).outcome, (await note(7)).error.details.field]).toEqual([
      "unconfirmed",
      "unknown",
      "input.text",
    ]);
    expect(calls).toEqual(["Hi", "fail"]);
    expect(
      (await (await gateway.member("User")).send("POST", "/v1/actions", { name: "crm.other", endpoint_kind: "worker" }))
        .status,
    ).toBe(403);
  });
});

test("no text can add a header or a recipient to an email", async () => {
  const gateway = await gatewayOn("sqlite");
  const { mails, credentials } = await mailServer();
  await connectMail(gateway, credentials());
  const tries = [
    { subject: "Hi\r\nBcc: x@example.test" },
    { to: `${MAIL.to}, x@example.test` },
    { to: [`${MAIL.to}\n`] },
    { reply_to: `${MAIL.to}\nBcc: x@example.test` },
    { bcc: "x@example.test" },
  ];
  for (const change of tries)
    expect((await gateway.invoke("email.send", { ...MAIL, ...change })).body.error.details.field).toContain(
      `input.${Object.keys(change)[0]}`,
    );
  await gateway.invoke("email.send", {
    ...MAIL,
    subject: "Zoë\u2028Bcc: x@example.test",
    text: "Bcc: x@example.test\r\n.\r\nRCPT TO:<x@example.test>\r\n",
  });
  expect(mails).toMatchObject([{ to: [MAIL.to] }]);
  expect(mails[0].raw.split("\r\n\r\n")[0]).not.toMatch(/^bcc/im);
});

test("both providers pass the address guard, when connected and when called", async () => {
  const allowing = await gatewayOn("sqlite");
  const [mail, crm] = [await mailServer(), await upstreamServer()];
  const accounts = [
    { provider: "email", name: "a", credentials: mail.credentials() },
    { provider: "mcp", name: "b", prefix: "crm", credentials: crm.credentials },
  ];
  for (const account of accounts) await allowing.post("/v1/accounts", account);
  await allowing.kill();
  const gateway = await startNode(allowing.database, { allowPrivate: false });
  for (const account of accounts)
    expect((await gateway.send("POST", "/v1/accounts", account)).body.error.message).toContain("--allow-private");
  for (const call of [
    ["email.send", MAIL],
    ["crm.addNote", { text: "Hi" }],
  ])
    expect((await gateway.invoke(...call)).body.error_type).toBe("address_refused");
  expect([mail.mails, crm.calls]).toEqual([[], []]);
});
