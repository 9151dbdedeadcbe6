import { signDelivery } from "@deepnoodle/mobius";
import { expect, test } from "vitest";
import { Client } from "../../dist/sdk/client.js";
import { actionResponse, verifyDelivery } from "../../dist/sdk/receiver.js";
import { folder, foyer } from "../support/command.ts";
import { gatewayOn } from "../support/gateway.ts";
import { serve } from "../support/servers.ts";

test("the client repeats an invocation whose answer was lost under the same key, and never a create", async () => {
  const gateway = await gatewayOn("sqlite");
  const { requests } = await gateway.httpAction("charge");
  const proxy = await serve(async ({ method, url, body, headers }, response) => {
    const answer = await gateway.send(method, url, body, { "idempotency-key": headers["idempotency-key"] ?? "none" });
    if (proxy.requests.length === 3)
      response.writeHead(answer.status, { "content-type": "application/json" }).end(JSON.stringify(answer.body));
    else if (proxy.requests.length === 2) response.writeHead(502).end("<html>");
    else response.destroy();
  });
  const client = new Client({ url: proxy.url, apiKey: gateway.key });
  expect(await client.invoke("charge", { cents: 450 })).toMatchObject({ status: "completed", output: { count: 1 } });
  expect(requests).toHaveLength(1);
  await expect(client.actions.create({ name: "b", endpoint_kind: "worker" })).rejects.toMatchObject({
    code: "unreachable",
  });
  expect(proxy.requests).toHaveLength(4);
});

test("the receiver names the cause of each refusal", async () => {
  const key = new Uint8Array(32).fill(7);
  const secret = `whsec_${Buffer.from(key).toString("base64url")}`;
  const body = '{"parameters":{"size":"M"}}';
  const signed = (timestamp = Math.floor(Date.now() / 1000)) => ({
    "X-Mobius-Signature": signDelivery(key, Buffer.from(body), { deliveryId: "dlv_1", timestamp }).signature,
    "X-Mobius-Signature-Version": "v1",
    "X-Mobius-Timestamp": String(timestamp),
    "X-Mobius-Delivery-Id": "dlv_1",
    "X-Mobius-Secret-Version": "2",
  });
  const verdict = (request, options = { secret }) =>
    verifyDelivery({ headers: signed(), body, ...request }, options).then(
      ({ parameters }) => parameters.size,
      ({ code }) => code,
    );
  expect(await verdict({})).toBe("M");
  expect(await verdict({ body: `${body} ` })).toBe("bad_signature");
  expect(await verdict({ body: JSON.parse(body) })).toBe("parsed_body");
  expect(await verdict({ headers: signed(1_000_000_000) })).toBe("stale_timestamp");
  expect(await verdict({ headers: {} })).toBe("missing_header");
  expect(await verdict({}, { secret: { 1: secret } })).toBe("unknown_secret_version");
  expect(await verdict({}, { secret: secret.slice(6) })).toBe("invalid_secret");
  const response = actionResponse({ ok: true }, { context: [{ name: "a", content: "b" }] });
  expect([response.headers.get("content-type"), await response.json()]).toEqual([
    "application/vnd.mobius.action+json",
    { output: { ok: true }, context: [{ name: "a", content: "b" }] },
  ]);
});

test("foyer gateway manages actions, keys and jobs, as tables or JSON", async () => {
  const gateway = await gatewayOn("sqlite");
  const endpoint = await serve(({ body }, response) =>
    body.includes('"cents":13') ? response.destroy() : response.end("ok"),
  );
  const cwd = folder({
    "schema.json": '\ufeff{"properties": {"cents": {"type": "integer"}, "order": {"type": "string"}}}\r\n',
  });
  const cli = (...args) =>
    foyer(["gateway", ...args], { cwd, env: { FOYER_URL: gateway.url, FOYER_API_KEY: gateway.key } });
  const json = async (...args) => JSON.parse((await cli(...args, "--json")).stdout);

  expect(
    (await cli("actions", "create", "refund", "--endpoint", endpoint.url, "--input-schema", "@schema.json")).stdout,
  ).toMatch(/^signing_secret +whsec_/m);
  expect((await cli("actions", "list")).stdout).toMatch(
    /^NAME +ENDPOINT_KIND +READINESS.*\nemail\.send +builtin +needs_setup.*\nrefund +http +ready +organization/,
  );
  expect(await json("actions", "invoke", "refund", "cents=450", "order=007")).toMatchObject({ status: "completed" });
  expect(JSON.parse(endpoint.requests[0].body).parameters).toEqual({ cents: 450, order: "007" });
  expect(await cli("actions", "invoke", "refund", "cents=many")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('input.cents must be integer, got "many"'),
  });
  expect(await cli("actions", "invoke", "refund", "--idempotency-key", "山田")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: The idempotency key/),
  });
  const env = { FOYER_URL: gateway.url, FOYER_API_KEY: "mbx_…" };
  expect((await foyer(["gateway", "actions", "list"], { env })).stderr).toMatch(/^error: The API key/);

  expect((await cli("actions", "invoke", "refund", "cents=13")).code).toBe(1);
  const [{ id }] = (await json("jobs", "list", "--outcome", "unknown")).items;
  expect(await json("jobs", "resolve", id, "sent")).toMatchObject({ status: "completed" });
  expect(await json("keys", "create", "scales", "--role", "Worker", "--actions", "weigh")).toMatchObject({
    action_names: ["weigh"],
    key: expect.any(String),
  });
  await cli("keys", "revoke", "scales");
  expect((await json("keys", "list")).items.map(({ name }) => name)).toEqual(["owner"]);
});
