import { expect, test } from "vitest";
import { DEFAULT_SETTINGS } from "../../src/gateway/base/settings.ts";
import { createApp } from "../../src/gateway/web/app.ts";
import { signedIn, visit } from "../support/console.ts";
import { agentOn, apiOf, contentsOf, gatewayOn, onEachStore, turnOf } from "../support/gateway.ts";
import { postJson } from "../support/inbox.ts";
import { manualWorker } from "../support/workers.ts";

const [OWN, ADMIN, BUILD, USE, WORK, EXECUTE] = [
  "mobius.org.owner",
  "mobius.org.admin",
  "mobius.resource.build",
  "mobius.resource.use",
  "mobius.job.execute",
  "actions.execute.*",
];
/** For a route that needs no permission, and shows callers only what is their own. */
const NONE = "none";

/** It is in every name and input of the first organization. */
const SECRET = "zanzibar";
const PUBLIC_ROUTE = "POST /public/{organization}/{action_name}";
const AVAILABILITY_ROUTE = "GET /public/{organization}/{action_name}/availability";
/** answers.test.ts tries these with a token that is not the request's. */
const GUEST_ROUTES = [
  "GET /public/{organization}/{action_name}/requests/{token}",
  "POST /public/{organization}/{action_name}/requests/{token}/cancel",
];
const REFERENCE_ROUTE = "GET /public/{organization}/{action_name}/received/{reference}";

/** An organization with a record of each kind, and the ids of those. */
async function furnished(store) {
  const gateway = await gatewayOn(store, { flags: ["--worker-lease", "10m"] });
  const [me, input] = [await gateway.get("/v1/me"), { note: SECRET }];
  const named = (word) => `${SECRET}_${word}`;
  const { action, url } = await gateway.httpAction(named("drop"), (_request, response) => response.destroy());
  const approval = { approver_ids: [me.principal.id] };
  await gateway.post("/v1/actions", { name: named("held"), endpoint_url: url, approval });
  await gateway.ok("PATCH", `/v1/actions/${named("held")}`, { title: SECRET });
  await gateway.post("/v1/actions", { name: named("inbox"), endpoint_kind: "inbox" });
  const agent = await agentOn(gateway, undefined, { name: SECRET });
  const [turn, otherTurn] = [await turnOf(agent, agent.id, { content: SECRET }), await turnOf(agent, agent.id)];
  const held = async () => (await agent.invoke(named("held"), input)).body;
  const role = await gateway.post("/v1/roles", { name: SECRET, permissions: [USE] });
  const principal = await gateway.post("/v1/principals", { name: SECRET, role_ids: [role.id] });
  const credentials = { host: "127.0.0.1", port: Number(new URL(url).port), from: "shop@example.test" };
  await manualWorker(gateway.url, gateway.key, [], { worker_instance_id: SECRET });
  await postJson(`${gateway.url}/public/default/never_pushed`, input);
  const ids = {
    unpushed: (await gateway.get("/v1/inbox-unpushed")).items[0].id,
    action: action.id,
    actionName: action.name,
    inboxName: named("inbox"),
    agent: agent.id,
    session: turn.sessionId,
    turn: turn.id,
    otherSession: otherTurn.sessionId,
    otherTurn: otherTurn.id,
    unknownJob: (await gateway.invoke(action.name, input)).body.job_id,
    heldJob: (await held()).job_id,
    approval: (await held()).interaction_id,
    otherRequest: (await gateway.invoke(named("inbox"), { ...input, again: true })).body.output.reference,
    otherApproval: (await held()).interaction_id,
    request: (await gateway.invoke(named("inbox"), input)).body.output.reference,
    account: (await gateway.post("/v1/accounts", { provider: "email", name: SECRET, credentials })).id,
    policy: (await gateway.post("/v1/policies", { name: SECRET, actions: ["other.*"], approval })).id,
    role: role.id,
    principal: principal.id,
    person: me.principal.id,
    assignment: (await gateway.get(`/v1/role-assignments?principal_id=${principal.id}`)).items[0].id,
    key: (await gateway.post("/v1/api-keys", { name: SECRET, principal_id: principal.id })).id,
    worker: (await gateway.get("/v1/workers")).items[0].id,
  };
  return { gateway, ids, credentials };
}

