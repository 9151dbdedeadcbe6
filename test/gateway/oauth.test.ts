import { hash } from "node:crypto";
import { get } from "node:http";
import { describe, expect, test } from "vitest";
import { CLIENT_PRUNING } from "../../src/gateway/oauth/clients.ts";
import { openDatabase } from "../../src/gateway/store/open.ts";
import { setUpOnce } from "../support/cleanup.ts";
import { foyer } from "../support/command.ts";
import { signedIn, visit } from "../support/console.ts";
import { agentOn, apiOf, contentsOf, gatewayOn, inDatabase, startNode, turnOf } from "../support/gateway.ts";
import { connectToGateway } from "../support/gateway-mcp.ts";
import { assistantAt, documentHost, listToolsAt, REDIRECT, VERIFIER } from "../support/oauth.ts";
import { manualWorker } from "../support/workers.ts";

const PUBLIC_URL = "https://gateway.example/foyer";

let documents = {};
let gateway = {};
/** A person with the role User, their console session, and an assistant that they let in. */
let ada = {};
/** Gateways with databases of their own and the default limits: one with a public address, and one that is plain HTTP. */
let elsewhere = {};
let insecure = {};

async function personWith(role, options = {}) {
  const member = await gateway.member(role, { kind: "human", ...options });
  const session = await signedIn(gateway.url, member.key);
  return { ...member, session, assistant: assistantAt(gateway.url, session) };
}

setUpOnce(async () => {
  documents = await documentHost();
  [gateway, elsewhere, insecure] = await Promise.all([
    gatewayOn("sqlite", { env: documents.env, flags: ["--public-rate-limit", "0"] }),
    gatewayOn("sqlite", { env: documents.env, flags: ["--public-url", PUBLIC_URL], allowPrivate: false }),
    gatewayOn("sqlite", { flags: ["--public-url", "http://gateway.example"] }),
  ]);
  elsewhere.assistant = assistantAt(elsewhere.url, await signedIn(elsewhere.url, elsewhere.key), `${PUBLIC_URL}/mcp`);
  ada = await personWith("User");
});

const statusAtMcp = async (token) => (await listToolsAt(gateway.url, token)).status;
const refusalOf = ({ status, body }) => [status, body.error];
const serverMetadata = (node = gateway) => node.get("/.well-known/oauth-authorization-server");
const latestEvent = async () => (await gateway.get("/v1/audit-events?limit=1")).items[0];
const expire = (token) =>
  inDatabase(gateway.database, `update oauth_tokens set expires_at = 1 where hash = '${hash("sha256", token)}'`);
const toolsOf = async ({ access_token }) =>
  (await (await connectToGateway(gateway, access_token)).tools()).map(({ name }) => name);
const command = (...args) =>
  foyer(["gateway", ...args, "--json"], {
    env: { ...process.env, FOYER_URL: gateway.url, FOYER_API_KEY: gateway.key },
  });

/** Expects a page that refuses, and sends the browser nowhere. It gives the query of the link back, if there is one. */
function refusedPage({ status, location, text }, words) {
  expect([status >= 400 && status < 500, location], words).toEqual([true, null]);
  expect(text).toContain(words);
  const link = /<a href="([^"]+)">Return to/.exec(text)?.[1].replaceAll("&amp;", "&");
  return link && Object.fromEntries(new URL(link).searchParams);
}

describe("discovery", () => {
  test("a 401 names the resource's metadata, which names the resource and its authorization server", async () => {
    for (const query of ["", "?tools=search"]) {
      const { status, headers } = await listToolsAt(gateway.url, undefined, { query });
      const path = `/.well-known/oauth-protected-resource/mcp${query}`;
      expect([status, headers.get("www-authenticate")]).toEqual([
        401,
        `Bearer resource_metadata="${gateway.url}${path}", scope="mcp"`,
      ]);
      expect(await gateway.get(path)).toMatchObject({
        resource: `${gateway.url}/mcp${query}`,
        authorization_servers: [gateway.url],
      });
    }
  });

  test("the server's metadata has its own issuer, and says that it does S256 and sends iss", async () => {
    expect(await serverMetadata()).toMatchObject({
      issuer: gateway.url,
      code_challenge_methods_supported: ["S256"],
      authorization_response_iss_parameter_supported: true,
      client_id_metadata_document_supported: true,
      token_endpoint_auth_methods_supported: expect.arrayContaining(["none"]),
    });
  });

  test("off loopback every endpoint is HTTPS, or there is no OAuth", async () => {
    const addresses = Object.entries(await serverMetadata(elsewhere)).filter(([name]) => /issuer|endpoint$/.test(name));
    expect(addresses.map(([, address]) => address.startsWith(PUBLIC_URL))).toEqual(Array(5).fill(true));

    const assistant = assistantAt(insecure.url);
    const answers = [insecure.send("GET", "/.well-known/oauth-authorization-server"), assistant.register()];
    for (const { status } of await Promise.all([...answers, assistant.exchange("a", "b")])) expect(status).toBe(404);
    expect((await listToolsAt(insecure.url)).headers.get("www-authenticate")).toBe("Bearer");
    expect((await listToolsAt(insecure.url, insecure.key)).status).toBe(200);

    const underAnotherName = await new Promise((resolve) =>
      get(`${gateway.url}/.well-known/oauth-authorization-server`, { headers: { host: "other.example" } }, resolve),
    );
    expect(underAnotherName.resume().statusCode).toBe(404);
  });
});

