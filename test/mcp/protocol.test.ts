import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { YES } from "../support/clients.ts";
import { FOYER, folder } from "../support/command.ts";
import { serve } from "../support/servers.ts";
import { BOOKING, siteWithAction } from "../support/sites.ts";

function rawServer(root) {
  const child = spawn(process.execPath, [FOYER, "mcp", "--root", root]);
  onTestFinished(() => child.kill());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = async (method, params = {}) => {
    send({ id: ++id, method, params });
    return JSON.parse((await lines.next()).value);
  };
  return { child, send, request, lines };
}

test("it speaks one JSON-RPC message per line, keeps logs off stdout, and ends with its input", async () => {
  const { child, send, request, lines } = rawServer(folder({ "a.md": "[broken](/link)" }));
  const opening = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "1" } };
  expect((await request("initialize", opening)).result).toMatchObject({
    protocolVersion: "2025-06-18",
    capabilities: { tools: { listChanged: true } },
  });
  send({ method: "notifications/initialized" });
  child.stdin.write("not json\n");
  expect(await request("ping")).toEqual({ jsonrpc: "2.0", id: 2, result: {} });
  expect((await request("tools/call", { name: "list_pages" })).result.content[0].text).toContain('"/a/"');
  expect((await request("resources/list")).error.code).toBe(-32601);
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
  expect((await lines.next()).done).toBe(true);
});

test("in the modern protocol, a yes counts once, and only for the question that was asked", async () => {
  const endpoint = await serve();
  const { request } = rawServer(folder(siteWithAction(endpoint.url)));
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  };
  const call = async (input, extra = {}) =>
    (await request("tools/call", { _meta, name: "book_table", arguments: input, ...extra })).result;
  const inputResponses = { consent: YES };

  const unasked = await call(BOOKING, { inputResponses });
  expect(unasked.resultType).toBe("input_required");
  expect((await call(BOOKING, { inputResponses, requestState: "invented" })).isError).toBe(true);
  expect((await call({ ...BOOKING, confirm: unasked.requestState })).isError).toBe(true);
  expect(
    (await call({ ...BOOKING, party_size: 9 }, { inputResponses, requestState: unasked.requestState })).isError,
  ).toBe(true);
  expect(endpoint.requests).toEqual([]);

  const { requestState } = await call(BOOKING);
  expect((await call(BOOKING, { inputResponses, requestState })).content[0].text).toMatch(/^Sent\./);
  await call(BOOKING, { inputResponses, requestState });
  expect(endpoint.requests).toHaveLength(1);
});
