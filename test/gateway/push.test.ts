import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, foyer, save } from "../support/command.ts";
import { gatewayOn, OWNER_KEY, onEachStore } from "../support/gateway.ts";
import { postJson } from "../support/inbox.ts";
import { serve } from "../support/servers.ts";

const CONFIG = [
  '\ufeff{ "actions": {',
  '\t"ask": {"endpoint":"http://localhost:1/ask", "description": "Ask \\u00e9."},',
  '\t"book": { "description": "Book.", "input": { "seats": { "type": "integer", "max": 8.0 } },',
  '\t\t"endpoint" :  "http://localhost:1/book" } } }',
].join("\r\n");

function siteFor(gateway) {
  const root = folder({ "mira.config.json": CONFIG });
  const env = { FOYER_URL: gateway.url, FOYER_API_KEY: OWNER_KEY };
  return {
    root,
    push: (...flags) => foyer(["gateway", "actions", "push", ...flags], { cwd: root, env }),
    config: () => readFileSync(join(root, "mira.config.json"), "utf8"),
  };
}

onEachStore((store) => {
  test("push registers a site's actions, changes only their endpoints, and is safe to repeat", async () => {
    const gateway = await gatewayOn(store);
    const { root, push, config } = siteFor(gateway);
    const base = `${gateway.url}/public/default`;
    const changes = async (...flags) =>
      JSON.parse((await push("--json", ...flags)).stdout).items.map(({ change }) => change);
    expect((await push()).stdout).toContain(`book  created  ${base}/book`);
    expect(config()).toBe(CONFIG);
    expect(await changes("--write")).toEqual(["unchanged", "unchanged"]);
    expect(config()).toBe(CONFIG.replaceAll("http://localhost:1", base));

    expect((await postJson(`${base}/book`, { seats: 9 })).status).toBe(400);
    save(root, { "mira.config.json": config().replace("8.0", "9") });
    expect(await changes()).toEqual(["unchanged", "updated"]);
    expect((await postJson(`${base}/book`, { seats: 9 })).status).toBe(200);
  });
});

test.each(["worker", "inbox"])(
  "push changes nothing if a name belongs to a %s action that is not public",
  async (kind) => {
    const gateway = await gatewayOn("sqlite");
    await gateway.post("/v1/actions", { name: "book", endpoint_kind: kind });
    const before = await gateway.get("/v1/catalog/actions");
    const { push, config } = siteFor(gateway);
    expect(await push("--write")).toMatchObject({ code: 1, stderr: expect.stringContaining("nothing was pushed") });
    expect([await gateway.get("/v1/catalog/actions"), config()]).toEqual([before, CONFIG]);
    expect((await push("ask")).code).toBe(0);
  },
);

test("push keeps who is notified unless told, and writes no endpoint that a site would refuse", async () => {
  const gateway = await gatewayOn("sqlite", { flags: ["--public-url", "http://gateway.example.test"] });
  const { push, config } = siteFor(gateway);
  const notify = async () => (await gateway.get("/v1/catalog/actions/book")).notify;
  expect((await push("--notify", "owner@example.test")).stderr).toContain("needs an email account");
  const credentials = { host: "127.0.0.1", from: "shop@example.test" };
  await gateway.post("/v1/accounts", { provider: "email", name: "Shop", owner: { kind: "organization" }, credentials });
  await push("--notify", "owner@example.test");
  expect(await push("--write")).toMatchObject({ code: 1, stderr: expect.stringContaining("--public-url") });
  expect([await notify(), config()]).toEqual([{ to: ["owner@example.test"] }, CONFIG]);
  await push("--notify", "none");
  expect(await notify()).toBeUndefined();
});

test("push takes no field away unless forced, and says which endpoint it replaces", async () => {
  const { root, push, config } = siteFor(await gatewayOn("sqlite"));
  expect((await push("--write")).stderr).toContain("book sent to http://localhost:1/book, and now");
  save(root, { "mira.config.json": config().replace("seats", "guests") });
  expect(await push()).toMatchObject({ code: 1, stderr: expect.stringMatching(/also has seats.*--force/s) });
  expect((await push("--force")).stdout).toContain("book  updated");
});

test("a site with a title can push to a gateway that knows no guest pages, but its own wording is not dropped", async () => {
  // This answers as the first release does.
  const gateway = await serve(({ method, body }, response) => {
    const reply = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (method === "GET") return reply(200, { items: [], has_more: false });
    if (!JSON.parse(body).guest_pages) return reply(201, { public_url: "https://example.test/public/default/ask" });
    const message = "guest_pages is not a known field.";
    return reply(400, { error: { code: "bad_request", message, details: { field: "guest_pages" } } });
  });
  const { root, push } = siteFor(gateway);
  const pushWith = (wording) => {
    const ask = { description: "Ask.", endpoint: "http://localhost:1/ask", ...wording };
    save(root, { "mira.config.json": JSON.stringify({ site: { title: "Shop" }, actions: { ask } }) });
    return push();
  };
  expect(await pushWith({})).toMatchObject({ code: 0, stdout: expect.stringContaining("ask   created") });
  expect(await pushWith({ title: "Questions" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("guest_pages is not a known field"),
  });
});