describe("registration", () => {
  test("a redirect address is HTTPS or loopback", async () => {
    const unsafe = [
      "http://assistant.example/cb",
      "http://localhost.assistant.example/cb",
      "http://localhost:1@assistant.example/",
      "https://trusted.example@assistant.example/",
      "https://assistant.example/cb#part",
      "javascript:alert(1)",
      "app://callback",
      "/callback",
    ];
    for (const uri of unsafe) {
      expect(refusalOf(await ada.assistant.register({ redirect_uris: [uri] })), uri).toEqual([
        400,
        "invalid_redirect_uri",
      ]);
      refusedPage(
        await ada.assistant.ask(documents.publish({ redirect_uris: [uri] }), { redirect_uri: uri }),
        "needs an",
      );
    }
    const safe = [REDIRECT, "http://localhost:8787/callback", "http://[::1]/"];
    const { status, body } = await ada.assistant.register({ redirect_uris: [...unsafe.slice(-3), ...safe] });
    expect([status, body.redirect_uris]).toEqual([201, safe]);
  });

  test("metadata that is malformed or too large is refused", async () => {
    for (const fields of [{ redirect_uris: [] }, { client_name: 7 }, { token_endpoint_auth_method: "private_key_jwt" }])
      expect(refusalOf(await ada.assistant.register(fields))).toEqual([400, "invalid_client_metadata"]);
    expect((await ada.assistant.register({ client_name: "x".repeat(20_000) })).status).toBe(413);
  });

  test("a document's address is HTTPS with a path, and is fetched only as it is written", async () => {
    const id = documents.publish();
    const { origin, pathname } = new URL(id);
    const before = documents.connections();
    const variants = [`${origin}/`, `${origin}/a/..${pathname}`, `${id}#a`, id.replace("//", "//user@")];
    for (const variant of [id.replace("https", "http"), ...variants])
      refusedPage(await ada.assistant.ask(variant), "must have an https:// address with a path");
    expect(documents.connections()).toBe(before);
  });

  test("a document's client_id is its own address", async () => {
    refusedPage(await ada.assistant.ask(documents.publish({ client_id: documents.publish() })), "not its own address");
  });

  test("a document is JSON with the required fields, and has no shared secret", async () => {
    const { answering, publish } = documents;
    for (const field of ["client_id", "client_name", "redirect_uris"])
      refusedPage(await ada.assistant.ask(publish({ [field]: undefined })), `not valid. ${field}`);
    for (const [id, words] of [
      [answering((response) => response.end("<html>")), "is not JSON"],
      [answering((response) => response.end("[]")), "not valid"],
      [publish({ padding: "x".repeat(20_000) }), "larger than 16 KB"],
      [publish({ client_secret: "shared" }), "not valid. client_secret"],
      [publish({ token_endpoint_auth_method: "client_secret_post" }), "must allow"],
    ])
      refusedPage(await ada.assistant.ask(id), words);
  });

  test("a redirect address is one that the document lists now", async () => {
    const fields = { redirect_uris: [REDIRECT] };
    const id = documents.publish(fields);
    expect((await ada.assistant.ask(id)).status).toBe(200);
    fields.redirect_uris = [`${REDIRECT}2`];
    expect(refusedPage(await ada.assistant.allow(id), "not one of the addresses")).toBeUndefined();
  });

  test("fetching a document passes the address guard, follows no redirect, and waits for a sign-in", async () => {
    const before = documents.connections();
    refusedPage(await elsewhere.assistant.ask(documents.publish()), "is at a private address");
    expect((await visit(gateway.url, ada.assistant.page(documents.publish()))).location).toMatch(/^sign-in/);
    expect(documents.connections()).toBe(before);
    const moved = documents.answering((response) => response.writeHead(302, { location: documents.publish() }).end());
    refusedPage(await ada.assistant.ask(moved), "status 302");
  });

  test("an unused client expires after a day, and a used one is kept", async () => {
    const [unused, used] = [await ada.assistant.newClient(), await ada.assistant.connect()];
    await inDatabase(gateway.database, "update oauth_clients set expires_at = expires_at - 86400000");
    refusedPage(await ada.assistant.ask(unused), "registration has expired");
    const database = await openDatabase(gateway.database);
    expect(await database.query(CLIENT_PRUNING).finally(() => database.close())).toContainEqual({ id: unused });
    expect((await ada.assistant.refresh(used)).status).toBe(200);
  });

  test("only the newest 5,000 clients that nobody has connected are kept", async () => {
    const [used, oldest] = [await ada.assistant.connect(), await ada.assistant.newClient()];
    const newest = await ada.assistant.newClient();
    await inDatabase(
      gateway.database,
      `with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 4999)
      insert into oauth_clients select id || n, name, redirect_uris, null, 0, expires_at from numbers, oauth_clients where id = '${newest}'`,
    );
    const database = await openDatabase(gateway.database);
    await database.query(CLIENT_PRUNING).finally(() => database.close());
    refusedPage(await ada.assistant.ask(oldest), "not registered");
    for (const id of [newest, used.client_id]) expect((await ada.assistant.ask(id)).status).toBe(200);
    await inDatabase(gateway.database, "delete from oauth_clients where was_used = 0");
  });

  test("an owner can turn it off, and assistants that are connected go on", async () => {
    const { assistant } = ada;
    const [registered, connected] = [await assistant.newClient(), await assistant.connect()];
    expect(JSON.parse((await command("oauth", "registration", "documents_only")).stdout)).toEqual({
      registration: "documents_only",
    });
    expect(refusalOf(await assistant.register())).toEqual([403, "access_denied"]);
    expect(await serverMetadata()).not.toHaveProperty("registration_endpoint");
    refusedPage(await assistant.allow(registered), "turned off");
    expect((await assistant.ask(documents.publish())).status).toBe(200);

    await gateway.ok("PATCH", "/v1/oauth/settings", { registration: "off" });
    expect(await latestEvent()).toMatchObject({ type: "oauth.settings", details: { registration: "off" } });
    refusedPage(await assistant.allow(documents.publish()), "turned off");
    expect((await assistant.refresh(connected)).status).toBe(200);
    await gateway.ok("PATCH", "/v1/oauth/settings", { registration: "open" });
  });
});

