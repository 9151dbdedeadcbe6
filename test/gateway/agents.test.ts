import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseSigningSecret, verifyActionInvocationV1 } from "@deepnoodle/mobius";
import { expect, test } from "vitest";
import { REPOSITORY, run } from "../support/command.ts";
import { agentOn, gate, gatewayOn, json, onEachStore, turnOf } from "../support/gateway.ts";
import { runWorker, untilReady } from "../support/workers.ts";

const ENVELOPE = "application/vnd.mobius.action+json";
const item = (name, content = "x") => ({ name, content });
/** Two bytes a character, so that a count of characters would be wrong. */
const bytes = (count) => "é".repeat(Math.floor(count / 2)) + "x".repeat(count % 2);

/** A turn, and an action that returns whatever context it is asked to. */
async function withBoard(store, options = {}) {
  const gateway = await gatewayOn(store, options);
  const echo = ({ body }, response) =>
    json(response, { output: { ok: true }, context: JSON.parse(body).parameters.context }, ENVELOPE);
  const endpoint = await gateway.httpAction("board", echo, { invocation_format: "signed_context_v1" });
  const agent = await agentOn(gateway);
  const turn = await turnOf(agent, agent.id, { content: "Name it." });
  const give = async (context, inTurn = turn) => {
    const { body } = await inTurn.call("board", { context });
    expect(body.output).toEqual({ ok: true });
    return {
      kept: body.context.map(({ name }) => name).join(),
      dropped: body.metadata.context_dropped.map(({ index, reason }) => `${index} ${reason}`),
    };
  };
  return { gateway, agent, turn, give, endpoint };
}

