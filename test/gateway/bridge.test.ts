import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FOYER, folder, foyer, REPOSITORY } from "../support/command.ts";
import { agentOn, gatewayOn, onEachStore } from "../support/gateway.ts";
import { longTest } from "../support/quick-run.ts";

const SERVER = [process.execPath, join(REPOSITORY, "test/support/stdio-server.js")];
const BRIDGE = ["gateway", "bridge", "--prefix", "notes", "--"];
const TRACEPARENT = `00-${"a1".repeat(16)}-${"b2".repeat(8)}-01`;

function untilServed(gateway, name) {
  const readiness = async () => (await gateway.send("GET", `/v1/catalog/actions/${name}`)).body.readiness;
  return expect.poll(readiness, { timeout: 30_000 }).toBe("ready");
}

async function startBridge(gateway, { key = gateway.key, args = [] } = {}) {
  const env = { ...process.env, FOYER_URL: gateway.url, FOYER_API_KEY: key, COPY: `Bearer ${key}`, COLOUR: "teal" };
  const child = spawn(process.execPath, [FOYER, ...BRIDGE, ...SERVER, ...args], { env });
  const closed = once(child, "close");
  onTestFinished(() => child.kill("SIGKILL"));
  let messages = "";
  child.stderr.on("data", (chunk) => {
    messages += chunk;
  });
  await untilServed(gateway, "notes.about");
  return { messages: () => messages, stop: async () => child.kill("SIGTERM") && (await closed)[0] };
}

onEachStore((store) => {
  test("a bridge serves a stdio server's tools, keeps the key from it, and restarts it", async () => {
    const gateway = await gatewayOn(store);
    const extra = join(folder(), "extra");
    const bridge = await startBridge(gateway, { args: [extra] });
    const entry = (name) => gateway.get(`/v1/catalog/actions/notes.${name}`);
    const call = async (name, input) => (await gateway.invoke(`notes.${name}`, input)).body;

    expect((await entry("about")).annotations).toEqual({ read_only: true, idempotent: false, destructive: false });
    expect((await call("addnote", { text: "Hi" })).output).toEqual({ content: [{ type: "text", text: "Noted: Hi" }] });
    expect((await call("addnote", { text: 5 })).error.details.field).toBe("input.text");
    expect(await call("addnote", { text: "fail" })).toMatchObject({ outcome: "unconfirmed", error_type: "tool_error" });
    const { output } = await gateway.ok("POST", "/v1/actions/notes.about/invoke", {}, { traceparent: TRACEPARENT });
    expect(output).toMatchObject({ traceparent: TRACEPARENT, env: { COLOUR: "teal" } });
    expect(JSON.stringify(output)).not.toContain(gateway.key);

    writeFileSync(extra, "later");
    expect(await call("crash")).toMatchObject({ outcome: "unknown", error_type: "no_answer" });
    await untilServed(gateway, "notes.later");
    const { pid } = (await call("about")).output;
    expect(pid).not.toBe(output.pid);
    await gateway.ok("PATCH", "/v1/actions/notes.about", { annotations: {} });
    await call("learn");
    await untilServed(gateway, "notes.learnt");
    // Nobody has accepted what the server said after the start.
    for (const name of ["later", "learnt"]) expect((await entry(name)).annotations.read_only).toBe(false);
    expect((await entry("about")).annotations).toMatchObject({ read_only: false, destructive: true });

    expect(await bridge.stop()).toBe(0);
    expect(() => process.kill(pid, 0)).toThrow();
  }, 90_000);

  longTest(
    "a bridge keeps what an admin set and others' actions, and can serve with a worker's key",
    async () => {
      const gateway = await gatewayOn(store);
      await gateway.post("/v1/actions", { name: "notes.crash", endpoint_kind: "worker", title: "Mine" });
      const first = await startBridge(gateway);
      expect(first.messages()).toContain("notes.crash is left out");
      await first.stop();
      const set = await gateway.ok("PATCH", "/v1/actions/notes.about", { annotations: { destructive: true } });
      await (await startBridge(gateway)).stop();
      expect(await gateway.ok("PATCH", "/v1/actions/notes.about", {})).toMatchObject({ annotations: set.annotations });
      expect((await gateway.get("/v1/catalog/actions/notes.crash")).title).toBe("Mine");

      await startBridge(gateway, await gateway.member("Worker"));
      expect((await gateway.invoke("notes.addnote", { text: "Hi" })).body.status).toBe("completed");
    },
    90_000,
  );

  test("a server's own read-only hint exempts it from a policy only once an admin accepts it", async () => {
    const gateway = await gatewayOn(store);
    const member = await gateway.member(["mobius.resource.build", "mobius.resource.use", "mobius.job.execute"]);
    await startBridge(gateway, member);
    const approval = { approver_roles: ["Owner"] };
    await gateway.post("/v1/policies", { name: "writes", actions: ["notes.*"], writes_only: true, approval });
    const agent = await agentOn(gateway);
    expect((await agent.invoke("notes.about")).status).toBe(202);
    await gateway.ok("PATCH", "/v1/actions/notes.about", { annotations: { read_only: true } });
    expect((await agent.invoke("notes.about")).body.status).toBe("completed");

    const held = (await agent.invoke("notes.addnote", { text: "Hi" })).body;
    await gateway.post(`/v1/interactions/${held.interaction_id}/respond`, { value: true });
    await expect.poll(async () => (await gateway.get(`/v1/jobs/${held.job_id}`)).status).toBe("completed");
  }, 90_000);
});

test("a bridge that cannot work says why, and registers nothing", async () => {
  const gateway = await gatewayOn("sqlite");
  const attempt = (key, ...args) => foyer(args, { env: { FOYER_URL: gateway.url, FOYER_API_KEY: key } });
  const failure = (code, words) => ({ code, stderr: expect.stringContaining(words) });
  expect(await attempt(gateway.key, ...BRIDGE, join(folder(), "none"))).toMatchObject(failure(1, "did not start"));
  expect(await attempt(gateway.key, ...BRIDGE, process.execPath, "-e", "0")).toMatchObject(failure(1, "did not start"));
  expect(await attempt((await gateway.member("User")).key, ...BRIDGE, ...SERVER)).toMatchObject(
    failure(1, "Worker role"),
  );
  expect(await attempt(gateway.key, "gateway", "bridge", "--prefix", "A.b", "--", "x")).toMatchObject(
    failure(2, "--prefix"),
  );
  expect(JSON.stringify(await gateway.get("/v1/catalog/actions"))).not.toContain("notes.");
}, 60_000);
