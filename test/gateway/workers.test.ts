import { once } from "node:events";
import { Client, Worker as StockWorker } from "@deepnoodle/mobius";
import { expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { agentOn, gate, gatewayOn, onEachStore, startNode } from "../support/gateway.ts";
import { manualWorker, runWorker, untilReady } from "../support/workers.ts";

// Node 20 has no WebSocket of its own. This one adds no header.
vi.stubGlobal("WebSocket", WebSocket);

async function withWorkerAction(store, { flags = [], definition = {}, key = {} } = {}) {
  const gateway = await gatewayOn(store, { flags });
  await gateway.post("/v1/actions", { name: "weigh", endpoint_kind: "worker", ...definition });
  const start = async (idempotencyKey = undefined) =>
    (await gateway.invoke("weigh", {}, idempotencyKey, { timeout_seconds: 1 })).body.job_id;
  return {
    gateway,
    start,
    member: await gateway.member("Worker", { key }),
    job: (id) => gateway.get(`/v1/jobs/${id}`),
  };
}

onEachStore((store) => {
  test("the stock Mobius worker serves calls made on another node, through a path token, until it is revoked", async () => {
    const { gateway, member } = await withWorkerAction(store);
    expect(await gateway.get("/v1/catalog/actions/weigh")).toMatchObject({ readiness: "needs_setup" });
    expect((await gateway.invoke("weigh")).status).toBe(409);
    const otherNode = await startNode(gateway.database);
    const client = new Client({ apiKey: member.key, baseURL: `${otherNode.url}/w/${member.key}` });
    const worker = new StockWorker(client, { workerInstanceId: "stock", concurrency: 2, logger: null });
    worker.register("weigh", async ({ items }) =>
      items < 0 ? Promise.reject(new Error("scale offline")) : items * 250,
    );
    const ended = worker.run().catch((error) => error);
    onTestFinished(() => worker.stop());
    await untilReady(gateway, "weigh");

    const answers = await Promise.all([1, 2, 3, 4, 5, -1].map((items) => gateway.invoke("weigh", { items })));
    expect(answers.map(({ body }) => body.output?.output)).toEqual([250, 500, 750, 1000, 1250, undefined]);
    expect(answers[5].body).toMatchObject({
      status: "failed",
      outcome: "unconfirmed",
      error: expect.stringContaining("scale offline"),
    });
    await gateway.ok("DELETE", `/v1/api-keys/${member.keyId}`);
    expect((await ended).name).toBe("AuthRevokedError");
    expect(otherNode.output.stderr).not.toContain(member.key);
  });

  test("a worker that pauses past its lease leaves the job unknown, until its late report settles it", async () => {
    const { gateway, member, job } = await withWorkerAction(store, { flags: ["--worker-lease", "1s"] });
    const [paused, idle] = [
      await manualWorker(gateway.url, member.key, ["weigh"]),
      await manualWorker(gateway.url, member.key, ["weigh"]),
    ];
    const answer = gateway.invoke("weigh", {}, "k");
    const claimed = await paused.take();
    expect((await answer).body).toMatchObject({
      status: "failed",
      outcome: "unknown",
      error: expect.stringContaining("Do not repeat it blindly"),
    });
    expect(await idle.claim()).toEqual([]);
    expect((await idle.report({ ...claimed, lease_token: "guess" }, { result: {} })).error.code).toBe("stale_lease");
    expect(await paused.report(claimed, { result: { grams: 1 } })).toEqual({
      type: "job.report.ack",
      job_id: claimed.id,
    });
    expect((await paused.report(claimed, { result: { grams: 2 } })).duplicate).toBe(true);
    expect(await job(claimed.id)).toMatchObject({ status: "completed", outcome: "sent", output: { grams: 1 } });
  });

  test("if the action is idempotent, a second worker gets the job and the first is fenced off", async () => {
    const { gateway, member } = await withWorkerAction(store, {
      flags: ["--worker-lease", "2s"],
      definition: { annotations: { idempotent: true } },
    });
    const paused = await manualWorker(gateway.url, member.key, ["weigh"]);
    const answer = gateway.invoke("weigh");
    const first = await paused.take();
    const other = await manualWorker(gateway.url, member.key, ["weigh"]);
    const second = await other.take();
    expect(second).toMatchObject({ id: first.id, claim_attempt: 2 });
    expect((await paused.report(first, { result: { by: "first" } })).error.code).toBe("stale_lease");
    await other.report(second, { result: { by: "second" } });
    expect((await answer).body.output).toEqual({ by: "second" });
  });

  test("a job that never starts is not_sent at its deadline, and a cancelled one stays cancelled", async () => {
    const { gateway, member, start, job } = await withWorkerAction(store, { flags: ["--start-deadline", "4s"] });
    const worker = await manualWorker(gateway.url, member.key, ["weigh"]);
    const [late, cancelled] = await Promise.all([start(), start("k")]);
    expect(await gateway.post(`/v1/jobs/${cancelled}/cancel`)).toMatchObject({
      outcome: "not_sent",
      error_type: "cancelled",
    });
    expect(await start("k")).toBe(cancelled);
    await expect.poll(() => job(late)).toMatchObject({ outcome: "not_sent", error_type: "start_deadline" });
    expect(await worker.claim()).toEqual([]);
    expect((await gateway.send("POST", `/v1/jobs/${late}/cancel`)).status).toBe(409);
  });

  test("our worker keeps its lease by heartbeat, hears a cancel, and ends on a drain", async () => {
    const { gateway, member, job } = await withWorkerAction(store, { flags: ["--worker-lease", "2s"] });
    const weigh = (_input, { signal }) => once(signal, "abort").then(() => signal.throwIfAborted());
    const { ended } = runWorker(gateway.url, member.key, { weigh });
    await untilReady(gateway, "weigh");
    const { status, body } = await gateway.invoke("weigh", {}, undefined, { timeout_seconds: 3 });
    expect(status).toBe(202);
    await gateway.post(`/v1/jobs/${body.job_id}/cancel`, { reason: "Wrong parcel" });
    await expect
      .poll(() => job(body.job_id))
      .toMatchObject({ error_type: "cancelled", error: expect.stringContaining("Wrong parcel") });
    await gateway.post(`/v1/workers/${(await gateway.get("/v1/workers")).items[0].id}/drain`);
    expect(await ended).toBeUndefined();
  });

  test("our worker delivers a result that it finished while the gateway was down", async () => {
    const { gateway, member, start } = await withWorkerAction(store);
    const { open, opened } = gate();
    const weigh = vi.fn(() => opened.then(() => ({ grams: 5 })));
    runWorker(gateway.url, member.key, { weigh });
    await untilReady(gateway, "weigh");
    await start("k");
    await gateway.kill();
    open();
    const restarted = await startNode(gateway.database, { flags: ["--port", new URL(gateway.url).port] });
    expect((await restarted.invoke("weigh", {}, "k")).body.output).toEqual({ grams: 5 });
    expect(weigh).toHaveBeenCalledTimes(1);
  });

  test("a worker gets only the actions that its key names, and no one's private ones", async () => {
    const { gateway, member, start } = await withWorkerAction(store, { key: { action_names: ["other"] } });
    const ana = await gateway.member("User", { kind: "human" });
    await ana.post("/v1/actions", { name: "diary", endpoint_kind: "worker" });
    const limited = await manualWorker(gateway.url, member.key, ["weigh"]);
    expect((await gateway.invoke("weigh")).status).toBe(409);
    await manualWorker(gateway.url, (await gateway.member("Worker")).key, ["weigh", "diary"]);
    await start();
    expect(await limited.claim()).toEqual([]);
    expect((await ana.invoke("diary")).status).toBe(409);
  });
});

test("a socket needs a worker's key, and only a bare one may be in the path", async () => {
  const { gateway, member } = await withWorkerAction("sqlite");
  const orgKey = (await gateway.post("/v1/api-keys", { name: "org" })).key;
  const statusOf = async (prefix, key) => {
    const socket = new WebSocket(`${gateway.url.replace("http", "ws")}${prefix}/v1/workers/socket`, {
      headers: key ? { authorization: `Bearer ${key}` } : {},
    });
    onTestFinished(() => socket.on("error", () => {}).terminate());
    return (await Promise.race([once(socket, "unexpected-response"), once(socket, "upgrade")])).at(-1).statusCode;
  };
  const user = await gateway.member("User");
  expect([
    await statusOf(""),
    await statusOf("", user.key),
    await statusOf("", orgKey),
    await statusOf(`/w/${gateway.key}`),
  ]).toEqual([401, 403, 403, 403]);

  // A person can approve, an agent has its grant, and a capped key still reaches its principal's jobs.
  const person = await gateway.member("Worker", { kind: "human" });
  const agent = await agentOn(gateway);
  await gateway.post("/v1/role-assignments", { principal_id: agent.id, role_name: "Worker" });
  const capped = await gateway.member("Admin", { key: { scope_role_id: member.roleId } });
  for (const { key } of [person, agent, capped])
    expect([await statusOf(`/w/${key}`), await statusOf("", key)]).toEqual([403, 101]);
  expect((await fetch(`${gateway.url}/w/${member.key}/v1/jobs`)).status).toBe(404);
  expect((await runWorker(gateway.url, user.key, {}).ended).message).toContain("Worker role");
});

test("an instance id is one worker's, and rubbish ends only its sender's socket", async () => {
  const { gateway, member } = await withWorkerAction("sqlite");
  const connect = (fields = {}) =>
    manualWorker(gateway.url, member.key, ["weigh"], { worker_instance_id: "one", ...fields });
  const first = await connect();
  expect((await connect()).registered.error.code).toBe("worker_instance_conflict");
  const replaced = once(first.socket, "close");
  const second = await connect({ worker_session_token: first.registered.worker_session_token });
  await replaced;
  for (let n = 0; n < 100; n++) second.socket.send(n % 2 ? "{" : '{"type":"job.report"}');
  await once(second.socket, "close");
  expect((await gateway.invoke("time.now")).status).toBe(200);
});
