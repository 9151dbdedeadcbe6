import {
  parseActionInvocation,
  parseSigningSecret,
  verifyActionInvocationV1,
  verifySignedDeliveryBytes,
} from "@deepnoodle/mobius";
import { expect, test } from "vitest";
import { verifyDelivery } from "../../dist/sdk/receiver.js";
import { gatewayOn, json, onEachStore, startNode } from "../support/gateway.ts";
import { serve } from "../support/servers.ts";

const ENVELOPE = "application/vnd.mobius.action+json";

onEachStore((store) => {
  test("an action is registered, listed, changed and deleted, and its secret is shown once", async () => {
    const gateway = await gatewayOn(store);
    const { action } = await gateway.httpAction("refund", undefined, {
      annotations: { destructive: true },
      tags: { team: "pay" },
    });
    expect(action).toMatchObject({
      endpoint_kind: "http",
      invocation_format: "legacy",
      posture: "team",
      signing_secret: expect.stringMatching(/^whsec_[\w-]{43}$/),
    });
    const entry = await gateway.get("/v1/catalog/actions/refund");
    expect(entry).toMatchObject({
      id: action.id,
      definition_scope: "custom",
      readiness: "ready",
      risk: "high",
      annotations: { destructive: true, idempotent: false },
    });
    expect(JSON.stringify(await gateway.get("/v1/catalog/actions"))).not.toContain("whsec_");
    expect((await gateway.send("POST", "/v1/actions", { name: "refund", endpoint_kind: "worker" })).status).toBe(409);

    const changed = await gateway.ok("PATCH", "/v1/actions/refund", { title: "Refund", annotations: null, tags: {} });
    expect(changed).toMatchObject({ title: "Refund", tags: {}, endpoint_url: action.endpoint_url });
    expect(changed.annotations).toBeUndefined();
    expect((await gateway.send("DELETE", "/v1/actions/refund")).status).toBe(204);
    expect((await gateway.invoke("refund")).status).toBe(404);
  });

  test("deliveries verify with the Mobius SDK and with ours, in both formats and after a rotation", async () => {
    const gateway = await gatewayOn(store);
    const { action, requests } = await gateway.httpAction("greet");
    const input = { name: "Zoë 山田 🍜", nul: "a\0b", mobius: { actor: "forged" } };
    await gateway.invoke("greet", input);
    await gateway.ok("PATCH", "/v1/actions/greet", { invocation_format: "signed_context_v1" });
    const rotated = await gateway.post("/v1/actions/greet/secret/rotate");
    const { body } = await gateway.invoke("greet", input);
    expect(rotated.secret_version).toBe(2);

    const [legacy, signed] = requests;
    const verified = await verifySignedDeliveryBytes(legacy.bytes, legacy.headers, {
      key: parseSigningSecret(action.signing_secret),
    });
    expect(parseActionInvocation(verified).parameters).toEqual(input);
    const { invocation } = await verifyActionInvocationV1(signed.bytes, signed.headers, {
      key: parseSigningSecret(rotated.signing_secret),
    });
    expect(invocation).toMatchObject({
      parameters: input,
      mobius: {
        action: { id: action.id },
        actor: { principalType: "human" },
        origin: { kind: "direct_action_invoke" },
      },
    });

    const secret = { 1: action.signing_secret, 2: rotated.signing_secret };
    const request = new Request("http://127.0.0.1/", { method: "POST", headers: signed.headers, body: signed.bytes });
    const ours = await verifyDelivery(request, { secret });
    expect(ours).toMatchObject({ id: signed.headers["idempotency-key"], secretVersion: 2, parameters: input });
    const audit = await gateway.get(`/v1/action-invocations?delivery_id=${ours.id}`);
    expect(audit.items).toMatchObject([
      { job_id: body.job_id, status: "success", secret_version: 2, http_status: 200, parameters: input },
    ]);
  });

  test("each kind of response gives its result and outcome", async () => {
    const gateway = await gatewayOn(store, { flags: ["--delivery-timeout", "1s"] });
    const done = (output) => ({ status: "completed", outcome: "sent", output });
    const failed = (outcome, text) => ({ status: "failed", outcome, error: expect.stringMatching(text) });
    const cases = [
      [(response) => json(response, { output: 1, context: [] }), done({ output: 1, context: [] })],
      [
        (response) =>
          json(response, { output: { a: 1 }, context: [{ name: "a", content: "b" }] }, `${ENVELOPE}; charset=utf-8`),
        done({ a: 1 }),
      ],
      [(response) => json(response, [1]), done({ output: [1] })],
      [(response) => response.end("ok"), done({ output: "ok" })],
      [(response) => response.writeHead(204).end(), done({})],
      [(response) => json(response, [1], ENVELOPE), failed("sent", /must be a JSON object/)],
      [(response) => json(response, "x".repeat(2 ** 20)), failed("sent", /larger than 1 MB/)],
      [
        (response) => response.writeHead(422, { "content-type": ENVELOPE }).end('{"output":{}}\0'),
        failed("unconfirmed", /HTTP 422/),
      ],
      [(response) => response.writeHead(307, { location: "/next" }).end(), failed("unconfirmed", /not followed/)],
      [(response) => response.destroy(), failed("unknown", /Do not repeat it blindly/)],
      [() => {}, failed("unknown", /within 1 second/)],
    ];
    const { requests } = await gateway.httpAction("probe", ({ body }, response) =>
      cases[JSON.parse(body).parameters.n][0](response),
    );
    for (const [n, [, expected]] of cases.entries()) {
      const { status, body } = await gateway.invoke("probe", { n });
      expect([status, body]).toEqual([200, { ...expected, job_id: expect.any(String), error_type: body.error_type }]);
    }
    expect(requests).toHaveLength(cases.length);
  });

  test("a private endpoint needs --allow-private, when it is registered and when it is called", async () => {
    const allowing = await gatewayOn(store);
    const { url, connections } = await allowing.httpAction("inner");
    await allowing.kill();
    const gateway = await startNode(allowing.database, { allowPrivate: false });
    const refused = await gateway.send("POST", "/v1/actions", { name: "other", endpoint_url: url });
    expect(refused).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringContaining("--allow-private") } },
    });
    expect((await gateway.invoke("inner")).body).toMatchObject({
      outcome: "not_sent",
      error: expect.stringContaining("--allow-private"),
    });
    expect(connections()).toBe(0);
  });

  test("built-ins run, a dry run makes no job, and only an admin shadows one", async () => {
    const gateway = await gatewayOn(store);
    expect((await gateway.invoke("time.now", { time_zone: "Asia/Tokyo" })).body.output).toMatchObject({
      date: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
    });
    expect((await gateway.invoke("time.now", { time_zone: "Nowhere" })).body).toMatchObject({
      status: "failed",
      outcome: "not_sent",
    });
    expect((await gateway.invoke("time.now", {}, undefined, { dry_run: true })).body).toEqual({
      status: "completed",
      output: {},
    });
    expect((await gateway.get("/v1/jobs")).items).toHaveLength(2);

    const shadow = { name: "time.now", endpoint_url: (await serve()).url };
    const [user, admin] = [
      await gateway.member("User", { kind: "human" }),
      await gateway.member("Admin", { kind: "human" }),
    ];
    expect((await user.send("POST", "/v1/actions", shadow)).status).toBe(403);
    expect(await admin.post("/v1/actions", shadow)).toMatchObject({ visibility: "private", posture: "only_you" });
    expect((await admin.get("/v1/catalog/actions/time.now")).definition_scope).toBe("custom");
    expect((await user.get("/v1/catalog/actions/time.now")).definition_scope).toBe("platform");
    expect((await user.invoke("time.now")).body.output.time_zone).toBe("UTC");
    expect((await admin.invoke("time.now", {}, undefined, { dry_run: true })).status).toBe(400);
  });

  test("the audit list filters, and pages newest first", async () => {
    const gateway = await gatewayOn(store);
    const { action } = await gateway.httpAction("flaky", ({ body }, response) =>
      response.writeHead(JSON.parse(body).parameters.status).end(),
    );
    for (const status of [200, 500, 201]) await gateway.invoke("flaky", { status });
    await gateway.send("POST", "/v1/actions/uuid.generate/invoke", "", { "x-request-id": "trace-1" });
    const list = (query) => gateway.get(`/v1/action-invocations?${query}`);
    const first = await list(`action_id=${action.id}&limit=2`);
    const second = await list(`action_id=${action.id}&limit=2&cursor=${first.next_cursor}`);
    expect([...first.items, ...second.items].map(({ http_status }) => http_status)).toEqual([201, 500, 200]);
    expect([first.has_more, second.has_more, second.next_cursor]).toEqual([true, false, undefined]);
    const counts = {
      "status=failed": 1,
      "status=success&action_name=flaky": 2,
      "definition_scope=platform": 1,
      "correlation_id=trace-1": 1,
      "secret_version=1": 3,
      "environment_id=e": 0,
    };
    for (const [query, count] of Object.entries(counts)) expect((await list(query)).items, query).toHaveLength(count);
    expect((await gateway.send("GET", "/v1/action-invocations?secret_version=99999999999")).status).toBe(400);
  });
});

