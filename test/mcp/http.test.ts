import { describe, expect, onTestFinished, test, vi } from "vitest";
import { serveMcp } from "../../src/app/mcp-server.ts";
import { CLIENT_KINDS, YES } from "../support/clients.ts";
import { folder, foyer, save } from "../support/command.ts";
import { beginSession, connectTo, exchange, INITIALIZE, post, startOverHttp } from "../support/http.ts";
import { serve } from "../support/servers.ts";
import { BOOKING, siteWithAction } from "../support/sites.ts";

const TOKEN = "0123456789abcdef0123456789abcdef";
const BEARER = { authorization: `Bearer ${TOKEN}` };
const PUBLIC_ENDPOINT = "https://api.example.test/bookings";

async function booking(flags = [], env = {}, action = {}) {
  const endpoint = await serve();
  const root = folder(siteWithAction(endpoint.url, action));
  return { endpoint, root, ...(await startOverHttp(["--root", root, ...flags], env)) };
}

describe.each(CLIENT_KINDS)("a %s client over HTTP", (kind) => {
  test("is asked, and only its yes sends", async () => {
    const { url, endpoint } = await booking();
    const answers = [{ action: "decline" }, YES];
    const { call } = await connectTo(url, { kind, answer: () => answers.shift() });
    expect((await call("book_table", BOOKING)).text).toMatch(/^Not sent: the person did not agree/);
    expect(endpoint.requests).toEqual([]);
    expect((await call("book_table", BOOKING)).text).toMatch(/^Sent\./);
    expect(endpoint.requests).toHaveLength(1);
  });

  test("that cannot ask gets a confirmation, which works once", async () => {
    const { url, endpoint } = await booking();
    const { call } = await connectTo(url, { kind });
    const [, confirm] = /confirm: "(\w+)"/.exec((await call("book_table", BOOKING)).text);
    expect((await call("book_table", { ...BOOKING, confirm })).text).toMatch(/^Sent\./);
    expect((await call("book_table", { ...BOOKING, confirm })).isError).toBe(true);
    expect(endpoint.requests).toHaveLength(1);
  });

  test("is told when the actions change, and does not hold up a stop", async () => {
    const { url, root, stop } = await booking();
    const onToolsChanged = vi.fn();
    const { tools } = await connectTo(url, { kind, onToolsChanged });
    expect(await tools()).toHaveLength(8);
    save(root, { "mira.config.json": {} });
    await expect.poll(() => onToolsChanged.mock.calls.length).toBe(1);
    expect(await tools()).toHaveLength(7);
    expect(await stop()).toBe(0);
  });

  test("of a shared server acts only with the token, and is asked whatever the site says", async () => {
    const endpoint = await serve();
    const root = folder(siteWithAction(endpoint.url, { confirm: false }));
    const addressPolicy = { allows: (address) => address === "127.0.0.1" };
    const server = await serveMcp({ root }, { port: 0, allowedHosts: ["mcp.test"], token: TOKEN, addressPolicy });
    onTestFinished(server.close);
    const answer = vi.fn(() => YES);
    const visitor = await connectTo(server.url, { kind, answer });
    expect(await visitor.tools()).toHaveLength(7);
    expect(await visitor.json("site_info")).toMatchObject({ page_count: 1 });
    expect(await visitor.error("book_table", BOOKING)).toContain("FOYER_MCP_TOKEN");
    expect(endpoint.requests).toEqual([]);
    const holder = await connectTo(server.url, { kind, answer, headers: BEARER });
    expect((await holder.call("book_table", BOOKING)).text).toMatch(/^Sent\./);
    expect([answer.mock.calls.length, endpoint.requests.length]).toEqual([1, 1]);
  });
});

test("by default it is on loopback, trusts a project, and checks Host, Origin and the path", async () => {
  const { url, port, output } = await booking([], {}, { confirm: false });
  expect(output()).toBe(`Serving MCP at http://127.0.0.1:${port}/mcp\n`);
  expect((await (await connectTo(url)).call("book_table", BOOKING)).text).toMatch(/^Sent\./);
  for (const headers of [{ host: "rebound.example.test" }, { host: "192.0.2.1" }, { origin: "https://example.test" }])
    expect((await post(url, INITIALIZE, headers)).status).toBe(403);
  expect(await exchange(new URL("/", url), {})).toMatchObject({ status: 404, body: expect.stringContaining("/mcp") });
});

