import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { verifyDelivery } from "../../src/sdk/receiver.ts";
import { foyer } from "../support/command.ts";
import { signedIn } from "../support/console.ts";
import { agentOn, contentsOf, gatewayOn, onEachStore, startNode } from "../support/gateway.ts";
import { postJson } from "../support/inbox.ts";
import { mailServer, upstreamServer } from "../support/providers.ts";
import { serve } from "../support/servers.ts";

const PATIENCE = { timeout: 15_000 };

async function withApprovers(store) {
  const gateway = await gatewayOn(store);
  const role = await gateway.post("/v1/roles", { name: "Reviewers", permissions: [] });
  const reviewer = async (kind = "human") => {
    const member = await gateway.member("User", { kind });
    const assignment = await gateway.post("/v1/role-assignments", { principal_id: member.id, role_id: role.id });
    return { ...member, loseRole: () => gateway.ok("DELETE", `/v1/role-assignments/${assignment.id}`) };
  };
  const policy = (name, actions, fields = {}, approval = {}) =>
    gateway.post("/v1/policies", {
      name,
      actions,
      approval: { approver_roles: ["Reviewers"], ...approval },
      ...fields,
    });
  const answer = (who, { interaction_id }, value = true) =>
    who.send("POST", `/v1/interactions/${interaction_id}/respond`, { value });
  const ends = ({ job_id }, expected) =>
    expect.poll(() => gateway.get(`/v1/jobs/${job_id}`), PATIENCE).toMatchObject(expected);
  const connect = (who, prefix, { credentials }, owner = undefined) =>
    who.post("/v1/accounts", { provider: "mcp", name: prefix, prefix, credentials, owner });
  return { gateway, role, ana: await reviewer(), reviewer, policy, answer, ends, connect };
}

