import { expect, test } from "vitest";
import { foyer } from "../support/command.ts";
import { signedIn } from "../support/console.ts";
import {
  agentOn,
  ENV,
  gate,
  gatewayOn,
  inDatabase,
  json,
  newDatabase,
  onEachStore,
  startNode,
  turnOf,
} from "../support/gateway.ts";
import { connectToGateway } from "../support/gateway-mcp.ts";
import { BOOKING, inboxOn } from "../support/inbox.ts";
import { longTest } from "../support/quick-run.ts";

const PAGE_BYTES = 2 * 1024 * 1024;

/** Follows a list's cursors to its end, as every client does. */
async function pagesAt(api, path) {
  const pages = [await api.get(path)];
  while (pages.at(-1).has_more) pages.push(await api.get(`${path}&cursor=${pages.at(-1).next_cursor}`));
  return pages.map(({ items }) => items);
}

/** Jobs in every state and with every outcome, by two callers. They are listed newest first. */
async function withJobsOfEveryStage(gateway) {
  const member = await gateway.member(["actions.execute.*"]);
  const approver = await gateway.member("Admin", { kind: "human" });
  await gateway.httpAction("works");
  await gateway.httpAction("fails", (_request, response) => response.writeHead(500).end());
  await gateway.httpAction("drops", (_request, response) => response.destroy());
  await gateway.httpAction("hangs", () => {});
  await gateway.httpAction("held", undefined, { approval: { approver_ids: [approver.id] } });
  const jobs = [];
  const make = async (api, action_name, known) => {
    const correlation_id = `request-${jobs.length}`;
    const body = { input: {}, timeout_seconds: action_name === "hangs" ? 1 : 30 };
    const path = `/v1/actions/${action_name}/invoke`;
    const { job_id: id } = await api.ok("POST", path, body, { "x-request-id": correlation_id });
    const definition_scope = action_name === "time.now" ? "platform" : "custom";
    jobs.unshift({ id, action_name, correlation_id, definition_scope, isMembers: api === member, ...known });
  };
  for (const api of [gateway, member]) {
    await make(api, "works", { status: "completed", outcome: "sent" });
    await make(api, "time.now", { status: "completed", outcome: "sent" });
    await make(api, "fails", { status: "failed", outcome: "unconfirmed" });
    await make(api, "drops", { status: "failed", outcome: "unknown" });
    await make(api, "hangs", { status: "active" });
    await make(api, "held", { status: "active" });
    await make(api, "held", { status: "failed", outcome: "not_sent" });
    await gateway.post(`/v1/jobs/${jobs[0].id}/cancel`);
  }
  return { member, jobs };
}

