import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, foyer } from "../support/command.ts";
import { contentsOf, gatewayOn, onEachStore } from "../support/gateway.ts";
import { mailServer, upstreamServer } from "../support/providers.ts";
import { serve } from "../support/servers.ts";

/** How a file refers to a variable. */
const variable = (name) => `\${${name}}`;

function command(gateway, args, env = {}) {
  return foyer(["gateway", ...args], { env: { FOYER_URL: gateway.url, FOYER_API_KEY: gateway.key, ...env } });
}

function apply(gateway, file, query = "") {
  return gateway.send("POST", `/v1/configuration/apply?${query}`, file);
}

async function storedRows({ database }) {
  const { api_keys: _keys, ...tables } = await contentsOf(database);
  return tables;
}

/** A gateway with something of every kind, which refer to each other, and the values of its secrets. */
async function furnished(store) {
  const gateway = await gatewayOn(store);
  const [mail, crm, { url }] = [await mailServer(), await upstreamServer(), await serve()];
  const person = (name) => gateway.post("/v1/principals", { name, kind: "human" });
  const [ana, namesake, gone] = [await person("Ana"), await person("Ana"), await person("Gone")];
  await gateway.post("/v1/roles", { name: "Reviewers", permissions: [], description: "They say yes." });
  const email = await gateway.post("/v1/accounts", {
    provider: "email",
    name: "Mail",
    credentials: mail.credentials(),
  });
  const agent = await gateway.post("/v1/agents", { name: "helper", tool_selectors: [{ selector: "crm.addNote" }] });
  const owner = { kind: "agent", id: agent.id };
  const account = await gateway.post("/v1/accounts", {
    provider: "mcp",
    name: "CRM",
    prefix: "crm",
    owner,
    credentials: crm.credentials,
  });
  await gateway.ok("PATCH", `/v1/agents/${agent.id}`, { integration_access: [{ provider: "crm", pin: account.id }] });
  await gateway.post("/v1/actions", {
    name: "refund",
    description: `Costs ${variable("HOME")}\u0085`,
    endpoint_url: `${url}?key=endpoint-secret`,
    timeout_seconds: 600,
    standard_webhooks: true,
    tags: { team: "billing" },
    approval: { approver_ids: [ana.id, namesake.id, gone.id] },
  });
  const notify = { to: ["ops@example.test"], account_id: email.id, url: `${url}/hook-secret` };
  await gateway.post("/v1/actions", {
    name: "book",
    endpoint_kind: "inbox",
    public: true,
    input_fields: { name: "string", day: "date" },
    notify,
  });
  await gateway.post("/v1/actions", { name: "mine", endpoint_kind: "worker", visibility: "private" });
  await gateway.post("/v1/policies", {
    name: "crm",
    actions: ["crm.*"],
    writes_only: true,
    approval: { approver_roles: ["Reviewers"], notify },
  });
  await gateway.ok("DELETE", `/v1/principals/${gone.id}`);
  const env = {
    ACCOUNT_MAIL_PASSWORD: "mail-password",
    ACCOUNT_CRM_TOKEN: "crm-token",
    ACTION_REFUND_ENDPOINT_URL: `${url}?key=endpoint-secret`,
    ACTION_BOOK_NOTIFY_URL: notify.url,
    POLICY_CRM_APPROVAL_NOTIFY_URL: notify.url,
  };
  return { gateway, env, url };
}

