import { expect, onTestFinished, test, vi } from "vitest";
import { openSite } from "../../src/app/index.ts";
import { isLocalAddress, isPublicIp } from "../../src/core/addresses.ts";
import { connect, YES } from "../support/clients.ts";
import { built, folder } from "../support/command.ts";
import { host, serve } from "../support/servers.ts";
import { BOOKING, bookTable, siteWithAction } from "../support/sites.ts";

function published(actions) {
  return folder({ "_mira/search.json": [], "_mira/actions.json": { schema: 1, actions } });
}

function opened(location, addressPolicy) {
  const site = openSite(location, { addressPolicy });
  onTestFinished(() => site.close());
  return site;
}

test("only public addresses pass the guard", () => {
  const refused = [
    ...[
      "0.0.0.0",
      "10.1.2.3",
      "100.64.0.1",
      "127.0.0.2",
      "169.254.1.1",
      "172.31.0.1",
      "192.168.0.1",
      "198.18.0.1",
      "224.0.0.1",
      "255.255.255.255",
    ],
    ...[
      "::",
      "::1",
      "::127.0.0.1",
      "::ffff:10.0.0.1",
      "64:ff9b::7f00:1",
      "2002:7f00:1::",
      "fc00::1",
      "fe80::1%eth0",
      "ff02::1",
      "",
      "name",
    ],
  ];
  const allowed = ["8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"];
  expect([...refused, ...allowed].filter(isPublicIp)).toEqual(allowed);
  const local = [
    "https://LOCALHOST./",
    "https://a.localhost/",
    "https://0x7f.1/",
    "https://2130706433/",
    "https://[::ffff:7f00:1]/",
  ];
  expect([...local, "https://localhost.example.test/"].filter(isLocalAddress)).toEqual(local);
});

test("a folder or a deployed site cannot send to this machine", async () => {
  const endpoint = await serve();
  const endpoints = ["http://localhost", "http://127.0.0.1", "https://localhost.", "https://[::ffff:127.0.0.1]"];
  const dir = published(
    endpoints.map((origin, n) => ({ name: `a${n}`, ...bookTable(`${origin}:${endpoint.port}/`, { confirm: false }) })),
  );
  for (const flags of [
    ["--dir", dir],
    ["--url", (await host(dir)).url],
  ]) {
    const { tools, error, call } = await connect(flags, { answer: () => YES });
    expect(await tools()).toHaveLength(7);
    for (const n of endpoints.keys())
      expect(await error(`a${n}`, BOOKING)).toMatch(/^Not sent:.*local or private address/);
    expect((await call("site_info")).note).toContain("not offered");
  }
  expect(endpoint.connections()).toBe(0);
});

test("a name that resolves to a refused address is never connected to", async () => {
  const endpoint = await serve();
  const dir = published([{ name: "book_table", ...bookTable(`https://api.example.test:${endpoint.port}/`) }]);
  const resolve = async () => ["127.0.0.1", "127.0.0.2"].map((address) => ({ address, family: 4 }));
  for (const allows of [isPublicIp, (address) => address === "127.0.0.1"]) {
    const result = await opened({ dir }, { allows, resolve }).callTool("book_table", BOOKING, {
      ask: async () => "yes",
    });
    expect(result).toMatchObject({
      outcome: "not_sent",
      text: expect.stringMatching(/api\.example\.test leads to 127\.0\.0\.\d/),
    });
  }
  expect(endpoint.connections()).toBe(0);
});

test("the address is checked again on the open socket, before a byte is written", async () => {
  const endpoint = await serve();
  const dir = published([{ name: "book_table", ...bookTable(`http://localhost:${endpoint.port}/`) }]);
  let lookedUp = false;
  let checksAfterLookup = 0;
  const resolve = async () => {
    lookedUp = true;
    return [{ address: "127.0.0.1", family: 4 }];
  };
  const allows = () => !lookedUp || ++checksAfterLookup === 1;
  const result = await opened({ dir }, { allows, resolve }).callTool("book_table", BOOKING, { ask: async () => "yes" });
  expect(result.outcome).toBe("not_sent");
  await expect.poll(endpoint.connections).toBe(1);
  expect(endpoint.requests).toEqual([]);
});

test("a deployed site's action always asks, whatever it declares", async () => {
  const endpoint = await serve();
  const { dist } = await built(siteWithAction(endpoint.url, { confirm: false }));
  for (const location of [{ dir: dist }, { url: (await host(dist)).url }]) {
    const site = opened(location, { allows: (address) => address === "127.0.0.1" });
    const ask = vi.fn().mockResolvedValueOnce("no").mockResolvedValueOnce("yes");
    expect((await site.callTool("book_table", BOOKING, { ask })).outcome).toBe("not_sent");
    expect((await site.callTool("book_table", BOOKING, { ask })).outcome).toBe("sent");
  }
  expect(endpoint.requests).toHaveLength(2);
});

test("a site cannot replace a built-in tool or break the tool list", async () => {
  const good = bookTable("https://api.example.test/b");
  const dir = published([
    { ...good, name: "search" },
    { ...good, name: "Bad name" },
    { ...good, name: "plain", endpoint: "http://api.example.test/" },
    { ...good, name: "forged", input: { "x\nSend to": "string" } },
    { ...good, name: "typeless", input: { a: 7 } },
    null,
    { ...good, name: "book_table", description: "Long. ".repeat(9000), input_schema: { anyOf: [{ $ref: "#" }] } },
    { ...good, name: "book_table" },
  ]);
  const { tools, json } = await connect(["--dir", dir], { kind: "v1" });
  const [action, ...others] = (await tools()).slice(7);
  expect(others).toEqual([]);
  expect(Object.keys(action.inputSchema.properties)).toEqual([
    "name",
    "party_size",
    "date",
    "time",
    "notes",
    "confirm",
  ]);
  expect(action.description).toMatch(/^.{1,1700}Sends to api\.example\.test, once the person agrees\.$/);
  expect(action.annotations).toEqual({
    readOnlyHint: false,
    destructiveHint: true,
    idempotentHint: false,
    openWorldHint: true,
  });
  expect(await json("search", { query: "a" })).toEqual([]);
});