/** Each route, what it needs, and a request that works for the owner, in an order in which all of them do. */
function apiSteps(ids, credentials = {}) {
  const [session, turn] = [[ids.session], [ids.session, ids.turn]];
  return [
    ["GET /v1/me", NONE],
    ["GET /v1/permissions", USE],
    ["GET /v1/catalog/actions", USE],
    ["GET /v1/catalog/actions/{action_name}", USE, [ids.actionName]],
    [
      "POST /v1/actions",
      BUILD,
      [],
      { name: "new", endpoint_kind: "worker", owner: { kind: "person", id: ids.person } },
    ],
    ["PATCH /v1/actions/{action_name}", BUILD, [ids.actionName], { title: "New" }],
    ["POST /v1/actions/{action_name}/invoke", EXECUTE, [ids.actionName], {}],
    ["POST /v1/actions/{action_name}/secret/rotate", BUILD, [ids.actionName]],
    ["PATCH /v1/resources/action/{id}/ownership", BUILD, [ids.action], { visibility: "organization" }],
    ["GET /v1/inbox", USE],
    ["GET /v1/inbox/{id}", USE, [ids.request]],
    ["POST /v1/inbox/mark", [USE, BUILD], [], { ids: [ids.request], status: "spam" }],
    ["PATCH /v1/inbox/{id}", [USE, BUILD], [ids.request], { status: "done" }],
    ["GET /v1/inbox-unpushed", USE],
    ["DELETE /v1/inbox-unpushed/{id}", [USE, BUILD], [ids.unpushed]],
    ["GET /v1/action-invocations", USE],
    ["GET /v1/jobs", NONE],
    ["GET /v1/jobs/{id}", USE, [ids.unknownJob]],
    ["POST /v1/jobs/{id}/cancel", ADMIN, [ids.heldJob], {}],
    ["POST /v1/jobs/{id}/resolve", ADMIN, [ids.unknownJob], { outcome: "sent" }],
    ["GET /v1/workers", ADMIN],
    ["POST /v1/workers/{id}/drain", ADMIN, [ids.worker]],
    ["POST /v1/agents", BUILD, [], { name: "new", integration_access: [{ provider: "email", pin: ids.account }] }],
    ["GET /v1/agents", USE],
    ["GET /v1/agents/{id}", USE, [ids.agent]],
    ["PATCH /v1/agents/{id}", [BUILD, EXECUTE], [ids.agent], { description: "New" }],
    ["GET /v1/agents/{id}/tools", USE, [ids.agent]],
    ["POST /v1/sessions", USE, [], { agent_id: ids.agent }],
    ["GET /v1/sessions", NONE],
    ["GET /v1/sessions/{id}", ADMIN, session],
    ["GET /v1/sessions/{id}/messages", ADMIN, session],
    ["POST /v1/sessions/{id}/compact", ADMIN, session, { summary: "New" }],
    ["GET /v1/sessions/{id}/turns", ADMIN, session],
    ["GET /v1/sessions/{id}/turns/{turn_id}", ADMIN, turn],
    ["POST /v1/sessions/{id}/turns/{turn_id}/tool-calls", [ADMIN, EXECUTE], turn, { id: "c", name: "time.now" }],
    ["POST /v1/sessions/{id}/turns/{turn_id}/complete", ADMIN, turn, {}],
    ["POST /v1/sessions/{id}/turns/{turn_id}/cancel", ADMIN, [ids.otherSession, ids.otherTurn], {}],
    ["POST /v1/sessions/{id}/turns", ADMIN, session, {}],
    [
      "POST /v1/accounts",
      [BUILD, ADMIN],
      [],
      { provider: "email", name: "new", owner: { kind: "agent", id: ids.agent }, credentials },
    ],
    ["GET /v1/accounts", USE],
    ["GET /v1/accounts/{id}", USE, [ids.account]],
    ["PATCH /v1/accounts/{id}", [BUILD, ADMIN], [ids.account], { name: "New" }],
    ["POST /v1/accounts/{id}/refresh", [BUILD, ADMIN], [ids.account]],
    ["POST /v1/interactions", USE, [], { kind: "request_review", title: "New", target_user_ids: [ids.person] }],
    ["GET /v1/interactions", NONE],
    ["GET /v1/interactions/{id}", ADMIN, [ids.approval]],
    ["POST /v1/interactions/{id}/respond", OWN, [ids.approval], { value: false }],
    ["POST /v1/interactions/{id}/cancel", ADMIN, [ids.otherApproval], {}],
    ["POST /v1/policies", ADMIN, [], { name: "new", actions: ["new.*"], approval: { approver_ids: [ids.person] } }],
    ["GET /v1/policies", USE],
    ["GET /v1/policies/{id}", USE, [ids.policy]],
    ["PATCH /v1/policies/{id}", ADMIN, [ids.policy], { writes_only: true }],
    ["DELETE /v1/policies/{id}", ADMIN, [ids.policy]],
    ["POST /v1/notices/secret/rotate", ADMIN],
    ["GET /v1/configuration", [ADMIN, BUILD]],
    ["POST /v1/configuration/apply", [ADMIN, BUILD], [], { roles: [{ name: "applied" }] }],
    ["GET /v1/audit-events", ADMIN],
    ["POST /v1/api-keys", ADMIN, [], { name: "new", principal_id: ids.principal }],
    ["GET /v1/api-keys", NONE],
    ["GET /v1/api-keys/{id}", ADMIN, [ids.key]],
    ["POST /v1/principals", ADMIN, [], { name: "new", role_ids: [ids.role] }],
    ["GET /v1/principals", ADMIN],
    ["GET /v1/principals/{id}", ADMIN, [ids.principal]],
    ["PATCH /v1/principals/{id}", ADMIN, [ids.principal], { name: "New" }],
    ["POST /v1/principals/{id}/sign-in-links", [OWN, ADMIN], [ids.person], {}],
    ["GET /v1/oauth/settings", ADMIN],
    ["PATCH /v1/oauth/settings", OWN, [], { registration: "off" }],
    ["POST /v1/roles", ADMIN, [], { name: "new", permissions: [] }],
    ["GET /v1/roles", ADMIN],
    ["GET /v1/roles/{id}", ADMIN, [ids.role]],
    ["PATCH /v1/roles/{id}", ADMIN, [ids.role], { description: "New" }],
    ["POST /v1/role-assignments", ADMIN, [], { principal_id: ids.principal, role_name: "Viewer" }],
    ["GET /v1/role-assignments", ADMIN],
    ["DELETE /v1/role-assignments/{id}", ADMIN, [ids.assignment]],
    ["DELETE /v1/api-keys/{id}", ADMIN, [ids.key]],
    ["DELETE /v1/principals/{id}", ADMIN, [ids.principal]],
    ["DELETE /v1/roles/{id}", ADMIN, [ids.role]],
    ["DELETE /v1/accounts/{id}", [BUILD, ADMIN], [ids.account]],
    ["DELETE /v1/agents/{id}", [BUILD, EXECUTE], [ids.agent]],
    ["POST /v1/inbox/delete", [USE, BUILD, ADMIN], [], { ids: [ids.otherRequest] }],
    ["DELETE /v1/inbox/{id}", [USE, BUILD, ADMIN], [ids.request]],
    ["DELETE /v1/actions/{action_name}", BUILD, [ids.actionName]],
  ];
}

