import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { foyer } from "../support/command.ts";
import { gatewayOn } from "../support/gateway.ts";
import { connectToGateway } from "../support/gateway-mcp.ts";

const NAME = "foyer-gateway";
const URL_OF_MCP = "https://gateway.example.test/mcp";
const connect = (address, client = "generic", ...rest) =>
  foyer(["connect", "--gateway", address, "--client", client, ...rest]);

test.each([
  ["generic", JSON.parse, { mcpServers: { [NAME]: { type: "http", url: URL_OF_MCP } } }],
  ["claude-code", JSON.parse, { mcpServers: { [NAME]: { type: "http", url: URL_OF_MCP } } }],
  ["claude-code-ide", JSON.parse, { mcpServers: { [NAME]: { type: "http", url: URL_OF_MCP } } }],
  ["cursor", JSON.parse, { mcpServers: { [NAME]: { url: URL_OF_MCP } } }],
  ["gemini", JSON.parse, { mcpServers: { [NAME]: { httpUrl: URL_OF_MCP } } }],
  ["vscode", JSON.parse, { servers: { [NAME]: { type: "http", url: URL_OF_MCP } } }],
  ["codex", parse, { mcp_servers: { [NAME]: { url: URL_OF_MCP } } }],
])("%s gets a config with the gateway's address", async (client, read, config) => {
  expect(read((await connect("https://gateway.example.test", client)).stdout)).toEqual(config);
});

test.each([
  ["claude-ai", "Add custom connector"],
  ["claude-desktop", "Add custom connector"],
  ["chatgpt", "Developer mode"],
])("%s gets the address and its steps, and no address that it cannot reach", async (client, step) => {
  const { stdout, stderr } = await connect("https://gateway.example.test/", client);
  expect([stdout.trim(), stderr]).toEqual([URL_OF_MCP, expect.stringContaining(step)]);
  const local = await connect("http://127.0.0.1:1", client);
  expect([local.code, local.stdout, local.stderr]).toEqual([1, "", expect.stringContaining("--public-url")]);
});

test.each([
  ["https://example.test/tools/mcp/", "https://example.test/tools/mcp"],
  ["https://example.test/tools?tools=search", "https://example.test/tools/mcp?tools=search"],
  ["https://mcp", "https://mcp/mcp"],
])("%s means %s", async (typed, address) => {
  expect((await connect(typed, "chatgpt")).stdout.trim()).toBe(address);
});

test("the printed address serves the short list", async () => {
  const gateway = await gatewayOn("sqlite");
  const { url } = JSON.parse((await connect(`${gateway.url}?tools=search`)).stdout).mcpServers[NAME];
  const [base, query] = url.split("/mcp");
  expect(await (await connectToGateway({ url: base }, gateway.key, "v1", query)).tools()).toHaveLength(3);
});

test("a bad address, or a site beside the gateway, is a wrong call", async () => {
  for (const call of [["example.test"], ["https://example.test?key=1"], [URL_OF_MCP, "generic", "--dir", "."]])
    expect((await connect(...call)).code, call.join(" ")).toBe(2);
});