onEachStore((store) => {
  test("an export holds no secret or id, changes nothing where it came from, and rebuilds an empty gateway", async () => {
    const { gateway, env } = await furnished(store);
    const { stdout: exported } = await command(gateway, ["export"]);
    expect(exported).not.toMatch(/-secret|crm-token|mail-password|_[\da-f]{26}|mine/);
    const file = join(folder(), "gateway.json");
    writeFileSync(file, exported);
    const before = await storedRows(gateway);
    expect((await command(gateway, ["apply", file, "--prune"])).stderr).toContain("Nothing was changed");
    expect(await storedRows(gateway)).toEqual(before);

    const empty = await gatewayOn(store);
    const untouched = await storedRows(empty);
    expect(await command(empty, ["apply", file])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("ACCOUNT_MAIL_PASSWORD"),
    });
    const dry = await command(empty, ["apply", file, "--dry-run"], env);
    expect(dry.stdout, dry.stderr).toContain("+ policies: crm");
    expect(dry.stdout).not.toMatch(/-secret|crm-token|mail-password|whsec/);
    expect(await storedRows(empty)).toEqual(untouched);
    expect((await command(empty, ["apply", file], env)).stdout).toMatch(/signing_secret: whsec_/);
    expect((await command(empty, ["export"])).stdout).toBe(exported);
    expect((await command(empty, ["apply", file], env)).stderr).toContain("Nothing was changed");
    const events = (await empty.get("/v1/audit-events?limit=100")).items;
    expect(
      events
        .map(({ type }) => type.replace(".created", ""))
        .sort()
        .join(" "),
    ).toBe("account account action action agent policy principal principal principal role");
    expect(JSON.stringify(events)).not.toMatch(/-secret|crm-token|mail-password|whsec/);
  });

  test("apply changes and clears fields, keeps a secret only at its address, and prunes the sections that it has", async () => {
    const { gateway, url } = await furnished(store);
    const file = await gateway.get("/v1/configuration");
    const elsewhere = await serve();
    const moved = structuredClone(file);
    moved.accounts[1].credentials.url = elsewhere.url;
    expect((await apply(gateway, moved)).body.error.details.field).toBe("accounts.1.credentials.token");
    expect(elsewhere.requests).toEqual([]);
    const hookMoved = structuredClone(file);
    hookMoved.actions[0].notify.url = `${elsewhere.url}/${variable("HOOK")}`;
    expect((await apply(gateway, hookMoved)).body.error.details.field).toBe("actions.0.notify.url");

    const [mail] = file.accounts;
    mail.credentials.from_name = "Shop";
    const refund = { name: "refund", endpoint_url: variable("UNSET"), title: "Refund" };
    const { body } = await apply(
      gateway,
      { accounts: file.accounts, actions: [refund], policies: [], roles: [] },
      "prune=true",
    );
    expect(
      body.changes?.map(({ change, name }) => `${change} ${name}`),
      JSON.stringify(body),
    ).toEqual(["deleted crm", "deleted book", "changed Mail", "changed refund", "deleted Reviewers"]);
    expect(body.changes[2].fields).toEqual([{ field: "credentials.from_name", to: '"Shop"' }]);
    const after = await gateway.get("/v1/configuration");
    expect(after.actions).toEqual([
      { ...refund, endpoint_kind: "http", endpoint_url: variable("ACTION_REFUND_ENDPOINT_URL") },
    ]);
    expect(after.agents).toEqual(file.agents);
    expect((await gateway.get("/v1/catalog/actions/refund")).endpoint_url).toBe(`${url}?key=endpoint-secret`);
    expect((await gateway.invoke("email.send", { to: "a@example.test", subject: "s", text: "t" })).body.status).toBe(
      "completed",
    );
    expect((await gateway.send("GET", "/v1/catalog/actions/mine")).status).toBe(200);
  });

  test("a REST API's account is carried with its large document, and its held call is withdrawn by a new operation", async () => {
    const [gateway, copy, api] = [await gatewayOn(store), await gatewayOn(store), await serve()];
    const documentWith = (path) => ({
      openapi: "3.0.3",
      info: { title: "Notes", version: "1", description: variable("HOME").repeat(200_000), "x-limit": 2 ** 63 },
      paths: { "/notes": { get: { operationId: "list" } }, [path]: { delete: { operationId: "clear" } } },
    });
    const credentials = {
      url: api.url,
      document: documentWith("/drafts"),
      headers: { Authorization: "token api-secret" },
    };
    await gateway.post("/v1/accounts", { provider: "openapi", name: "Notes", prefix: "notes", credentials });
    await gateway.post("/v1/policies", {
      name: "p",
      actions: ["notes.*"],
      writes_only: true,
      approval: { approver_roles: ["Owner"] },
    });
    const file = await gateway.get("/v1/configuration");
    expect(file.accounts[0].credentials.headers).toEqual({
      Authorization: variable("ACCOUNT_NOTES_HEADERS_AUTHORIZATION"),
    });
    const variables = { ACCOUNT_NOTES_HEADERS_AUTHORIZATION: "token api-secret" };
    await copy.post("/v1/configuration/apply", { ...file, variables });
    expect((await apply(copy, file)).body.changes).toEqual([]);
    const caller = await copy.member("User");
    const held = await caller.invoke("notes.clear");
    expect(held.status).toBe(202);

    file.accounts[0].credentials.document = documentWith("/everything");
    await copy.post("/v1/configuration/apply", file);
    expect((await copy.get(`/v1/interactions/${held.body.interaction_id}`)).status).toBe("cancelled");
    expect((await caller.invoke("notes.list")).body.status).toBe("completed");
    expect(api.requests.map(({ method, headers }) => [method, headers.authorization])).toEqual([
      ["GET", "token api-secret"],
    ]);
  });

  test("an export that refers to revoked accounts and people who have left applies, here and elsewhere", async () => {
    const { gateway, env } = await furnished(store);
    const crm = await upstreamServer();
    await gateway.post("/v1/actions", { name: "ask", endpoint_kind: "inbox", notify: { to: ["ops@example.test"] } });
    for (const { id } of (await gateway.get("/v1/accounts")).items) await gateway.ok("DELETE", `/v1/accounts/${id}`);
    const file = await gateway.get("/v1/configuration");
    expect(file.agents[0].integration_access).toMatchObject([{ pin: "(revoked)" }]);
    expect((await apply(gateway, file)).body.changes).toEqual([]);
    const copy = await gatewayOn(store);
    await copy.post("/v1/configuration/apply", { ...file, variables: env });
    expect(await copy.get("/v1/configuration")).toEqual(file);

    file.actions.find(({ name }) => name === "refund").approval.expires_in_seconds = 60;
    expect((await apply(copy, file)).body).toMatchObject({ changes: [{ name: "refund" }] });
    await copy.post("/v1/accounts", { provider: "mcp", name: "New", prefix: "crm", credentials: crm.credentials });
    const [agent] = (await copy.get("/v1/agents")).items;
    expect((await copy.get(`/v1/agents/${agent.id}/tools`)).tools).toEqual([]);
  });

  test("an agent is pruned together with its own account, and never takes it unseen", async () => {
    const { gateway } = await furnished(store);
    expect((await apply(gateway, { agents: [] }, "prune=true")).body.error.message).toContain('"CRM" would go');
    const [mail] = (await gateway.get("/v1/configuration")).accounts;
    const { body } = await apply(gateway, { agents: [], accounts: [mail] }, "prune=true");
    expect(body).toMatchObject({ changes: [{ name: "CRM" }, { name: "helper" }] });
  });

  test("pruning one of two accounts of the same name is safe to repeat", async () => {
    const [gateway, mail] = [await gatewayOn(store), await mailServer()];
    const account = { provider: "email", name: "Mail", credentials: mail.credentials() };
    await gateway.post("/v1/accounts", account);
    const { id } = await gateway.post("/v1/accounts", account);
    const accounts = (await gateway.get("/v1/configuration")).accounts.slice(1);
    await gateway.post("/v1/configuration/apply?prune=true", { accounts });
    expect((await apply(gateway, { accounts }, "prune=true")).body.changes).toEqual([]);
    expect((await gateway.get("/v1/accounts")).items).toMatchObject([{ id, name: "Mail (2)" }]);
  });

  test("a variable that is set is never passed over, or quoted in a refusal", async () => {
    const { gateway, url } = await furnished(store);
    const withHost = (HOST, KEY = "") => {
      const endpoint_url = `${variable("HOST")}?key=${variable("KEY")}`;
      return apply(gateway, { actions: [{ name: "refund", endpoint_url }], variables: { HOST, KEY } }, "dry_run=true");
    };
    expect((await withHost(url)).status).toBe(200);
    expect((await withHost((await serve()).url)).body.error.message).toContain("needs the variable KEY");
    for (const key of ["new-secret\n", "new-secret".repeat(500)]) {
      const { status, body } = await withHost(url, key);
      expect([status, body.error.details.field]).toEqual([400, "actions.0.endpoint_url"]);
      expect(body.error.message).not.toContain("new-secret");
    }
  });

  test("two applies at once make one account", async () => {
    const gateway = await gatewayOn(store);
    const file = {
      accounts: [{ name: "CRM", provider: "mcp", prefix: "crm", credentials: (await upstreamServer()).credentials }],
    };
    await Promise.all([apply(gateway, file), apply(gateway, file)]);
    expect((await gateway.get("/v1/accounts")).items).toHaveLength(1);
  });

  test("a fault anywhere in the file is named, and nothing of the file is kept", async () => {
    const gateway = await gatewayOn(store);
    await gateway.post("/v1/actions", { name: "old", endpoint_kind: "worker" });
    const before = await storedRows(gateway);
    const policy = { name: "p", actions: ["*"], approval: { approver_ids: ["Owner"] } };
    for (const [field, sections] of [
      ["polices", { polices: [] }],
      ["policies.1.name", { policies: [policy, policy] }],
      ["policies.0.approval.approver_ids.0", { policies: [{ ...policy, approval: { approver_ids: ["Nobody"] } }] }],
      ["actions.0.endpoint_kind", { actions: [{ name: "old", endpoint_kind: "inbox" }] }],
      ["actions.0.input_schema", { actions: [{ name: "new", endpoint_kind: "worker", input_schema: { type: 1 } }] }],
      ["accounts.0.credentials.url", { accounts: [{ name: "a", provider: "mcp", prefix: "a", credentials: {} }] }],
    ]) {
      const { status, body } = await apply(
        gateway,
        { roles: [{ name: "first" }], actions: [], ...sections },
        "prune=true",
      );
      expect([status, body.error.details.field]).toEqual([400, expect.stringContaining(field)]);
    }
    expect(await storedRows(gateway)).toEqual(before);
  });

  test("every administrative write leaves one event, with no secret and nothing private, and a refused one leaves none", async () => {
    const gateway = await gatewayOn(store);
    const { url, action } = await gateway.httpAction("refund");
    await gateway.ok("PATCH", "/v1/actions/refund", { endpoint_url: `${url}/new?key=endpoint-secret` });
    await gateway.post("/v1/actions/refund/secret/rotate");
    await gateway.invoke("refund");
    expect((await gateway.send("PATCH", "/v1/actions/refund", { endpoint_url: "nowhere" })).status).toBe(400);
    await gateway.post("/v1/agents", { name: "all", tool_selectors: [{ selector_type: "wildcard" }] });
    const { key } = await gateway.post("/v1/api-keys", { name: "ci", role: "Admin" });
    await gateway.post("/v1/accounts", {
      provider: "email",
      name: "Mail",
      credentials: (await mailServer()).credentials(),
    });
    await gateway.post("/v1/actions", { name: "diary", endpoint_kind: "worker", visibility: "private" });
    await gateway.ok("DELETE", "/v1/actions/diary");
    const events = (await gateway.get("/v1/audit-events")).items.toReversed();
    expect(events).toMatchObject([
      { type: "action.created", subject_id: action.id, actor_principal_id: (await gateway.get("/v1/me")).principal.id },
      { type: "action.changed", details: { name: "refund", endpoint_url: expect.stringContaining("new?key=***") } },
      { type: "action.secret_rotate", subject_id: action.id },
      { type: "agent.created", details: { tool_selectors: [{ selector: "*" }] } },
      { type: "key.created", details: { role: "Admin" } },
      { type: "account.created", details: { credentials: { password: "***" } } },
      { type: "action.created" },
      { type: "action.deleted" },
    ]);
    expect(JSON.stringify(events)).not.toMatch(new RegExp(`endpoint-secret|whsec|diary|${key}`));
  });
});
