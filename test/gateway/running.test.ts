import { once } from "node:events";
import { chmodSync, readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Client as MobiusClient } from "@deepnoodle/mobius";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { filesIn, folder, foyer } from "../support/command.ts";
import {
  apiOf,
  ENV,
  gatewayOn,
  inDatabase,
  newDatabase,
  OWNER_KEY,
  onEachStore,
  startNode,
} from "../support/gateway.ts";

test("with no options it keeps a private SQLite file, and prints the owner's key once", async () => {
  const cwd = folder();
  const first = await startNode(undefined, { cwd, env: {} });
  const [key] = /mbx_[\w-]{43}/.exec(first.output.stdout);
  const { signing_secret } = await apiOf(first.url, key).post("/v1/actions", {
    name: "a",
    endpoint_url: "https://api.example.test/",
  });
  await first.kill("SIGTERM");
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const stored = Object.values(filesIn(join(cwd, ".foyer"))).join();
  for (const secret of [key, signing_secret.slice(6)]) expect(stored + first.output.stderr).not.toContain(secret);
  for (const file of ["gateway.db", "gateway.db.key"])
    expect(statSync(join(cwd, ".foyer", file)).mode & 0o777).toBe(0o600);

  const second = await startNode(undefined, { cwd, env: { FOYER_ADMIN_KEY: OWNER_KEY } });
  expect(second.output.stdout).not.toContain("key");
  expect((await second.send("GET", "/v1/me")).status).toBe(401);
  const recovered = JSON.parse((await foyer(["gateway", "admin", "owner-key", "--json"], { cwd })).stdout);
  expect((await apiOf(second.url, recovered.key).get("/v1/me")).permissions).toContain("mobius.org.owner");
  chmodSync(join(cwd, ".foyer/gateway.db.key"), 0o644);
  await expect(startNode(undefined, { cwd, env: {} })).rejects.toThrow("chmod 600");
});

onEachStore((store) => {
  test("nodes that start together make one owner, and a wrong key or a newer database is refused", async () => {
    const database = await newDatabase(store);
    const env = { FOYER_SECRET_KEY: ENV.FOYER_SECRET_KEY };
    const nodes = await Promise.all((store === "sqlite" ? [1] : [1, 2, 3]).map(() => startNode(database, { env })));
    expect(nodes.filter(({ output }) => output.stdout.includes("mbx_"))).toHaveLength(1);
    await Promise.all(nodes.map(({ kill }) => kill("SIGTERM")));
    await expect(startNode(database, { env: { FOYER_SECRET_KEY: "w".repeat(32) } })).rejects.toThrow("is not the key");
    await expect(startNode(database, { env: { FOYER_SECRET_KEY: "short" } })).rejects.toThrow("32 characters");
    await expect(startNode(database, { env: {} })).rejects.toThrow("FOYER_SECRET_KEY");

    await inDatabase(database, "insert into migrations values (9999, 0)");
    const before = store === "sqlite" && readFileSync(database);
    await expect(startNode(database, { env })).rejects.toThrow("version 9999");
    if (before) expect(readFileSync(database).equals(before)).toBe(true);
  });
});

test("health, metrics and logs tell what happened, and hold no key or input", async () => {
  const gateway = await gatewayOn("sqlite");
  await gateway.httpAction("echo", ({ body }, response) => response.writeHead(500).end(body));
  await gateway.invoke("echo", { card: "zanzibar" }, "zanzibar-key");
  await gateway.send("GET", "/v1/jobs/zanzibar?x=zanzibar");
  const anyone = apiOf(gateway.url);
  expect([await anyone.get("/healthz"), await anyone.get("/readyz")]).toEqual([{ status: "ok" }, { status: "ready" }]);
  expect(await (await fetch(`${gateway.url}/metrics`)).text()).toContain(
    'foyer_jobs_finished_total{kind="http",outcome="unconfirmed"} 1',
  );
  await gateway.kill("SIGTERM");
  const lines = gateway.output.stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(
    expect.objectContaining({ event: "request", route: "/v1/actions/{action_name}/invoke", status: 200 }),
  );
  expect(gateway.output.stderr + gateway.output.stdout).not.toMatch(/zanzibar|mbx_|whsec_/);
});

test("replies fit the OpenAPI document, every route in it but the public ones needs a key, and its page loads only from the gateway", async () => {
  const gateway = await gatewayOn("sqlite");
  await gateway.httpAction("a");
  await gateway.invoke("a");
  const { paths } = await apiOf(gateway.url).get("/openapi.json");
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  const {
    "/public/{organization}/{action_name}": requests,
    "/public/{organization}/{action_name}/availability": slots,
    "/public/{organization}/{action_name}/requests/{token}": status,
    "/public/{organization}/{action_name}/requests/{token}/cancel": cancel,
    ...keyed
  } = paths;
  for (const { security } of [requests.post, slots.get, status.get, cancel.post]) expect(security).toEqual([]);
  for (const [path, operations] of Object.entries(keyed)) {
    for (const [method, { responses }] of Object.entries(operations)) {
      expect((await apiOf(gateway.url).send(method.toUpperCase(), path.replace(/\{\w+\}/g, "x"))).status, path).toBe(
        401,
      );
      if (method === "get" && !path.includes("{"))
        expect(
          ajv.validate(responses[200].content["application/json"].schema, await gateway.get(path)),
          `${path} ${ajv.errorsText()}`,
        ).toBe(true);
    }
  }
  const links = [
    ...(await (await fetch(`${gateway.url}/docs`)).text()).matchAll(/(?:src|href)="(?!data:)([^"]+)"/g),
  ].map(([, link]) => link);
  expect(await Promise.all(links.map(async (link) => (await fetch(`${gateway.url}/${link}`)).status))).toEqual([
    200, 200, 200, 200,
  ]);
  expect(links.filter((link) => link.includes("console"))).toHaveLength(1);
});

test("a key past its rate gets 429, in the form that the Mobius SDK reads", async () => {
  const gateway = await gatewayOn("sqlite", { flags: ["--rate-limit", "5"] });
  const sdk = new MobiusClient({ apiKey: (await gateway.member("Viewer")).key, baseURL: gateway.url, retry: 0 });
  for (let n = 0; n < 5; n++) await sdk.listActionInvocations();
  await expect(sdk.listActionInvocations()).rejects.toMatchObject({ name: "RateLimitError", limit: 5, scope: "key" });
  await gateway.get("/v1/me");
});

test("a request that offers HTTP/2, as Java's client and curl --http2 do, is served as any other", async () => {
  const gateway = await gatewayOn("sqlite");
  const headers = { authorization: `Bearer ${gateway.key}`, connection: "Upgrade, HTTP2-Settings", upgrade: "h2c" };
  for (const time_zone of ["Europe/Lisbon", "Asia/Tokyo"]) {
    const sent = request(`${gateway.url}/v1/actions/time.now/invoke`, { method: "POST", headers });
    const [response] = await once(sent.end(JSON.stringify({ input: { time_zone } })), "response");
    expect(await json(response)).toMatchObject({ status: "completed", output: { time_zone } });
  }
});