function consoleSteps(ids) {
  return [
    ["GET inbox", USE],
    ["GET inbox.csv", USE],
    ["GET request", USE, { id: ids.request }],
    ["POST inbox", [USE, BUILD], {}, { id: ids.request, status: "done" }],
    ["POST request", [USE, BUILD], {}, { id: ids.request, status: "new" }],
    ["GET unpushed", USE],
    ["POST unpushed", [USE, BUILD], {}, { id: ids.unpushed }],
    ["GET day", USE],
    ["POST day", [USE, BUILD], {}, { id: ids.request, status: "done" }],
    ["POST mark-many", [USE, BUILD], {}, { id: ids.request, status: "spam" }],
    ["POST delete-many", [USE, BUILD, ADMIN], {}, { id: ids.otherRequest }],
    ["GET approvals", ADMIN, { id: ids.approval }],
    ["POST answer", OWN, { id: ids.approval }, { value: "false" }],
    ["GET catalog", USE],
    ["GET policies", USE],
    ["POST policies", [USE, ADMIN], {}, { name: "form", actions: "none", approver_ids: ids.person }],
    ["POST delete-policy", ADMIN, { id: ids.policy }, {}],
    ["GET events", ADMIN],
    ["GET action", USE, { name: ids.actionName }],
    ["POST action", [USE, EXECUTE], { name: ids.actionName }, { json: "{}" }],
    ["GET accounts", USE],
    ["POST accounts", [USE, BUILD, ADMIN], { id: ids.account }, {}],
    ["GET invocations", USE],
    ["GET call", USE, { id: ids.unknownJob }],
    ["POST call", ADMIN, { id: ids.unknownJob }, { outcome: "sent" }],
    ["POST delete-request", [USE, BUILD, ADMIN], { id: ids.request }, {}],
  ];
}

