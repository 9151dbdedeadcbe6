import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../dist/gateway/gateway.js";
import { signedIn, visit } from "../support/console.ts";
import { inDatabase, newDatabase, OWNER_KEY, onEachStore, startNode } from "../support/gateway.ts";
import { BOOKING, inboxOn, postJson } from "../support/inbox.ts";

onEachStore((store) => {
  test("a session holds on every node, and ends with sign-out, its time or its key", async () => {
    const gateway = await inboxOn(store);
    const [other, member] = [await startNode(gateway.database), await gateway.member("User")];
    const statusOf = async ({ cookie }) => (await visit(other.url, "inbox", { cookie })).status;
    const [first, second] = [await signedIn(gateway.url, member.key), await signedIn(gateway.url, member.key)];
    await first.post("sign-out");
    expect([await statusOf(first), await statusOf(second)]).toEqual([303, 200]);
    await gateway.ok("DELETE", `/v1/api-keys/${member.keyId}`);
    expect(await statusOf(second)).toBe(303);

    const owner = await signedIn(gateway.url, OWNER_KEY);
    expect(JSON.stringify(await inDatabase(gateway.database, "select * from console_tokens"))).not.toContain(
      owner.cookie.split("=")[1],
    );
    await inDatabase(gateway.database, "update console_tokens set expires_at = now_ms()");
    expect(await owner.get("request?id=1")).toMatchObject({ location: "sign-in?next=request%3Fid%3D1" });
  });

  test("a sign-in link works once, for a short time, and a key holds only so many", async () => {
    const database = await newDatabase(store);
    const gateway = await startGateway({
      host: "127.0.0.1",
      port: 0,
      database,
      adminKey: OWNER_KEY,
      secretKey: "s".repeat(32),
      allowPrivate: [],
      log: () => {},
      onOwnerKey: () => {},
    });
    onTestFinished(() => gateway.stop());
    const newLink = async () => (await gateway.signInUrl(OWNER_KEY)).replace(`${gateway.url}/console/`, "");
    const link = await newLink();
    expect((await visit(gateway.url, "inbox", { cookie: `foyer_console=${link.split("=")[1]}` })).status).toBe(303);
    const answers = await Promise.all([visit(gateway.url, link), visit(gateway.url, link)]);
    expect(answers.map(({ location }) => location).sort()).toEqual(["inbox", null]);
    const cookie = answers.find(({ setCookie }) => setCookie).setCookie.split(";")[0];
    expect((await visit(gateway.url, "inbox", { cookie })).text).toContain("No requests yet");
    expect((await visit(gateway.url, link, { cookie })).location).toBe("inbox");

    for (let made = 0; made < 25; made++) await newLink();
    const late = await newLink();
    expect(
      await inDatabase(
        database,
        "update console_tokens set expires_at = expires_at - 900000 where kind = 'link' returning hash",
      ),
    ).toHaveLength(20);
    expect(await visit(gateway.url, late)).toMatchObject({ status: 401, setCookie: null });
    await expect(gateway.signInUrl("mbx_wrong")).rejects.toThrow("unknown");
  });

  test("invocations are filtered and counted over time", async () => {
    const gateway = await inboxOn(store);
    await gateway.httpAction("broken", (_request, response) => response.writeHead(500).end());
    await gateway.book();
    await inDatabase(gateway.database, "update jobs set finished_at = finished_at - 864000000");
    for (const name of ["time.now", "time.now", "broken"]) await gateway.invoke(name);
    const { get } = await signedIn(gateway.url, OWNER_KEY);
    const seen = async (query) => {
      const { text } = await get(`invocations?${query}`);
      return [
        [...text.matchAll(/"call\?id=\w+">([\w.]+)/g)].map(([, name]) => name),
        text.match(/(?:Succeeded|Failed) \d+/g).join(),
      ];
    };
    expect(await seen("")).toEqual([["broken", "time.now", "time.now", "book_table"], "Succeeded 3,Failed 1"]);
    expect(await seen("period=day")).toEqual([["broken", "time.now", "time.now"], "Succeeded 2,Failed 1"]);
    expect(await seen("outcome=unconfirmed")).toEqual([["broken"], "Succeeded 0,Failed 1"]);
    expect(await seen("action_name=book_table")).toEqual([["book_table"], "Succeeded 1,Failed 0"]);
    expect(await get("invocations?period=ever")).toMatchObject({
      status: 400,
      text: expect.stringContaining("period must be one of"),
    });
  });

  test("the count beside Approvals leaves out what is answered or cancelled", async () => {
    const gateway = await inboxOn(store);
    const person = await gateway.member("User", { kind: "human" });
    const other = await gateway.member("User", { kind: "human" });
    await gateway.post("/v1/actions", {
      name: "held",
      endpoint_kind: "inbox",
      approval: { approver_ids: [person.id] },
    });
    const { job_id: job } = (await gateway.invoke("held")).body;
    const question = {
      kind: "request_review",
      title: "Menu",
      target_user_ids: [person.id, other.id],
      require_all: true,
    };
    const { id } = await gateway.post("/v1/interactions", question);
    const session = await signedIn(gateway.url, person.key);
    const count = async () => /Approvals <span class="badge warn">(\d+)/.exec((await session.get("inbox")).text)?.[1];
    expect(await count()).toBe("2");
    await person.post(`/v1/interactions/${id}/respond`, { value: true });
    expect(await count()).toBe("1");
    await gateway.post(`/v1/jobs/${job}/cancel`);
    expect(await count()).toBeUndefined();
  });

  test("the inbox has pages, and its export has every request and every field", async () => {
    const gateway = await inboxOn(store);
    const { public_url: url } = await gateway.post("/v1/actions", {
      name: "free",
      endpoint_kind: "inbox",
      public: true,
    });
    await Promise.all(
      Array.from({ length: 205 }, (_, index) => postJson(url, { [`field${index}`]: `value${index}.` })),
    );
    const { get } = await signedIn(gateway.url, OWNER_KEY);
    const csv = (await get("inbox.csv")).text;
    expect([csv.split("\r\n").length, new Set(csv.match(/value\d+\./g)).size]).toEqual([207, 205]);
    expect((await get("inbox.csv?search=value7.")).text.split("\r\n")).toHaveLength(3);

    const first = (await get("inbox")).text;
    const second = (await get(/rel="next" href="([^"]+)"/.exec(first)[1])).text;
    expect(new Set((first + second).match(/value\d+\./g)).size).toBe(50);
  });
});

