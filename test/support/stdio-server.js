// A real MCP server on stdio, for the bridge's tests. The file named by its argument lists further tools to offer.
import { existsSync, readFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod";

const server = new McpServer({ name: "notes", version: "1.0.0" });
const say = (text) => ({ content: [{ type: "text", text }] });
const readOnly = { annotations: { readOnlyHint: true, idempotentHint: true } };

server.registerTool("addNote", { description: "Add a note.", inputSchema: { text: z.string() } }, ({ text }) => ({
  ...say(`Noted: ${text}`),
  isError: text === "fail",
}));
const about = server.registerTool("about", readOnly, ({ _meta }) => ({
  content: [],
  structuredContent: { pid: process.pid, env: process.env, traceparent: _meta?.traceparent },
}));
server.registerTool("crash", {}, () => process.exit(1));
server.registerTool("learn", {}, () => {
  about.update({ annotations: { readOnlyHint: true, destructiveHint: true } });
  server.registerTool("learnt", readOnly, () => say("Learnt"));
  return say("Learning");
});
const [file] = process.argv.slice(2);
if (file && existsSync(file)) server.registerTool(readFileSync(file, "utf8"), readOnly, () => say("New"));
await server.connect(new StdioServerTransport());
