import * as z from "zod";
import { isList, type JsonObject } from "../../../core/json.ts";
import type { ToolResult } from "../../../core/tool.ts";
import type { ToolResult as JobResult } from "../../../sdk/wire/agents.ts";
import type { JobRow } from "../../jobs/job.ts";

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
function contentOf(job: JobRow, output: JsonObject): Pick<ToolResult, "text" | "blocks"> {
  const content = job.kind === "provider" && isList(output.content) ? output.content : [];
  const parsed = content.map((block) => mediaBlock.safeParse(block).data);
  const blocks = parsed.filter((block) => block !== undefined);
  if (blocks.length === 0) return { text: JSON.stringify(output) };
  const others = content.filter((_block, index) => parsed[index] === undefined);
  const rest = JSON.stringify({ ...output, content: others.length > 0 ? others : undefined });
  return { text: rest === "{}" ? "" : rest, blocks };
}

/** What a model is told of a job. `howToWait` is for one that is still open. */
export function toolResultFor(job: JobRow, result: JobResult, howToWait: string): ToolResult {
  if (job.state === "waiting")
    return {
      text: `Not run yet: it waits for a person's approval (${job.interaction_id}, job ${job.id}). ${howToWait}`,
    };
  if (result.status === "active") return { text: `Still running, as job ${job.id}. ${howToWait}` };
  const dropped = result.metadata.context_dropped.map(({ index, reason }) => `item ${index} (${reason})`);
  return {
    ...(result.error === undefined ? contentOf(job, result.output ?? {}) : { text: result.error, isError: true }),
    attachments: result.context.map(({ name, content }) => `Context app-${name}:\n${content}`),
    notes: dropped.length > 0 ? [`Context was dropped: ${dropped.join(", ")}.`] : [],
  };
}
