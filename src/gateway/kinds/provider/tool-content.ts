import * as z from "zod";
import type { JsonObject } from "../../../core/json.ts";
import { isList } from "../../../core/json.ts";
import type { ToolResult } from "../../../core/tool.ts";

const encoded = { data: z.base64(), mimeType: z.string() };
const resource = { uri: z.string(), mimeType: z.string().optional() };

/** The blocks of an MCP result that a client shows as something other than text. */
const mediaBlock = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["image", "audio"]), ...encoded }),
  z.object({ type: z.literal("resource_link"), ...resource, name: z.string(), description: z.string().optional() }),
  z.object({
    type: z.literal("resource"),
    resource: z.union([z.object({ ...resource, text: z.string() }), z.object({ ...resource, blob: z.base64() })]),
  }),
]);

/** An upstream MCP server's images and resources go on as blocks of their own, and the rest as JSON. */
export function toToolContent(output: JsonObject): Pick<ToolResult, "text" | "blocks"> {
  const content = isList(output.content) ? output.content : [];
  const parsed = content.map((block) => mediaBlock.safeParse(block).data);
  const blocks = parsed.filter((block) => block !== undefined);
  if (blocks.length === 0) return { text: JSON.stringify(output) };
  const others = content.filter((_block, index) => parsed[index] === undefined);
  const rest = JSON.stringify({ ...output, content: others.length > 0 ? others : undefined });
  return { text: rest === "{}" ? "" : rest, blocks };
}