describe("authorization", () => {
  test("a redirect address matches exactly, apart from a loopback port", async () => {
    const id = await ada.assistant.newClient({ redirect_uris: [REDIRECT, "http://localhost:1234/cb?a=1"] });
    for (const redirect_uri of [
      ...["/", "/more", "?a=1", "/../callback"].map((ending) => REDIRECT + ending),
      "https://ASSISTANT.example/callback",
      "https://assistant.example:8443/callback",
      "https://other.example/callback",
      "http://127.0.0.1:1234/cb?a=1",
      "http://localhost:1234/cb",
    ])
      expect(refusedPage(await ada.assistant.allow(id, { redirect_uri }), "not one of the addresses")).toBeUndefined();
    const { location } = await ada.assistant.allow(id, { redirect_uri: "http://localhost:999/cb?a=1" });
    expect(location).toMatch(/^http:\/\/localhost:999\/cb\?a=1&code=/);
  });

  test("no fault redirects by itself, and an unknown client gets no link either", async () => {
    const id = await ada.assistant.newClient();
    expect(refusedPage(await ada.assistant.ask("client_unknown"), "not registered")).toBeUndefined();
    expect(
      refusedPage(await ada.assistant.ask(id, { redirect_uri: [REDIRECT, REDIRECT] }), "more than once"),
    ).toBeUndefined();
    expect(
      refusedPage(await ada.assistant.ask(id, { response_type: "token", state: "s" }), "must be code"),
    ).toMatchObject({
      error: "unsupported_response_type",
      state: "s",
      iss: gateway.url,
    });
  });

  test("an answer carries iss and the client's state, and so does a no", async () => {
    const id = await ada.assistant.newClient();
    const answerTo = async (choice) =>
      Object.fromEntries(new URL((await ada.assistant.allow(id, { state: "é &=" }, choice)).location).searchParams);
    const common = { state: "é &=", iss: gateway.url };
    expect(await answerTo({ access: "all" })).toEqual({ code: expect.any(String), ...common });
    expect(await answerTo({ decision: "deny" })).toEqual({ error: "access_denied", ...common });
  });

  test("PKCE with S256 is required", async () => {
    const id = await ada.assistant.newClient();
    for (const fields of [
      { code_challenge: undefined },
      { code_challenge: "short" },
      { code_challenge_method: undefined },
      { code_challenge_method: "plain" },
    ])
      expect(refusedPage(await ada.assistant.allow(id, fields), "code_challenge").error).toBe("invalid_request");
  });

  test("a token is issued only for this gateway's /mcp, which may carry ?tools=search", async () => {
    const { assistant } = ada;
    const id = await assistant.newClient();
    const search = { resource: `${gateway.url}/mcp?tools=search` };
    const code = await assistant.codeFor(id, search);
    const other = "https://other.example/mcp";
    for (const resource of [other, `${gateway.url}/v1`, `${gateway.url}/mcp#a`, [search.resource, other]]) {
      expect(refusedPage(await assistant.allow(id, { resource }), "resource must be").error).toBe("invalid_target");
      expect(refusalOf(await assistant.exchange(id, code, { resource }))).toEqual([400, "invalid_target"]);
    }
    const { access_token } = (await assistant.exchange(id, code, search)).body;
    expect((await listToolsAt(gateway.url, access_token, { query: "?tools=search" })).status).toBe(200);
  });

  test("the consent page shows the client's name as text, where it returns to, and what it may run", async () => {
    const { text } = await ada.assistant.ask(await ada.assistant.newClient({ client_name: "<b>Kit\u202e</b>" }));
    for (const shown of ["&lt;b&gt;Kit&lt;/b&gt;", "<strong>assistant.example</strong>", REDIRECT, "time.now"])
      expect(text).toContain(shown);
    expect(text).not.toContain("program on this computer");

    const redirect_uri = "http://localhost/cb";
    const id = documents.publish({ redirect_uris: [redirect_uri] });
    const local = await ada.assistant.ask(id, { redirect_uri });
    for (const shown of [`<dd>${new URL(id).host}</dd>`, "<strong>localhost</strong>", "program on this computer"])
      expect(local.text).toContain(shown);
  });

  test("the consent page cannot be framed, forged, or answered by a link", async () => {
    const page = ada.assistant.page(await ada.assistant.newClient());
    const { cookie } = ada.session;
    const { status, headers } = await fetch(`${gateway.url}/console/${page}&decision=allow&access=all`, {
      headers: { cookie },
      redirect: "manual",
    });
    expect([status, headers.get("content-security-policy")]).toEqual([
      200,
      expect.stringContaining("frame-ancestors 'none'"),
    ]);
    const form = { decision: "allow", access: "all" };
    refusedPage(await visit(gateway.url, page, { cookie, form }), "not from your present sign-in");
    refusedPage(await ada.session.post(page, form, { origin: "https://other.example" }), "another site");
  });

  test("consent is asked each time, for each client, and no cookie remembers it", async () => {
    const { client_id } = await ada.assistant.connect();
    expect((await ada.assistant.allow(client_id)).setCookie).toBeNull();
    for (const id of [client_id, await ada.assistant.newClient()])
      expect(await ada.assistant.ask(id)).toMatchObject({ status: 200, location: null, setCookie: null });
  });

  test("signing in leads back to the consent page, and never to another site", async () => {
    const page = ada.assistant.page(await ada.assistant.newClient(), { state: "é &=" });
    const signIn = async (path) => (await visit(gateway.url, path, { form: { key: ada.key } })).location;
    expect(await signIn((await visit(gateway.url, page)).location)).toBe(page);
    for (const next of ["//other.example", "https://other.example", "/\\other.example", "https:other.example"])
      expect(await signIn(`sign-in?${new URLSearchParams({ next })}`)).toBe("inbox");
  });

  test("only a person who may run something can consent", async () => {
    const id = await ada.assistant.newClient();
    refusedPage(await (await personWith("User", { kind: "service" })).assistant.allow(id), "Only a person");
    expect(refusedPage(await (await personWith("Viewer")).assistant.allow(id), "no action").error).toBe(
      "access_denied",
    );
  });
});