onEachStore((store) => {
  test("a policy holds calls of every kind, also of tools that come later, and a role supplies only people", async () => {
    const { gateway, ana, reviewer, policy, answer, ends, connect } = await withApprovers(store);
    const robot = await reviewer("service");
    await policy("all", ["crm.add*", "time.now", "*_refund"]);
    const crm = await upstreamServer();
    await connect(gateway, "crm", crm);
    const { requests } = await gateway.httpAction("big_refund");
    await gateway.httpAction("refunds");
    expect((await gateway.invoke("refunds")).status).toBe(200);
    const calls = [
      await gateway.invoke("crm.addNote", { text: "a" }),
      await gateway.invoke("time.now"),
      await gateway.invoke("big_refund"),
    ];
    expect(calls.map(({ status }) => status)).toEqual([202, 202, 202]);
    expect(await (await fetch(`${gateway.url}/metrics`)).text()).toContain("foyer_approvals_waiting 3");
    expect((await answer(robot, calls[0].body)).status).toBe(404);
    expect((await ana.invoke("time.now")).status).toBe(403);
    expect([crm.calls, requests]).toEqual([[], []]);
    for (const { body } of calls) {
      await answer(ana, body);
      await ends(body, { status: "completed", decided_by: ana.id });
    }
    expect([crm.calls, requests.length]).toEqual([["a"], 1]);
    expect((await gateway.get("/v1/catalog/actions/crm.addNote")).policies).toEqual(["all"]);
    expect((await (await signedIn(gateway.url, ana.key)).get("policies")).text).toContain("3 actions");
    expect((await ana.send("PATCH", "/v1/actions/big_refund", { title: "Mine" })).status).toBe(403);
  });

  test("each matching rule must be met, and one no denies", async () => {
    const { gateway, ana, reviewer, policy, answer, ends } = await withApprovers(store);
    const [ben, boss] = [await reviewer(), await gateway.member("User", { kind: "human" })];
    const { requests } = await gateway.httpAction("refund", undefined, { approval: { approver_ids: [boss.id] } });
    await policy("money", ["refund"]);
    const held = (await gateway.invoke("refund")).body;
    for (const who of [ana, ben]) expect((await answer(who, held)).body.status).toBe("pending");
    expect((await gateway.get(`/v1/jobs/${held.job_id}`)).state).toBe("waiting");
    await answer(boss, held);
    await ends(held, { status: "completed" });
    const denied = (await gateway.invoke("refund")).body;
    await answer(boss, denied);
    await answer(ana, denied, false);
    await ends(denied, { outcome: "not_sent", error_type: "approval_denied" });
    expect(requests).toHaveLength(1);
  });

  test("only a read-only mark that an admin made or accepted exempts a call, or satisfies a selector", async () => {
    const { gateway, policy, connect } = await withApprovers(store);
    const builder = await gateway.member("User", { kind: "human" });
    await policy("writes", ["*"], { writes_only: true });
    const reading = await upstreamServer({ annotations: { readOnlyHint: true } });
    await connect(gateway, "ours", reading);
    await connect(builder, "mine", reading, { kind: "person" });
    const annotations = { read_only: true };
    const { url } = await gateway.httpAction("by_admin", undefined, { annotations });
    await builder.post("/v1/actions", { name: "by_builder", endpoint_url: url, annotations, owner: { kind: "team" } });
    const agent = await agentOn(gateway, [
      { selector_type: "wildcard", read_only: true },
      { selector_type: "group", selector: "ours", exclude: true },
    ]);
    const statuses = async (who, names) => {
      const answers = await Promise.all(names.map((name) => who.invoke(name, { text: "a" })));
      return answers.map(({ status }) => status);
    };
    expect(await statuses(builder, ["ours.addNote", "mine.addNote", "by_admin", "by_builder"])).toEqual([
      200, 202, 200, 202,
    ]);
    expect(await statuses(agent, ["ours.addNote", "by_admin", "by_builder"])).toEqual([403, 200, 403]);
    const tools = (await gateway.get(`/v1/agents/${agent.id}/tools`)).tools.map(({ name }) => name);
    expect(tools.filter((name) => /^(by_|ours|email)/.test(name))).toEqual(["by_admin"]);
    await gateway.ok("PATCH", "/v1/actions/by_builder", { annotations });
    await builder.ok("PATCH", "/v1/actions/by_admin", { endpoint_url: `${url}/delete` });
    expect(await statuses(builder, ["by_admin", "by_builder"])).toEqual([202, 200]);
  });

  test("a policy's condition lets a call through only where no caller could slip past it", async () => {
    const { gateway, policy } = await withApprovers(store);
    await policy("large", ["pay.*"], {}, { when: { properties: { cents: { minimum: 100 } } } });
    const input_schema = { type: "object", required: ["cents"], properties: { cents: { type: "number" } } };
    await gateway.httpAction("pay.typed", undefined, { input_schema });
    await gateway.httpAction("pay.loose");
    const status = async (name, cents) => (await gateway.invoke(name, { cents })).status;
    expect([await status("pay.typed", 1), await status("pay.typed", 100), await status("pay.loose", 1)]).toEqual([
      200, 202, 202,
    ]);
  });

  test("a new address, operation or policy, or a lost role, withdraws a waiting call, and a refresh does not", async () => {
    const { gateway, role, ana, reviewer, policy, answer, ends, connect } = await withApprovers(store);
    await policy("crm", ["crm.*"]);
    const annotations = {};
    const [first, second] = [await upstreamServer(), await upstreamServer({ annotations })];
    const { id } = await connect(gateway, "crm", first);
    const hold = async () => (await gateway.invoke("crm.addNote", { text: "a" })).body;
    const kept = await hold();
    await gateway.ok("PATCH", `/v1/accounts/${id}`, {
      credentials: { ...first.credentials, headers: { "x-key": "new" } },
    });
    await answer(ana, kept);
    await ends(kept, { status: "completed" });
    for (const change of [
      () => gateway.ok("PATCH", `/v1/accounts/${id}`, { credentials: second.credentials }),
      () => Object.assign(annotations, { destructiveHint: true }) && gateway.ok("PATCH", `/v1/accounts/${id}`, {}),
      () => policy("second", ["*"]),
      () => gateway.ok("DELETE", "/v1/policies/second"),
    ]) {
      const held = await hold();
      await change();
      expect((await answer(ana, held)).status).toBe(409);
      await ends(held, { outcome: "not_sent", error_type: "definition_changed" });
    }
    expect((await gateway.send("DELETE", `/v1/roles/${role.id}`)).status).toBe(409);
    const ben = await reviewer();
    const held = await hold();
    await ana.loseRole();
    expect((await answer(ana, held)).status).toBe(403);
    await ben.loseRole();
    await ends(held, { outcome: "not_sent", error_type: "no_approver" });
    expect((await gateway.get("/v1/catalog/actions/crm.addNote")).readiness).toBe("needs_setup");
    expect([first.calls, second.calls]).toEqual([["a"], []]);
  });

  test("notices are signed, hold no input, outlast a failure and a restart, and are held by no policy", async () => {
    const { gateway, policy } = await withApprovers(store);
    const mail = await mailServer();
    await gateway.post("/v1/accounts", { provider: "email", name: "Mail", credentials: mail.credentials() });
    const chat = await serve((_request, response) => response.writeHead(chat.requests.length > 1 ? 200 : 500).end());
    const notify = { to: ["ops@example.test"], url: `${chat.url}/hook-secret` };
    const created = await policy("all", ["*"], {}, { notify });
    const { signing_secret: secret } = await gateway.post("/v1/notices/secret/rotate");
    await gateway.httpAction("refund");
    await gateway.post("/v1/actions", { name: "book", endpoint_kind: "inbox", public: true, notify });
    const held = (await gateway.invoke("refund", { note: "<!channel> *now*" })).body;
    await expect.poll(() => [chat.requests.length, mail.mails.length], PATIENCE).toEqual([1, 1]);
    await gateway.kill("SIGTERM");
    const restarted = await startNode(gateway.database);
    await expect.poll(() => chat.requests.length, PATIENCE).toBe(2);
    const { body, headers } = chat.requests[1];
    await verifyDelivery({ body, headers }, { secret });
    const link = `${restarted.url}/console/approvals?id=${held.interaction_id}`;
    expect(JSON.parse(body).text).toBe(`A call of \`refund\` waits for approval: ${link}`);
    expect(mail.mails[0].raw).toContain("Subject: A call of refund waits for approval");

    expect((await postJson(`${restarted.url}/public/default/book`, { name: "@everyone" })).status).toBeLessThan(300);
    await expect.poll(() => [chat.requests.length, mail.mails.length], PATIENCE).toEqual([3, 2]);
    expect(JSON.parse(chat.requests[2].body).parameters).toMatchObject({ type: "inbox.received", action_name: "book" });
    expect(chat.requests.map((request) => request.body).join()).not.toMatch(/channel|everyone/);
    const seen = [
      created,
      await restarted.get("/v1/catalog/actions"),
      await contentsOf(gateway.database),
      gateway.output,
    ];
    expect(JSON.stringify(seen)).not.toContain("hook-secret");
  });

  test("an admin creates and deletes a policy in the console, and reads the audit events there", async () => {
    const { gateway, ana, ends } = await withApprovers(store);
    const [admin, member] = [await signedIn(gateway.url, gateway.key), await signedIn(gateway.url, ana.key)];
    const url = `${(await serve()).url}/hook-secret`;
    const form = { name: "<b>clock", actions: "time.*, crm.*", approver_roles: "Reviewers", url };
    const refused = await admin.post("policies", { ...form, actions: "time/now" });
    expect([refused.status, refused.text]).toEqual([400, expect.stringMatching(/actions\.0.*value="time\/now"/s)]);
    expect((await member.post("policies", form)).status).toBe(403);
    expect((await admin.post("policies", form)).status).toBe(303);
    const [{ id, actions }] = (await gateway.get("/v1/policies")).items;
    expect(actions).toEqual(["time.*", "crm.*"]);
    const held = await gateway.invoke("time.now");
    expect((await member.post(`delete-policy?id=${id}`)).status).toBe(403);
    expect((await admin.post(`delete-policy?id=${id}`)).status).toBe(303);
    await ends(held.body, { outcome: "not_sent" });

    expect((await member.get("events")).status).toBe(403);
    const { text } = await admin.get("events");
    expect(text).toMatch(/policy\.deleted.*&lt;b&gt;clock.*policy\.created/s);
    expect(text).not.toContain("hook-secret");
  });

  test("bad input names its field and stores nothing, and only an admin changes a policy or names a notice", async () => {
    const { gateway, ana } = await withApprovers(store);
    const approval = { approver_ids: [ana.id] };
    for (const [field, fields] of [
      ["actions", { actions: [] }],
      ["actions.0", { actions: ["crm.*, git.*"] }],
      ["approval.approver_ids", { approval: {} }],
      ["approval.approver_roles.0", { approval: { approver_roles: ["Nobody"] } }],
      ["approval.when.cents", { approval: { ...approval, when: { cents: 1 } } }],
      ["approval.notify", { approval: { ...approval, notify: {} } }],
      ["approval.notify", { approval: { ...approval, notify: { to: ["a@example.test"] } } }],
      ["approval.notify.url", { approval: { ...approval, notify: { url: "chat/hook" } } }],
    ]) {
      const { status, body } = await gateway.send("POST", "/v1/policies", {
        name: "p",
        actions: ["*"],
        approval,
        ...fields,
      });
      expect([status, body.error.details.field]).toEqual([400, field]);
    }
    expect((await ana.send("POST", "/v1/policies", { name: "p", actions: ["*"], approval })).status).toBe(403);
    const notifying = { name: "a", endpoint_kind: "worker", approval: { ...approval, notify: { url: gateway.url } } };
    expect((await ana.send("POST", "/v1/actions", notifying)).status).toBe(403);
    expect((await gateway.get("/v1/policies")).items).toEqual([]);
  });
});

