import { Client } from "@deepnoodle/mobius";
import { expect, test } from "vitest";
import { foyer } from "../support/command.ts";
import { signedIn } from "../support/console.ts";
import { agentOn, gatewayOn, onEachStore, startNode, turnOf } from "../support/gateway.ts";

const input_schema = {
  type: "object",
  required: ["cents"],
  properties: { cents: { type: "number" }, note: { type: "string" } },
};

async function withRefund(store, rule = {}) {
  const gateway = await gatewayOn(store);
  const [ana, ben] = [await gateway.member("User", { kind: "human" }), await gateway.member("User", { kind: "human" })];
  const approval = { approver_ids: [ana.id, ben.id], when: { properties: { cents: { minimum: 100 } } }, ...rule };
  const { requests, url } = await gateway.httpAction("refund", undefined, { input_schema, approval });
  const hold = async (who = gateway, key = undefined) => (await who.invoke("refund", { cents: 450 }, key)).body;
  const answer = (who, { interaction_id }, value) =>
    who.send("POST", `/v1/interactions/${interaction_id}/respond`, { value });
  const ends = ({ job_id }, expected) => expect.poll(() => gateway.get(`/v1/jobs/${job_id}`)).toMatchObject(expected);
  return { gateway, ana, ben, approval, requests, url, hold, answer, ends };
}

