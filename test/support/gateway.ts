import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, inject } from "vitest";
import { mergeCounts } from "../../src/gateway/store/merge-counts.ts";
import { isPostgresUrl, openDatabase } from "../../src/gateway/store/open.ts";
import { Sql } from "../../src/gateway/store/sql.ts";
import { afterUse } from "./cleanup.ts";
import { FOYER, folder, foyer } from "./command.ts";
import { canShareProcess, NODE_FLAGS } from "./quick-run.ts";
import { serve } from "./servers.ts";
import { WarmCommand } from "./warm-command.ts";

export const OWNER_KEY = "mbx_owner_key_for_tests_0123456789";
export const ENV = { FOYER_ADMIN_KEY: OWNER_KEY, FOYER_SECRET_KEY: "a secret key that is long enough for tests" };

/** Runs the same tests on each kind of store. */
export function onEachStore(define) {
  describe("SQLite", () => define("sqlite"));
  describe.runIf(inject("postgresUrl"))("PostgreSQL", () => define("postgres"));
}

export async function newDatabase(store, serverUrl = inject("postgresUrl")) {
  if (store === "sqlite") return join(folder(), "gateway.db");
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await runScript(`${serverUrl}/postgres`, `create database ${name}`);
  return `${serverUrl}/${name}`;
}

/** Reaches past the API, to look at what is stored or to make time pass. */
export async function inDatabase(location, statement) {
  const database = await openDatabase(location);
  return database.query(new Sql(statement)).finally(() => database.close());
}

/** Runs SQL with none of the gateway's code. Unlike `inDatabase`, it has let go of a SQLite file when it returns. */
export async function runScript(location, script) {
  if (isPostgresUrl(location)) {
    const client = new (await import("pg")).default.Client(location);
    await client.connect();
    await client.query(script).finally(() => client.end());
  } else {
    const database = new DatabaseSync(location);
    database.exec(script);
    database.close();
  }
}

/** Every row of every table, by the table's name. Counts are merged first, since a gateway may do that at any time. */
export async function contentsOf(location) {
  const database = await openDatabase(location);
  const names = {
    sqlite: "select name from sqlite_master where type = 'table'",
    postgres: "select tablename as name from pg_tables where schemaname = 'public'",
  };
  const contents = {};
  try {
    await mergeCounts(database);
    for (const { name } of await database.query(new Sql(names[database.dialect])))
      contents[name] = await database.query(new Sql(`select * from ${name}`));
  } finally {
    await database.close();
  }
  return contents;
}

export function apiOf(url, key) {
  const send = async (method, path, body = undefined, headers = {}) => {
    const response = await fetch(url + path, {
      method,
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
  };
  const ok = async (...request) => {
    const { status, body } = await send(...request);
    expect(status, JSON.stringify(body)).toBeLessThan(300);
    return body;
  };
  const invoke = (name, input = {}, idempotencyKey = undefined, extra = {}) =>
    send(
      "POST",
      `/v1/actions/${name}/invoke`,
      { input, ...extra },
      idempotencyKey ? { "idempotency-key": idempotencyKey } : {},
    );
  return { key, send, ok, invoke, get: (path) => ok("GET", path), post: (path, body = {}) => ok("POST", path, body) };
}

/** Starts `foyer serve`, and waits until it listens. A `launcher` is a command that ends by running its arguments. */
export async function startNode(
  database,
  { flags = [], env = ENV, cwd = undefined, allowPrivate = true, log = "pipe", launcher = [] } = {},
) {
  const args = [
    "serve",
    "--port",
    "0",
    ...(database ? ["--database", database] : []),
    ...(allowPrivate ? ["--allow-private", "127.0.0.1"] : []),
    ...flags,
  ];
  const isWarm = canShareProcess(args, env) && launcher.length === 0 && log === "pipe";
  const [command, ...words] = [...launcher, process.execPath, ...NODE_FLAGS, FOYER, ...args];
  const options = { env: { ...process.env, ...env }, cwd, stdio: ["ignore", "pipe", log] };
  const child = isWarm ? new WarmCommand(FOYER, args, options) : spawn(command, words, options);
  const exited = once(child, "close");
  const kill = (signal = "SIGKILL") => child.kill(signal) && exited;
  afterUse(() => (isWarm ? child.retire() : kill()));
  const output = { stdout: "", stderr: "" };
  child.stderr?.on("data", (chunk) => {
    output.stderr += chunk;
  });
  const url = await new Promise((resolve, reject) => {
    child.stdout.on("data", (chunk) => {
      output.stdout += chunk;
      const address = /Listening on (\S+),/.exec(output.stdout)?.[1];
      if (address) resolve(address);
    });
    exited.then(() => reject(new Error(output.stderr)), reject);
  });
  const owner = apiOf(url, OWNER_KEY);

  /** A new principal with a key. `role` is a system role's name, or a list of permissions. */
  const member = async (role, { kind = "service", key = {} } = {}) => {
    const name = randomUUID();
    const roleId = Array.isArray(role)
      ? (await owner.post("/v1/roles", { name, permissions: role })).id
      : (await owner.get("/v1/roles?limit=100")).items.find((known) => known.name === role).id;
    const { id } = await owner.post("/v1/principals", { name, kind, role_ids: [roleId] });
    const created = await owner.post("/v1/api-keys", { name, principal_id: id, ...key });
    return { ...apiOf(url, created.key), id, roleId, keyId: created.id };
  };

  /** An HTTP action with an endpoint of its own. */
  const httpAction = async (name, respond = undefined, definition = {}) => {
    const endpoint = await serve(
      respond ?? ((_request, response) => json(response, { count: endpoint.requests.length })),
    );
    return {
      ...endpoint,
      action: await owner.post("/v1/actions", { name, endpoint_url: endpoint.url, ...definition }),
    };
  };

  const otherOrganization = async () => {
    const { stdout } = await foyer(["gateway", "admin", "create-org", randomUUID(), "--database", database, "--json"]);
    return apiOf(url, JSON.parse(stdout).key);
  };
  return { ...owner, url, database, pid: child.pid, output, exited, kill, member, httpAction, otherOrganization };
}

export async function gatewayOn(store, options = {}) {
  return startNode(await newDatabase(store), options);
}

export function json(response, value, type = "application/json") {
  response.writeHead(200, { "content-type": type }).end(JSON.stringify(value));
}

/** A promise that the test settles when it chooses. */
export function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** An agent with a key of its own. */
export async function agentOn(gateway, selectors = [{ selector_type: "wildcard" }], fields = {}) {
  const { id } = await gateway.post("/v1/agents", { name: randomUUID(), tool_selectors: selectors, ...fields });
  return { ...apiOf(gateway.url, (await gateway.post("/v1/api-keys", { name: id, principal_id: id })).key), id };
}

/** An open turn, in a new session unless one is given. */
export async function turnOf(api, agentId, { sessionId = undefined, ...body } = {}) {
  const id = sessionId ?? (await api.post("/v1/sessions", { agent_id: agentId })).id;
  const { turn } = await api.post(`/v1/sessions/${id}/turns`, body);
  const path = `/v1/sessions/${id}/turns/${turn.id}`;
  const call = (name, input = {}, fields = {}) =>
    api.send("POST", `${path}/tool-calls`, { id: randomUUID(), name, input, ...fields });
  const messages = async (query = "") => (await api.get(`/v1/sessions/${id}/messages?${query}`)).items;
  return { id: turn.id, sessionId: id, path, call, messages };
}
