// Tool search and single calls at /mcp, among 2,000 actions: Gitea's operations, and generated ones for the rest.
import { readFileSync } from "node:fs";
import { Client as McpClient, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client } from "../../dist/sdk/client.js";
import { median, printMachine, printTable } from "../support/report.js";

const ACTIONS = 2000;
const ROUNDS = 100;
const REQUESTS = JSON.parse(readFileSync(new URL("requests.json", import.meta.url), "utf8"));

// Some of these nouns are Gitea's too, so that the generated actions compete with its operations.
const SERVICES = "billing crm helpdesk shop payroll warehouse travel calendar".split(" ");
const VERBS = "create get list update delete search archive export".split(" ");
const NOUNS = (
  "invoice customer order ticket comment file user team report product payment contact " +
  "note task project event message account document label contract shipment review webhook"
).split(" ");

async function fillCatalog({ url, apiKey, endpoint, giteaDocument }) {
  const client = new Client({ url, apiKey });
  const credentials = { url: endpoint, document: readFileSync(giteaDocument, "utf8") };
  const { actions } = await client.accounts.create({
    provider: "openapi",
    name: "Gitea",
    prefix: "gitea",
    credentials,
  });
  const generated = NOUNS.flatMap((noun) =>
    SERVICES.flatMap((service) =>
      VERBS.map((verb) => ({
        name: `${service}.${verb}_${noun}`,
        description: `${verb} a ${noun} in the ${service} system`,
        endpoint_url: endpoint,
        input_schema: { type: "object", properties: { id: { type: "string" } } },
      })),
    ),
  );
  const { tools } = await (await connect(`${url}/mcp`, apiKey)).listTools();
  // The list also has foyer_job_result, which is no action.
  for (const action of generated.slice(0, ACTIONS - (tools.length - 1))) await client.actions.create(action);
  return actions.length;
}

async function connect(address, apiKey) {
  const client = new McpClient({ name: "bench", version: "1.0.0" }, { versionNegotiation: { mode: "auto" } });
  const requestInit = { headers: { authorization: `Bearer ${apiKey}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(address), { requestInit }));
  return client;
}

async function call(client, name, input) {
  const { content, isError } = await client.callTool({ name, arguments: input });
  if (isError) throw new Error(content[0].text);
  return JSON.parse(content[0].text);
}

async function millisecondsOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function printRanking(client, label, requests, queries = {}) {
  const ranks = [];
  for (const [request, operations] of Object.entries(requests)) {
    const query = queries[request] ?? request;
    const names = (await call(client, "foyer_find_tools", { query })).tools.map(({ name }) => name);
    const rank = names.findIndex((name) => operations.includes(name.replace(/^gitea_/, "")));
    if (rank < 0) console.log(`Missed "${query}": ${names.join(", ")}`);
    ranks.push(rank);
  }
  const within = (count) => `${ranks.filter((rank) => rank >= 0 && rank < count).length} of ${ranks.length}`;
  console.log(`${label} requests: first for ${within(1)}, and in the first five for ${within(5)}.\n`);
}

async function printTimes(works) {
  const times = Object.keys(works).map(() => []);
  // Interleaved, so that a noisy moment is shared.
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, work] of Object.values(works).entries()) times[index].push(await millisecondsOf(work));
  }
  const medians = times.map(median);
  printTable([
    ["Request", "Median ms", "Against invoke"],
    ...Object.keys(works).map((name, at) => [name, medians[at].toFixed(1), (medians[at] / medians[0]).toFixed(1)]),
  ]);
}

export async function measureCatalog(setup) {
  const { url, apiKey, isTuning } = setup;
  const operations = await fillCatalog(setup);
  const [whole, short] = [await connect(`${url}/mcp`, apiKey), await connect(`${url}/mcp?tools=search`, apiKey)];
  const [all, three] = [(await whole.listTools()).tools, (await short.listTools()).tools];
  const bytesOf = (tools) => Buffer.byteLength(JSON.stringify({ tools }));
  printMachine();
  console.log(`${all.length - 1} actions, of which ${operations} are Gitea's.`);
  console.log(`The whole list is ${bytesOf(all)} bytes, and the short list ${bytesOf(three)}.`);
  const find = () => call(short, "foyer_find_tools", { query: "create an invoice" });
  console.log(`The first search, which builds the index, took ${Math.round(await millisecondsOf(find))} ms.\n`);
  await printRanking(short, "Tuning", REQUESTS.tuning);
  if (isTuning) return;
  await printRanking(short, "Held-out", REQUESTS.heldOut);
  await printRanking(short, "Reworded held-out", REQUESTS.heldOut, REQUESTS.reworded);
  const api = new Client({ url, apiKey });
  await printTimes({
    invoke: () => api.invoke("time.now", {}),
    "A direct call at /mcp": () => call(whole, "time_now", {}),
    foyer_call_tool: () => call(short, "foyer_call_tool", { name: "time_now" }),
    foyer_find_tools: find,
  });
}