onEachStore((store) => {
  test("a tool call is signed as the agent's, runs once for its id, and puts context after its result", async () => {
    const { gateway, agent, turn, endpoint } = await withBoard(store);
    const input = { context: [item("names", "Northstar")] };
    const answers = await Promise.all([1, 2, 3, 4].map(() => turn.call("board", input, { id: "c1" })));
    await agent.post(`${turn.path}/complete`, { content: "Done." });
    answers.push(await turn.call("board", input, { id: "c1" }));
    for (const { body } of answers)
      expect(body).toMatchObject({ status: "completed", context: input.context, metadata: { context_dropped: [] } });
    expect((await turn.call("time.now", {}, { id: "c1" })).status).toBe(409);
    expect((await turn.call("board")).status).toBe(409);

    const [{ bytes: body, headers }, ...others] = endpoint.requests;
    const { invocation } = await verifyActionInvocationV1(body, headers, {
      key: parseSigningSecret(endpoint.action.signing_secret),
    });
    expect(others).toEqual([]);
    expect(invocation.mobius).toMatchObject({
      actor: { agentId: agent.id },
      origin: { kind: "agent_tool_call", sessionId: turn.sessionId, agentTurnId: turn.id, toolCallId: "c1" },
    });
    expect((await turn.messages("include=context")).map(({ content }) => content[0])).toEqual([
      { type: "text", text: "Name it." },
      { type: "tool_use", id: "c1", name: "board", input },
      { type: "tool_result", tool_use_id: "c1", content: '{"ok":true}', is_error: false },
      { type: "reminder", name: "app-names", tier: "contextual", content: "Northstar" },
      { type: "text", text: "Done." },
    ]);
    expect((await turn.messages()).map(({ sequence }) => sequence)).toEqual([1, 2, 3, 5]);
    expect((await gateway.get("/v1/action-invocations")).items).toMatchObject([
      { source: "agent_tool_call", agent_id: agent.id, tool_call_id: "c1" },
    ]);
  });

  test("each limit of a response holds at its boundary, and a bad item costs the others nothing", async () => {
    const { give } = await withBoard(store);
    expect(await give([..."abcdefghi"].map((name) => item(name)))).toEqual({
      kept: "a,b,c,d,e,f,g,h",
      dropped: ["8 too_many_items"],
    });
    expect(await give([item("j", bytes(8193)), item("k", bytes(8192)), item("l", bytes(8192)), item("m")])).toEqual({
      kept: "k,l",
      dropped: ["0 item_too_large", "3 response_too_large"],
    });
    const long = "n".repeat(64);
    expect(
      await give([
        item(`${long}n`),
        item("Upper"),
        item("1st"),
        item("o", ""),
        item("p", "\ud800"),
        item("q", 7),
        null,
        item(long),
        item(long, "y"),
      ]),
    ).toEqual({
      kept: long,
      dropped: [
        "0 invalid_name",
        "1 invalid_name",
        "2 invalid_name",
        "3 invalid_content",
        "4 invalid_content",
        "5 invalid_content",
        "6 invalid_name",
        "8 duplicate_name",
      ],
    });
    expect(await give("text")).toEqual({ kept: "", dropped: ["0 not_a_list"] });
  });

  test("a turn records at most 64 KiB, also from parallel calls, and the next turn starts afresh", async () => {
    const { agent, turn, give } = await withBoard(store);
    const results = await Promise.all([..."abcdefghijkl"].map((name) => give([item(name, bytes(8192))])));
    expect(results.filter(({ kept }) => kept)).toHaveLength(8);
    expect(await give([item("z")])).toEqual({ kept: "", dropped: ["0 turn_limit"] });
    const types = (await turn.messages("include=context")).map(({ content }) => content[0].type);
    expect(types.flatMap((type, index) => (type === "reminder" ? [types[index - 1]] : []))).toEqual(
      Array(8).fill("tool_result"),
    );
    await agent.post(`${turn.path}/complete`);
    expect((await give([item("z")], await turnOf(agent, agent.id, { sessionId: turn.sessionId }))).kept).toBe("z");
  });

  test("an unchanged value is skipped while it is in the active window, and recorded again after compaction", async () => {
    const { agent, turn, give } = await withBoard(store);
    const kept = async (content) => (await give([item("a", content)])).kept;
    expect([await kept("é"), await kept("é"), await kept("e\u0301"), await kept("é")]).toEqual(["a", "", "a", "a"]);
    await agent.post(`/v1/sessions/${turn.sessionId}/compact`, { summary: "So far." });
    expect(await turn.messages("window=active&include=context")).toMatchObject([
      { role: "compaction", content: [{ text: "So far." }] },
    ]);
    expect(await kept("é")).toBe("a");

    await agent.post(`${turn.path}/complete`);
    const bad = await agent.send("POST", `/v1/sessions/${turn.sessionId}/turns`, { context: [item("b"), item("b")] });
    expect([bad.status, bad.body.error.details.field]).toEqual([400, "context.1"]);
    const next = await turnOf(agent, agent.id, { sessionId: turn.sessionId, context: [item("a", "é"), item("b")] });
    expect((await next.messages("include=context")).filter(({ turn_id }) => turn_id === next.id)).toMatchObject([
      { content: [{ name: "app-b" }] },
    ]);
  });

  test("only a signed HTTP action in an open turn returns context", async () => {
    const { gateway, agent, turn } = await withBoard(store);
    const reply = { output: {}, context: [item("a")] };
    await gateway.httpAction("plain", (_request, response) => json(response, reply));
    await gateway.post("/v1/actions", { name: "worked", endpoint_kind: "worker" });
    runWorker(gateway.url, gateway.key, { worked: () => reply });
    await untilReady(gateway, "worked");
    for (const name of ["plain", "worked"])
      expect((await turn.call(name)).body).toMatchObject({ output: reply, context: [] });
    expect((await agent.invoke("board", reply)).body.context).toBeUndefined();

    const { open, opened } = gate();
    await gateway.httpAction("slow", (_request, response) => opened.then(() => json(response, reply, ENVELOPE)));
    expect((await turn.call("slow", {}, { id: "s", timeout_seconds: 1 })).status).toBe(202);
    await agent.post(`${turn.path}/complete`);
    open();
    await expect.poll(async () => (await turn.messages("include=context")).at(-1).content[0].tool_use_id).toBe("s");
    expect((await turn.call("slow", {}, { id: "s" })).body).toMatchObject({
      context: [],
      metadata: { context_dropped: [{ reason: "turn_closed" }] },
    });
  });

  test("one turn is open at a time, and an abandoned one expires", async () => {
    const { agent, turn } = await withBoard(store, { flags: ["--turn-timeout", "2s"] });
    const start = () => agent.send("POST", `/v1/sessions/${turn.sessionId}/turns`, {});
    expect((await start()).body.error).toMatchObject({ code: "session_turn_active", details: { turn_id: turn.id } });
    await expect.poll(() => agent.get(turn.path)).toMatchObject({ status: "failed", error_type: "expired" });
    expect((await turn.call("time.now")).body.error.message).toContain("expired");
    expect((await Promise.all([start(), start(), start()])).map(({ status }) => status).sort()).toEqual([
      202, 409, 409,
    ]);
  });

  test("the grant is checked at each dispatch, and lends nothing to whoever drives the agent", async () => {
    const gateway = await gatewayOn(store);
    await gateway.httpAction("parcel.weigh");
    const agent = await agentOn(gateway, []);
    const turn = await turnOf(gateway, agent.id);
    const granted = async (...tool_selectors) => {
      await gateway.ok("PATCH", `/v1/agents/${agent.id}`, { tool_selectors });
      return (await agent.get(`/v1/agents/${agent.id}/tools`)).tools.map(({ name }) => name).join();
    };
    expect(await granted({ selector_type: "platform", selector: "email" }, { selector: "parcel" })).toBe("email.send");
    expect([(await turn.call("parcel.weigh")).status, (await agent.invoke("parcel.weigh")).status]).toEqual([403, 403]);
    expect(await turn.messages()).toEqual([]);
    for (const selector of [
      { selector_type: "custom" },
      { selector_type: "group", selector: "parcel.*" },
      { selector_type: "group", selector: "parcel" },
    ]) {
      expect(await granted(selector)).toBe("parcel.weigh");
    }
    expect((await turn.call("parcel.weigh")).status).toBe(200);

    const [viewer, builder] = [
      await gateway.member("Viewer"),
      await gateway.member(["mobius.resource.build", "actions.execute.time.now"]),
    ];
    expect((await (await turnOf(viewer, agent.id)).call("parcel.weigh")).status).toBe(403);
    expect(
      (await builder.send("POST", "/v1/agents", { name: "a", tool_selectors: [{ selector_type: "wildcard" }] })).status,
    ).toBe(403);
    expect((await builder.send("PATCH", `/v1/agents/${agent.id}`, { name: "b" })).status).toBe(403);
    for (const other of [viewer, await agentOn(gateway), await gateway.otherOrganization()])
      expect((await other.send("GET", turn.path)).status).toBe(404);
    await gateway.ok("PATCH", `/v1/agents/${agent.id}`, { status: "inactive" });
    expect((await turn.call("parcel.weigh")).status).toBe(403);
  });
});

test("the manual's agent loop runs", async () => {
  const gateway = await gatewayOn("sqlite");
  const example = join(REPOSITORY, "examples/agent-loop.js");
  const result = await run(process.execPath, [example], {
    env: { FOYER_URL: gateway.url, FOYER_API_KEY: gateway.key },
  });
  expect(result).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^It is \w+day in Europe\/Lisbon\.\n$/),
    stderr: "",
  });
  expect(readFileSync(join(REPOSITORY, "docs/agents.md"), "utf8")).toContain(readFileSync(example, "utf8"));
});