test("an older client's cancelled call has its stream ended, with no answer and nothing sent", async () => {
  const { url, endpoint } = await booking();
  const params = { ...INITIALIZE.params, capabilities: { elicitation: {} } };
  const session = { "mcp-session-id": (await post(url, { ...INITIALIZE, params })).headers["mcp-session-id"] };
  const call = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...session },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 7,
      method: "tools/call",
      params: { name: "book_table", arguments: BOOKING },
    }),
  });
  await post(url, { id: undefined, method: "notifications/cancelled", params: { requestId: 7 } }, session);
  expect(await call.text()).not.toContain('"result"');
  expect(endpoint.connections()).toBe(0);
});

test("a port in use is an error that says what to do", async () => {
  const { port } = await serve();
  expect(await foyer(["mcp", "--dir", ".", "--http", String(port)])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("another port"),
  });
});

describe.each([
  ["--host", "0.0.0.0"],
  ["--allow-host", "mcp.example.test"],
])("with %s %s", (...flags) => {
  test("a project's local endpoint is refused even with the token, and broken files are not named", async () => {
    const { url, root, endpoint } = await booking(flags, { FOYER_MCP_TOKEN: TOKEN }, { confirm: false });
    save(root, { "routes/merger.md": "---\ndraft: [\n---\n" });
    const { error, call, tools } = await connectTo(url, { headers: BEARER, answer: () => YES });
    expect(await tools()).toHaveLength(7);
    expect(await error("book_table", BOOKING)).toContain("local or private");
    expect(JSON.stringify(await call("list_pages"))).not.toContain("merger");
    expect(endpoint.connections()).toBe(0);
  });

  test("and no token, nobody is offered an action", async () => {
    const root = folder(siteWithAction(PUBLIC_ENDPOINT));
    const { url, output } = await startOverHttp(["--root", root, ...flags], { FOYER_MCP_TOKEN: "" });
    expect(output()).toContain("set FOYER_MCP_TOKEN");
    for (const headers of [{}, { authorization: "Bearer" }, { authorization: "Bearer undefined" }])
      expect(await (await connectTo(url, { headers })).tools()).toHaveLength(7);
  });

  test("browser consent is refused", async () => {
    expect(await foyer(["mcp", "--dir", ".", "--http", "0", "--consent", "browser", ...flags])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("refused off loopback"),
    });
  });
});

test("a shared server answers to addresses and to its own names, and to no page of another origin", async () => {
  const { url } = await booking(["--allow-host", "MCP.example.test", "--allow-host", "tools"]);
  const cases = [
    [{ host: "mcp.example.test", origin: "https://mcp.example.test" }, 200],
    [{ host: "tools:8080" }, 200],
    [{ host: "192.0.2.1:8080" }, 200],
    [{ host: "rebound.example.test", origin: "http://rebound.example.test" }, 403],
    [{ host: "mcp.example.test", origin: "https://example.test" }, 403],
  ];
  for (const [headers, status] of cases) expect((await post(url, INITIALIZE, headers)).status, headers).toBe(status);
});

test("a token counts on loopback too: a wrong one gets 401, and each request must bring it", async () => {
  const { url, output } = await booking([], { FOYER_MCP_TOKEN: TOKEN });
  expect(await post(url, INITIALIZE, { authorization: `Bearer ${TOKEN}0` })).toMatchObject({
    status: 401,
    headers: { "www-authenticate": expect.stringMatching(/^Bearer/) },
  });
  const session = await beginSession(url, BEARER);
  expect((await post(url, { method: "tools/list" }, { ...session, ...BEARER })).body).toContain("book_table");
  expect((await post(url, { method: "tools/list" }, session)).status).toBe(404);
  expect(output()).not.toContain(TOKEN);
});

test("a token that no header can carry is refused at the start", async () => {
  const { code, stderr } = await foyer(["mcp", "--dir", ".", "--http", "0"], { env: { FOYER_MCP_TOKEN: "two words" } });
  expect([code, stderr]).toEqual([1, expect.stringContaining("FOYER_MCP_TOKEN")]);
});
