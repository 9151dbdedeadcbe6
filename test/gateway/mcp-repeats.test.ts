import { expect, test } from "vitest";
import { CLIENT_KINDS } from "../support/clients.ts";
import { agentOn, gate, gatewayOn, inDatabase, json, onEachStore } from "../support/gateway.ts";
import { connectToGateway } from "../support/gateway-mcp.ts";

const JOINED = expect.stringContaining("did not run it again");
const jobIdIn = ([text]) => /job_\w+/.exec(text)[0];

function passMinutes({ database }, minutes) {
  const earlier = (column) => `${column} = ${column} - ${minutes * 60_000}`;
  return inDatabase(database, `update jobs set ${["created_at", "finished_at", "resolved_at"].map(earlier)}`);
}

async function withHeldRefund(store) {
  const gateway = await gatewayOn(store);
  const approval = { approver_ids: [(await gateway.get("/v1/me")).principal.id] };
  const { requests } = await gateway.httpAction("refund", undefined, { approval });
  const agent = await agentOn(gateway);
  const decide = async (answer) => {
    const [{ id, job_id }] = (await gateway.get("/v1/interactions?status=pending")).items;
    await gateway.post(`/v1/interactions/${id}/respond`, answer);
    await expect.poll(async () => (await gateway.get(`/v1/jobs/${job_id}`)).status).not.toBe("active");
  };
  return { gateway, agent, requests, decide, ...(await connectToGateway(gateway, agent.key)) };
}

onEachStore((store) => {
  test("a call that is asked after however late gets its result, and only then is the same input a new request", async () => {
    const { gateway, call, requests, decide } = await withHeldRefund(store);
    await call("refund", { cents: 450, order: "A" });
    await decide({ value: true });
    await call("refund", { cents: 1 });
    await passMinutes(gateway, 600);
    expect(await call("refund", { order: "A", cents: 450 })).toEqual(['{"count":1}', JOINED]);
    expect(await call("refund", { cents: 450, order: "A" })).toEqual(['{"count":1}', JOINED]);
    await passMinutes(gateway, 1);
    expect(await call("refund", { cents: 450, order: "A" })).toEqual([expect.stringContaining("Not run yet")]);
    expect(requests).toHaveLength(1);
  });

  test("a denial and its reason are a result", async () => {
    const { gateway, call, decide } = await withHeldRefund(store);
    await call("refund", { cents: 450 });
    await decide({ value: false, comment: "Already refunded" });
    await passMinutes(gateway, 5);
    expect(await call("refund", { cents: 450 })).toEqual([expect.stringContaining("Already refunded"), JOINED]);
    expect((await gateway.get("/v1/interactions")).items).toHaveLength(1);
  });

  test("foyer_job_result waits for the caller's own job, and counts as giving its result", async () => {
    const { gateway, call, decide } = await withHeldRefund(store);
    const job_id = jobIdIn(await call("refund", { cents: 450 }));
    const other = await connectToGateway(gateway, gateway.key);
    expect(await other.call("foyer_job_result", { job_id })).toEqual([expect.stringContaining("There is no job")]);
    expect(await call("foyer_job_result", {})).toEqual(["job_id is required."]);
    const waiting = call("foyer_job_result", { job_id });
    await decide({ value: true });
    expect(await waiting).toEqual(['{"count":1}']);
    await passMinutes(gateway, 1);
    expect(jobIdIn(await call("refund", { cents: 450 }))).not.toBe(job_id);
  });

  test("close, reopen and close all run, and a read between two calls does not part them", async () => {
    const gateway = await gatewayOn(store);
    const { requests } = await gateway.httpAction("ticket");
    const { call } = await connectToGateway(gateway, gateway.key);
    for (const state of ["closed", "open", "closed"]) await call("ticket", { state });
    await call("time_now");
    expect(await call("ticket", { state: "closed" })).toEqual(['{"count":3}', JOINED]);
    await gateway.invoke("ticket", { state: "open" });
    await call("ticket", { state: "closed" });
    expect(requests.map(({ body }) => JSON.parse(body).parameters.state).join()).toBe("closed,open,closed,open,closed");
  });

  test("a job that began outside /mcp is joined while open, and counts as given once it ends", async () => {
    const { gateway, agent, call, decide } = await withHeldRefund(store);
    const { job_id } = (await agent.invoke("refund", { cents: 450 })).body;
    expect(jobIdIn(await call("refund", { cents: 450 }))).toBe(job_id);
    await decide({ value: true });
    await passMinutes(gateway, 1);
    expect(jobIdIn(await call("refund", { cents: 450 }))).not.toBe(job_id);
  });

  test("an unknown outcome that someone resolves is told to its caller", async () => {
    const gateway = await gatewayOn(store);
    const { requests } = await gateway.httpAction("pay", (_request, response) => response.destroy());
    const { call } = await connectToGateway(gateway, gateway.key);
    await call("pay");
    const [{ id }] = (await gateway.get("/v1/jobs")).items;
    await gateway.post(`/v1/jobs/${id}/resolve`, { outcome: "sent", output: { paid: true } });
    await passMinutes(gateway, 5);
    expect([await call("pay"), requests.length]).toEqual([['{"paid":true}', JOINED], 1]);
  });
});

test.each(CLIENT_KINDS)("a result that a %s client had stopped waiting for is still owed to it", async (kind) => {
  const gateway = await gatewayOn("sqlite");
  const { open, opened } = gate();
  const { requests } = await gateway.httpAction("export", (_request, response) =>
    opened.then(() => json(response, {})),
  );
  const { client, call } = await connectToGateway(gateway, gateway.key, kind);
  const patience = new AbortController();
  const options = [...(kind === "v1" ? [undefined] : []), { signal: patience.signal }];
  const first = client.callTool({ name: "export", arguments: {} }, ...options);
  await expect.poll(() => requests).toHaveLength(1);
  patience.abort();
  await expect(first).rejects.toThrow();
  // A round trip lets the cancellation arrive first.
  await client.listTools();
  open();
  await expect.poll(async () => (await gateway.get("/v1/jobs")).items[0].status).toBe("completed");
  await passMinutes(gateway, 10);
  expect([await call("export"), requests.length]).toEqual([["{}", JOINED], 1]);
});

test("a user's action named like foyer_job_result takes its place", async () => {
  const gateway = await gatewayOn("sqlite");
  await gateway.httpAction("foyer_job_result");
  const { call, tools } = await connectToGateway(gateway, gateway.key);
  expect((await tools()).filter(({ name }) => name === "foyer_job_result")).toHaveLength(1);
  expect(await call("foyer_job_result")).toEqual(['{"count":1}']);
});