/** These hold nothing of any organization, so anyone may have them. */
const OPEN_PAGES = {
  "GET /": "/",
  "GET /healthz": "/healthz",
  "GET /readyz": "/readyz",
  "GET /metrics": "/metrics",
  "GET /openapi.json": "/openapi.json",
  "GET /docs": "/docs",
  "GET /docs/start.js": "/docs/start.js",
  "GET /docs/{file}": "/docs/swagger-ui.css",
  "GET /console": "/console",
  "GET /console/": "/console/",
  "GET /console/sign-in": "/console/sign-in",
  "GET /console/welcome": "/console/welcome",
  "GET /.well-known/oauth-authorization-server": "/.well-known/oauth-authorization-server",
  "GET /.well-known/oauth-protected-resource/mcp": "/.well-known/oauth-protected-resource/mcp",
};

/** People who each hold every permission but one, and one who holds none. */
async function membersLacking(gateway) {
  const all = [OWN, ADMIN, BUILD, USE, WORK, EXECUTE];
  const members = { [NONE]: await gateway.member([], { kind: "human" }) };
  for (const lacked of all)
    members[lacked] = await gateway.member(
      all.filter((permission) => permission !== lacked),
      { kind: "human" },
    );
  return members;
}

/** Each row as text, without the columns that a refused request, or time, may change. */
async function rowsOf({ database }) {
  return Object.values(await contentsOf(database))
    .flat()
    .map(({ last_used_at: _used, present_until: _present, ...row }) => JSON.stringify(row));
}

/** An answer may repeat what the request itself said, and nothing else of the organization. */
function leaksIn(answer, request, ids) {
  const asked = JSON.stringify(request);
  const known = Object.values(ids).filter((id) => asked.includes(id));
  const rest = known.reduce((text, id) => text.replaceAll(id, ""), answer);
  return [SECRET, ...Object.values(ids)].filter((word) => rest.includes(word));
}