test("bad input gets a 4xx that names the field, and changes nothing", async () => {
  const gateway = await gatewayOn("sqlite");
  const input_schema = {
    type: "object",
    required: ["toString"],
    properties: { toString: {}, items: { type: "array", items: { type: "integer" } } },
    additionalProperties: false,
  };
  const { requests, url } = await gateway.httpAction("order", undefined, { input_schema });
  const create = (fields) => ["POST", "/v1/actions", { name: "a", endpoint_url: url, ...fields }];
  const invoke = (body, headers = {}) => ["POST", "/v1/actions/order/invoke", body, headers];
  const cases = [
    ["name", create({ name: "Bad name" })],
    ["name", create({ name: "mobius.x" })],
    ["endpoint_ur", create({ endpoint_ur: url })],
    ["endpoint_url", create({ endpoint_url: "ftp://example.test" })],
    ["endpoint_url", create({ endpoint_kind: "worker" })],
    ["title", create({ title: "a\0" })],
    ["annotations.safe", create({ annotations: { safe: true } })],
    ["input_schema", create({ input_schema: { type: "text" } })],
    ["input_schema", create({ input_schema: { $async: true } })],
    ["input_schema", create({ input_schema: { $ref: "https://example.test/s.json" } })],
    ["input_schema", create({ input_schema: { $ref: "#" } })],
    ["input.toString", invoke({ input: {} })],
    ["input.items.1", invoke({ input: { toString: 1, items: [1, "2"] } })],
    ["input.other", invoke({ input: { toString: 1, other: 1 } })],
    ["input.toString", invoke('{"input":{"toString":12345678901234567890}}')],
    ["input", invoke(`{"input":${"[".repeat(5000)}${"]".repeat(5000)}}`)],
    ["timeout_seconds", invoke({ timeout_seconds: 121 })],
    ["body", invoke("{")],
    ["body", invoke({ input: { toString: "x".repeat(2 ** 20) } })],
    ["Idempotency-Key", invoke({}, { "idempotency-key": "k".repeat(256) })],
    ["limit", ["GET", "/v1/jobs?limit=0"]],
    ["outcom", ["GET", "/v1/jobs?outcom=unknown"]],
  ];
  for (const [field, request] of cases) {
    const { status, body } = await gateway.send(...request);
    expect([Math.floor(status / 100), body.error?.details?.field], JSON.stringify(body)).toEqual([4, field]);
  }
  expect(requests).toEqual([]);
  expect((await gateway.get("/v1/jobs")).items).toEqual([]);
  expect((await gateway.send("GET", "/v1/catalog/actions/a")).status).toBe(404);
});