describe("the token endpoint", () => {
  test("a code needs its verifier, its client and its redirect address, and expires", async () => {
    const { assistant } = ada;
    const id = await assistant.newClient();
    const code = await assistant.codeFor(id);
    for (const [fields, error] of [
      [{ code_verifier: `${VERIFIER}x` }, "invalid_grant"],
      [{ code_verifier: undefined }, "invalid_request"],
      [{ client_id: await assistant.newClient() }, "invalid_grant"],
      [{ redirect_uri: `${REDIRECT}/` }, "invalid_grant"],
      [{ grant_type: "refresh_token", refresh_token: code }, "invalid_grant"],
      [{ grant_type: "client_credentials" }, "unsupported_grant_type"],
    ])
      expect(refusalOf(await assistant.exchange(id, code, fields))).toEqual([400, error]);
    const { body, headers } = await assistant.exchange(id, code);
    expect([body.token_type, body.expires_in, headers.get("cache-control")]).toEqual(["Bearer", 3600, "no-store"]);

    const late = await assistant.codeFor(id);
    await expire(late);
    expect(refusalOf(await assistant.exchange(id, late))).toEqual([400, "invalid_grant"]);
  });

  test("a confidential client must show its secret", async () => {
    const { assistant } = ada;
    const { client_id: id, client_secret } = (await assistant.register({ token_endpoint_auth_method: undefined })).body;
    const code = await assistant.codeFor(id);
    for (const fields of [{}, { client_secret: "wrong" }])
      expect(refusalOf(await assistant.exchange(id, code, fields))).toEqual([401, "invalid_client"]);
    const authorization = `Basic ${btoa(`${id}:${client_secret}`)}`;
    const tokens = { client_id: id, ...(await assistant.exchange(undefined, code, {}, { authorization })).body };
    expect(refusalOf(await assistant.refresh(tokens))).toEqual([401, "invalid_client"]);
    expect((await assistant.refresh(tokens, { client_secret })).status).toBe(200);
  });

  test("a Basic header's id and secret may be percent-encoded", async () => {
    const { client_id, client_secret } = (await ada.assistant.register({ token_endpoint_auth_method: undefined })).body;
    const authorization = `Basic ${btoa(`${client_id}:${client_secret}`.replaceAll("_", "%5F"))}`;
    const code = await ada.assistant.codeFor(client_id);
    expect((await ada.assistant.exchange(client_id, code, {}, { authorization })).status).toBe(200);
  });

  test("a reuse ends the connection while its person is disabled, and a first use is only refused", async () => {
    const { id, assistant } = await personWith("User");
    const [stolen, kept] = [await assistant.connect(), await assistant.connect()];
    const thief = (await assistant.refresh(stolen)).body;
    await gateway.ok("PATCH", `/v1/principals/${id}`, { state: "disabled" });
    for (const tokens of [stolen, kept])
      expect(refusalOf(await assistant.refresh(tokens))).toEqual([400, "invalid_grant"]);
    await gateway.ok("PATCH", `/v1/principals/${id}`, { state: "active" });
    expect([await statusAtMcp(thief.access_token), (await assistant.refresh(kept)).status]).toEqual([401, 200]);
  });

  test("reusing a code ends the connection, but only with its verifier", async () => {
    const { client_id, code, access_token } = await ada.assistant.connect();
    await ada.assistant.exchange(client_id, code, { code_verifier: `${VERIFIER}x` });
    expect(await statusAtMcp(access_token)).toBe(200);
    expect(refusalOf(await ada.assistant.exchange(client_id, code))).toEqual([400, "invalid_grant"]);
    expect([await statusAtMcp(access_token), (await latestEvent()).details.reason]).toEqual([401, "code_reused"]);
  });

  test("refresh tokens rotate, are bound to their client, and reusing one ends the connection", async () => {
    const { assistant } = ada;
    const first = await assistant.connect();
    const asAnother = await assistant.refresh(first, { client_id: await assistant.newClient() });
    expect(refusalOf(asAnother)).toEqual([400, "invalid_grant"]);
    const second = { ...first, ...(await assistant.refresh(first)).body };
    expect(second.refresh_token).not.toBe(first.refresh_token);
    expect(await statusAtMcp(second.access_token)).toBe(200);
    for (const tokens of [first, second])
      expect(refusalOf(await assistant.refresh(tokens))).toEqual([400, "invalid_grant"]);
    expect([await statusAtMcp(second.access_token), (await latestEvent()).details.reason]).toEqual([
      401,
      "refresh_reused",
    ]);
  });

  test("a client can revoke its own tokens, and no others", async () => {
    const { client_id, access_token, refresh_token } = await ada.assistant.connect();
    expect((await ada.assistant.revoke(await ada.assistant.newClient(), refresh_token)).status).toBe(400);
    expect((await ada.assistant.revoke(client_id, "unknown")).status).toBe(200);
    expect(await statusAtMcp(access_token)).toBe(200);
    await ada.assistant.revoke(client_id, refresh_token);
    expect(await statusAtMcp(access_token)).toBe(401);
  });

  test("no code, token, secret or link is stored or logged", async () => {
    const { code, access_token, refresh_token } = await ada.assistant.connect();
    const { client_secret } = (await ada.assistant.register({ token_endpoint_auth_method: "client_secret_post" })).body;
    const link = (await gateway.post(`/v1/principals/${ada.id}/sign-in-links`)).url.split("=")[1];
    await statusAtMcp(access_token);
    const kept = JSON.stringify([await contentsOf(gateway.database), gateway.output]);
    for (const secret of [code, access_token, refresh_token, client_secret, link]) {
      expect(kept).toContain(hash("sha256", secret));
      expect(kept).not.toContain(secret);
    }
  });
});

