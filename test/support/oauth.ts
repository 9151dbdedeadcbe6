import { execFileSync } from "node:child_process";
import { hash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { afterUse } from "./cleanup.ts";
import { folder } from "./command.ts";
import { ENV } from "./gateway.ts";

export const VERIFIER = "a-verifier-that-is-at-least-forty-three-characters-long";
/** Nothing connects to it: the tests that use it only read where a redirect leads. */
export const REDIRECT = "https://assistant.example/callback";

/** An HTTPS host for clients' metadata documents. A gateway that is started with `env` trusts its certificate. */
export async function documentHost() {
  const root = folder();
  const [keyFile, certificateFile] = [join(root, "key.pem"), join(root, "certificate.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-keyout", keyFile, "-out", certificateFile], { stdio: "ignore" });
  const answers = new Map();
  let connections = 0;
  const server = createServer(
    { key: readFileSync(keyFile), cert: readFileSync(certificateFile) },
    ({ url }, response) => answers.get(url)(response),
  );
  server.on("connection", () => connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterUse(() => server.close().closeAllConnections());
  const answering = (respond) => {
    const path = `/${randomUUID()}.json`;
    answers.set(path, respond);
    return `https://127.0.0.1:${server.address().port}${path}`;
  };
  /** Publishes a document, and gives its address. Later changes to `fields` show in it. */
  const publish = (fields = {}) => {
    const id = answering((response) =>
      response.end(JSON.stringify({ client_id: id, client_name: "Documented", redirect_uris: [REDIRECT], ...fields })),
    );
    return id;
  };
  return { answering, publish, connections: () => connections, env: { ...ENV, NODE_EXTRA_CA_CERTS: certificateFile } };
}

/** A query or form. A list repeats its name, and an undefined value leaves it out. */
function parametersOf(fields) {
  return new URLSearchParams(
    Object.entries(fields).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each])),
  );
}

/** An assistant's side of OAuth, one request at a time. `person` is a console session. */
export function assistantAt(url, person, resource = `${url}/mcp`) {
  const post = async (path, body, headers = {}) => {
    const response = await fetch(url + path, { method: "POST", body, headers });
    return { status: response.status, headers: response.headers, body: await response.json() };
  };
  const register = (fields = {}) => {
    const metadata = { client_name: "Helper", redirect_uris: [REDIRECT], token_endpoint_auth_method: "none" };
    return post("/oauth/register", JSON.stringify({ ...metadata, ...fields }));
  };
  const newClient = async (fields = {}) => (await register(fields)).body.client_id;
  const page = (client_id, fields = {}) =>
    `authorize?${parametersOf({
      client_id,
      response_type: "code",
      redirect_uri: REDIRECT,
      code_challenge: hash("sha256", VERIFIER, "base64url"),
      code_challenge_method: "S256",
      resource,
      ...fields,
    })}`;
  const ask = (clientId, fields = {}) => person.get(page(clientId, fields));
  const allow = (clientId, fields = {}, choice = { access: "all" }) =>
    person.post(page(clientId, fields), { decision: "allow", ...choice });
  const codeFor = async (...request) => new URL((await allow(...request)).location).searchParams.get("code");
  const token = (fields, headers = {}) => post("/oauth/token", parametersOf({ resource, ...fields }), headers);
  const exchange = (client_id, code, fields = {}, headers = {}) =>
    token(
      { grant_type: "authorization_code", client_id, code, code_verifier: VERIFIER, redirect_uri: REDIRECT, ...fields },
      headers,
    );
  const refresh = ({ client_id, refresh_token }, fields = {}) =>
    token({ grant_type: "refresh_token", client_id, refresh_token, ...fields });
  const revoke = (client_id, given) => post("/oauth/revoke", parametersOf({ client_id, token: given }));
  const connect = async (choice = undefined) => {
    const client_id = await newClient();
    const code = await codeFor(client_id, {}, choice);
    return { client_id, code, ...(await exchange(client_id, code)).body };
  };
  return { register, newClient, page, ask, allow, codeFor, token, exchange, refresh, revoke, connect };
}

/** One request to /mcp, with this bearer token if there is one. */
export function listToolsAt(url, bearer = undefined, { query = "", headers = {} } = {}) {
  return fetch(`${url}/mcp${query}`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(bearer && { authorization: `Bearer ${bearer}` }),
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });
}
