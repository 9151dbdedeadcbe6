// Serves the bistro, then visits it as an agent would: through a real MCP client. Run it with `npm start`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Gateway } from "../dist/sdk/client.js";

const foyer = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const bistro = fileURLToPath(new URL("bistro", import.meta.url));

/** The addresses that `foyer dev` prints, by their labels. */
async function addressesOf(preview) {
  const addresses = {};
  for await (const line of createInterface({ input: preview.stdout })) {
    const [, label, address, keyFile] = /^(\w+): +([^\s,]+)(?:, with its key in (.*))?/.exec(line);
    addresses[label] = address;
    if (keyFile) return { ...addresses, apiKey: readFileSync(keyFile, "utf8") };
  }
  throw new Error("foyer dev did not start.");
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

const preview = spawn(process.execPath, [foyer, "dev", "--root", bistro, "--port", "0"], {
  stdio: ["ignore", "pipe", "inherit"],
});
const ended = once(preview, "exit");
process.on("exit", () => preview.kill());
const addresses = await addressesOf(preview);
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

await client.connect(new StreamableHTTPClientTransport(new URL(addresses.MCP)));
const [hit] = JSON.parse(await call("search", { query: "Can I bring my dog?", limit: 1 }));
await call("read_page", { url: hit.url, section: hit.section });
const where = { vegetarian: true, price: { lt: 20 } };
await call("list_entries", { collection: "menu", where, sort: "price", fields: ["title", "price"] });
const answer = await call("book_table", {
  name: "Demo guest",
  party_size: 2,
  date: nextFriday(),
  time: "19:30",
  notes: "With a dog",
});
await client.close();

const { items } = await new Gateway({ url: addresses.Gateway, apiKey: addresses.apiKey }).inbox.list({ limit: 1 });
const booking = items.find(({ reference }) => answer.includes(reference));
console.log(
  booking
    ? `\nIn the owner's inbox: ${booking.reference} ${JSON.stringify(booking.input)}`
    : "\nNothing reached the inbox.",
);

if (process.stdin.isTTY)
  console.log(`\nThe site:   ${addresses.Site}\nThe inbox:  ${addresses.Inbox}\nCtrl+C stops them.`);
else preview.kill();
await ended;
