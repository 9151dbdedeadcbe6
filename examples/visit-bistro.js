// Builds the bistro, then visits it as an agent would: through a real MCP client. Run it with `npm start`.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const foyer = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const bistro = fileURLToPath(new URL("bistro", import.meta.url));

async function startEndpoint(bookings) {
  const server = createServer(async (request, response) => {
    bookings.push(await json(request));
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ reference: `Q-${bookings.length}` }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** A copy of the project whose action points at a port that was free. */
function projectSendingTo(endpoint) {
  const root = mkdtempSync(join(tmpdir(), "foyer-bistro-"));
  cpSync(bistro, root, { recursive: true });
  const config = JSON.parse(readFileSync(join(root, "mira.config.json"), "utf8"));
  config.actions.book_table.endpoint = endpoint;
  writeFileSync(join(root, "mira.config.json"), JSON.stringify(config));
  return root;
}

async function personAgrees() {
  if (process.argv.includes("--yes")) {
    console.log("Agreed, because --yes was given.");
    return true;
  }
  if (!process.stdin.isTTY) {
    console.log("There is no terminal to ask at. To agree in advance, run: npm start -- --yes");
    return false;
  }
  const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: "Send this? [y/N] " });
  lines.prompt();
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(value.trim());
}

function nextFriday() {
  const day = new Date();
  day.setUTCDate(day.getUTCDate() + ((11 - day.getUTCDay()) % 7) + 1);
  return day.toISOString().slice(0, 10);
}

execFileSync(process.execPath, [foyer, "build", "--root", bistro], { stdio: "inherit" });
const bookings = [];
const endpoint = await startEndpoint(bookings);
const root = projectSendingTo(`http://127.0.0.1:${endpoint.address().port}/bookings`);
const client = new Client(
  { name: "bistro-visitor", version: "1.0.0" },
  { capabilities: { elicitation: { form: {} } } },
);
client.setRequestHandler("elicitation/create", async ({ params }) => {
  console.log(`${params.message}\n`);
  return (await personAgrees()) ? { action: "accept", content: { decision: "send" } } : { action: "decline" };
});

async function call(name, input) {
  console.log(`\n> ${name} ${JSON.stringify(input)}\n`);
  const { content, isError } = await client.callTool({ name, arguments: input }, { timeout: 600_000 });
  if (isError) throw new Error(content[0].text);
  console.log(content[0].text.trimEnd());
  return content[0].text;
}

try {
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [foyer, "mcp", "--root", root] }));
  const [hit] = JSON.parse(await call("search", { query: "Can I bring my dog?", limit: 1 }));
  await call("read_page", { url: hit.url, section: hit.section });
  const where = { vegetarian: true, price: { lt: 20 } };
  await call("list_entries", { collection: "menu", where, sort: "price", fields: ["title", "price"] });
  await call("book_table", {
    name: "Demo guest",
    party_size: 2,
    date: nextFriday(),
    time: "19:30",
    notes: "With a dog",
  });
  console.log(`\nThe endpoint received ${bookings.length > 0 ? JSON.stringify(bookings) : "nothing"}.`);
} finally {
  await client.close();
  endpoint.close();
  rmSync(root, { recursive: true, force: true });
}
