// The endpoint and the peers, each started as a process of its own: node servers.js <role> [endpoint] [database]
import { createServer } from "node:http";
import { Pool } from "undici";
import { requirePeer } from "../support/peers.js";

const [role, endpoint, database] = process.argv.slice(2);
const pool = endpoint && new Pool(endpoint);

async function forward(body) {
  const answer = await pool.request({
    path: "/",
    method: "POST",
    headers: { "content-type": "application/json" },
    body,
  });
  return answer.body.text();
}

const ROLES = {
  endpoint: async () => async () => '{"ok":true}',
  stalled: async () => () => new Promise(() => {}),
  proxy: async () => forward,
  /** One workflow with one step, keyed as an invocation is. With no conductor key and no OTLP, DBOS talks only to its database. */
  dbos: async () => {
    const { DBOS } = requirePeer("@dbos-inc/dbos-sdk");
    DBOS.setConfig({ name: "bench", systemDatabaseUrl: database, enableOTLP: false, logLevel: "error" });
    const deliver = DBOS.registerWorkflow((body) => DBOS.runStep(() => forward(body), { name: "post" }), {
      name: "deliver",
    });
    await DBOS.launch();
    return (body, key) => DBOS.withNextWorkflowID(key, () => deliver(body));
  },
};

const handle = await ROLES[role]();
const server = createServer((request, response) => {
  let body = "";
  request.on("data", (chunk) => {
    body += chunk;
  });
  request.on("end", async () => {
    const reply = await handle(body, request.headers["idempotency-key"]);
    response
      .writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(reply) })
      .end(reply);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${server.address().port},`));