describe("a token", () => {
  test("that is unknown, expired or of another kind gets a 401", async () => {
    const { code, access_token, refresh_token } = await ada.assistant.connect();
    await expire(access_token);
    for (const token of ["foyer_at_unknown", "eyJhbGciOiJub25lIn0.e30.", access_token, refresh_token, code]) {
      const { status, headers } = await listToolsAt(gateway.url, token);
      expect([status, headers.get("www-authenticate")]).toEqual([
        401,
        expect.stringContaining('error="invalid_token"'),
      ]);
    }
  });

  test("for another audience is refused, even by a gateway with the same database", async () => {
    expect(await statusAtMcp((await elsewhere.assistant.connect()).access_token)).toBe(401);
    const tokens = await ada.assistant.connect();
    const moved = await startNode(gateway.database, { flags: ["--public-url", PUBLIC_URL] });
    expect((await listToolsAt(moved.url, tokens.access_token)).status).toBe(401);
    const refreshed = await assistantAt(moved.url, undefined, `${PUBLIC_URL}/mcp`).refresh(tokens);
    expect(refusalOf(refreshed)).toEqual([400, "invalid_grant"]);
  });

  test("is needed in the header of every request: a query, a cookie or a session's id will not do", async () => {
    const { access_token } = await ada.assistant.connect();
    const { status, headers } = await listToolsAt(gateway.url, access_token);
    expect([status, headers.has("mcp-session-id"), headers.has("set-cookie")]).toEqual([200, false, false]);
    for (const request of [
      { query: `?access_token=${access_token}` },
      { headers: { cookie: ada.session.cookie, "mcp-session-id": access_token } },
    ])
      expect((await listToolsAt(gateway.url, undefined, request)).status).toBe(401);
  });

  test("that is valid gets a 403 where it is not allowed, and a malformed authorization request gets a 400", async () => {
    const agent = await agentOn(gateway);
    const { client_id, access_token } = await ada.assistant.connect({ access: agent.id });
    await gateway.ok("PATCH", `/v1/agents/${agent.id}`, { status: "inactive" });
    const { status, headers } = await listToolsAt(gateway.url, access_token);
    expect([status, headers.get("www-authenticate")]).toEqual([
      403,
      expect.stringMatching(/^Bearer error="insufficient_scope", resource_metadata=/),
    ]);
    expect((await ada.assistant.ask(client_id, { response_type: undefined })).status).toBe(400);
  });

  test("works only at /mcp", async () => {
    const { access_token } = await (await personWith("Owner")).assistant.connect();
    expect((await apiOf(gateway.url, access_token).send("GET", "/v1/me")).status).toBe(401);
    expect((await visit(gateway.url, "sign-in", { form: { key: access_token } })).status).toBe(401);
    await expect(manualWorker(gateway.url, access_token, [])).rejects.toThrow("401");
  });

  test("is never passed on to an endpoint", async () => {
    const { requests } = await gateway.httpAction("passing");
    const { access_token } = await ada.assistant.connect();
    await (await connectToGateway(gateway, access_token)).call("passing");
    expect(requests).toHaveLength(1);
    expect(JSON.stringify([requests[0].headers, requests[0].body])).not.toContain(access_token);
  });

  test("gains nothing from knowing the id of a job or a session", async () => {
    const agent = await agentOn(gateway);
    const { sessionId } = await turnOf(ada, agent.id);
    const { access_token } = await ada.assistant.connect({ access: "some", action: "time.now" });
    const { call } = await connectToGateway(gateway, access_token);
    for (const { body } of [await gateway.invoke("time.now"), await ada.invoke("uuid.generate")])
      expect((await call("foyer_job_result", { job_id: body.job_id }))[0]).toContain("There is no job");
    expect((await call("time_now", {}, { session_id: sessionId }))[0]).toContain("needs an API key");
  });

  test("never holds more than its person does now, and a wider permission covers a narrower choice", async () => {
    const person = await personWith(["actions.execute.time.*", "actions.execute.uuid.generate"]);
    const id = await person.assistant.newClient();
    for (const choice of [
      { access: "some", action: "text.sha256" },
      { access: "some", action: "*" },
      { access: "some" },
      { access: "all", action: "time.now" },
      { access: (await agentOn(gateway)).id },
    ])
      refusedPage(await person.assistant.allow(id, {}, choice), "Tick at least one");
    const [all, some] = [
      await person.assistant.connect(),
      await person.assistant.connect({ access: "some", action: "time.now" }),
    ];
    expect(await toolsOf(all)).toEqual(["time_now", "uuid_generate", "foyer_job_result"]);
    expect(await toolsOf(some)).toEqual(["time_now", "foyer_job_result"]);
    await gateway.ok("PATCH", `/v1/roles/${person.roleId}`, { permissions: ["actions.execute.uuid.generate"] });
    expect([await toolsOf(all), await toolsOf(some)]).toEqual([["uuid_generate", "foyer_job_result"], []]);
  });

  test("keeps the limits of the key that its person signed in with", async () => {
    const role = await gateway.post("/v1/roles", { name: "clock", permissions: ["actions.execute.time.now"] });
    for (const key of [{ action_names: ["time.now"] }, { scope_role_id: role.id }]) {
      const { assistant } = await personWith("User", { key });
      expect(await toolsOf(await assistant.connect())).toEqual(["time_now", "foyer_job_result"]);
    }
  });

  test("for an agent runs what both the agent's grant and its person allow", async () => {
    const selectors = ["time.now", "uuid.generate"].map((selector) => ({ selector_type: "exact", selector }));
    const agent = await agentOn(gateway, selectors);
    const person = await personWith(["mobius.resource.use", "actions.execute.time.now", "actions.execute.text.sha256"]);
    const tokens = await person.assistant.connect({ access: agent.id });
    expect(await toolsOf(tokens)).toEqual(["time_now", "foyer_job_result"]);
    const { call } = await connectToGateway(gateway, tokens.access_token);
    await call("time_now");
    const [record] = (await gateway.get("/v1/action-invocations")).items;
    expect(record).toMatchObject({ agent_id: agent.id, driven_by: person.id, client: { name: "Helper" } });
    expect((await call("foyer_job_result", { job_id: record.job_id }))[0]).toContain("weekday");
    const { job_id } = (await agent.invoke("time.now")).body;
    expect((await call("foyer_job_result", { job_id }))[0]).toContain("There is no job");
  });

  test("for an agent stops, with its held calls, once its person may no longer drive agents", async () => {
    const approval = { approver_ids: [ada.id] };
    const { requests } = await gateway.httpAction("driven", undefined, { approval });
    const person = await personWith(["mobius.resource.use", "actions.execute.*"]);
    const { access_token } = await person.assistant.connect({ access: (await agentOn(gateway)).id });
    await (await connectToGateway(gateway, access_token)).call("driven");
    const [{ id, interaction_id }] = (await gateway.get("/v1/jobs?limit=1")).items;
    await gateway.ok("PATCH", `/v1/roles/${person.roleId}`, { permissions: ["actions.execute.*"] });
    expect(await statusAtMcp(access_token)).toBe(403);
    await ada.send("POST", `/v1/interactions/${interaction_id}/respond`, { value: true });
    await expect.poll(() => gateway.get(`/v1/jobs/${id}`)).toMatchObject({ state: "failed", outcome: "not_sent" });
    expect(requests).toEqual([]);
  });

  test("cannot answer an approval, and its person cannot approve its calls, under a rule or a policy", async () => {
    const approval = { approver_ids: [ada.id, (await gateway.get("/v1/me")).principal.id] };
    const endpoints = [await gateway.httpAction("ruled", undefined, { approval }), await gateway.httpAction("covered")];
    await gateway.post("/v1/policies", { name: "covering", actions: ["covered"], approval });
    const answer = async (api, id) =>
      (await api.send("POST", `/v1/interactions/${id}/respond`, { value: true })).status;
    const latestJob = async () => (await gateway.get("/v1/jobs?limit=1")).items[0];

    for (const access of ["all", (await agentOn(gateway)).id]) {
      const { access_token } = await ada.assistant.connect({ access });
      const { call } = await connectToGateway(gateway, access_token);
      for (const name of ["ruled", "covered"]) {
        await call(name);
        const { id, interaction_id } = await latestJob();
        expect(await answer(apiOf(gateway.url, access_token), interaction_id)).toBe(401);
        expect(await answer(ada, interaction_id)).toBe(403);
        expect(await answer(gateway, interaction_id)).toBe(200);
        expect((await call("foyer_job_result", { job_id: id }))[0]).toContain("count");
      }
    }

    const { client_id, access_token } = await ada.assistant.connect();
    await (await connectToGateway(gateway, access_token)).call("ruled", { late: true });
    await ada.assistant.revoke(client_id, access_token);
    await answer(gateway, (await latestJob()).interaction_id);
    await expect.poll(latestJob).toMatchObject({ state: "failed", outcome: "not_sent" });
    expect(endpoints.map(({ requests }) => requests.length)).toEqual([2, 2]);
  });

  test("stops at once when its person is disabled or deleted", async () => {
    const person = await personWith("User");
    const tokens = await person.assistant.connect();
    for (const [method, body] of [["PATCH", { state: "disabled" }], ["DELETE"]]) {
      await gateway.ok(method, `/v1/principals/${person.id}`, body);
      expect(await statusAtMcp(tokens.access_token)).toBe(401);
      expect(refusalOf(await person.assistant.refresh(tokens))).toEqual([400, "invalid_grant"]);
    }
  });
});

