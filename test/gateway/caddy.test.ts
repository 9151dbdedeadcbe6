import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { folder, foyer, REPOSITORY } from "../support/command.ts";
import { startNode } from "../support/gateway.ts";

const deployFile = (name) => readFileSync(join(REPOSITORY, "deploy", name), "utf8");

/** These keep Caddy on loopback, with a certificate authority of its own that nothing else is told to trust. */
const LOCAL_OPTIONS = `{
  admin off
  local_certs
  skip_install_trust
  ocsp_stapling off
  auto_https disable_redirects
  default_bind 127.0.0.1
  servers {
    protocols h1 h2
  }
}
`;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = Object(server.address());
  await once(server.close(), "close");
  return port;
}

/** Starts Caddy on the shipped Caddyfile, and gives the path of its root certificate. */
function startCaddy(host, upstream) {
  const home = folder({ Caddyfile: LOCAL_OPTIONS + deployFile("Caddyfile") });
  const env = { PATH: process.env.PATH, XDG_DATA_HOME: home, XDG_CONFIG_HOME: home };
  const caddy = spawn("caddy", ["run"], {
    cwd: home,
    env: { ...env, FOYER_HOST: host, FOYER_UPSTREAM: upstream },
    stdio: "ignore",
  });
  const closed = once(caddy, "close");
  onTestFinished(async () => {
    caddy.kill("SIGKILL");
    await closed;
  });
  return join(home, "caddy/pki/authorities/local/root.crt");
}

test.skipIf(spawnSync("caddy", ["version"]).error)("the service unit's command works behind Caddy", async () => {
  const host = `127.0.0.1:${await freePort()}`;
  const url = `https://${host}`;
  const [, command] = /^ExecStart=.* foyer serve (.*)/m.exec(deployFile("foyer.service"));
  const flags = [...command.replace("gateway.example.com", host).split(" "), "--public-rate-limit", "2"];
  const gateway = await startNode(undefined, { flags, cwd: folder(), env: {}, allowPrivate: false });
  const key = /mbx_\S+/.exec(gateway.output.stdout)[0];
  const authority = startCaddy(host, new URL(gateway.url).host);
  const send = async (path, { body = undefined, headers = {}, localAddress = "127.0.0.1" } = {}) => {
    const options = { method: body ? "POST" : "GET", headers, localAddress, ca: readFileSync(authority), agent: false };
    const [response] = await once(request(url + path, options).end(body), "response");
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  };
  await expect.poll(async () => (await send("/readyz")).status, { timeout: 30_000 }).toBe(200);
  expect((await send("/metrics")).status).toBe(404);

  const actions = { ask: { description: "Ask us.", input: { name: "string" }, endpoint: "https://example.test/" } };
  const root = folder({ "mira.config.json": { actions } });
  const env = { FOYER_URL: url, FOYER_API_KEY: key, NODE_EXTRA_CA_CERTS: authority };
  expect(await foyer(["gateway", "actions", "push", "--write", "--root", root], { env })).toMatchObject({ code: 0 });
  expect(readFileSync(join(root, "mira.config.json"), "utf8")).toContain(`${url}/public/default/ask`);

  // Each visitor has a limit of their own, whatever they say their address is.
  const statuses = [];
  for (const [index, visitor] of [2, 2, 2, 3].entries()) {
    const headers = { "content-type": "application/json", "x-forwarded-for": `192.0.2.${index}` };
    const body = JSON.stringify({ name: `Guest ${index}` });
    statuses.push((await send("/public/default/ask", { body, headers, localAddress: `127.0.0.${visitor}` })).status);
  }
  expect(statuses).toEqual([200, 200, 429, 200]);

  const headers = { "content-type": "application/x-www-form-urlencoded", origin: url };
  const [cookie] = (await send("/console/sign-in", { body: `key=${key}`, headers })).headers["set-cookie"];
  expect(cookie).toContain("; Secure");
  expect((await send("/console/inbox", { headers: { cookie: cookie.split(";")[0] } })).text).toContain("Guest 3");
});