test("over MCP, a repeat of a read-only call that a policy holds joins it, and asks nobody again", async () => {
  const { gateway, ana, policy, answer } = await withApprovers("sqlite");
  await policy("clock", ["time.now"]);
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${gateway.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${gateway.url}/mcp`), { requestInit }));
  const call = () => client.callTool({ name: "time_now", arguments: {} });
  await call();
  const [{ id }] = (await ana.get("/v1/interactions")).items;
  await answer(ana, { interaction_id: id });
  expect(JSON.stringify(await call())).toContain("weekday");
  expect((await ana.get("/v1/interactions")).items).toHaveLength(1);
  await client.close();
});

test("a notice's address passes the guard", async () => {
  const gateway = await gatewayOn("sqlite", { allowPrivate: false });
  const approval = { approver_roles: ["Owner"], notify: { url: (await serve()).url } };
  const { body } = await gateway.send("POST", "/v1/policies", { name: "p", actions: ["*"], approval });
  expect(body.error.message).toMatch(/^approval.notify.url is refused/);
});

test("the command makes and changes a policy, and an agent that excludes", async () => {
  const gateway = await gatewayOn("sqlite");
  const env = { FOYER_URL: gateway.url, FOYER_API_KEY: gateway.key };
  const run = async (words) => JSON.parse((await foyer(["gateway", ...words.split(" "), "--json"], { env })).stdout);
  const { url } = await serve();
  await run(`policies create p --actions crm.* --approver-roles Owner --notify ${url}/a,b`);
  expect(await run("policies update p --writes-only")).toMatchObject({
    actions: ["crm.*"],
    writes_only: true,
    approval: { approver_roles: ["Owner"], notify: { url: `${new URL(url).origin}/***` } },
  });
  expect((await run("agents create a --read-only-tools * --exclude time.now")).tool_selectors).toEqual([
    { selector_type: "wildcard", selector: "*", read_only: true },
    { selector_type: "exact", selector: "time.now", exclude: true },
  ]);
});