onEachStore((store) => {
  test("each filter of jobs and invocations gives just what matches, page by page", async () => {
    const gateway = await gatewayOn(store);
    const { member, jobs } = await withJobsOfEveryStage(gateway);
    const check = async (api, path, filter, among) => {
      const listed = (await pagesAt(api, `${path}?limit=3&${new URLSearchParams(filter)}`)).flat();
      const expected = among.filter((job) => Object.entries(filter).every(([name, value]) => job[name] === value));
      const ids = listed.map(({ job_id }) => job_id);
      expect(ids, `${path} ${JSON.stringify(filter)}`).toEqual(expected.map(({ id }) => id));
    };
    const shared = [
      {},
      { status: "failed" },
      { action_name: "held" },
      { action_name: "held", status: "failed" },
      { action_name: "works", outcome: "unknown" },
      ...["sent", "not_sent", "unconfirmed", "unknown"].map((outcome) => ({ outcome })),
    ];
    const members = jobs.filter(({ isMembers }) => isMembers);
    for (const filter of [...shared, { status: "active" }, { status: "completed" }, { action_name: "hangs" }]) {
      await check(gateway, "/v1/jobs", filter, jobs);
      await check(member, "/v1/jobs", filter, members);
    }
    const finished = jobs.filter(({ status }) => status !== "active");
    const scopes = [{ definition_scope: "custom" }, { definition_scope: "platform" }];
    for (const filter of [...shared, ...scopes, { correlation_id: "request-2" }])
      await check(gateway, "/v1/action-invocations", filter, finished);
  });

  test("invocations are listed and charted by when they finished, and the chart follows a change", async () => {
    const gateway = await gatewayOn(store);
    await gateway.httpAction("drops", (_request, response) => response.destroy());
    const ids = [];
    for (let made = 0; made < 3; made++) ids.push((await gateway.invoke("drops")).body.job_id);
    const longAgo = `update jobs set finished_at = finished_at - ${3 * 86_400_000} where id = '${ids[1]}'`;
    await inDatabase(gateway.database, longAgo);
    const yesterday = new Date(Date.now() - 86_400_000).toISOString();
    const { items } = await gateway.get(`/v1/action-invocations?finished_after=${yesterday}`);
    expect(items.map(({ job_id }) => job_id)).toEqual([ids[2], ids[0]]);

    const owner = await signedIn(gateway.url, gateway.key);
    const legend = async (query) => (await owner.get(`invocations?${query}`)).text.match(/(?<=<\/svg>)\w+ \d+/g);
    expect(await legend("period=day")).toEqual(["Succeeded 0", "Failed 0", "Unknown 2"]);
    await gateway.post(`/v1/jobs/${ids[0]}/resolve`, { outcome: "not_sent" });
    await gateway.invoke("time.now");
    expect(await legend("period=week")).toEqual(["Succeeded 1", "Failed 1", "Unknown 2"]);
    await inDatabase(gateway.database, `delete from jobs where id = '${ids[1]}'`);
    expect(await legend("period=week&action_name=drops")).toEqual(["Succeeded 0", "Failed 1", "Unknown 1"]);
  });

  test("the inbox's totals follow requests that arrive, are marked and are deleted together", async () => {
    const gateway = await inboxOn(store);
    const booked = await Promise.all(Array.from({ length: 12 }, (_, n) => gateway.book({ ...BOOKING, name: `${n}` })));
    const paths = booked.map(({ body }) => `/v1/inbox/${body.reference}`);
    await Promise.all([
      ...paths.slice(0, 5).map((path) => gateway.ok("PATCH", path, { status: "confirmed" })),
      ...paths.slice(5, 8).map((path) => gateway.ok("DELETE", path)),
    ]);
    const totals = { "": 9, "status=new": 4, "status=confirmed&action_name=book_table": 5, "action_name=other": 0 };
    for (const [query, total] of Object.entries(totals)) {
      expect((await gateway.get(`/v1/inbox?${query}`)).total).toBe(total);
      expect((await pagesAt(gateway, `/v1/inbox?limit=2&${query}`)).flat()).toHaveLength(total);
    }
  });

  test("each count comes to one row, and to none once all that it counted is gone", async () => {
    const gateway = await inboxOn(store);
    const booked = await Promise.all(Array.from({ length: 6 }, (_, n) => gateway.book({ ...BOOKING, name: `${n}` })));
    await gateway.ok("PATCH", `/v1/inbox/${booked[0].body.reference}`, { status: "confirmed" });
    const totalsIn = async (rows) =>
      (await inDatabase(gateway.database, `select total from ${rows} order by total`)).map(({ total }) => total);
    await expect.poll(() => totalsIn("request_counts")).toEqual([1, 5]);
    // A job counts under its action and under all actions, for each hour.
    await inDatabase(gateway.database, "update jobs set finished_at = (select max(finished_at) from jobs)");
    await expect.poll(() => totalsIn("invocation_counts")).toEqual([6, 6]);
    for (const { body } of booked) await gateway.ok("DELETE", `/v1/inbox/${body.reference}`);
    await expect.poll(() => totalsIn("request_counts")).toEqual([]);
    await expect.poll(() => totalsIn("invocation_counts")).toEqual([]);
  });

  longTest("pages of large jobs end early, so a small heap serves four readers at once", async () => {
    const env = { ...ENV, NODE_OPTIONS: "--max-old-space-size=160" };
    const gateway = await gatewayOn(store, { env });
    const text = "x".repeat(950_000);
    await gateway.httpAction("large", (_request, response) => json(response, { text }));
    const ids = [];
    for (let made = 0; made < 40; made++) ids.unshift((await gateway.invoke("large")).body.job_id);
    const readers = await Promise.all(Array.from({ length: 4 }, () => pagesAt(gateway, "/v1/jobs?limit=100")));
    for (const pages of readers) {
      expect(pages.flat().map(({ id }) => id)).toEqual(ids);
      expect(pages.flat().every(({ output }) => output.text === text)).toBe(true);
      for (const page of pages) expect(JSON.stringify(page).length).toBeLessThan(PAGE_BYTES);
    }
  });

  test("a transcript of long messages comes whole, in either order", async () => {
    const gateway = await gatewayOn(store);
    const agent = await agentOn(gateway);
    const { id: sessionId } = await agent.post("/v1/sessions", { agent_id: agent.id });
    for (const letter of "abcde") {
      const turn = await turnOf(agent, agent.id, { sessionId, content: letter.repeat(900_000) });
      await agent.post(`${turn.path}/complete`);
    }
    const lettersIn = async (order) =>
      (await pagesAt(agent, `/v1/sessions/${sessionId}/messages?order=${order}`)).map((page) =>
        page.map(({ content }) => content[0].text[0]).join(""),
      );
    expect(await lettersIn("asc")).toEqual(["ab", "cd", "e"]);
    expect(await lettersIn("desc")).toEqual(["ed", "cb", "a"]);
  });

  test("an export and a command's lookup by name read past a page that ended early", async () => {
    const gateway = await gatewayOn(store);
    const permissions = Array.from({ length: 500 }, (_, n) => `actions.execute.${"a".repeat(120)}${n}`);
    for (let made = 0; made < 32; made++) await gateway.post("/v1/roles", { name: `role ${made}`, permissions });
    expect((await gateway.get("/v1/roles?limit=100")).has_more).toBe(true);
    expect(JSON.stringify(await gateway.get("/v1/configuration")).match(/"role \d+"/g)).toHaveLength(32);
    const env = { FOYER_URL: gateway.url, FOYER_API_KEY: gateway.key };
    await foyer(["gateway", "roles", "delete", "role 0"], { env });
    expect(JSON.stringify(await gateway.get("/v1/configuration"))).not.toContain('"role 0"');
  });

  test("a long queue for a stalled endpoint holds up no other queue, and drains when the endpoint is back", async () => {
    const gateway = await gatewayOn(store, { flags: ["--rate-limit", "0"] });
    const { open, opened } = gate();
    const stalled = await gateway.httpAction("a_stalled", (_request, response) =>
      opened.then(() => json(response, {})),
    );
    await Promise.all(
      Array.from({ length: 300 }, () => gateway.invoke("a_stalled", {}, undefined, { timeout_seconds: 1 })),
    );
    const approver = await gateway.member("Admin", { kind: "human" });
    await gateway.httpAction("b_held", undefined, { approval: { approver_ids: [approver.id] } });
    const { job_id: jobId } = (await gateway.invoke("b_held")).body;
    const [{ id }] = (await approver.get("/v1/interactions?inbox=true")).items;
    await approver.post(`/v1/interactions/${id}/respond`, { value: true });
    await expect.poll(async () => (await gateway.get(`/v1/jobs/${jobId}`)).status).toBe("completed");
    expect((await pagesAt(gateway, "/v1/jobs?limit=100&status=active")).flat()).toHaveLength(300);
    open();
    await expect.poll(async () => (await gateway.get("/v1/jobs?status=active")).items).toEqual([]);
    expect(stalled.requests).toHaveLength(300);
  });

  test("the list of tools shows at once what another node has changed", async () => {
    const database = await newDatabase(store);
    const changer = await startNode(database);
    const lister = store === "postgres" ? await startNode(database) : changer;
    const { tools } = await connectToGateway(lister, lister.key);
    const description = async () => (await tools()).find(({ name }) => name === "refund")?.description;
    await changer.httpAction("refund", undefined, { description: "First." });
    expect(await description()).toBe("First.");
    await changer.ok("PATCH", "/v1/actions/refund", { description: "Second." });
    expect(await description()).toBe("Second.");
    await changer.ok("DELETE", "/v1/actions/refund");
    expect(await description()).toBeUndefined();
    await changer.httpAction("refund", undefined, { description: "Third." });
    expect(await description()).toBe("Third.");
  });
});