test("the cookie is Secure except on plain loopback, and sign-in leads only to the console", async () => {
  const { url } = await inboxOn("sqlite");
  const from = (origin, path = "sign-in") =>
    visit(url, path, { form: { key: OWNER_KEY }, headers: { origin, "sec-fetch-site": "same-origin" } });
  expect((await from("https://gateway.example.test")).setCookie).toMatch(/; HttpOnly; Secure; SameSite=Lax$/);
  expect((await from("http://localhost:8787")).setCookie).toMatch(/; HttpOnly; SameSite=Lax$/);
  expect(await from("http://gateway.example.test")).toMatchObject({ status: 403, setCookie: null });
  expect((await from(url, "sign-in?next=catalog")).location).toBe("catalog");
  for (const next of ["//example.test", "https://example.test", "../docs"])
    expect((await from(url, `sign-in?next=${next}`)).location).toBe("inbox");
});

test("a form does nothing without its session's token, or from another site", async () => {
  const gateway = await inboxOn("sqlite");
  const path = `delete-request?id=${(await gateway.book()).body.reference}`;
  const [session, other] = [await signedIn(gateway.url, OWNER_KEY), await signedIn(gateway.url, OWNER_KEY)];
  const refused = [
    await session.post(path, { csrf: "" }),
    await session.post(path, { csrf: other.csrf }),
    await session.post(path, {}, { "sec-fetch-site": "same-site" }),
    await session.post(path, {}, { origin: "https://example.test" }),
    await session.post("sign-out", { csrf: "" }),
    await visit(gateway.url, "sign-in", { form: { key: OWNER_KEY }, headers: { origin: "null" } }),
  ];
  expect(refused.map(({ status }) => status)).toEqual(Array(6).fill(403));
  expect(await gateway.requests()).toHaveLength(1);
  await session.post(path);
  expect(await gateway.requests()).toEqual([]);
});