test("only its person and admins see or disconnect an assistant, and the audit names the person and the client", async () => {
  const { client_id, access_token } = await ada.assistant.connect();
  const { subject_id: id, ...connected } = await latestEvent();
  const details = { person_id: ada.id, client_id, client_name: "Helper" };
  expect(connected).toMatchObject({ type: "assistant.connected", actor_principal_id: ada.id, details });

  const outsider = await signedIn(gateway.url, (await gateway.otherOrganization()).key);
  for (const session of [(await personWith("User")).session, outsider]) {
    expect((await session.get("assistants")).text).not.toContain(id);
    expect((await session.post(`disconnect?id=${id}`)).status).toBe(404);
  }
  const admin = await personWith("Admin");
  for (const { session } of [ada, admin]) expect((await session.get("assistants")).text).toContain(id);
  expect(await statusAtMcp(access_token)).toBe(200);
  await admin.session.post(`disconnect?id=${id}`);
  expect(await statusAtMcp(access_token)).toBe(401);
  expect(await latestEvent()).toMatchObject({ type: "assistant.disconnected", actor_principal_id: admin.id, details });
});

test("a sign-in link lets a person with no key in once, expires, is audited and can be revoked", async () => {
  const { id } = await gateway.post("/v1/principals", { name: "Approver", kind: "human" });
  const enter = ({ url }, headers = {}) => visit(gateway.url, "welcome", { form: new URL(url).searchParams, headers });
  const link = JSON.parse((await command("principals", "link", "Approver", "--minutes", "5")).stdout);
  expect(Math.round((Date.parse(link.expires_at) - Date.now()) / 60_000)).toBe(5);
  expect(await latestEvent()).toMatchObject({ type: "sign_in_link.created", details: { person_id: id } });

  // No GET uses it up, nor does another site's form, or a browser that could not keep the session.
  expect((await fetch(link.url)).status).toBe(200);
  expect((await fetch(link.url.replace("welcome", "enter"))).status).toBe(401);
  expect((await enter(link, { origin: "https://other.example" })).status).toBe(403);
  const overPlainHttp = await enter(link, { origin: "http://gateway.example", "sec-fetch-site": "same-origin" });
  expect(overPlainHttp.text).toContain("needs https://");
  // It is no key, token or session.
  const token = new URL(link.url).searchParams.get("token");
  expect([await statusAtMcp(token), (await apiOf(gateway.url, token).send("GET", "/v1/me")).status]).toEqual([
    401, 401,
  ]);
  expect((await visit(gateway.url, "approvals", { cookie: `foyer_console=${token}` })).location).toMatch(/^sign-in/);

  const cookie = (await enter(link)).setCookie.split(";")[0];
  expect((await visit(gateway.url, "approvals", { cookie })).text).toContain("Approver");
  expect((await enter(link)).status).toBe(401);
  await gateway.ok("DELETE", `/v1/api-keys/${link.key_id}`);
  expect((await visit(gateway.url, "approvals", { cookie })).location).toMatch(/^sign-in/);

  const late = await gateway.post(`/v1/principals/${id}/sign-in-links`);
  await inDatabase(
    gateway.database,
    "update console_tokens set expires_at = expires_at - 3600000 where kind = 'sent_link'",
  );
  expect((await enter(late)).status).toBe(401);
  const service = await gateway.member("User");
  expect((await gateway.send("POST", `/v1/principals/${service.id}/sign-in-links`)).status).toBe(400);
});

test("registration and refreshing are limited in rate, and the limit hides no reuse", async () => {
  const first = await elsewhere.assistant.connect();
  let tokens = first;
  const answers = await Promise.all(Array.from({ length: 41 }, () => elsewhere.assistant.register()));
  const limited = answers.find(({ status }) => status === 429);
  expect([limited.body.error, limited.headers.has("retry-after")]).toEqual(["temporarily_unavailable", true]);

  for (let round = 0; round < 61; round++) tokens = { ...tokens, ...(await elsewhere.assistant.refresh(tokens)).body };
  expect(tokens.error).toBe("temporarily_unavailable");
  expect((await listToolsAt(elsewhere.url, tokens.access_token)).status).toBe(200);
  expect(refusalOf(await elsewhere.assistant.refresh(first))).toEqual([400, "invalid_grant"]);
  expect((await listToolsAt(elsewhere.url, tokens.access_token)).status).toBe(401);
});