test("every route that the gateway serves is in the walks below", async () => {
  const { paths } = await apiOf((await gatewayOn("sqlite")).url).get("/openapi.json");
  const documented = Object.entries(paths).flatMap(([path, operations]) =>
    Object.keys(operations).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(documented.sort()).toEqual(
    [...apiSteps({}).map(([route]) => route), PUBLIC_ROUTE, AVAILABILITY_ROUTE, ...GUEST_ROUTES].sort(),
  );

  const served = createApp({ settings: DEFAULT_SETTINGS }, () => false).routes.map(
    ({ method, path }) => `${method} ${path.replace(/:(\w+)(?:\{.*)?/g, "{$1}")}`,
  );
  const others = [
    ...consoleSteps({}).map(([route]) => route.replace(" ", " /console/")),
    ...Object.keys(OPEN_PAGES),
    "GET /console/my-calls",
    ...["POST /console/sign-in", "GET /console/enter", "POST /console/sign-out"],
    // oauth.test.ts tries these as a stranger, as another person and as another client.
    ...["GET /console/authorize", "POST /console/authorize", "GET /console/assistants", "POST /console/disconnect"],
    ...["POST /oauth/register", "POST /oauth/token", "POST /oauth/revoke", "POST /console/welcome"],
    ...["GET /mcp", "POST /mcp", "DELETE /mcp", PUBLIC_ROUTE.replace("POST", "ALL")],
    REFERENCE_ROUTE,
    ...[AVAILABILITY_ROUTE, REFERENCE_ROUTE, ...GUEST_ROUTES].map((route) => route.replace(/^\w+/, "ALL")),
  ];
  expect(served.sort()).toEqual([...documented, ...others].sort());
});

test("each route's example at /docs works", async () => {
  const { gateway, ids } = await furnished("sqlite");
  const { paths } = await gateway.get("/openapi.json");
  const exampleOf = (route) => {
    const [method, pattern] = route.split(" ");
    const { requestBody } = paths[pattern][method.toLowerCase()];
    const example = requestBody?.content["application/json"].example;
    expect(example === undefined, `${route} has an example if it has a body`).toBe(requestBody === undefined);
    return example && JSON.stringify(example).replace(/<(\w+) id>/g, (_text, name) => ids[name]);
  };
  for (const [route, , values = []] of apiSteps(ids)) {
    const [method, pattern] = route.split(" ");
    const rest = [...values];
    const { parameters } = paths[pattern][method.toLowerCase()];
    const path = pattern.replace(/\{(\w+)\}/g, (_text, name) => {
      const own = rest.shift();
      return parameters.find((parameter) => parameter.name === name).example ?? own;
    });
    const { status, body } = await gateway.send(method, path, exampleOf(route));
    const answer = `${route}: ${JSON.stringify(body)}`;
    expect.soft(status, answer).toBeLessThan(300);
    // A call that fails is answered with 200 too.
    if (/(?:invoke|tool-calls)$/.test(route)) expect.soft(body.status, answer).toBe("completed");
  }
  await gateway.ok("PATCH", "/v1/actions/example_booking", { public: true });
  await gateway.ok("POST", "/public/default/example_booking", exampleOf(PUBLIC_ROUTE));
});

onEachStore((store) => {
  test("no route of the API serves a stranger, a member without its permission, or another organization", async () => {
    const { gateway, ids, credentials } = await furnished(store);
    const [members, outsider] = [await membersLacking(gateway), await gateway.otherOrganization()];
    // The walk sets this too, and must then change no row that was there before it.
    await outsider.ok("PATCH", "/v1/oauth/settings", { registration: "off" });
    const steps = apiSteps(ids, credentials).map(([route, needs, values = [], body]) => {
      const [method, pattern] = route.split(" ");
      const rest = [...values];
      return { route, needs, request: [method, pattern.replace(/\{\w+\}/g, () => rest.shift()), body] };
    });
    const before = await rowsOf(gateway);

    for (const { route, needs, request } of steps) {
      for (const key of [undefined, "mbx_a_key_that_nobody_made"])
        expect.soft((await apiOf(gateway.url, key).send(...request)).status, route).toBe(401);
      for (const lacked of new Set([needs, NONE].flat())) {
        const { status, body } = await members[lacked].send(...request);
        expect.soft(needs === NONE ? [200] : [403, 404], `${route} without ${lacked}`).toContain(status);
        expect.soft(leaksIn(JSON.stringify(body), request, ids), `${route} without ${lacked}`).toEqual([]);
      }
    }
    expect((await rowsOf(gateway)).sort()).toEqual(before.sort());

    for (const { route, request } of steps) {
      const { status, body } = await outsider.send(...request);
      const [inPath, inBody] = [request[1], JSON.stringify(request[2] ?? {})].map((text) =>
        Object.values(ids).some((id) => text.includes(id)),
      );
      expect.soft(inPath ? [404] : inBody ? [400, 404] : [200, 201], `${route} from outside`).toContain(status);
      expect.soft(leaksIn(JSON.stringify(body), request, ids), `${route} from outside`).toEqual([]);
    }
    expect(await rowsOf(gateway)).toEqual(expect.arrayContaining(before));

    // So it was the caller that was refused each time, and not the request.
    for (const { request } of steps) await gateway.ok(...request);
  });

  test("nor does any page of the console", async () => {
    const { gateway, ids } = await furnished(store);
    const sessions = {};
    for (const [name, { key }] of Object.entries({
      ...(await membersLacking(gateway)),
      outsider: await gateway.otherOrganization(),
      owner: gateway,
    }))
      sessions[name] = await signedIn(gateway.url, key);
    const before = await rowsOf(gateway);
    const steps = consoleSteps(ids).map(([route, needs, query = {}, form]) => {
      const path = `${route.split(" ")[1]}?${new URLSearchParams(query)}`;
      const as = (name) => (form ? sessions[name].post(path, form) : sessions[name].get(path));
      return { route, needs, path, form, as };
    });

    for (const { route, needs, path, form, as } of steps) {
      for (const cookie of ["", "foyer_console=guess"])
        expect.soft((await visit(gateway.url, path, { cookie, form })).location, route).toMatch(/^sign-in/);
      for (const name of [needs, NONE, "outsider"].flat()) {
        const { status, text } = await as(name);
        const isOwnList = name === "outsider" && !form && path.endsWith("?");
        // An outsider may make a policy of their own, but the approver in its form is no person to them.
        const refusals = name === "outsider" && route === "POST policies" ? [400] : [403, 404];
        expect.soft(isOwnList ? [200] : refusals, `${route} as ${name}`).toContain(status);
        expect.soft(leaksIn(text, [path, form], ids), `${route} as ${name}`).toEqual([]);
      }
    }
    const doors = [
      await visit(gateway.url, "sign-in", { form: { key: "mbx_a_key_that_nobody_made" } }),
      await visit(gateway.url, `enter?token=${sessions.owner.cookie.split("=")[1]}`),
      await sessions.owner.post("sign-out", { csrf: sessions.outsider.csrf }),
    ];
    expect(doors.map(({ status, setCookie }) => [status, setCookie])).toEqual([
      [401, null],
      [401, null],
      [403, null],
    ]);
    expect((await rowsOf(gateway)).sort()).toEqual(before.sort());

    for (const { route, form, as } of steps) {
      const { status, location } = await as("owner");
      expect([status, location?.startsWith("sign-in") ?? false], route).toEqual([
        form && route !== "POST accounts" ? 303 : 200,
        false,
      ]);
    }
  });

  test("nor do /mcp, the public route and the pages that need no key", async () => {
    const { gateway, ids } = await furnished(store);
    const keys = [(await gateway.member([USE, BUILD, ADMIN])).key, (await gateway.otherOrganization()).key];
    const rpc = async (key, method, params = {}) => {
      const response = await fetch(`${gateway.url}/mcp`, {
        method: "POST",
        headers: {
          authorization: `Bearer ${key}`,
          "content-type": "application/json",
          accept: "application/json, text/event-stream",
        },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
      });
      return response.text();
    };
    const before = await rowsOf(gateway);

    for (const method of ["GET", "POST", "DELETE"])
      expect((await apiOf(gateway.url).send(method, "/mcp")).status).toBe(401);
    expect(await rpc(gateway.key, "tools/list")).toContain(ids.inboxName);
    for (const key of keys) {
      expect(leaksIn(await rpc(key, "tools/list"), [], ids)).toEqual([]);
      for (const call of [{ name: ids.inboxName }, { name: "time_now", _meta: { session_id: ids.session } }])
        expect(await rpc(key, "tools/call", { ...call, arguments: {} })).toContain('"isError":true');
    }
    for (const name of [ids.inboxName, ids.actionName, "time.now"])
      expect((await postJson(`${gateway.url}/public/default/${name}`, {})).status).toBe(404);
    for (const path of Object.values(OPEN_PAGES)) {
      const response = await fetch(gateway.url + path);
      expect([response.status, leaksIn(await response.text(), [], ids)], path).toEqual([200, []]);
    }
    expect((await rowsOf(gateway)).sort()).toEqual(before.sort());
  });
});
