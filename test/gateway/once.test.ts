import { expect, test } from "vitest";
import { gate, gatewayOn, inDatabase, json, onEachStore, startNode } from "../support/gateway.ts";
import { serve } from "../support/servers.ts";

onEachStore((store) => {
  test("one key gives one effect and one answer, at once and after a restart, and a conflict for other input", async () => {
    const first = await gatewayOn(store);
    const { requests } = await first.httpAction("charge");
    const answers = await Promise.all(Array.from({ length: 20 }, () => first.invoke("charge", { a: 1, b: 2 }, "k1")));
    await first.kill();
    const gateway = await startNode(first.database);
    answers.push(await gateway.invoke("charge", { b: 2, a: 1 }, "k1"));
    expect(new Set(answers.map(({ body }) => JSON.stringify(body))).size).toBe(1);
    expect(answers[0].body).toMatchObject({ status: "completed", output: { count: 1 } });
    expect((await gateway.invoke("charge", { a: 2 }, "k1")).status).toBe(409);
    expect((await gateway.invoke("charge", { a: 1, b: 2 }, "k2")).body.output).toEqual({ count: 2 });

    // A key belongs to its caller, and outlives its action.
    expect((await (await gateway.member("User")).invoke("charge", { a: 1, b: 2 }, "k1")).body.output).toEqual({
      count: 3,
    });
    await gateway.ok("DELETE", "/v1/actions/charge");
    expect((await gateway.invoke("charge", { a: 1, b: 2 }, "k1")).body).toEqual(answers[0].body);
    expect(requests).toHaveLength(3);
  });

  test("a slow call answers 202, and a repeat joins it", async () => {
    const gateway = await gatewayOn(store, { flags: ["--node-lease", "2s"] });
    const { open, opened } = gate();
    const { requests } = await gateway.httpAction("slow", (_request, response) =>
      opened.then(() => json(response, { done: true })),
    );
    const { status, body } = await gateway.invoke("slow", {}, "k", { timeout_seconds: 3 });
    expect([status, body.status]).toEqual([202, "active"]);
    expect((await gateway.get(`/v1/jobs/${body.job_id}`)).state).toBe("running");
    const repeat = gateway.invoke("slow", {}, "k");
    open();
    expect((await repeat).body).toMatchObject({ job_id: body.job_id, output: { done: true } });
    expect(requests).toHaveLength(1);
  });

  test("only after not_sent does a repeat try again, and an unknown can be resolved", async () => {
    const gateway = await gatewayOn(store);
    (await gateway.httpAction("pay")).close();
    expect((await gateway.invoke("pay", {}, "k")).body.outcome).toBe("not_sent");
    expect((await gateway.invoke("pay", { other: 1 }, "k")).status).toBe(409);
    const endpoint = await serve((_request, response) => response.destroy());
    await gateway.ok("PATCH", "/v1/actions/pay", { endpoint_url: endpoint.url });
    const [{ body }] = await Promise.all([1, 2, 3, 4, 5].map(() => gateway.invoke("pay", {}, "k")));
    expect((await gateway.invoke("pay", {}, "k")).body).toEqual({ ...body, outcome: "unknown" });
    expect(endpoint.requests).toHaveLength(1);
    expect((await gateway.get("/v1/jobs?outcome=unknown")).items).toMatchObject([{ id: body.job_id }]);

    const resolve = (id, fields, who = gateway) => who.send("POST", `/v1/jobs/${id}/resolve`, fields);
    expect((await resolve(body.job_id, { outcome: "sent" }, await gateway.member("User"))).status).toBe(403);
    await resolve(body.job_id, { outcome: "not_sent", note: "Not in the ledger." });
    const again = (await gateway.invoke("pay", {}, "k")).body;
    expect(endpoint.requests).toHaveLength(2);
    await resolve(again.job_id, { outcome: "sent", output: { receipt: 7 } });
    expect((await gateway.invoke("pay", {}, "k")).body).toMatchObject({ status: "completed", output: { receipt: 7 } });
    expect((await resolve(again.job_id, { outcome: "not_sent" })).status).toBe(409);
    expect((await gateway.get("/v1/action-invocations")).items[1]).toMatchObject({
      resolution_note: "Not in the ledger.",
      resolved_by: expect.any(String),
    });
  });

  test("an idempotent action is retried under one delivery id, and stays in doubt if it ever was", async () => {
    const gateway = await gatewayOn(store);
    const idempotent = { annotations: { idempotent: true } };
    const script = [
      (response) => response.destroy(),
      (response) => response.writeHead(503).end(),
      (response) => json(response, { ok: true }),
    ];
    const { requests } = await gateway.httpAction("sync", (_request, response) => script.shift()(response), idempotent);
    const vanishing = await gateway.httpAction("vanish", () => vanishing.close(), idempotent);
    const [synced, vanished] = await Promise.all([gateway.invoke("sync"), gateway.invoke("vanish")]);
    expect(synced.body.output).toEqual({ ok: true });
    expect(new Set(requests.map(({ headers }) => headers["x-mobius-delivery-id"])).size).toBe(1);
    expect((await gateway.get("/v1/action-invocations?action_name=sync")).items).toMatchObject([{ retry_count: 2 }]);
    expect(await gateway.get(`/v1/jobs/${vanished.body.job_id}`)).toMatchObject({ outcome: "unknown", attempts: 5 });
  });

  test("a retry is not made once the action has lost its idempotent annotation", async () => {
    const gateway = await gatewayOn(store);
    const withdraw = (_request, response) =>
      gateway.ok("PATCH", "/v1/actions/pay", { annotations: null }).then(() => response.destroy());
    const { requests } = await gateway.httpAction("pay", withdraw, { annotations: { idempotent: true } });
    expect((await gateway.invoke("pay")).body).toMatchObject({ status: "failed", outcome: "unknown" });
    expect(requests).toHaveLength(1);
  });

  test("a cancel that was stored just before a crash holds, also against a repeat of the key", async () => {
    const first = await gatewayOn(store);
    const { id } = await first.member("User", { kind: "human" });
    const { requests } = await first.httpAction("pay", undefined, { approval: { approver_ids: [id] } });
    await first.invoke("pay", {}, "k");
    await first.kill();
    await inDatabase(first.database, "update jobs set state = 'queued', cancel_requested_at = now_ms()");
    const gateway = await startNode(first.database);
    for (const _ of [1, 2])
      expect((await gateway.invoke("pay", {}, "k")).body).toMatchObject({
        outcome: "not_sent",
        error_type: "cancelled",
      });
    expect(requests).toEqual([]);
  });

  test("a stop finishes the calls in flight, and work that never started runs after the restart", async () => {
    const first = await gatewayOn(store);
    const { open, opened } = gate();
    const { requests } = await first.httpAction("slow", (_request, response) => opened.then(() => json(response, {})));
    const calls = Array.from({ length: 130 }, (_, n) => first.invoke("slow", { n }, `k${n}`));
    await expect
      .poll(async () => (await first.get("/v1/jobs?limit=2")).items.map(({ state }) => state))
      .toEqual(["queued", "queued"]);
    await expect.poll(() => requests.length).toBe(128);
    expect((await first.invoke("time.now")).body.status).toBe("completed");
    const stopped = first.kill("SIGTERM");
    await expect.poll(() => first.output.stderr).toContain('"stopping"');
    open();
    expect(
      (await Promise.all(calls))
        .map(({ status }) => status)
        .sort()
        .slice(127),
    ).toEqual([200, 202, 202]);
    expect(await stopped).toEqual([0, null]);

    const gateway = await startNode(first.database);
    await expect.poll(async () => (await gateway.get("/v1/jobs?status=active")).items).toEqual([]);
    expect(new Set(requests.map(({ body }) => body)).size).toBe(130);
    expect(requests).toHaveLength(130);
  });

  test("jobs and audit records are pruned apart, and keys and unknowns outlive both", async () => {
    const gateway = await gatewayOn(store, { flags: ["--job-retention", "1s", "--audit-retention", "2d"] });
    await gateway.httpAction("lost", (_request, response) => response.destroy());
    for (const [name, key] of [["uuid.generate"], ["time.now", "k"], ["lost"]]) await gateway.invoke(name, {}, key);
    const names = async (path) => (await gateway.get(path)).items.map(({ action_name }) => action_name);
    await expect.poll(() => names("/v1/jobs")).toEqual(["lost", "time.now"]);
    expect(await names("/v1/action-invocations")).toHaveLength(3);
    await inDatabase(gateway.database, "update jobs set finished_at = finished_at - 3 * 86400000");
    await expect
      .poll(() => inDatabase(gateway.database, "select action_name from jobs"))
      .toEqual([{ action_name: "lost" }]);
    expect(await names("/v1/action-invocations")).toEqual(["lost"]);
  });
});