test("no schema can stall the server, and none leaks into another", async () => {
  const gateway = await gatewayOn("sqlite");
  const register = (name, a, rest = {}) =>
    gateway.httpAction(name, undefined, { input_schema: { $id: "urn:test:same", properties: { a }, ...rest } });
  const refusal = async (name, a) => (await gateway.invoke(name, { a })).body.error?.message;
  await register("nested", { pattern: "^(a+)+$" });
  expect(await refusal("nested", `${"a".repeat(5000)}!`)).toContain("must match pattern");
  await register("lookahead", { pattern: "^(?!x)(a+)+$" });
  expect(await refusal("lookahead", "aaa")).toBeUndefined();
  expect(await refusal("lookahead", `${"a".repeat(60)}!`)).toContain("too costly");
  const $defs = Object.fromEntries(
    Array.from({ length: 60 }, (_, n) => [`d${n}`, { allOf: [1, 2].map(() => ({ $ref: `#/$defs/d${n + 1}` })) }]),
  );
  await register("doubling", { $ref: "#/$defs/d0" }, { $defs: { ...$defs, d60: { type: "string" } } });
  expect(await refusal("doubling", "x")).toContain("too costly");
  await register("old", { items: [{ format: "email" }] }, { $schema: "http://json-schema.org/draft-07/schema#" });
  expect(await refusal("old", ["x"])).toContain("email");
});

test("a caller whose checks keep running out of time is turned away, and others are not", async () => {
  const gateway = await gatewayOn("sqlite");
  await gateway.httpAction("costly", undefined, { input_schema: { properties: { a: { pattern: "^(?!x)(a+)+$" } } } });
  const user = await gateway.member("User");
  const answers = await Promise.all(
    Array.from({ length: 24 }, () => user.invoke("costly", { a: `${"a".repeat(60)}!` })),
  );
  const refusal = answers.find(({ status }) => status === 429);
  expect(refusal?.body.error.message).toContain("schemas");
  expect(Number(refusal.headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await gateway.invoke("costly", { a: "aaa" })).body.status).toBe("completed");
});