test("the console allows a key what the API allows it", async () => {
  const gateway = await inboxOn("sqlite");
  await gateway.httpAction("drop", (_request, response) => response.destroy());
  const { reference } = (await gateway.book()).body;
  const { job_id: job } = (await gateway.invoke("drop")).body;
  const steps = [
    ["inbox.csv", undefined, "GET", "/v1/inbox"],
    [`request?id=${reference}`, undefined, "GET", `/v1/inbox/${reference}`],
    ["catalog", undefined, "GET", "/v1/catalog/actions"],
    ["invocations", undefined, "GET", "/v1/action-invocations"],
    [`call?id=${job}`, undefined, "GET", `/v1/jobs/${job}`],
    [`call?id=${job}`, { outcome: "sent" }, "POST", `/v1/jobs/${job}/resolve`],
    ["inbox", { id: reference, status: "done" }, "PATCH", `/v1/inbox/${reference}`, { status: "done" }],
    [`delete-request?id=${reference}`, {}, "DELETE", `/v1/inbox/${reference}`],
    ["action?name=time.now", {}, "POST", "/v1/actions/time.now/invoke"],
  ];
  for (const role of ["Worker", "Viewer", "User"]) {
    const member = await gateway.member(role);
    const session = await signedIn(gateway.url, member.key);
    for (const [page, form, method, path, body = form] of steps) {
      const { status } = await (form ? session.post(page, form) : session.get(page));
      expect(status === 303 ? 200 : status, `${role}: ${page}`).toBe((await member.send(method, path, body)).status);
    }
  }
  const stranger = await signedIn(gateway.url, (await gateway.otherOrganization()).key);
  expect((await stranger.get(`request?id=${reference}`)).status).toBe(404);
  expect((await stranger.get("inbox.csv")).text).not.toContain(BOOKING.name);
});

test("a sign-in form is read only as far as a key needs", async () => {
  const { url } = await inboxOn("sqlite");
  expect((await visit(url, "sign-in", { form: { key: "k".repeat(17_000) } })).status).toBe(413);
});

test("the console offers to delete a request to those who may", async () => {
  const gateway = await inboxOn("sqlite");
  const person = await gateway.member("User", { kind: "human" });
  await person.post("/v1/actions", { name: "diary", endpoint_kind: "inbox" });
  const references = [(await person.invoke("diary")).body.output.reference, (await gateway.book()).body.reference];
  const session = await signedIn(gateway.url, person.key);
  const pages = await Promise.all(references.map((id) => session.get(`request?id=${id}`)));
  expect(pages.map(({ text }) => text.includes("Delete for good"))).toEqual([true, false]);
  expect((await session.post(`delete-request?id=${references[0]}`)).status).toBe(303);
});

test("a try that is sent twice runs once, and a question is answered in its own mode", async () => {
  const gateway = await inboxOn("sqlite");
  const { post } = await signedIn(gateway.url, OWNER_KEY);
  for (const size of [2, 2, 3])
    await post("action?name=book_table", { attempt: "a", json: JSON.stringify({ ...BOOKING, party_size: size }) });
  expect(await gateway.requests()).toHaveLength(2);

  const target_user_ids = [(await gateway.get("/v1/me")).principal.id];
  const { id } = await gateway.post("/v1/interactions", {
    kind: "request_information",
    title: "Well?",
    target_user_ids,
  });
  await post(`answer?id=${id}`, { value: "true" });
  expect(await gateway.get(`/v1/interactions/${id}`)).toMatchObject({ status: "completed", outcome: "true" });
});

test("a form that arrives twice has worked, and one with another answer has not", async () => {
  const gateway = await inboxOn("sqlite");
  const approval = { approver_ids: [(await gateway.get("/v1/me")).principal.id] };
  await gateway.httpAction("refund", undefined, { approval });
  await gateway.httpAction("pay", (_request, response) => response.destroy());
  const held = (await (await gateway.member("User")).invoke("refund")).body.interaction_id;
  const unknown = (await gateway.invoke("pay")).body.job_id;
  const { reference } = (await gateway.book()).body;
  const { post, get } = await signedIn(gateway.url, OWNER_KEY);
  const twice = async (path, form) =>
    (await Promise.all([post(path, form), post(path, form)])).map(({ status }) => status);
  expect(await twice(`answer?id=${held}`, { value: "true" })).toEqual([303, 303]);
  expect(await twice(`call?id=${unknown}`, { outcome: "sent" })).toEqual([303, 303]);
  expect(await twice(`delete-request?id=${reference}`)).toEqual([303, 303]);
  expect(await twice(`answer?id=${held}`, { value: "false" })).toEqual([409, 409]);
  expect(await twice(`call?id=${unknown}`, { outcome: "not_sent" })).toEqual([409, 409]);
  expect(await twice("delete-request?id=BBBB-BBBB")).toEqual([404, 404]);
  expect((await get(`inbox?deleted=${reference}`)).text).toContain(`was deleted: ${reference}`);
  expect((await get("inbox?deleted=Call+us")).text).not.toContain("Call us");
});