onEachStore((store) => {
  test("a held refund approved twice at once runs its stored input once, and other input needs its own approval", async () => {
    const { gateway, ana, ben, requests, hold, answer, ends } = await withRefund(store);
    expect((await gateway.invoke("refund", { cents: 99 })).body.status).toBe("completed");
    const held = await hold(gateway, "k");
    expect(await gateway.invoke("refund", { cents: 450 }, "k")).toMatchObject({ status: 202, body: held });
    expect((await ana.get("/v1/interactions?inbox=true")).items).toMatchObject([
      { id: held.interaction_id, status: "pending", context: { input: { cents: 450 } } },
    ]);
    const answers = await Promise.all([answer(ana, held, true), answer(ben, held, true)]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    await ends(held, { status: "completed" });
    const larger = await gateway.invoke("refund", { cents: 45_000 });
    expect(larger.status).toBe(202);
    expect(requests.map(({ body }) => JSON.parse(body).parameters.cents)).toEqual([99, 450]);
    const decider = answers.find(({ status }) => status === 200).body.resolved_by;
    expect((await gateway.get(`/v1/action-invocations?job_id=${held.job_id}`)).items).toMatchObject([
      { decided_by: decider },
    ]);
  });

  test("the wait survives a restart", async () => {
    const { gateway, ana, hold, requests } = await withRefund(store);
    const held = await hold(gateway, "k");
    await gateway.kill();
    const restarted = await startNode(gateway.database);
    const { code } = await foyer(["gateway", "interactions", "approve", held.interaction_id], {
      env: { FOYER_URL: restarted.url, FOYER_API_KEY: ana.key },
    });
    expect([code, (await restarted.invoke("refund", { cents: 450 }, "k")).body.status, requests.length]).toEqual([
      0,
      "completed",
      1,
    ]);
  });

  test("nothing is sent after a no, a cancelled turn, lost rights or a changed definition", async () => {
    const { gateway, ana, requests, url, hold, answer, ends } = await withRefund(store);
    const denied = await hold(gateway, "k");
    await answer(ana, denied, false);
    expect(await hold(gateway, "k")).toMatchObject({
      job_id: denied.job_id,
      outcome: "not_sent",
      error_type: "approval_denied",
    });

    const agent = await agentOn(gateway);
    const turn = await turnOf(agent, agent.id);
    const inTurn = (await turn.call("refund", { cents: 450 })).body;
    await agent.post(`${turn.path}/cancel`);
    expect((await answer(ana, inTurn, true)).status).toBe(409);
    expect((await ana.get(`/v1/interactions/${inTurn.interaction_id}`)).status).toBe("cancelled");

    const [ungranted, moved] = [await hold(agent), await hold()];
    await gateway.ok("PATCH", `/v1/agents/${agent.id}`, { tool_selectors: [] });
    await answer(ana, ungranted, true);
    await ends(ungranted, { outcome: "not_sent", error_type: "permission_denied" });
    await gateway.ok("PATCH", "/v1/actions/refund", { endpoint_url: `${url}/elsewhere` });
    await answer(ana, moved, true);
    await ends(moved, { outcome: "not_sent", error_type: "definition_changed" });
    expect(requests).toEqual([]);
  });

  test("a question is withdrawn, with the reason, once a yes could not run its call", async () => {
    const { gateway, ana, hold, answer, ends } = await withRefund(store);
    const caller = await gateway.member("User");
    const [revoked, edited] = [await hold(caller), await hold()];
    await gateway.ok("DELETE", `/v1/api-keys/${caller.keyId}`);
    expect((await ana.get("/v1/interactions")).items).toMatchObject([
      { id: edited.interaction_id, status: "pending" },
      { id: revoked.interaction_id, status: "cancelled", cancel_reason: expect.stringContaining("key was revoked") },
    ]);
    await gateway.ok("PATCH", "/v1/actions/refund", { description: "Now pays out twice." });
    const browser = await signedIn(gateway.url, ana.key);
    const { location } = await browser.post(`answer?id=${edited.interaction_id}`, { value: "true" });
    expect((await browser.get(location)).text).toMatch(
      /Withdrawn, so nothing was sent: Refund.*The action was changed/,
    );
    expect(await answer(ana, edited, true)).toMatchObject({ status: 409 });
    await ends(edited, { outcome: "not_sent", error_type: "definition_changed" });
  });

  test("with no approver left, waiting calls end, new ones are refused, and the action is not ready", async () => {
    const { gateway, ana, ben, hold, ends } = await withRefund(store);
    const held = await hold();
    await gateway.ok("DELETE", `/v1/principals/${ana.id}`);
    expect((await gateway.get("/v1/catalog/actions/refund")).readiness).toBe("ready");
    await gateway.ok("PATCH", `/v1/principals/${ben.id}`, { state: "disabled" });
    await ends(held, { outcome: "not_sent", error_type: "no_approver" });
    expect((await hold()).error).toMatchObject({ code: "conflict", details: { readiness: "needs_setup" } });
    expect((await gateway.get("/v1/catalog/actions/refund")).readiness).toBe("needs_setup");
  });

  test("an approval that nobody gives expires", async () => {
    const { ana, hold, answer, ends } = await withRefund(store, { expires_in_seconds: 1 });
    const held = await hold();
    await ends(held, { outcome: "not_sent", error_type: "approval_expired" });
    expect((await answer(ana, held, true)).body.error.message).toContain("expired");
  });

  test("a caller cannot approve their own call, or get round the rule", async () => {
    const { gateway, ana, ben, approval, hold, answer } = await withRefund(store);
    const agent = await agentOn(gateway);
    for (const held of [await hold(ana), (await (await turnOf(ana, agent.id)).call("refund", { cents: 450 })).body]) {
      expect([(await answer(ana, held, true)).status, (await answer(gateway, held, true)).status]).toEqual([403, 403]);
      expect((await answer(ben, held, "yes")).status).toBe(400);
    }
    expect([
      (await ana.send("PATCH", "/v1/actions/refund", { approval: null })).status,
      (await ana.send("DELETE", "/v1/actions/refund")).status,
    ]).toEqual([403, 403]);
    const weak = [
      { approval: { approver_ids: [agent.id] } },
      { input_schema: { ...input_schema, required: [] } },
      ...[
        { properties: { note: { const: "big" } } },
        { cents: { minimum: 1 } },
        { properties: { cents: { type: "integer" } } },
        { not: { required: ["note"] } },
      ].map((when) => ({ approval: { ...approval, when } })),
    ];
    for (const change of weak)
      expect((await gateway.send("PATCH", "/v1/actions/refund", change)).body.error.details.field).toMatch(
        /^approval\./,
      );
    await gateway.ok("PATCH", "/v1/actions/refund", { approval: null });
    const events = (await gateway.get("/v1/audit-events?limit=100")).items;
    expect(events.filter(({ type }) => ["action.changed", "key.created_for_person"].includes(type))).toMatchObject([
      { type: "action.changed", details: { approval: null, previous_approval: approval } },
      { type: "key.created_for_person", details: { person_id: ben.id } },
      { type: "key.created_for_person", details: { person_id: ana.id } },
    ]);
  });

  test("a standalone interaction gathers answers by its policy, and authorizes nothing", async () => {
    const { gateway, ana, ben, hold, requests } = await withRefund(store);
    const ask = (fields = {}) =>
      gateway.post("/v1/interactions", {
        kind: "request_approval",
        title: "Refund 450?",
        target_user_ids: [ana.id, ben.id],
        ...fields,
      });
    const sdk = new Client({ apiKey: ana.key, baseURL: gateway.url, retry: 0 });
    const both = await ask({ require_all: true });
    expect((await sdk.respondToInteraction(both.id, { value: true })).status).toBe("pending");
    await expect(sdk.respondToInteraction(both.id, { value: true })).rejects.toMatchObject({ status: 409 });
    expect(await ben.post(`/v1/interactions/${both.id}/respond`, { value: true })).toMatchObject({
      status: "completed",
      outcome: true,
      responder: { user_id: ben.id },
    });
    expect([(await hold()).status, requests]).toEqual(["active", []]);

    const choice = await ask({ spec: { mode: "select", options: [{ value: "cash" }] } });
    await expect(sdk.respondToInteraction(choice.id, { value: "card" })).rejects.toMatchObject({ status: 400 });
    expect((await gateway.post(`/v1/interactions/${choice.id}/cancel`, { reason: "Settled" })).cancel_reason).toBe(
      "Settled",
    );
    const brief = await ask({ expires_at: new Date(Date.now() + 1500).toISOString() });
    await expect
      .poll(async () => (await sdk.listInteractions({ status: "expired" })).items)
      .toMatchObject([{ id: brief.id }]);
    expect((await (await gateway.member("User")).get("/v1/interactions")).items).toEqual([]);
  });
});
