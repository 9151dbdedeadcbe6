import { once } from "node:events";
import { serve as listen } from "@hono/node-server";
import { expect, onTestFinished, test, vi } from "vitest";
import { openSite } from "../../src/app/index.ts";
import { mcpHttpHandler } from "../../src/transport/http.ts";
import { refuseForeign } from "../../src/transport/local-guard.ts";
import { CLIENT_KINDS } from "../support/clients.ts";
import { folder } from "../support/command.ts";
import { beginSession, connectTo, exchange, INITIALIZE, post } from "../support/http.ts";

const PING = { method: "ping" };

async function mounted(options) {
  const site = openSite({ root: folder({ "index.md": "# Home" }) });
  const listening = new Set();
  const subscribe = site.onToolsChanged.bind(site);
  site.onToolsChanged = (listener) => {
    const stop = subscribe(listener);
    listening.add(listener);
    return () => listening.delete(listener) && stop();
  };
  const handler = mcpHttpHandler(site, options);
  const fetch = (request) => refuseForeign(request) ?? handler.fetch(request);
  const server = listen({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  onTestFinished(async () => {
    await Promise.all([handler.close(), site.close()]);
    server.close().closeAllConnections();
  });
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}/mcp`, port, handler, listening };
}

test.each(CLIENT_KINDS)("a %s client reads the site, and closing leaves no listener behind", async (kind) => {
  const { url, handler, listening } = await mounted();
  const { json } = await connectTo(url, { kind, onToolsChanged: () => {} });
  expect(await json("list_pages")).toMatchObject([{ url: "/", title: "Home" }]);
  expect((await post(url, PING)).status).toBe(400);
  await handler.close();
  expect(listening.size).toBe(0);
  expect((await post(url, INITIALIZE)).status).toBe(503);
});

test("one session too many ends the one that has been idle longest", async () => {
  const { url, listening } = await mounted({ maxSessions: 2 });
  const [first, second] = [await beginSession(url), await beginSession(url)];
  await post(url, PING, first);
  const third = await beginSession(url);
  const answers = await Promise.all([first, second, third].map((session) => post(url, PING, session)));
  expect(answers.map(({ status }) => status)).toEqual([200, 404, 200]);
  expect(listening.size).toBe(3);
});

test("a session ends when its client ends it, or after an idle day", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const { url } = await mounted();
  const [ended, idle] = [await beginSession(url), await beginSession(url)];
  await exchange(url, { method: "DELETE", headers: ended });
  expect((await post(url, PING, ended)).status).toBe(404);
  vi.setSystemTime(Date.now() + 23 * 3_600_000);
  expect((await post(url, PING, idle)).status).toBe(200);
  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  expect((await post(url, PING, idle)).status).toBe(404);
});

test("only a loopback name is answered, and only a page of the same origin", async () => {
  const { url, port } = await mounted();
  const cases = [
    [{ host: `localhost:${port}`, origin: `http://localhost:${port}` }, 200],
    [{ host: `[::1]:${port}` }, 200],
    [{ host: `rebound.example.test:${port}`, origin: `http://rebound.example.test:${port}` }, 403],
    [{ host: `127.0.0.1.example.test:${port}` }, 403],
    [{ origin: "https://example.test" }, 403],
    [{ origin: `http://127.0.0.1:${port + 1}` }, 403],
    [{ origin: "null" }, 403],
  ];
  for (const [headers, status] of cases) expect((await post(url, INITIALIZE, headers)).status, headers).toBe(status);
});

test("a body that is not JSON, or is over 1 MB, is refused with the reason", async () => {
  const { url } = await mounted();
  expect(await post(url, "{")).toMatchObject({ status: 400, body: expect.stringContaining("not JSON") });
  expect(await post(url, "", { "content-length": 2 ** 20 + 1 })).toMatchObject({
    status: 413,
    body: expect.stringContaining("1 MB"),
  });
});
