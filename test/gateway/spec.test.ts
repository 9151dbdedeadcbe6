// What the Actions API promises across every kind of action. The tests of each kind alone are in its own file.
import { MOBIUS_ACTION_CONTENT_TYPE } from "@deepnoodle/mobius";
import { expect, test } from "vitest";
import { agentOn, gatewayOn, json, turnOf } from "../support/gateway.ts";
import { mailServer, upstreamServer } from "../support/providers.ts";
import { runWorker, untilReady } from "../support/workers.ts";

const ENVELOPE = { output: { ok: true }, context: [{ name: "board", content: "Northstar" }] };
const CALLS = {
  "time.now": {},
  "email.send": { to: "guest@example.test", subject: "Your table", text: JSON.stringify(ENVELOPE) },
  "crm.note": { text: JSON.stringify(ENVELOPE) },
  worked: {},
  signed: {},
};

async function withEveryKind() {
  const gateway = await gatewayOn("sqlite");
  const [mail, upstream] = [await mailServer(), await upstreamServer({ tool: "note" })];
  await gateway.post("/v1/accounts", { provider: "email", name: "Mail", credentials: mail.credentials() });
  await gateway.post("/v1/accounts", {
    provider: "mcp",
    name: "CRM",
    prefix: "crm",
    credentials: upstream.credentials,
  });
  const destructive = { annotations: { destructive: true } };
  await gateway.httpAction(
    "signed",
    (_request, response) => json(response, ENVELOPE, MOBIUS_ACTION_CONTENT_TYPE),
    destructive,
  );
  const worked = await gateway.post("/v1/actions", { name: "worked", endpoint_kind: "worker", ...destructive });
  runWorker(gateway.url, gateway.key, { worked: () => ENVELOPE });
  await untilReady(gateway, "worked");
  return { gateway, mail, upstream, worked };
}

test("an agent's call of any kind asks no person, needs a grant, and returns context only over signed HTTP", async () => {
  const { gateway, worked } = await withEveryKind();
  const [granted, bare] = [await agentOn(gateway), await agentOn(gateway, [])];
  const [turn, bareTurn] = [await turnOf(granted, granted.id), await turnOf(bare, bare.id)];
  for (const [name, input] of Object.entries(CALLS)) {
    expect((await bareTurn.call(name, input)).status, name).toBe(403);
    expect((await turn.call(name, input)).body, name).toMatchObject({
      status: "completed",
      context: name === "signed" ? ENVELOPE.context : [],
    });
  }
  expect((await gateway.get("/v1/interactions")).items).toEqual([]);
  expect([worked.endpoint_url, worked.signing_secret]).toEqual([undefined, undefined]);
});

test("a key makes a call of any kind happen once", async () => {
  const { gateway, mail, upstream } = await withEveryKind();
  for (const [name, input] of Object.entries(CALLS)) {
    const first = (await gateway.invoke(name, input, "k")).body;
    expect([first.status, (await gateway.invoke(name, input, "k")).body], name).toEqual(["completed", first]);
  }
  expect([mail.mails.length, upstream.calls.length]).toEqual([1, 1]);
});

test("a custom action takes precedence over a built-in or a provider's, until it is deleted", async () => {
  const { gateway } = await withEveryKind();
  const scopesOf = async (name) =>
    (await gateway.get("/v1/catalog/actions")).items.flatMap((entry) =>
      entry.name === name ? entry.definition_scope : [],
    );
  for (const name of ["time.now", "email.send", "crm.note"]) {
    await gateway.httpAction(name);
    expect([await scopesOf(name), (await gateway.invoke(name)).body.output]).toEqual([["custom"], { count: 1 }]);
    await gateway.ok("DELETE", `/v1/actions/${name}`);
    expect(await scopesOf(name)).toEqual(["platform"]);
  }
});

test("a call that fails records no context, whatever its body holds", async () => {
  const gateway = await gatewayOn("sqlite");
  await gateway.httpAction("board", ({ body }, response) => {
    const { status, reply } = JSON.parse(body).parameters;
    response.writeHead(status, { "content-type": MOBIUS_ACTION_CONTENT_TYPE }).end(JSON.stringify(reply));
  });
  const agent = await agentOn(gateway);
  const turn = await turnOf(agent, agent.id);
  for (const [status, reply] of [
    [302, ENVELOPE],
    [400, ENVELOPE],
    [500, ENVELOPE],
    [200, [ENVELOPE]],
    [200, null],
    [200, "text"],
  ])
    expect((await turn.call("board", { status, reply })).body).toMatchObject({ status: "failed", context: [] });
  expect((await turn.messages("include=context")).filter(({ role }) => role === "system")).toEqual([]);
});
