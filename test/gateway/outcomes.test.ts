import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { signedIn } from "../support/console.ts";
import { gatewayOn, inDatabase, json, onEachStore } from "../support/gateway.ts";
import { BOOKING, inboxOn } from "../support/inbox.ts";
import { mailServer, upstreamServer } from "../support/providers.ts";
import { serve } from "../support/servers.ts";

const MAIL = { to: "guest@example.test", subject: "Your table", text: "Friday at 19:30." };

test("the gateway closes an idle connection itself, even to an endpoint that offers to keep it", async () => {
  const gateway = await gatewayOn("sqlite");
  let closed = 0;
  const server = createServer((socket) => {
    const reply = "HTTP/1.1 200 OK\r\nkeep-alive: timeout=600\r\ncontent-length: 0\r\n\r\n";
    socket.once("data", () => socket.write(reply)).on("end", () => closed++);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  await gateway.post("/v1/actions", { name: "pay", endpoint_url: `http://127.0.0.1:${server.address().port}` });
  expect((await gateway.invoke("pay")).body.outcome).toBe("sent");
  await expect.poll(() => closed).toBe(1);
  expect((await gateway.invoke("pay")).body.outcome).toBe("sent");
});

test("a reply is read in its charset, and its long numbers keep their digits", async () => {
  const gateway = await gatewayOn("sqlite");
  const reply =
    '{"name":"Ren\xe9e \x80","id":9007199254740993,"ids":[-12345678901234567890,7],"note":"\\" 9007199254740993","rate":0.10000000000000001}';
  await gateway.httpAction("find", (_request, response) =>
    response
      .writeHead(200, { "content-type": "application/json; charset=windows-1252" })
      .end(Buffer.from(reply, "latin1")),
  );
  expect((await gateway.invoke("find")).body.output).toEqual({
    name: "Renée €",
    id: "9007199254740993",
    ids: ["-12345678901234567890", 7],
    note: '" 9007199254740993',
    rate: 0.1,
  });
});

test.each(["application/json", "text/event-stream"])(
  "an upstream result as %s keeps its digits, and is sent though too large",
  async (type) => {
    const gateway = await gatewayOn("sqlite");
    const upstream = await upstreamServer();
    const proxy = await serve(async ({ method, headers, body }, response) => {
      if (!body.includes('"tools/call"')) {
        const reply = await fetch(upstream.credentials.url, { method, headers, body: body || undefined });
        return response
          .writeHead(reply.status, { "content-type": reply.headers.get("content-type") ?? "" })
          .end(await reply.text());
      }
      const { id, params } = JSON.parse(body);
      const value = params.arguments.text === "large" ? `"${"x".repeat(1_100_000)}"` : "9007199254740993";
      const message = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{"resultType":"complete","content":[],"structuredContent":{"id":${value}}}}`;
      return response
        .writeHead(200, { "content-type": type })
        .end(type === "application/json" ? message : `data: ${message}\n\n`);
    });
    const credentials = { ...upstream.credentials, url: proxy.url };
    await gateway.post("/v1/accounts", { provider: "mcp", name: "CRM", prefix: "crm", credentials });
    expect((await gateway.invoke("crm.addNote", { text: "id" })).body.output).toEqual({ id: "9007199254740993" });
    expect((await gateway.invoke("crm.addNote", { text: "large" })).body).toMatchObject({
      outcome: "sent",
      error: expect.stringContaining("larger than 1 MB"),
    });
  },
);

test("an email is in doubt only if the server fell silent after the whole message", async () => {
  const gateway = await gatewayOn("sqlite");
  const { credentials, faults } = await mailServer();
  await gateway.post("/v1/accounts", { provider: "email", name: "Mail", credentials: credentials() });
  const outcomeWith = async (fault) => {
    Object.assign(faults, { dropAt: "", replyAfterDot: 0 }, fault);
    return (await gateway.invoke("email.send", MAIL)).body.outcome;
  };
  expect(await outcomeWith({ replyAfterDot: 451 })).toBe("not_sent");
  expect(await outcomeWith({ replyAfterDot: 554 })).toBe("not_sent");
  expect(await outcomeWith({ dropAt: "recipient" })).toBe("not_sent");
  expect(await outcomeWith({ dropAt: "dot" })).toBe("unknown");
});

onEachStore((store) => {
  test("a read-only action's failure is not said to have had an effect", async () => {
    const gateway = await gatewayOn(store);
    await gateway.httpAction("find", (_request, response) => response.writeHead(404).end(), {
      annotations: { read_only: true },
    });
    expect((await gateway.invoke("find")).body.error).toBe(
      "The endpoint answered HTTP 404. The action is read-only, so nothing was changed.",
    );
  });

  test("resolving a call leaves when it finished, and its key lasts from the resolution", async () => {
    const gateway = await gatewayOn(store, { flags: ["--job-retention", "1s"] });
    const { requests } = await gateway.httpAction("pay", (_request, response) => response.destroy());
    await gateway.httpAction("other", (_request, response) => json(response, {}));
    const { job_id: id } = (await gateway.invoke("pay", {}, "k")).body;
    await inDatabase(gateway.database, "update jobs set finished_at = finished_at - 172800000");
    const before = await gateway.get(`/v1/jobs/${id}`);
    const after = await gateway.post(`/v1/jobs/${id}/resolve`, { outcome: "sent" });
    expect([after.finished_at, after.resolved_at > after.finished_at]).toEqual([before.finished_at, true]);
    const pruned = (await gateway.invoke("other")).body.job_id;
    await expect.poll(async () => (await gateway.send("GET", `/v1/jobs/${pruned}`)).status).toBe(404);
    expect([(await gateway.invoke("pay", {}, "k")).body.job_id, requests.length]).toEqual([id, 1]);
  });

  test("an email that was refused for now is sent later, and the day's last email says that it is the last", async () => {
    const gateway = await inboxOn(store, { flags: ["--email-daily-limit", "1"] });
    const { mails, credentials, faults } = await mailServer();
    await gateway.notifyThrough(credentials());
    faults.replyAfterDot = 451;
    await gateway.book();
    await expect
      .poll(() => gateway.requests())
      .toMatchObject([{ email_status: "pending", email_error: expect.stringContaining("451") }]);
    faults.replyAfterDot = 0;
    await inDatabase(gateway.database, "update inbox_requests set email_due_at = 0");
    await expect.poll(() => mails).toHaveLength(1);

    for (const size of [3, 4, 5]) await gateway.book({ ...BOOKING, party_size: size });
    await expect
      .poll(() => inDatabase(gateway.database, "select 1 from inbox_requests where email_status = 'pending'"))
      .toEqual([]);
    expect(mails.map(({ raw }) => /^Subject: (\w+ \w+)/m.exec(raw)[1])).toEqual(["Book table", "Daily limit"]);
    expect(await (await fetch(`${gateway.url}/metrics`)).text()).toContain("foyer_emails_over_limit_total 3");
    expect(gateway.output.stderr).toContain('"event":"email_over_limit"');
  });

  test("a credential in an endpoint's address is shown only to those who may change the action", async () => {
    const gateway = await gatewayOn(store);
    const [viewer, builder] = [await gateway.member("Viewer", { kind: "human" }), await gateway.member("User")];
    const { url } = await serve();
    const endpoint_url = `${url}/hooks/aB3dE6gH9jK2mN5pQ8sT1SECRET?token=SECRET&SECRET==#SECRET`;
    await gateway.post("/v1/actions", { name: "pay", endpoint_url, approval: { approver_ids: [viewer.id] } });
    await builder.invoke("pay");
    const browser = await signedIn(gateway.url, viewer.key);
    const seen = [
      JSON.stringify([await viewer.get("/v1/catalog/actions"), await builder.get("/v1/catalog/actions/pay")]),
      JSON.stringify(await viewer.get("/v1/interactions")),
      (await browser.get("action?name=pay")).text,
      (await browser.get("approvals")).text,
    ];
    for (const text of seen)
      expect([text.includes("SECRET"), text.includes("/hooks/***?token=***")]).toEqual([false, true]);
    expect((await gateway.get("/v1/catalog/actions/pay")).endpoint_url).toBe(endpoint_url);
  });
});
