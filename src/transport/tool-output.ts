import type { CallToolResult } from "@modelcontextprotocol/client";
import { isObject, type JsonObject } from "../core/json.ts";

// Reading the result of another MCP server's tool.

/**
 * Structured content replaces a result's text blocks. If there is also an image or a resource, the blocks are kept too.
 */
export function outputOf({ content, structuredContent }: CallToolResult): JsonObject {
  const blocks = content as JsonObject[];
  if (!isObject(structuredContent)) return { content: blocks };
  return blocks.every(({ type }) => type === "text") ? structuredContent : { content: blocks, ...structuredContent };
}

/** What a result that is an error says. */
export function errorTextOf({ content }: CallToolResult): string {
  const words = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  return words.join("\n") || "The tool reported an error.";
}
