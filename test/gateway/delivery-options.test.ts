import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { Client } from "../../dist/sdk/client.js";
import { refusalResponse, verifyDelivery } from "../../dist/sdk/receiver.js";
import { RefusedError } from "../../dist/sdk/worker.js";
import { foyer } from "../support/command.ts";
import { gatewayOn, json, onEachStore } from "../support/gateway.ts";
import { connectTo } from "../support/http.ts";
import { runWorker, untilReady } from "../support/workers.ts";

const TRACEPARENT = `00-${"a1".repeat(16)}-${"b2".repeat(8)}-01`;
const REFUSAL = Object.fromEntries(refusalResponse("").headers);

onEachStore((store) => {
  test("only a 4xx with the header, or a worker's own error, says that nothing happened", async () => {
    const gateway = await gatewayOn(store);
    await gateway.httpAction("pay", ({ body }, response) => {
      const { status, headers } = JSON.parse(body).parameters;
      response.writeHead(status, headers).end("No such order");
    });
    const ending = async (name, input) => {
      const { outcome, error_type } = (await gateway.invoke(name, input)).body;
      return [outcome, error_type];
    };
    expect((await gateway.invoke("pay", { status: 422, headers: REFUSAL })).body).toMatchObject({
      outcome: "not_sent",
      error_type: "refused",
      error: expect.stringMatching(/No such order.*nothing happened/),
    });
    for (const input of [{ status: 422 }, { status: 500, headers: REFUSAL }, { status: 302, headers: REFUSAL }])
      expect(await ending("pay", input)).toEqual(["unconfirmed", "http_error"]);
    expect(await ending("pay", { status: 200, headers: REFUSAL })).toEqual(["sent", undefined]);

    await gateway.post("/v1/actions", { name: "weigh", endpoint_kind: "worker" });
    runWorker(gateway.url, gateway.key, {
      weigh: ({ name }) => Promise.reject(name ? Object.assign(new Error("No"), { name }) : new RefusedError("No")),
    });
    await untilReady(gateway, "weigh");
    expect(await ending("weigh", {})).toEqual(["not_sent", "refused"]);
    expect((await ending("weigh", { name: "refused" }))[0]).toBe("unconfirmed");
  });

  test("a refusal does not undo an earlier attempt", async () => {
    const gateway = await gatewayOn(store);
    const { requests } = await gateway.httpAction(
      "pay",
      (_request, response) => (requests.length === 1 ? response.destroy() : response.writeHead(409, REFUSAL).end()),
      { annotations: { idempotent: true } },
    );
    const { outcome, error, error_type } = (await gateway.invoke("pay")).body;
    expect([outcome, error_type, requests.length]).toEqual(["unknown", "no_answer", 2]);
    expect(error).not.toContain("nothing happened");
  });

  test("an action's own timeout replaces the gateway's", async () => {
    const gateway = await gatewayOn(store, { flags: ["--delivery-timeout", "1s"] });
    await gateway.httpAction("slow", (_request, response) => setTimeout(() => json(response, {}), 1500));
    const env = { FOYER_URL: gateway.url, FOYER_API_KEY: gateway.key };
    const update = (value) => foyer(["gateway", "actions", "update", "slow", "--timeout", value, "--json"], { env });
    expect(JSON.parse((await update("600")).stdout).timeout_seconds).toBe(600);
    expect((await gateway.invoke("slow")).body.outcome).toBe("sent");
    expect(JSON.parse((await update("ten")).stdout).error.details.field).toBe("timeout_seconds");
    await update("default");
    expect((await gateway.invoke("slow")).body.outcome).toBe("unknown");
    for (const fields of [{ timeout_seconds: 5 }, { standard_webhooks: true }]) {
      const { body } = await gateway.send("POST", "/v1/actions", { name: "w", endpoint_kind: "worker", ...fields });
      expect(body.error.details.field).toBe(Object.keys(fields)[0]);
    }
  });

  test("the Standard Webhooks library verifies the deliveries of an action that opts in", async () => {
    const gateway = await gatewayOn(store);
    const { action, requests } = await gateway.httpAction("hook", undefined, { standard_webhooks: true });
    await gateway.invoke("hook", { note: "é" });
    const rotated = await gateway.post("/v1/actions/hook/secret/rotate");
    await gateway.invoke("hook");
    await gateway.ok("PATCH", "/v1/actions/hook", { standard_webhooks: false });
    await gateway.invoke("hook");

    const verify = ({ standard_webhooks_secret: secret }, { body, headers }) =>
      new Webhook(secret).verify(body, headers);
    expect(verify(action, requests[0]).parameters).toEqual({ note: "é" });
    expect(verify(rotated, requests[1]).parameters).toEqual({});
    expect(() => verify(action, requests[1])).toThrow();
    expect(requests[2].headers["webhook-signature"]).toBeUndefined();
    expect((await verifyDelivery(requests[0], { secret: action.signing_secret })).id).toBe(
      requests[0].headers["webhook-id"],
    );
  });

  test("the trace context and the request id are stored, logged and passed on", async () => {
    const gateway = await gatewayOn(store);
    const { requests } = await gateway.httpAction("pay");
    const headers = { traceparent: TRACEPARENT, "x-request-id": "req-7" };
    const { job_id } = await gateway.ok("POST", "/v1/actions/pay/invoke", {}, headers);
    expect(await gateway.get(`/v1/jobs/${job_id}`)).toMatchObject({ traceparent: TRACEPARENT, request_id: "req-7" });
    expect(requests[0].headers).toMatchObject(headers);
    await expect
      .poll(() => gateway.output.stderr + gateway.output.stdout)
      .toContain(`"request_id":"req-7","traceparent":"${TRACEPARENT}"`);

    await gateway.ok("POST", "/v1/actions/pay/invoke", {}, { traceparent: "not one" });
    expect(requests[1].headers.traceparent).toBeUndefined();
    const session = await connectTo(`${gateway.url}/mcp`, {
      headers: { ...headers, authorization: `Bearer ${gateway.key}` },
    });
    await session.call("pay", { over: "mcp" });
    expect(requests[2].headers).toMatchObject(headers);

    await gateway.post("/v1/actions", { name: "weigh", endpoint_kind: "worker" });
    runWorker(gateway.url, gateway.key, {
      weigh: (_input, { traceparent, requestId }) => ({ traceparent, requestId }),
    });
    await untilReady(gateway, "weigh");
    const { output } = await new Client({ url: gateway.url, apiKey: gateway.key }).invoke(
      "weigh",
      {},
      { traceparent: TRACEPARENT },
    );
    expect(output).toEqual({ traceparent: TRACEPARENT, requestId: expect.any(String) });
  });
});
